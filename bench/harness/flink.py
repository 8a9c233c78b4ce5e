"""Installs and runs Apache Flink, as a local cluster inside one JVM."""

import re
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from xml.etree import ElementTree

from .outcome import Outcome, Rows, count_rows
from .paths import PEERS
from .process import (
    THREADS,
    BenchError,
    Command,
    Usage,
    confine_to_cores,
    measure,
    measure_once,
    once_per_suite,
    output_of,
    progress,
)

THROUGHPUT_FLAGS = ["-Xmx10g", "-XX:+UseParallelGC", f"-Dflink.parallelism.default={THREADS}"]
QUICK_START_FLAGS = [
    "-XX:TieredStopAtLevel=1",
    "-XX:+UseSerialGC",
    "-Xms512m",
    "-Dflink.parallelism.default=1",
    "-Dflink.taskmanager.memory.managed.size=128m",
    "-Dflink.taskmanager.memory.network.min=16m",
    "-Dflink.taskmanager.memory.network.max=16m",
]

ONE_ROW = "CREATE TABLE t WITH ('connector' = 'blackhole') AS SELECT 1 AS x"

JOB_SECONDS = re.compile(r"^job seconds: ([\d.]+)$", re.MULTILINE)
SUBTASK_PREFIX = re.compile(rb"^\d+> ", re.MULTILINE)


@dataclass(frozen=True)
class Form:
    """One way to write a job for Flink."""

    name: str
    runtime_mode: str
    program: tuple[str, ...]  # a class in bench/peers/flink, and its arguments
    settings: tuple[str, ...] = ()
    java_flags: tuple[str, ...] = ()


def sql(script: Path, runtime_mode: str) -> Form:
    return Form(f"{runtime_mode} SQL", runtime_mode, ("TimeSql", str(script)))


def hashing_sql(script: Path, has_text_totals: bool = False) -> Form:
    """Flink knows nothing of the rows in a file, so by itself it may sort where it could hash.
    It cannot hash an aggregate whose total is text."""
    sorting = "NestedLoopJoin,SortMergeJoin" + ("" if has_text_totals else ",SortAgg")
    settings = (f"table.exec.disabled-operators={sorting}",)
    return replace(sql(script, "batch"), name="batch SQL, hashing", settings=settings)


def sql_on_rocksdb(script: Path, memory_bytes: int) -> Form:
    """RocksDB gets that memory or more, as operators take half at most. The heap comes on top."""
    settings = (
        "state.backend.type=rocksdb",
        f"taskmanager.memory.managed.size={2 * memory_bytes}b",
        "state.backend.rocksdb.use-bloom-filter=true",
        "state.backend.rocksdb.memory.partitioned-index-filters=true",
        "state.backend.rocksdb.compression.per.level=NO_COMPRESSION",
        "state.backend.rocksdb.timer-service.factory=HEAP",
        # Nearly every key is new to a mini-batch, so a local phase would only add work.
        "table.optimizer.agg-phase-strategy=ONE_PHASE",
    )
    return Form("SQL on RocksDB", "streaming", ("TimeSql", str(script)), settings)


def savepoint(action: str, script: Path) -> Form:
    """Restore.java explains the actions. The heap is large enough to need few collections."""
    settings = (
        "web.refresh-interval=10ms",  # or the status would come from a cache
        "execution.checkpointing.timeout=30min",
        "taskmanager.memory.managed.size=1g",
    )
    program = ("Restore", action, str(script))
    return Form("heap state", "streaming", program, settings, ("-Xms15g", "-Xmx15g"))


def hot_items_datastream(items: str, score: str, plan: str) -> Form:
    """HotItems.java explains the arguments."""
    return Form(f"DataStream, {plan}", "streaming", ("HotItems", items, score, plan))


@cache
def install() -> str:
    """Returns the class path."""
    return output_of([PEERS / "install", "flink"])


def version() -> str:
    install()
    flink = ElementTree.parse(PEERS / "flink" / "pom.xml").findtext(".//{*}flink.version")
    java = " ".join(output_of(["java", "--version"]).split()[:2])
    return f"Flink {flink} on {java}"


def command(form: Form, flags: list[str]) -> Command:
    settings = [f"execution.runtime-mode={form.runtime_mode}", *form.settings]
    flags = [*flags, *form.java_flags, *(f"-Dflink.{setting}" for setting in settings)]
    return ["java", *flags, "-cp", install(), *form.program]


def read_rows(output: Path) -> Rows:
    return count_rows(SUBTASK_PREFIX.sub(b"", output.read_bytes()))


def job_seconds(usage: Usage) -> float:
    reported = JOB_SECONDS.search(usage.stderr)
    if not reported:
        raise BenchError(f"Flink did not report its time\n{usage.stderr}")
    progress(f"    {reported[0]}")
    return float(reported[1])


def run(form: Form, folder: Path) -> Outcome:
    """Times the job alone, without start-up and planning. It is long, so it runs once."""
    engine = f"Flink ({form.name})"
    progress(f"  {engine}")
    output = folder / "flink.out"
    usage = measure_once(command(form, THROUGHPUT_FLAGS), output)
    return Outcome(engine, job_seconds(usage), usage.peak_bytes, read_rows(output))


def run_from_cold(form: Form, folder: Path) -> Outcome:
    """Times the whole process, with the JVM and Flink tuned to start quickly."""
    engine = f"Flink ({form.name}, whole process)"
    progress(f"  {engine}")
    output = folder / "flink.out"
    usage = measure(command(form, QUICK_START_FLAGS), output)
    return Outcome(engine, usage.seconds, usage.peak_bytes, read_rows(output))


@once_per_suite
def warm_jvm() -> Iterator[subprocess.Popen[str]]:
    serving = ["java", *THROUGHPUT_FLAGS, "-cp", install(), "WarmSql"]
    pipe = subprocess.PIPE
    with subprocess.Popen(
        serving, stdin=pipe, stdout=pipe, text=True, bufsize=1, preexec_fn=confine_to_cores
    ) as jvm:
        try:
            yield jvm
        finally:
            jvm.kill()


def seconds_in_warm_jvm(form: Form, output: Path) -> float:
    """For a form that is SQL."""
    jvm = warm_jvm()
    assert jvm.stdin and jvm.stdout
    mode = f"execution.runtime-mode={form.runtime_mode}"
    jvm.stdin.write("\t".join([form.program[1], str(output), mode, *form.settings]) + "\n")
    answer = jvm.stdout.readline()
    try:
        return float(answer)
    except ValueError:
        raise BenchError(f"Flink {answer or 'has ended'}") from None


@cache
def seconds_for_one_row() -> float:
    with tempfile.TemporaryDirectory(prefix="weir-bench-") as folder:
        script = Path(folder, "job.sql")
        script.write_text(ONE_ROW)
        return min(seconds_in_warm_jvm(sql(script, "batch"), Path(folder, "out")) for _ in range(3))


def run_warm(form: Form, folder: Path) -> Outcome:
    """For a short job: leaves out what any job costs, and has code compiled by the jobs before."""
    engine = f"Flink ({form.name})"
    progress(f"  {engine}")
    output, fixed_seconds = folder / "flink.out", seconds_for_one_row()
    return Outcome(engine, seconds_in_warm_jvm(form, output) - fixed_seconds, 0, read_rows(output))
