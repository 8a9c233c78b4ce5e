"""The examples of the C API's sources, sinks and SQL."""

import contextlib
import json
import os
import signal
import struct
import subprocess

import pytest
from processes import wait_until

READINGS = """\
0 roof 10
30 roof 12
31 cellar 8
what is this
61 roof 20
59 roof 11
70 cellar 9
125 roof 21
130 cellar 2.5
"""


@contextlib.contextmanager
def running(weir, name, *arguments):
    command = [weir.program.parent / "examples" / name, *arguments]
    with subprocess.Popen(command, cwd=weir.folder) as process:
        try:
            yield process
        finally:
            process.kill()


@pytest.mark.parametrize("is_piped", [False, True])
def test_sql_and_c(weir, is_piped):
    path = weir.write("readings", READINGS)
    done = subprocess.run(
        [weir.program.parent / "examples" / "sql-and-c", "-" if is_piped else path],
        cwd=weir.folder,
        input=READINGS,
        capture_output=True,
        text=True,
        env={**os.environ, "TZ": "UTC"},
    )
    assert done.returncode == 1 and done.stderr.startswith("set aside 1 record of 9 in ")
    assert sorted(done.stdout.splitlines()) == [
        "(cellar,1970-01-01T00:02,2.5)",
        "(roof,1970-01-01T00:01,20.0)",
    ]
    reject = json.loads((weir.folder / "sql-and-c.rejects.jsonl").read_text())
    assert (reject["input"], reject["line"]) == ("what is this", 4)


def test_checkpointed_source(weir):
    def written():
        parts = (weir.folder / "out").glob("part-*")
        return sorted(int(line) for part in parts for line in part.read_text().split())

    data = struct.pack("<3000q", *range(3000))
    for size, ending in [(8003, signal.SIGINT), (16000, signal.SIGKILL), (24000, signal.SIGINT)]:
        weir.write("numbers", data[:size])
        with running(weir, "checkpointed-source", "numbers", "out") as process:
            wait_until(lambda count=size // 8: len(written()) >= count)
            process.send_signal(ending)
            assert process.wait() == (0 if ending == signal.SIGINT else -ending)
        assert written() == list(range(size // 8))


def test_kafka_word_count(weir, kafka):
    source = kafka.topic(2, message_timestamp_after_max_ms=str(2**63 - 1))
    target = kafka.topic()

    def counts():
        return {m.key().decode(): json.loads(m.value())["count"] for m in kafka.read(target)}

    rounds = [
        (["to be", {"key": b"\xff", "value": "or not\nto be"}, None], {"be": 2, "not": 1}),
        ([{"value": "be quick", "timestamp": 2**62}], {"be": 3, "not": 1, "quick": 1}),
    ]
    for messages, expected in rounds:
        kafka.send(source, messages)
        with running(weir, "kafka-word-count", kafka.servers, source, target):
            wait_until(lambda rest=expected: counts() == {"to": 2, "or": 1, **rest})
    assert not (weir.folder / "kafka-word-count.rejects.jsonl").exists()
