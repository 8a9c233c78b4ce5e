"""The inventory example against a real Kafka Streams application, read by Streams' own classes."""

import datetime as dt
import json
import random
import re
import subprocess
from pathlib import Path

import pytest
from processes import Running

ROOT = Path(__file__).resolve().parents[2]
EXAMPLE = ROOT / "examples" / "inventory"
T0 = dt.datetime(2025, 3, 1, 10, tzinfo=dt.UTC)
COUNT = 3000


def java(folder, *arguments):
    class_path = subprocess.check_output([ROOT / "bench" / "peers" / "install", "kafka"], text=True)
    flags = ["-XX:TieredStopAtLevel=1", "-Dorg.slf4j.simpleLogger.defaultLogLevel=off"]
    command = ["java", *flags, "-cp", class_path.strip(), *arguments]
    return subprocess.check_output(command, cwd=folder, text=True, timeout=300).splitlines()


def movements():
    """Partitions run at different speeds, and many rows are on or near the end of the grace."""
    r = random.Random(1)
    for n in range(COUNT):
        item = r.randrange(12)
        second = n // 10 - 40 * (item % 3) - r.choice([0, 0, 0, 4, 5, 6, 25, 70])
        time = T0 + dt.timedelta(seconds=second, milliseconds=r.choice([0, 0, -1, 1]))
        value = {
            "quantity": r.randint(1, 99),
            "type": r.choice(["ADD", "add", "REMOVE", "other"]),
            "transactionTime": f"{time:%Y-%m-%d %H:%M:%S}.{time.microsecond // 1000:03}",
        }
        key = None if n % 500 == 7 else f"item-{item}"
        yield {"key": key, "value": json.dumps(value), "partition": item % 3}


@pytest.mark.release
def test_every_window_ends_with_the_same_message(weir, kafka):
    ours = [kafka.topic(5, f"inventory-{kind}") for kind in ("tumbling", "hopping")]
    theirs = [kafka.topic(5, f"streams-{kind}") for kind in ("tumbling", "hopping")]
    kafka.send(kafka.topic(3, "inventory"), movements())

    def example(name):
        return (EXAMPLE / name).read_text().replace("localhost:9092", kafka.servers)

    def last_messages(topics):
        return sorted(
            line.split("-", 1)[1]
            for line in java(weir.folder, "Dump", kafka.servers, "windows", *topics)
        )

    def shown():
        lines = weir.run(example("show.sql")).lines
        changes = [re.fullmatch(r"(\w+)> \+I\[(.*), (-?\d+)\]", line).groups() for line in lines]
        return {(label, window): total for label, window, total in changes}

    java(
        weir.folder,
        "Inventory",
        kafka.servers,
        "inventory",
        str(COUNT),
        f"tumbling={theirs[0]}",
        f"hopping={theirs[1]}",
    )
    expected = last_messages(theirs)
    script = example("totals.sql").replace(
        "'inventory',", "'inventory', 'properties.group.id' = 'example',"
    )
    with Running(weir, script) as job:
        job.until(lambda: sum(kafka.committed("example", "inventory", 3)) == COUNT)
        job.stop()
    assert len(expected) > 200 and "late" in job.stderr
    assert last_messages(ours) == expected  # partition, key, value and timestamp

    totals = shown()
    assert len(totals) == len(expected)
    label, _, item, start_ms, total, _ = expected[-1].split(",")
    start = dt.datetime.fromtimestamp(int(start_ms) // 1000, dt.UTC)
    end = start + dt.timedelta(minutes=1)
    assert totals[label, f"{item}, {start:%Y-%m-%dT%H:%M}, {end:%Y-%m-%dT%H:%M}"] == total
