"""The 23 queries of Nexmark, in streaming mode, on one file of events.

They are timed as the benchmark has them, into a sink that discards its rows. Each then runs once
more into a sink that prints, and the tables that the two changelogs leave must be equal."""

import hashlib
import re
import shutil
import statistics
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from .. import flink, weir
from ..inputs import Input, workspace
from ..options import Options
from ..outcome import Outcome, Rows, require_same_rows
from ..paths import CACHE, PEERS, WORKLOADS
from ..process import measure, measure_once, progress
from ..report import MEGABYTE, Finding, duration, speedup

QUERIES = WORKLOADS / "nexmark"
EVENTS = Input("events.jsonl", "events", 2_000_000, generator="nexmark")
SIDE = Input("side.csv", "side", 10_000, generator="nexmark", is_scaled=False)
COUNT_CHAR = "count_char.so"
LOG_FOLDER = "bid-log"  # of q10

LEAST_RATIO = 5
LEAST_MEAN_RATIO = 15
LARGEST_MEMORY_SHARE = 0.25

# Nexmark's own setting for Flink, which spreads a day's distinct counts over the workers.
FLINK_SETTINGS = ("table.optimizer.distinct-agg.split.enabled=true",)
PRINTED_CHANGE = re.compile(rb"(?:\d+> )?([+-])[IUD](.*)", re.DOTALL)


def total_by_first_column(rows: Rows) -> Rows:
    totals: Rows = Counter()
    for row, count in rows.items():
        key, amount = row.strip(b"[]").split(b", ")[:2]
        totals[key] += int(amount) * count
    return Counter(b"[%b, %d]" % total for total in totals.items())


@dataclass(frozen=True)
class Query:
    name: str
    flink_can_stream: bool = True
    # For an answer that depends on the clock: a query for what does not, and how to get that.
    invariant: tuple[str, Callable[[Rows], Rows]] | None = None

    def text(self) -> str:
        return (QUERIES / f"{self.name}.sql").read_text()


def write_script(folder: Path, query: str, sink: str, extras: Path, mode: str) -> Path:
    tables = (QUERIES / "events.sql").read_text().replace("'streaming'", f"'{mode}'")
    if "INSERT INTO" not in query:
        query = f"CREATE TABLE answer WITH ('connector' = '{sink}') AS\n{query}"
    script = folder / "job.sql"
    script.write_text("\n".join([tables, extras.read_text(), query]))
    shutil.rmtree(folder / LOG_FOLDER, ignore_errors=True)
    return script


def fold(changes: Iterable[bytes]) -> Rows:
    table: Rows = Counter()
    for line in changes:
        change = PRINTED_CHANGE.fullmatch(line.rstrip(b"\n"))
        sign, row = change.groups() if change else (b"+", line)
        table[row] += 1 if sign == b"+" else -1
        if not table[row]:
            del table[row]
    return table


def result_in(folder: Path, output: Path) -> Rows:
    """What was printed, and what was logged to files."""
    with output.open("rb") as printed:
        table = fold(printed)
    for part in (folder / LOG_FOLDER).rglob("part-*"):
        partition = bytes(part.parent.relative_to(folder))
        table.update(partition + b"," + line for line in part.read_bytes().splitlines())
    return table


def run_weir(query: Query, options: Options, folder: Path) -> Outcome:
    progress("  weir")
    output = folder / "weir.out"
    script = partial(write_script, folder, query.text(), extras=QUERIES / "extras.sql")
    timed = weir.command(options, script("blackhole", mode="streaming"))
    usage = measure(timed, output, enough_seconds=1.5)
    measure_once(weir.command(options, script("print", mode="streaming")), output)
    rows = result_in(folder, output)
    if query.invariant:
        rows = query.invariant[1](rows)
    return Outcome("weir", usage.seconds, usage.peak_bytes, rows)


def flink_form(query: Query, text: str, folder: Path, sink: str) -> flink.Form:
    mode = "streaming" if query.flink_can_stream else "batch"
    script = write_script(folder, text, sink, PEERS / "flink" / "nexmark-extras.sql", mode)
    return replace(flink.sql(script, mode), settings=FLINK_SETTINGS)


def flink_answer(query: Query, folder: Path) -> Rows:
    """It takes longer than the timed run, and never changes, so it is kept."""
    text = query.invariant[0] if query.invariant else query.text()
    form = flink_form(query, text, folder, "print")
    inputs = [str((folder / source.file_name).resolve()) for source in (EVENTS, SIDE)]
    given = "\n".join([flink.version(), *inputs, (folder / "job.sql").read_text()])
    kept = CACHE / "answers" / hashlib.sha256(given.encode()).hexdigest()[:16]
    if not kept.exists():
        progress("  Flink, for its answer")
        output = folder / "flink.out"
        flink.seconds_in_warm_jvm(form, output)
        rows = result_in(folder, output)
        kept.parent.mkdir(parents=True, exist_ok=True)
        partial_file = kept.with_suffix(".partial")
        partial_file.write_bytes(b"\n".join(rows.elements()))
        partial_file.rename(kept)
    return Counter(kept.read_bytes().splitlines())


def memory_share(ours: Outcome, peer: Outcome) -> Finding:
    share = ours.peak_bytes / peer.peak_bytes
    return Finding(
        f"at most {LARGEST_MEMORY_SHARE:.0%}",
        share <= LARGEST_MEMORY_SHARE,
        "memory",
        weir=f"{ours.peak_bytes / MEGABYTE:,.0f} MB",
        against=f"{peer.peak_bytes / MEGABYTE:,.0f} MB",
        ratio=f"{share:.1%}",
    )


ALL = {f"q{number}": Query(f"q{number}") for number in range(23)} | {
    "q6": Query("q6", flink_can_stream=False),
    "q12": Query(
        "q12",
        invariant=(
            "SELECT bidder, COUNT(*) AS n FROM bids GROUP BY bidder;",
            total_by_first_column,
        ),
    ),
}

# Of the queries that have run so far.
ratios: dict[str, float] = {}


def race(query: Query, options: Options) -> list[Finding]:
    with workspace(options, EVENTS, SIDE) as folder:
        (folder / COUNT_CHAR).symlink_to(options.weir.parent / "examples" / COUNT_CHAR)
        ours = run_weir(query, options, folder)
        if "flink" not in options.peers:
            return [speedup(ours, "Flink", None, LEAST_RATIO)]
        answer = flink_answer(query, folder)
        require_same_rows(ours, Outcome("Flink", 0, 0, answer))
        if not query.flink_can_stream:
            rows = f"{ours.rows.total():,} = {answer.total():,}"
            return [Finding("Flink's batch answer", True, rows=rows, weir=duration(ours.seconds))]
        peer = flink.run(flink_form(query, query.text(), folder, "blackhole"), folder)
    peer = replace(peer, rows=answer)
    ratios[query.name] = peer.seconds / ours.seconds
    return [speedup(ours, "Flink", peer, LEAST_RATIO), memory_share(ours, peer)]


def mean(_: Options) -> list[Finding]:
    target = f"at least {LEAST_MEAN_RATIO}x"
    if len(ratios) < sum(query.flink_can_stream for query in ALL.values()):
        return [Finding(target, None)]
    ratio = statistics.geometric_mean(ratios.values())
    return [Finding(target, ratio >= LEAST_MEAN_RATIO, ratio=f"{ratio:.2f}x")]


CASES: dict[str, Callable[[Options], list[Finding]]] = {
    **{name: partial(race, query) for name, query in ALL.items()},
    "geometric-mean": mean,
}
