"""A job at each limit of docs/limits.md runs, and one just past it is refused, both under caps."""

import pytest
from sizes import (
    SHAPES,
    clean,
    grok,
    hopping,
    listed,
    nested_json,
    query,
    run_capped,
    script,
    select,
    stage,
    wide_csv,
)
from tables import files

pytestmark = pytest.mark.release

MIB = 1 << 20
REFUSED, FAILED, SET_ASIDE = 2, 1, 3


def nest(opening, inner, closing, depth):
    return opening * depth + inner + closing * depth


def config(weir, text):
    weir.write("job.yml", text)
    weir.write("in", "{}\n")
    return ["clean", "job.yml", "in"]


def added(weir, value):
    return config(
        weir, f"decoder: {{}}\nfilters: [{{type: add, params: {{fields: {{a: {value}}}}}}}]"
    )


def options(weir, count):
    more = {f"properties.x{i}": "1" for i in range(count - 3)}
    return script(weir, files("t", "n INT", "in", options=more) + "SELECT 1")


def partitioned(weir, key_count, value):
    keys = f" PARTITIONED BY ({listed('k#', key_count)}) WITH"
    sink = files("o", f"n INT, {listed('k# STRING', key_count)}", "out").replace(" WITH", keys)
    return script(
        weir, f"{sink} INSERT INTO o SELECT 1, {listed(repr(value), key_count)}; SELECT 1"
    )


def matching(weir, pattern, measure="A0.n", rows=1):
    weir.write("in", "1,2024-01-31 09:00:00\n" * rows + "0,2024-01-31 09:00:01\n")
    source = files("t", "n INT, ts TIMESTAMP(3), WATERMARK FOR ts AS ts", "in")
    rule = f"ORDER BY ts MEASURES {measure} AS m AFTER MATCH SKIP TO NEXT ROW PATTERN ({pattern})"
    text = f"SELECT COUNT(*) FROM t MATCH_RECOGNIZE ({rule} DEFINE A0 AS n = 1)"
    return script(weir, source + text)


def grouped(weir, set_count):
    sets = f"CUBE ({listed('n + #', 12)})" + ", (n)" * (set_count - 2**12)
    return script(weir, f"SELECT COUNT(*) FROM (VALUES 1) t (n) GROUP BY GROUPING SETS ({sets})")


def repeated_terms(weir, thousands):
    """Each use of a view counts its terms again."""
    view = f"CREATE VIEW v AS SELECT n FROM t WHERE n IN ({listed('#', 10 * thousands - 10)});"
    return query(weir, view + listed("TABLE v", 100, " UNION ALL "))


def many_tokens(weir, hundreds):
    return script(weir, f"SELECT 1 IN ({listed(nest('(', '1', ')', 49), hundreds)})")


def not_in(weir, count):
    left, right = listed("n + #", count), listed("n * #", count)
    return query(weir, f"SELECT COUNT(*) FROM t WHERE ({left}) NOT IN (SELECT {right} FROM t)")


def partial_matches(weir, count):
    """Each row begins one. Their cost is the square of their number, so the limit is lowered."""
    return [*matching(weir, "A0+ B", rows=count), "--set", "weir.limit.partial-matches=1000"]


def regex(weir, pattern):
    return query(weir, f"SELECT REGEXP(s, '{pattern}') FROM t")


# By name: the most that is allowed, a job of a given size, and what one more gets.
LIMITS = {
    "csv record": (
        16 * MIB,
        lambda w, n: select(w, "s STRING", "x" * n, what="CHAR_LENGTH(s)"),
        SET_ASIDE,
        "longer than 16777216 bytes",
    ),
    "cleaner line": (
        16 * MIB,
        lambda w, n: grok(w, "^%{INT:n}", "1".ljust(n)),
        SET_ASIDE,
        "longer than 16777216 bytes",
    ),
    "json depth": (
        512,
        lambda w, n: select(w, "a STRING", nested_json(n), "json"),
        SET_ASIDE,
        "512 deep",
    ),
    "cleaner json depth": (512, lambda w, n: clean(w, [], nested_json(n)), SET_ASIDE, "512 deep"),
    "text result": (
        16 * MIB,
        lambda w, n: select(w, "n INT", str(n), what="CHAR_LENGTH(REPEAT('x', n))"),
        SET_ASIDE,
        "longer than 16 MiB",
    ),
    "folder name": (
        255,
        lambda w, n: partitioned(w, 1, "x" * (n - len("k0="))),
        SET_ASIDE,
        "too long for the name of a folder",
    ),
    "partial matches": (1000, partial_matches, FAILED, "partial-matches"),
    "script": (16 * MIB, lambda w, n: script(w, "SELECT 1".ljust(n)), REFUSED, "limit of 16 MiB"),
    "nested expressions": (
        512,
        lambda w, n: query(w, f"SELECT {nest('ABS(', 'n', ')', n - 2)} FROM t"),
        REFUSED,
        "512 deep",
    ),
    "nested types": (
        512,
        lambda w, n: query(w, f"SELECT CAST(NULL AS {nest('ARRAY<', 'INT', '>', n - 3)})"),
        REFUSED,
        "512 deep",
    ),
    "nested queries": (
        512,
        lambda w, n: query(w, nest("SELECT n + 1 AS n FROM (", "SELECT n FROM t", ")", n - 2)),
        REFUSED,
        "512 deep",
    ),
    "columns": (10_000, wide_csv, REFUSED, "more than 10000 columns"),
    "tables": (
        10_000,
        lambda w, n: script(w, listed(files("t#", "n INT", "in"), n, "") + "SELECT 1"),
        REFUSED,
        "more than 10000 tables",
    ),
    "options": (10_000, options, REFUSED, "more than 10000 options"),
    "queries": (
        20_000,
        lambda w, n: script(w, listed("SELECT #", n - 1, " UNION ALL ")),
        REFUSED,
        "20000 queries",
    ),
    "tokens": (19_999, many_tokens, REFUSED, "2000000 words"),
    "terms": (1999, repeated_terms, REFUSED, "2000000 terms"),
    "grouping sets": (4096, grouped, REFUSED, "4096 grouping sets"),
    "columns of not in": (6, not_in, REFUSED, "6 columns"),
    "partition columns": (16, lambda w, n: partitioned(w, n, "x"), REFUSED, "more than 16 columns"),
    "windows of a row": (100_000, hopping, REFUSED, "weir.limit.windows-per-row"),
    "pattern variables": (
        64,
        lambda w, n: matching(w, listed("A#", n, " ")),
        REFUSED,
        "64 variables",
    ),
    "pattern parts": (200, lambda w, n: matching(w, "A0 " * n), REFUSED, "200 parts"),
    "pattern offset": (
        1000,
        lambda w, n: matching(w, "A0+ B", f"LAST(A0.n, {n})"),
        REFUSED,
        "0 to 1000",
    ),
    "regex depth": (200, lambda w, n: regex(w, nest("(?:", "w", ")", n)), REFUSED, "200 deep"),
    "time pattern": (
        1024,
        lambda w, n: query(w, f"SELECT DATE_FORMAT(NOW(), '{'-' * n}')"),
        REFUSED,
        "1024 bytes",
    ),
    "config": (
        16 * MIB,
        lambda w, n: config(w, "decoder: {}\n#".ljust(n)),
        REFUSED,
        "limit of 16 MiB",
    ),
    "config depth": (100, lambda w, n: added(w, nest("[", "1", "]", n - 5)), REFUSED, "100 deep"),
    "config values": (
        10**6,
        lambda w, n: added(w, f"[{listed('1', n - 14, ',')}]"),
        REFUSED,
        "1000000 values",
    ),
    "eval depth": (
        200,
        lambda w, n: clean(w, stage("eval", field="b", expr=nest("(", "a", ")", n - 1))),
        REFUSED,
        "200 deep",
    ),
    "eval chain": (
        1000,
        lambda w, n: clean(w, stage("eval", field="b", expr="a" + " + a" * n)),
        REFUSED,
        "1000 operators",
    ),
    "condition depth": (
        200,
        lambda w, n: clean(w, stage("bool", conditions=nest("(", "a = 1", ")", n))),
        REFUSED,
        "200 deep",
    ),
    "grok depth": (
        200,
        lambda w, n: grok(w, nest("(?:", "a", ")", n - 1), "a\n"),
        REFUSED,
        "200 deep",
    ),
    "grok captures": (
        1000,
        lambda w, n: grok(w, listed("(?<f#>a)", n, ""), "a" * n),
        REFUSED,
        "1000 captures",
    ),
}


@pytest.mark.parametrize("name", LIMITS)
def test_a_job_may_reach_a_limit_and_not_pass_it(weir, name):
    most, shape, status, message = LIMITS[name]
    at = run_capped(weir, shape(weir, most))
    assert at.status == 0 and at.stdout, at.stderr
    past = run_capped(weir, shape(weir, most + 1))
    assert past.status == status and message in past.stderr, past.stderr


FULL = 16 * MIB - 100
FAR_PAST = {
    "parentheses": (lambda w: script(w, "SELECT " + "(" * FULL), REFUSED),
    "terms": (lambda w: script(w, f"SELECT 1 IN ({'1,' * (FULL // 2)}1)"), REFUSED),
    "errors": (lambda w: script(w, "x;" * (FULL // 2)), REFUSED),
    "endless script": (lambda w: ["run", "/dev/zero"], REFUSED),
    "config values": (lambda w: config(w, f"a: [{'1,' * (FULL // 2)}1]"), REFUSED),
    "config depth": (lambda w: config(w, "[" * FULL), REFUSED),
    "config aliases": (
        lambda w: config(
            w, "a0: &a0 [1]\n" + "".join(f"a{i + 1}: &a{i + 1} [*a{i}, *a{i}]\n" for i in range(60))
        ),
        REFUSED,
    ),
    "config errors": (
        lambda w: config(w, "decoder: {}\n" + listed("x#: 1\n", 100_000, "")),
        REFUSED,
    ),
    "grok definitions": (
        lambda w: grok(
            w, "%{P60}", "a", P0="a", **{f"P{i + 1}": f"%{{P{i}}}%{{P{i}}}" for i in range(60)}
        ),
        REFUSED,
    ),
    "regex size": (lambda w: regex(w, "(a|b)" * 10**6), REFUSED),
    "regex work": (
        lambda w: select(w, "s STRING", "a" * 100 + "!", what="REGEXP(s, '^(a+)+$')"),
        SET_ASIDE,
    ),
    "json depth": (lambda w: select(w, "a STRING", "[" * FULL, "json"), SET_ASIDE),
    "csv fields": (lambda w: select(w, "a INT, b INT", "1," * (FULL // 2)), SET_ASIDE),
    "text result": (
        lambda w: script(w, "SELECT REPEAT(REPEAT('x', 10000000), 2000000000)"),
        SET_ASIDE,
    ),
    "memory": (
        lambda w: [
            *query(w, "SELECT LISTAGG(REPEAT(s, 1000000)) FROM t"),
            "--set",
            "weir.memory.budget=64mb",
        ],
        FAILED,
    ),
}


@pytest.mark.parametrize("name", FAR_PAST)
def test_what_is_far_past_a_limit_costs_no_more(weir, name):
    shape, status = FAR_PAST[name]
    past = run_capped(weir, shape(weir))
    assert past.status == status and "out of memory" not in past.stderr, past.stderr[:1000]
    assert past.peak_bytes < 512 * MIB


@pytest.mark.parametrize("name", ["columns in USING", "named windows", "outer columns"])
def test_each_column_of_the_widest_row_may_be_used(weir, name):
    _, shape = SHAPES[name]
    cost = run_capped(weir, shape(weir, 10_000))
    assert cost.status == 0, cost.stderr
