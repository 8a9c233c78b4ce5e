"""The filesystem sink across checkpoints: rolling, recovery, partitions and success files."""

import random
import resource
import shutil
import time

import pytest
from processes import wait_until
from tables import SMALL_CHUNKS, files, table, values
from test_filesystem import run_with_limit

STATE = ["--checkpoint-dir", "state"]
OFTEN = ["--set", "execution.checkpointing.interval=5ms"]
MONITOR = {"source.monitor-interval": "5 ms"}
SUCCESS = {"sink.partition-commit.policy.kind": "success-file"}


def steps(count):
    return [*STATE, "--set", f"weir.step.limit={count}", "--set", "weir.step.size=1b"]


def copy(source=(), sink=(), verb="INTO"):
    tables = files("t", "n INT", "in", options=source) + files("o", "n INT", "out", options=sink)
    return tables + f"INSERT {verb} o SELECT * FROM t"


def partitioned(columns, keys, options=(), form="csv"):
    declared = files("o", columns, "out", form, options)
    return declared.replace(" WITH", f" PARTITIONED BY ({keys}) WITH")


def contents(weir, pattern="part-*"):
    """The text of the files in each folder."""
    found = {}
    for path in sorted(weir.folder.glob(f"out/**/{pattern}")):
        found.setdefault(str(path.parent.relative_to(weir.folder / "out")), []).append(
            path.read_text()
        )
    return found


def staged(weir):
    return sorted(weir.folder.glob("out/**/.part-*"))


def staged_text(weir):
    """Empty if the running job removes a part meanwhile."""
    try:
        return "".join(part.read_text() for part in staged(weir))
    except FileNotFoundError:
        return ""


def deliver(weir, name, text):
    weir.write("in/.next", text).rename(weir.folder / "in" / name)


def last_checkpoint(weir):
    numbers = [path.name.split("-")[-1] for path in weir.folder.glob("state/**/checkpoint-*")]
    return max(map(int, filter(str.isdigit, numbers)), default=0)


def test_parts_roll_at_their_size(weir):
    weir.write("in", "".join(f"{n}\n" for n in range(1000, 2000)))
    assert weir.run(copy(sink={"sink.rolling-policy.file-size": "1kb"}), *SMALL_CHUNKS).status == 0
    parts = contents(weir)["."]
    assert [len(part) for part in parts] == [1025] * 4 + [900]
    assert "".join(parts) == (weir.folder / "in").read_text()


def test_a_bounded_job_shows_nothing_before_its_end(weir):
    weir.write("in", "1\n2\n3\n4\n5\n")
    weir.write("out/part-0", "7\n")
    for _ in range(2):
        weir.run(copy(verb="OVERWRITE"), *steps(2))
        assert contents(weir) == {".": ["7\n"]}
    assert weir.run(copy(verb="OVERWRITE"), *STATE).status == 0
    assert contents(weir) == {".": ["1\n2\n", "3\n4\n", "5\n"]} and not staged(weir)


def test_a_finished_job_that_is_started_again_removes_nothing(weir):
    weir.write("in", "1\n")
    weir.write("out/part-0", "7\n")
    weir.run(copy(verb="OVERWRITE"), *STATE)
    weir.write("out/part-0", "8\n")
    weir.run(copy(verb="OVERWRITE"), *STATE)
    assert sorted(contents(weir)["."]) == ["1\n", "8\n"]
    shutil.rmtree(weir.folder / "out")
    assert weir.run(copy(verb="OVERWRITE"), *STATE, "--fresh").status == 0
    assert contents(weir) == {".": ["1\n"]}


@pytest.mark.parametrize(("left", "message"), [(None, "is gone"), ("1", "is cut short")])
def test_a_staged_part_that_is_lost_is_an_error(weir, left, message):
    weir.write("in", "1\n2\n3\n")
    weir.run(copy(), *steps(2))
    [part] = staged(weir)
    part.write_text(left) if left else part.unlink()
    result = weir.run(copy(), *STATE)
    assert result.status == 1 and message in result.stderr and not contents(weir)
    assert weir.run(copy(), *STATE, "--fresh").status == 0
    assert contents(weir) == {".": ["1\n2\n3\n"]} and not staged(weir)


def test_a_part_outlives_checkpoints_and_is_cut_back_after_a_kill(weir):
    with weir.start(copy(MONITOR), *STATE, *OFTEN) as job:
        try:
            for n in (1, 2, 3):
                deliver(weir, str(n), f"{n}\n")
                wait_until(lambda n=n: sum(p.stat().st_size for p in staged(weir)) == 2 * n)
            before = last_checkpoint(weir)
            deliver(weir, "4", "")
            wait_until(lambda: last_checkpoint(weir) > before)
        finally:
            job.kill()
    [part] = staged(weir)
    assert not contents(weir)
    part.write_text("1\n2\n3\n99")
    _, stamp, rest = part.name.split("-")
    weir.write(f"out/.part-{int(stamp, 16) + 1:014x}-{rest}", "98\n")
    foreign = weir.write(f"out/.part-{stamp}-{'0' * 16}.inprogress", "97\n")
    deliver(weir, "5", "5\n")
    with weir.start(copy(MONITOR), *STATE, *OFTEN) as job:
        try:
            wait_until(lambda: "5\n" in staged_text(weir))
        finally:
            job.terminate()
    assert "".join(contents(weir)["."]) == "1\n2\n3\n5\n" and staged(weir) == [foreign]


@pytest.mark.parametrize("policy", ["rollover-interval", "inactivity-interval"])
def test_parts_roll_with_time_and_may_then_be_taken_away(weir, policy):
    script = copy(MONITOR, {f"sink.rolling-policy.{policy}": "20 ms"})
    for n in (1, 2):
        with weir.start(script, *OFTEN) as job:
            try:
                deliver(weir, str(n), f"{n}\n")
                wait_until(lambda: contents(weir))
            finally:
                job.kill()
        assert contents(weir) == {".": [f"{n}\n"]}
        shutil.rmtree(weir.folder / "out")


def test_partition_values_name_folders_and_stay_inside(weir):
    folders = {
        "..": "..",
        "../../x": "..%2F..%2Fx",
        "/a=%41 é": "%2Fa%3D%2541 é",
        "a\\u0000\\n": "a%00%0A",
        "": "__DEFAULT_PARTITION__",
        "x" * 252: "x" * 252,
    }
    keys = [*folders, "x" * 253, "/" * 85]
    weir.write("in", "".join(f'{{"_k":"{key}","n":{n}}}\n' for n, key in enumerate(keys)))
    columns = "_k STRING, n INT"
    tables = files("t", columns, "in", "json") + partitioned(columns, "_k")
    result = weir.run(tables + "INSERT INTO o SELECT * FROM t")
    assert result.status == 3 and [reject["line"] for reject in result.rejects] == [7, 8]
    assert contents(weir) == {f"_k={name}": [f"{n}\n"] for n, name in enumerate(folders.values())}
    written = weir.run(tables + "SELECT NULLIF(_k, '') AS _k, n FROM t WHERE n < 6")
    read = weir.run(tables + "SELECT * FROM o")
    assert sorted(values(read), key=lambda row: row[1]) == values(written)


def test_typed_partition_columns_are_read_back(weir):
    table = partitioned(
        "d DATE, s STRING, t TIMESTAMP(3), x DECIMAL(4, 2), b BOOLEAN, n INT",
        "n, d, t, x, b",
        {"partition.default-name": "none"},
        "json",
    )
    row = "VALUES (DATE '2024-01-31', 'a', TIMESTAMP '2024-01-31 10:00:00', 1.50, TRUE, {})"
    row = row.format("CAST(NULL AS INT)")
    result = weir.run(f"{table} INSERT INTO o {row}; SELECT * FROM o; {row}")
    assert contents(weir) == {
        "n=none/d=2024-01-31/t=2024-01-31T10%3A00/x=1.50/b=true": ['{"s":"a"}\n']
    }
    read, given = values(result)
    assert read == given


def test_flinks_folder_for_a_date_is_read(weir):
    weir.write("out/d=19753/part-0", "1\n")
    result = weir.run(partitioned("n INT, d DATE", "d") + "SELECT * FROM o")
    assert values(result) == [(1, "2024-01-31")]


def test_overwrite_replaces_only_the_partitions_that_it_writes(weir):
    table = partitioned("n INT, a STRING, b INT", "a, b", SUCCESS)
    script = """
        INSERT INTO o VALUES (1, 'x', 1), (2, 'x', 2), (3, 'y', 1), (4, 'z', 1);
        INSERT OVERWRITE o PARTITION (a = 'x') VALUES (5, 2), (6, 3);
        INSERT INTO o PARTITION (b = '1') (a, n) VALUES ('y', 7);
        INSERT OVERWRITE o PARTITION (a = 'z', b = 1) SELECT n FROM o WHERE n < 0;
        CREATE TABLE same LIKE o;
        SELECT a, b, n FROM same"""
    rows = [("x", 1, 1), ("x", 2, 5), ("x", 3, 6), ("y", 1, 3), ("y", 1, 7)]
    assert values(weir.run(table + script)) == rows
    assert contents(weir, "_SUCCESS").keys() == contents(weir).keys()


@pytest.mark.threads
def test_there_may_be_more_partitions_than_descriptors(weir):
    weir.write("in", "".join(f"{n},{n % 100}\n" for n in range(50_000)))
    tables = files("t", "n INT, k INT", "in") + partitioned("n INT, k INT", "k")
    script = f"""{tables} INSERT INTO o SELECT * FROM t;
        SELECT COUNT(*) AS total FROM o WHERE MOD(n, 100) = k"""
    assert run_with_limit(weir, script, resource.RLIMIT_NOFILE, 32).stdout == '{"total":50000}\n'
    assert contents(weir)["k=7"] == ["".join(f"{n}\n" for n in range(7, 50_000, 100))]


def test_a_partitioned_job_that_fails_leaves_nothing(weir):
    weir.write("in", "1,1\n" * 100_000 + "x,1\n")
    tables = files("t", "n INT, k INT", "in") + partitioned("n INT, k INT", "k")
    flags = ["--strict", "--set", "weir.step.size=10kb"]
    assert weir.run(tables + "INSERT INTO o SELECT * FROM t", *flags).status == 1
    assert not (weir.folder / "out").exists()


def hourly(options):
    source = files("t", "ts TIMESTAMP(3), WATERMARK FOR ts AS ts", "in", options=MONITOR)
    sink = partitioned("m INT, d STRING, dh STRING", "d, dh", SUCCESS | options)
    hours = "CAST(MINUTE(ts) AS INT), DATE_FORMAT(ts, 'yyyyMMdd'), DATE_FORMAT(ts, 'HH')"
    return f"{source}{sink} INSERT INTO o SELECT {hours} FROM t"


def test_the_watermark_brings_a_success_file_even_after_a_restart(weir):
    script = hourly(
        {
            "sink.partition-commit.trigger": "partition-time",
            "sink.partition-commit.delay": "1 h",
            "sink.partition-commit.success-file.name": "_DONE",
            "partition.time-extractor.timestamp-pattern": "$d $dh",
            "partition.time-extractor.timestamp-formatter": "yyyyMMdd HH",
        }
    )
    deliver(
        weir, "a", "".join(f"2024-01-31 {t}:00\n" for t in ["10:05", "11:00", "11:01", "11:02"])
    )
    weir.run(script, *steps(2))
    assert len(contents(weir)) == 2 and not contents(weir, "_DONE")
    with weir.start(script, *STATE, *OFTEN) as job:
        try:
            wait_until(lambda: contents(weir, "_DONE"))
        finally:
            job.kill()
    assert list(contents(weir, "_DONE")) == ["d=20240131/dh=10"]
    weir.run(script, *steps(2), "--drain", "--fresh")
    assert list(contents(weir, "_DONE")) == ["d=20240131/dh=10", "d=20240131/dh=11"]


def test_a_success_file_comes_after_its_partitions_rows(weir):
    with weir.start(hourly({"sink.partition-commit.delay": "30 ms"}), *OFTEN) as job:
        try:
            deliver(weir, "a", "2024-01-31 10:05:00\n")
            wait_until(lambda: contents(weir, "_SUCCESS"))
            assert contents(weir) == {"d=20240131/dh=10": ["5\n"]}
        finally:
            job.kill()


@pytest.mark.parametrize(
    ("keys", "options", "statement", "message"),
    [
        ("z", {}, "", "unknown column 'z'"),
        ("k, k", {}, "", "listed twice"),
        ("c", {}, "", "is computed"),
        ("n, k", {}, "SELECT * FROM o", "leaves none for the files"),
        ("k", {}, "INSERT INTO o PARTITION (n = 1) VALUES (1)", "not partitioned by 'n'"),
        ("k", {}, "INSERT INTO o PARTITION (k = 'x') VALUES (1)", "needs a constant INT"),
        ("k", {}, "INSERT INTO o PARTITION (k = 1) VALUES (1, 2)", "number of columns"),
        ("k", {"sink.partition-commit.policy.kind": "metastore,success-file"}, "", "metastore"),
        ("k", SUCCESS | {"sink.partition-commit.success-file.name": "../x"}, "", "no folder"),
        ("k", {"sink.rolling-policy.file-sise": "1"}, "", "file-size"),
    ],
)
def test_what_cannot_be_partitioned_is_refused(weir, keys, options, statement, message):
    table = partitioned("n INT, c AS n + 1, k INT", keys, options)
    result = weir.run(table + (statement or "INSERT INTO o VALUES (1, 2)"))
    assert result.status == 2 and message in result.stderr


@pytest.mark.parametrize(("name", "message"), [("a", "no folder called k="), ("k=x/a", "'x' is")])
def test_a_file_outside_the_partitions_is_named(weir, name, message):
    weir.write(f"out/{name}", "1\n")
    result = weir.run(partitioned("n INT, k INT", "k") + "SELECT * FROM o")
    assert result.status == 1 and message in result.stderr


@pytest.mark.threads
@pytest.mark.parametrize("verb", ["INTO", "OVERWRITE"])
def test_partitions_hold_each_row_once_after_kills(weir, verb):
    numbers = {"fields.n.kind": "sequence", "fields.n.start": 0, "fields.n.end": 19_999}
    source = table("t", "n INT", "datagen", {**numbers, "rows-per-second": 50_000})
    sink = partitioned("n INT, k INT", "k", SUCCESS | {"sink.rolling-policy.file-size": "5kb"})
    script = f"{source}{sink} INSERT {verb} o SELECT n, MOD(n, 5) FROM t"
    weir.write("out/k=0/part-0", "-1\n")
    chance = random.Random(verb)
    for _ in range(12):
        with weir.start(script, *STATE, *OFTEN) as job:
            time.sleep(chance.uniform(0.01, 0.1))
            job.kill()
    assert weir.run(script, *STATE).status == 0
    expected = {f"k={k}": "".join(f"{n}\n" for n in range(k, 20_000, 5)) for k in range(5)}
    expected["k=0"] = ("-1\n" if verb == "INTO" else "") + expected["k=0"]
    assert {folder: "".join(parts) for folder, parts in contents(weir).items()} == expected
    assert contents(weir, "_SUCCESS").keys() == expected.keys() and not staged(weir)
