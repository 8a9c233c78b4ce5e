"""A tiny job, timed from the start of the process to its end."""

from dataclasses import replace

from .. import flink, weir
from ..inputs import Input, workspace
from ..options import Options
from ..outcome import require_same_rows
from ..paths import WORKLOADS
from ..report import MEGABYTE, Finding, peak_memory, speedup

SOURCE = Input("inventory.jsonl", "inventory", 100)
TIMES_FLINK = 300
LIMIT_BYTES = 30 * MEGABYTE


def hundred_rows(options: Options) -> list[Finding]:
    job = WORKLOADS / "inventory.sql"
    with workspace(replace(options, scale=1), SOURCE) as folder:
        ours = weir.run(options, job, folder)
        require_same_rows(ours)
        by_flink = None
        if "flink" in options.peers:
            by_flink = flink.run_from_cold(flink.sql(job, "streaming"), folder)
            require_same_rows(ours, by_flink)
    return [
        speedup(ours, "Flink", by_flink, TIMES_FLINK),
        peak_memory(ours, LIMIT_BYTES, "peak memory"),
    ]


CASES = {"100-rows": hundred_rows}
