"""Checkpoints, transactions, permissions, and what goes wrong with them."""

import ctypes
import json
import shutil
import signal
import time

import pytest
from kafka_cluster import JAAS_PASSWORD, PASSWORD
from processes import Running, wait_until
from tables import files

OFTEN = "--set=execution.checkpointing.interval=100ms"


class Copy:
    """A job that copies numbers from one topic to another."""

    def __init__(self, weir, kafka):
        self.weir, self.kafka = weir, kafka
        self.source, self.sink = kafka.topic(), kafka.topic()
        self.sent = 0

    def script(self, source=(), sink=(), both=()):
        source = {"format": "csv", "properties.group.id": self.source, **dict(both), **dict(source)}
        sink = {"format": "csv", **dict(both), **dict(sink)}
        return (
            self.kafka.table("s", "n INT", self.source, source)
            + self.kafka.table("t", "n INT", self.sink, sink)
            + "INSERT INTO t SELECT n FROM s;"
        )

    def start(self, *flags, **options):
        return Running(self.weir, self.script(**options), OFTEN, *flags)

    def send(self, count=3):
        self.kafka.send(self.source, [str(self.sent + n) for n in range(count)])
        self.sent += count

    def output(self):
        return [int(value) for value in self.kafka.values(self.sink)]

    def catch_up(self, job):
        job.until(lambda: self.sent - 1 in self.output())

    def run_and_stop(self, *flags, **options):
        self.send()
        with self.start(*flags, **options) as job:
            self.catch_up(job)
            job.stop()

    def assert_whole(self):
        assert self.output() == list(range(self.sent))


@pytest.fixture
def copy(weir, kafka):
    return Copy(weir, kafka)


@pytest.mark.parametrize("guarantee", [None, "at-least-once"])
def test_a_job_resumes_and_moves_its_group(copy, kafka, guarantee):
    for _ in range(2):
        copy.run_and_stop(sink={"sink.delivery-guarantee": guarantee})
        assert kafka.committed(copy.source, copy.source) == [copy.sent]
    copy.assert_whole()


def test_topics_may_come_and_go(copy, kafka):
    other = kafka.topic()
    kafka.send(other, ["100"])
    copy.run_and_stop()
    for topics, last in [(f"{other};{copy.source}", 100), (other, 101)]:
        with copy.start("--keep-state", source={"topic": topics}) as job:
            job.until(lambda last=last: last in copy.output())
            job.stop()
        kafka.send(other, [str(last + 1)])
        copy.send(1)
    assert copy.output() == [0, 1, 2, 100, 101]
    copy.run_and_stop("--keep-state")
    assert sorted(copy.output()) == [*range(copy.sent), 100, 101]


@pytest.mark.parametrize("discovery", ["100ms", "1h"])
def test_a_topic_of_a_pattern_may_be_deleted(copy, kafka, discovery):
    old = kafka.topic(name=f"{copy.source}-old")
    source = {"topic": None, "topic-pattern": f"{copy.source}.*"}
    source["scan.topic-partition-discovery.interval"] = discovery
    copy.send()
    with copy.start(source=source) as job:
        copy.catch_up(job)
        kafka.ask("delete_topics", [old])
        time.sleep(0.5)
        copy.send()
        copy.catch_up(job)
        job.until(lambda: f"{old}/0 is gone" in job.stderr)
        job.stop()
    copy.run_and_stop(source=source)
    copy.assert_whole()


def test_a_bounded_job_misses_a_topic_that_was_deleted(copy, weir, kafka):
    kafka.send(copy.source, ["0", "poison", "2"])
    source = {"topic": None, "topic-pattern": copy.source, "scan.bounded.mode": "latest-offset"}
    script = copy.script(source, {"sink.delivery-guarantee": "exactly-once"})
    assert weir.run(script, "--strict").status == 1
    kafka.ask("delete_topics", [copy.source])
    wait_until(lambda: "no topic" in weir.run(script, "--connect", command="check").stderr)
    result = weir.run(script)
    assert result.status == 1 and "is gone, with offsets 0 to 2 unread" in result.stderr


@pytest.mark.parametrize("guarantee", [None, "at-least-once"])
def test_properties_that_were_tuned_for_flink_are_taken(copy, guarantee):
    tuned = {"retries": 0, "max.in.flight.requests.per.connection": 10}
    tuned |= {"max.request.size": 100 * 2**20, "max.poll.interval.ms": 30_000}
    if not guarantee:
        tuned |= {"acks": 1, "enable.idempotence": "false"}
    both = {f"properties.{name}": value for name, value in tuned.items()}
    copy.run_and_stop(both=both, sink={"sink.delivery-guarantee": guarantee})
    copy.assert_whole()


@pytest.mark.parametrize("db", ["sqlite"], indirect=True)
def test_a_database_follows_the_same_commit(copy, weir, db):
    db.sql("CREATE TABLE numbers (n INT)")
    tables, insert = copy.script().rsplit("\n", 1)
    script = f"""{tables} {db.table("numbers", "n INT")}
        EXECUTE STATEMENT SET BEGIN {insert} INSERT INTO numbers SELECT n FROM s; END;"""
    for pause in range(5):
        stored = db.count("numbers")
        with Running(weir, script, "--set=execution.checkpointing.interval=5ms") as job:
            job.until(lambda stored=stored: copy.send(50) or db.count("numbers") > stored)
            copy.send(50)
            time.sleep(pause / 100)
    with Running(weir, script, OFTEN) as job:
        copy.catch_up(job)
        job.stop()
    copy.assert_whole()
    assert db.sql("SELECT n FROM numbers ORDER BY n") == [(n,) for n in range(copy.sent)]


def test_output_is_seen_only_with_its_checkpoint(copy, kafka):
    copy.send()
    with copy.start("--set=execution.checkpointing.interval=10min") as job:
        job.until(lambda: len(kafka.read(copy.sink, "read_uncommitted")) == 3)
        assert copy.output() == []
    copy.run_and_stop()
    copy.assert_whole()


def test_a_committed_checkpoint_is_found_under_its_pending_name(copy, weir, kafka):
    copy.run_and_stop()
    state = weir.folder / "job.state"
    control = kafka.read(f"weir-{(state / 'id').read_text().strip()}-control")
    number, chain = map(int, control[-1].value().split()[1:3])
    (state / f"checkpoint-{number}").rename(state / f"pending-{number}-{chain % 2**64:016x}")
    (state / f"pending-{number + 1}-{chain % 2**64:016x}").write_text("never committed")
    copy.run_and_stop()
    copy.assert_whole()
    assert not list(state.glob("pending-*"))


@pytest.mark.parametrize(
    "options",
    [{}, {"sink.delivery-guarantee": "at-least-once"}, {"sink.transactional-id-prefix": "a b"}],
    ids=["by-group", "at-least-once", "by-control-topic"],
)
def test_lost_state_is_noticed(copy, weir, options):
    copy.run_and_stop(sink=options)
    shutil.rmtree(weir.folder / "job.state")
    result = weir.run(copy.script(sink=options))
    assert result.status == 2, result.stderr
    assert "the state of this job is lost" in result.stderr and "--from-offsets" in result.stderr
    copy.run_and_stop("--from-offsets", sink=options)
    copy.run_and_stop(sink=options)
    copy.assert_whole()


def test_a_folder_from_a_backup_is_refused(copy, weir):
    state, backup = weir.folder / "job.state", weir.folder / "backup"
    copy.run_and_stop()
    shutil.copytree(state, backup)
    copy.run_and_stop()
    result = weir.run(copy.script(), "--checkpoint-dir=backup")
    assert result.status == 2 and "was committed, but it is not in backup" in result.stderr
    copy.assert_whole()


def test_a_zombie_is_fenced(copy, weir, kafka):
    copy.send()
    with copy.start("--set=execution.checkpointing.interval=3s") as zombie:
        zombie.until(lambda: kafka.read(copy.sink, "read_uncommitted"))
        zombie.process.send_signal(signal.SIGSTOP)
        (weir.folder / "job.state" / "lock").unlink()  # as when a file server gives up on a client
        with copy.start() as successor:
            copy.send()
            copy.catch_up(successor)
            zombie.process.send_signal(signal.SIGCONT)
            assert zombie.process.wait(60) == 1
            assert "another copy of this job has taken over" in zombie.stderr
            copy.send()
            copy.catch_up(successor)
    copy.assert_whole()


def test_a_transaction_that_times_out_is_done_again(copy, kafka):
    copy.send()
    short = {"properties.transaction.timeout.ms": 2000}
    with copy.start("--set=execution.checkpointing.interval=1s", sink=short) as job:
        copy.catch_up(job)
        copy.send()
        job.until(lambda: len(kafka.read(copy.sink, "read_uncommitted")) == 6)
        job.process.send_signal(signal.SIGSTOP)
        is_open = len(copy.output()) < 6
        time.sleep(4)
        job.process.send_signal(signal.SIGCONT)
        copy.send()
        copy.catch_up(job)
        assert not is_open or "going back to the last checkpoint" in job.stderr
    copy.assert_whole()


def test_an_input_that_cannot_be_read_again_stops_a_recovery(copy, weir, kafka):
    sink = {"format": "csv", "properties.transaction.timeout.ms": 1000}
    script = (
        files("s", "n INT", "-")
        + kafka.table("t", "n INT", copy.sink, sink)
        + "INSERT INTO t SELECT n FROM s;"
    )
    flags = "--checkpoint-dir=state", "--set=execution.checkpointing.interval=1min"
    with weir.start(script, *flags) as job:
        job.stdin.write(b"1\n")
        job.stdin.flush()
        wait_until(lambda: kafka.read(copy.sink, "read_uncommitted"))
        time.sleep(3)
        _, stderr = job.communicate(b"2\n", 60)
    assert job.returncode == 1 and b"'s' cannot be read again" in stderr, stderr


def test_an_absent_broker_is_waited_for(copy):
    nowhere = {"properties.bootstrap.servers": "127.0.0.1:1"}
    with copy.start(both=nowhere) as job:
        job.until(lambda: "waiting for Kafka at 127.0.0.1:1" in job.stderr)
        job.stop()
    result = copy.weir.run(copy.script(both=nowhere), "--connect", command="check")
    assert result.status == 2 and "cannot reach Kafka at 127.0.0.1:1" in result.stderr


@pytest.mark.parametrize("count", [1, 2, 3, 5])
def test_a_topic_that_is_made_anew_stops_the_job(copy, weir, kafka, count):
    copy.run_and_stop()
    kafka.ask("delete_topics", [copy.source])
    kafka.topic(name=copy.source)
    copy.send(count)
    result = weir.run(copy.script())
    assert result.status == 1 and "made anew" in result.stderr, result.stderr
    with copy.start("--keep-state", source={"scan.skip-lost-offsets": "true"}) as job:
        copy.catch_up(job)
    copy.assert_whole()


def test_messages_that_were_read_may_be_deleted(copy, kafka):
    copy.run_and_stop()
    kafka.delete_before(copy.source, 3)
    copy.run_and_stop()
    copy.assert_whole()


def test_lost_offsets_stop_the_job(copy, weir, kafka):
    copy.run_and_stop()
    copy.send(5)
    kafka.delete_before(copy.source, 7)
    result = weir.run(copy.script())
    assert result.status == 1, result.stderr
    assert f"{copy.source}/0: offsets 3 to 6 were deleted before they were read" in result.stderr
    with copy.start("--keep-state", source={"scan.skip-lost-offsets": "true"}) as job:
        copy.catch_up(job)
    assert copy.output() == [0, 1, 2, 7]


@pytest.mark.parametrize("guarantee", [None, "at-least-once"])
def test_poison_goes_to_the_dead_letter_topic(copy, weir, kafka, guarantee):
    dead = kafka.topic()
    kafka.send(copy.source, [{"key": "k", "value": b"\xffpoison"}])
    for _ in range(2):
        copy.run_and_stop(
            source={"scan.dead-letter-topic": dead}, sink={"sink.delivery-guarantee": guarantee}
        )
    (letter,) = kafka.read(dead)
    (reject,) = map(json.loads, (weir.folder / "job.rejects.jsonl").read_text().splitlines())
    assert (letter.key(), letter.value()) == (b"k", b"\xffpoison")
    assert {name: text.decode() for name, text in letter.headers()} == {
        f"weir.{name}": str(reject[name]) for name in ("error", "topic", "partition", "offset")
    }
    copy.assert_whole()


def test_each_missing_permission_is_named(copy, weir, kafka):
    copy.send()
    bounded = {"scan.bounded.mode": "latest-offset"}
    exact = {
        "sink.delivery-guarantee": "exactly-once",
        "sink.transactional-id-prefix": f"x{copy.sink}",
    }
    script = copy.script(bounded, exact, kafka.as_guest())

    def complaints():
        return weir.run(script, "--connect", command="check").stderr

    result = weir.run(script)
    assert f"permission Write on transactional id 'x{copy.sink}-0'" in result.stderr
    assert result.status == 1 and "'sink.delivery-guarantee' to 'at-least-once'" in result.stderr
    steps = [
        [
            (f"Describe on topic '{copy.source}'", "DESCRIBE", "TOPIC", copy.source),
            (f"Describe on topic '{copy.sink}'", "DESCRIBE", "TOPIC", copy.sink),
            ("Write on transactional id", "WRITE", "TRANSACTIONAL_ID", f"x{copy.sink}"),
        ],
        [
            (f"Read on topic '{copy.source}'", "READ", "TOPIC", copy.source),
            (f"Read on group '{copy.source}'", "READ", "GROUP", copy.source),
            (f"Write on topic '{copy.sink}'", "WRITE", "TOPIC", copy.sink),
            (f"Describe on topic 'x{copy.sink}-control'", "DESCRIBE", "TOPIC", f"x{copy.sink}"),
        ],
        [("permission Create", "ALL", "TOPIC", f"x{copy.sink}")],
    ]
    for step in steps:
        text = complaints()
        for expected, *grant in step:
            assert expected in text, text
            kafka.allow(*grant)
    wait_until(lambda: "is ready to run" in complaints())
    assert kafka.read(copy.sink, "read_uncommitted") == []
    assert weir.run(script).status == 0
    copy.assert_whole()


def test_a_missing_topic_is_named(copy, weir):
    result = weir.run(copy.script(sink={"topic": "absent"}), "--connect", command="check")
    assert result.status == 2 and "there is no topic 'absent'" in result.stderr


def test_a_refused_login_or_certificate_fails(copy, weir, kafka):
    result = weir.run(copy.script(both=kafka.as_guest("wrong-secret")))
    assert result.status == 1 and "Invalid username or password" in result.stderr
    assert "wrong-secret" not in result.stderr
    untrusting = kafka.as_guest() | {"properties.ssl.truststore.location": None}
    result = weir.run(copy.script(both=untrusting))
    assert result.status == 1 and "certificate verify failed" in result.stderr


def test_a_refused_scram_login_names_a_librdkafka_that_is_too_old(copy, weir, kafka):
    scram = kafka.as_guest() | {"properties.sasl.mechanism": "SCRAM-SHA-256"}
    result = weir.run(copy.script(both=scram))
    assert result.status == 1 and "invalid credentials" in result.stderr
    is_old = ctypes.CDLL("librdkafka.so.1").rd_kafka_version() < 0x020601FF
    assert ("2.6.1 or later" in result.stderr) == is_old


def test_secrets_are_never_shown_or_stored(copy, weir, kafka):
    for kind, name in [("TOPIC", copy.source), ("TOPIC", copy.sink), ("GROUP", copy.source)]:
        kafka.allow("ALL", kind, name)
    options = {"both": kafka.as_guest(), "sink": {"sink.delivery-guarantee": "at-least-once"}}
    copy.run_and_stop(**options)
    script = copy.script(**options)
    results = [
        weir.run(script, command="explain"),
        weir.call("state", "job.state"),
        weir.run(
            script.replace("SELECT n", "SELECT n + 1").replace("'PLAIN'", "'plain'"),
            command="check",
        ),
        weir.run(script.replace("'csv'", "'cvs'"), command="check"),
        weir.run(script.replace("username", "user"), command="check"),
    ]
    texts = [result.stdout + result.stderr for result in results]
    texts += [path.read_bytes().decode("latin-1") for path in (weir.folder / "job.state").iterdir()]
    assert PASSWORD[:4] == JAAS_PASSWORD[:4]
    assert [text for text in texts if PASSWORD[:4] in text] == []
