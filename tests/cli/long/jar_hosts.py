"""The jar inside Flink, Kafka Streams and Spark, and in a producer on three brokers. These are
slow, so only `make test-jar-hosts` runs them."""

import json
import shutil
import subprocess
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import jar
import kafka_cluster
import pytest
from conftest import PROGRAM, ROOT, Weir

sys.path.append(str(ROOT / "bench"))
from harness.throttle import Throttle  # noqa: E402

HOSTS = jar.SOURCES / "hosts"
# As the engines' own scripts have it. The jar needs none.
OPENS = [
    f"--add-opens=java.base/{name}=ALL-UNNAMED" for name in ["java.nio", "java.util", "sun.nio.ch"]
]
STRICT_COST = "partitioner.class=weir.StrictCostPartitioner"


@dataclass
class Work:
    folder: Path
    inputs: list
    expected: dict  # by config: its records, and its errors by line

    def check(self, outputs):
        found = [json.loads(output) for output in outputs]
        assert len(found) == len(self.inputs)
        by_place = {place: rest for place, *rest in found}
        for number, (records, errors) in self.expected.items():
            places = [
                text.split("\t")[:2] for text in self.inputs if text.startswith(f"{number}\t")
            ]
            results = {int(line): by_place[f"{number}\t{line}"] for _, line in places}
            made = [(text, keys) for text, keys, _ in results.values() if text]
            assert made == [(text, list(json.loads(text))) for text in records]
            assert {line: error for line, (_, _, error) in results.items() if error} == errors

    def check_file(self, name="output.txt"):
        self.check((self.folder / name).read_text().split("\n")[:-1])
        (self.folder / name).unlink()

    def pack(self, program, peer):
        """One jar that holds the job, its plugins and weir, as Maven's shade plugin would make."""
        sources = [
            HOSTS / f"{program}.java",
            HOSTS / "Cleaning.java",
            jar.SOURCES / "plugins/Shop.java",
        ]
        classes = jar.javac(self.folder / program, sources, jar.peer(peer))
        packed = shutil.copy(jar.JAR, self.folder / f"{program}.jar")
        with zipfile.ZipFile(packed, "a") as archive:
            for file in classes.rglob("*.class"):
                archive.write(file, file.relative_to(classes))
        return packed


@pytest.fixture(scope="module")
def work(tmp_path_factory):
    """Each conformance case that loads, the two benchmark jobs, and plugins; by `weir clean`."""
    weir = Weir(tmp_path_factory.mktemp("work"))
    conformance = (ROOT / "tests" / "conformance" / "cleaner").glob("*/expected.jsonl")
    cases = [
        (next(path.parent.glob("config.*")), path.with_name("input.txt").read_bytes())
        for path in sorted(conformance)
    ]
    for job, workload in [("access-log", "access"), ("orders", "orders")]:
        lines = subprocess.check_output([PROGRAM.parent / "bench/generate", workload, "5000"])
        cases.append((ROOT / "bench" / "workloads" / f"{job}.yml", lines))
    orders = jar.SOURCES / "plugins" / "orders.yml"
    cases.append((orders, "".join(f"{n};thé\n" for n in range(999)).encode() + b"no order"))
    listed = weir.write(
        "listed.yml", f"classpath: [{jar.plugins_jar(weir.folder)}]\n{orders.read_text()}"
    )

    made = Work(weir.folder, [], {})
    for number, (config, text) in enumerate(cases):
        lines = [line.decode(errors="replace") for line in text.splitlines()]  # as the engines do
        source = weir.write("lines.txt", "\n".join(lines))
        result = weir.call(
            "clean",
            listed if config == orders else config,
            source,
            "--rejects",
            "job.rejects.jsonl",
        )
        made.inputs += [f"{number}\t{at}\t{line}" for at, line in enumerate(lines, 1)]
        made.expected[number] = (
            result.lines,
            {each["line"]: each["error"] for each in result.rejects},
        )
    weir.write("configs.txt", "".join(f"{config}\n" for config, _ in cases))
    weir.write("input.txt", "".join(f"{text}\n" for text in made.inputs))
    assert sum(len(records) for records, _ in made.expected.values()) > 5000
    return made


def test_flink(work):
    keys = "rest.address rest.bind-address jobmanager.rpc.address jobmanager.bind-host"
    keys += " taskmanager.host taskmanager.bind-host"
    settings = "".join(f"{key}: 127.0.0.1\n" for key in keys.split())
    (work.folder / "config.yaml").write_text(settings + "rest.bind-port: 0\n")
    run = ["org.apache.flink.client.cli.CliFrontend", "run", "-t", "local", "-c", "InFlink"]
    packed = work.pack("InFlink", "flink")
    config, log = ROOT / "bench/workloads/access-log.yml", work.folder / "access.log"
    with zipfile.ZipFile(packed, "a") as archive:
        archive.write(config, "access.yml")
    log.write_bytes(subprocess.check_output([PROGRAM.parent / "bench/generate", "access", "500"]))
    jar.java(
        work.folder, [jar.peer("flink")], *OPENS, *run, packed, FLINK_CONF_DIR=str(work.folder)
    )
    expected = Weir(work.folder).call("clean", config, log).stdout
    assert expected and (work.folder / "access.jsonl").read_text() == expected
    work.check_file("first.txt")
    work.check_file()


def test_spark_with_the_real_fastjson(work):
    submit = ["org.apache.spark.deploy.SparkSubmit", "--master", "local[2]", "--class", "InSpark"]
    submit += ["--conf", "spark.ui.enabled=false", work.pack("InSpark", "spark")]
    loopback = {"SPARK_LOCAL_IP": "127.0.0.1", "SPARK_LOCAL_HOSTNAME": "localhost"}
    jar.java(work.folder, [jar.peer("spark")], *OPENS, *submit, **loopback)
    work.check_file()


class Brokers(kafka_cluster.Cluster):
    """Three that serve JMX. Through `slow_servers`, the third takes 500 kB a second."""

    def __init__(self, folder):
        self.folder = folder
        self.replicas = 1
        link = Throttle(500_000)
        self.servers = self.tool("start", "--brokers=3", "--jmx", f"--proxy={link.port}")
        self.client = {"bootstrap.servers": self.servers, **kafka_cluster.QUIET}
        self.slow_servers = self.file(1, "PROXIED")
        link.forward_to(int(self.file(3, "PROXIED").rpartition(":")[2]))
        self.classes = jar.javac(folder / "classes", [HOSTS / "Send.java"], jar.peer("kafka"))

    def file(self, broker, name):
        return (self.folder / f"broker-{broker}" / name).read_text()

    def topic_on(self, name, *leaders):
        placed = kafka_cluster.NewTopic(
            name, len(leaders), replica_assignment=[[n] for n in leaders]
        )
        self.ask("create_topics", [placed])
        self.wait_for_partitions(name, len(leaders))
        return name

    def produce(self, *words):
        entries = [jar.JAR, self.classes, jar.peer("kafka")]
        return json.loads(jar.java(self.folder, entries, "Send", *map(str, words)).stdout)


@pytest.fixture(scope="module")
def brokers(tmp_path_factory):
    folder = tmp_path_factory.mktemp("brokers")
    try:
        yield Brokers(folder)
    finally:
        subprocess.run([kafka_cluster.TOOL, "stop", folder], check=True)


def test_kafka_streams(work, brokers):
    source, target = brokers.topic(4), brokers.topic(3)
    brokers.send(source, work.inputs)
    entries = [work.pack("InStreams", "kafka"), jar.peer("kafka")]
    jar.java(
        work.folder, entries, "InStreams", brokers.servers, source, target, str(len(work.inputs))
    )
    work.check(brokers.values(target))


@pytest.mark.parametrize("batch_bytes", [16384, 1000000])
def test_a_broker_behind_a_slow_link_gets_no_more_than_it_can_take(brokers, batch_bytes):
    topic = brokers.topic_on(f"slow-{batch_bytes}", 1, 2, 3)
    settings = [STRICT_COST, f"batch.size={batch_bytes}"]
    taken = brokers.produce(brokers.slow_servers, topic, "records", 5000, 8, *settings)
    assert sum(taken) == 20000 and 0 < taken[2] < 2400, taken


def test_smooth_leaves_a_broker_to_those_who_have_no_choice(brokers):
    own, shared = brokers.topic_on("on-1", 1), brokers.topic_on("shared", 1, 2, 3)
    ports = [f"broker.{n}.jmx.port={brokers.file(n, 'jmx')}" for n in (1, 2, 3)]
    smooth = ["partitioner.class=weir.SmoothPartitioner", *ports]
    with ThreadPoolExecutor() as pool:
        other = pool.submit(brokers.produce, brokers.servers, own, "records", 1200, 22)
        taken = brokers.produce(brokers.servers, shared, "records", 3000, 20, *smooth)
        other.result()
    loads = [taken[0] / 10 + 1200, taken[1] / 10, taken[2] / 10]
    assert max(loads) < 1.4 * min(loads), taken  # even turns would give 2.2


def test_a_group_is_read_in_order(brokers):
    topic = brokers.topic_on("groups", 1, 2, 3)
    brokers.produce(brokers.servers, topic, "groups", 300, 1, STRICT_COST)
    groups = {}
    for message in brokers.read(topic):
        group, member = map(int, message.value().split())
        groups.setdefault(group, []).append((message.partition(), member))
    assert len(groups) == 300
    assert all(found == [(found[0][0], n) for n in range(10)] for found in groups.values())
    assert {found[0][0] for found in groups.values()} == {0, 1, 2}
