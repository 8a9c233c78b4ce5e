"""Checkpoints on S3, and with WEIR_HDFS=1 on HDFS too. No run has another's local files."""

import itertools
import os
import random
import re
import shutil
import signal
import socket
import ssl
import subprocess
import time

import pytest
import test_group_kills
import test_jdbc_crashes
from crash_jobs import CrashJob
from databases import only
from groups import Group
from object_stores import ACCESS_KEY, SECRET_KEY, Meddler, error, hadoop, seaweedfs
from processes import Running, wait_until
from tables import files, values
from test_checkpoints import SIX_ROWS, after_rows, job, receive, send
from test_kafka_faults import Copy

IS_LONG = bool(os.environ.get("WEIR_HDFS"))
KILLS = 100 if IS_LONG else 8
OFTEN = "--set=execution.checkpointing.interval=1ms"
needs_hdfs = pytest.mark.skipif(not IS_LONG, reason="make test-hdfs runs this")


@pytest.fixture(scope="session")
def s3(tmp_path_factory):
    with seaweedfs(tmp_path_factory.mktemp("s3")) as store:
        yield store


@pytest.fixture(scope="session")
def hdfs(tmp_path_factory):
    with hadoop(tmp_path_factory.mktemp("hdfs")) as store:
        yield store


@pytest.fixture(params=["s3", "hdfs"] if IS_LONG else ["s3"])
def store(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(autouse=True)
def stay_on_loopback(s3, monkeypatch):
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("AWS_ENDPOINT_URL", s3.settings["s3.endpoint"])
    monkeypatch.setenv("no_proxy", "*")


def using(server, folder):
    return [*server.flags, "--checkpoint-dir", folder, "--set=weir.memory.spill-folder=."]


def stop_halfway(weir, *flags):
    weir.write("t.csv", SIX_ROWS)
    return weir.run(job(), *after_rows(3), *flags)


def newest_commit(store, folder):
    numbers = [int(name[7:]) for name in store.names(folder) if name.startswith("commit-")]
    return f"{folder}/commit-{max(numbers)}"


def inventory(store, folder):
    """The file and the object of each piece."""
    lines = store.read(newest_commit(store, folder)).decode().splitlines()
    return [tuple(line.split()[:2]) for line in lines[1:-1]]


def assert_tidy(weir, store, folder):
    needed = {name for _, name in inventory(store, folder)}
    needed.add(newest_commit(store, folder).rpartition("/")[2])
    assert set(store.names(folder)) == needed
    assert not list(weir.folder.glob(".weir-*"))


class Killer:
    """Kills the job once the server has done so many of the writes that `counts` picks."""

    def __init__(self):
        self.process, self.left, self.counts = None, 0, None

    def __call__(self, request):
        answer = request.forward()
        if request.command != "GET" and self.left and self.counts(request):
            self.left -= 1
            if not self.left:
                wait_until(lambda: self.process)
                self.process.kill()
                return None
        return answer

    def arm(self, count, counts=lambda request: True):
        self.process, self.left, self.counts = None, count, counts


# ---- Resuming ----


@pytest.mark.parametrize("name", ["", "/a b+c&d=é%41;x"])
def test_a_job_resumes(weir, store, name):
    folder = store.folder(name)
    flags = using(store, folder + "/")
    assert "stopped at " + folder + "/checkpoint-2" in stop_halfway(weir, *flags).stderr
    listed = weir.call("state", *store.flags, folder)
    assert listed.stdout.startswith(f"{folder}/checkpoint-2\n") and "after 3 rec" in listed.stdout
    refusal = weir.run(job(condition="n > 1"), *flags, command="check")
    assert refusal.status == 2 and f"changed since {folder}/checkpoint-2;" in refusal.stderr
    weir.write("copy", SIX_ROWS).rename(weir.folder / "t.csv")  # as another machine has it
    result = weir.run(job(), *flags)
    assert values(result) == [(1, 111111)]
    assert f"resuming from {folder}/checkpoint-2" in result.stderr
    assert_tidy(weir, store, folder)


def test_from_takes_a_folder_or_a_checkpoint(weir, store):
    folder = store.folder()
    stop_halfway(weir, *using(store, folder))
    before = store.names(folder)
    for start in folder, f"{folder}/checkpoint-2":
        result = weir.run(job(), *store.flags, "--from", start, "--stats")
        assert values(result) == [(1, 111111)]
        assert f"resuming from {folder}/checkpoint-2" in result.stderr
    assert store.names(folder) == before
    for start in f"{folder}/checkpoint-7", f"{folder}/nothing":
        result = weir.run(job(), *store.flags, "--from", start)
        assert result.status == 2 and f"no checkpoint or savepoint at {start}\n" in result.stderr
    result = weir.run(job(), *using(store, folder), "--from", f"{folder}/checkpoint-2")
    assert values(result) == [(1, 111111)]


@pytest.mark.parametrize("remote", ["execution.checkpointing.dir", "state.savepoints.dir"])
def test_a_savepoint_starts_another_job(weir, store, remote):
    folder, script = store.folder(), job(window=None, path="-")
    flags = [*store.flags, "--checkpoint-dir=state", f"--set={remote}={folder}"]
    with weir.start(script, *flags) as process:
        send(process, "1,5,1\n")
        receive(process)
        process.send_signal(signal.SIGUSR1)
        savepoint = process.stderr.readline().split()[-1].decode()
        send(process, "1,100,1\n")
        receive(process)
        process.terminate()
    assert savepoint.startswith(f"{folder}/savepoint-")
    assert f"{savepoint}\n" in weir.call("state", *store.flags, folder).stdout
    result = weir.run(script, *store.flags, "--from", savepoint, stdin="1,2,1\n")
    assert values(result) == [("-U", 1, 5), ("+U", 1, 7)]


def test_finished_statements_are_not_run_again(weir, store):
    weir.write("t.csv", "1\n")
    script = files("t", "n INT", "t.csv") + files("o", "n INT", "out")
    script += "INSERT INTO o SELECT n FROM t; INSERT INTO o SELECT n + 1 FROM t;"
    folder = store.folder()
    assert weir.run(script, *using(store, folder)).status == 0
    assert weir.run(script, *using(store, folder)).stderr.count("nothing to do") == 2
    assert sorted(part.read_text() for part in weir.folder.glob("out/part-*")) == ["1\n", "2\n"]
    assert f"{folder}/statement-1/checkpoint-" in weir.call("state", *store.flags, folder).stdout


def test_checkpoints_can_be_removed_on_stopping(weir, store):
    folder = store.folder()
    store.write(f"{folder}/data-1-of-the-user", b"mine")
    retention = "execution.checkpointing.externalized-checkpoint-retention=DELETE_ON_CANCELLATION"
    assert stop_halfway(weir, *using(store, folder), "--set", retention).status == 0
    assert inventory(store, folder) == [] and store.names(folder)[1:] == ["data-1-of-the-user"]


@pytest.mark.parametrize("harm", ["inventory", "missing", "short", "changed"])
def test_damage_is_named_and_fresh_gets_past_it(weir, store, harm):
    folder = store.folder()
    stop_halfway(weir, *using(store, folder))
    ((_, name),) = inventory(store, folder)
    target = newest_commit(store, folder) if harm == "inventory" else f"{folder}/{name}"
    sound = store.read(target)
    if harm == "missing":
        store.remove(target)
    else:
        store.write(target, sound[:-1] if harm == "short" else sound[:30] + b"?" + sound[31:])
    result = weir.run(job(), *using(store, folder))
    assert result.status == 1 and folder in result.stderr and "--fresh" in result.stderr
    assert values(weir.run(job(), *using(store, folder), "--fresh")) == [(1, 111111)]
    assert_tidy(weir, store, folder)


# ---- Crashing ----


def test_commits_that_were_cut_off_before_their_first_byte_do_not_count(weir, store):
    folder = store.folder()
    store.write(f"{folder}/commit-1", b"")
    stop_halfway(weir, *using(store, folder))
    stem, _, number = newest_commit(store, folder).rpartition("-")
    for later in 1, 2:
        store.write(f"{stem}-{int(number) + later}", b"")
    result = weir.run(job(), *using(store, folder))
    assert values(result) == [(1, 111111)] and "resuming from" in result.stderr
    assert_tidy(weir, store, folder)
    store.write(newest_commit(store, folder), b"")  # this one was acted on
    assert "--fresh" in weir.run(job(), *using(store, folder)).stderr


@pytest.mark.parametrize("is_bounded", [True, False], ids=["bounded", "watching"])
def test_a_job_is_killed_after_any_write(weir, s3, is_bounded):
    crash = CrashJob(weir, "windows", is_bounded, 500 * KILLS, "--set=weir.step.size=1kb")
    crash.work.mkdir()
    expected = crash.finish()
    shutil.rmtree(crash.work)
    crash.work.mkdir()
    folder, killer = s3.folder(), Killer()
    with Meddler(s3, killer) as server:
        for count in range(KILLS):
            killer.arm(2 + count * 5 % 14)
            with crash.start(*using(server, folder), OFTEN) as killer.process:
                wait_until(
                    lambda: killer.process.poll() is not None or has_read_all(crash, s3, folder)
                )
                killer.process.kill()
            crash.assert_on_course(expected)
    assert finish(crash, s3, folder) == expected
    assert_tidy(weir, s3, folder)


def has_read_all(crash, store, folder):
    if crash.is_bounded:
        return False
    time.sleep(0.1)
    return f"after {crash.row_count} rec" in crash.weir.call("state", *store.flags, folder).stdout


def finish(crash, store, folder):
    crash.command += using(store, folder)
    crash.has_read_all = lambda: has_read_all(crash, store, folder)
    return crash.finish()


@needs_hdfs
@pytest.mark.parametrize("is_bounded", [True, False], ids=["bounded", "watching"])
def test_a_job_is_killed_while_name_nodes_take_turns(weir, hdfs, is_bounded):
    crash = CrashJob(weir, "sessions", is_bounded, 300_000, "--set=weir.step.size=4kb")
    crash.work.mkdir()
    expected = crash.finish()
    shutil.rmtree(crash.work)
    crash.work.mkdir()
    folder, r = hdfs.folder(), random.Random(is_bounded)
    for count in range(KILLS // 3):
        with crash.start(*using(hdfs, folder), OFTEN) as process:
            if count % 5 == 4:
                hdfs.fail_over()
            time.sleep(r.uniform(0, 1))
            process.kill()
            assert process.wait() in (3, -signal.SIGKILL), process.stderr.read()
        crash.assert_on_course(expected)
    assert finish(crash, hdfs, folder) == expected
    assert_tidy(weir, hdfs, folder)


@pytest.mark.parametrize("there", ["", "earlier rejects\n", None], ids=["none", "others", "moved"])
def test_committed_rejects_reach_the_next_machine(weir, s3, there):
    weir.write("t.csv", "1\noops\n")
    script = files("t", "n INT", "t.csv") + files("o", "n INT", "out") + "INSERT INTO o TABLE t"
    folder, killer = s3.folder(), Killer()
    (weir.folder / "first").mkdir()
    with Meddler(s3, killer) as server:
        killer.arm(1, lambda request: b"\nrejects-" in request.body)
        with weir.start(script, *using(server, folder), "--rejects=first/bad") as killer.process:
            assert killer.process.wait() == -signal.SIGKILL
    shutil.rmtree(weir.folder / "first")
    rejects = weir.folder / "bad" if there is None else weir.write("first/bad", there)
    for _ in range(2):
        weir.run(script, *using(s3, folder), f"--rejects={rejects}")
        assert re.fullmatch(f'{there or ""}{{"input":"oops".*\n', rejects.read_text())
    assert [part.read_text() for part in weir.folder.glob("out/part-*")] == ["1\n"]


@only("sqlite")
@pytest.mark.parametrize("is_bounded", [True, False], ids=["bounded", "watching"])
def test_staged_and_refused_rows_outlive_the_machine(weir, db, s3, is_bounded):
    work = test_jdbc_crashes.Job(weir, db, is_bounded)
    folder, killer, r = s3.folder(), Killer(), random.Random(1)
    work.feed(1500 * KILLS if is_bounded else 1000)
    with Meddler(s3, killer) as server:
        flags = [*using(server, folder), OFTEN, "--set=weir.step.size=1kb"]
        for count in range(KILLS):
            if not is_bounded:
                work.feed(1000)
            # Every other one as soon as the database has committed, so that only it knows.
            is_late = count % 2 and not is_bounded
            killer.arm(0 if is_late else r.randint(3, 12))
            before = db.count("t")
            with work.running(*flags) as killer.process:
                wait_until(lambda n=before: killer.process.poll() is not None or db.count("t") > n)
    if is_bounded:
        assert weir.start(work.script, *using(s3, folder)).wait() == 3
    else:
        work.feed(10)
        work.run(*using(s3, folder))
    work.assert_exact()
    assert_tidy(weir, s3, folder)


def test_a_transaction_commits_a_remote_checkpoint(weir, kafka, s3):
    copy, folder, killer = Copy(weir, kafka), s3.folder(), Killer()
    copy.run_and_stop(*using(s3, folder))
    with Meddler(s3, killer) as server:
        # Just before the transaction, and just after it.
        for is_committed in False, True:
            copy.send()
            killer.arm(1, lambda request: b"\npending-" in request.body)
            if is_committed:
                server.meddle = lambda request: (
                    None if copy.sent - 1 in copy.output() else request.forward()
                )
                killer.arm(0)
            with copy.start(*using(server, folder)) as running:
                killer.process = running.process
                if is_committed:
                    copy.catch_up(running)
                else:
                    assert running.process.wait(60) == -signal.SIGKILL
            assert any(name.startswith("pending-") for name, _ in inventory(s3, folder))
    copy.run_and_stop(*using(s3, folder))
    copy.assert_whole()
    assert not any(name.startswith("pending-") for name, _ in inventory(s3, folder))


@needs_hdfs
def test_a_hidden_file_that_is_removed_from_hdfs_is_written_again(weir, hdfs):
    weir.write("t.csv", "1\n")
    script = files("t", "n INT", "t.csv") + files("o", "n INT", "out") + "INSERT INTO o TABLE t"
    folder, removed = hdfs.folder(), []

    def meddle(request):
        name = request.path.partition("?")[0].rpartition("/")[2]
        if "op=RENAME" in request.path and name.startswith(".commit") and not removed:
            removed.append(name)
            hdfs.remove(f"{folder}/{name}")
        return request.forward()

    with Meddler(hdfs, meddle) as server:
        name_node = f"--set=weir.hdfs.name-nodes=127.0.0.1:{server.server_port}"
        assert weir.run(script, *using(hdfs, folder), name_node).status == 0
    assert removed
    assert [part.read_text() for part in weir.folder.glob("out/part-*")] == ["1\n"]


@needs_hdfs
def test_a_group_keeps_its_slots_there(weir, kafka, store, monkeypatch):
    flags = using(store, store.folder())
    monkeypatch.setattr(test_group_kills, "Group", lambda *given: Group(*given, *flags))
    test_group_kills.test_a_disturbed_group_gives_the_result_of_one_undisturbed_job(weir, kafka)


def test_a_second_copy_takes_over_and_the_first_commits_no_more(weir, store):
    folder = store.folder()
    script = files("t", "n INT", "in", options={"source.monitor-interval": "10ms"})
    script += files("o", "n INT", "out") + "INSERT INTO o TABLE t"

    def output():
        parts = weir.folder.glob("out/part-*")
        return sorted(int(line) for part in parts for line in part.read_text().split())

    def feed(number):
        weir.write("next", f"{number}\n").rename(weir.folder / "in" / str(number))
        wait_until(lambda: number in output())

    (weir.folder / "in").mkdir()
    with Running(weir, script, *using(store, folder), OFTEN) as first:
        feed(1)
        first.process.send_signal(signal.SIGSTOP)
        with Running(weir, script, *using(store, folder), OFTEN):
            feed(2)
            feed(3)  # by now the commit that the first would make next has been removed
        first.process.send_signal(signal.SIGCONT)
        assert first.process.wait(60) == 1
        assert f"another copy of this job has taken over {folder}" in first.stderr
    assert output() == [1, 2, 3]


# ---- Large files, and servers in trouble ----

LARGE = """SET 'execution.runtime-mode' = 'streaming';
    CREATE TABLE t (k INT) WITH ('connector' = 'filesystem', 'path' = 't.csv', 'format' = 'csv');
    SELECT COUNT(*), SUM(CHAR_LENGTH(s))
    FROM (SELECT k, MAX(REPEAT('x', 100000 + k)) s FROM t GROUP BY k)"""


def stop_with_12_megabytes(weir, *flags):
    weir.write("t.csv", "".join(f"{k}\n" for k in range(121)))
    return weir.run(LARGE, *flags, *after_rows(120), "--set=s3.multipart.size=5mb")


def assert_resumes_with_12_megabytes(weir, *flags):
    assert values(weir.run(LARGE, *flags))[-1] == ("+U", 121, 121 * 100_000 + 120 * 121 // 2)


def test_a_large_checkpoint(weir, store):
    flags = using(store, store.folder())
    assert stop_with_12_megabytes(weir, *flags).status == 0
    assert_resumes_with_12_megabytes(weir, *flags)


def test_every_request_fails_once(weir, s3):
    seen, turns = set(), itertools.count()

    def meddle(request):
        # An upload is begun again under another id.
        kind = (request.command, re.sub(r"uploadId=.*|\?uploads=", "", request.path), request.body)
        if kind in seen:
            return request.forward()
        seen.add(kind)
        if b"<Complete" in request.body:
            seen.add("parts")
            return error(200, "InternalError") if next(completions) == 0 else request.forward()
        if request.command == "GET" and "/data-" in request.path:
            status, body, _ = request.forward()
            return status, body[:1000], {"Content-Length": len(body)}
        if "/commit-" in request.path:
            request.forward()  # it is done, but the answer is lost
            return None
        troubles = [error(503, "SlowDown"), error(409, "ConditionalRequestConflict"), None]
        return troubles[next(turns) % 3]

    completions = itertools.count()
    with Meddler(s3, meddle) as server:
        flags = using(server, folder := s3.folder())
        result = stop_with_12_megabytes(weir, *flags)
        assert result.status == 0 and "parts" in seen, result.stderr
        assert_resumes_with_12_megabytes(weir, *flags)
    assert folder[-32:].encode() not in s3.ask("GET", "/?uploads=")


def test_a_listing_has_pages(weir, s3):
    def meddle(request):
        if "list-type" not in request.path:
            return request.forward()
        pages.append(request.path)
        rest = request.path.removeprefix("/bucket").replace("&prefix", "&max-keys=1&prefix")
        return 200, s3.ask("GET", rest), {}

    folder, pages = s3.folder(), []
    with Meddler(s3, meddle) as server:
        assert stop_halfway(weir, *using(server, folder)).status == 0
    assert any("continuation-token" in page for page in pages)
    assert_tidy(weir, s3, folder)


def test_an_outage_stops_the_job_with_nothing_published(weir, s3):
    def meddle(request):
        return error(503, "SlowDown") if b"\ncheckpoint-2" in request.body else request.forward()

    weir.write("t.csv", "1\n")
    script = files("t", "n INT", "t.csv") + files("o", "n INT", "out") + "INSERT INTO o TABLE t"
    with Meddler(s3, meddle) as server:
        result = weir.run(script, *using(server, s3.folder()), "--set=weir.storage.patience=100ms")
    assert result.status == 1 and "503 SlowDown" in result.stderr
    assert not list(weir.folder.glob("out/part-*"))


def test_a_server_without_conditional_writes_is_refused(weir, s3):
    def meddle(request):
        if "If-None-Match" not in request.headers:
            return request.forward()
        s3.ask("PUT", request.path.removeprefix("/bucket"), request.body)
        return 200, b"", {}

    with Meddler(s3, meddle) as server:
        result = stop_halfway(weir, *using(server, s3.folder()))
    assert result.status == 2 and "ignores conditional writes" in result.stderr


# ---- Reaching the server ----


def test_the_environment_can_say_it_all(weir, s3, monkeypatch):
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", ACCESS_KEY)
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", SECRET_KEY + "\n")
    assert stop_halfway(weir, "--checkpoint-dir", s3.folder().replace("s3:", "s3a:")).status == 0


@pytest.mark.parametrize("path_style", [False, True])
def test_the_request_names_the_bucket_region_and_token(weir, s3, path_style):
    def meddle(request):
        seen.append(request)
        return error(403, "InvalidToken", "t0ken-of-the-session is no good")

    seen = []
    with Meddler(s3, meddle) as server:
        host = f"s3.localhost:{server.server_port}"  # libcurl takes all such names for loopback
        settings = [f"s3.endpoint=http://{host}", f"s3.path-style-access={path_style}"]
        settings += ["s3.region=eu-west-1", "s3.session.token=t0ken-of-the-session"]
        result = weir.call("state", *s3.flags, *(f"--set={s}" for s in settings), "s3://bucket/x")
    assert "403 InvalidToken" in result.stderr and "t0ken" not in result.stderr
    (request,) = seen
    address = request.headers["Host"] + request.path.partition("?")[0]
    assert address == (f"{host}/bucket/" if path_style else f"bucket.{host}/")
    assert request.headers["x-amz-security-token"] == "t0ken-of-the-session"
    assert re.search(r"/eu-west-1/s3/.*;x-amz-security-token", request.headers["Authorization"])


def test_a_bare_endpoint_means_tls_and_its_certificate_is_checked(weir, s3):
    making = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=s3"
    making += " -addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out ca.pem"
    subprocess.run(making.split(), cwd=weir.folder, check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(weir.folder / "ca.pem", weir.folder / "key.pem")
    with Meddler(s3, lambda request: request.forward(), tls) as server:
        flags = using(server, s3.folder())
        result = stop_halfway(weir, *flags)
        assert result.status == 1 and "certificate" in result.stderr
        assert stop_halfway(weir, *flags, "--set=weir.storage.ca-file=ca.pem").status == 0


def test_another_region_is_named(weir, s3):
    answer = error(301, "PermanentRedirect", **{"x-amz-bucket-region": "eu-north-1"})
    with Meddler(s3, lambda request: answer) as server:
        result = weir.call("state", *server.flags, s3.folder())
    assert "set 's3.endpoint.region' to eu-north-1" in result.stderr


@pytest.mark.parametrize(
    ("folder", "setting", "status", "message"),
    [
        ("s3://bucket/x", "s3.secret-key=hunter2", 1, "403 SignatureDoesNotMatch"),
        ("s3://bucket/x", "s3.secret-key=", 2, "AWS_SECRET_ACCESS_KEY"),
        ("s3://bucket/x", "s3.multipart.size=1mb", 2, "from 5 mb to 5 gb"),
        ("s3://bucket/x", "s3.endpoint=http://me:hunter2@127.0.0.1", 2, "https://HOST"),
        ("s3://me:hunter2@bucket/x", "weir.threads=1", 2, "cannot hold credentials"),
        ("s3://me:hunter2/more@bucket/x", "weir.threads=1", 2, "cannot hold credentials"),
        ("s3://bucket/../x", "weir.threads=1", 2, "'..'"),
        ("s3:///x", "weir.threads=1", 2, "s3://BUCKET/PATH"),
        ("hdfs:///x", "weir.threads=1", 2, "hdfs://HOST/PATH"),
        ("gs://bucket/x", "weir.threads=1", 2, "gs:// is not supported"),
    ],
)
def test_mistakes_are_named_and_secrets_are_not(weir, s3, folder, setting, status, message):
    result = stop_halfway(weir, *using(s3, folder), "--set", setting)
    assert result.status == status and message in result.stderr and "hunter2" not in result.stderr


def test_a_port_where_nothing_listens(weir):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        port = unused.getsockname()[1]
        settings = [f"--set=weir.hdfs.http-port={port}", "--set=weir.storage.patience=50ms"]
        result = weir.call("state", *settings, "hdfs://127.0.0.1:8020/x")
    assert result.status == 1 and f"port {port}" in result.stderr


@needs_hdfs
def test_hdfs_keeps_others_out(weir, hdfs):
    folder = hdfs.folder()
    stop_halfway(weir, *using(hdfs, folder))
    result = weir.call("state", *hdfs.flags, "--set=weir.hdfs.user=bob", folder)
    assert result.status == 1 and "Permission denied" in result.stderr
