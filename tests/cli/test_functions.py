"""Text, time and JSON functions where Flink has no answer to record, or a wrong one."""

import json

import pytest


def select(weir, expression, texts, zone="UTC"):
    weir.write("t.jsonl", "".join(json.dumps({"s": text}) + "\n" for text in texts))
    return weir.run(f"""
        SET 'table.local-time-zone' = '{zone}';
        CREATE TABLE t (s STRING, ts AS TO_TIMESTAMP(s))
        WITH ('connector' = 'filesystem', 'path' = 't.jsonl', 'format' = 'json');
        SELECT CAST({expression} AS STRING) AS v FROM t""")


@pytest.mark.parametrize(
    ("expression", "text", "answer"),
    [
        ("ASCII(s)", "é", "233"),
        ("(CAST(s AS DATE) - DATE '2023-01-01') MONTHS", "2024-03-01", "+1-02"),
        ("OVERLAY(s PLACING 'X' FROM 2 FOR 0)", "abc", "aXbc"),
        ("LPAD(s, 1, '-')", "😀b", "😀"),
        ("REGEXP_REPLACE(s, '(a)(b)', '$2$1')", "abc", "bac"),
        ("TRY_CAST(s AS DECIMAL(5, 1))", "F", None),
        ("ARRAY[1, NULL] = ARRAY[CAST(s AS INT), NULL]", "1", "TRUE"),
        ("CAST(s AS FLOAT) + 1e-9", "1", "1.000000001"),
        ("ts", "2023-02-30 00:00:00", None),
        ("YEAR(ts) * 100 + HOUR(ts)", "1969-12-31 23:59:59", "196923"),
        ("FLOOR(ts TO MONTH)", "1969-12-31 23:59:59", "1969-12-01 00:00:00.000"),
        ("CEIL(ts TO MONTH)", "2000-01-01 00:00:01", "2000-02-01 00:00:00.000"),
        ("ts + INTERVAL '1' WEEK", "2024-01-01 00:00:00", "2024-01-08 00:00:00.000"),
        ("TIMESTAMPDIFF(MONTH, ts, DATE '2024-02-15')", "2024-03-15 12:00:00", "-1"),
        ("JSON_VALUE(s, 'lax $.a' DEFAULT 'bad' ON ERROR)", "{", "bad"),
    ],
)
def test_gives_the_true_answer(weir, expression, text, answer):
    result = select(weir, expression, [text])
    assert (result.status, result.rows) == (0, [{"v": answer}])


def test_a_day_on_which_the_clocks_change_begins_at_midnight(weir):
    expression = "FLOOR(CAST(ts AS TIMESTAMP_LTZ(0)) TO DAY)"
    result = select(weir, expression, ["2024-03-10 12:00:00"], "America/New_York")
    assert result.rows == [{"v": "2024-03-10 00:00:00"}]


@pytest.mark.parametrize(
    ("expression", "good", "bad", "message"),
    [
        ("ts + INTERVAL '1' DAY", "2024-01-01", "9999-12-31", "outside the years"),
        ("TO_TIMESTAMP_LTZ(CAST(s AS BIGINT), 0)", "1", "1700000000000", "outside the years"),
        ("TIMESTAMPDIFF(SECOND, DATE '2000-01-01', ts)", "2024-01-01", "2100-01-01", "overflows"),
        ("REPEAT('ab', CAST(s AS INT))", "2", "2000000000", "longer than 16 MiB"),
        ("ARRAY_JOIN(SPLIT(s, ''), s)", "ab", "x" * 5000, "longer than 16 MiB"),
        ("FROM_BASE64(s)", "aGk=", "*", "not Base64"),
        ("REGEXP(s, '^(a|aa)+$')", "aa", "a" * 99 + "b", "backtracks too much"),
        ("JSON_VALUE(s, '$.a' RETURNING INT)", '{"a": 1}', '{"a": 3000000000}', "INT"),
        ("JSON_VALUE(s, '$.a' ERROR ON ERROR)", '{"a": 1}', "{}", "no value at the path"),
    ],
)
def test_a_row_that_fails_is_set_aside_and_the_rest_go_on(weir, expression, good, bad, message):
    result = select(weir, expression, [good, bad, good])
    assert (result.status, len(result.rows)) == (3, 2)
    [reject] = result.rejects
    assert json.loads(reject["input"]) == {"s": bad}
    assert message in reject["error"]
