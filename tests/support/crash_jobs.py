"""Jobs for the tests that interrupt them, with late and malformed rows among their input."""

import random
import re
import subprocess
from collections import Counter
from dataclasses import dataclass

from processes import catches_signals, wait_until
from tables import files

HOP = "TABLE(HOP(TABLE t, DESCRIPTOR(ts), INTERVAL '20' SECOND, INTERVAL '60' SECOND))"
QUERIES = {
    "windows": f"""
        SELECT window_end, k, SUM(amount) + COUNT(DISTINCT word) FROM {HOP}
        GROUP BY window_start, window_end, k""",
    "sessions": """
        SELECT window_end, k, CAST(CHAR_LENGTH(LISTAGG(word)) + FIRST_VALUE(amount) AS BIGINT)
        FROM TABLE(SESSION(TABLE t PARTITION BY k, DESCRIPTOR(ts), INTERVAL '30' SECOND))
        GROUP BY window_start, window_end, k""",
    "top-n": f"""
        SELECT window_end, k, amount FROM (
          SELECT *, ROW_NUMBER() OVER (PARTITION BY window_start, window_end, k
                                       ORDER BY word) AS place FROM {HOP})
        WHERE place <= 2""",
}


def make_input(seed, count):
    r = random.Random(seed)
    for row in range(count):
        delay = 200 if r.random() < 0.01 else r.randint(0, 4)
        amount = "oops" if r.random() < 0.01 else r.randint(0, 99)
        seconds = 1000 + row * 400 // count - delay
        word = r.choice("abc") * r.randint(1, 20)
        yield f'{r.randrange(count // 8)},{amount},"{word}",{seconds}\n'


@dataclass
class Results:
    rows: Counter
    rejects: bytes


class CrashJob:
    """Reads `in` in its folder, and leaves all that it writes under `work`."""

    def __init__(self, weir, query, is_bounded, row_count, *flags):
        self.weir, self.is_bounded, self.row_count = weir, is_bounded, row_count
        self.work = weir.folder / "work"
        weir.write("in/t.csv", "".join(make_input(query, row_count)))
        columns = """k BIGINT, amount BIGINT, word STRING, seconds BIGINT,
            ts AS TO_TIMESTAMP_LTZ(seconds, 0), WATERMARK FOR ts AS ts - INTERVAL '5' SECOND"""
        watching = {} if is_bounded else {"source.monitor-interval": "1 s"}
        rolling = {"sink.rolling-policy.file-size": f"{row_count * 5} b"}
        weir.write(
            "job.sql",
            "SET 'execution.runtime-mode' = 'streaming'; SET 'table.local-time-zone' = 'UTC';"
            + files("t", columns, "in", options=watching)
            + files("o", "closes TIMESTAMP(3), k BIGINT, n BIGINT", "work/out", options=rolling)
            + f"INSERT INTO o {QUERIES[query]}",
        )
        self.command = [weir.program, "run", "job.sql", "--rejects", "work/rejects"]
        self.command += ["--checkpoint-dir", "work/state", *flags]

    def start(self, *flags, **options):
        command = [*self.command, *flags]
        return subprocess.Popen(command, cwd=self.weir.folder, stderr=subprocess.PIPE, **options)

    def has_read_all(self):
        found = re.search(r"after (\d+) records", self.weir.call("state", "work/state").stdout)
        return bool(found) and int(found[1]) == self.row_count

    def finish(self):
        """Runs it to the end of its input, and closes its windows."""
        with self.start("--drain", "--set", "execution.checkpointing.interval=10ms") as job:
            if not self.is_bounded:
                wait_until(lambda: job.poll() is not None or catches_signals(job))
                wait_until(lambda: job.poll() is not None or self.has_read_all())
                job.terminate()
            message = job.stderr.read().decode()
        assert job.returncode == (3 if self.is_bounded else 0), message
        assert not list((self.work / "out").glob(".*")), "a hidden file is left"
        return self.results()

    def results(self):
        parts = (self.work / "out").glob("part-*")
        rows = Counter(line for part in parts for line in part.read_bytes().splitlines())
        rejects = self.work / "rejects"
        return Results(rows, rejects.read_bytes() if rejects.exists() else b"")

    def assert_on_course(self, expected):
        """What can be seen so far is part of the right answer."""
        seen = self.results()
        assert not seen.rows - expected.rows
        assert expected.rejects.startswith(seen.rejects)
