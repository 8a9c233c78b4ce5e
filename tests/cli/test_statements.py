"""Statements other than queries, and how a script's INSERTs are put into jobs."""

import pytest
from test_sql_errors import assert_refused

PRINT = "WITH ('connector' = 'print')"


def table(name, path, columns="n INT"):
    options = f"'connector' = 'filesystem', 'path' = '{path}', 'format' = 'csv'"
    return f"CREATE TABLE {name} ({columns}) WITH ({options});\n"


def numbers_in(weir, folder):
    parts = (weir.folder / folder).glob("part-*")
    return sorted(int(line) for part in parts for line in part.read_text().split())


def values(result):
    assert result.status == 0, result.stderr
    return [tuple(row.values()) for row in result.rows]


def job_count(result):
    assert result.status == 0, result.stderr
    return result.stderr.count(" steps, ")


# ---- Jobs ----

FILES = table("source", "in.csv") + table("a", "a") + table("b", "b")
PIPE = table("source", "-") + table("a", "a") + table("b", "b")
TWO = "INSERT INTO a SELECT n FROM source; {} INSERT INTO b SELECT n * 10 FROM source;"


@pytest.mark.parametrize(
    "script",
    [
        TWO.format(""),
        TWO.format("SET pipeline.name = second; CREATE VIEW between_them AS SELECT 1;"),
        f"BEGIN STATEMENT SET; {TWO.format('')} END;",
        f"EXECUTE STATEMENT SET BEGIN {TWO.format('')} END",
    ],
)
@pytest.mark.parametrize("tables", [FILES, PIPE], ids=["file", "pipe"])
def test_inserts_share_one_scan(weir, script, tables):
    weir.write("in.csv", "1\n2\n")
    result = weir.run(tables + script, "--stats", stdin="1\n2\n")
    assert job_count(result) == 1 and "2 records" in result.stderr
    assert (numbers_in(weir, "a"), numbers_in(weir, "b")) == ([1, 2], [10, 20])


@pytest.mark.parametrize("path", ["a", "./a/", "b/../a", "link", "a/part-*", "file://{}/a"])
def test_an_insert_waits_for_what_it_reads(weir, path):
    weir.write("in.csv", "1\n")
    (weir.folder / "b").mkdir()
    (weir.folder / "link").symlink_to("a")
    script = f"""{FILES} {table("again", path.format(weir.folder))}
        INSERT INTO a SELECT n + 1 FROM source;
        INSERT INTO b SELECT * FROM source UNION ALL SELECT * FROM again"""
    assert job_count(weir.run(script, "--stats")) == 2
    assert numbers_in(weir, "b") == [1, 2]


def test_inserts_that_print_or_differ_in_settings_keep_their_order(weir):
    weir.write("in.csv", "".join(f"{n}\n" for n in range(3000)))
    script = f"""{FILES} CREATE TABLE p (n INT) {PRINT};
        INSERT INTO p SELECT 1 FROM source; INSERT INTO p SELECT 2 FROM source;"""
    assert weir.run(script).lines == ["+I[1]"] * 3000 + ["+I[2]"] * 3000
    script = FILES + TWO.format("SET 'execution.runtime-mode' = 'streaming';")
    assert job_count(weir.run(script, "--stats")) == 2


def test_a_bounded_insert_does_not_wait_for_an_endless_one(weir):
    script = f"""{PIPE} CREATE TABLE p (n INT) {PRINT};
        INSERT INTO a SELECT * FROM source; INSERT INTO p VALUES (7);"""
    with weir.start(script) as job:
        assert job.stdout.readline() == b"+I[7]\n"
        job.communicate(b"1\n")
    assert numbers_in(weir, "a") == [1]


def test_an_insert_that_must_wait_for_an_endless_one_is_pointed_out(weir):
    result = weir.run(PIPE + TWO.format("SET 'table.exec.state.ttl' = '1 h';"), command="check")
    assert "waits for the unbounded INSERT on line 4" in result.stderr
    assert "'table.exec.state.ttl'" in result.stderr


@pytest.mark.parametrize("tables", [FILES, PIPE], ids=["file", "pipe"])
@pytest.mark.parametrize(
    "flags", [[], ["--checkpoint-dir", "state"]], ids=["plain", "checkpointed"]
)
def test_a_set_may_write_one_table_twice(weir, tables, flags):
    weir.write("in.csv", "1\n2\n")
    script = f"BEGIN STATEMENT SET; {TWO.format('').replace('INTO b', 'INTO a')} END"
    result = weir.run(tables + script, *flags, stdin="1\n2\n")
    assert (result.status, numbers_in(weir, "a")) == (0, [1, 2, 10, 20]), result.stderr


def test_a_query_may_read_a_pipe_twice(weir):
    query = "SELECT n FROM source UNION ALL SELECT -n FROM source WHERE n > 1"
    assert sorted(values(weir.run(PIPE + query, stdin="1\n2\n"))) == [(-2,), (1,), (2,)]


def test_explain_runs_and_creates_nothing(weir):
    result = weir.run(f"""{FILES} EXPLAIN STATEMENT SET BEGIN {TWO.format("")} END;
        EXPLAIN CREATE TABLE c {PRINT} AS SELECT * FROM source; SHOW TABLES LIKE 'c'""")
    assert (result.status, result.stdout.count("Sink"), result.stdout.count("Scan")) == (0, 3, 2)
    assert "table name" not in result.stdout and not (weir.folder / "a").exists()


def test_a_replacement_reads_the_table_that_it_replaces(weir):
    weir.write("in.csv", "1\n")
    result = weir.run(f"""{FILES} REPLACE TABLE source
        WITH ('connector' = 'filesystem', 'path' = 'c', 'format' = 'csv')
        AS SELECT n + 1 AS m FROM source; SELECT * FROM source; QUIT; SELECT 1""")
    assert result.rows == [{"m": 2}]


def test_create_as_inserts_into_what_exists_or_replaces_it(weir):
    result = weir.run(f"""CREATE TABLE p {PRINT} AS SELECT 1 AS n;
        CREATE TABLE IF NOT EXISTS p {PRINT} AS SELECT 2 AS n;
        CREATE OR REPLACE TABLE p {PRINT} AS SELECT 3 AS n, 4 AS m;
        INSERT INTO p VALUES (5, 6)""")
    assert result.lines == ["+I[1]", "+I[2]", "+I[3, 4]", "+I[5, 6]"]


def test_overwriting_removes_files_and_replacing_does_not(weir):
    files = "WITH ('connector' = 'filesystem', 'path' = 'a', 'format' = 'csv')"
    weir.run(f"""CREATE TABLE a {files} AS SELECT 1 AS n; INSERT OVERWRITE a VALUES (2);
        CREATE OR REPLACE TABLE a {files} AS SELECT n * 10 AS tens FROM a""")
    assert numbers_in(weir, "a") == [2, 20]


def test_what_flink_refuses_needlessly_gets_a_warning(weir):
    result = weir.run(f"CREATE TABLE p (s STRING PRIMARY KEY) {PRINT}; INSERT INTO p VALUES (7)")
    assert result.lines == ["+I[7]"]
    assert "add NOT ENFORCED" in result.stderr and "written as text" in result.stderr


# ---- Showing ----

DECLARED = """CREATE TABLE `my``t` (id INT, `a b` ARRAY<STRING> NOT NULL COMMENT 'it''s',
  f STRING METADATA FROM 'file.name' VIRTUAL, ts AS TO_TIMESTAMP_LTZ(id, 3), p AS PROCTIME(),
  WATERMARK FOR ts AS ts - INTERVAL '1' SECOND, PRIMARY KEY (id) NOT ENFORCED)
COMMENT 'c' PARTITIONED BY (id) WITH ('connector' = 'filesystem');"""


def test_describe(weir):
    result = weir.run(DECLARED + "DESC `my``t`")
    assert list(result.rows[0]) == ["name", "type", "null", "key", "extras", "watermark", "comment"]
    time = ("TIMESTAMP_LTZ(3) *ROWTIME*", True, None, "AS TO_TIMESTAMP_LTZ(id, 3)")
    assert values(result) == [
        ("id", "INT", False, "PRI(id)", None, None, None),
        ("a b", "ARRAY<STRING>", False, None, None, None, "it's"),
        ("f", "STRING", True, None, "METADATA FROM 'file.name' VIRTUAL", None, None),
        ("ts", *time, "ts - INTERVAL '1' SECOND", None),
        ("p", "TIMESTAMP_LTZ(3) *PROCTIME*", True, None, "AS PROCTIME()", None, None),
    ]


@pytest.mark.parametrize(
    ("created", "kind"),
    [(DECLARED, "TABLE"), ("CREATE TEMPORARY VIEW `my``t` (x) AS SELECT 1 + 1;", "VIEW")],
)
def test_show_create_gives_a_statement_that_declares_the_same(weir, created, kind):
    shows = f"; SHOW CREATE {kind} `my``t`; DESCRIBE `my``t`"
    first = weir.run(created + shows).rows
    assert weir.run(first[0]["result"] + shows).rows == first


def test_show_create_keeps_secrets(weir):
    result = weir.run("""CREATE TABLE t (n INT) WITH ('connector' = 'jdbc', 'password' = 'hunter2',
        'url' = 'jdbc:postgresql://me:hunter2@localhost/shop'); SHOW CREATE TABLE t""")
    assert "localhost/shop" in result.stdout and "hunter2" not in result.stdout


def test_adding_a_show_does_not_lose_a_checkpoint(weir):
    weir.write("in.csv", "1\n2\n3\n")
    flags = ["--checkpoint-dir", "state", "--set", "weir.step.size=1b"]
    script = FILES + "INSERT INTO a SELECT n FROM source;"
    assert "stopped at" in weir.run(script, *flags, "--set", "weir.step.limit=2").stderr
    assert "resum" in weir.run(f"SHOW TABLES; {script} SHOW TABLES", *flags).stderr
    assert numbers_in(weir, "a") == [1, 2, 3]


@pytest.mark.parametrize(
    ("statement", "expected"),
    [
        ("SHOW TABLES", ["Tb", "ta", "v"]),
        ("SHOW TABLES LIKE 't%'", ["ta"]),
        ("SHOW TABLES NOT ILIKE 'T_'", ["v"]),
        ("SHOW TABLES IN c.main", ["far"]),
        ("SHOW VIEWS", ["v"]),
        ("SHOW DATABASES", ["d", "default_database"]),
        ("SHOW CATALOGS", ["c", "default_catalog"]),
        ("USE CATALOG c; SHOW CURRENT DATABASE", ["main"]),
        ("USE c.main; SHOW CURRENT CATALOG", ["c"]),
        ("SHOW COLUMNS FROM v LIKE 'y'", ["y"]),
        ("DROP DATABASE d CASCADE; CREATE DATABASE d; SHOW TABLES FROM d", []),
    ],
)
def test_show(weir, statement, expected):
    result = weir.run(f"""CREATE TABLE ta (n INT); CREATE TABLE Tb (n INT);
        CREATE VIEW v AS SELECT 1 AS x, 2 AS y; CREATE DATABASE d; CREATE TABLE d.near (n INT);
        CREATE CATALOG c WITH ('type' = 'generic_in_memory', 'default-database' = 'main');
        CREATE TABLE c.main.far (n INT); {statement}""")
    assert [row[0] for row in values(result)] == expected


def test_set_takes_bare_values_and_lists_them(weir):
    result = weir.run("""SET table.local-time-zone=Asia/Shanghai;
        SET execution.checkpointing.savepoint-dir = file:///var/x; SET table.exec.state.ttl = 1 h;
        RESET table.exec.state.ttl; SET;""")
    assert values(result) == [
        ("table.local-time-zone", "Asia/Shanghai"),
        ("execution.checkpointing.savepoint-dir", "file:///var/x"),
    ]


def test_reset_takes_any_name_of_a_setting(weir):
    assert values(weir.run("SET state.backend = rocksdb; RESET state.backend.type; SET;")) == []


def test_minus_goes_on_from_a_query_in_parentheses(weir):
    assert values(weir.run("SELECT * FROM ((VALUES 1, 2) MINUS (VALUES 2))")) == [(1,)]


def test_altered_columns_go_where_they_are_told(weir):
    result = weir.run(f"""CREATE TABLE t (a INT, b INT, c INT, d INT) {PRINT};
        ALTER TABLE t MODIFY (d INT FIRST, a INT AFTER c, b STRING);
        ALTER TABLE t ADD (e INT, f INT AFTER d, g INT); ALTER TABLE t DROP (c, g);
        ALTER TABLE t RENAME b TO c; DESCRIBE t""")
    assert [row[0] for row in values(result)] == ["d", "f", "c", "a", "e"]


# ---- Names and metadata ----


def test_a_column_may_name_its_database(weir):
    result = weir.run("""CREATE DATABASE d; CREATE VIEW t AS SELECT 1 AS n;
        CREATE VIEW d.u AS SELECT 2 AS n;
        SELECT default_catalog.d.u.*, default_database.t.n + d.u.n FROM t, d.u""")
    assert values(result) == [(2, 3)]


@pytest.mark.parametrize("flags", [[], ["--threads", "4", "--set", "weir.step.chunk-size=20b"]])
def test_each_row_knows_its_file(weir, flags):
    for name in "abc":
        weir.write(f"in/{name}.csv", f"{name}\n" * 50)
    columns = "`file.path` STRING METADATA, s STRING, `file.size` BIGINT METADATA"
    query = "SELECT *, COUNT(*) FROM t GROUP BY `file.path`, s, `file.size` ORDER BY s"
    result = weir.run(table("t", "./in", columns) + query, *flags)
    assert values(result) == [(f"{weir.folder}/in/{name}.csv", name, 100, 50) for name in "abc"]
    result = weir.run(table("t", "-", columns) + "SELECT * FROM t", stdin="a\n")
    assert values(result) == [("standard input", "a", None)]


# ---- Refusals ----

INSERT = "INSERT INTO stored VALUES ('a', 1);"


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("^ADD JAR 'x.jar'", "LANGUAGE C"),
        ("^DELETE FROM stored", "INSERT OVERWRITE"),
        ("CREATE CATALOG h WITH ('type' = ^'hive'); USE CATALOG h", "'generic_in_memory'"),
        ("USE ^absent", "unknown database 'absent'"),
        ("CREATE VIEW ^absent.v AS SELECT 1; SELECT * FROM absent.v", "unknown database"),
        ("CREATE DATABASE d; USE d; TABLE ^clicks", "one in default_catalog.default_database"),
        ("CREATE DATABASE d; USE d; DROP DATABASE ^d", "is in use"),
        ("SELECT ^default_database.f(1)", "unknown function 'f'"),
        (f"^BEGIN STATEMENT SET; {INSERT}", "has no END"),
        (f"BEGIN STATEMENT SET; {INSERT} ^SELECT 1; END", "only INSERTs"),
        ("CREATE TABLE u (n INT PRIMARY KEY ^ENFORCED)", "needs NOT ENFORCED"),
        ("^END", "follows no STATEMENT SET"),
        ("^EXPLAIN DROP TABLE stored", "EXPLAIN takes"),
        (f"CREATE TABLE u {PRINT} AS SELECT ^NULL AS a; TABLE u", "CAST its NULL"),
        (f"CREATE TABLE u {PRINT} AS SELECT n, ^n FROM stored", "already a column 'n'"),
        (f"CREATE TABLE u (^n, n) {PRINT} AS TABLE stored", "each column of the query once"),
        (f"REPLACE TABLE ^u {PRINT} AS SELECT 1", "unknown table 'u'"),
        ("ALTER TABLE stored ADD ^n INT", "already a column 'n'"),
        ("ALTER TABLE stored MODIFY ^m INT", "unknown column 'm'"),
        ("ALTER TABLE ^stored DROP WATERMARK", "has no WATERMARK"),
        ("ALTER TABLE stored RENAME TO ^clicks", "already created"),
        ("ALTER TABLE stored ADD ^PARTITION (n = 1)", "whose folders are there"),
        ("ALTER VIEW ^stored AS SELECT 1", "use ALTER TABLE"),
        ("ALTER TABLE stored ADD ^`file.nam` STRING METADATA; TABLE stored", "mean 'file.name'?"),
        ("CREATE TABLE u (a INT METADATA, ^b INT METADATA FROM 'a')", "already has the metadata"),
        (
            table("x", "-") + table("y", "-") + "TABLE x UNION ALL TABLE ^y",
            "through two declarations",
        ),
    ],
)
def test_a_refusal_says_what_to_do(weir, script, message):
    assert_refused(weir, script, message)
