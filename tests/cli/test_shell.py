"""weir sql."""

import os
import termios
from pathlib import Path

from conftest import TIMEOUT_SECONDS
from keyboard import Terminal
from processes import wait_until

TABLES = """CREATE TABLE t (n INT, s STRING)
            WITH ('connector' = 'filesystem', 'path' = 't.csv', 'format' = 'csv');
            CREATE TABLE endless (n INT) WITH ('connector' = 'datagen', 'rows-per-second' = '20',
              'fields.n.min' = '777', 'fields.n.max' = '777');"""


class Shell(Terminal):
    def __init__(self, weir):
        weir.write("tables.sql", TABLES)
        weir.write("t.csv", "1,a\n2,b\n")
        history = str(weir.folder / "state/history")
        super().__init__(weir, "weir", "sql", "-i", "tables.sql", WEIR_HISTORY=history)

    def at(self, prompt, keys):
        """Keys mean what they should only once the editor is waiting for them."""
        shown = self.expect(prompt)
        status = Path(f"/proc/{self.process.pid}/stat")
        wait_until(
            lambda: (
                not termios.tcgetattr(self.screen)[3] & termios.ICANON
                and ") S " in status.read_text()
            ),
            TIMEOUT_SECONDS,
        )
        self.type(keys)
        return shown

    def say(self, keys):
        return self.at("weir> ", keys)


def test_errors_and_interrupts_leave_the_shell_running(weir):
    with Shell(weir) as shell:
        shell.say("SELECT nothing FROM t;\n")
        assert "sql:1:8: error: unknown column 'nothing'" in shell.say("SELECT n FROM endless;\n")
        shell.expect("777")
        shell.type("\x03")
        assert "stopped" in shell.say("SELECT 'never\n")
        shell.at("   -> ", "\x03")
        shell.say("SELECT SUM(n) + 40 AS total\n")
        shell.at("   -> ", "FROM t; SELECT UPPER('é;') AS u;\n")
        shown = shell.say("SHOW CREATE TABLE t;\n")
        assert "total\n-----\n   43\n" in shown and "É;" in shown
        assert "\n  `n` INT,\n" in shell.say("\x04")
        assert shell.process.wait(TIMEOUT_SECONDS) == 0


def test_history_lasts_and_holds_no_password(weir):
    with Shell(weir) as shell:
        shell.say("SELECT 6 *\n")
        shell.at("   -> ", "7 AS n;\n")
        shell.say("SET 's3.secret-key' = 'hunter2';\n")
        shell.say("quit\n")
        assert shell.process.wait(TIMEOUT_SECONDS) == 0
    history = weir.folder / "state/history"
    assert "hunter2" not in history.read_text() and history.stat().st_mode & 0o077 == 0
    with Shell(weir) as shell:
        shell.say("\x1b[A\n")
        shell.expect("--\n42\n")


def test_sigterm_ends_the_query_and_the_shell(weir):
    with Shell(weir) as shell:
        shell.say("SELECT n FROM endless;\n")
        shell.expect("777")
        shell.process.terminate()
        assert shell.process.wait(TIMEOUT_SECONDS) == 0


def test_statements_from_flags(weir):
    weir.write("tables.sql", TABLES)
    weir.write("t.csv", "1,a\n")
    result = weir.call("sql", "-i", "tables.sql", "-e", "SHOW TABLES; DESCRIBE t; TABLE t")
    assert [next(iter(row.values())) for row in result.rows] == ["endless", "t", "n", "s", 1]
    stopped = weir.call("sql", "-e", "SELECT 1 AS n; SELECT x; SELECT 2 AS n")
    assert (stopped.status, stopped.rows) == (2, [{"n": 1}])


def test_a_fault_is_shown_where_it_was_written(weir):
    weir.write("tables.sql", "\nCREATE TABLE t (n INT) WITH ('connector' = 'fliesystem');\n")
    result = weir.call("sql", "-i", "tables.sql", stdin="TABLE t;\nSELECT x;")
    assert "tables.sql:2:44: error: unknown connector" in result.stderr
    assert "sql:2:8: error: unknown column 'x'\n    2 | SELECT x;" in result.stderr


def test_a_refused_statement_leaves_no_trace(weir):
    script = """CREATE VIEW v AS SELECT nothing;
                CREATE VIEW v AS SELECT 1 AS n;
                ALTER VIEW v AS SELECT nothing;
                SET 'weir.threads' = 'many';
                TABLE v"""
    result = weir.call("sql", stdin=script)
    assert (result.status, result.rows, result.stderr.count("error:")) == (2, [{"n": 1}], 3)


def test_a_statement_set_runs_at_its_end(weir):
    script = """CREATE TABLE p (n INT) WITH ('connector' = 'print');
                BEGIN STATEMENT SET; INSERT INTO p VALUES (1); INSERT INTO p VALUES (2);"""
    unfinished = weir.call("sql", stdin=script)
    assert (unfinished.status, unfinished.stdout) == (2, "")
    assert sorted(weir.call("sql", stdin=script + "END;").lines) == ["+I[1]", "+I[2]"]
    assert os.listdir(weir.folder) == []
