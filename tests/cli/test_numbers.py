"""Where numbers differ from Flink's on purpose: a wrong one is never given."""

import random
from decimal import ROUND_DOWN, ROUND_HALF_UP, Context, Decimal

import pytest

INT_MAX = 2**31 - 1
BIGINT_MAX = 2**63 - 1
NINES = "9" * 38


def source(weir, columns, rows):
    weir.write("t.csv", "".join(f"{row}\n" for row in rows))
    return f"""
        CREATE TABLE t ({columns}) WITH (
          'connector' = 'filesystem', 'path' = 't.csv', 'format' = 'csv',
          'csv.null-literal' = 'NULL');
    """


def select(weir, kind, values, expression):
    query = f"SELECT CAST({expression} AS STRING) AS v FROM t"
    result = weir.run(source(weir, f"x {kind}", values) + query)
    return result, [row.get("v") for row in result.rows]


@pytest.mark.parametrize(
    ("kind", "expression", "good", "answer", "bad", "message"),
    [
        ("INT", "x + 1", INT_MAX - 1, INT_MAX, INT_MAX, f"{INT_MAX} + 1 overflows INT"),
        ("INT", "-2 - x", INT_MAX - 1, -INT_MAX - 1, INT_MAX, "overflows INT"),
        ("TINYINT", "x * x", 11, 121, 12, "12 * 12 overflows TINYINT"),
        ("BIGINT", "x * 2", -(2**62), -(2**63), 2**62, "overflows BIGINT"),
        ("BIGINT", "x / -1", -BIGINT_MAX, BIGINT_MAX, -BIGINT_MAX - 1, "overflows BIGINT"),
        ("SMALLINT", "-x", -32767, 32767, -32768, "-(-32768) overflows SMALLINT"),
        ("INT", "ABS(x)", -INT_MAX, INT_MAX, -INT_MAX - 1, "overflows INT"),
        ("INT", "7 / x", 2, 3, 0, "division by zero in 7 / 0"),
        ("INT", "MOD(7, x)", 2, 1, 0, "division by zero in 7 % 0"),
        ("DECIMAL(3, 1)", "1.0 / x", 2, "0.500000", 0, "division by zero"),
        ("DECIMAL(38, 0)", "x + 1", NINES[:-1] + "8", NINES, NINES, "overflows DECIMAL(38, 0)"),
        ("DECIMAL(38, 0)", "x * x", 10**18, 10**36, 10**19, "overflows DECIMAL(38, 0)"),
        ("TINYINT", "ROUND(x, -1)", 124, 120, 125, "ROUND(125, -1) overflows TINYINT"),
        ("BIGINT", "CAST(x AS INT)", INT_MAX, INT_MAX, INT_MAX + 1, "2147483648 does not fit INT"),
        ("DOUBLE", "CAST(x AS TINYINT)", -128.9, -128, -129, "does not fit TINYINT"),
        ("DOUBLE", "CAST(x AS BIGINT)", -(2**63), -(2**63), 2**63, "does not fit BIGINT"),
        ("DOUBLE", "CAST(x AS INT)", 0.5, 0, "NaN", "NaN does not fit INT"),
        ("DOUBLE", "CAST(x AS FLOAT)", 3e38, "3.0E38", 4e38, "does not fit FLOAT"),
        ("DOUBLE", "CAST(x AS DECIMAL(3, 1))", 99.94, 99.9, 99.95, "does not fit DECIMAL(3, 1)"),
        ("INT", "CAST(x AS DECIMAL(3, 1))", -99, -99.0, -100, "does not fit DECIMAL(3, 1)"),
        ("DECIMAL(12, 1)", "CAST(x AS INT)", f"{INT_MAX}.9", INT_MAX, 2**31, "does not fit INT"),
        ("STRING", "CAST(x AS INT)", 12, 12, "abc", "'abc' is not an INT"),
        ("INT", "CAST(ARRAY[x] AS ARRAY<TINYINT>)", 1, "[1]", 300, "does not fit ARRAY<TINYINT>"),
        ("INT", "RAND_INTEGER(x)", 1, 0, 0, "must be a positive INT"),
        ("INT", "ELEMENT(ARRAY_DISTINCT(ARRAY[1, x]))", 1, 1, 2, "at most one element"),
    ],
)
def test_a_row_without_a_true_result_is_set_aside(
    weir, kind, expression, good, answer, bad, message
):
    result, values = select(weir, kind, [good, bad, good], expression)
    assert result.status == 3
    assert values == [str(answer)] * 2
    assert len(result.rejects) == 1
    assert message in result.rejects[0]["error"]


@pytest.mark.parametrize(
    ("kind", "value", "expression", "answer"),
    [
        ("BIGINT", 2**40, "TRY_CAST(x AS INT)", None),
        ("BIGINT", -(2**63), "x % -1", "0"),
        ("DOUBLE", 1, "x / 0", "Infinity"),
        ("DOUBLE", 7.5, "x % 2", "1.5"),
        ("DOUBLE", "NaN", "ROUND(x, 2)", "NaN"),
        ("DOUBLE", 1.5e300, "TRUNCATE(x, -300)", "1.0E300"),
        ("DECIMAL(2, 2)", -0.25, "SIGN(x)", "-1.00"),
        ("STRING", 1.5, "x > 1", "TRUE"),
        ("STRING", "01", "x = 1", "TRUE"),
        ("INT", 0, "CASE WHEN x = 0 THEN 0 ELSE 1 / 0 END", "0"),
        ("INT", 3, "INTERVAL '1' DAY * 1.5 / x = INTERVAL '12' HOUR", "TRUE"),
    ],
)
def test_results_that_flink_wraps_or_refuses(weir, kind, value, expression, answer):
    result, values = select(weir, kind, [value], expression)
    assert (result.status, values) == (0, [answer])


def test_try_cast_does_not_hide_a_failure_in_its_argument(weir):
    result, values = select(weir, "INT", [0], "TRY_CAST(1 / x AS TINYINT)")
    assert (result.status, values) == (3, [])


def test_null_in_a_not_null_column_is_set_aside(weir):
    script = source(weir, "x INT", [1, "NULL"])
    script += "CREATE TABLE k (x INT NOT NULL) WITH ('connector' = 'print');"
    result = weir.run(script + "INSERT INTO k SELECT x FROM t")
    assert result.lines == ["+I[1]"]
    assert "column 'x' is NOT NULL" in result.rejects[0]["error"]


def test_doubles_round_as_the_decimals_they_print_as(weir):
    chance = random.Random(1)
    rows = []
    for _ in range(5000):
        digits = chance.randrange(10 ** chance.randint(1, 17)) * 10 + chance.choice([0, 5, 5, 9])
        scale = chance.randint(-3, 22)
        number = float(f"{chance.choice('+-')}{digits}e{-scale}")
        rows.append((number, scale - chance.randint(0, 3)))
    script = source(
        weir, "id INT, x DOUBLE, p INT", [f"{i},{x},{p}" for i, (x, p) in enumerate(rows)]
    )
    result = weir.run(script + "SELECT id, ROUND(x, p) AS near, TRUNCATE(x, p) AS cut FROM t")
    assert len(result.rows) == len(rows)
    for row in result.rows:
        number, places = rows[row["id"]]
        for name, mode in [("near", ROUND_HALF_UP), ("cut", ROUND_DOWN)]:
            unit = Decimal(1).scaleb(-places)
            expected = Decimal(repr(number)).quantize(unit, mode, Context(prec=60))
            assert float(row[name]) == float(expected), (number, places)


@pytest.mark.parametrize(
    ("kind", "largest"), [("INT", INT_MAX), ("BIGINT", BIGINT_MAX), ("DECIMAL(38, 0)", NINES)]
)
def test_only_the_final_sum_has_to_fit(weir, kind, largest):
    query = "SELECT k, CAST(SUM(x) AS STRING) AS total FROM t GROUP BY k"
    rows = [f"ann,{largest}"] * 3 + [f"ann,-{largest}"] * 2
    result = weir.run(source(weir, f"k STRING, x {kind}", rows) + query)
    assert result.rows == [{"k": "ann", "total": str(largest)}]

    result = weir.run(source(weir, f"k STRING, x {kind}", [*rows, "ann,1"]) + query)
    assert (result.status, result.stdout) == (1, "")
    assert f"SUM overflows {kind} for the key k = ann" in result.stderr


@pytest.mark.parametrize(
    ("kind", "values", "call", "answer"),
    [
        ("BIGINT", [BIGINT_MAX, BIGINT_MAX - 2], "AVG(x)", str(BIGINT_MAX - 1)),
        ("BIGINT", [BIGINT_MAX, BIGINT_MAX - 4], "VAR_POP(x)", "4"),
        ("DECIMAL(38, 0)", [10**37, 10**37 + 1], "VAR_POP(x)", "0.250000"),
        ("DOUBLE", [1.7e12, 1.7e12 + 1, 1.7e12 + 2], "VAR_SAMP(x)", "1.0"),
    ],
)
def test_aggregates_of_large_numbers_keep_their_digits(weir, kind, values, call, answer):
    result, shown = select(weir, kind, values, call)
    assert (result.status, shown) == (0, [answer])


def test_a_row_that_fails_in_one_aggregate_counts_in_none(weir):
    query = "SELECT COUNT(*) AS n, SUM(x) AS total, SUM(6 / x) AS parts FROM t"
    result = weir.run(source(weir, "x INT", [2, 0, 3]) + query)
    assert (result.status, result.rows) == (3, [{"n": 2, "total": 5, "parts": 5}])
    assert [reject["input"] for reject in result.rejects] == ["0"]
