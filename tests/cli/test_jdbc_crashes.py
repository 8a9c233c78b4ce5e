"""Each row reaches its table, or the rejects file, exactly once."""

import collections
import contextlib
import json
import os
import random
import shutil
import signal
import subprocess

import pytest
from databases import SERVERS, STREAMING, Relay, only
from processes import catches_signals, wait_until
from tables import files, table

STATE = ["--checkpoint-dir", "state"]
OFTEN = ["--set", "execution.checkpointing.interval=10ms"]
KILLS = int(os.environ.get("WEIR_KILLS", 120)) // 15


class Job:
    """Appends numbers to t, which refuses every 997th, and counts them by key in u."""

    def __init__(self, weir, db, is_bounded=False, options=()):
        self.weir, self.db, self.count = weir, db, 0
        db.sql(
            "CREATE TABLE t (n INT CHECK (n % 997 <> 5))",
            "CREATE TABLE u (k INT PRIMARY KEY, c BIGINT)",
        )
        (weir.folder / "in").mkdir()
        watching = {} if is_bounded else {"source.monitor-interval": "10ms"}
        self.source = STREAMING + files("source", "n INT", "in", options=watching)
        self.script = self.script_with(options)

    def script_with(self, options):
        return (
            self.source
            + self.db.table("t", "n INT", options)
            + self.db.table("u", "k INT, c BIGINT, PRIMARY KEY (k) NOT ENFORCED", options)
            + "EXECUTE STATEMENT SET BEGIN INSERT INTO t SELECT n FROM source;"
            + "INSERT INTO u SELECT MOD(n, 101), COUNT(*) FROM source GROUP BY MOD(n, 101) "
            + "HAVING MOD(COUNT(*), 7) <> 0; END"
        )

    def feed(self, count):
        numbers = range(self.count, self.count + count)
        self.count += count
        written = self.weir.write("next", "".join(f"{n}\n" for n in numbers))
        written.rename(self.weir.folder / "in" / f"{self.count:08}")

    @contextlib.contextmanager
    def running(self, *flags, script=None):
        with self.weir.start(script or self.script, *flags) as process:
            try:
                yield process
            finally:
                process.kill()

    def catch_up(self, process):
        wanted = sum(n % 997 != 5 for n in range(self.count))
        wait_until(lambda: process.poll() is not None or self.db.count("t") >= wanted)

    def stop(self, process):
        self.catch_up(process)
        wait_until(lambda: process.poll() is not None or catches_signals(process))
        process.terminate()
        message = process.stderr.read().decode()
        assert process.wait() == 0, message
        return message

    def run(self, *flags, script=None):
        with self.running(*flags, script=script) as process:
            return self.stop(process)

    def rejected(self):
        lines = (self.weir.folder / "job.rejects.jsonl").read_text().splitlines()
        return sorted(json.loads(json.loads(line)["input"])["n"] for line in lines)

    def assert_exact(self):
        numbers = range(self.count)
        assert self.db.sql("SELECT n FROM t ORDER BY n") == [(n,) for n in numbers if n % 997 != 5]
        assert self.rejected() == [n for n in numbers if n % 997 == 5]
        counts = collections.Counter(n % 101 for n in numbers)
        assert dict(self.db.sql("SELECT * FROM u")) == {k: c for k, c in counts.items() if c % 7}
        assert not list(self.weir.folder.glob("state/sink-*"))

    def leave_a_commit_unmade(self, *flags):
        """The last checkpoint is committed, and t has yet to get its rows."""
        with self.running(*flags) as process:
            self.catch_up(process)
            self.db.sql("ALTER TABLE t RENAME TO away")
            self.feed(1000)
            assert process.wait(60) == 1
        self.db.sql("ALTER TABLE away RENAME TO t")


def test_a_live_job_is_killed_at_random_moments(weir, db):
    job, r = Job(weir, db), random.Random(db.kind)
    for _ in range(KILLS):
        job.feed(r.randrange(500, 3000))
        before = db.count("t")
        with job.running(*STATE, *OFTEN, "--set", "weir.step.size=1kb") as process:
            # Either as it recovers, or among its commits.
            if r.random() < 0.7:
                wait_until(lambda n=before, p=process: db.count("t") > n or p.poll() is not None)
            with contextlib.suppress(subprocess.TimeoutExpired):
                assert process.wait(r.uniform(0, 0.06)) is None, process.stderr.read()
    job.feed(10)
    job.run(*STATE)
    job.assert_exact()


def test_a_killed_bounded_job_writes_all_or_nothing(weir, db):
    job, r = Job(weir, db, is_bounded=True), random.Random(db.kind)
    job.feed(20_000)
    for attempt in range(1000):
        with (
            job.running(*STATE, *OFTEN, "--set", "weir.step.size=2kb") as process,
            contextlib.suppress(subprocess.TimeoutExpired),
        ):
            assert process.wait(r.uniform(0.01, 0.03 * 1.3**attempt)) == 3
            break
        assert db.count("t") in (0, 19_979)
    job.assert_exact()


@pytest.mark.release
@only("sqlite")
@pytest.mark.parametrize("kind", ["sync", "entry"])
def test_a_crash_at_each_step_of_the_last_commit(weir, db, kind, monkeypatch):
    job = Job(weir, db, is_bounded=True)
    job.feed(1200)
    record = weir.folder / "record"
    for number in range(1, 200):
        db.sql("DELETE FROM t", "DELETE FROM u")
        for folder in record, weir.folder / "state":
            shutil.rmtree(folder, ignore_errors=True)
        (weir.folder / "job.rejects.jsonl").unlink(missing_ok=True)
        record.mkdir()
        with monkeypatch.context() as patch:
            patch.setenv("LD_PRELOAD", str(weir.program.parent / "libfaults.so"))
            fault = {"KIND": kind, "NUMBER": number, "EFFECT": "crash", "RECORD": record}
            for name, setting in fault.items():
                patch.setenv(f"FAULT_{name}", str(setting))
            with job.running(*STATE) as process:
                process.wait()
        with job.running(*STATE) as process:
            assert process.wait() == 3, process.stderr.read()
        job.assert_exact()
        if not (record / "fired").exists():
            break
    assert number > 5


@only(*SERVERS)
@pytest.mark.restarts_server
def test_the_server_crashes_and_comes_back(weir, db):
    job = Job(weir, db)
    job.feed(2000)
    with job.running(*STATE, *OFTEN) as process:
        job.catch_up(process)
        job.feed(20_000)
        db.server.stop()
        job.feed(1000)
        db.server.start(db.server.port)
        message = job.stop(process)
    assert "; trying again" in message and "connected again" in message
    job.assert_exact()


@only(*SERVERS)
@pytest.mark.parametrize("flags", [STATE, []], ids=["checkpoints", "none"])
def test_the_answer_to_a_commit_is_lost(weir, db, flags):
    with Relay(db, lambda data: b"COMMIT" in data) as relay:
        job = Job(weir, db, is_bounded=True, options=relay.login)
        job.feed(1500)
        result = weir.run(job.script, *flags)
    assert (result.status, relay.cut_count) == (3, 2), result.stderr
    job.assert_exact()


@only(*SERVERS)
def test_with_no_table_of_commits_a_lost_answer_is_not_guessed(weir, db):
    with Relay(db, lambda data: b"COMMIT" in data) as relay:
        options = relay.login | {"sink.commit-table": "nowhere.commits"}
        job = Job(weir, db, is_bounded=True, options=options)
        job.feed(3)
        result = weir.run(job.script)
    assert result.status == 1 and "t has either all of those rows or none" in result.stderr
    assert db.count("t") == 3


@only("postgres")
def test_retries_end(weir, db):
    with Relay(db, lambda data: b"SAVEPOINT" in data) as relay:
        options = relay.login | {"connection.max-retry-timeout": "1ms", "sink.max-retries": 2}
        job = Job(weir, db, is_bounded=True, options=options)
        job.feed(3)
        result = weir.run(job.script)
    assert result.status == 1 and "gave up after 3 tries" in result.stderr
    assert db.count("t") == 0


def test_a_run_that_was_thought_dead_writes_no_more(weir, db):
    job = Job(weir, db)
    job.feed(1000)
    job.run(*STATE, *OFTEN)
    shutil.copytree(weir.folder / "state", weir.folder / "old")
    runs = "SELECT run_id FROM weir_commits"
    before = set(db.sql(runs))
    with job.running("--checkpoint-dir", "old", *OFTEN) as zombie:
        wait_until(lambda: not before & set(db.sql(runs)))
        before = set(db.sql(runs))
        with job.running(*STATE, *OFTEN) as process:
            wait_until(lambda: not before & set(db.sql(runs)))
            job.feed(1000)
            job.stop(process)
        assert zombie.wait(60) == 1
        assert b"another run of this job has taken over" in zombie.stderr.read()
    job.assert_exact()


def test_a_state_folder_and_a_database_that_disagree(weir, db):
    job = Job(weir, db)
    job.feed(100)
    job.run(*STATE, *OFTEN)
    shutil.copytree(weir.folder / "state", weir.folder / "old")
    job.feed(100)
    job.run(*STATE, *OFTEN)
    result = weir.run(job.script, "--checkpoint-dir", "old")
    assert result.status == 1 and "another copy of this job has written to t" in result.stderr

    db.sql("UPDATE weir_commits SET last_commit = 0 WHERE target = 't'")
    result = weir.run(job.script, *STATE)
    assert result.status == 1 and "gone back to a backup" in result.stderr
    db.sql(result.stderr.split(", run ")[1])

    with job.running(*STATE, *OFTEN, "--from", "old") as process:
        wait_until(lambda: db.count("t") > 199 or process.poll() is not None)
        job.stop(process)
    assert db.count("t") == 199 + 100


@only("sqlite")
def test_a_savepoint_starts_another_job(weir, db):
    job = Job(weir, db)
    job.feed(1000)
    with job.running(*STATE, *OFTEN) as process:
        job.catch_up(process)
        process.send_signal(signal.SIGUSR1)
        savepoint = wait_until(lambda: list(weir.folder.glob("state/savepoint-*[0-9]")))[0]
        job.stop(process)
    job.feed(1000)
    job.run("--checkpoint-dir", "second", *OFTEN, "--from", savepoint)
    job.assert_exact()


@only("sqlite")
@pytest.mark.parametrize("how", ["moved", "from", "respelt"])
def test_a_bounded_jobs_staged_rows_follow_its_state(weir, db, how):
    job = Job(weir, db, is_bounded=True)
    job.feed(1500)
    weir.run(job.script, *STATE, "--set", "weir.step.size=1kb", "--set", "weir.step.limit=3")
    assert db.count("t") == 0
    flags = [] if how == "moved" else ["--from", "state"]
    if how == "respelt":
        (weir.folder / "second").symlink_to("state")
    if how == "moved":
        (weir.folder / "state").rename(weir.folder / "second")
    assert weir.run(job.script, "--checkpoint-dir", "second", *flags).status == 3
    shutil.rmtree(weir.folder / "state", ignore_errors=True)
    job.assert_exact()


@only("sqlite")
def test_damaged_staged_rows_are_not_written(weir, db):
    job = Job(weir, db)
    job.feed(10)
    job.leave_a_commit_unmade(*STATE, *OFTEN)
    for path in weir.folder.glob("state/sink-*.rows"):
        path.write_bytes(path.read_bytes()[:-1] + b"\x7f")
    result = weir.run(job.script, *STATE)
    assert result.status == 1 and ".rows is damaged" in result.stderr
    assert db.count("t") == 9


def test_an_edited_sink_first_makes_its_last_commit(weir, db):
    job = Job(weir, db)
    job.feed(10)
    job.leave_a_commit_unmade(*STATE, *OFTEN)
    job.feed(10)
    job.run(*STATE, *OFTEN, script=job.script_with({"sink.max-retries": 9}))
    job.assert_exact()


@only("sqlite")
def test_a_last_commit_goes_only_where_its_variables_led(weir, db, monkeypatch):
    job = Job(weir, db)
    job.script = job.script.replace("jdbc:sqlite:", "jdbc:sqlite:${PREFIX}")
    monkeypatch.setenv("PREFIX", "")
    job.feed(10)
    job.leave_a_commit_unmade(*STATE, *OFTEN)
    monkeypatch.setenv("PREFIX", "/.")
    with job.running(*STATE) as process:
        assert process.wait(60) == 1
        assert b"with their earlier values" in process.stderr.read()
    monkeypatch.setenv("PREFIX", "")
    edited = job.script.replace(
        "WITH ('connector' = 'jdbc'", "WITH ('driver' = 'x', 'connector' = 'jdbc'"
    )
    assert edited != job.script
    job.run(*STATE, *OFTEN, script=edited)
    job.assert_exact()


@only("postgres")
def test_a_removed_sink_cannot_log_in_and_says_what_to_do(weir, db):
    job = Job(weir, db)
    job.feed(10)
    job.leave_a_commit_unmade(*STATE, *OFTEN)
    script = job.source + table("t", "n INT", "blackhole") + "INSERT INTO t SELECT * FROM source"
    with job.running(*STATE, "--fresh", script=script) as process:
        assert process.wait(60) == 1
        assert b"run the job as it was once more" in process.stderr.read()
    job.run(*STATE, *OFTEN)
    job.assert_exact()


@only("sqlite")
def test_rows_that_stop_the_job_can_be_given_up(weir, db):
    job = Job(weir, db)
    job.feed(10)
    result = weir.run(job.script, *STATE, *OFTEN, "--strict")
    assert result.status == 1 and db.count("t") == 0
    (weir.folder / result.stderr.split("unless ")[1].split(" is removed")[0]).unlink()
    db.sql(weir.run(job.script, *STATE).stderr.split(", run ")[1])
    job.feed(2)
    with job.running(*STATE, *OFTEN) as process:
        wait_until(lambda: db.count("t") or process.poll() is not None)
    assert db.sql("SELECT n FROM t") == [(10,), (11,)]


def test_a_job_without_checkpoints_commits_as_it_goes(weir, db):
    db.sql("CREATE TABLE t (n INT CHECK (n > 0))")
    script = files("source", "n INT", "-", "json")
    script += db.table("t", "n INT", {"sink.buffer-flush.interval": "10ms"})
    with weir.start(script + "INSERT INTO t SELECT * FROM source") as process:
        process.stdin.write(b'{"n":0}\n{"n":1}\n')
        process.stdin.flush()
        wait_until(lambda: db.count("t") or process.poll() is not None)
        message = process.communicate(b'{"n":2}\n{"n":-1}\n')[1]
    assert process.returncode == 3 and b"set aside 2 records of 4" in message
    assert db.sql("SELECT n FROM t") == [(1,), (2,)]
