"""Values reach a database and come back as they were, or are refused."""

import datetime
from decimal import Decimal

from databases import MYSQL_KINDS, SERVERS, only

BERLIN = "SET 'table.local-time-zone' = 'Europe/Berlin';\n"

# weir's type, PostgreSQL's, MySQL's, SQLite's, and values as SQL.
TYPES = [
    ("BOOLEAN", "boolean", "BOOLEAN", "BOOLEAN", ["TRUE", "FALSE"]),
    ("TINYINT", "smallint", "TINYINT", "INT", ["-128", "127"]),
    ("INT", "integer", "INT", "INT", ["-2147483648", "2147483647"]),
    ("BIGINT", "bigint", "BIGINT", "INT", ["'-9223372036854775808'", "9007199254740993"]),
    ("DECIMAL(20, 0)", "numeric", "BIGINT UNSIGNED", "TEXT", ["18446744073709551615", "0"]),
    ("DECIMAL(12, 2)", "numeric(12,2)", "DECIMAL(12,2)", "DECIMAL(12,2)", ["-0.10", "1234567.89"]),
    ("DECIMAL(38, 18)", "numeric(38,18)", "DECIMAL(38,18)", "TEXT", ["9" * 20 + "." + "9" * 18]),
    ("FLOAT", "real", "FLOAT", "REAL", ["'16777215'", "'0.1'", "'3.4028235E38'"]),
    ("DOUBLE", "float8", "DOUBLE", "REAL", ["'0.30000000000000004'", "'4.9E-324'", "'1E300'"]),
    ("DOUBLE", "text", "TEXT", "TEXT", ["'0.30000000000000004'", "'NaN'"]),
    ("STRING", "text", "MEDIUMTEXT", "TEXT", ["''", "'😀 \\ \"'", "REPEAT('long', 30000)"]),
    ("BYTES", "bytea", "BLOB", "BLOB", ["x''", "x'005c78ff27'"]),
    ("DATE", "date", "DATE", "DATE", ["'1000-01-01'", "'9999-12-31'"]),
    ("TIME", "time", "TIME", "TIME", ["'00:00:00'", "'23:59:59'"]),
    ("TIMESTAMP(3)", "timestamp(3)", "DATETIME(3)", "DATETIME", ["'2024-03-31 02:30:00.120'"]),
    ("TIMESTAMP(6)", "timestamp", "DATETIME(6)", "TEXT", ["'1969-12-31 23:59:59.999999'"]),
    (
        "TIMESTAMP_LTZ(3)",
        "timestamptz",
        "TIMESTAMP(3) NULL",
        "DATETIME",
        # The clock shows 02:30 at both.
        ["TO_TIMESTAMP_LTZ(1729989000123, 3)", "TO_TIMESTAMP_LTZ(1729992600123, 3)"],
    ),
]
POSTGRES_TYPES = [
    ("DOUBLE", "float8", ["'NaN'", "'-Infinity'"]),
    ("STRING", "uuid", ["'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'"]),
    ("STRING", "jsonb", ["""'{"a": "b\\\\"}'"""]),
    ("TIMESTAMP_LTZ(3)", "timestamptz", ["TO_TIMESTAMP_LTZ(-5000000000123, 3)"]),
    ("ARRAY<INT>", "int[]", ["ARRAY[1, NULL, -3]", "ARRAY_REMOVE(ARRAY[1], 1)"]),
    ("ARRAY<STRING>", "text[]", ["ARRAY['NULL', '', 'a,\"b\"}\\', CAST(NULL AS STRING), '\t']"]),
    ("ARRAY<BYTES>", "bytea[]", ["ARRAY[x'00ff', x'5c22']"]),
    ("ARRAY<ARRAY<DOUBLE>>", "float8[]", ["ARRAY[ARRAY[1.5, 2.5], ARRAY[3.5, 4.5]]"]),
    ("ARRAY<TIMESTAMP(3)>", "timestamp[]", ["ARRAY[TIMESTAMP '2024-01-02 03:04:05.678']"]),
]


def test_every_type_comes_back_as_it_went(weir, db):
    place = 1 if db.kind == "postgres" else 2 if db.is_mysql else 3
    types = [(row[0], row[place], row[4]) for row in TYPES]
    types += POSTGRES_TYPES if db.kind == "postgres" else []
    stored = ", ".join(f"c{i} {own}" for i, (_, own, _) in enumerate(types))
    declared = "n INT, " + ", ".join(f"c{i} {kind}" for i, (kind, _, _) in enumerate(types))
    query = " UNION ALL ".join(
        f"SELECT {n} AS n, "
        + ", ".join(
            f"CAST({values[n] if n < len(values) else 'NULL'} AS {kind}) AS c{i}"
            for i, (kind, _, values) in enumerate(types)
        )
        for n in range(4)
    )
    expected = weir.run(BERLIN + query)
    assert expected.status == 0, expected.stderr
    for key in "", ", PRIMARY KEY (n) NOT ENFORCED":
        db.sql("DROP TABLE IF EXISTS t", f"CREATE TABLE t (n INT PRIMARY KEY, {stored})")
        script = BERLIN + db.table("t", declared + key)
        result = weir.run(f"{script}INSERT INTO t {query}; SELECT * FROM t")
        assert result.status == 0, result.stderr
        for got, wanted in zip(*[sorted(r.lines) for r in (result, expected)], strict=True):
            assert got.split(',"') == wanted.split(',"')


@only(*SERVERS)
def test_zones_are_crossed_by_the_jobs_own(weir, db):
    instant, wall = ("TIMESTAMP NULL", "DATETIME") if db.is_mysql else ("timestamptz", "timestamp")
    db.sql(f"CREATE TABLE t (a {instant}, b {instant}, c {wall}, d DECIMAL(5, 2))")
    script = BERLIN + db.table("t", "a TIMESTAMP_LTZ(3), b TIMESTAMP, c TIMESTAMP_LTZ(3), d DOUBLE")
    noon, noon_in_berlin = "TO_TIMESTAMP_LTZ(1704106800000, 3)", "TIMESTAMP '2024-01-01 12:00:00'"
    result = weir.run(
        f"{script}INSERT INTO t SELECT {noon}, {noon_in_berlin}, {noon}, 0.1;"
        f"SELECT a = {noon} AND b = {noon_in_berlin} AND c = {noon} AS same FROM t"
    )
    assert result.rows == [{"same": True}], result.stderr
    seconds = "UNIX_TIMESTAMP({})" if db.is_mysql else "EXTRACT(EPOCH FROM {})"
    assert db.sql(f"SELECT {seconds.format('a')}, {seconds.format('b')}, c, d FROM t") == [
        (1704106800, 1704106800, datetime.datetime(2024, 1, 1, 12), Decimal("0.10"))
    ]


def test_no_value_is_cut_or_rounded(weir, db):
    # weir's type, the database's, a value that fits, and one that does not.
    cases = [
        ("DECIMAL(38, 20)", "DOUBLE PRECISION", "0.1", "0.10000000000000000001"),
        ("BIGINT", "DOUBLE PRECISION", str(2**53), str(2**53 + 1)),
    ]
    if db.server:
        wall, single = ("DATETIME", "FLOAT") if db.is_mysql else ("timestamp", "real")
        cases += [
            ("DECIMAL(9, 4)", "DECIMAL(9, 2)", "1.2500", "1.2501"),
            ("DECIMAL(9, 2)", "DECIMAL(3, 2)", "9.99", "10"),
            ("DECIMAL(9, 2)", "INT", "5.00", "5.50"),
            ("DOUBLE", "INT", "1E9", "0.5"),
            ("DOUBLE", single, "0.1", "0.123456789"),
            ("STRING", "DECIMAL(9, 2)", "1.25", "1.255"),
            ("STRING", "INT", "12", "12abc"),
            ("INT", "SMALLINT", "32767", "32768"),
            ("STRING", "VARCHAR(3)", "ééé", "abcd"),
            ("STRING", "VARCHAR(3)", "éé ", "abc "),
            ("TIMESTAMP(3)", f"{wall}(1)", "2024-01-01 00:00:00.5", "2024-01-01 00:00:00.55"),
            ("TIMESTAMP(9)", f"{wall}(6)", "2024-01-01 00:00:00", "2024-01-01 00:00:00.0000001"),
            ("TIMESTAMP(3)", "DATE", "2024-01-01 00:00:00", "2024-01-01 00:00:01"),
        ]
    else:
        cases += [("DECIMAL(20, 2)", "DECIMAL", "123456789012345678.00", "123456789012345678.01")]
        cases += [("STRING", "STRING", "7", "007"), ("DOUBLE", "REAL", "Infinity", "NaN")]
    if db.is_mysql:
        cases += [("DOUBLE", "DOUBLE", "1", "Infinity"), ("STRING", "ENUM('a')", "a", "b")]
        cases += [("STRING", "TEXT CHARACTER SET latin1", "é", "😀")]
    if db.kind == "postgres":
        cases += [("STRING", "text", "a", "a\0b")]

    stored = ", ".join(f"c{i} {case[1]}" for i, case in enumerate(cases))
    declared = "n INT, " + ", ".join(f"c{i} {case[0]}" for i, case in enumerate(cases))
    weir.write(
        "in",
        "".join(
            f"{n}," + ",".join(f'"{case[2 + (i == n)]}"' for i, case in enumerate(cases)) + "\n"
            for n in range(len(cases) + 1)
        ),
    )
    source = f"CREATE TABLE source ({declared}) WITH "
    source += "('connector' = 'filesystem', 'path' = 'in', 'format' = 'csv');\n"
    expected = weir.run(f"{source}SELECT * FROM source WHERE n = {len(cases)}").rows
    for key in "", ", PRIMARY KEY (n) NOT ENFORCED":
        db.sql("DROP TABLE IF EXISTS t", f"CREATE TABLE t (n INT PRIMARY KEY, {stored})")
        script = source + db.table("t", declared + key)
        result = weir.run(script + "INSERT INTO t SELECT * FROM source; SELECT * FROM t")
        assert result.rows == expected, result.stderr
        assert (result.status, len(result.rejects)) == (3, len(cases))


@only("postgres")
def test_an_update_that_would_be_rounded_stops_the_job(weir, db):
    db.sql("CREATE DOMAIN price AS numeric(9, 2)", "CREATE TABLE t (k INT PRIMARY KEY, v price)")
    script = "SET 'execution.runtime-mode' = 'streaming';"
    script += db.table("t", "k INT, v DECIMAL(9, 3), PRIMARY KEY (k) NOT ENFORCED")
    query = "SELECT k, MAX(v) FROM (VALUES (1, 0.125)) AS u(k, v) GROUP BY k"
    result = weir.run(f"{script}INSERT INTO t {query}")
    assert result.status == 1 and "'v' of t is numeric(9,2), which would not keep" in result.stderr
    assert db.count("t") == 0


def test_values_that_do_not_fit_their_declared_type_are_set_aside(weir, db):
    db.sql(
        "CREATE TABLE t (n BIGINT, d DECIMAL(9, 2))",
        "INSERT INTO t VALUES (1, 2), (3000000000, 2), (3, 2.5)",
    )
    result = weir.run(db.table("t", "n INT, d INT") + "SELECT * FROM t")
    assert (result.status, result.rows) == (3, [{"n": 1, "d": 2}])
    assert [(r["line"], r["input"]) for r in result.rejects] == [
        (2, '{"n":null,"d":2}'),
        (3, '{"n":3,"d":null}'),
    ]
    assert "column 'n': '3000000000' is not an INT" in result.rejects[0]["error"]


@only(*MYSQL_KINDS)
def test_types_of_mysql(weir, db):
    db.sql(
        "CREATE TABLE t (b BIT(1), w BIT(12), y YEAR, e ENUM('point', 'int'), j JSON, z DATETIME)",
        "INSERT INTO t VALUES (1, 258, 2024, 'int', '[1]', NULL), (0, 0, 0, 1, '1', '0000-00-00')",
    )
    declared = "b BOOLEAN, w INT, y INT, e STRING, j STRING, z TIMESTAMP"
    result = weir.run(db.table("t", declared) + "SELECT * FROM t")
    assert result.rows == [{"b": True, "w": 258, "y": 2024, "e": "int", "j": "[1]", "z": None}]
    assert "'0000-00-00 00:00:00' is not a TIMESTAMP" in result.rejects[0]["error"]


@only(*MYSQL_KINDS)
def test_times_of_mysql_are_spelled_as_the_server_spells_them(weir, db):
    kinds = ["DATE", "DATETIME", "DATETIME(2)", "DATETIME(3)", "DATETIME(5)", "DATETIME(6)"]
    times = ["0001-02-03 04:05:06.007008", "2024-00-00 00:00:00", "9999-12-31 23:59:58.12"]
    names = [f"c{i}" for i in range(len(kinds))]
    db.sql(
        f"CREATE TABLE t ({', '.join(map(' '.join, zip(names, kinds, strict=True)))})",
        *(f"INSERT INTO t VALUES ({', '.join([repr(time)] * len(kinds))})" for time in times),
        f"CREATE VIEW v AS SELECT {', '.join(f'CAST({n} AS CHAR) AS {n}' for n in names)} FROM t",
    )
    declared = ", ".join(f"{name} STRING" for name in names)
    ours, servers = (weir.run(db.table(t, declared) + f"SELECT * FROM {t}").rows for t in "tv")
    assert ours == servers
    assert ours[0]["c4"] == "0001-02-03 04:05:06.00700"
