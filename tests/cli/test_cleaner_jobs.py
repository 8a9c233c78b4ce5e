"""The Cleaner's ways in: weir clean, YAML jobs and SQL; and multiline records in each."""

import gzip
import json
import os
import random
import select
import shutil
import subprocess

import pytest
from cleaning import assert_refused, clean, filtered
from conftest import ROOT

WHOLE = {"decoder": {"type": "grok", "grok_entry": "%{GREEDYDATA:m}"}}
TRACES = {**WHOLE, "multiline": {"start": r"^\d", "flush_after": "50 ms"}}
SMALL_CHUNKS = ["--threads", "4", "--set", "weir.step.chunk-size=50b"]


def messages(result):
    return [row["m"] for row in result.rows]


@pytest.mark.conformance
@pytest.mark.parametrize("family", ["decoder", "filter", "grok", "java"])
def test_conformance(weir, family, request):
    if family == "java":
        request.getfixturevalue("jvm")
    command = [
        ROOT / "tests/conformance/run-cleaner",
        "--only",
        family,
        "--",
        weir.program,
        "clean",
    ]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.threads
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize("chunk", ["97b", "4kb"])
def test_order_and_positions_hold_on_many_threads(weir, ending, chunk):
    lines = [f"{i} {'x' * (i % 90)}" if i % 7 else "bad" for i in range(5000)]
    weir.write("in.log", ending.join(lines))
    config = {"decoder": {"type": "grok", "grok_entry": "%{INT:n:int} %{GREEDYDATA}$"}}
    result = clean(
        weir, config, "", "in.log", "--threads", "4", "--set", f"weir.step.chunk-size={chunk}"
    )
    assert result.status == 3
    assert [row["n"] for row in result.rows] == [i for i in range(5000) if i % 7]
    assert [reject["line"] for reject in result.rejects] == list(range(1, 5001, 7))


def test_files_and_pipes_are_read_in_the_order_given(weir):
    weir.write("b.log", "\ufeffb1\r\n\r\nb2")
    weir.write("a.log.gz", gzip.compress(b"a\n"))
    result = clean(weir, WHOLE, "piped\n" * 99, "b.log", "-", "a.log.gz", *SMALL_CHUNKS)
    assert messages(result) == ["b1", "b2", *["piped"] * 99, "a"]
    assert clean(weir, WHOLE, "", "b.log", "absent.log").status == 2


def test_bad_bytes_and_long_lines_cost_only_themselves(weir):
    result = clean(
        weir, WHOLE, b"a\n\xff\n" + b"x" * 999 + b"\nb", "--set", "weir.limit.record-size=100b"
    )
    assert messages(result) == ["a", "b"]
    assert [(reject["input"][0], reject["line"]) for reject in result.rejects] == [
        ("\ufffd", 2),
        ("x", 3),
    ]


def test_an_output_file_appears_whole_or_not_at_all(weir):
    path = weir.write("data", '{"a":1}\nbad\n')
    path.chmod(0o600)
    assert (
        clean(weir, filtered("add", fields={"b": 2}), "", "data", "-o", "data", "--strict").status
        == 1
    )
    assert path.read_text() == '{"a":1}\nbad\n'
    assert weir.call("clean", "job.yml", "data", "-o", "data").stdout == ""
    assert (path.read_text(), path.stat().st_mode & 0o777) == ('{"a":1,"b":2}\n', 0o600)
    assert not list(weir.folder.glob(".*"))


def test_trace(weir):
    config = filtered("bool", conditions="n > 1")
    config["filters"].append({"type": "add", "when": "n = 3", "params": {"fields": {"x": 1}}})
    result = clean(weir, config, '{"n":2}\n{"n":1}\n{"n":[]}\n', "--trace")
    assert result.lines == ['{"n":2}']
    assert result.stderr.split("\n")[:10] == [
        r'input: "{\"n\":2}"',
        '  decoder (json): {"n":2}',
        '  filter 1 (bool): {"n":2}',
        "  filter 2 (add): skipped",
        r'input: "{\"n\":1}"',
        '  decoder (json): {"n":1}',
        "  filter 1 (bool): filtered out",
        r'input: "{\"n\":[]}"',
        '  decoder (json): {"n":[]}',
        '  filter 1 (bool): failed: "n is an array, not a number"',
    ]


def converse(weir, config, *turns):
    """Each turn is what to write, and the one record that must come while the pipe stays open."""
    weir.write("job.yml", json.dumps(config))
    pipe = subprocess.PIPE
    with subprocess.Popen(
        [weir.program, "clean", "job.yml"], cwd=weir.folder, stdin=pipe, stdout=pipe
    ) as job:
        try:
            for text, expected in turns:
                os.write(job.stdin.fileno(), text.encode())
                assert select.select([job.stdout], [], [], 30)[0], "no answer came"
                assert json.loads(os.read(job.stdout.fileno(), 4096)) == {"m": expected}
        finally:
            job.stdin.close()
        assert (job.stdout.read(), job.wait()) == (b"", 0)


def test_each_line_of_a_slow_pipe_is_answered_at_once(weir):
    converse(weir, WHOLE, ("a\n", "a"), ("b\nhal", "b"), ("f\n", "half"))


def test_the_last_record_is_flushed_when_the_input_goes_quiet(weir):
    converse(
        weir, TRACES, ("1 a\n b\n", "1 a\n b"), ("2 c\n3 hal", "2 c"), ("f\n d\n", "3 half\n d")
    )


@pytest.mark.threads
@pytest.mark.parametrize("flags", [[], SMALL_CHUNKS, ["--set", "weir.step.size=1b"]])
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_multiline_records_do_not_depend_on_the_cuts(weir, flags, ending):
    chance = random.Random(1)
    parts = [" at a.b(C.java:1)", "\n after a blank line", "é" * 70]
    records = ["no start"] + [
        "\n".join([f"{i} x", *chance.choices(parts, k=chance.choice([0, 0, 1, 9]))])
        for i in range(300)
    ]
    text = "\n".join([*records, "", ""]).replace("\n", ending)
    weir.write("in.log", text)
    assert messages(clean(weir, TRACES, "", "in.log", *flags)) == records
    assert (
        messages(
            clean(
                weir, {**WHOLE, "multiline": {"start": r"^\d", "flush_after": "1 h"}}, text, *flags
            )
        )
        == records
    )


@pytest.mark.parametrize("flags", [[], SMALL_CHUNKS])
def test_a_multiline_record_ends_at_the_size_limit_and_loses_nothing(weir, flags):
    weir.write("in.log", "1 a\n" + " bcdefghi\n" * 15 + "2 " + "x" * 200 + "\n3 c\n d")
    result = clean(weir, TRACES, "", "in.log", "--set", "weir.limit.record-size=100b", *flags)
    assert messages(result) == ["1 a" + "\n bcdefghi" * 9, "\n".join([" bcdefghi"] * 6), "3 c\n d"]
    assert [reject["line"] for reject in result.rejects] == [17]


def test_a_yaml_job_has_its_own_source_and_sink(weir):
    weir.write("in/a.log", "é\n".encode("latin-1"))
    job = {
        **WHOLE,
        "source": {"connector": "filesystem", "path": "in", "encoding": "latin1"},
        "sink": {"connector": "filesystem", "path": "out", "format": "json"},
    }
    weir.write("job.yml", json.dumps(job))
    assert weir.call("run", "job.yml").status == 0
    assert [part.read_text() for part in (weir.folder / "out").iterdir()] == ['{"m":"é"}\n']
    assert "cleaner" in weir.call("explain", "job.yml").stdout


@pytest.mark.parametrize(
    ("part", "message"),
    [
        ("source: {connector: filesystem, paht: x}", "job.yml:2:33: error: unknown option 'paht'"),
        ("source: {connector: datagen}", "lines of text"),
        ("sink: {connector: filesystem, path: x, format: csv}", "use SQL"),
        ("sink: x", "must be a map"),
    ],
)
def test_a_bad_yaml_job_is_refused(weir, part, message):
    weir.write("job.yml", f"decoder: {{}}\n{part}")
    result = weir.call("run", "job.yml")
    assert result.status == 2 and message in result.stderr


def test_multiline_needs_a_start(weir):
    assert_refused(
        weir,
        {**WHOLE, "multiline": {"flush_after": "soon"}},
        "'start' is missing",
        "flush_after must",
    )


TABLE = """CREATE TABLE t (n INT, o ROW<a ARRAY<STRING>>)
  WITH ('connector' = 'filesystem', 'path' = '-',
        'format' = 'cleaner', 'cleaner.config' = 'c.yml');"""


def test_sql_reads_columns_from_the_record(weir):
    weir.write("c.yml", json.dumps(filtered("bool", conditions="skip is null")))
    result = weir.run(
        TABLE + "SELECT n, o.a[1] AS a FROM t",
        stdin='{"n":"1","o":{"a":["x"]}}\n{"n":9,"skip":1}\n{"n":"x"}\nbad\n{"z":1}',
    )
    assert result.rows == [{"n": 1, "a": "x"}, {"n": None, "a": None}]
    assert [(r["line"], r["error"].split(":")[0]) for r in result.rejects] == [
        (3, "field n"),
        (4, "decoder (json)"),
    ]


def test_sql_shows_the_place_of_a_mistake_in_the_config(weir):
    weir.write("c.yml", "decoder:\n  type: jsn")
    assert "c.yml:2:9: decoder: unknown type 'jsn'" in weir.run(TABLE + "SELECT n FROM t").stderr
    weir.write("c.yml", "decoder: {}")
    assert "can only be read" in weir.run(TABLE + "INSERT INTO t (n) VALUES (1)").stderr


def example(weir, name):
    shutil.copytree(ROOT / "examples" / name, weir.folder, dirs_exist_ok=True)


def test_the_example_that_windows_an_access_log(weir):
    example(weir, "access-log")
    rows = weir.call("run", "traffic.sql").rows
    assert sorted((row["window_start"][11:16], *list(row.values())[1:]) for row in rows) == [
        ("16:14", 200, 3, 8000),
        ("16:14", 302, 1, 0),
        ("16:15", 200, 1, 612),
        ("16:15", 404, 1, 153),
    ]


def test_the_example_that_joins_stack_traces(weir):
    example(weir, "stack-traces")
    rows = weir.call("run", "job.yml").rows
    assert [(row["level"], row.get("trace", "").count("\tat ")) for row in rows] == [
        ("info", 0),
        ("error", 2),
        ("warn", 0),
    ]
    assert rows[0]["time"] == "2024-02-09T17:14:04.269+01:00"
