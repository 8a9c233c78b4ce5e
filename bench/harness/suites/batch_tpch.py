"""TPC-H queries 3 and 10 over text files. Every engine runs the query of examples/tpch."""

from functools import partial
from pathlib import Path

from .. import duckdb, flink, tpch, weir
from ..options import Options
from ..outcome import Outcome, count_rows, require_same_rows
from ..process import measure, progress
from ..report import Finding, speedup

TIMES_FLINK = 10
TIMES_DUCKDB = 1.5


def run_program(options: Options, name: str, folder: Path) -> Outcome:
    progress("  weir, in C")
    output = folder / "weir.out"
    usage = measure([options.weir.parent / "examples" / f"tpch-{name}"], output)
    return Outcome("weir", usage.seconds, usage.peak_bytes, count_rows(output.read_bytes()))


def run_flink(options: Options, job: Path, folder: Path) -> list[Outcome]:
    forms = [flink.hashing_sql(job), flink.sql(job, "batch")]
    return [flink.run(form, folder) for form in (forms if options.every_form else forms[:1])]


def race(name: str, options: Options) -> list[Finding]:
    job = tpch.QUERIES / f"{name}.sql"
    with tpch.workspace(options) as folder:
        ours = {"SQL": weir.run(options, job, folder), "C": run_program(options, name, folder)}
        require_same_rows(*ours.values())

        by_duckdb = None
        if "duckdb" in options.peers:
            query = folder / "query.sql"
            query.write_text("SELECT" + job.read_text().partition("\nSELECT")[2])
            by_duckdb = duckdb.run(query, folder, tpch.DUCKDB_TABLES.read_text())
            require_same_rows(by_duckdb, *ours.values())

        by_flink = None
        if "flink" in options.peers:
            by_form = run_flink(options, job, folder)
            require_same_rows(*ours.values(), *by_form)
            by_flink = min(by_form, key=lambda outcome: outcome.seconds)

    peers = [("Flink", by_flink, TIMES_FLINK), ("DuckDB", by_duckdb, TIMES_DUCKDB)]
    return [speedup(outcome, *peer, way) for way, outcome in ours.items() for peer in peers]


CASES = {f"tpch-{name}": partial(race, name) for name in ("q3", "q10")}
