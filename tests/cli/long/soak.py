"""A job from Kafka to Kafka keeps its memory, descriptors and threads flat. `make test-soak`

Keys never return, so whatever is kept of a window, a session or a checkpoint shows."""

import json
import os
import time
from pathlib import Path

from confluent_kafka import Producer
from processes import Running

SECONDS = int(os.environ.get("WEIR_SOAK_SECONDS", 20 * 60))
ROWS_PER_SECOND = 1000
ROWS_PER_VISIT = 5
MALFORMED_ONE_IN = 1000
PAGE_COUNT = 200
PARTITIONS = 3
T0_MS = 1_700_000_000_000
# In the second half. In the first, buffers reach their sizes.
MOST_GROWTH = {"KiB": 1024, "descriptors": 0, "threads": 0}

CLICKS = """visit STRING, page STRING, ms BIGINT, ts AS TO_TIMESTAMP_LTZ(ms, 3),
  WATERMARK FOR ts AS ts - INTERVAL '1' SECOND"""
INSERTS = """SET 'execution.checkpointing.interval' = '1 s';
EXECUTE STATEMENT SET BEGIN
  INSERT INTO visits SELECT visit, COUNT(*) FROM TABLE(
    SESSION(TABLE clicks PARTITION BY visit, DESCRIPTOR(ts), INTERVAL '5' SECOND))
  GROUP BY visit, window_start, window_end;
  INSERT INTO pages SELECT page, COUNT(DISTINCT visit) FROM TABLE(
    HOP(TABLE clicks, DESCRIPTOR(ts), INTERVAL '5' SECOND, INTERVAL '20' SECOND))
  GROUP BY page, window_start, window_end;
  INSERT INTO pages SELECT visit, COUNT(*) FROM TABLE(
    HOP(TABLE clicks, DESCRIPTOR(ts), INTERVAL '5' SECOND, INTERVAL '20' SECOND))
  GROUP BY visit, window_start, window_end;
END"""


def send(producer, topic, numbers):
    for n in numbers:
        visit, ms = n // ROWS_PER_VISIT, T0_MS + n * 1000 // ROWS_PER_SECOND
        click = {"visit": f"visit-{visit}", "page": f"/{visit % PAGE_COUNT}", "ms": ms}
        producer.produce(topic, json.dumps(click), partition=n % PARTITIONS)
        if n % MALFORMED_ONE_IN == 0:
            producer.produce(topic, "{")
    assert producer.flush(60) == 0


def measure(pid):
    process = Path(f"/proc/{pid}")
    status = dict(line.split(":") for line in (process / "status").read_text().splitlines())
    return {
        "KiB": int(status["VmRSS"].split()[0]),
        "descriptors": len(os.listdir(process / "fd")),
        "threads": int(status["Threads"]),
    }


def test_a_long_run_stays_flat_and_loses_nothing(weir, kafka):
    clicks, visits, pages = (kafka.topic(PARTITIONS) for _ in range(3))
    script = kafka.table("clicks", CLICKS, clicks)
    for name, topic in {"visits": visits, "pages": pages}.items():
        script += kafka.table(name, "name STRING, n BIGINT", topic, {"scan.startup.mode": None})
    producer = Producer({**kafka.client, "enable.idempotence": True})
    samples = []
    with Running(weir, script + INSERTS) as job:
        start = time.monotonic()
        for second in range(SECONDS):
            send(producer, clicks, range(second * ROWS_PER_SECOND, (second + 1) * ROWS_PER_SECOND))
            time.sleep(max(0, start + second + 1 - time.monotonic()))
            assert job.process.poll() is None, job.stderr
            samples.append(measure(job.process.pid))
        # Rows of a minute later close every session.
        row_count = SECONDS * ROWS_PER_SECOND
        later = row_count + 60 * ROWS_PER_SECOND + 1
        send(producer, clicks, range(later, later + 2 * PARTITIONS))
        job.until(lambda: len(kafka.read(visits)) >= row_count // ROWS_PER_VISIT)
        job.stop()

    # A checkpoint holds files and a thread for a moment, so each twentieth's least counts.
    size = SECONDS // 20
    parts = [samples[at : at + size] for at in range(0, 20 * size, size)]
    least = {name: [min(sample[name] for sample in part) for part in parts] for name in MOST_GROWTH}
    print("", *(f"{name}: {series}" for name, series in least.items()), sep="\n")
    for name, series in least.items():
        assert series[-1] <= series[9] + MOST_GROWTH[name], name
    assert sorted(kafka.values(visits)) == sorted(
        f'{{"name":"visit-{n}","n":{ROWS_PER_VISIT}}}' for n in range(row_count // ROWS_PER_VISIT)
    )
    rejects = (weir.folder / "job.rejects.jsonl").read_text().splitlines()
    assert len(rejects) == row_count // MALFORMED_ONE_IN
