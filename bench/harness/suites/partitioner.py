"""The partitioner against librdkafka's and Java's, on three real brokers."""

import atexit
import json
import shutil
import statistics
import subprocess
import tempfile
import time
import urllib.request
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from ..options import Options
from ..paths import PEERS, ROOT, TOOLS
from ..process import BenchError, Command, output_of, progress
from ..report import MEGABYTE, Finding
from ..throttle import Throttle

BROKERS = [1, 2, 3]
TOPICS = ["shared=" + ",".join(["1,2,3"] * 4), "on-1=1", "on-2=2"]
RECORD_BYTES = 1000
SLOW_LINK_BYTES_PER_SECOND = 12.5 * MEGABYTE  # 100 Mbit/s

# Gigabytes go by, so the logs are cut short as they grow.
BROKER_SETTINGS = [
    "log.segment.bytes=16000000",
    "log.retention.bytes=1",
    "log.retention.check.interval.ms=200",
    "log.initial.task.delay.ms=0",
    "log.segment.delete.delay.ms=2000",
    "log.index.size.max.bytes=65536",
]

# The first also warms the JVM, and so comes again.
JAVA_TUNINGS = [
    "batch.size=1000000,linger.ms=5,partitioner.availability.timeout.ms=20",
    "batch.size=1000000,linger.ms=5",
    "batch.size=262144,linger.ms=5,partitioner.availability.timeout.ms=20",
    "batch.size=1000000,linger.ms=5,partitioner.availability.timeout.ms=20",
]

# Records a second: the other producers', by topic, and the measured one's.
OTHER_LOAD = {"on-1": 6000, "on-2": 2000}
OWN_LOAD = 16000


@dataclass(frozen=True)
class Cluster:
    folder: Path

    def address(self, listener: str = "PLAINTEXT", broker: int = 1) -> str:
        return (self.folder / f"broker-{broker}" / listener).read_text()

    def metrics_options(self, agent: str) -> list[str]:
        urls = [[f"metrics.url.{broker}", self.address(agent, broker)] for broker in BROKERS]
        return ["metrics.agent", agent, *(word for pair in urls for word in pair)]

    def bytes_in(self) -> list[int]:
        """As the brokers count them."""
        counts = []
        for broker in BROKERS:
            bean = "kafka.server:type=BrokerTopicMetrics,name=BytesInPerSec"
            with urllib.request.urlopen(
                f"{self.address('jolokia', broker)}read/{bean}/Count"
            ) as reply:
                counts.append(json.load(reply)["value"])
        return counts


def java(program: str, *arguments: str) -> str:
    class_path = output_of([PEERS / "install", "kafka"])
    flags = ["-XX:+UseSerialGC", "-Xms512m", "-Dorg.slf4j.simpleLogger.defaultLogLevel=off"]
    return output_of(["java", *flags, "-cp", class_path, program, *arguments])


def producer(
    address: str,
    partitioner: list[str],
    warm_up: float,
    seconds: float,
    topic: str = "shared",
    size: int = RECORD_BYTES,
    rate: int = 0,
) -> Command:
    name, *settings = partitioner
    numbers = map(str, [size, warm_up, seconds, rate])
    return [TOOLS / "produce", address, topic, name, *numbers, *settings]


def records_per_second(command: Command) -> int:
    return sum(map(int, output_of(command).split()))


@cache
def cluster() -> Cluster:
    """It serves every case, and is stopped when the harness ends. Its logs are kept in memory, as
    one disk under three brokers would be all that is measured."""
    made = Cluster(Path(tempfile.mkdtemp(prefix="weir-partitioner-", dir="/dev/shm")))
    tool = ROOT / "tools" / "kafka"
    atexit.register(shutil.rmtree, made.folder)
    atexit.register(output_of, [tool, "stop", made.folder])
    link = Throttle(SLOW_LINK_BYTES_PER_SECOND)
    flags = [
        "--fast",
        "--brokers=3",
        f"--proxy={link.port}",
        "--agent=jolokia",
        "--agent=prometheus",
    ]
    output_of([tool, "start", made.folder, *flags, *(f"--set={s}" for s in BROKER_SETTINGS)])
    link.forward_to(int(made.address("PROXIED", 3).rpartition(":")[2]))
    java("CreateTopics", made.address(), *TOPICS)
    # These warm the brokers, and their agents.
    records_per_second(producer(made.address(), ["librdkafka"], 0, 10))
    made.bytes_in()
    return made


def throughput(variant: str, ours: float, name: str, theirs: float | None, least: float) -> Finding:
    target, shown = f"at least {least:g}x", f"{ours:,.0f} records/s"
    if theirs is None:
        return Finding(target, None, variant, weir=shown, against=name)
    against = f"{name}: {theirs:,.0f}"
    return Finding(
        target, ours / theirs >= least, variant, "", shown, against, f"{ours / theirs:.2f}x"
    )


def slow_broker(options: Options) -> list[Finding]:
    address = cluster().address("PROXIED")
    warm_up, seconds = options.scaled_seconds(2), options.scaled_seconds(3)

    def rate_of(partitioner: str) -> int:
        rate = records_per_second(producer(address, [partitioner], warm_up, seconds))
        progress(f"  {partitioner}: {rate:,} records/s")
        return rate

    runs, best = [rate_of("strict-cost")], None
    if "java" in options.peers:
        load = map(str, [RECORD_BYTES, warm_up, seconds])
        rates = list(map(int, java("Produce", address, "shared", *load, *JAVA_TUNINGS).split()))
        for tuning, rate in zip(JAVA_TUNINGS, rates, strict=True):
            progress(f"  Java with {tuning}: {rate:,} records/s")
        best = max(rates)
    ours = statistics.median([*runs, rate_of("strict-cost"), rate_of("strict-cost")])
    default = rate_of("librdkafka")
    cluster().bytes_in()  # fails if a broker has died, which would flatter the partitioner
    return [
        throughput("strict-cost", ours, "librdkafka's default", default, 2),
        throughput("strict-cost", ours, "Java's adaptive, at its best", best, 1),
    ]


def loads_beside_others(partitioner: list[str], settling: float, seconds: float) -> list[float]:
    """The megabytes a second that each broker takes in."""
    brokers, lasting = cluster(), settling + seconds + 60
    commands = [producer(brokers.address(), partitioner, 0, lasting, rate=OWN_LOAD)]
    for topic, rate in OTHER_LOAD.items():
        commands.append(producer(brokers.address(), ["librdkafka"], 0, lasting, topic, rate=rate))
    with ExitStack() as cleanup:
        running = [cleanup.enter_context(subprocess.Popen(command)) for command in commands]
        for process in running:
            cleanup.callback(process.kill)
        time.sleep(settling)
        before, began = brokers.bytes_in(), time.monotonic()
        time.sleep(seconds)
        after, elapsed = brokers.bytes_in(), time.monotonic() - began
        if any(process.poll() is not None for process in running):
            raise BenchError("a producer failed")
    return [(b - a) / elapsed / MEGABYTE for a, b in zip(before, after, strict=True)]


def describe(loads: list[float]) -> str:
    return ", ".join(f"{load:.1f}" for load in loads) + " MB/s"


def uneven_load(options: Options) -> list[Finding]:
    default = loads_beside_others(["librdkafka"], 1, options.scaled_seconds(3))
    findings = []
    for agent in ["jolokia", "prometheus"]:
        smooth = ["smooth", *cluster().metrics_options(agent)]
        loads = loads_beside_others(smooth, options.scaled_seconds(15), options.scaled_seconds(5))
        spread = max(loads) / min(loads)
        findings.append(
            Finding(
                "busiest within 1.2x of idlest",
                spread <= 1.2,
                f"smooth on {agent}",
                weir=describe(loads),
                against=f"librdkafka's default: {describe(default)}",
                ratio=f"{spread:.2f}x, from {max(default) / min(default):.2f}x",
            )
        )
    return findings


def healthy(options: Options) -> list[Finding]:
    """The machine's speed drifts by more than the target allows, so short runs take turns."""
    partitioners = [
        ["librdkafka"],
        ["strict-cost"],
        ["smooth", *cluster().metrics_options("jolokia")],
    ]
    rates: dict[str, list[int]] = {name: [] for name, *_ in partitioners}
    for _ in range(9):
        for partitioner in partitioners:
            command = producer(
                cluster().address(),
                partitioner,
                options.scaled_seconds(0.2),
                options.scaled_seconds(3),
            )
            rates[partitioner[0]].append(records_per_second(command))
        partitioners.append(partitioners.pop(0))
    for name, runs in rates.items():
        progress(f"  {name}: {' '.join(f'{rate:,}' for rate in runs)} records/s")
    default = statistics.fmean(rates.pop("librdkafka"))
    return [
        throughput(name, statistics.fmean(runs), "librdkafka's default", default, 0.97)
        for name, runs in rates.items()
    ]


# The brokers go on getting faster for a minute, which matters least to the first case.
CASES = {"uneven-load": uneven_load, "healthy": healthy, "slow-broker": slow_broker}
