"""Runs the docs' builds, benchmarks and long tests, each made small. `make test-manual`"""

import os
import re
import subprocess

import pytest
from conftest import ROOT
from long_commands import ARE_THE_TESTS, commands_of_the_docs, trial_of


@pytest.mark.parametrize("command", [c for c in commands_of_the_docs() if c not in ARE_THE_TESTS])
def test_a_long_command(command, tmp_path):
    trial = trial_of(command)
    inherited = {k: v for k, v in os.environ.items() if not re.match("MAKE|PYTEST|WEIR", k)}
    done = subprocess.run(
        ["bash", "-c", trial.line.replace("{}", command)],
        cwd=ROOT,
        env=inherited | {"SCRATCH": str(tmp_path)},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    assert done.returncode == 0 and re.search(trial.shows, done.stdout), done.stdout[-5000:]
