"""Ten times the input takes about ten times as long and, when streaming, little memory. A second
thread nearly halves the time, and more threads than cores cost little."""

import statistics
from collections.abc import Callable
from functools import partial

from .. import weir
from ..inputs import Input, workspace
from ..options import Options
from ..outcome import Outcome, count_rows, require_same_rows
from ..paths import WORKLOADS
from ..process import THREADS, measure_once
from ..race import Race
from ..report import MEGABYTE, Finding, duration, growth, peak_memory
from . import headline

SMALL_ROWS = 2_000_000
LARGE_ROWS = 20_000_000
MOST_GROWTH = 11
STREAMING_LIMIT_BYTES = 150 * MEGABYTE

TOO_MANY_THREADS = 8
LEAST_GAIN, MOST_LOSS = 1.7, 1.15
ROUNDS = 5


def run_both_modes(options: Options, rows: int) -> tuple[Outcome, Outcome]:
    """No peer runs at this size, so each mode's output is checked against the other's."""
    job = WORKLOADS / "hot-items.sql"
    with workspace(options, Input("behavior.csv", "behavior", rows)) as folder:
        default = weir.run(options, job, folder)
        streaming = weir.run(options, job, folder, streaming=True)
    require_same_rows(default, streaming)
    return default, streaming


def hot_items(options: Options) -> list[Finding]:
    small, small_streaming = run_both_modes(options, SMALL_ROWS)
    large, large_streaming = run_both_modes(options, LARGE_ROWS)
    return [
        growth(small, large, MOST_GROWTH),
        growth(small_streaming, large_streaming, MOST_GROWTH, "streaming"),
        peak_memory(large_streaming, STREAMING_LIMIT_BYTES, "streaming, peak memory"),
    ]


def threads(race: Race, options: Options) -> list[Finding]:
    """The runs take turns, so that all meet the same noise."""
    counts = (1, THREADS, TOO_MANY_THREADS)
    with workspace(options, race.source) as folder:
        runs = [
            (weir.command(options, WORKLOADS / race.job, threads=count), folder / f"{count}.out")
            for count in counts
        ]
        rounds = [[measure_once(*run).seconds for run in runs] for _ in range(ROUNDS)]
        one, usual, many = (
            Outcome(output.name, statistics.median(seconds), 0, count_rows(output.read_bytes()))
            for (_, output), seconds in zip(runs, zip(*rounds, strict=True), strict=True)
        )
    require_same_rows(one, usual, many)
    gain, loss = one.seconds / usual.seconds, many.seconds / usual.seconds
    return [
        Finding(
            f"at least {LEAST_GAIN}x",
            gain >= LEAST_GAIN,
            f"{THREADS} threads",
            weir=duration(usual.seconds),
            against=f"1 thread: {duration(one.seconds)}",
            ratio=f"{gain:.2f}x",
        ),
        Finding(
            f"under {MOST_LOSS}x the time",
            loss < MOST_LOSS,
            f"{TOO_MANY_THREADS} threads",
            weir=duration(many.seconds),
            against=f"{THREADS} threads: {duration(usual.seconds)}",
            ratio=f"{loss:.2f}x",
        ),
    ]


CASES: dict[str, Callable[[Options], list[Finding]]] = {
    "hot-items-20m": hot_items,
    **{f"{name}-threads": partial(threads, race) for name, race in headline.CASES.items()},
}
