"""The filesystem connector: which files a path means, and when written ones appear."""

import os
import resource
import signal
import subprocess

import pytest
from processes import wait_until
from tables import files, table, values


def numbers_at(weir, path):
    return weir.run(files("t", "n INT", path) + "SELECT * FROM t")


@pytest.mark.parametrize(
    ("path", "numbers"),
    [
        ("in/a.csv", [1]),
        ("in", [4, 1, 2, 3]),
        ("in/", [4, 1, 2, 3]),
        ("in/*.csv", [4, 1]),
        ("in/{b.txt,sub}", [2, 3]),
        ("in/[x].csv", [4]),
        ("in/_SUCCESS", [8]),
        ("file://FOLDER/in/sub", [3]),
        ("empty", []),
    ],
)
def test_a_path_is_a_file_a_folder_or_a_glob(weir, path, numbers):
    contents = {"a.csv": 1, "b.txt": 2, "sub/c.csv": 3, "[x].csv": 4, "empty.csv": ""}
    for name, n in {**contents, ".hidden.csv": 7, "_SUCCESS": 8, "_temporary/d": 9}.items():
        weir.write(f"in/{name}", str(n))
    (weir.folder / "empty").mkdir()
    result = numbers_at(weir, path.replace("FOLDER", str(weir.folder)))
    assert (result.status, [row["n"] for row in result.rows]) == (0, numbers)


@pytest.mark.parametrize(
    ("path", "message"),
    [
        ("missing.csv", "cannot read missing.csv: No such file"),
        ("*.tsv", "no file matches *.tsv"),
        ("s3://bucket/key", "'path' must be local"),
    ],
)
def test_a_path_with_no_input_is_refused(weir, path, message):
    result = numbers_at(weir, path)
    assert result.status == 2 and message in result.stderr


def run_with_limit(weir, script, kind, limit):
    def apply():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(kind, (limit, limit))

    weir.write("job.sql", script)
    command = [weir.program, "run", "--threads", "4", "job.sql"]
    return subprocess.run(
        command, cwd=weir.folder, capture_output=True, text=True, preexec_fn=apply
    )


@pytest.mark.threads
def test_a_folder_may_hold_more_files_than_can_be_open(weir):
    for n in range(500):
        weir.write(f"in/{n}", f"{n}\n" * (9000 if n % 100 == 0 else 1))
    script = files("t", "n INT", "in") + "SELECT COUNT(DISTINCT n) AS total FROM t"
    assert run_with_limit(weir, script, resource.RLIMIT_NOFILE, 32).stdout == '{"total":500}\n'


def test_standard_input_is_bounded_only_if_it_is_a_file(weir):
    script = files("t", "n INT", "-") + "SELECT SUM(n) AS total FROM t"
    assert weir.run(script, stdin="1\n").rows == [{"op": "+I", "total": 1}]
    with weir.write("in", "100\n1\n2\n").open("rb", buffering=0) as file:
        file.seek(4)
        command = [weir.program, "run", "job.sql"]
        done = subprocess.run(command, cwd=weir.folder, stdin=file, capture_output=True)
    assert done.stdout == b'{"total":3}\n'


def test_a_named_pipe_is_read_as_it_is_written(weir):
    os.mkfifo(weir.folder / "pipe")
    with weir.start(files("t", "n INT", "pipe") + "SELECT * FROM t") as job:
        with (weir.folder / "pipe").open("wb", buffering=0) as pipe:
            pipe.write(b"n\n1\n2")
            assert job.stdout.readline() == b'{"n":1}\n'
        assert job.stdout.read() == b'{"n":2}\n'
    assert job.returncode == 0


@pytest.mark.parametrize(
    ("form", "text"), [("csv", '"a b"\n'), ("json", '{"s":"a b"}\n'), ("raw", "a b\n")]
)
def test_a_dash_writes_to_standard_output(weir, form, text):
    assert (
        weir.run(files("o", "s STRING", "-", form) + "INSERT INTO o VALUES ('a b')").stdout == text
    )


def copy_job(source, verb="INTO"):
    return source + files("o", "n INT", "out") + f"INSERT {verb} o SELECT * FROM t;"


def visible(weir):
    return [path.read_text() for path in sorted(weir.folder.glob("out/[!.]*"))]


def test_insert_adds_a_part_and_overwrite_replaces_the_parts(weir):
    source = files("t", "n INT", "in")
    for n, verb, parts in [
        (1, "INTO", ["1\n"]),
        (2, "INTO", ["1\n", "2\n"]),
        (3, "OVERWRITE", ["3\n"]),
    ]:
        weir.write("in", f"{n}\n")
        assert weir.run(copy_job(source, verb)).status == 0
        assert visible(weir) == parts and len(os.listdir(weir.folder / "out")) == len(parts)


def test_a_table_can_be_overwritten_from_itself(weir):
    weir.write("out/part-0", "1\n2\n")
    script = files("o", "n INT", "out") + "INSERT OVERWRITE o SELECT n * 10 FROM o; SELECT * FROM o"
    assert values(weir.run(script)) == [(10,), (20,)]


def test_a_job_that_fails_leaves_the_folder_as_it_was(weir):
    weir.write("in", "1\n" * 100_000 + "x\n")
    script = copy_job(files("t", "n INT", "in"), "OVERWRITE")
    flags = ["--strict", "--set", "weir.step.size=10kb"]
    assert weir.run(script, *flags).status == 1
    assert not (weir.folder / "out").exists()
    weir.write("out/part-0", "7\n")
    assert weir.run(script, *flags).status == 1
    assert os.listdir(weir.folder / "out") == ["part-0"]


def test_a_file_that_cannot_be_written_whole_does_not_appear(weir):
    weir.write("in", "1\n" * 100_000)
    done = run_with_limit(weir, copy_job(files("t", "n INT", "in")), resource.RLIMIT_FSIZE, 50_000)
    assert done.returncode == 1 and "cannot write out/.part-" in done.stderr
    assert not (weir.folder / "out").exists()


def wait_until_rows_are_staged(weir):
    wait_until(lambda: any(path.stat().st_size for path in weir.folder.glob("out/.*")))


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_a_finite_job_that_is_cut_short_shows_nothing(weir, number):
    weir.write("out/part-0", "7\n")
    source = table("t", "n INT", "datagen", {"number-of-rows": 10**6, "rows-per-second": 1000})
    with weir.start(copy_job(source, "OVERWRITE")) as job:
        try:
            wait_until_rows_are_staged(weir)
        finally:
            job.send_signal(number)
    assert visible(weir) == ["7\n"]
    assert values(numbers_at(weir, "out")) == [(7,)]


def test_a_live_job_that_is_stopped_keeps_its_rows(weir):
    with weir.start(copy_job(files("t", "n INT", "-"))) as job:
        job.stdin.write(b"1\n2\n")
        job.stdin.flush()
        wait_until_rows_are_staged(weir)
        job.terminate()
        assert job.wait() == 0
    assert visible(weir) == ["1\n2\n"]


def test_a_sink_never_replaces_a_file(weir):
    weir.write("in", "1\n")
    weir.write("out", "precious")
    result = weir.run(copy_job(files("t", "n INT", "in"), "OVERWRITE"))
    assert result.status == 2 and "out is a file" in result.stderr
    assert (weir.folder / "out").read_text() == "precious"
