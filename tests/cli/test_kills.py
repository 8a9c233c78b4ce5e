"""kill -9 at random moments changes no result. WEIR_KILLS is the number of kills in all."""

import math
import os
import random
import shutil
import signal
import subprocess
import time

import pytest
from crash_jobs import QUERIES, CrashJob

BACKENDS = {
    "filesystem": [],
    # Too little for the state, so that it really goes to RocksDB and back.
    "rocksdb": ["--set", "state.backend.type=rocksdb", "--set", "weir.memory.budget=12mb"],
}
KILLS_EACH = math.ceil(int(os.environ.get("WEIR_KILLS", 120)) / (len(QUERIES) * len(BACKENDS) * 2))


@pytest.mark.release
@pytest.mark.parametrize("is_bounded", [True, False], ids=["bounded", "watching"])
@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize("query", QUERIES)
def test_killed_jobs_give_the_undisturbed_result(weir, query, backend, is_bounded):
    r = random.Random(f"{query} {backend} {is_bounded}")
    small_steps = ["--set", "weir.step.size=16kb", "--set", "weir.step.chunk-size=4kb"]
    job = CrashJob(weir, query, is_bounded, 80_000, *small_steps, *BACKENDS[backend])
    job.work.mkdir()
    began = time.monotonic()
    expected = job.finish()
    whole_seconds = time.monotonic() - began
    assert expected.rows and b"late" in expected.rejects and b"oops" in expected.rejects

    kills = 0
    while kills < KILLS_EACH:
        shutil.rmtree(job.work)
        job.work.mkdir()
        for _ in range(10):
            interval = f"execution.checkpointing.interval={r.choice([1, 5, 20])}ms"
            with job.start("--threads", str(r.randint(1, 3)), "--set", interval) as process:
                try:
                    process.wait(r.uniform(0, whole_seconds * 0.4))
                except subprocess.TimeoutExpired:
                    process.kill()
                message = process.stderr.read().decode()
            job.assert_on_course(expected)
            if process.returncode != -signal.SIGKILL:
                assert process.returncode == 3, message
                break
            kills += 1
        assert job.finish() == expected
