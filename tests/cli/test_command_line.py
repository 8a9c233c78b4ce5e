"""Commands, flags and exit statuses."""

import pytest

JOB = "SELECT 1 AS one;"


def test_help_and_version_go_to_standard_output(weir):
    assert "usage: weir" in weir.call("--help").stdout
    assert "usage: weir" in weir.call("run", "--help").stdout
    assert weir.call("--version").stdout.startswith("weir 0.")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "usage: weir"),
        (["rnu", "job.sql"], "did you mean 'run'?"),
        (["run"], "usage: weir run JOB"),
        (["run", "job.sql", "job.sql"], "usage: weir run JOB"),
        (["run", "missing.sql"], "missing.sql"),
        (["run", "job.sql", "--thraeds", "2"], "did you mean '--threads'?"),
        (["run", "job.sql", "--threads"], "--threads needs a value"),
        (["run", "job.sql", "--threads", "many"], "many"),
        (["run", "job.sql", "--set", "weir.threads"], "KEY=VALUE"),
        (["run", "job.sql", "--strict=yes"], "takes no value"),
        (["run", "job.sql", "-x"], "unknown flag -x"),
    ],
)
def test_misuse_is_refused(weir, arguments, message):
    weir.write("job.sql", JOB)
    result = weir.call(*arguments)
    assert (result.status, result.stdout) == (2, "")
    assert message in result.stderr


def test_an_unknown_setting_only_warns(weir):
    result = weir.run(JOB, "--set", "weir.thread=2")
    assert (result.status, result.rows) == (0, [{"one": 1}])
    assert "did you mean 'weir.threads'?" in result.stderr


def test_a_flag_wins_over_the_script(weir):
    script = """SET 'table.local-time-zone' = 'UTC';
                SELECT CAST(TO_TIMESTAMP_LTZ(0, 0) AS STRING) AS shown;"""
    result = weir.run(script, "--set", "table.local-time-zone=Asia/Tokyo")
    assert result.rows == [{"shown": "1970-01-01 09:00:00.000"}]


def test_options_lists_defaults_and_descriptions(weir):
    text = weir.call("options").stdout
    assert "weir.limit.record-size = 16 mb\n    A longer input record is set aside." in text
    assert max(map(len, text.splitlines())) <= 100


def test_check_and_explain_read_no_input(weir):
    script = """CREATE TABLE t (n INT)
                WITH ('connector' = 'filesystem', 'path' = 'missing.csv', 'format' = 'csv');
                SELECT SUM(n) FROM t;"""
    checked = weir.run(script, command="check")
    assert (checked.status, checked.stdout) == (0, "")
    explained = weir.run(script, command="explain")
    assert explained.status == 0 and "missing.csv" in explained.stdout
    assert weir.run(script).status == 2


def test_nothing_runs_if_a_later_statement_is_wrong(weir):
    result = weir.run(JOB + "\nSELECT nothing;")
    assert (result.status, result.stdout) == (2, "")


def test_a_message_cannot_drive_the_terminal(weir):
    weir.write("t.csv", "\x1b[2J\n")
    script = """CREATE TABLE t (s STRING)
                WITH ('connector' = 'filesystem', 'path' = 't.csv', 'format' = 'csv');
                SELECT CAST(s AS INT) FROM t;"""
    result = weir.run(script)
    assert result.status == 3 and "\x1b" not in result.stderr
