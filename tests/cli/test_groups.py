"""--group: the instances of a group give the results of a job that runs by itself."""

import json
import random
import subprocess
import time

import pytest
from groups import BOUNDED, SETTINGS, T0, Group, fold
from processes import wait_until
from tables import files

EVENTS = """id BIGINT, k INT, name STRING, v INT, d DOUBLE, tags ARRAY<STRING>, ms BIGINT,
  ts AS TO_TIMESTAMP_LTZ(ms, 3), now AS PROCTIME(), WATERMARK FOR ts AS ts - INTERVAL '1' SECOND"""
KEYED = {"scan.keyed-by": "k"}
UPSERT = "upsert-kafka"
HEAD_BYTES = 32  # of a block with no rows


def events(kafka, seed=0, count=3000, partitions=3):
    """Each k is in one partition. Times differ, and are a little out of order."""
    r = random.Random(seed)
    topic = kafka.topic(partitions)
    rows = [
        {
            "id": n,
            "k": r.randrange(40),
            "name": r.choice([None, "", "a name that is longer than a key", *"bcdefg"]),
            "v": r.randrange(100),
            "d": r.choice([0.0, -0.0, 1.5, 2.5, None]),
            "tags": r.choice([None, [], ["x"], ["x", "y"]]),
            "ms": T0 + 50 * (n ^ 5) + seed,
        }
        for n in range(count)
    ]
    kafka.send(
        topic, [{"value": json.dumps(row), "partition": row["k"] % partitions} for row in rows]
    )
    return topic


def window(kind, table, *seconds):
    sizes = ", ".join(f"INTERVAL '{n}' SECOND" for n in seconds)
    return f"TABLE({kind}(TABLE {table}, DESCRIPTOR(ts), {sizes}))"


WINDOWS = "window_start, window_end"
TUMBLED = f"(SELECT * FROM {window('TUMBLE', '{}', 2)})"
QUERIES = {
    "hot items": f"""SELECT name, window_end, n, place FROM (
        SELECT *, ROW_NUMBER() OVER (PARTITION BY {WINDOWS} ORDER BY n DESC) AS place FROM (
          SELECT name, {WINDOWS}, COUNT(*) AS n FROM {window("HOP", "a", 5, 20)}
          GROUP BY name, {WINDOWS})) WHERE place <= 3""",
    "no key": f"""SELECT window_end, AVG(v), MAX(d), SUM(v) FILTER (WHERE k > 3)
        FROM {window("CUMULATE", "a", 10, 30)} GROUP BY {WINDOWS}""",
    "values kept": f"""SELECT tags, window_end, COUNT(DISTINCT v), MIN(name)
        FROM {window("TUMBLE", "a", 10)} GROUP BY tags, {WINDOWS}""",
    "sessions": f"""SELECT v, {WINDOWS}, COUNT(*) FROM {window("SESSION", "a PARTITION BY v", 4)}
        GROUP BY v, {WINDOWS}""",
    "totals of totals": """SELECT n, COUNT(*), MIN(v), 0
        FROM (SELECT v, COUNT(*) AS n FROM a GROUP BY v) GROUP BY n""",
    "top": """SELECT k, total, place, 0 FROM (
        SELECT *, ROW_NUMBER() OVER (ORDER BY total DESC, k) AS place
        FROM (SELECT k, SUM(v) AS total FROM a GROUP BY k)) WHERE place <= 5""",
    "latest": """SELECT name, id, v, 0 FROM (
        SELECT *, ROW_NUMBER() OVER (PARTITION BY name ORDER BY ts DESC) AS n FROM a)
        WHERE n = 1""",
    "last to arrive": """SELECT k, id, v, 0 FROM (
        SELECT *, ROW_NUMBER() OVER (PARTITION BY k ORDER BY now DESC) AS n FROM a) WHERE n = 1""",
    "over": "SELECT id, SUM(v) OVER (PARTITION BY name ORDER BY ts ROWS 3 PRECEDING), 0, 0 FROM a",
    "pattern": """SELECT name, low, high, 0 FROM a MATCH_RECOGNIZE (PARTITION BY name ORDER BY ts
        MEASURES X.id AS low, Y.id AS high PATTERN (X Y) DEFINE Y AS Y.v > X.v + 50)""",
    "interval join": """SELECT a.id, b.id, a.tags, b.name FROM a FULL JOIN b ON a.k = b.k
        AND b.ts BETWEEN a.ts AND a.ts + INTERVAL '1' SECOND""",
    "window join": f"""SELECT x.id, y.id, 0, 0 FROM {TUMBLED.format("a")} x
        JOIN {TUMBLED.format("b")} y
        ON x.v = y.v AND x.d = y.d AND x.window_start = y.window_start
        AND x.window_end = y.window_end""",
    "regular join": """SELECT x.v, n, y.id, 0 FROM (SELECT v, COUNT(*) AS n FROM a GROUP BY v) x
        LEFT JOIN (SELECT * FROM b WHERE id < 60) y ON x.v = y.v AND n > y.k""",
    "temporal join": """SELECT b.id, x.id, 0, 0 FROM b
        JOIN versions FOR SYSTEM_TIME AS OF b.ts AS x ON b.v = x.k""",
    "lookup join": """SELECT word, COUNT(*), 0, 0 FROM a
        JOIN words FOR SYSTEM_TIME AS OF a.now AS w ON v = w.n GROUP BY word""",
    "first in time": "SELECT id, 0, 0, 0 FROM (SELECT * FROM a ORDER BY ts LIMIT 5)",
    "values": "SELECT id, word, 0, 0 FROM a JOIN (VALUES (7, 'seven')) AS t (n, word) ON v = n",
}
VERSIONS = """CREATE VIEW versions AS SELECT k, id, ts FROM (
    SELECT *, ROW_NUMBER() OVER (PARTITION BY k ORDER BY ts DESC) AS n FROM a) WHERE n = 1;"""
BY_K = ["top", "last to arrive", "interval join", "temporal join"]


def statement_set(kafka, output, queries):
    """All write one changelog topic."""
    columns = "query STRING, w STRING, x STRING, y STRING, z STRING"
    script = kafka.table("result", columns, output, {"format": "debezium-json"}) + VERSIONS
    inserts = ""
    for name, query in queries.items():
        texts = ", ".join(f"CAST({column} AS STRING)" for column in "wxyz")
        inserts += (
            f"INSERT INTO result SELECT '{name}', {texts} FROM ({query}) AS q (w, x, y, z);\n"
        )
    return f"{script}EXECUTE STATEMENT SET BEGIN\n{inserts}END;"


@pytest.mark.parametrize("options", [{}, KEYED], ids=["shuffled", "keyed"])
def test_operators_give_what_they_give_alone(weir, kafka, options):
    tables = SETTINGS + "".join(
        kafka.table(name, EVENTS, events(kafka, seed), BOUNDED | options)
        for seed, name in enumerate("ab")
    )
    weir.write("words.csv", "7,seven\n8,eight\n")
    tables += files("words", "n INT, word STRING", "words.csv")
    queries = {name: QUERIES[name] for name in BY_K} if options else QUERIES
    alone, together = kafka.topic(), kafka.topic()
    result = weir.run(tables + statement_set(kafka, alone, queries))
    assert result.status == 0, result.stderr
    flags = ["--threads=4", "--set=weir.group.slots=2", "--set=weir.step.size=20kb"]
    with Group(weir, tables + statement_set(kafka, together, queries), *flags) as group:
        group.finish(2)
    expected = fold(kafka.values(alone))
    assert {row[0] for row in expected} == set(queries)
    assert fold(kafka.values(together)) == expected


def test_upserts_reach_a_key_that_is_not_their_own(weir, kafka):
    """Items move from shelf to shelf, so a shelf hears from several slots, in any order."""
    r, source, output = random.Random(0), kafka.topic(3), kafka.topic(2)
    moves = [(r.randrange(30), r.choice([None, *range(5)])) for _ in range(600)]
    moves += [(item, 100 + item if item % 2 else None) for item in range(30)]
    messages = [
        {"key": str(item), "value": None if shelf is None else f"{item},{shelf}"}
        for item, shelf in moves
    ]
    kafka.send(source, messages)
    csv = {"key.format": "csv", "value.format": "csv"}
    script = (
        SETTINGS
        + kafka.table(
            "t", "item INT PRIMARY KEY NOT ENFORCED, shelf INT", source, csv | BOUNDED, UPSERT
        )
        + kafka.table("o", "shelf INT PRIMARY KEY NOT ENFORCED, item INT", output, csv, UPSERT)
        + "INSERT INTO o SELECT shelf, item FROM t;"
    )
    with Group(weir, script, "--set=weir.step.size=200b") as group:
        group.finish(1)
    last = {message.key(): message.value() for message in kafka.read(output)}
    assert len(last) > 15
    assert set(last.values()) == {None, *(b"%d,%d" % (100 + n, n) for n in range(1, 30, 2))}


def test_a_program_gives_what_it_gives_alone(weir, kafka):
    source, alone, together = events(kafka), kafka.topic(), kafka.topic()
    command = [weir.program.parent / "group_job", kafka.servers, source]
    subprocess.run([*command, alone], cwd=weir.folder, check=True, timeout=120)
    settings = ["weir.group", together, "weir.threads", "4"]
    settings += ["execution.checkpointing.interval", "100 ms"]
    instances = [subprocess.Popen([*command, together, *settings], cwd=weir.folder) for _ in "ab"]
    try:
        assert [instance.wait(120) for instance in instances] == [0, 0]
    finally:
        for instance in instances:
            instance.kill()
    expected = sorted(kafka.values(alone))
    assert len({line.split(",")[0] for line in expected}) == 13
    assert sorted(kafka.values(together)) == expected


# ---- Plans ----

NOWHERE = "'properties.bootstrap.servers' = '127.0.0.1:1', 'scan.startup.mode' = 'earliest-offset'"


def table(name, more=""):
    options = f"'connector' = 'kafka', 'topic' = '{name}', 'format' = 'json', {NOWHERE}{more}"
    return f"CREATE TABLE {name} ({EVENTS}) WITH ({options});\n"


TABLES = (
    table("a")
    + table("b")
    + table("keyed", ", 'scan.keyed-by' = 'k'")
    + table("alike", ", 'scan.keyed-by' = 'k'")
    + table("idling", ", 'scan.keyed-by' = 'k', 'scan.watermark.idle-timeout' = '1 s'")
    + table("streams", ", 'scan.stream-time' = 'true'")
)


@pytest.mark.parametrize(
    ("query", "shuffles", "partials"),
    [
        ("SELECT id FROM a WHERE v > 1", 0, 0),
        ("SET 'weir.group.slots' = '1'; SELECT k, SUM(v) FROM a GROUP BY k", 0, 0),
        ("SELECT k, SUM(v) FROM a GROUP BY k", 1, 1),
        ("SELECT k, COUNT(DISTINCT v) FROM a GROUP BY k", 1, 0),
        ("SELECT k, name, SUM(v) FROM keyed GROUP BY k, name", 0, 0),
        ("SELECT name, SUM(v) FROM keyed GROUP BY name", 1, 1),
        ("SELECT k / 2, SUM(v) FROM keyed GROUP BY k / 2", 1, 1),
        ("SELECT k, SUM(v) FROM idling GROUP BY k", 1, 1),
        (f"SELECT COUNT(*) FROM {window('TUMBLE', 'idling', 5)} GROUP BY k, {WINDOWS}", 1, 0),
        ("SELECT x.id, y.id FROM keyed x JOIN alike y ON x.k = y.k AND x.v = y.v", 0, 0),
        ("SELECT x.id, y.id FROM keyed x JOIN alike y ON x.k = y.v AND x.v = y.k", 2, 0),
        ("SELECT x.id, b.id FROM keyed x JOIN b ON x.k = b.k", 2, 0),
        ("SELECT a.k, COUNT(*) FROM a JOIN b ON a.k = b.k GROUP BY a.k", 2, 0),
        ("SELECT b.k, COUNT(*) FROM a LEFT JOIN b ON a.k = b.k GROUP BY b.k", 3, 0),
        (
            "SELECT * FROM (SELECT k, MAX(v) m FROM a GROUP BY k) x JOIN b ON x.k = b.k AND m = v",
            2,
            1,
        ),
    ],
)
def test_rows_are_shuffled_only_if_they_may_be_apart(weir, query, shuffles, partials):
    result = weir.run(f"{TABLES}{query};", "--group=g", command="explain")
    assert result.status == 0, result.stderr
    counts = [result.stdout.count(word) for word in ("Sink shuffle", "Partial aggregate")]
    assert counts == [shuffles, partials], result.stdout


@pytest.mark.parametrize(
    ("script", "flag", "message"),
    [
        (
            files("f", "n INT", "f.csv") + "SELECT n FROM a, f;",
            "",
            "the reading of 'f' (filesystem",
        ),
        (
            files("f", "n INT", "f") + "INSERT INTO f SELECT k FROM a;",
            "",
            "cannot write 'f' (filesystem",
        ),
        ("SELECT k FROM a; SELECT k FROM b;", "", "a group runs one job"),
        (SETTINGS + "SELECT 1;", "", "this job reads none"),
        (
            "SELECT k, COUNT(DISTINCT v) FROM streams GROUP BY k;",
            "",
            "'scan.stream-time' of 'streams'",
        ),
        (
            table("c", ", 'scan.bounded.mode' = 'latest-offset'") + "SELECT k FROM c;",
            "",
            "batch mode",
        ),
        (table("c", ", 'scan.keyed-by' = 'kk'") + "SELECT k FROM c;", "", "names 'kk'"),
        ("SELECT k FROM a;", "--drain", "--drain cannot go with --group"),
        ("SELECT k FROM a;", "--from=x", "--from cannot go with --group"),
        ("SELECT k FROM a;", "--rejects=x", "--rejects cannot go with --group"),
        ("SELECT k FROM a;", "--group=../g", "a group's name"),
        ("SELECT k FROM a;", "--set=state.backend.type=memory", "memory backend"),
    ],
)
def test_what_cannot_be_shared_out_is_refused(weir, script, flag, message):
    result = weir.run(TABLES + script, "--group=g", *flag.split())
    assert result.status == 2 and message in result.stderr, result.stderr
    assert not (weir.folder / "job.state").exists()


# ---- Running ----

TIMED = "k INT, ms BIGINT, ts AS TO_TIMESTAMP_LTZ(ms, 3), WATERMARK FOR ts AS ts"
COUNTS = f"""INSERT INTO counts SELECT k, COUNT(*)
    FROM {window("TUMBLE", "t", 10)} GROUP BY k, {WINDOWS};"""


def counting(kafka, source, output, options=(), query=COUNTS, columns=TIMED):
    return (
        SETTINGS
        + kafka.table("t", columns, source, {"format": "csv", **dict(options)})
        + kafka.table("counts", "k INT, n BIGINT", output, {"format": "csv"})
        + query
    )


def timed(partition, *rows):
    return [{"value": f"{k},{T0 + 1000 * second}", "partition": partition} for k, second in rows]


def test_a_window_waits_for_every_slot_that_has_partitions(weir, kafka):
    source, output = kafka.topic(2), kafka.topic()
    kafka.send(source, timed(0, (1, 0), (2, 1), (1, 11), (2, 5)) + timed(1, (1, 2)))
    kafka.send(source, [{"value": "bad", "partition": 1}])
    with Group(weir, counting(kafka, source, output), "--set=weir.group.slots=3") as group:
        instance = group.start()
        instance.until(lambda: "joining" in instance.stderr)
        instance.until(lambda: len(kafka.values(group.topic("rejects"))) == 2)
        time.sleep(0.5)
        assert kafka.values(output) == []
        kafka.send(source, timed(1, (1, 3), (3, 12)))
        instance.until(lambda: len(kafka.values(output)) == 2)
        instance.stop()
        rejects = [json.loads(line) for line in kafka.values(group.topic("rejects"))]
    assert sorted(kafka.values(output)) == ["1,3", "2,1"]
    assert sorted((r["partition"], r["offset"], r["error"][:5]) for r in rejects)[0] == (
        0,
        3,
        "late:",
    )
    assert "set aside 2 records of 8 (1 malformed, 1 late)" in instance.stderr


def test_a_lone_slot_shuffles_nothing_and_finds_the_late_rows_that_a_job_does(weir, kafka):
    source, output = kafka.topic(), kafka.topic()
    kafka.send(source, timed(0, (1, 0), (1, 11), (1, 5)))
    query = COUNTS.replace("COUNT(*)", "COUNT(DISTINCT ms)")
    with Group(weir, counting(kafka, source, output, BOUNDED, query)) as group:
        group.flags.append("--stats")
        (instance,) = group.finish(1, status=3)
    assert kafka.values(output) == ["1,1", "1,1"] and "(1 late)" in instance.stderr
    assert group.topic("shuffle-1") not in kafka.topics()


def test_an_idle_slot_holds_no_window_back(weir, kafka):
    source, output = kafka.topic(2), kafka.topic()
    kafka.send(source, timed(1, *((k, 0) for k in range(8))))
    options = {"scan.watermark.idle-timeout": "500 ms", "scan.keyed-by": "k"}
    with Group(weir, counting(kafka, source, output, options)) as group:
        instance = group.start()
        instance.until(lambda: "running slots 0 to 1" in instance.stderr)
        kafka.send(source, timed(0, (9, 11), (9, 12)))
        instance.until(lambda: len(kafka.values(output)) == 8)


def test_windows_of_processing_time_wait_for_rows_on_their_way(weir, kafka):
    source, output = kafka.topic(2), kafka.topic()
    query = f"""INSERT INTO counts SELECT 0, CAST(SUM(n) AS BIGINT) FROM (
        SELECT k, {WINDOWS}, COUNT(*) AS n
        FROM TABLE(TUMBLE(TABLE t, DESCRIPTOR(ts), INTERVAL '0.05' SECOND)) GROUP BY k, {WINDOWS})
      GROUP BY {WINDOWS};"""
    script = counting(
        kafka, source, output, query=query, columns="k INT, ms BIGINT, ts AS PROCTIME()"
    )
    with Group(weir, script) as group:
        instance = group.start()
        for _ in range(10):
            kafka.send(
                source, [row for p in (0, 1) for row in timed(p, *((k, 0) for k in range(10)))]
            )
            time.sleep(0.1)
        instance.until(lambda: sum(int(line[2:]) for line in kafka.values(output)) == 200)
        instance.stop()
    assert "set aside" not in instance.stderr


def test_a_finished_group_has_trimmed_its_shuffle_and_does_not_run_again(weir, kafka):
    """One row is larger than any message that the brokers take by default."""
    source, output = kafka.topic(2), kafka.topic()
    kafka.send(source, timed(0, (1, 0), (2, 1)) + timed(1, (1, 2), (30, 3)))
    query = f"""INSERT INTO counts SELECT k, CHAR_LENGTH(MAX(wide))
        FROM (SELECT k, REPEAT('x', k * 100000) AS wide, {WINDOWS} FROM {window("TUMBLE", "t", 10)})
        GROUP BY k, {WINDOWS};"""
    with Group(weir, counting(kafka, source, output, BOUNDED, query)) as group:
        group.finish(1)
        kafka.send(source, timed(0, (4, 4)))
        group.flags.append("--fresh")
        group.finish(3)
    assert sorted(kafka.values(output)) == ["1,100000", "2,200000", "30,3000000"]
    # A slot that changes hands says again that it has ended, perhaps to one that has finished.
    assert all(len(left.value()) == HEAD_BYTES for left in kafka.read(group.topic("shuffle-1")))


def test_instances_that_start_together_must_share_a_folder(weir, kafka):
    source, output = kafka.topic(2), kafka.topic()
    kafka.send(source, timed(0, (1, 0), (1, 11)) + timed(1, (2, 0), (2, 12)))
    with Group(weir, counting(kafka, source, output)) as group:
        for folder in "ab":  # as an owner leaves it who is fenced before its first commit
            weir.write(f"{folder}/{group.name}/slot-0/pending-1-{0:016}", "")
        instances = [group.start(f"--checkpoint-dir={folder}") for folder in "ab"]
        (refused,) = wait_until(lambda: [i for i in instances if i.process.poll() is not None], 120)
        assert "one --checkpoint-dir that they share" in refused.stderr
        wait_until(lambda: len(kafka.values(output)) == 2, 120)


def test_an_instance_that_does_not_fit_its_group_is_refused(weir, kafka):
    source, narrow, output = kafka.topic(2), kafka.topic(1), kafka.topic()
    kafka.send(source, timed(0, (1, 0), (1, 11)) + timed(1, (2, 11), (2, 12)))
    script = counting(kafka, source, output)
    join = kafka.table("u", TIMED, narrow, KEYED) + "SELECT t.ms, u.ms FROM t JOIN u ON t.k = u.k;"
    with Group(weir, script) as group:

        def refusal(*flags, script=None, status=2):
            instance = group.start(*flags, script=script)
            assert instance.process.wait(120) == status, instance.stderr
            return instance.stderr

        first = group.start()
        first.until(lambda: kafka.values(output))
        first.stop()
        assert weir.call("state", f"job.state/{group.name}").stdout.count("/slot-") == 2
        for edited, status in (script, 0), (script.replace("COUNT(*)", "MAX(ms)"), 2):
            assert weir.run(edited, *group.flags, command="check").status == status
        for flag, other, message in [
            ("--set=weir.group.slots=3", script, "was made with 2 slots"),
            ("--keep-state", counting(kafka, source, output, KEYED), "choose another --group"),
            ("--checkpoint-dir=unshared", script, "one --checkpoint-dir that they share"),
            (
                "--stats",
                counting(kafka, source, output, KEYED, join),
                "has 1 partitions and another 2",
            ),
        ]:
            assert message in refusal(flag, script=other)
        kafka.delete(group.topic("shuffle-1"))
        assert "cannot go on without the rows that it held" in refusal(status=1)
        kafka.widen(group.topic("control"), 3)
        assert "among other slots" in refusal()
        kafka.delete(group.topic("control"))
        assert "an earlier group of this name" in refusal()
    assert kafka.values(output) == ["1,1"]
