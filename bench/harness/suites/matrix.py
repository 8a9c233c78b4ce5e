"""Each format, family of functions, and kind of aggregate, window and join, on 1,000 to 10 M rows.

The cases are in bench/workloads/matrix. Flink is slow on 10 M rows, so by default it is raced on a
tenth of them. All that it spends on a job of one row is taken off its time."""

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
class Heat:
    """One case at one size."""

    rows: int
    ours: dict[str, Outcome]  # by the way that weir ran it
    theirs: dict[str, Outcome | None]  # by peer; None if it was left out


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

    def race(self, options: Options, rows: int, peers: list[str]) -> Heat:
        with tables.workspace(rows, *self.inputs().values()) as folder:
            ours = {
                way: self.settle(timed(f"weir, {way}", command, folder, rows), folder)
                for way, command in self.commands(options, folder, rows).items()
            }
            run = {"DuckDB": self.on_duckdb, "Flink": self.on_flink}
            theirs = {
                peer: run[peer](folder, rows) if peer.lower() in options.peers else None
                for peer in peers
                if getattr(self, peer.lower())
            }
        require_same_rows(*ours.values(), *filter(None, theirs.values()))
        return Heat(rows, ours, theirs)

    def __call__(self, options: Options) -> list[Finding]:
        rows = max(options.scaled(MANY_ROWS), 10 * FEW_ROWS)
        in_full = options.flink_in_full
        few = self.race(options, FEW_ROWS, ["DuckDB"])
        tenth = self.race(options, rows // 10, [] if in_full else ["Flink"])
        many = self.race(options, rows, ["DuckDB", "Flink"] if in_full else ["DuckDB"])
        times_flink = TIMES_ROCKSDB if self.needs == "rocksdb" else TIMES_FLINK
        targets = {"DuckDB": TIMES_DUCKDB, "Flink": times_flink}
        findings = []
        for way in many.ours:
            findings += [
                speedup(heat.ours[way], peer, theirs, targets[peer], f"{way}, {heat.rows:,} rows")
                for heat in (few, tenth, many)
                for peer, theirs in heat.theirs.items()
            ]
            findings.append(growth(tenth.ours[way], many.ours[way], MOST_GROWTH, f"{way}, growth"))
        return findings


CASES = {
    name: Case(name, **fields)
    for name, fields in tomllib.loads((tables.FOLDER / "cases.toml").read_text()).items()
}
