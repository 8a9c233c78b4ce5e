"""Jobs that are large in one way each, and a run of them under caps on memory and time.

Each shape takes a size, writes its input, and returns weir's arguments. Its job prints one line at
least, and sets nothing aside."""

import json
import os
import re
import resource
import subprocess
from dataclasses import dataclass

from tables import files

MEMORY_CAP_BYTES = 2 << 30
CPU_CAP_SECONDS = 20
ROW_COUNT = 200


@dataclass
class Cost:
    status: int
    stdout: str
    stderr: str
    cpu_seconds: float
    peak_bytes: int


def run_capped(weir, arguments):
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_CAP_BYTES, MEMORY_CAP_BYTES))
        resource.setrlimit(resource.RLIMIT_CPU, (CPU_CAP_SECONDS, CPU_CAP_SECONDS))
        resource.setrlimit(resource.RLIMIT_NOFILE, (256, 256))

    out, err, times = (weir.folder / name for name in ("stdout", "stderr", "times"))
    measure = [weir.program.parent / "bench" / "measure", times]
    with out.open("wb") as stdout, err.open("wb") as stderr:
        status = subprocess.call(
            [*measure, weir.program, *arguments, "--threads", "2"],
            cwd=weir.folder,
            stdin=subprocess.DEVNULL,
            stdout=stdout,
            stderr=stderr,
            preexec_fn=cap,
            env={**os.environ, "TZ": "UTC"},
        )
    _, cpu_seconds, peak_kib = map(float, times.read_text().split())
    return Cost(status, out.read_text(), err.read_text(), cpu_seconds, int(peak_kib) << 10)


def listed(template, count, separator=", "):
    """The template, with each number below `count` for its #."""
    return separator.join(template.replace("#", str(i)) for i in range(count))


def script(weir, text):
    weir.write("job.sql", text)
    return ["run", "job.sql"]


def query(weir, text):
    """The table `t` is there for it."""
    weir.write("t.csv", listed("#,w#\n", ROW_COUNT, ""))
    return script(weir, files("t", "n INT, s STRING", "t.csv") + text)


def select(weir, columns, content, form="csv", what="*", rest=""):
    weir.write("in", content)
    return script(weir, files("t", columns, "in", form) + f"SELECT {what} FROM t {rest}")


def clean(weir, filters, content='{"a":1,"s":"x"}\n' * ROW_COUNT, decoder=None):
    weir.write("job.yml", json.dumps({"decoder": decoder or {"type": "json"}, "filters": filters}))
    weir.write("in", content)
    return ["clean", "job.yml", "in"]


def stage(kind, **params):
    return [{"type": kind, "params": params}]


def grok(weir, entry, line, **patterns):
    return clean(weir, [], line, {"type": "grok", "grok_entry": entry, "grok_patterns": patterns})


def wide_csv(weir, n, what="*", rest=""):
    names = ",".join(f"c{i}" for i in reversed(range(n)))
    return select(
        weir, listed("c# INT", n), f"{names}\n" + f"{listed('#', n, ',')}\n" * 20, "csv", what, rest
    )


def wide_plan(text, kind="INT"):
    """The shape that only plans `text`, over a table `t` of n columns c0, c1 and so on. What the
    text has in braces is listed for each column, with commas or with what follows a bar."""

    def shape(weir, n):
        def written_out(found):
            template, _, separator = found[1].partition("|")
            return listed(template, n, separator or ", ")

        weir.write("in", "")
        table = files("t", listed(f"c# {kind}", n), "in")
        weir.write("job.sql", table + re.sub(r"{(.*?)}", written_out, text))
        return ["explain", "job.sql"]

    return shape


def wide_object(n):
    return json.dumps({f"c{i}": i for i in reversed(range(n))}) + "\n"


def many_files(weir, n):
    for i in range(n):
        weir.write(f"in/{i % 50}/{i}.csv", f"n\n{i}\n")
    return script(weir, files("t", "n INT", "in") + "SELECT SUM(n) FROM t")


def many_wide_files(weir, n):
    for i in range(100):
        weir.write(f"in/{i}", f"{listed('C#', n, ';')}\n{listed('#', n, ';')}\n")
    return script(weir, files("t", listed("c# INT", n), "in") + "SELECT SUM(c0) FROM t")


def many_partitions(weir, n):
    weir.write("in", listed("#,#\n", n, ""))
    sink = files("o", "k INT, n INT", "out").replace(" WITH", " PARTITIONED BY (k) WITH")
    text = files("t", "k INT, n INT", "in") + sink + "INSERT INTO o SELECT * FROM t; SELECT 1"
    return script(weir, text)


def many_inserts(weir, n):
    sink = "CREATE TABLE o (n INT) WITH ('connector' = 'print');"
    inserts = listed("INSERT INTO o SELECT n FROM t WHERE n = #;", n, "\n")
    return query(weir, f"{sink} EXECUTE STATEMENT SET BEGIN {inserts} END")


def chain_of_views(weir, n):
    views = "".join(f"CREATE VIEW v{i + 1} AS SELECT n + 1 AS n FROM v{i};\n" for i in range(n))
    return query(weir, f"CREATE VIEW v0 AS SELECT n FROM t; {views} SELECT * FROM v{n}")


def hopping(weir, n):
    columns = "ts TIMESTAMP(3), WATERMARK FOR ts AS ts"
    weir.write("in", "2024-01-31 09:00:00\n")
    hop = f"HOP(TABLE t, DESCRIPTOR(ts), INTERVAL '1' SECOND, INTERVAL '{n}' SECOND(6))"
    text = f"SELECT COUNT(*) FROM TABLE({hop}) GROUP BY window_start, window_end"
    return script(weir, files("t", columns, "in") + text)


def nested_json(n):
    return '{"a":' * n + "1" + "}" * n + "\n"


def record(text):
    return json.dumps({"s": text}) + "\n"


STREAMING = "SET 'execution.runtime-mode' = 'streaming';"
PRINTED = "WITH ('connector' = 'print')"
WIDE_PLANS = {
    "aliases": "SELECT {c# + 1 AS d#} FROM t GROUP BY {d#} HAVING {d# > 0| AND } ORDER BY {d#}",
    "equal names": "SELECT {c0} FROM t",
    "columns in USING": "SELECT c0 FROM t JOIN t u USING ({c#})",
    "columns in WHERE": STREAMING + "SELECT t.c0 FROM t, t u WHERE {t.c# = u.c#| AND }",
    "parts that can fail": "SELECT t.c0 FROM t, t u, t v WHERE {t.c# + 1 > v.c#| AND }",
    "keys under OR": "SELECT 1 FROM t JOIN t u ON {t.c# = u.c#| AND } OR {u.c# = t.c#| AND }",
    "outer columns": "SELECT (SELECT COUNT(*) FROM t u WHERE {u.c# = t.c#| AND }) FROM t",
    "columns in IN": "SELECT c0 FROM t WHERE ({c#}) IN (SELECT * FROM t)",
    "columns in EXCEPT": "SELECT * FROM t EXCEPT SELECT * FROM t WHERE c0 > 0",
    "fields that are read": "SELECT {r.f#} FROM (SELECT CAST(ROW({c#}) AS ROW<{f# INT}>) r FROM t)",
    "measures": "SELECT * FROM t MATCH_RECOGNIZE "
    "(ORDER BY c0 MEASURES {a.c# AS m#} PATTERN (a) DEFINE a AS {c# > 0| AND })",
    "named windows": "SELECT {SUM(c#) OVER w#} FROM t WINDOW {w# AS (ORDER BY c0)}",
    "inserted columns": f"CREATE TABLE o ({{c# INT}}, PRIMARY KEY ({{c#}}) NOT ENFORCED) {PRINTED};"
    "INSERT INTO o ({c#}) SELECT * FROM t",
    "created columns": f"CREATE TABLE o ({{c#}}) {PRINTED} AS SELECT * FROM t",
    "altered columns": "CREATE TABLE u LIKE t; ALTER TABLE u MODIFY ({c# BIGINT FIRST});"
    "ALTER TABLE u DROP ({c#}); ALTER TABLE u ADD ({d# INT}); TABLE u",
    "altered options": "CREATE TABLE u (n INT) WITH ({'k#' = ''});"
    "ALTER TABLE u SET ({'k#' = 'v'}); ALTER TABLE u RESET ({'k#'}); SELECT 1",
    "temporal keys": "CREATE TABLE u (PRIMARY KEY ({c#}) NOT ENFORCED) LIKE t;"
    "ALTER TABLE u MODIFY c0 TIMESTAMP(3); ALTER TABLE u ADD WATERMARK FOR c0 AS c0;"
    "SELECT 1 FROM u JOIN u FOR SYSTEM_TIME AS OF u.c0 v ON {u.c# = v.c#| AND }",
    "dropped views": "{CREATE VIEW v# AS SELECT 1; DROP VIEW v#;| } SELECT 1",
}

# By name: the usual size, and the shape. Ten times that size is within the limits.
SHAPES = {
    **{name: (1000, wide_plan(text)) for name, text in WIDE_PLANS.items()},
    "named queries": (900, wide_plan("WITH {w# AS (VALUES (#))} {TABLE w#| UNION ALL }")),
    "time bounds": (
        1000,
        wide_plan("SELECT 1 FROM t JOIN t u ON {t.c# < u.c#| AND }", "TIMESTAMP(3)"),
    ),
    "csv columns": (1000, wide_csv),
    "json columns": (
        1000,
        lambda w, n: select(w, listed("c# INT", n), wide_object(n) * 20, "json"),
    ),
    "json keys that are not read": (
        10**5,
        lambda w, n: select(w, "c0 INT", wide_object(n // 2), "json"),
    ),
    "map entries": (
        10**4,
        lambda w, n: select(w, "m MAP<STRING, INT>", f'{{"m":{wide_object(n)[:-1]}}}\n', "json"),
    ),
    "row fields": (
        1000,
        lambda w, n: select(
            w, f"m ROW<{listed('c# INT', n)}>", f'{{"m":{wide_object(n)[:-1]}}}\n' * 20, "json"
        ),
    ),
    "array elements": (
        10**5,
        lambda w, n: select(
            w,
            "a ARRAY<INT>",
            listed("#", n, ";"),
            what="CARDINALITY(ARRAY_SORT(ARRAY_DISTINCT(a)))",
        ),
    ),
    "named columns": (1000, lambda w, n: wide_csv(w, n, listed("c# + 1 AS d#", n))),
    "aggregates": (1000, lambda w, n: wide_csv(w, n, listed("SUM(c#)", n))),
    "distinct aggregates": (1000, lambda w, n: wide_csv(w, n, listed("COUNT(DISTINCT c#)", n))),
    "group keys": (
        1000,
        lambda w, n: wide_csv(w, n, listed("c#", n), "GROUP BY " + listed("c#", n)),
    ),
    "sort keys": (1000, lambda w, n: wide_csv(w, n, "*", "ORDER BY " + listed("c#", n))),
    "window calls": (1000, lambda w, n: wide_csv(w, n, listed("SUM(c#) OVER (ORDER BY c0)", n))),
    "joined columns": (
        1000,
        lambda w, n: wide_csv(w, n, "t.*", "JOIN t u ON " + listed("t.c# = u.c#", n, " AND ")),
    ),
    "explained columns": (1000, lambda w, n: ["explain", wide_csv(w, n, listed("SUM(c#)", n))[1]]),
    "checkpointed columns": (
        1000,
        lambda w, n: [*wide_csv(w, n, listed("MAX(c#)", n)), "--checkpoint-dir", f"state-{n}"],
    ),
    "wide files": (100, many_wide_files),
    "csv field": (10**6, lambda w, n: select(w, "s STRING", "x" * n)),
    "quoted csv field": (
        10**6,
        lambda w, n: select(w, "s STRING", '"' + 'x,""\n' * (n // 5) + '"'),
    ),
    "json string": (10**6, lambda w, n: select(w, "s STRING", record("é\n" * (n // 8)), "json")),
    "json depth": (50, lambda w, n: select(w, "a STRING", nested_json(n) * 2000, "json")),
    "blank lines": (10**6, lambda w, n: select(w, "n INT", "\r\n" * n + "1")),
    "files": (1000, many_files),
    "partitions": (200, many_partitions),
    "tables": (
        999,
        lambda w, n: query(w, listed(files("t#", "n INT", "t.csv"), n, "") + "SELECT 1"),
    ),
    "statements": (200, lambda w, n: query(w, listed("SELECT MAX(n) + # FROM t;", n, "\n"))),
    "settings": (
        1000,
        lambda w, n: query(w, listed("SET 'pipeline.x#' = '1';", n, "\n") + "SELECT 1"),
    ),
    "inserts": (100, many_inserts),
    "views": (25, chain_of_views),
    "comments": (10**5, lambda w, n: query(w, "-- a remark\n" * n + "SELECT 1")),
    "values": (
        10**4,
        lambda w, n: query(w, f"SELECT COUNT(b) FROM (VALUES {listed('(#, 1.#)', n)}) v(a, b)"),
    ),
    "in list": (10**4, lambda w, n: query(w, f"SELECT n FROM t WHERE n IN ({listed('#', n)})")),
    "in list of text": (
        10**4,
        lambda w, n: query(w, "SELECT n FROM t WHERE s IN (" + listed("'w#'", n) + ")"),
    ),
    "in list of rows": (
        1000,
        lambda w, n: query(w, "SELECT n FROM t WHERE (n, s) IN (" + listed("(#, 'w#')", n) + ")"),
    ),
    "or terms": (
        1000,
        lambda w, n: query(w, "SELECT n FROM t WHERE " + listed("n + # = 9", n, " OR ")),
    ),
    "and terms": (
        1000,
        lambda w, n: query(w, "SELECT n FROM t WHERE " + listed("n <> -#", n, " AND ")),
    ),
    "like terms": (
        1000,
        lambda w, n: query(w, "SELECT n FROM t WHERE " + listed("s LIKE '%w#_'", n, " OR ")),
    ),
    "case branches": (
        1000,
        lambda w, n: query(w, f"SELECT CASE n {listed('WHEN # THEN -#', n, ' ')} END FROM t"),
    ),
    "arguments": (
        1000,
        lambda w, n: query(
            w, f"SELECT CONCAT({listed('s', n)}), COALESCE({listed('n + #', n)}) FROM t"
        ),
    ),
    "expression depth": (50, lambda w, n: query(w, f"SELECT {'ABS(' * n}n{')' * n} FROM t")),
    "unions": (200, lambda w, n: query(w, listed("SELECT n FROM t WHERE n = #", n, " UNION ALL "))),
    "joins": (
        10,
        lambda w, n: query(w, "SELECT t.n FROM t " + listed("JOIN t t# ON t#.n = t.n", n, " ")),
    ),
    "subqueries": (10, lambda w, n: query(w, "SELECT " + listed("(SELECT MAX(n + #) FROM t)", n))),
    "windows of a row": (10**4, hopping),
    "text functions": (
        10**5,
        lambda w, n: select(
            w,
            "s STRING",
            "ab " * n,
            what="s LIKE '%a%b%a%c', REGEXP_REPLACE(s, 'a+', 'x'), REPLACE(s, 'b', 'cc'), "
            "SPLIT_INDEX(s, ' ', 9), INITCAP(s)",
        ),
    ),
    "filters": (
        1000,
        lambda w, n: clean(w, [stage("add", fields={f"f{i}": i})[0] for i in range(n)]),
    ),
    "renames": (
        1000,
        lambda w, n: clean(
            w, stage("rename", fields={f"c{i}": f"d{i}" for i in range(n)}), wide_object(n) * 20
        ),
    ),
    "kept fields": (
        1000,
        lambda w, n: clean(
            w, stage("keep", fields=[f"c{i}" for i in range(0, n, 2)]), wide_object(n) * 20
        ),
    ),
    "removed fields": (
        1000,
        lambda w, n: clean(
            w, stage("remove", fields=[f"c{i}" for i in range(0, n, 2)]), wide_object(n) * 20
        ),
    ),
    "fields of a record": (10**4, lambda w, n: clean(w, [], wide_object(n) * 5)),
    "different keys": (10**4, lambda w, n: clean(w, [], listed('{"k#":1}\n', n, ""))),
    "condition terms": (
        1000,
        lambda w, n: clean(w, stage("bool", conditions=listed("a = -#", n, " or ") + " or a = 1")),
    ),
    "grok entries": (
        100,
        lambda w, n: grok(
            w,
            [f"^e{i} %{{INT:n}}" for i in range(n)],
            listed("e# 1\n", n, "")[-2000:].partition("\n")[2],
        ),
    ),
    "grok captures": (
        100,
        lambda w, n: grok(w, listed("%{NOTSPACE:f#}", n, " "), (listed("#", n, " ") + "\n") * 20),
    ),
    "grok definitions": (
        1000,
        lambda w, n: grok(w, "%{P0:x}", "a\n", **{f"P{i}": "a" for i in range(n)}),
    ),
    "grok line": (
        10**6,
        lambda w, n: grok(w, "%{DATA:a}=%{GREEDYDATA:b}", "ab " * (n // 3) + "=1"),
    ),
}
