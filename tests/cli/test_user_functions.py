"""Functions in C: the examples, and those of user_functions.c."""

import os
import random
import re
import shutil
import subprocess
from collections import Counter

import pytest
from conftest import PROGRAM, ROOT

EXAMPLES = PROGRAM.parent / "examples"
STREAMING = ["--set", "execution.runtime-mode=streaming"]
SMALL_STEPS = [
    "--threads",
    "4",
    "--set",
    "weir.step.size=300b",
    "--set",
    "weir.step.chunk-size=60b",
]
TABLE = """CREATE TABLE t (k INT, s STRING, n INT, ts AS TO_TIMESTAMP_LTZ(n, 0),
  WATERMARK FOR ts AS ts) WITH ('connector' = 'filesystem', 'path' = 't.csv', 'format' = 'csv',
  'csv.null-literal' = '-');
"""


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    path = tmp_path_factory.mktemp("functions") / "own.so"
    source = ROOT / "tests" / "support" / "user_functions.c"
    flags = ["-shared", "-fPIC", "-Wall", "-Wextra", "-Werror", "-I", ROOT / "include"]
    subprocess.run(["cc", *flags, "-o", path, source], check=True)
    return path


@pytest.fixture
def run(weir, library):
    """Runs a query, after creating each function that it calls."""
    own = re.findall(r"^(?:WEIR_FUNCTION|SAME)\((\w+)", SOURCE, re.MULTILINE)
    places = dict.fromkeys(own, library) | {path.stem: path for path in EXAMPLES.glob("*.so")}

    def run_query(query, *flags, rows=()):
        weir.write("t.csv", "".join(",".join(map(str, row)) + "\n" for row in rows))
        created = "".join(
            f"CREATE FUNCTION {name} AS '{name}' LANGUAGE C USING '{path}';\n"
            for name, path in places.items()
            if f"{name}(" in query
        )
        return weir.run(created + TABLE + query, *flags)

    return run_query


SOURCE = (ROOT / "tests" / "support" / "user_functions.c").read_text()


def values(result):
    assert result.status == 0, result.stderr
    return [tuple(row.values()) for row in result.rows]


def folded(result):
    """What is left of a changelog."""
    left = Counter()
    for kind, *row in values(result):
        left[tuple(row)] += 1 if kind[0] == "+" else -1
    assert min(left.values()) >= 0
    return sorted(left.elements())


def test_the_example_script(weir):
    shutil.copytree(ROOT / "examples" / "functions", weir.folder, dirs_exist_ok=True)
    script = (
        (weir.folder / "reviews.sql").read_text().replace("../../build/examples", str(EXAMPLES))
    )
    assert values(weir.run(script)) == [(None, 4.0), ("cake", 5.0), ("coffee", 4.25)]


def test_count_char_counts_bytes(run):
    draw = random.Random(1)
    texts = ["".join(draw.choices("ccaé", k=size)) for size in range(1, 90)] + ["c" * 5000]
    query = "SELECT count_char(s, 'cx'), count_char(s, 'é'), count_char(s, ''), count_char(s, NULL)"
    result = run(query + " FROM t", rows=[(0, text, 0) for text in [*texts, "-"]])
    assert values(result) == [(text.count("c"), text.count("é"), 0, 0) for text in [*texts, ""]]


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        ("described('a')", "text a"),
        (f"described('{'a' * 300}')", "text " + "a" * 300),
        ("described(NULL)", "none"),
        ("described(1.5)", "number 1.5"),
        ("narrowed(CAST(NULL AS INT))", None),
        ("as_date(1)", "1970-01-02"),
        ("as_float(0.1e0) = CAST(0.1 AS FLOAT)", True),
        ("map_sum(MAP['a', 1, 'b', NULL, 'c', 4])", 5),
        ("stairs(3)", [{"n": 0, "a": []}, {"n": 1, "a": [7]}, {"n": 2, "a": [None, 7]}]),
        (
            "same_row(ROW(MAP['k', ARRAY[1, NULL]], TIMESTAMP '2024-01-02 03:04:05.123456789'))",
            {"m": {"k": [1, None]}, "t": "2024-01-02 03:04:05.123456789"},
        ),
    ],
    ids=lambda given: str(given)[:20],
)
def test_values_cross_over(run, call, expected):
    assert values(run(f"SELECT {call}")) == [(expected,)]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("card_is_valid(s)", "card_is_valid: byte 1 is no digit"),
        ("halved(n)", "halved: 3000001 is odd"),
        ("narrowed(n)", "narrowed: its result overflows TINYINT"),
        ("as_date(n)", "overflows DATE"),
        ("shortened(n)", "overflows DECIMAL(3, 2)"),
        ("as_text(IF(n = 2, X'41', X'ff'))", "not UTF-8"),
    ],
)
def test_a_failure_sets_one_row_aside(run, call, message):
    result = run(f"SELECT k, {call} FROM t", rows=[(1, 0, 2), (2, "x", 3000001), (3, 0, 2)])
    assert (result.status, [row["k"] for row in result.rows]) == (3, [1, 3])
    assert [message in reject["error"] for reject in result.rejects] == [True]


def test_a_batch_function_sees_only_its_rows(run):
    rows = [(0, "a", n) for n in (4, 3, 0, "-", 10)]
    result = run("SELECT halved(n) FROM t WHERE n IS DISTINCT FROM 3", rows=rows)
    assert values(result) == [(2,), (None,), (None,), (5,)]


def test_a_volatile_function_is_not_folded_and_keeps_its_local(run):
    result = run("SELECT calls() FROM t", "--threads", "1", rows=[(0, "a", 0)] * 3)
    assert values(result) == [(1,), (2,), (3,)]


@pytest.mark.release
def test_threads_beyond_the_cores_help_while_the_others_block(run):
    cores = len(os.sched_getaffinity(0))
    flags = [f"--threads={cores + 3}", "--set=weir.step.chunk-size=30b"]
    result = run("SELECT napper() FROM t", *flags, rows=[(0, "a", 0)] * 200 * cores)
    assert len(set(values(result))) > min(cores, 127)


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("t, LATERAL TABLE(series(n)) AS u (i)", [(1, 1), (1, 2)]),
        ("t CROSS JOIN LATERAL TABLE(series(n)) u (i) WHERE i > 1", [(1, 2)]),
        ("t JOIN LATERAL TABLE(series(n)) u (i) ON i = k", [(1, 1)]),
        (
            "t LEFT JOIN LATERAL TABLE(series(n)) u (i) ON TRUE",
            [(1, 1), (1, 2), (2, None), (3, None)],
        ),
        ("TABLE(series(2)) a (k), TABLE(series(k)) b (i)", [(1, 1), (2, 1), (2, 2)]),
    ],
)
def test_a_table_function_joins(run, source, expected):
    rows = [(1, "a", 2), (2, "b", 0), (3, "c", "-")]
    assert values(run(f"SELECT k, i FROM {source}", rows=rows)) == expected


def test_a_table_function_gives_many_rows_or_nested_ones_or_fails(run):
    result = run("SELECT COUNT(*), SUM(i) FROM TABLE(series(5000)) u (i)")
    assert values(result) == [(5000, 5000 * 5001 // 2)]
    assert run("SELECT * FROM TABLE(paired('a'))").rows == [{"n": None, "pair": [None, "a"]}]
    result = run("SELECT i FROM t, TABLE(series(n)) u (i)", rows=[(0, 0, n) for n in (1, -2, 1)])
    assert (result.rows, len(result.rejects)) == ([{"i": 1}] * 2, 1)


def test_a_table_function_is_not_run_on_a_whole_batch_at_once(run):
    query = "SELECT COUNT(*) FROM t, TABLE(series(n))"
    flags = ["--threads", "1", "--set", "weir.memory.budget=32mb"]
    assert values(run(query, *flags, rows=[(0, 0, 2000)] * 1000)) == [(2000 * 1000,)]


def events(count):
    draw = random.Random(2)
    return [(draw.randrange(4), draw.choice("abcdefgh-"), n) for n in range(1, count + 1)]


# Each with built-in functions that mean the same.
AGGREGATES = [
    ("weighted_average(k + 1, n) {}", "CAST(SUM((k + 1) * n) {0} AS DOUBLE) / SUM(n) {0}"),
    ("chained(s) {}", "LISTAGG(COALESCE(s, '?'), '') {}"),
    ("highest(s) {}", "MAX(s) {}"),
]
WINDOW = "FROM TABLE({}) GROUP BY k, window_start, window_end"
SECONDS = "DESCRIPTOR(ts), INTERVAL '5' SECOND"


@pytest.mark.parametrize(
    ("suffix", "rest"),
    [
        ("", "FROM t GROUP BY k"),
        ("FILTER (WHERE n % 3 = 0)", "FROM t GROUP BY k"),
        ("", WINDOW.format(f"HOP(TABLE t, {SECONDS}, INTERVAL '20' SECOND)")),
        ("", WINDOW.format(f"SESSION(TABLE t PARTITION BY k, {SECONDS})")),
        ("OVER (PARTITION BY k ORDER BY ts)", "FROM t"),
        ("OVER (PARTITION BY k ORDER BY ts ROWS 3 PRECEDING)", "FROM t"),
    ],
)
@pytest.mark.parametrize("flags", [[], STREAMING + SMALL_STEPS], ids=["batch", "streaming"])
def test_aggregates_agree_with_built_in_ones(run, suffix, rest, flags):
    calls = ", ".join(call.format(suffix) for pair in AGGREGATES for call in pair)
    rows = [row[-6:] for row in values(run(f"SELECT {calls} {rest}", *flags, rows=events(200)))]
    assert len(rows) >= 4
    assert [row[0::2] for row in rows] == [row[1::2] for row in rows]


def test_distinct_and_an_empty_input(run):
    rows = [(0, s, 1) for s in "abab"]
    query = "SELECT chained(DISTINCT s), weighted_average(DISTINCT n, 2), highest(s) FROM t"
    assert values(run(query, rows=rows)) == [("ab", 1.0, "b")]
    assert values(run(query)) == [("", None, None)]


def test_a_subquery_gives_the_result_of_no_rows(run):
    query = "SELECT (SELECT chained(s) FROM t u WHERE u.k = t.k + 1) FROM t ORDER BY k"
    assert values(run(query, rows=[(1, "a", 0), (2, "b", 0)])) == [("b",), ("",)]


def test_aggregates_take_rows_back_with_or_without_retract(run):
    query = """SELECT weighted_average(k, CAST(c AS INT)), highest(CHR(97 + c % 26)),
        CHAR_LENGTH(chained(CAST(c AS STRING)))
        FROM (SELECT k, COUNT(*) AS c FROM t GROUP BY k)"""
    streamed = run(query, *STREAMING, *SMALL_STEPS, rows=events(200))
    assert len(streamed.rows) > 2
    assert folded(streamed) == values(run(query, rows=events(200)))


def test_aggregates_resume_from_a_checkpoint(run):
    query = """SELECT k, weighted_average(k, n), chained(s), highest(s) FROM t
        GROUP BY k, TUMBLE(ts, INTERVAL '1' HOUR)"""
    flags = [*STREAMING, "--checkpoint-dir", "state", "--set", "weir.step.size=1b"]
    first = run(query, *flags, "--set", "weir.step.limit=20", rows=events(40))
    assert (first.rows, "stopped at" in first.stderr) == ([], True)
    resumed = run(query, *flags, rows=events(40))
    assert "resum" in resumed.stderr
    assert sorted(values(resumed)) == sorted(values(run(query, rows=events(40))))


@pytest.mark.parametrize(
    ("call", "message"), [("chained(s)", "chained: too loud"), ("highest(s)", "'!' is no letter")]
)
def test_an_aggregate_that_fails_stops_the_job(run, call, message):
    result = run(f"SELECT {call} FROM t", rows=[(0, "a", 0), (0, "!", 0)])
    assert (result.status, result.stdout) == (1, "")
    assert message in result.stderr


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("SELECT described(TRUE)", "cannot take (BOOLEAN); it takes (STRING) or (DOUBLE)"),
        ("SELECT stairs(3000000000)", "cannot take (BIGINT); it takes (INT)"),
        ("SELECT calls(1)", "it takes ()"),
        ("SELECT series(1)", "is a table function"),
        ("SELECT * FROM TABLE(stairs(1))", "is no table function"),
        ("SELECT 1 FROM t WHERE highest(s) = 'a'", "is an aggregate function"),
        ("SELECT stairs(DISTINCT 1)", "is no aggregate function"),
        ("SELECT stairs(1), stairz(1)", "did you mean 'stairs'?"),
        ("SELECT bad_type('')", "in what it `takes`"),
        ("SELECT two_kinds()", "just one of"),
        ("SELECT no_state()", "`state_bytes` must be from 1 to 4096"),
    ],
)
def test_a_wrong_call_or_definition_is_refused_once(run, query, message):
    result = run(query)
    assert (result.status, result.stderr.count("error:")) == (2, 1), result.stderr
    assert message in result.stderr


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("'absent' LANGUAGE C USING '{}'", "does not define 'absent'"),
        ("'from_the_future' LANGUAGE C USING '{}'", "rebuild it"),
        ("'f' LANGUAGE C USING 'libm.so.6'", "cannot load the library: ./libm.so.6"),
        ("'com.example.F' LANGUAGE JAVA USING JAR 'f.jar'", "write it in C"),
    ],
)
def test_what_cannot_be_loaded_is_refused(weir, library, body, message):
    result = weir.run(f"CREATE FUNCTION f AS {body.format(library)}; SELECT f(1)")
    assert (result.status, result.stderr.count("error:")) == (2, 1), result.stderr
    assert message in result.stderr


def test_names_are_found_in_flinks_order(weir, library):
    body = f"AS 'described' LANGUAGE C USING '{library}'"
    result = weir.run(f"""CREATE FUNCTION upper {body};
        SELECT UPPER('a'), default_database.UPPER('a');
        CREATE TEMPORARY SYSTEM FUNCTION Lower {body};
        CREATE FUNCTION IF NOT EXISTS upper AS 'absent' LANGUAGE C USING 'absent.so';
        SHOW USER FUNCTIONS;
        SELECT LOWER('A');
        DROP TEMPORARY SYSTEM FUNCTION lower;
        DROP FUNCTION IF EXISTS absent;
        SELECT LOWER('A');""")
    assert values(result) == [("A", "text a"), ("lower",), ("upper",), ("text A",), ("a",)]


def test_two_functions_of_one_name_are_not_shared(weir, library):
    result = weir.run(f"""CREATE DATABASE other;
        CREATE FUNCTION f AS 'halved' LANGUAGE C USING '{library}';
        CREATE FUNCTION other.f AS 'narrowed' LANGUAGE C USING '{library}';
        CREATE VIEW v AS SELECT * FROM (VALUES (CAST(4 AS BIGINT)), (8)) v (n);
        SELECT SUM(f(n) + 0.5) FROM v UNION ALL SELECT SUM(other.f(n) + 0.5) FROM v""")
    assert sorted(values(result)) == [(7,), (13,)]
