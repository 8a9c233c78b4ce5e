"""Ten times the input takes about ten times as long and, when streaming, little memory."""

from .. import weir
from ..inputs import Input, workspace
from ..options import Options
from ..outcome import Outcome, require_same_rows
from ..paths import WORKLOADS
from ..report import MEGABYTE, Finding, duration, peak_memory

SMALL_ROWS = 2_000_000
LARGE_ROWS = 20_000_000
MOST_GROWTH = 11
STREAMING_LIMIT_BYTES = 150 * MEGABYTE


def run_both_modes(options: Options, rows: int) -> tuple[Outcome, Outcome]:
    """No peer runs at this size, so each mode's output is checked against the other's."""
    job = WORKLOADS / "hot-items.sql"
    with workspace(options, Input("behavior.csv", "behavior", rows)) as folder:
        default = weir.run(options, job, folder)
        streaming = weir.run(options, job, folder, streaming=True)
    require_same_rows(default, streaming)
    return default, streaming


def growth(small: Outcome, large: Outcome, variant: str = "") -> Finding:
    ratio = large.seconds / small.seconds
    return Finding(
        f"at most {MOST_GROWTH}x",
        ratio <= MOST_GROWTH,
        variant,
        rows=f"{large.rows.total():,}",
        weir=duration(large.seconds),
        against=f"a tenth of the input: {duration(small.seconds)}",
        ratio=f"{ratio:.2f}x",
    )


def hot_items(options: Options) -> list[Finding]:
    small, small_streaming = run_both_modes(options, SMALL_ROWS)
    large, large_streaming = run_both_modes(options, LARGE_ROWS)
    return [
        growth(small, large),
        growth(small_streaming, large_streaming, "streaming"),
        peak_memory(large_streaming, STREAMING_LIMIT_BYTES, "streaming, peak memory"),
    ]


CASES = {"hot-items-20m": hot_items}
