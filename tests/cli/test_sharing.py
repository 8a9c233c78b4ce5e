"""Equal sub-plans are computed once, and only those."""

from collections import Counter

import pytest

TABLES = """
CREATE TABLE t (k INT, n INT) WITH ('connector' = 'filesystem', 'path' = 't.csv', 'format' = 'csv');
CREATE TABLE u (k INT, n INT) WITH ('connector' = 'filesystem', 'path' = 'u.csv', 'format' = 'csv');
CREATE VIEW totals AS SELECT k, SUM(n) AS total, COUNT(*) AS size FROM t GROUP BY k;
"""
MODES = pytest.mark.parametrize("mode", ["batch", "streaming"])


@pytest.fixture(autouse=True)
def tables(weir):
    weir.write("t.csv", "".join(f"{n % 3},{n}\n" for n in range(1, 8)))
    weir.write("u.csv", "1,100\n")


def printing(*queries):
    sinks = (
        f"CREATE TABLE p{i} (a BIGINT, b STRING)"
        f" WITH ('connector' = 'print', 'print-identifier' = '{i}');"
        for i in range(len(queries))
    )
    inserts = (f"INSERT INTO p{i} {query};" for i, query in enumerate(queries))
    return f"{TABLES} {''.join(sinks)} EXECUTE STATEMENT SET BEGIN {''.join(inserts)} END;"


def final_rows(result):
    assert result.status == 0, result.stderr
    rows = Counter()
    for line in result.lines:
        sink, change = line.split("> ")
        rows[sink, change[2:]] += 1 if change[0] == "+" else -1
    return {key: count for key, count in rows.items() if count}


QUERIES = [
    "SELECT k, CAST(total AS STRING) FROM totals",
    "SELECT k, CAST(size AS STRING) FROM totals",
    # Alike but for a type, or for which of two namesakes is meant.
    "SELECT k, CAST(n / 2 AS STRING) FROM t",
    "SELECT k, CAST(n / CAST(2 AS DECIMAL(1, 0)) AS STRING) FROM t",
    "SELECT t.k, CAST(t.n AS STRING) FROM t JOIN u ON t.k = u.k",
    "SELECT t.k, CAST(u.n AS STRING) FROM t JOIN u ON t.k = u.k",
    # In batch mode, t is read first for one join and last for another.
    "SELECT a.k, CAST(b.n AS STRING) FROM t a JOIN t b ON a.n = b.k",
    "SELECT a.k, CAST(b.k AS STRING) FROM totals a JOIN totals b ON a.size = b.size",
]


@MODES
@pytest.mark.threads
def test_queries_give_together_what_they_give_alone(weir, mode):
    flags = [f"--set=execution.runtime-mode={mode}", "--threads=3", "--set=weir.step.size=9b"]
    alone = {}
    for i, query in enumerate(QUERIES):
        rows = final_rows(weir.run(printing(query), *flags))
        assert rows
        alone |= {(str(i), row): count for (_, row), count in rows.items()}
    assert final_rows(weir.run(printing(*QUERIES), *flags)) == alone


@MODES
def test_a_view_that_is_used_thrice_is_computed_once(weir, mode):
    script = printing(*QUERIES[:2], QUERIES[-1])
    flags = [f"--set=execution.runtime-mode={mode}", "--stats"]
    assert "7 records" in weir.run(script, *flags).stderr
    plan = weir.run(script, *flags, command="explain").stdout
    assert plan.count("Aggregate") == plan.count("Scan") == 1


def test_random_values_are_the_same_only_through_one_view(weir):
    query = "SELECT COUNT(DISTINCT id) AS n FROM ({0} UNION ALL {0});"
    view = "CREATE VIEW v AS SELECT UUID() AS id FROM t;"
    twice = query.format("SELECT UUID() AS id FROM t") + query.format("SELECT id FROM v")
    assert weir.run(TABLES + view + twice).rows == [{"n": 14}, {"n": 7}]


def test_a_sink_may_be_added_to_a_running_set(weir):
    def script(*names):
        sinks = (
            f"CREATE TABLE {name} (n INT)"
            f" WITH ('connector' = 'filesystem', 'path' = '{name}', 'format' = 'csv');"
            for name in names
        )
        inserts = (f"INSERT INTO {name} SELECT n FROM t;" for name in names)
        watched = TABLES.replace("'t.csv',", "'t.csv', 'source.monitor-interval' = '1 h',")
        return watched + "".join(sinks) + "".join(inserts)

    def written(name):
        parts = (weir.folder / name).glob("part-*")
        return sorted(int(n) for part in parts for n in part.read_text().split())

    for names in ["a", "ba", "b"]:
        result = weir.run(script(*names), "--set=weir.step.size=1b", "--set=weir.step.limit=2")
        assert result.status == 0, result.stderr
    assert (written("a"), written("b")) == ([1, 2, 3, 4], [3, 4, 5, 6])


def into_files(*parts):
    """The statements, with each query inserted into a folder of its own."""
    options = "'connector' = 'filesystem', 'format' = 'csv'"
    return "".join(
        f"CREATE TABLE o{i} WITH ({options}, 'path' = 'o{i}') AS {part};"
        if part.startswith("SELECT")
        else f"{part};"
        for i, part in enumerate(parts)
    )


def written(weir, number):
    return "".join(part.read_text() for part in (weir.folder / f"o{number}").glob("part-*"))


@pytest.mark.parametrize(
    ("query", "in_utc", "in_tokyo"),
    [
        ("SELECT HOUR(TO_TIMESTAMP_LTZ(n, 0)) h FROM u", "0", "9"),
        ("SELECT SUBSTRING(FROM_UNIXTIME(n) FROM 12 FOR 2) h FROM u", "00", "09"),
        ("SELECT HOUR(CAST(ts AS TIMESTAMP(0))) h FROM z", "23", "8"),
        (
            "SELECT DAYOFMONTH(window_start) d"
            " FROM TUMBLE(TABLE z, DESCRIPTOR(ts), INTERVAL '1' DAY)",
            "1",
            "2",
        ),
    ],
)
def test_inserts_under_two_zones_each_have_their_own(weir, query, in_utc, in_tokyo):
    weir.write("z.csv", "2024-01-01 23:00:00Z\n")
    instants = "CREATE TABLE z (ts TIMESTAMP_LTZ(3)) WITH "
    instants += "('connector' = 'filesystem', 'path' = 'z.csv', 'format' = 'csv')"
    zone = "SET 'table.local-time-zone' = '{}'".format
    result = weir.run(TABLES + into_files(instants, zone("UTC"), query, zone("Asia/Tokyo"), query))
    assert result.status == 0, result.stderr
    assert (written(weir, 2), written(weir, 4)) == (f"{in_utc}\n", f"{in_tokyo}\n")


def test_a_table_is_read_as_it_was_declared_at_each_insert(weir):
    change = "ALTER TABLE u {} m STRING METADATA FROM '{}'".format
    query = "SELECT m FROM u"
    steps = [change("ADD", "file.name"), query, change("MODIFY", "file.path"), query]
    assert weir.run(TABLES + into_files(*steps)).status == 0
    assert written(weir, 1) == "u.csv\n"
    assert written(weir, 3).strip('"\n').endswith("/u.csv")
