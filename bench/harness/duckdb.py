"""Installs and runs DuckDB's command-line program, from its makers' package on PyPI."""

import re
from functools import cache
from pathlib import Path

from .outcome import Outcome, Rows, count_rows
from .packages import install_program
from .process import ENOUGH_SECONDS, THREADS, Command, measure, output_of, progress

VERSION = "1.5.6"

# Flink puts a T between date and time, and leaves out seconds that are zero.
TIMESTAMP = re.compile(rb"(\d{4}-\d\d-\d\d) (\d\d:\d\d)(?::00(?!\.))?")


@cache
def install() -> Path:
    """Returns the native program, so that no Python launcher is timed with it."""
    return install_program("duckdb", VERSION, "duckdb_cli/duckdb")


def version() -> str:
    return "DuckDB " + output_of([install(), "--version"]).split()[0].removeprefix("v")


def command(query: str, output: Path, set_up: str = "") -> Command:
    # COPY formats rows on every thread, where the shell's own printing uses one.
    script = (
        f"SET threads = {THREADS}; SET preserve_insertion_order = false;\n{set_up}"
        f"COPY (\n{query.strip().removesuffix(';')}\n)"
        f" TO '{output.name}'"
        " (FORMAT csv, HEADER false, DELIMITER '\t', QUOTE '', USE_TMP_FILE false);"
    )
    return [install(), "-init", "/dev/null", "-bail", "-c", script]


def ask(script: str, folder: Path) -> str:
    """What a script that is not timed prints."""
    return output_of([install(), "-init", "/dev/null", "-bail", "-csv", "-c", script], folder)


def run(
    query: Path, folder: Path, set_up: str = "", enough_seconds: float = ENOUGH_SECONDS
) -> Outcome:
    progress("  DuckDB")
    output = folder / "duckdb.tsv"
    timed = command(query.read_text(), output, set_up)
    usage = measure(timed, folder / "duckdb.log", enough_seconds=enough_seconds)
    return Outcome("DuckDB", usage.seconds, usage.peak_bytes, as_printed(output.read_bytes()))


def as_printed(table: bytes) -> Rows:
    lines = count_rows(TIMESTAMP.sub(rb"\1T\2", table).replace(b"\t", b", "))
    return Rows({b"+I[" + line + b"]": count for line, count in lines.items()})
