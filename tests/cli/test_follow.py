"""Following logs: every line is read once, however the files are rotated and the job is stopped."""

import gzip
import json
import os
import random
import resource
import select
import shutil
import signal
import subprocess
import time
from contextlib import contextmanager

import pytest
from processes import wait_until
from tables import files
from test_part_files import OFTEN, STATE, contents

FOLLOW = {"source.follow": "true", "source.monitor-interval": "2 ms"}
SEED_COUNT = int(os.environ.get("WEIR_FOLLOW_SEEDS", "1"))


def append(path, text):
    path.parent.mkdir(exist_ok=True)
    with path.open("a") as file:
        file.write(text)


def next_line(stream):
    line = b""
    while not line.endswith(b"\n"):
        assert select.select([stream], [], [], 60)[0]
        byte = os.read(stream.fileno(), 1)
        assert byte
        line += byte
    return line.decode()


def take(job, count):
    return [json.loads(next_line(job.stdout))["n"] for _ in range(count)]


@contextmanager
def following(weir, path="logs/app.log", columns="n INT", form="csv", options=()):
    """A job that prints the lines, and must have printed no more than are taken."""
    source = files("t", columns, path, form, FOLLOW | dict(options))
    with weir.start(source + "SELECT n FROM t", *STATE) as job:
        try:
            yield job
        finally:
            job.terminate()
        assert job.stdout.read() == b""
        assert job.wait() == 0, job.stderr.read()


@pytest.fixture
def log(weir):
    return weir.folder / "logs/app.log"


def test_an_unfinished_line_waits_even_through_a_restart(weir, log):
    with following(weir) as job:
        assert "waiting for logs/app.log" in next_line(job.stderr)
        append(log, "1\n2")
        assert take(job, 1) == [1]
    with following(weir) as job:
        append(log, "3\n4")
        assert take(job, 1) == [23]
        log.rename(f"{log}.1")
        append(log, "5\n")
        assert take(job, 2) == [4, 5]


def test_a_writer_may_go_on_in_a_file_that_was_renamed_or_removed(weir, log):
    append(log, "1\n")
    with following(weir) as job, log.open("a", buffering=1) as slow:
        assert take(job, 1) == [1]
        log.rename(f"{log}-20240131")
        append(log, "2\n")
        assert take(job, 1) == [2]
        slow.write("3\n")
        assert take(job, 1) == [3]
        with log.open("a", buffering=1) as current:
            current.write("4\n")
            assert take(job, 1) == [4]
            log.unlink()
            current.write("5\n")
            assert take(job, 1) == [5]


def test_a_writer_that_keeps_its_offset_through_a_truncation(weir, log):
    log.parent.mkdir()
    with following(weir) as job, log.open("w", buffering=1) as writer:
        for turn in range(3):
            numbers = list(range(2000 * turn, 2000 * turn + 2000))
            writer.write("".join(f"{n}\n" for n in numbers[:-1]))
            assert take(job, 1999) == numbers[:-1]
            writer.write(f"{numbers[-1]}\n")
            shutil.copy(log, f"{log}-2024010{turn}")
            os.truncate(log, 0)
            assert take(job, 1) == numbers[-1:]


def test_a_copy_is_passed_over_until_the_truncation(weir, log):
    append(log, "1\n2\n")
    weir.write("logs/app.log.1", "1\n")
    with following(weir) as job:
        assert take(job, 2) == [1, 2]
        shutil.copy(log, f"{log}.1")
        append(log, "3\n")  # which the copy lacks
        assert take(job, 1) == [3]
        log.write_text("4\n")
        assert take(job, 1) == [4]


def test_each_generation_has_its_own_header(weir, log):
    append(log, "s,n\n")
    with following(weir, columns="n INT, s STRING") as job:
        for turn, text in enumerate(["a,1\n", "n;s\n2;b\n", "s,n\nc,3\n"]):
            append(log, text)
            assert take(job, 1) == [turn + 1]
            log.rename(f"{log}.2024-01-0{turn + 1}")


def test_generations_are_told_apart_behind_a_wide_header(weir, log):
    header = "n," + "x" * 5000 + "\n"
    for n in range(3):
        if n:
            shutil.copy(log, f"{log}-2024010{n}")
        weir.write("logs/app.log", f"{header}{n},\n")
        with following(weir, columns="n INT, " + "x" * 5000 + " STRING") as job:
            assert take(job, 1) == [n]


def test_a_packed_file_is_no_copy_of_a_live_one_that_has_only_a_header(weir, log):
    weir.write("logs/app.log.1.gz", gzip.compress(b"n\n1\n"))
    append(log, "n\n")
    with following(weir) as job:
        assert take(job, 1) == [1]


def test_a_record_of_several_lines_ends_at_a_pause_or_a_rotation(weir, log):
    weir.write("c.yml", "decoder: {type: json}\nmultiline: {start: '^[{]', flush_after: 50 ms}\n")
    options = {"cleaner.config": "c.yml"}
    append(log, '{"n":\n1}\n{"n":\n2}\n')
    source = files("t", "n INT", "logs/app.log", "cleaner", FOLLOW | options)
    stopped = weir.run(source + "SELECT n FROM t", *STATE, "--set", "weir.step.limit=1")
    with following(weir, form="cleaner", options=options) as job:
        assert [row["n"] for row in stopped.rows] + take(job, 2 - len(stopped.rows)) == [1, 2]
        append(log, '{"n":3}')
        log.rename(f"{log}.1")
        append(log, '{"n":\n4}\n')
        assert take(job, 2) == [3, 4]


def test_lines_that_are_lost_are_reported(weir, log):
    append(log, "1\n2\n3")
    script = files("t", "n INT", "logs", options=FOLLOW) + "SELECT * FROM t"
    weir.run(script, *STATE, "--set", "weir.step.limit=1", "--set", "weir.step.size=1b")
    log.write_text("9\n")
    with following(weir, "logs") as job:
        assert take(job, 1) == [9]
        assert "resuming" in next_line(job.stderr)
        assert "lines are lost" in next_line(job.stderr)


@pytest.mark.parametrize(
    ("path", "numbers"),
    [
        ("logs/app.log", [0, 1, 2, 3, 4]),
        ("logs/{app,none}.log", [0, 1, 2, 3, 4]),
        ("logs/app-2024-01-*.log", [2]),
        ("logs/*.log", [0, 1, 2, 3, 4, 5, 6]),
        ("logs", list(range(10))),
    ],
)
def test_a_path_takes_in_the_rotated_files_of_what_it_matches(weir, path, numbers):
    names = "app.log app.log.1 app-2024-01-31.log.2 app-2024-02-01.log app.3.log"
    for n, name in enumerate(f"{names} w.1.log w.2.log 10.0.0.1 10.0.0.2 app.log.bak .app".split()):
        weir.write(f"logs/{name}", f"{n}\n")
    with following(weir, path) as job:
        assert sorted(take(job, len(numbers))) == numbers


def test_there_may_be_more_logs_than_descriptors(weir):
    weir.write("job.sql", files("t", "n INT", "logs", options=FOLLOW) + "SELECT * FROM t")
    with subprocess.Popen(
        [weir.program, "run", "job.sql"],
        cwd=weir.folder,
        stdout=subprocess.PIPE,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (32, 32)),
    ) as job:
        try:
            for first in (0, 50):
                for n in range(50):
                    append(weir.folder / f"logs/{n}.log", f"{first + n}\n")
                assert sorted(take(job, 50)) == list(range(first, first + 50))
        finally:
            job.terminate()


class Rotator:
    """Writes numbered lines, and rotates them in the steps that logrotate takes."""

    def __init__(self, log, chance, truncates):
        self.log, self.chance, self.truncates = log, chance, truncates
        self.count = 0
        append(log, "n,s\n")

    def pause(self):
        time.sleep(self.chance.choice([0, 0, 0, 0.001, 0.005]))

    def write(self):
        first = self.count
        self.count += self.chance.choice([1, 3, 40, 900])
        text = "".join(f"{n},some text\n" for n in range(first, self.count))
        cut = self.chance.randrange(len(text))
        for piece in (text[:cut], text[cut:]):
            append(self.log, piece)
            self.pause()

    def write_slowly(self, name, content):
        with open(name, "wb", buffering=0) as file:
            for piece in (content[: len(content) // 2], content[len(content) // 2 :]):
                self.pause()
                file.write(piece)

    def rotate(self):
        old = self.log.parent.glob("app.log.*")
        for path in sorted(old, key=lambda path: -int(path.name.split(".")[2])):
            words = path.name.split(".")
            words[2] = str(int(words[2]) + 1)
            path.rename(path.with_name(".".join(words)))
        first = self.log.with_name("app.log.1")
        if self.truncates:
            self.write_slowly(first, self.log.read_bytes())
            self.pause()
            os.truncate(self.log, 0)
        else:
            self.log.rename(first)
        self.pause()
        append(self.log, "n,s\n")
        if self.chance.random() < 0.5:
            self.write_slowly(f"{first}.gz", gzip.compress(first.read_bytes()))
            shutil.copystat(first, f"{first}.gz")
            first.unlink()


def copy_job(path):
    rolling = {"sink.rolling-policy.rollover-interval": "1 ms"}
    tables = files("t", "n INT, s STRING", path, options=FOLLOW)
    return tables + files("o", "n INT", "out", options=rolling) + "INSERT INTO o SELECT n FROM t"


def written(weir):
    return [int(n) for n in "".join(contents(weir).get(".", [])).split()]


def check_all_is_read(weir, script, count):
    with weir.start(script, *OFTEN) as job:
        try:
            wait_until(lambda: len(written(weir)) >= count or job.poll() is not None)
        finally:
            job.terminate()
        stderr = job.stderr.read().decode()
        assert job.wait() in (0, -signal.SIGTERM) and "lost" not in stderr, stderr
    assert written(weir) == list(range(count))


@pytest.mark.threads
@pytest.mark.parametrize("seed", range(SEED_COUNT))
@pytest.mark.parametrize("truncates", [False, True])
@pytest.mark.parametrize("path", ["logs/app.log", "logs/app*"])
def test_no_line_is_lost_or_repeated(weir, log, path, truncates, seed):
    chance = random.Random(f"{path} {truncates} {seed}")
    rotator = Rotator(log, chance, truncates)

    def work(turns):
        for _ in range(turns):
            rotator.rotate() if chance.random() < 0.3 else rotator.write()

    flags = [*OFTEN, "--threads", "2", "--set", "weir.step.chunk-size=3kb"]
    for _ in range(6):
        with weir.start(copy_job(path), *flags) as job:
            try:
                work(chance.randrange(5, 40))
            finally:
                number = chance.choice([signal.SIGKILL, signal.SIGTERM])
                job.send_signal(number)
            assert job.wait() in (0, -number), job.stderr.read()
        work(chance.randrange(8))
    rotator.write()
    check_all_is_read(weir, copy_job(path), rotator.count)


@pytest.mark.parametrize(
    "directives", ["create\ncompress\ndelaycompress", "copytruncate\ncompress", "nocreate"]
)
def test_logrotate(weir, log, directives):
    program = shutil.which("logrotate", path=f"{os.environ['PATH']}:/usr/sbin")
    if not program:
        pytest.skip("logrotate is not installed")
    config = weir.write("rotate.conf", f'"{log}" {{\nrotate 20\n{directives}\n}}\n')
    config.chmod(0o644)
    log.parent.mkdir(mode=0o755)
    script = copy_job("logs/app.log")
    for run in range(2):
        with weir.start(script, *OFTEN) as job:
            try:
                for first in range(2500 * run, 2500 * run + 2500, 500):
                    append(log, "".join(f"{n},text\n" for n in range(first, first + 500)))
                    subprocess.run(
                        [program, "-f", "-s", weir.folder / "status", config], check=True
                    )
            finally:
                job.kill()
    check_all_is_read(weir, script, 5000)
