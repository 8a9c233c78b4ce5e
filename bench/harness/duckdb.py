"""Installs and runs DuckDB's command-line program, from its makers' package on PyPI."""

import re
import sys
import tempfile
from functools import cache
from pathlib import Path

from .outcome import Outcome, Rows, count_rows
from .paths import CACHE
from .process import THREADS, measure, output_of, progress

VERSION = "1.5.6"

# Flink puts a T between date and time, and leaves out seconds that are zero.
TIMESTAMP = re.compile(rb"(\d{4}-\d\d-\d\d) (\d\d:\d\d)(?::00(?!\.))?")


@cache
def install() -> Path:
    """Returns the native program, so that no Python launcher is timed with it."""
    folder = CACHE / f"duckdb-{VERSION}"
    program = folder / "duckdb_cli" / "duckdb"
    if not program.exists():
        progress(f"Fetching DuckDB into {folder}")
        CACHE.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
            partial = Path(scratch, "package")
            pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps"]
            output_of([*pip, "--target", partial, f"duckdb-cli=={VERSION}"])
            partial.rename(folder)
        program.chmod(0o755)
    return program


def version() -> str:
    return "DuckDB " + output_of([install(), "--version"]).split()[0].removeprefix("v")


def run(query: Path, folder: Path) -> Outcome:
    progress("  DuckDB")
    output = folder / "duckdb.tsv"
    # COPY formats rows on every thread, where the shell's own printing uses one.
    script = (
        f"SET threads = {THREADS}; SET preserve_insertion_order = false;\n"
        f"COPY (\n{query.read_text().strip().removesuffix(';')}\n)"
        f" TO '{output.name}' (FORMAT csv, HEADER false, DELIMITER '\t', USE_TMP_FILE false);"
    )
    usage = measure([install(), "-init", "/dev/null", "-bail", "-c", script], folder / "duckdb.log")
    return Outcome("DuckDB", usage.seconds, usage.peak_bytes, as_printed(output.read_bytes()))


def as_printed(table: bytes) -> Rows:
    lines = count_rows(TIMESTAMP.sub(rb"\1T\2", table).replace(b"\t", b", "))
    return Rows({b"+I[" + line + b"]": count for line, count in lines.items()})
