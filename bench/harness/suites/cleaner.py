"""The Cleaner: its work for each CPU-second, what a line that matches nothing costs, and its
memory. Every program reads a file and writes JSON lines to a file."""

import json
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import zip_longest
from pathlib import Path

from .. import duckdb, java
from ..inputs import Input, workspace
from ..options import Options
from ..paths import PEERS, WORKLOADS
from ..process import THREADS, BenchError, Command, Usage, measure, measure_once, progress
from ..report import MEGABYTE, Finding, duration

ACCESS_LOG = Input("access.log", "access", 3_000_000)
MOST_PEAK_BYTES = 40 * MEGABYTE
MOST_MISMATCH_COST = 3
SET_ASIDE = 3  # weir's exit status


def clean(options: Options, job: str, *arguments: str | Path) -> Command:
    config = WORKLOADS / f"{job}.yml"
    return [options.weir, "clean", "--threads", str(THREADS), config, *arguments]


def without_nulls(line: bytes | None) -> dict[str, object] | None:
    if line is None:
        return None
    return {key: value for key, value in json.loads(line).items() if value is not None}


def count_same_records(ours: Path, theirs: Path) -> int:
    """DuckDB writes null where the others leave a field out."""
    count = 0
    with ours.open("rb") as left, theirs.open("rb") as right:
        for count, (one, other) in enumerate(zip_longest(left, right), 1):
            if one != other and without_nulls(one) != without_nulls(other):
                raise BenchError(f"{theirs.stem} differs on line {count}:\n{one!r}\n{other!r}")
    if not count:
        raise BenchError("weir wrote no records")
    return count


@dataclass(frozen=True)
class CpuRace:
    job: str
    source: Input
    java_program: str
    times_java: float
    times_duckdb: float | None

    def peer_command(self, peer: str) -> Command:
        if peer == "Java":
            return java.command(self.java_program, self.source.file_name)
        query = (PEERS / "duckdb" / f"{self.job}.sql").read_text()
        script = f"SET threads = {THREADS};\n{query}"
        return [duckdb.install(), "-init", "/dev/null", "-bail", "-c", script]

    def against(self, peer: str, least: float | None, ours: Usage, folder: Path) -> Finding:
        progress(f"  {peer}")
        output = folder / f"{peer}.out"
        theirs = measure(self.peer_command(peer), output)
        count = count_same_records(folder / "weir.out", output)
        output.unlink()
        ratio = theirs.cpu_seconds / ours.cpu_seconds
        return Finding(
            f"at least {least:g}x" if least else "none",
            ratio >= (least or 0),
            rows=f"{count:,} = {count:,}",
            weir=f"{duration(ours.cpu_seconds)} of CPU",
            against=f"{peer}: {duration(theirs.cpu_seconds)}",
            ratio=f"{ratio:.2f}x",
        )

    def __call__(self, options: Options) -> list[Finding]:
        with workspace(options, self.source) as folder:
            progress("  weir")
            ours = measure(clean(options, self.job, self.source.file_name), folder / "weir.out")
            alone = Finding("", None, weir=f"{duration(ours.cpu_seconds)} of CPU")
            return [
                self.against(peer, least, ours, folder)
                if peer.lower() in options.peers
                else replace(alone, against=peer)
                for peer, least in [("Java", self.times_java), ("DuckDB", self.times_duckdb)]
            ]


SPOILERS: dict[str, Callable[[bytes], bytes]] = {
    "cut short": lambda line: line[:-2] + b"\n",
    "other text": lambda line: line[-2::-1] + b"\n",
}


def mismatches(options: Options) -> list[Finding]:
    """Lines that fail at their very end, and at their start, with the rejects written."""
    findings = []
    with workspace(options, replace(ACCESS_LOG, rows=1_000_000)) as folder:
        good = measure(clean(options, "access-log", ACCESS_LOG.file_name), folder / "weir.out")
        flags = ["--rejects", "/dev/stdout", "--set", "weir.rejects.max-in-a-row=0"]
        for name, spoil in SPOILERS.items():
            with (folder / ACCESS_LOG.file_name).open("rb") as source:
                lines = [spoil(line) for line in source]
            (folder / "bad.log").write_bytes(b"".join(lines))
            command = clean(options, "access-log", "bad.log", *flags)
            bad = measure(command, folder / "weir.out", SET_ASIDE)
            if f"set aside {len(lines)} records" not in bad.stderr:
                raise BenchError(f"not every line was set aside: {bad.stderr}")
            ratio = bad.cpu_seconds / good.cpu_seconds
            findings.append(
                Finding(
                    f"at most {MOST_MISMATCH_COST}x",
                    ratio <= MOST_MISMATCH_COST,
                    name,
                    weir=f"{duration(bad.cpu_seconds)} of CPU",
                    against=f"lines that match: {duration(good.cpu_seconds)}",
                    ratio=f"{ratio:.2f}x",
                )
            )
    return findings


def peak(options: Options, rows: int, copies: int) -> Finding:
    with workspace(options, replace(ACCESS_LOG, rows=rows)) as folder:
        megabytes = (folder / ACCESS_LOG.file_name).stat().st_size * copies / MEGABYTE
        files = [ACCESS_LOG.file_name] * copies
        command = clean(options, "access-log", "-o", "/dev/null", *files)
        usage = measure_once(command, folder / "weir.out")
    return Finding(
        f"under {MOST_PEAK_BYTES // MEGABYTE} MB",
        usage.peak_bytes < MOST_PEAK_BYTES,
        f"{megabytes:,.0f} MB of input",
        weir=f"{usage.peak_bytes / MEGABYTE:.1f} MB",
    )


def memory(options: Options) -> list[Finding]:
    sizes = [(5_300, 1), (ACCESS_LOG.rows, 1), (ACCESS_LOG.rows, 9)]
    return [peak(options, rows, copies) for rows, copies in sizes]


CASES: dict[str, Callable[[Options], list[Finding]]] = {
    "access-log": CpuRace("access-log", ACCESS_LOG, "AccessLog", 10, 10),
    "orders": CpuRace("orders", Input("orders.jsonl", "orders", 3_000_000), "Orders", 10, None),
    "no-match": mismatches,
    "memory": memory,
}
