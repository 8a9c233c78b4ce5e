"""Each format, family of functions, and kind of aggregate, window and join, on 1,000 to 10 M rows.

The cases are in bench/workloads/matrix. Flink would take an hour on 10 M rows, so it is raced on a
tenth of them, with all that it spends on a job of one row taken off its time."""

import math
import tomllib
from dataclasses import dataclass, replace
from pathlib import Path

from .. import duckdb, flink, tables, weir
from ..options import Options
from ..outcome import Outcome, apply_changes, count_rows, require_same_rows
from ..process import THREADS, Command, measure
from ..report import Finding, growth, speedup
from ..tables import INPUTS, Table

FEW_ROWS, MANY_ROWS = 1000, 10_000_000
TIMES_FLINK, TIMES_ROCKSDB, TIMES_DUCKDB, MOST_GROWTH = 10, 3, 1, 12
WATERMARK = "ts AS ts - INTERVAL '5' SECOND"
# DuckDB takes a file that it has not sampled for a small one, and would join it by a nested loop.
DUCKDB_SETTINGS = "SET asof_loop_join_threshold = 0;\n"


def enough_seconds(rows: int) -> float:
    """For which a command is repeated."""
    return 0.1 + math.sqrt(rows / MANY_ROWS)


def digest(query: str, is_text: bool = False) -> str:
    of_text = "SUM(CAST(CHAR_LENGTH(x) AS BIGINT)) AS a, MD5(MIN(x)) AS b, MD5(MAX(x)) AS c"
    of_numbers = (
        "SUM(CAST(x AS BIGINT)) AS a, SUM(CAST(MOD(x, 1009) * MOD(x, 1013) AS BIGINT)) AS b"
    )
    return f"SELECT COUNT(x) AS n, {of_text if is_text else of_numbers} FROM ({query})"


def printed(query: str) -> str:
    return f"CREATE TABLE answer WITH ('connector' = 'print') AS {query};"


def as_table(outcome: Outcome) -> Outcome:
    return replace(outcome, rows=apply_changes(outcome.rows))


def timed(engine: str, command: Command, folder: Path, rows: int) -> Outcome:
    output = folder / "weir.out"
    usage = measure(command, output, enough_seconds=enough_seconds(rows))
    return Outcome(engine, usage.seconds, usage.peak_bytes, count_rows(output.read_bytes()))


@dataclass(frozen=True)
class Case:
    """cases.toml explains the fields."""

    name: str
    x: str = ""
    query: str = ""
    duckdb: str | bool = True
    flink: str | bool = True
    reads: str = "events.csv"
    joins: str = ""
    writes: str = ""
    declares: str = ""
    watermark: str = WATERMARK
    text: bool = False
    stream: bool = False
    api: bool = False
    sorts: bool = False
    needs: str = ""

    def inputs(self) -> dict[str, Table]:
        return {name: INPUTS[file] for name, file in [("t", self.reads), ("s", self.joins)] if file}

    def output(self) -> Table:
        return replace(INPUTS[self.writes], path=f"out-{self.writes}")

    def answer(self, own: str | bool, rows: int) -> str:
        spelling = own if isinstance(own, str) else self.x or self.query
        query = f"SELECT {spelling} AS x FROM t" if self.x else spelling
        return digest(query.replace("$ROWS", str(rows)), self.text)

    def script(self, folder: Path, rows: int, inputs: dict[str, Table], own: str | bool) -> Path:
        text = "".join(table.declared(name, self.watermark) for name, table in inputs.items())
        if not isinstance(own, str):
            text += self.declares.replace("$ROWS", str(rows)).replace("$HERE", str(tables.FOLDER))
        if self.writes:
            columns = ", ".join(f"`{column}`" for column in self.output().columns)
            text += self.output().declared("o", self.watermark)
            text += f"INSERT OVERWRITE o SELECT {columns} FROM t;"
        else:
            text += printed(self.answer(own, rows))
        script = folder / "job.sql"
        script.write_text(text)
        return script

    def settle(self, outcome: Outcome, folder: Path) -> Outcome:
        """With its rows as a table, or else with a digest of the files that it wrote."""
        if self.writes:
            return replace(outcome, rows=self.output().take_digest(folder))
        return as_table(outcome)

    def commands(self, options: Options, folder: Path, rows: int) -> dict[str, Command]:
        """Each way to run it on weir."""
        script = self.script(folder, rows, self.inputs(), True)
        streaming = weir.command(options, script, streaming=True)
        if self.needs == "rocksdb":
            return {"RocksDB": [*streaming, "--set", "state.backend.type=rocksdb"]}
        found = {"batch": weir.command(options, script)}
        if self.stream:
            found["streaming"] = streaming
        if self.api:
            program = options.weir.parent / "bench" / "api-matrix"
            statement = printed(digest("SELECT * FROM found", self.text))
            found["C API"] = [program, str(THREADS), self.name, statement]
        return found

    def on_flink(self, folder: Path, rows: int) -> Outcome:
        inputs = self.inputs()
        if self.needs != "order":
            inputs = {name: table.in_pieces(folder) for name, table in inputs.items()}
        script = self.script(folder, rows, inputs, self.flink)
        form = flink.hashing_sql(script, self.text or self.sorts)
        if self.needs:
            form = flink.sql(script, "streaming")
        if self.needs == "rocksdb":
            form = flink.sql_on_rocksdb(script, 1 << 30)
        return self.settle(flink.run_warm(form, folder), folder)

    def on_duckdb(self, folder: Path, rows: int) -> Outcome:
        set_up = DUCKDB_SETTINGS + "".join(
            table.view(name, folder) for name, table in self.inputs().items()
        )
        set_up += self.output().copy_from("t") if self.writes else ""
        query = folder / "duckdb.sql"
        query.write_text("SELECT 1" if self.writes else self.answer(self.duckdb, rows))
        return self.settle(duckdb.run(query, folder, set_up, enough_seconds(rows)), folder)

    def race(
        self, options: Options, rows: int, peer: str
    ) -> tuple[dict[str, Outcome], Outcome | None]:
        with tables.workspace(rows, *self.inputs().values()) as folder:
            ours = {
                way: self.settle(timed(f"weir, {way}", command, folder, rows), folder)
                for way, command in self.commands(options, folder, rows).items()
            }
            require_same_rows(*ours.values())
            if peer not in options.peers or not getattr(self, peer):
                return ours, None
            theirs = (self.on_flink if peer == "flink" else self.on_duckdb)(folder, rows)
        require_same_rows(theirs, *ours.values())
        return ours, theirs

    def __call__(self, options: Options) -> list[Finding]:
        rows = max(options.scaled(MANY_ROWS), 10 * FEW_ROWS)
        few, few_by_duckdb = self.race(options, FEW_ROWS, "duckdb")
        tenth, by_flink = self.race(options, rows // 10, "flink")
        many, by_duckdb = self.race(options, rows, "duckdb")
        times_flink = TIMES_ROCKSDB if self.needs == "rocksdb" else TIMES_FLINK
        findings = []
        for way in many:
            at = [f"{way}, {count:,} rows" for count in (FEW_ROWS, rows // 10, rows)]
            if self.duckdb:
                findings.append(speedup(few[way], "DuckDB", few_by_duckdb, TIMES_DUCKDB, at[0]))
            if self.flink:
                findings.append(speedup(tenth[way], "Flink", by_flink, times_flink, at[1]))
            if self.duckdb:
                findings.append(speedup(many[way], "DuckDB", by_duckdb, TIMES_DUCKDB, at[2]))
            findings.append(growth(tenth[way], many[way], MOST_GROWTH, f"{way}, growth"))
        return findings


CASES = {
    name: Case(name, **fields)
    for name, fields in tomllib.loads((tables.FOLDER / "cases.toml").read_text()).items()
}
