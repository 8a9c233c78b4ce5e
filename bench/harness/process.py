"""Runs programs, and measures them as whole processes on the same cores."""

import os
import shlex
import statistics
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TypeVar

from .paths import TOOLS

THREADS = 2

MOST_RUNS = 21
ENOUGH_SECONDS = 3.0

Command = Sequence[str | Path]
T = TypeVar("T")


class BenchError(Exception):
    """A step failed, and the message says which and why."""


@dataclass(frozen=True)
class Usage:
    seconds: float
    cpu_seconds: float
    peak_bytes: int
    stderr: str


def progress(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


# The servers and JVMs that a suite's cases share. They end with the suite.
suite_resources = ExitStack()


def once_per_suite(start: Callable[[], Iterator[T]]) -> Callable[[], T]:
    """For a generator that starts something, yields it, and stops it."""

    @cache
    def get() -> T:
        suite_resources.callback(get.cache_clear)
        return suite_resources.enter_context(contextmanager(start)())

    return get


def failure(command: Command, status: int, stderr: str = "") -> BenchError:
    summary = f"{shlex.join(map(str, command))} ended with status {status}"
    return BenchError(f"{summary}\n{stderr[:4000]}".rstrip())


def output_of(command: Command, directory: Path | None = None) -> str:
    """Runs a command that is not timed. Its standard error goes to the user."""
    done = subprocess.run(command, cwd=directory, stdout=subprocess.PIPE, text=True)
    if done.returncode != 0:
        raise failure(command, done.returncode, done.stdout)
    return done.stdout.strip()


def count_lines(path: Path) -> int:
    return int(output_of(["wc", "-l", path]).split()[0])


def confine_to_cores() -> None:
    """A JVM spreads over every core whatever its parallelism, so all engines get the same few."""
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:THREADS])


def measure_once(command: Command, output: Path, status: int = 0) -> Usage:
    """Runs `command` in the folder of `output`, which receives its standard output."""
    report = output.with_suffix(".usage")
    with output.open("wb") as stdout:
        done = subprocess.run(
            [TOOLS / "measure", report, *command],
            cwd=output.parent,
            stdin=subprocess.DEVNULL,
            stdout=stdout,
            stderr=subprocess.PIPE,
            errors="replace",
            preexec_fn=confine_to_cores,
        )
    if done.returncode != status:
        raise failure(command, done.returncode, done.stderr)
    seconds, cpu_seconds, peak_kib = report.read_text().split()
    return Usage(float(seconds), float(cpu_seconds), int(peak_kib) * 1024, done.stderr)


def measure(
    command: Command, output: Path, status: int = 0, enough_seconds: float = ENOUGH_SECONDS
) -> Usage:
    """The median times and the highest peak of as many runs as begin within `enough_seconds`."""
    runs: list[Usage] = []
    while len(runs) < MOST_RUNS and sum(run.seconds for run in runs) < enough_seconds:
        runs.append(measure_once(command, output, status))
    seconds = statistics.median(run.seconds for run in runs)
    cpu_seconds = statistics.median(run.cpu_seconds for run in runs)
    return Usage(seconds, cpu_seconds, max(run.peak_bytes for run in runs), runs[-1].stderr)
