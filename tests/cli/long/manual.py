"""Runs the docs' builds, benchmarks and long tests, each made small. `make test-manual`"""

import os
import re
import subprocess
from urllib.parse import quote

import pytest
from conftest import ROOT
from databases import PASSWORD, only
from long_commands import ARE_THE_TESTS, commands_of_the_docs, trial_of


@only("postgres")
@pytest.mark.parametrize("command", [c for c in commands_of_the_docs() if c not in ARE_THE_TESTS])
def test_a_long_command(command, db, tmp_path):
    trial = trial_of(command)
    inherited = {k: v for k, v in os.environ.items() if not re.match("MAKE|PYTEST|WEIR", k)}
    url = f"{db.url()}?user={db.name}&password={quote(PASSWORD)}"
    done = subprocess.run(
        ["bash", "-c", trial.line.replace("{}", command)],
        cwd=ROOT,
        env=inherited | {"SCRATCH": str(tmp_path), "DB_URL": url},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    assert done.returncode == 0 and re.search(trial.shows, done.stdout), done.stdout[-5000:]
