"""The rejects file's rotation, and feeding its records back in."""

import json
import subprocess

import pytest

JOB = """CREATE TABLE t (n {}, s STRING)
         WITH ('connector' = 'filesystem', 'path' = 'in', 'format' = 'csv');
         SELECT * FROM t;"""
SMALL = ["--set", "weir.rejects.max-size=1kb"]
STEPS = ["--set", "weir.step.size=60", "--set", "execution.runtime-mode=streaming"]


def files_of(weir):
    return sorted(weir.folder.glob("job.rejects.jsonl.*")) + [weir.folder / "job.rejects.jsonl"]


def inputs_of(weir):
    lines = [line for path in files_of(weir) for line in path.read_text().splitlines()]
    return [json.loads(line)["input"] for line in lines]


def test_a_full_file_is_renamed_and_nothing_is_lost(weir):
    bad = [f"x{n},a" for n in range(100)]
    weir.write("in/a.csv", "\n".join(bad))
    assert weir.run(JOB.format("INT"), *SMALL).status == 3
    assert inputs_of(weir) == bad
    assert all(900 < path.stat().st_size <= 1024 for path in files_of(weir)[:-1])

    count = len(files_of(weir))
    weir.run(JOB.format("INT"), *SMALL, "--set", "weir.rejects.max-files=2")
    assert [path.suffix for path in files_of(weir)] == [
        f".{2 * count - 3:06}",
        f".{2 * count - 2:06}",
        ".jsonl",
    ]


def test_rotation_across_restarts_keeps_each_record_once(weir):
    bad = [f"x{n},a" for n in range(40)]
    weir.write("in/a.csv", "\n".join(bad))
    weir.write("job.sql", JOB.format("INT"))
    command = [weir.program, "run", "job.sql", "--checkpoint-dir", "state", *SMALL, *STEPS]
    for _ in range(2):
        subprocess.run(
            [*command, "--set", "weir.step.limit=1"], cwd=weir.folder, capture_output=True
        )
    subprocess.run(command, cwd=weir.folder, capture_output=True)
    assert inputs_of(weir) == bad and len(files_of(weir)) > 2


def test_records_go_back_in_under_their_header(weir):
    weir.write("in/a.csv", 's;n\r\na;1\r\n"two\nlines";2.5\r\nc;3.5\r\n')
    for _ in range(2):
        weir.run(JOB.format("INT"), "--rejects", "bad.jsonl")
    result = weir.call("rejects", "bad.jsonl")
    assert "left out 2 records that had been set aside before" in result.stderr
    weir.write("in/a.csv", result.stdout)
    assert weir.run(JOB.format("DOUBLE")).rows == [
        {"n": 2.5, "s": "two\nlines"},
        {"n": 3.5, "s": "c"},
    ]


def test_bytes_come_back_exactly_and_cut_records_not_at_all(weir):
    weir.write("in/a.csv", b"1,caf\xe9\n2," + b"x" * 5000 + b"\n")
    weir.run(JOB.format("INT"), "--rejects", "bad.jsonl", "--set", "weir.limit.record-size=2kb")
    done = subprocess.run([weir.program, "rejects", weir.folder / "bad.jsonl"], capture_output=True)
    assert done.stdout == b"1,caf\xe9\n" and b"only the start" in done.stderr


def test_other_headers_are_not_mixed(weir):
    weir.write("in/a.csv", "n,s\nx,a\n")
    weir.write("in/b.csv", "s,n\nb,y\nc,z\n")
    weir.run(JOB.format("INT"), "--rejects", "bad.jsonl")
    mixed = weir.call("rejects", "bad.jsonl")
    assert (mixed.status, mixed.stdout) == (1, "") and "--source" in mixed.stderr
    assert weir.call("rejects", "bad.jsonl", "--source", "b.csv", "--error", "'z'").lines == [
        "s,n",
        "c,z",
    ]


@pytest.mark.parametrize("line", ["x", "[]", '{"error":"e"}', '{"input_base64":"!"}'])
def test_another_kind_of_file_is_refused(weir, line):
    message = {"input": '{"a":\n1}', "error": "e", "topic": "t", "partition": 0, "offset": 7}
    assert weir.call("rejects", "-", stdin=json.dumps(message)).stdout == '{"a": 1}\n'
    result = weir.call("rejects", "-", stdin="\n" + line)
    assert result.status == 1 and "-:2: this is no line of a rejects file" in result.stderr


def test_keys_come_before_a_tab(weir):
    messages = [
        {"key": "k", "input": "a\tb"},
        {"key": "", "input": '{\r\n "a":1}'},
        {"input": "none"},
        {"key": "?", "key_base64": "w6k=", "input": "c"},
        {"input": "no\tkey"},
        {"key": "a\tb", "input": "d"},
        {"key": "k", "input": "two\nlines"},
    ]
    place = {"error": "e", "topic": "t", "partition": 0}
    lines = "\n".join(json.dumps(m | place | {"offset": n}) for n, m in enumerate(messages))
    result = weir.call("rejects", "--keys", "-", stdin=lines)
    assert result.stdout == 'k\ta\tb\n\t{   "a":1}\nnone\né\tc\n'
    assert "left out 3 records that a line" in result.stderr
    assert "keys of 5 messages; --keys" in weir.call("rejects", "-", stdin=lines).stderr
