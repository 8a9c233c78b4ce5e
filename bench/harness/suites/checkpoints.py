"""What checkpoints cost, how fast they are restored, and state that is larger than memory."""

import re
import shutil
import statistics
import subprocess
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from .. import flink, weir
from ..inputs import Input, workspace
from ..options import Options
from ..outcome import Outcome, apply_changes, count_rows, require_same_rows
from ..paths import WORKLOADS
from ..process import BenchError, confine_to_cores, measure_once, output_of, progress
from ..report import MEGABYTE, Finding, duration, speedup

INVENTORY = Input("inventory.jsonl", "inventory", 10_000_000)
PAYMENTS = Input("payments.csv", "payments", 30_000_000)  # to 20 million accounts
FEWER_PAYMENTS = Input("payments.csv", "payments", 9_000_000)  # to 6 million
LAST_PAYMENT = b"0,-1,1511661000\n"

MOST_OVERHEAD = 1.05
OVERHEAD_PAIRS = 15
LONGEST_PAUSE_MS = 50
RESTORE_TIMES_FLINK = 5
STATE_TIMES_BUDGET = 5
PEAK_TIMES_BUDGET = 1.25
ROCKSDB_TIMES_FLINK = 3


def checkpoint_flags(interval: str) -> list[str]:
    return ["--checkpoint-dir", "state", "--set", f"execution.checkpointing.interval={interval}"]


def overhead(options: Options) -> list[Finding]:
    """The runs alternate, so that both kinds meet the same noise."""
    plain = weir.command(options, WORKLOADS / "inventory.sql", streaming=True)
    commands = [plain, [*plain, "--fresh", *checkpoint_flags("1s")]]
    with workspace(options, INVENTORY) as folder:
        outputs = [folder / "without.out", folder / "with.out"]
        pairs = [
            [measure_once(*run).seconds for run in zip(commands, outputs, strict=True)]
            for _ in range(OVERHEAD_PAIRS)
        ]
        without, with_them = (
            Outcome(output.stem, statistics.median(seconds), 0, count_rows(output.read_bytes()))
            for output, seconds in zip(outputs, zip(*pairs, strict=True), strict=True)
        )
    require_same_rows(without, with_them)
    ratio = statistics.median(second / first for first, second in pairs)
    return [
        Finding(
            f"under {MOST_OVERHEAD}x",
            ratio < MOST_OVERHEAD,
            rows=f"{with_them.rows.total():,}",
            weir=duration(with_them.seconds),
            against=f"no checkpoints: {duration(without.seconds)}",
            ratio=f"{ratio:.3f}x",
        )
    ]


def start_live(options: Options, folder: Path, *flags: str) -> subprocess.Popen[bytes]:
    command = [*weir.command(options, WORKLOADS / "many-keys-live.sql"), "--stats", *flags]
    pipe = subprocess.PIPE
    return subprocess.Popen(
        command, cwd=folder, stdout=pipe, stderr=pipe, preexec_fn=confine_to_cores
    )


def stop(job: subprocess.Popen[bytes]) -> tuple[bytes, str]:
    job.terminate()
    output, message = job.communicate()
    if job.returncode != 0:
        raise BenchError(message.decode(errors="replace"))
    return output, message.decode()


def pause_and_restore(options: Options) -> list[Finding]:
    with workspace(options, PAYMENTS) as folder:
        (folder / "payments").mkdir()
        with shutil.copyfile(folder / "payments.csv", folder / "payments/all.csv").open(
            "ab"
        ) as file:
            file.write(LAST_PAYMENT)

        progress("  weir")
        job = start_live(options, folder, *checkpoint_flags("1s"))
        assert job.stdout
        first_line = job.stdout.readline()
        pause = re.search(r"(\d+) checkpoints; .* took ([\d.]+) ms", stop(job)[1])
        assert pause

        began = time.monotonic()
        job = start_live(options, folder, "--drain", *checkpoint_flags("1s"))
        assert job.stderr
        job.stderr.readline()  # it says what it resumes from once all is loaded
        seconds = time.monotonic() - began
        ours = Outcome("weir", seconds, 0, count_rows(first_line + stop(job)[0]))

        by_flink = None
        if "flink" in options.peers:
            before, after = (
                flink.run(flink.savepoint(action, WORKLOADS / "many-keys-live.sql"), folder)
                for action in ("save", "restore")
            )
            by_flink = replace(after, rows=before.rows + after.rows)
            require_same_rows(ours, by_flink)
    longest = Finding(
        f"at most {LONGEST_PAUSE_MS} ms",
        float(pause[2]) <= LONGEST_PAUSE_MS,
        f"longest step during {pause[1]} checkpoints",
        weir=f"{pause[2]} ms",
    )
    return [longest, speedup(ours, "Flink", by_flink, RESTORE_TIMES_FLINK, "restore")]


def state_bytes(options: Options, job: Path, folder: Path) -> int:
    """Stops the job one step short of its end, and asks its checkpoint."""
    command = [*weir.command(options, job, streaming=True), "--set", "weir.step.size=2mb"]
    counted = measure_once([*command, "--stats"], folder / "probe.out")
    steps = re.search(r"(\d+) steps", counted.stderr)
    assert steps
    limit = ["--set", f"weir.step.limit={max(int(steps[1]) - 2, 1)}"]
    measure_once([*command, *limit, *checkpoint_flags("1h")], folder / "probe.out")
    listing = output_of([options.weir, "state", "state"], folder)
    shutil.rmtree(folder / "state")
    return sum(map(int, re.findall(r"^ +\d+ +(\d+)  ", listing, re.MULTILINE)))


def beyond_memory(name: str) -> Callable[[Options], list[Finding]]:
    def case(options: Options) -> list[Finding]:
        job = WORKLOADS / name
        with workspace(options, FEWER_PAYMENTS) as folder:
            size = state_bytes(options, job, folder)
            budget = max(size // STATE_TIMES_BUDGET, 30 * MEGABYTE)
            flags = ["--set", "state.backend.type=rocksdb", "--set", f"weir.memory.budget={budget}"]
            progress("  weir on RocksDB")
            output = folder / "weir.out"
            usage = measure_once([*weir.command(options, job, streaming=True), *flags], output)
            rows = apply_changes(count_rows(output.read_bytes()))
            ours = Outcome("weir", usage.seconds, usage.peak_bytes, rows)
            by_flink = None
            if "flink" in options.peers:
                by_flink = flink.run(flink.sql_on_rocksdb(job, budget), folder)
                require_same_rows(ours, replace(by_flink, rows=apply_changes(by_flink.rows)))
                by_flink = replace(by_flink, rows=rows)
        memory = Finding(
            f"at most {PEAK_TIMES_BUDGET}x",
            ours.peak_bytes <= PEAK_TIMES_BUDGET * budget,
            f"peak memory with {size / MEGABYTE:,.0f} MB of state",
            weir=f"{ours.peak_bytes / MEGABYTE:.0f} MB",
            against=f"its budget: {budget / MEGABYTE:.0f} MB",
            ratio=f"{ours.peak_bytes / budget:.2f}x",
        )
        return [speedup(ours, "Flink", by_flink, ROCKSDB_TIMES_FLINK), memory]

    return case


CASES = {
    "every-second": overhead,
    "20m-keys": pause_and_restore,
    "rocksdb-window": beyond_memory("many-keys.sql"),
    "rocksdb-group-by": beyond_memory("running-totals.sql"),
}
