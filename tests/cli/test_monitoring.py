"""--ui: the figures that it serves, its health check, and whom it answers."""

import gzip
import os
import random
import select
import socket
import subprocess
import time

import pytest
from confluent_kafka import Producer
from groups import Group
from processes import Running, wait_until
from tables import files, table
from watching import Pipes, Server, serving

TIMED = "ms BIGINT, ts AS TO_TIMESTAMP_LTZ(ms, 3), WATERMARK FOR ts AS ts"
IDLING = table("t", "n INT", "datagen", {"rows-per-second": 1}) + "SELECT * FROM t"
IMPATIENT = "--set=weir.health.timeout=1s"
MARKUP = "<img src=x onerror=alert(1)>\"\\'\x1b[2J"


@pytest.fixture
def pipes(weir):
    with Pipes(weir) as opened:
        yield opened


def rows_by_operator(status):
    return [(o["kind"], o["rows_in"], o["rows_out"]) for o in status["operators"]]


def test_rows_are_counted_along_every_edge(weir, pipes):
    left, right = pipes.open("a"), pipes.open("b")
    script = files("a", "k INT", "a") + files("b", "k INT", "b")
    script += table("x", "k INT", "blackhole") + table("y", "k INT", "blackhole")
    script += """EXECUTE STATEMENT SET BEGIN
        INSERT INTO x SELECT a.k FROM a JOIN b ON a.k = b.k;
        INSERT INTO y SELECT k FROM a WHERE k < 100 UNION ALL SELECT k FROM b; END"""
    with serving(weir, script, "--threads=4", "--set=weir.step.chunk-size=700b") as server:
        left.write("".join(f"{n}\n" for n in range(5000)).encode() + b"no\n")
        right.write(b"1\n1\n2\n9999\n")
        server.status_when(
            lambda s: s["results"] == 107 and s["malformed"] and s["state_bytes"] > 5000
        )
        status = server.status()
        counted = rows_by_operator(status)
        for expected in [
            ("Scan", 5001, 5000),
            ("Scan", 4, 4),
            ("Shared", 5000, 5000),
            ("Join", 5004, 3),
            ("Filter", 5000, 100),
            ("Union", 104, 104),
            ("Sink", 3, 0),
            ("Sink", 104, 0),
        ]:
            assert expected in counted
        for o in status["operators"]:
            given = sum(status["operators"][i]["rows_out"] for i in o["inputs"])
            assert not o["inputs"] or o["rows_in"] == given
            assert ("state_bytes" in o) == (o["kind"] == "Join")
            assert 0 < o["busy_seconds"] < status["elapsed_ms"] / 1000 * 4
        assert server.metric("records_read_total") == {(): 5005}
        assert server.metric("rejects_total", "cause")["malformed"] == 1
        written = server.metric("operator_rows_in_total", "kind", "name", "operator")
        assert {key[1]: n for key, n in written.items() if key[0] == "Sink"} == {"x": 3, "y": 104}


def test_the_slowest_partition_comes_first(weir, pipes):
    inputs = {name: pipes.open(name) for name in "abc"}
    script = "".join(files(name, TIMED, name) for name in inputs)
    script += f"""CREATE VIEW v AS {" UNION ALL ".join(f"SELECT * FROM {n}" for n in inputs)};
        SELECT COUNT(*) FROM TABLE(TUMBLE(TABLE v, DESCRIPTOR(ts), INTERVAL '1' SECOND))
        GROUP BY window_start, window_end"""
    now = int(time.time() * 1000)
    with serving(weir, script) as server:
        for name, hours in {"a": 1, "b": 3, "c": 2}.items():
            inputs[name].write(f"{now - hours * 3_600_000}\n".encode() * 2)
        status = server.status_when(
            lambda s: sum("watermark" in partition for partition in s["partitions"]) == 3
        )
        assert [p["name"] for p in status["partitions"]] == ["b", "c", "a"]
        assert status["partitions"][0]["watermark"] == now - 3 * 3_600_000
        assert server.metric("watermark_lag_seconds")[()] == pytest.approx(3 * 3600, abs=300)
        server.status_when(lambda s: len(s["history"][-1]) == 4 and s["history"][-1][1] == 6)


def test_a_time_with_no_zone_is_local(weir):
    columns = "ts AS LOCALTIMESTAMP, n INT, WATERMARK FOR ts AS ts"
    script = table("t", columns, "datagen", {"rows-per-second": 100})
    script += """SELECT COUNT(*) FROM TABLE(TUMBLE(TABLE t, DESCRIPTOR(ts), INTERVAL '1' HOUR))
        GROUP BY window_start, window_end"""
    with serving(weir, script, "--set=table.local-time-zone=Asia/Tokyo") as server:
        status = server.status_when(lambda s: "watermark_lag_ms" in s)
        assert abs(status["watermark_lag_ms"]) < 300_000


def test_checkpoints_are_listed(weir):
    script = table("t", "n INT", "datagen", {"rows-per-second": 100}) + files("o", "n INT", "o")
    script += "INSERT INTO o SELECT * FROM t"
    with serving(weir, script, "--set=execution.checkpointing.interval=20ms") as server:
        status = server.status_when(lambda s: s["checkpoint_count"] >= 3)
        taken = status["checkpoints"]
        assert [c["number"] for c in taken] == list(range(status["checkpoint_count"], 0, -1))[:50]
        assert all(c["bytes"] > 0 and c["duration_ms"] > 0 and not c["has_failed"] for c in taken)
        assert server.metric("checkpoints_total", "outcome")["committed"] >= 3
        began = server.metric("last_checkpoint_timestamp_seconds")[()]
        assert began == pytest.approx(time.time(), abs=300)


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_the_share_done_goes_by_the_bytes_of_files(weir, pipes, pack):
    """The job gets no further than its output is read."""
    noise = random.Random(1).randbytes(1_000_000).hex("\n", 50).encode()
    for name in "abcd":
        weir.write(f"in/{name}", pack(noise))
    out = pipes.open("out")
    script = files("t", "s STRING", "in") + "SELECT * FROM t"
    with Running(weir, script, "--ui=0", "--set=weir.step.size=64kb", out="out") as job:

        def read_on(status):
            if select.select([out], [], [], 0)[0]:
                out.read(65536)
            return status.get("share_done", 0) > 0.2

        status = Server(job).status_when(read_on)
        assert status["share_done"] == pytest.approx(status["records"] / 80_000, abs=0.12)
        assert status["remaining_ms"] > 0


def test_a_cleaner_job_shows_its_records(weir, pipes):
    lines = pipes.open("in")
    config = "decoder: {type: json}\nsource: {connector: filesystem, path: in}\n"
    with Running(weir, config, "--ui=0", job="job.yml") as job:
        server = Server(job)
        lines.write(b'{"user":"ann","password":"hunter2"}\n{"token": "hunter3", oops\n')
        status = server.status_when(lambda s: s["rejects"] and s["operators"][-1]["recent"])
        assert status["operators"][-1]["recent"][0]["cells"] == ['{"user":"ann","password":"***"}']
        assert status["rejects"][0]["input"] == '{"token": "***", oops'
        assert status["name"] == "job.yml"


# ---- Health ----


def test_a_quiet_job_is_healthy(weir, pipes):
    pipes.open("in")
    with serving(weir, files("t", "n INT", "in") + "SELECT * FROM t", IMPATIENT) as server:
        server.status_when(lambda s: s["elapsed_ms"] > 2500)
        assert server.health_when(200) == "ok\n"


def test_a_job_whose_output_is_not_read_has_stalled(weir):
    script = table("t", "s STRING", "datagen", {"rows-per-second": 2000}) + "SELECT * FROM t"
    output = weir.folder / "out"
    os.mkfifo(output)
    reader = os.open(output, os.O_RDONLY | os.O_NONBLOCK)
    with Running(weir, script, "--ui=0", IMPATIENT, out=output) as job:
        server = Server(job)
        job.until(lambda: server.health_when(503).startswith("stalled: no row has moved for"))
        assert server.metric("healthy") == {(): 0}
        os.set_blocking(reader, True)
        with subprocess.Popen(["cat"], stdin=reader, stdout=subprocess.DEVNULL):
            server.health_when(200)
            job.stop()
    os.close(reader)


def test_a_checkpoint_that_hangs_is_a_stall(weir, pipes):
    """It appends its rejects to a pipe that is not read."""
    pipes.open("rejects")
    script = table("t", "s STRING", "datagen", {"rows-per-second": 1000}) + files("o", "n INT", "o")
    script += "INSERT INTO o SELECT CAST(s AS INT) FROM t"
    flags = ["--rejects=rejects", "--set=weir.rejects.max-in-a-row=0", IMPATIENT]
    with serving(weir, script, "--set=execution.checkpointing.interval=50ms", *flags) as server:
        server.job.until(lambda: "a checkpoint has been under way for" in server.health_when(503))


# ---- Guards ----


def test_it_listens_on_loopback_and_changes_nothing(weir):
    with serving(weir, IDLING) as server:
        assert server.host == "127.0.0.1"
        with open("/proc/net/tcp") as listing:
            assert f" 0100007F:{server.port:04X} 00000000:0000 0A " in listing.read()
        for method in ("POST", "PUT", "DELETE"):
            assert server.ask("/status.json", method, b"x" * 100_000).status == 405
        assert server.ask("/healthz", "HEAD").status == 200
        for path in ("/job.sql", "/../job.sql", "/metrics/"):
            assert server.ask(path).status == 404
        assert "default-src 'self'" in server.ask("/").headers["Content-Security-Policy"]
        server.job.stop()


def test_other_host_names_are_refused(weir):
    with serving(weir, IDLING, "--set=weir.ui.hosts=jobs.example, *.svc.example") as server:
        ours = ["localhost", "LOCALHOST:9", "127.0.0.1:80", "[::1]:80"]
        ours += ["jobs.example:443", "a.b.svc.example"]
        others = ["evil.example", "localhost.evil.example", "127.0.0.1.evil.example", "192.0.2.1"]
        others += ["localhost:80@evil.example", "xjobs.example", "svc.example", "[::1", ":80", ""]
        for path in ("/", "/status.json", "/metrics", "/healthz"):
            answers = {name: server.ask(path, Host=name).status for name in ours + others}
            assert answers == dict.fromkeys(ours, 200) | dict.fromkeys(others, 403)


@pytest.mark.parametrize(
    ("setting", "shown"), [("local", [True, False]), ("all", [True, True]), ("none", [False] * 2)]
)
def test_who_sees_rows(weir, setting, shown):
    with serving(weir, IDLING, f"--set=weir.ui.rows={setting}") as server:
        seen = [server.status(), server.status(X_Forwarded_For="192.0.2.1")]
        assert ["rejects" in status for status in seen] == shown
        for member in ("recent", "detail"):
            assert [member in status["operators"][-1] for status in seen] == shown


def test_secrets_are_masked(weir, pipes, monkeypatch):
    monkeypatch.setenv("INPUT", "hunter5")
    lines = pipes.open("hunter5")
    script = files("t", "id INT, `password` STRING, link STRING", "${INPUT}")
    script += "SELECT * FROM t WHERE `password` <> 'hunter0'"
    with serving(weir, script) as server:
        lines.write(b"1,hunter1,https://ann:hunter2@db/x?token=hunter3\nbad,hunter4,\n")
        status = server.status_when(lambda s: s["rejects"] and s["operators"][-1]["recent"])
        cells = status["operators"][-1]["recent"][0]["cells"]
        assert cells == ["1", "***", "https://ann:***@db/x?token=***"]
        assert "hunter" not in server.ask("/status.json").text + server.ask("/metrics").text


def test_names_and_data_stay_text(weir, pipes):
    lines = pipes.open("in")
    name = MARKUP + "\n}"
    script = files(f"`{name}`", "n BIGINT, s STRING", "in") + f"SELECT * FROM `{name}`"
    with serving(weir, script) as server:
        lines.write(b"9007199254740993," + "é".encode() * 5000 + b"\n\xff\x00,\n")
        status = server.status_when(lambda s: s["rejects"] and s["operators"][-1]["recent"])
        assert status["operators"][0]["name"] == name
        number, text = status["operators"][-1]["recent"][0]["cells"]
        assert (number, text) == ("9007199254740993", "é" * 125 + "…")
        assert status["rejects"][0]["input"] == "\ufffd\0,"
        read = server.metric("operator_rows_in_total", "name")
        assert read[name.replace("\x1b", " ")] == 2


@pytest.mark.parametrize(
    "address", ["", "http", "70000", "-1", "localhost", "[::1]", "127.0.0.1:x"]
)
def test_a_bad_address_is_refused(weir, address):
    result = weir.run(IDLING, f"--ui={address}")
    assert result.status == 2 and "takes PORT or HOST:PORT" in result.stderr


def test_a_port_that_is_taken_is_refused(weir):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = weir.run(IDLING, f"--ui={taken.getsockname()[1]}")
    assert result.status == 2 and "Address already in use" in result.stderr


def test_each_job_of_a_script_serves(weir):
    result = weir.run("SELECT 1; SELECT 2", "--ui=127.0.0.2:0")
    assert result.status == 0 and result.stderr.count("is at http://127.0.0.2:") == 2


# ---- Kafka ----


def test_consumer_lag(weir, kafka):
    """An open transaction keeps the job from the end of one partition."""
    topic = kafka.topic(2)
    kafka.send(topic, [{"value": '{"n":1}', "partition": 0}] * 3)
    producer = Producer({**kafka.client, "transactional.id": topic})
    producer.init_transactions(60)
    producer.begin_transaction()
    for _ in range(7):
        producer.produce(topic, '{"n":2}', partition=1)
    producer.flush(60)
    options = {"properties.isolation.level": "read_committed"}
    script = kafka.table("t", "n INT", topic, options) + "SELECT * FROM t"
    with serving(weir, script, IMPATIENT) as server:

        def lag():
            return server.metric("consumer_lag_messages", "topic", "partition")

        server.job.until(lambda: lag() == {(topic, "0"): 0, (topic, "1"): 7})
        began = server.status()["elapsed_ms"]
        assert server.status_when(lambda s: s["elapsed_ms"] > began + 2500)["consumer_lag"] == 7
        server.health_when(200)  # what an open transaction holds back is no stall
        producer.commit_transaction(60)
        server.job.until(lambda: lag() == {(topic, "0"): 0, (topic, "1"): 0})
        assert server.metric("records_read_total") == {(): 10}


def test_an_instance_shows_its_own_slots(weir, kafka, monkeypatch):
    topic, out = kafka.topic(2), kafka.topic()
    kafka.send(topic, [{"value": f'{{"k":{n % 10}}}', "partition": n % 2} for n in range(100)])
    script = kafka.table("t", "k INT", topic)
    script += kafka.table("o", "k INT, n BIGINT", out, {"format": "debezium-json"})
    script += "INSERT INTO o SELECT k, COUNT(*) FROM t GROUP BY k"
    with Group(weir, script, "--ui=0", "--group=${GROUP}") as group:
        monkeypatch.setenv("GROUP", group.name)
        first = Server(group.start())
        status = first.status_when(lambda s: s["records"] >= 100 and s["results"] >= 10)
        assert (status["group"], status["slots"]) == ("${GROUP}", [0, 1])
        assert group.name not in str(status) + first.ask("/metrics").text
        roots = [o["name"] for o in status["operators"] if not o["inputs"]]
        assert roots == ["t"]  # the shuffle is an edge too
        second = Server(group.start())
        wait_until(lambda: sorted(s.status()["slots"] for s in (first, second)) == [[0], [1]], 120)
        assert first.metric("records_read_total")[()] >= 100
        for server in (first, second):
            server.job.until(lambda s=server: len(s.metric("consumer_lag_messages", "topic")) == 2)
            assert server.metric("group_slots") == {(): 1}
