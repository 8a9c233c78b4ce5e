"""Sources that go on from a checkpoint, and folders that are monitored for new files."""

import gzip
import os
import subprocess

import pytest
from tables import files, table, values

STATE = ["--checkpoint-dir", "state"]
COLUMNS = "n INT, s STRING"
ROWS = [(n, f"é\n{n}" if n % 7 == 0 else f"v{n}") for n in range(6000)]
TEXT = "Title\ns;n\n" + "".join(f'"{s}";{n}\n' for n, s in ROWS) + "a;b\n"


def steps(count, size="1b"):
    return [*STATE, "--set", f"weir.step.limit={count}", "--set", f"weir.step.size={size}"]


def zstd(data):
    return subprocess.run(["zstd"], input=data, capture_output=True, check=True).stdout


@pytest.mark.parametrize(
    "content",
    [
        TEXT.encode,
        lambda: TEXT.encode("utf-8-sig"),
        lambda: TEXT.encode("utf-16"),
        lambda: gzip.compress(TEXT.encode()),
        lambda: zstd(TEXT.encode()),
    ],
    ids=["plain", "bom", "utf-16", "gzip", "zstd"],
)
def test_a_file_goes_on_from_its_offset(weir, content):
    weir.write("in", content())
    script = files("t", COLUMNS, "in") + "SELECT * FROM t"
    runs = [weir.run(script, *steps(3, size)) for size in ("1b", "33b", "4001b", "7001b")]
    runs.append(weir.run(script, *STATE))
    assert all(run.rows for run in runs)
    assert [row for run in runs for row in values(run)] == ROWS
    assert [reject["line"] for reject in runs[-1].rejects] == [TEXT.count("\n")]
    assert ["title line" in run.stderr for run in runs] == [True] + [False] * 4


SELECT = files("t", "n INT", "in") + "SELECT * FROM t"


def stop_in_second_file(weir):
    weir.write("in/b", "1\n")
    weir.write("in/c", "2\n3\n4\n")
    assert values(weir.run(SELECT, *steps(2))) == [(1,), (2,)]


def test_ended_files_may_go_and_new_ones_come_last(weir):
    stop_in_second_file(weir)
    (weir.folder / "in/b").unlink()
    weir.write("in/c", "2\n3\n4\n5\n")
    weir.write("in/a", "6\n")
    assert values(weir.run(SELECT, *STATE)) == [(3,), (4,), (5,), (6,)]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("in/c", "2\n3\n", "in/c has shrunk"),
        ("in/c", "7\n8\n9\n10\n", "in/c has been replaced"),
        ("in/b", "77\n", "in/b has been replaced"),
        ("in/c", None, "in/c is gone"),
    ],
)
def test_a_file_that_is_no_longer_the_same_is_an_error(weir, name, content, message):
    stop_in_second_file(weir)
    (weir.folder / name).unlink()
    if content:
        weir.write(name, content)
    result = weir.run(SELECT, *STATE)
    assert result.status == 1 and message in result.stderr and not result.stdout


def test_datagen_goes_on_from_its_row(weir):
    sequence = {"fields.n.kind": "sequence", "fields.n.start": 1, "fields.n.end": 5}
    script = table("t", "n INT", "datagen", {**sequence, "rows-per-second": 500})
    runs = [weir.run(script + "SELECT * FROM t", *steps(2)) for _ in range(3)]
    assert [values(run) for run in runs] == [[(1,), (2,)], [(3,), (4,)], [(5,)]]


def test_a_pattern_picks_files_by_their_whole_path(weir):
    for n, name in enumerate(["a.csv", "a.csv.bak", "sub/b.csv"]):
        weir.write(f"in/{name}", f"{n}\n")
    source = files("t", "n INT", "in", options={"source.path.regex-pattern": r"/.*\.csv|in"})
    assert values(weir.run(source + "SELECT * FROM t")) == [(0,), (2,)]


def test_a_path_that_begins_with_a_dot_has_the_same_whole_path(weir):
    weir.write("in/a.csv", "1\n")
    pattern = {"source.path.regex-pattern": rf".*/{weir.folder.name}/in/a\.csv"}
    assert values(weir.run(files("t", "n INT", "./in", options=pattern) + "TABLE t")) == [(1,)]


def monitor(path):
    return (
        files("t", "n INT", path, options={"source.monitor-interval": "5 ms"}) + "SELECT * FROM t"
    )


def deliver(weir, name, text):
    """Moves in a file that was written long ago."""
    path = weir.write("in/.next", text)
    os.utime(path, (1e9, 1e9 + int(text.split()[-1])))
    path.rename(weir.folder / name)


@pytest.mark.parametrize("path", ["in", "in/*.csv"])
def test_a_monitor_reads_each_new_line_once(weir, path):
    for changes in [
        [("b", "1\n"), ("a", "2\n")],
        [("c", "3\n"), ("b", "1\n4\n"), ("a", "5\n")],
        [("c", "3\n6\n")],
    ]:
        with weir.start(monitor(path), *STATE) as job:
            try:
                for name, text in changes:
                    deliver(weir, f"in/{name}.csv", text)
                    assert job.stdout.readline() == b'{"n":%d}\n' % int(text.split()[-1])
            finally:
                job.terminate()
            assert job.stdout.read() == b""
        assert job.returncode == 0


def test_a_monitor_drops_the_half_line_of_a_file_that_is_gone(weir):
    deliver(weir, "in/a", "123456\n" * 5000)
    assert values(weir.run(monitor("in"), *steps(1, "10b"))) == [(123456,)]
    (weir.folder / "in/a").unlink()
    result = weir.run(monitor("in"), *steps(1))
    assert not result.rows and "in/a was removed" in result.stderr


def test_a_monitor_forgets_files_that_are_gone(weir):
    with weir.start(monitor("in"), *STATE) as job:
        try:
            for n in range(100):
                deliver(weir, f"in/{n}", f"{n}\n")
                assert job.stdout.readline() == b'{"n":%d}\n' % n
                (weir.folder / f"in/{n}").unlink()
        finally:
            job.terminate()
    assert max(path.stat().st_size for path in weir.folder.glob("state/**/checkpoint*")) < 3000


@pytest.mark.parametrize(
    ("path", "options", "message"),
    [
        ("in", {"source.monitor-interval": "0 s"}, "cannot be 0"),
        ("-", {"source.monitor-interval": "1 s"}, "only files and folders"),
        ("in", {"source.path.regex-pattern": "("}, "is not closed"),
    ],
)
def test_options_that_make_no_sense_are_refused(weir, path, options, message):
    result = weir.run(files("t", "n INT", path, options=options) + "SELECT * FROM t")
    assert result.status == 2 and message in result.stderr
