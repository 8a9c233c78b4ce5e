"""Flink's recorded answers, whatever the threads and steps."""

import re
import subprocess
from pathlib import Path

import pytest

FOLDER = Path(__file__).resolve().parents[1] / "conformance"
UNSUPPORTED = [
    line for line in (FOLDER / "unsupported.txt").read_text().splitlines() if line[0] != "#"
]
SUPPORTED = sorted({case.name for case in (FOLDER / "sql").iterdir()} - set(UNSUPPORTED))
FAMILIES = sorted({name.split("-")[0] for name in SUPPORTED})

ONE_THREAD = ["--threads", "1"]
SMALL_CHUNKS = ["--threads", "4", "--set", "weir.step.chunk-size=50b"]
ONE_ROW_STEPS = ["--threads", "4", "--set", "weir.step.size=1b"]


def check_family(weir, family, runner_flags, flags):
    names = ",".join(name for name in SUPPORTED if name.startswith(family + "-"))
    command = [
        FOLDER / "run-sql",
        *runner_flags,
        "--only",
        names,
        "--",
        weir.program,
        "run",
        *flags,
    ]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.conformance
@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize(
    "flags",
    [
        pytest.param(ONE_THREAD, id="one-thread"),
        pytest.param(SMALL_CHUNKS, id="small-chunks", marks=pytest.mark.threads),
        pytest.param(ONE_ROW_STEPS, id="one-row-steps"),
    ],
)
def test_gives_flinks_answer(weir, family, flags):
    check_family(weir, family, [], flags)


@pytest.mark.release
@pytest.mark.parametrize("family", FAMILIES)
def test_gives_flinks_answer_when_restarted_after_every_row(weir, family):
    check_family(weir, family, ["--restart"], [])


@pytest.mark.parametrize("name", UNSUPPORTED)
def test_what_is_unsupported_is_refused_at_its_place(weir, name):
    result = weir.call("check", FOLDER / "sql" / name / "job.sql")
    assert result.status == 2
    assert re.search(r"job\.sql:\d+:\d+: error: ", result.stderr)
