"""Subqueries, grouping sets and set operations, where neither SQLite nor Flink can say what is
right: their refusals, their plans, and what Flink lacks."""

import pytest
from random_queries.compare import fold

STREAMING = "SET 'execution.runtime-mode' = 'streaming';"
BOTH_MODES = pytest.mark.parametrize("mode", ["", STREAMING], ids=["batch", "streaming"])
TABLES = """
CREATE VIEW staff (id, dept, pay) AS
  VALUES (1, 'eng', 120), (2, 'eng', 90), (3, 'eng', 95), (4, 'ops', 70), (5, NULL, 50);
CREATE VIEW depts (dept, budget) AS VALUES ('eng', 200), ('ops', 100), ('art', 10);
"""


def table_of(result):
    assert result.status == 0, result.stderr
    return sorted(fold(result.rows).elements(), key=repr)


@BOTH_MODES
@pytest.mark.parametrize(
    "query, expected",
    [
        (
            """SELECT d.dept, id FROM depts d LEFT JOIN LATERAL
               (SELECT id FROM staff WHERE dept = d.dept ORDER BY pay DESC LIMIT 2) ON TRUE""",
            [("art", None), ("eng", 1), ("eng", 3), ("ops", 4)],
        ),
        (
            "SELECT n FROM depts d, LATERAL (VALUES (budget), (budget + 1)) v (n) WHERE n < 100",
            [(10,), (11,)],
        ),
        (
            """SELECT (SELECT SUM(n) FROM UNNEST(ARRAY[budget, 1]) u (n)) FROM depts""",
            [(101,), (11,), (201,)],
        ),
        (
            """SELECT (SELECT CARDINALITY(COLLECT(id)) FROM staff s WHERE s.dept = d.dept)
               FROM depts d""",
            [(0,), (1,), (3,)],
        ),
        (
            """SELECT r.n FROM (SELECT CAST(ROW(budget) AS ROW<n INT>) AS r FROM depts)
               WHERE EXISTS (SELECT * FROM staff WHERE pay > r.n)""",
            [(10,), (100,)],
        ),
        (
            """SELECT (SELECT MAX(budget) FROM depts d WHERE d.dept = s.dept) AS most, COUNT(*)
               FROM staff s GROUP BY most""",
            [(100, 1), (200, 3), (None, 1)],
        ),
        (
            # Only the rows that ask for it must have a single one.
            """SELECT CASE WHEN budget < 150 THEN (SELECT id FROM staff s WHERE s.dept = d.dept) END
               FROM depts d""",
            [(4,), (None,), (None,)],
        ),
        (
            "SELECT GROUP_ID(), COUNT(*) FROM depts GROUP BY GROUPING SETS ((), ())",
            [(0, 3), (1, 3)],
        ),
        ("SELECT COUNT(*) FROM depts GROUP BY DISTINCT GROUPING SETS ((), ())", [(3,)]),
        ("VALUES (1, (SELECT MAX(pay) FROM staff)), (2, 0)", [(1, 120), (2, 0)]),
        (
            "SELECT SUM(budget) OVER w FROM depts WINDOW w AS (ORDER BY (SELECT -budget))",
            [(200,), (300,), (310,)],
        ),
        ("SELECT -0e0 IN (SELECT x * 0e0 FROM (VALUES 1, -1) t (x))", [(True,)]),
    ],
)
def test_answers(weir, mode, query, expected):
    assert table_of(weir.run(mode + TABLES + query)) == expected


@pytest.mark.parametrize("group_by", ["", "GROUP BY ROLLUP (dept)"])
def test_only_batch_mode_gives_a_total_of_no_rows(weir, group_by):
    query = f"{TABLES} SELECT COUNT(*), SUM(pay) FROM staff WHERE id > 9 {group_by}"
    assert table_of(weir.run(query)) == [(0, None)]
    assert table_of(weir.run(STREAMING + query)) == []


@BOTH_MODES
def test_a_scalar_subquery_of_several_rows_fails_the_job(weir, mode):
    query = "SELECT (SELECT id FROM staff s WHERE s.dept = d.dept) FROM depts d"
    result = weir.run(mode + TABLES + query)
    assert result.status == 1 and "a scalar subquery gives 3 rows" in result.stderr


@pytest.mark.parametrize(
    "query, message",
    [
        ("SELECT (SELECT * FROM depts)", "must give one column, not 2"),
        ("SELECT 1 IN (SELECT * FROM depts)", "gives 2 columns, but is compared with 1"),
        ("SELECT (1, 2) < SOME (SELECT id, pay FROM staff)", "only = SOME and <> ALL"),
        ("SELECT DATE '2024-01-01' IN (SELECT id FROM staff)", "cannot compare DATE with INT"),
        ("SELECT ARRAY(SELECT 1)", "ARRAY takes no query"),
        ("SELECT (SELECT SUM(budget) FROM staff) FROM depts", "only the columns of an outer"),
        ("SELECT (SELECT pay) FROM staff GROUP BY id", "'pay' is neither in GROUP BY"),
        ("SELECT * FROM depts d, (SELECT d.budget)", "unknown table or column 'd'"),
        (
            "CREATE VIEW v AS SELECT 1 AS n; SELECT (SELECT budge FROM v) FROM depts",
            "unknown column 'budge'",
        ),
        (
            "SELECT (1, 1, 1, 1, 1, 1, 1) NOT IN (SELECT 1, 2, 3, 4, 5, 6, 7)",
            "at most 6 columns",
        ),
        (
            "SELECT * FROM staff FULL JOIN depts ON EXISTS (SELECT 1 WHERE pay < budget)",
            "can read only one of its sides",
        ),
        (
            "SELECT * FROM staff RIGHT JOIN LATERAL (SELECT pay) ON TRUE",
            "goes with an inner or LEFT JOIN",
        ),
        (
            """SELECT (SELECT COUNT(*) FROM staff WHERE pay < r)
               FROM (SELECT RAND() AS r FROM depts)""",
            "'r' comes from the clock or by chance",
        ),
        (
            """SELECT * FROM staff LEFT JOIN depts
               ON dept = 'eng' AND EXISTS (SELECT 1 WHERE pay < budget)""",
            "more than one column 'dept'",
        ),
        ("SELECT GROUPING(pay) FROM staff GROUP BY id", "takes only keys of GROUP BY"),
        ("SELECT GROUPING(pay) FROM staff", "of a query with GROUP BY"),
        (f"SELECT 1 FROM staff GROUP BY CUBE (id{', id' * 12})", "more than 4096 grouping sets"),
        ("SELECT id FROM staff EXCEPT SELECT * FROM depts", "the number of columns is 2"),
    ],
)
def test_refusals(weir, query, message):
    result = weir.run(TABLES + query)
    assert result.status == 2 and message in result.stderr


def test_intersect_of_appended_rows_only_appends(weir):
    query = "SELECT dept FROM staff INTERSECT ALL SELECT dept FROM depts"
    result = weir.run(STREAMING + TABLES + query)
    assert sorted(result.lines) == ['{"dept":"eng"}', '{"dept":"ops"}']


def numbers(weir, count):
    weir.write("t.csv", "".join(f"{i},{'' if i % 3 == 0 else i % 1000}\n" for i in range(count)))
    return """CREATE TABLE t (n INT, m INT)
              WITH ('connector' = 'filesystem', 'path' = 't.csv', 'format' = 'csv');"""


def test_except_all_emits_only_the_copies_that_change(weir):
    query = "SELECT 1 FROM t EXCEPT ALL SELECT 2 FROM t"
    result = weir.run(STREAMING + numbers(weir, 200) + query, "--set", "weir.step.size=1b")
    assert len(result.lines) == 200


@BOTH_MODES
def test_not_in_compares_no_row_with_every_other(weir, mode):
    query = "SELECT n, m FROM t WHERE (n, m) NOT IN (SELECT n + 1, m FROM t)"
    plan = weir.run(mode + numbers(weir, 0) + query, command="explain").stdout
    assert "anti" in plan and "condition: n" not in plan and " OR " not in plan


def test_grouping_sets_read_their_input_once(weir):
    query = "SELECT COUNT(*) FROM t GROUP BY CUBE (n, m)"
    plan = weir.run(numbers(weir, 0) + query, command="explain").stdout
    assert plan.count("Scan") == 1
