"""Aggregates that keep values. Those of a changelog are those of the rows that it leaves."""

import json
import math
import random
import statistics
from collections import Counter

import pytest

TABLE = """
SET 'execution.runtime-mode' = 'streaming';
CREATE TABLE t (k INT, n INT, s STRING, x DOUBLE, ts TIMESTAMP(3),
                WATERMARK FOR ts AS ts - INTERVAL '1' HOUR)
WITH ('connector' = 'filesystem', 'path' = 't.jsonl', 'format' = 'debezium-json');
"""
STEPS = [["--set", f"weir.step.size={size}", "--threads", "3"] for size in ["1b", "2kb", "4mb"]]


def write_changes(weir, changes):
    """Each change is (1, row) or (-1, row)."""
    lines = (
        {"before": None, "after": row, "op": "c"}
        if sign > 0
        else {"before": row, "after": None, "op": "d"}
        for sign, row in changes
    )
    stamped = "".join(json.dumps(line) + "\n" for line in lines)
    weir.write("t.jsonl", stamped.replace('"k"', '"ts": "2024-01-01 00:00:00", "k"'))


def final_rows(result):
    assert result.status == 0, result.stderr
    rows = Counter()
    for row in result.rows:
        sign = -1 if row.pop("op", "+I")[0] == "-" else 1
        rows[json.dumps(row)] += sign
        assert rows[json.dumps(row)] >= 0
    return [json.loads(row) for row in rows.elements()]


def random_changes(rng):
    changes, rows = [], []
    for _ in range(300):
        if rows and rng.random() < 0.4:
            changes.append((-1, rows.pop(rng.randrange(len(rows)))))
            continue
        text = rng.choice(["a", "b", "", "a longer text than a short key", "a longer text too"])
        rows.append({"k": rng.randrange(3), "n": rng.choice([None, *range(-3, 9)]), "s": text})
        changes.append((1, rows[-1]))
    return changes


def values_left(changes, k, name):
    """A retraction takes out the oldest equal value."""
    values = []
    for sign, row in changes:
        if row["k"] == k:
            (values.append if sign > 0 else values.remove)(row[name])
    return values


@pytest.mark.threads
@pytest.mark.parametrize("flags", STEPS)
@pytest.mark.parametrize("seed", range(2))
def test_aggregates_that_keep_values(weir, seed, flags):
    changes = random_changes(random.Random(seed))
    write_changes(weir, changes)
    query = """
        SELECT k, FIRST_VALUE(n) AS head, LAST_VALUE(s) AS tail, LISTAGG(s) AS texts,
          LISTAGG(DISTINCT s) AS different, ARRAY_AGG(n) AS numbers, COLLECT(s) AS counts,
          MAX(ARRAY[s, 'z']) AS highest, PERCENTILE(n, 0.5) AS middle, JSON_ARRAYAGG(n) AS listed
        FROM t GROUP BY k"""
    rows = final_rows(weir.run(TABLE + query, *flags))
    assert len(rows) == 3
    for row in rows:
        numbers, texts = (values_left(changes, row["k"], name) for name in "ns")
        present = [n for n in numbers if n is not None]
        assert row == {
            "k": row["k"],
            "head": present[0],
            "tail": texts[-1],
            "texts": ",".join(texts),
            "different": ",".join(dict.fromkeys(texts)),
            "numbers": numbers,
            "counts": Counter(texts),
            "highest": [max(texts), "z"],
            "middle": statistics.median(present),
            "listed": json.dumps(present, separators=(",", ":")),
        }


@pytest.mark.parametrize("flags", STEPS[::2])
@pytest.mark.parametrize("passing", [[1e20], [1e300, 1e150], [1.7e308] * 2, ["NaN"], ["-Infinity"]])
def test_a_floating_point_sum_keeps_no_trace_of_what_was_taken_back(weir, flags, passing):
    kept = [0.1, 0.2, 0.7]
    changes = [(1, x) for x in [kept[0], *passing, *kept[1:]]] + [(-1, x) for x in passing]
    write_changes(weir, [(sign, {"k": 1, "x": x}) for sign, x in changes])
    query = "SELECT SUM(x) AS total, SUM(DISTINCT x) AS once, MAX(x) AS high FROM t"
    rows = final_rows(weir.run(TABLE + query, *flags))
    assert rows == [{"total": math.fsum(kept), "once": math.fsum(kept), "high": 0.7}]


@pytest.mark.parametrize("passing", [1e6, 1e20, "NaN"])
def test_nor_does_a_variance(weir, passing):
    changes = [(1, 1.5), (1, passing), (1, 2.25), (1, 4.0), (-1, passing)]
    write_changes(weir, [(sign, {"k": 1, "x": x}) for sign, x in changes])
    [row] = final_rows(weir.run(TABLE + "SELECT VAR_POP(x) AS v FROM t", *STEPS[0]))
    assert row["v"] == pytest.approx(statistics.pvariance([1.5, 2.25, 4.0]), rel=1e-12)


@pytest.mark.parametrize("window", ["HOP", "CUMULATE"])
def test_windows_of_a_changelog_close_with_what_is_left(weir, window):
    changes = random_changes(random.Random(7)) + [(1, {"k": 9}), (-1, {"k": 9})]
    write_changes(weir, changes)
    query = f"""
        SELECT k, COUNT(*) AS size, MIN(s) AS low, LISTAGG(s) AS texts
        FROM {window}(TABLE t, DESCRIPTOR(ts), INTERVAL '1' MINUTE, INTERVAL '2' MINUTE)
        GROUP BY window_start, window_end, k"""
    rows = weir.run(TABLE + query, *STEPS[1]).rows
    left = {k: values_left(changes[:-2], k, "s") for k in range(3)}
    assert sorted(rows, key=lambda row: row["k"]) == [
        {"k": k, "size": len(texts), "low": min(texts), "texts": ",".join(texts)}
        for k, texts in left.items()
        for _ in range(2)
    ]


@pytest.mark.parametrize("mode", ["batch", "streaming"])
@pytest.mark.parametrize("source", ["t", "SESSION(TABLE t, DESCRIPTOR(ts), INTERVAL '1' HOUR)"])
def test_distinct_counts_that_share_a_set(weir, mode, source):
    """There are more calls than one set has flags for, and numbers too large to pack."""
    rng = random.Random(1)
    numbers = [0, -1, 2**55 - 1, 2**55, -(2**55), -(2**55) - 1, 2**63 - 1, *range(700)]
    rows = [(rng.choice(numbers[: rng.choice([7, 707])]), rng.randrange(11)) for _ in range(3000)]
    minutes = [rng.randrange(600) for _ in rows]
    weir.write("t.csv", "".join(f"{n},{k},{m}\n" for (n, k), m in zip(rows, minutes, strict=True)))
    calls = [
        f"COUNT(DISTINCT {argument}) FILTER (WHERE k <= {k})"
        for argument in ["n", "CAST(n AS STRING)"]
        for k in range(11)
    ]
    group_by = "" if source == "t" else "GROUP BY window_start, window_end"
    script = f"""
        SET 'execution.runtime-mode' = '{mode}';
        CREATE TABLE t (n BIGINT, k INT, m INT, ts AS TO_TIMESTAMP_LTZ(m * 60, 0),
                        WATERMARK FOR ts AS ts - INTERVAL '1' DAY)
        WITH ('connector' = 'filesystem', 'path' = 't.csv', 'format' = 'csv');
        SELECT {", ".join(calls)} FROM {source} {group_by}
    """
    [row] = final_rows(weir.run(script, *STEPS[1]))
    assert list(row.values()) == [len({n for n, k in rows if k <= most}) for most in range(11)] * 2


@pytest.mark.parametrize("kind", ["BIGINT", "DOUBLE", "DECIMAL(12, 2)"])
def test_extremes_are_right_after_every_change(weir, kind):
    """Enough values that most are not kept in order, which then leave from both ends."""
    draw = random.Random(kind)
    live, changes = [], []
    for leaving in [None, "any", "ends", None, "ends", "ends", "ends"]:
        for _ in range(600):
            if not leaving or len(live) < 2 or draw.random() < 0.2:
                live.append(draw.randrange(-2000, 2000))
                changes.append((1, live[-1]))
            else:
                gone = draw.choice(live if leaving == "any" else [min(live), max(live)])
                live.remove(gone)
                changes.append((-1, gone))
    write_changes(weir, [(sign, {"n": n, "ts": "2026-01-01 00:00:00"}) for sign, n in changes])
    query = f"SELECT MIN(v) AS low, MAX(v) AS high FROM (SELECT CAST(n AS {kind}) AS v FROM t)"
    result = weir.run(TABLE + query, *STEPS[0])

    expected = []
    live = []
    for sign, n in changes:
        (live.append if sign > 0 else live.remove)(n)
        if expected[-1:] != [(min(live), max(live))]:
            expected.append((min(live), max(live)))
    shown = [(row["low"], row["high"]) for row in result.rows if row["op"] in ("+I", "+U")]
    assert shown == expected


@pytest.mark.parametrize("mode", ["batch", "streaming"])
def test_best_values_do_not_depend_on_which_worker_saw_them(weir, mode):
    draw = random.Random(1)
    rows = [(draw.randrange(7), "é" * draw.randrange(20) + str(n), n % 11) for n in range(9000)]
    weir.write("t.csv", "".join(f"{k},{s},{d}\n" for k, s, d in rows))
    result = weir.run(
        f"""SET 'execution.runtime-mode' = '{mode}';
        SET 'weir.step.chunk-size' = '700b';
        CREATE TABLE t (k INT, s STRING, d INT)
        WITH ('connector' = 'filesystem', 'path' = 't.csv', 'format' = 'csv');
        SELECT k, MIN(s) AS low, MAX(s) FILTER (WHERE d > 5) AS high, FIRST_VALUE(s) AS earliest,
          LAST_VALUE(s) AS latest, COUNT(1 / d) AS n FROM t GROUP BY k""",
        "--threads",
        "3",
    )
    assert len(result.rejects) == sum(d == 0 for _, _, d in rows)
    found = {row["k"]: list(row.values())[-5:] for row in result.rows}
    for key in range(7):
        texts = [s for k, s, d in rows if k == key and d]
        high = max(s for k, s, d in rows if k == key and d > 5)
        assert found[key] == [min(texts), high, texts[0], texts[-1], len(texts)]


@pytest.mark.parametrize(("kind", "large"), [("INT", 2**31 - 1), ("BIGINT", 2**63 - 1)])
def test_a_part_of_a_sum_may_leave_its_type(weir, kind, large):
    rows = ", ".join(f"({x}, {x * large})" for x in [1, 1, -1, -1])
    table = f"(SELECT x, CAST(n AS {kind}) n FROM (VALUES {rows}) v (x, n))"
    result = weir.run(f"SELECT COUNT(DISTINCT x) c, SUM(n) s FROM {table}")
    assert result.rows == [{"c": 2, "s": 0}], result.stderr
    result = weir.run(f"SELECT COUNT(DISTINCT x) c, SUM(ABS(n)) s FROM {table}")
    assert result.status == 1 and f"SUM overflows {kind};" in result.stderr


@pytest.mark.parametrize("sets", ["ROLLUP (a, b + 1)", "CUBE (a, b)", "a, ROLLUP (b)"])
@pytest.mark.parametrize("condition", ["TRUE", "n < 0"])
def test_sets_made_from_the_finest_groups_are_those_made_from_rows(weir, sets, condition):
    rows = ", ".join(f"(NULLIF({n % 3}, 0), {n % 2}, {n}, 'w{n}')" for n in range(20))
    calls = "COUNT(*) c, SUM(n) FILTER (WHERE n > 9) s, MIN(w) w, MAX(n * 0.5) m"
    rest = f"FROM (VALUES {rows}) v (a, b, n, w) WHERE {condition} GROUP BY {sets}"
    rolled_up, from_rows = (
        f"SELECT a, g, c, s, w, m FROM (SELECT a, GROUPING(a) g, {calls}{more} {rest})"
        for more in ("", ", AVG(n)")
    )
    plans = [weir.run(query, command="explain").stdout for query in (rolled_up, from_rows)]
    assert [plan.count("Aggregate") for plan in plans] == [2, 1]
    assert sorted(weir.run(rolled_up).lines) == sorted(weir.run(from_rows).lines)
