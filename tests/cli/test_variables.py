"""${NAME} in options."""

import socket
import sqlite3

import pytest
from databases import SERVERS, only
from processes import Running

SECRET = "s3cr3t-Value"


def table(options):
    return f"CREATE TABLE t (s STRING) WITH ({options});"


@pytest.mark.parametrize(
    ("written", "value"),
    [
        ("${A}", "it's"),
        ("<${A}|${A}>", "<it's|it's>"),
        ("${UNSET:-x y}${EMPTY:-z}${A:-no}${EMPTY}", "x yzit's"),
        ("$${A} $A ${} ${1} ${A", "${A} $A ${} ${1} ${A"),
        ("${NESTED}", "${A}"),
    ],
)
def test_expansion(weir, monkeypatch, written, value):
    for name, text in {"A": "it's", "EMPTY": "", "NESTED": "${A}"}.items():
        monkeypatch.setenv(name, text)
    script = table(f"'connector' = 'print', 'print-identifier' = '{written}'")
    assert weir.run(script + "INSERT INTO t VALUES ('${A}');").lines == [value + "> +I[${A}]"]


def test_only_a_table_that_is_used_needs_its_variables(weir):
    script = table("'connector' = 'jdbc', 'url' = '${UNSET}'")
    assert weir.run(script + "SHOW CREATE TABLE t;").rows[0]["result"].count("${UNSET}") == 1
    result = weir.run(script + "TABLE t;")
    assert result.status == 2 and result.stderr.count("error") == 1
    assert "job.sql:1:63: error: 'url' needs the environment variable UNSET" in result.stderr


def test_settings_and_cleaner_jobs(weir, monkeypatch):
    monkeypatch.setenv("ZONE", "Asia/Tokyo")
    monkeypatch.setenv("LOG", "app.log")
    script = """SET 'table.local-time-zone' = '${ZONE}';
                SELECT CAST(TO_TIMESTAMP_LTZ(0, 0) AS STRING) AS t; SET;"""
    shown, setting = weir.run(script).rows
    assert (shown["t"], setting["value"]) == ("1970-01-01 09:00:00.000", "${ZONE}")
    weir.write("app.log", '{"a":1}\n')
    weir.write(
        "job.yml", "source:\n  connector: filesystem\n  path: ${LOG}\ndecoder: {type: json}\n"
    )
    assert weir.call("run", "job.yml").rows == [{"a": 1}]


@pytest.mark.parametrize("value", [SECRET, SECRET * 100, "qz"], ids=len)
@pytest.mark.parametrize(
    "options",
    [
        "'connector' = '${V}'",
        "'connector' = 'datagen', 'number-of-rows' = '${V}'",
        "'connector' = 'datagen', 'fields.s.null-rate' = '${V}'",
        "'connector' = 'filesystem', 'format' = 'csv', 'path' = 'in/${V}.csv'",
        "'connector' = 'jdbc', 'table-name' = 't', 'url' = 'jdbc:sqlite:no/such${V}'",
    ],
)
def test_no_message_or_plan_shows_a_value(weir, monkeypatch, options, value):
    monkeypatch.setenv("V", value)
    results = [weir.run(table(options) + "TABLE t;", command=c) for c in ["run", "explain"]]
    assert results[0].status in (1, 2) and "${V}" in results[0].stderr.splitlines()[0]
    assert value[:6] not in "".join(result.stdout + result.stderr for result in results)


def test_a_checkpoint_holds_no_value_but_notices_a_change(weir, monkeypatch):
    weir.write("in.csv", "a\nb\nc\n")
    with sqlite3.connect(weir.folder / f"{SECRET}.db") as database:
        database.execute("CREATE TABLE o (s TEXT PRIMARY KEY, n INT)")
    script = """
        CREATE TABLE t (s STRING) WITH ('connector' = 'filesystem', 'path' = 'in.csv',
          'format' = 'csv', 'csv.null-literal' = '${NOTHING}');
        CREATE TABLE o (s STRING, n BIGINT, PRIMARY KEY (s) NOT ENFORCED)
          WITH ('connector' = 'jdbc', 'url' = '${URL}', 'table-name' = 'o',
          'username' = 'u', 'password' = '${PASSWORD}');
        INSERT INTO o SELECT s, COUNT(*) FROM t GROUP BY s;"""
    flags = ["--checkpoint-dir", "state", "--set", "execution.runtime-mode=streaming"]
    for name, text in {"NOTHING": "", "URL": "jdbc:sqlite:", "PASSWORD": "1"}.items():
        monkeypatch.setenv(name, f"{text}{SECRET}.db")
    assert (
        weir.run(script, *flags, "--set", "weir.step.size=1", "--set", "weir.step.limit=1").status
        == 0
    )
    files = [path for path in (weir.folder / "state").rglob("*") if path.is_file()]
    saved = b"".join(path.read_bytes() for path in files)
    assert b"${URL}" in saved and SECRET.encode() not in saved

    monkeypatch.setenv("NOTHING", "b")
    assert weir.run(script, *flags).status == 2
    monkeypatch.setenv("NOTHING", f"{SECRET}.db")
    monkeypatch.setenv("PASSWORD", "sqlite")
    assert weir.run(script, *flags).status == 0
    assert database.execute("SELECT COUNT(*), SUM(n) FROM o").fetchone() == (3, 3)
    database.close()


def test_the_rejects_file_shows_no_value(weir, monkeypatch):
    monkeypatch.setenv("V", SECRET)
    weir.write(f"{SECRET}/in.json", "x\n")
    result = weir.run(
        table("'connector' = 'filesystem', 'format' = 'json', 'path' = '${V}'") + "TABLE t;"
    )
    assert result.rejects[0]["source"] == "${V}/in.json" and SECRET not in result.stderr


@only(*SERVERS)
def test_a_database_shows_no_part_of_a_url(weir, db, monkeypatch):
    monkeypatch.setenv("URL", db.url(host="who%40where:wrong@localhost"))
    monkeypatch.setenv("PASSWORD", "first&second=half")
    options = {"url": "${URL}?password=${PASSWORD}", "username": None, "password": None}
    result = weir.run(db.table("t", "n INT", options) + "TABLE t;")
    assert result.status == 1 and "***" in result.stderr.splitlines()[-1]
    for part in ["who", "where", "wrong", "first", "second", "half", db.name, '"localhost"']:
        assert part not in result.stderr


def test_kafka_shows_no_part_of_a_list(weir, monkeypatch):
    with socket.socket() as one, socket.socket() as other:
        for unanswering in one, other:
            unanswering.bind(("127.0.0.1", 0))
        ports = [unanswering.getsockname()[1] for unanswering in (one, other)]
        monkeypatch.setenv("SERVERS", ",".join(f"127.0.0.1:{port}" for port in ports))
        script = table("""'connector' = 'kafka', 'topic' = 't', 'format' = 'raw',
            'properties.bootstrap.servers' = '${SERVERS}', 'properties.debug' = 'broker'""")
        with Running(weir, script + "INSERT INTO t VALUES ('a');") as job:
            job.until(lambda: "waiting for Kafka at ${SERVERS}: ***:***" in job.stderr)
            assert not any(f":{port}" in job.stderr for port in ports)
