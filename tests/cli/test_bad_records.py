"""A record that cannot be read, or is past a limit, is set aside with its place and cause."""

import base64
import gzip

import pytest
from tables import ONE_ROW_STEPS, SMALL_CHUNKS, files, read, values

COLUMNS = "id INT, note STRING"
BAD = {
    "csv": [
        ("x,a", "column 'id': 'x' is not an INT"),
        ("2147483648,a", "it is out of range"),
        ("1", "expected 2 fields but found 1: column 'note' is missing"),
        ("1,a,b", "expected 2 fields but found 3"),
        ('1,"a"b', "column 'note': text follows the closing quote"),
        ('1,"never closed', "column 'note': the quote is not closed"),
    ],
    "json": [
        ('{"id":"x"}', "field id: 'x' is not an INT"),
        ('{"id":2147483648}', "it is out of range"),
        ('{"id":[1]}', "a JSON array cannot be read as INT"),
        ('{"id":1,"note":"a', "malformed JSON at character 18"),
        ('{"id":1} {"id":2}', "malformed JSON at character 10"),
        ('{"id":1,"unused":01}', "malformed JSON"),
        ("7", "the record is not a JSON object"),
    ],
}
GOOD = {"csv": '{},"two\nlines"', "json": '{{"id":{},"note":"two\\nlines"}}'}


@pytest.mark.threads
@pytest.mark.parametrize("flags", [[], SMALL_CHUNKS, ONE_ROW_STEPS], ids=["whole", "cut", "rows"])
@pytest.mark.parametrize("form", BAD)
def test_each_is_set_aside_with_its_file_and_line(weir, form, flags):
    expected, count = [], 0
    for name, pack in [("in/a", bytes), ("in/b.gz", gzip.compress)]:
        text = "ID,Note\r\n" if form == "csv" else "\n"
        for record, cause in BAD[form]:
            text += "".join(GOOD[form].format(count + i) + "\r\n" for i in range(200)) + "\n"
            count += 200
            expected.append((name, text.count("\n") + 1, record, cause))
            text += record + "\r\n"
        weir.write(name, pack(text.encode()))
    result = weir.run(files("t", COLUMNS, "in", form) + "SELECT * FROM t", *flags)
    assert result.status == 3 and f"set aside {len(expected)} records" in result.stderr
    assert values(result) == [(n, "two\nlines") for n in range(count)]
    for reject, (*place, cause) in zip(result.rejects, expected, strict=True):
        assert [reject["source"], reject["line"], reject["input"]] == place
        assert cause in reject["error"]


def test_an_unclosed_quote_costs_one_line(weir):
    result = read(weir, COLUMNS, '1,"a\n2,b\n3,"c"\n4,d\n')
    assert values(result) == [(2, "b"), (3, "c"), (4, "d")]
    assert [reject["input"] for reject in result.rejects] == ['1,"a']


def test_a_row_that_fails_an_expression_keeps_its_text_and_line(weir):
    weir.write("in", 'id,note\n1,"a\nb"\n0,"c\nd"\n')
    result = weir.run(files("t", COLUMNS, "in") + "SELECT 1 / id FROM t")
    assert [(reject["line"], reject["input"]) for reject in result.rejects] == [(4, '0,"c\nd"')]


@pytest.mark.parametrize(
    ("form", "columns", "line"),
    [
        ("csv", COLUMNS, b"1,\xff"),
        ("json", COLUMNS, b'{"note":"\xff"}'),
        ("raw", "s STRING", b"\xff"),
    ],
)
def test_bytes_that_are_not_text_are_kept_exactly(weir, form, columns, line):
    (reject,) = read(weir, columns, line + b"\n", form=form).rejects
    assert base64.b64decode(reject["input_base64"]) == line and "UTF-8" in reject["error"]


def test_a_column_that_is_not_used_is_not_converted(weir):
    weir.write("in", "1,a\nx,b\n2\n")
    result = weir.run(files("t", COLUMNS, "in") + "SELECT note FROM t")
    assert values(result) == [("a",), ("b",)] and len(result.rejects) == 1


@pytest.mark.parametrize(
    ("form", "text"), [("csv", "x,a\n1,a,b\n"), ("json", '{"id":"x","note":"a"}\n{')]
)
def test_errors_that_the_table_ignores_are_only_counted(weir, form, text):
    result = read(weir, COLUMNS, text, form=form, options={f"{form}.ignore-parse-errors": "true"})
    assert (result.status, values(result), result.rejects) == (0, [(None, "a")], [])
    assert "ignored errors in 2 records" in result.stderr


@pytest.mark.parametrize(
    ("form", "layout"), [("csv", '"{}"'), ("json", '{{"s":"{}"}}'), ("raw", "{}")]
)
@pytest.mark.parametrize(
    ("limit", "flags"), [(16 << 20, []), (100, ["--set", "weir.limit.record-size=100b"])]
)
def test_a_record_may_reach_the_size_limit_and_no_more(weir, form, layout, limit, flags):
    room = limit - len(layout.format(""))
    weir.write("in", "".join(layout.format("x" * n) + "\r\n" for n in [1, room, room + 1, 2]))
    result = weir.run(files("t", "s STRING", "in", form) + "SELECT CHAR_LENGTH(s) FROM t", *flags)
    assert values(result) == [(1,), (room,), (2,)]
    (reject,) = result.rejects
    assert reject["line"] == 3 and len(reject["input"]) <= 1024
    assert f"longer than {limit} bytes (see 'weir.limit.record-size')" in reject["error"]


def test_a_line_far_past_the_limit_is_not_held_in_memory(weir):
    content = gzip.compress(b"a\n" + b"x" * (100 << 20) + b"\nb\n", compresslevel=1)
    limits = ["--set", "weir.limit.record-size=1mb", "--set", "weir.memory.budget=16mb"]
    result = read(weir, "s STRING", content, "--threads", "2", *limits)
    assert values(result) == [("a",), ("b",)] and len(result.rejects) == 1


@pytest.mark.parametrize("key", ["note", "unused"])
def test_json_may_nest_512_deep_and_no_more(weir, key):
    depths = [2] * 9 + [512, 513, 1_000_000]
    lines = [f'{{"id":{n},"{key}":{"[" * (n - 1)}{"]" * (n - 1)}}}\n' for n in depths]
    result = read(weir, COLUMNS, "".join(lines), form="json")
    assert [row["id"] for row in result.rows] == depths[:-2]
    assert ["512" in reject["error"] for reject in result.rejects] == [True, True]
