"""kill -9, broker restarts and zombies change nothing that a read_committed consumer sees.

The long run sets WEIR_KAFKA_KILLS, and has three brokers. The quick one has one."""

import json
import os
import random
import signal
import threading
import time
from collections import Counter

import pytest
from kafka_cluster import Cluster
from processes import Running
from tables import files

KILLS = int(os.environ.get("WEIR_KAFKA_KILLS", 6))
BROKERS = 3 if KILLS >= 100 else 1
ROUNDS_BETWEEN_MISHAPS = 25 if KILLS >= 100 else 6
T0 = 1_700_000_000_000
PARTITIONS = 3


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    own = Cluster(tmp_path_factory.mktemp("kafka"), BROKERS)
    yield own
    own.tool("stop")


class Feeder(threading.Thread):
    """Sends numbered rows in order of time, and now and then one that is malformed."""

    def __init__(self, cluster, topic):
        super().__init__(daemon=True)
        self.cluster, self.topic = cluster, topic
        self.count = 0
        self.is_done = threading.Event()

    def send(self, rows):
        self.cluster.send(
            self.topic, [{"value": value, "partition": n % PARTITIONS} for n, value in rows]
        )

    def run(self):
        while not self.is_done.wait(0.1):
            first, self.count = self.count, self.count + 300
            self.send(
                (n, f"bad {n}" if n % 997 == 0 else f"{n},{n * n % 101},{T0 + 10 * n}")
                for n in range(first, self.count)
            )

    def finish(self):
        """Rows that are later than all others close the last windows."""
        self.is_done.set()
        self.join()
        self.send((n, f"-1,0,{T0 + 10 * self.count + 5000}") for n in range(2 * PARTITIONS))


class Job:
    """Writes three topics, files and dead letters."""

    def __init__(self, weir, cluster, source, name):
        self.weir, self.cluster, self.name, self.source = weir, cluster, name, source
        self.copies, self.windows, self.totals = (cluster.topic(2) for _ in range(3))
        self.dead = cluster.topic()
        columns = (
            "n BIGINT, k INT, ms BIGINT, ts AS TO_TIMESTAMP_LTZ(ms, 3), WATERMARK FOR ts AS ts"
        )
        options = {
            "format": "csv",
            "properties.group.id": name,
            "scan.dead-letter-topic": self.dead,
        }
        upsert = {"key.format": "csv", "value.format": "csv"}
        self.script = (
            cluster.table("s", columns, source, options)
            + cluster.table("copies", "n BIGINT", self.copies)
            + cluster.table("windows", "k INT, e TIMESTAMP(3), total BIGINT", self.windows)
            + cluster.table(
                "totals",
                "k INT PRIMARY KEY NOT ENFORCED, total BIGINT",
                self.totals,
                upsert,
                "upsert-kafka",
            )
            + files("files", "n BIGINT", name)
            + """EXECUTE STATEMENT SET BEGIN
              INSERT INTO copies SELECT n FROM s;
              INSERT INTO windows SELECT k, window_end, SUM(n)
                FROM TABLE(TUMBLE(TABLE s, DESCRIPTOR(ts), INTERVAL '2' SECOND))
                GROUP BY k, window_start, window_end;
              INSERT INTO totals SELECT k, SUM(n) FROM s GROUP BY k;
              INSERT INTO files SELECT n FROM s WHERE MOD(n, 10) = 0;
            END;"""
        )

    def start(self, *flags):
        own = [f"--checkpoint-dir={self.name}.state", f"--rejects={self.name}.rejects"]
        return Running(self.weir, self.script, *own, *flags)

    def result(self):
        cluster, folder = self.cluster, self.weir.folder
        with self.start("--set=execution.checkpointing.interval=200ms") as job:
            job.until(lambda: cluster.values(self.copies).count('{"n":-1}') >= 2 * PARTITIONS)
            job.stop()
        rejects = (folder / f"{self.name}.rejects").read_text().splitlines()
        return {
            "copies": Counter(cluster.values(self.copies)),
            "windows": Counter(cluster.values(self.windows)),
            "totals": {m.key(): m.value() for m in cluster.read(self.totals)},
            "dead letters": Counter(cluster.values(self.dead)),
            "rejects": Counter(json.loads(line)["input"] for line in rejects),
            "files": Counter(
                line
                for part in (folder / self.name).glob("part-*")
                for line in part.read_text().split()
            ),
        }


def restart_a_broker(r, cluster):
    only = f"--only={r.randint(1, BROKERS)}"
    cluster.tool("stop", only)
    time.sleep(r.uniform(0, 2))
    cluster.tool("start", only)


def outlive_a_zombie(r, job, zombie, flags):
    zombie.process.send_signal(signal.SIGSTOP)
    (job.weir.folder / f"{job.name}.state" / "lock").unlink()
    with job.start(*flags) as successor:
        successor.until(lambda: "resuming from" in successor.stderr)
        time.sleep(r.uniform(0, 0.5))
        zombie.process.send_signal(signal.SIGCONT)
        assert zombie.process.wait(120) == 1, zombie.stderr
        time.sleep(r.uniform(0.3, 0.6))
        assert successor.process.poll() is None, successor.stderr


@pytest.mark.release
@pytest.mark.parametrize("has_zombies", [True, False], ids=["zombies", "files"])
def test_killed_jobs_give_the_undisturbed_result(weir, cluster, has_zombies):
    """A zombie needs the state folder's lock to fail, and only that guards files."""
    r = random.Random(has_zombies)
    source = cluster.topic(PARTITIONS)
    job = Job(weir, cluster, source, f"{source}-disturbed")
    feeder = Feeder(cluster, source)
    feeder.start()
    with job.start() as first:
        first.until(lambda: cluster.read(job.copies))
    for round in range(1, KILLS + 1):
        flags = [
            f"--threads={r.randint(1, 3)}",
            f"--set=execution.checkpointing.interval={r.choice([5, 30, 200])}ms",
        ]
        with job.start(*flags) as running:
            if r.random() < 0.8 or round % ROUNDS_BETWEEN_MISHAPS < 2:
                running.until(lambda running=running: "resuming from" in running.stderr)
            time.sleep(r.uniform(0, 1))
            if has_zombies and round % ROUNDS_BETWEEN_MISHAPS == 1:
                outlive_a_zombie(r, job, running, flags)
                continue
            if round % ROUNDS_BETWEEN_MISHAPS == 0 and (has_zombies or BROKERS > 1):
                restart_a_broker(r, cluster)
                time.sleep(r.uniform(0, 3))
            assert running.process.poll() is None, running.stderr
    feeder.finish()

    got, expected = job.result(), Job(weir, cluster, source, f"{source}-undisturbed").result()
    assert expected["copies"].total() + expected["rejects"].total() == feeder.count + 2 * PARTITIONS
    for name in expected.keys() - ({"files", "rejects"} if has_zombies else set()):
        assert expected[name] and got[name] == expected[name], name
