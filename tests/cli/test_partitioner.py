"""The load-aware partitioner as a sink's option: on real brokers with real agents, and with agents
that misbehave."""

import base64
import os
import signal
import ssl
import subprocess
import threading
import time
from collections import Counter
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from confluent_kafka import Producer
from confluent_kafka.admin import NewTopic
from conftest import ROOT
from kafka_cluster import QUIET, Cluster
from processes import Running

METRICS = ["bytes-in", "bytes-out", "cpu", "memory", "log-size", "request-queue"]
TICKS = "CREATE TABLE ticks (n BIGINT) WITH ('connector' = 'datagen', 'rows-per-second' = '2000');"
SEND_TICKS = "INSERT INTO sent SELECT n FROM ticks;"


class TwoBrokers(Cluster):
    def __init__(self, folder):
        self.folder = folder
        self.servers = self.tool("start", "--brokers=2", "--agent=jolokia", "--agent=prometheus")
        self.client = {"bootstrap.servers": self.servers, **QUIET}

    def split_topic(self, name):
        """Broker 1 leads the even partitions."""
        self.ask("create_topics", [NewTopic(name, 12, replica_assignment=[[1], [2]] * 6)])
        self.wait_for_partitions(name, 12)
        return name

    def agents(self, kind):
        urls = {f"metrics.url.{n}": self.agent_url(kind, n) for n in "12"}
        return {"metrics.agent": kind, **urls}


class MockBrokers(Cluster):
    def __init__(self):
        self.owner = Producer({"test.mock.num.brokers": 1, **QUIET})
        (broker,) = self.owner.list_topics("t", 60).brokers.values()
        self.servers = f"{broker.host}:{broker.port}"
        self.client = {"bootstrap.servers": self.servers, **QUIET}


def by_load(strategy, settings=()):
    own = {f"sink.partitioner.{key}": value for key, value in dict(settings).items()}
    return {"sink.partitioner": strategy, "sink.delivery-guarantee": "at-least-once", **own}


def ticking(cluster, topic, strategy, settings=()):
    out = cluster.table("sent", "n BIGINT", topic, by_load(strategy, settings))
    return TICKS + out + SEND_TICKS


def together(*inserts):
    return f"BEGIN STATEMENT SET; {' '.join(inserts)} END;"


def start(weir, script):
    return Running(weir, script, "--fresh")


def wait_for_share(job, cluster, topic, broker, least):
    """Until that part of a second's messages goes to the broker."""
    seen = Counter()

    def has_it():
        nonlocal seen
        time.sleep(1)
        now = Counter(1 + message.partition() % 2 for message in cluster.read(topic))
        fresh, seen = now - seen, now
        return fresh.total() > 500 and fresh[broker] >= least * fresh.total()

    job.until(has_it)


def check_each_metric_is_read(weir, cluster, kind):
    """One broker's logs are far the longer, and that cost outweighs the rest."""
    costs = {f"cost.{name}": 0.01 for name in METRICS} | {"cost.log-size": 1}
    topic = cluster.split_topic(f"all-{kind}")
    script = ticking(
        cluster, topic, "strict-cost", costs | cluster.agents(kind) | {"metrics.timeout": "1 min"}
    )
    with start(weir, script) as job:
        wait_for_share(job, cluster, topic, 2, 0.58)
        time.sleep(1)
        job.stop()
    assert "metrics" not in job.stderr


def check_smooth_avoids_a_busy_broker(weir, cluster, kind):
    topic = cluster.split_topic(f"smooth-{kind}")
    noise = cluster.table("noise", "s STRING", "ballast", {"sink.partitioner": "fixed"})
    both = together("INSERT INTO noise SELECT REPEAT('x', 500) FROM ticks;", SEND_TICKS)
    quick = {"lease": "200 ms", "metrics.interval": "200 ms"}
    script = noise + ticking(cluster, topic, "smooth", quick | cluster.agents(kind))
    with start(weir, script.replace(SEND_TICKS, both)) as job:
        wait_for_share(job, cluster, topic, 2, 0.85)


def check_a_frozen_broker_is_passed_over(weir, cluster):
    """The sink's queue holds 50,000 messages, so taking turns would soon stop it."""
    topic = cluster.split_topic("frozen")
    out = cluster.table("sent", "n BIGINT", topic, by_load("strict-cost", {"chunk.size": "10 kb"}))
    seen = "CREATE TABLE seen (n BIGINT) WITH ('connector' = 'print');"
    rows = """CREATE TABLE ticks (n BIGINT) WITH (
        'connector' = 'datagen', 'rows-per-second' = '50000',
        'fields.n.kind' = 'sequence', 'fields.n.start' = '1', 'fields.n.end' = '200000');"""
    both = together(SEND_TICKS, "INSERT INTO seen SELECT n FROM ticks WHERE MOD(n, 10000) = 0;")
    pid = int((cluster.folder / "broker-2" / "pid").read_text())
    with start(weir, rows + out + seen + both) as job:
        job.until(lambda: job.lines)
        os.kill(pid, signal.SIGSTOP)
        try:
            assert len(job.lines) < 8
            job.until(lambda: len(job.lines) >= 19)
        finally:
            os.kill(pid, signal.SIGCONT)
        assert job.process.wait(120) == 0, job.stderr
    assert len(set(cluster.values(topic))) == 200_000


def check_keys_stay_and_all_arrives_once(weir, cluster):
    """The first sink makes the transaction's producer, and the second has the partitioner."""
    plain, topic = cluster.split_topic("plain"), cluster.split_topic("once")
    keys = {"a": 4, "apple": 1, "user-42": 4, "": 9, None: None}
    lines = (
        f'{{"k": "{key}", "n": {n}}}' if key is not None else f'{{"n": {n}}}'
        for n in range(400)
        for key in keys
    )
    weir.write("in.json", "\n".join(lines))
    once = {"sink.delivery-guarantee": "exactly-once", "key.format": "raw", "key.fields": "k"}
    script = (
        "CREATE TABLE given (k STRING, n INT)"
        " WITH ('connector' = 'filesystem', 'path' = 'in.json', 'format' = 'json');"
        + cluster.table("plain", "k STRING, n INT", plain, once)
        + cluster.table(
            "sent", "k STRING, n INT", topic, by_load("strict-cost", {"chunk.size": "100"}) | once
        )
        + together(*(f"INSERT INTO {name} SELECT * FROM given;" for name in ["plain", "sent"]))
    )
    result = weir.run(script, "--fresh")
    assert result.status == 0, result.stderr
    messages = cluster.read(topic)
    assert len({message.value() for message in messages}) == len(messages) == 2000
    places = {(message.key(), message.partition()) for message in messages}
    keyed = {(key.encode(), partition) for key, partition in keys.items() if key is not None}
    assert places == keyed | {(None, partition) for partition in range(12)}


def check_the_example(weir, cluster):
    folder, program = weir.program.parent, weir.folder / "send_lines"
    flags = ["-I", ROOT / "include", "-L", folder, f"-Wl,-rpath,{folder}"]
    source = ROOT / "examples" / "partitioner" / "send_lines.c"
    subprocess.run(
        ["cc", "-o", program, source, *flags, "-lweir-partitioner", "-lrdkafka"], check=True
    )
    topic = cluster.split_topic("example")
    groups = "".join(f"BEGIN\napple\t{n}\na\t{n}\n{n}\nEND\n" for n in range(50))
    subprocess.run(
        [program, cluster.servers, topic, "1"],
        input=groups + "apple\tlone\n",
        text=True,
        check=True,
    )
    places = {(message.value(), message.partition()) for message in cluster.read(topic)}
    assert len(places) == 51 and (b"lone", 1) in places
    assert len({partition for _, partition in places}) > 2


@pytest.mark.release
def test_on_real_brokers(weir, tmp_path_factory):
    """One test, so that however pytest shares tests out, the brokers start once."""
    cluster = TwoBrokers(tmp_path_factory.mktemp("brokers"))
    try:
        cluster.send(
            cluster.split_topic("ballast"), [{"value": "x" * 500_000, "partition": 0}] * 40
        )
        for kind in ["jolokia", "prometheus"]:
            check_each_metric_is_read(weir, cluster, kind)
            check_smooth_avoids_a_busy_broker(weir, cluster, kind)
        check_keys_stay_and_all_arrives_once(weir, cluster)
        check_the_example(weir, cluster)
        check_a_frozen_broker_is_passed_over(weir, cluster)
    finally:
        cluster.tool("stop")


class Agent(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append((self.path, self.headers["Authorization"]))
        status, body = self.server.reply
        self.send_response(status)
        self.send_header("Location", "/elsewhere")
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@contextmanager
def agent(tls=None):
    with ThreadingHTTPServer(("127.0.0.1", 0), Agent) as server:
        server.requests, server.reply = [], (200, b"queue 1\n")
        server.url = f"{'https' if tls else 'http'}://{{host}}:{server.server_port}/of/{{id}}"
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        yield server
        server.shutdown()


def asking(cluster, server, settings=()):
    own = {"cost.q": 1, "metric.q": "queue", "metrics.url": server.url, "metrics.interval": "20 ms"}
    return ticking(cluster, "t", "strict-cost", own | dict(settings))


def test_each_outage_of_an_agent_is_told_once_and_sending_goes_on(weir):
    cluster = MockBrokers()
    login = {"metrics.username": "me", "metrics.password": "s3cret"}
    faults = {
        "the HTTP status 401": (401, b""),
        "the HTTP status 302": (302, b""),
        "not in Prometheus' text format": (200, b"<html>"),
        "no number for q, which is queue": (200, b"other 1\n"),
    }
    with agent() as server, start(weir, asking(cluster, server, login)) as job:
        for count, (cause, reply) in enumerate(faults.items(), 1):
            server.reply, enough = reply, len(server.requests) + 3
            job.until(
                lambda n=enough, cause=cause: len(server.requests) >= n and cause in job.stderr
            )
            server.reply = (200, b"queue 1\n")
            job.until(lambda count=count: job.stderr.count("can be read again") == count)
        job.stop()
    assert job.stderr.count("cannot read broker 1's metrics") == len(faults)
    assert "s3cret" not in job.stderr and cluster.values("t")
    assert set(server.requests) == {("/of/1", "Basic " + base64.b64encode(b"me:s3cret").decode())}


def test_an_agent_behind_tls_must_be_trusted(weir):
    command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN=agent"
    command += " -addext subjectAltName=IP:127.0.0.1 -passout pass:hush -keyout key.pem"
    command += " -out own.pem"
    subprocess.run(command.split(), cwd=weir.folder, check=True, capture_output=True)
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH, cafile=weir.folder / "own.pem")
    tls.load_cert_chain(weir.folder / "own.pem", weir.folder / "key.pem", "hush")
    tls.verify_mode = ssl.CERT_REQUIRED
    own = {"metrics.token": "t0ken", "metrics.ssl.certificate.location": "own.pem"}
    own |= {"metrics.ssl.key.location": "key.pem", "metrics.ssl.key.password": "hush"}
    cluster = MockBrokers()
    with agent(tls) as server:
        with start(weir, asking(cluster, server, own)) as job:
            job.until(lambda: "SSL certificate problem" in job.stderr)
        assert not server.requests
        with start(
            weir, asking(cluster, server, own | {"metrics.ssl.ca.location": "own.pem"})
        ) as job:
            assert job.until(lambda: server.requests)[0] == ("/of/1", "Bearer t0ken")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("'sink.partitioner' = 'smooth'", "set 'sink.partitioner.metrics.url'"),
        ("'sink.partitioner.lease' = '1 s'", "needs 'sink.partitioner' = 'strict-cost'"),
        (
            "'sink.partitioner' = 'strict-cost', 'sink.partitioner.chunk-size' = '1'",
            "did you mean 'sink.partitioner.chunk.size'",
        ),
    ],
)
def test_bad_options_are_refused(weir, options, message):
    out = f"""CREATE TABLE sent (n BIGINT) WITH (
        'connector' = 'kafka', 'topic' = 't', 'format' = 'json',
        'properties.bootstrap.servers' = '127.0.0.1:1', {options});"""
    result = weir.run(TICKS + out + SEND_TICKS, command="check")
    assert result.status == 2 and message in result.stderr
