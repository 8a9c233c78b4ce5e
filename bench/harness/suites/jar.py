"""The jar: the Cleaner against the tuned Java program, and the partitioner against Kafka's own."""

import statistics
import time
from functools import cache
from pathlib import Path

from .. import java, weir
from ..inputs import workspace
from ..options import Options
from ..paths import BENCH, PEERS, ROOT, TOOLS, WORKLOADS
from ..process import BenchError, Command, measure, measure_once, output_of, progress
from ..report import Finding, duration
from . import cleaner, partitioner

TIMES_JAVA = 5

STRICT_COST = "partitioner.class=weir.StrictCostPartitioner"
IMPATIENT = "partitioner.availability.timeout.ms=20"
BATCHINGS = {
    "default batches": "batch.size=16384",
    "1 MB batches": "batch.size=1000000,linger.ms=5",
}


@cache
def jar_of(options: Options) -> Path:
    jar = options.weir.with_name("weir.jar")
    if options.weir == weir.BUILT_PROGRAM:
        output_of(["make", "jar"], ROOT)
    if not jar.exists():
        raise BenchError(f"{jar} is missing; run make jar")
    return jar


@cache
def class_path_of_clean(options: Options) -> str:
    output_of(["javac", "-cp", jar_of(options), "-d", TOOLS, BENCH / "jar" / "Clean.java"])
    return f"{jar_of(options)}:{TOOLS}"


def clean_command(options: Options, call: str, config: str | Path, file: str) -> Command:
    return ["java", *java.FLAGS, "-cp", class_path_of_clean(options), "Clean", call, config, file]


def access_log(options: Options) -> list[Finding]:
    source = cleaner.ACCESS_LOG
    findings = []
    with workspace(options, source) as folder:
        theirs = None
        if "java" in options.peers:
            progress("  Java")
            theirs = measure_once(java.command("AccessLog", source.file_name), folder / "Java.out")
        for call in ["batch", "line"]:
            progress(f"  by {call}")
            command = clean_command(options, call, WORKLOADS / "access-log.yml", source.file_name)
            ours = measure(command, folder / "weir.out")
            target, variant = f"at least {TIMES_JAVA}x", f"by {call}"
            shown = f"{duration(ours.cpu_seconds)} of CPU"
            if not theirs:
                findings.append(Finding(target, None, variant, weir=shown, against="Java"))
                continue
            count = cleaner.count_same_records(folder / "weir.out", folder / "Java.out")
            ratio = theirs.cpu_seconds / ours.cpu_seconds
            findings.append(
                Finding(
                    target,
                    ratio >= TIMES_JAVA,
                    variant,
                    rows=f"{count:,} = {count:,}",
                    weir=shown,
                    against=f"Java: {duration(theirs.cpu_seconds)}",
                    ratio=f"{ratio:.2f}x",
                )
            )
    return findings


def check_brokers(taken_bytes: list[int], acknowledged: float, seconds: float) -> None:
    if sum(taken_bytes) < acknowledged * partitioner.RECORD_BYTES:
        raise BenchError(f"{acknowledged:,.0f} records are more than {sum(taken_bytes):,} bytes")
    if not 0 < taken_bytes[-1] <= partitioner.SLOW_LINK_BYTES_PER_SECOND * seconds:
        raise BenchError(f"the slow broker took {taken_bytes[-1]:,} bytes in {seconds:.0f} s")


def slow_broker(options: Options) -> list[Finding]:
    """Runs take turns in one JVM, after two that warm it."""
    class_path = f"{output_of([PEERS / 'install', 'kafka'])}:{jar_of(options)}"
    rivals = {"Kafka's default": "", "Kafka's, skipping slow brokers": f",{IMPATIENT}"}
    choices = [f",{STRICT_COST}", *rivals.values()]
    tunings = [batching + choice for batching in BATCHINGS.values() for choice in choices]
    runs = tunings[:2] + tunings * 3
    seconds = options.scaled_seconds(2)
    load = map(str, [partitioner.RECORD_BYTES, seconds, seconds])
    flags = ["-XX:+UseSerialGC", "-Xms512m", "-Dorg.slf4j.simpleLogger.defaultLogLevel=off"]
    address = partitioner.cluster().address("PROXIED")
    command = ["java", *flags, "-cp", class_path, "Produce", address, "shared", *load, *runs]
    before, began = partitioner.cluster().bytes_in(), time.monotonic()
    found = [int(rate) for rate in output_of(command).split()]
    taken = [b - a for a, b in zip(before, partitioner.cluster().bytes_in(), strict=True)]
    check_brokers(taken, sum(found) * seconds, time.monotonic() - began)
    rates: dict[str, list[int]] = {tuning: [] for tuning in tunings}
    for tuning, rate in list(zip(runs, found, strict=True))[2:]:
        rates[tuning].append(rate)
    for tuning, each in rates.items():
        progress(f"  {tuning}: {' '.join(f'{rate:,}' for rate in each)} records/s")
    return [
        partitioner.throughput(
            variant,
            statistics.median(rates[batching + choices[0]]),
            rival,
            statistics.median(rates[batching + choice]),
            1,
        )
        for variant, batching in BATCHINGS.items()
        for rival, choice in rivals.items()
    ]


CASES = {"jar-access-log": access_log, "jar-slow-broker": slow_broker}
