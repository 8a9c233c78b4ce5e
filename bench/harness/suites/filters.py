"""Each of the Cleaner's decoders and filters alone, by `weir clean` and through the jar, beside
DuckDB or Java. The jar has one thread, so the processor's time is compared."""

import filecmp
import tomllib
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from .. import duckdb, inputs, java
from ..options import Options
from ..outcome import Outcome
from ..process import THREADS, Command, count_lines, measure
from ..report import Finding, growth, speedup
from ..tables import FOLDER
from . import jar
from .cleaner import count_same_records
from .matrix import FEW_ROWS, MANY_ROWS, MOST_GROWTH, enough_seconds

MACROS = """
CREATE MACRO draw(i, n) AS (hash(i * 16 + n) % n::UBIGINT)::BIGINT;
CREATE MACRO customer(i) AS 'Customer-' || draw(i, 1000000);
"""


@dataclass(frozen=True)
class Stage:
    """filters.toml explains the fields."""

    fields: dict[str, str]
    duckdb: str = ""
    java: str = ""
    filter: str = ""
    grok: str = ""
    where: str = "true"

    def prepare(self, folder: Path, rows: int) -> str:
        """Writes the input and the config, and gives DuckDB's script."""
        values = ", ".join(f'{value} AS "{name}"' for name, value in self.fields.items())
        made = f"SELECT {'' if self.grok else 'i AS id, '}{values} FROM range({rows}) AS t (i)"
        how = "FORMAT csv, HEADER false, QUOTE ''" if self.grok else "FORMAT json"
        types = f"SELECT string_agg(column_name || ': ' || column_type) FROM (DESCRIBE {made})"
        columns = duckdb.ask(f"{MACROS}COPY ({made}) TO 'input' ({how}); {types}", folder)
        decoder = f"{{type: grok, grok_entry: '{self.grok}'}}" if self.grok else "{type: json}"
        (folder / "config.yml").write_text(f"decoder: {decoder}\nfilters: [{self.filter}]\n")
        declared = "columns = {" + columns.splitlines()[-1].strip('"') + "}, auto_detect = false"
        reader = "read_csv('input', delim = '\t'," if self.grok else "read_ndjson('input',"
        query = f"SELECT {self.duckdb} FROM {reader} {declared}) WHERE {self.where}"
        return f"SET threads = {THREADS}; COPY ({query}) TO '/dev/stdout' (FORMAT json)"

    def race(self, options: Options, rows: int, engines: list[str]) -> dict[str, Outcome]:
        with inputs.workspace(options) as folder:
            script = self.prepare(folder, rows)
            commands: dict[str, Command] = {
                "YAML": [options.weir, "clean", "--threads", str(THREADS), "config.yml", "input"],
                "DuckDB": [duckdb.install(), "-init", "/dev/null", "-bail", "-c", script],
            }
            if "Java" in engines:
                commands["Java"] = java.command(self.java, "input")
            if "jar" in engines:
                commands["jar"] = jar.clean_command(options, "batch", "config.yml", "input")
            outcomes, first = {}, folder / f"{engines[0]}.out"
            for engine in engines:
                output = folder / f"{engine}.out"
                usage = measure(commands[engine], output, enough_seconds=enough_seconds(rows) / 2)
                if engine == engines[0]:
                    written = Counter({b"": count_lines(first)})
                elif not filecmp.cmp(first, output, shallow=False):
                    count_same_records(first, output)
                outcomes[engine] = Outcome(engine, usage.cpu_seconds, usage.peak_bytes, written)
        return outcomes

    def __call__(self, options: Options) -> list[Finding]:
        rows = max(options.scaled(MANY_ROWS), 10 * FEW_ROWS)
        peer = "Java" if self.java else "DuckDB"
        peers = [peer] if peer.lower() in options.peers else []
        few = self.race(options, FEW_ROWS, ["YAML", *peers])
        tenth = self.race(options, rows // 10, ["YAML"])
        many = self.race(options, rows, ["YAML", "jar", *peers])
        return [
            speedup(few["YAML"], peer, few.get(peer), 1, f"YAML, {FEW_ROWS:,} rows"),
            *(
                speedup(many[way], peer, many.get(peer), 1, f"{way}, {rows:,} rows")
                for way in ("YAML", "jar")
            ),
            growth(tenth["YAML"], many["YAML"], MOST_GROWTH, "growth"),
        ]


CASES = {
    name: Stage(**fields)
    for name, fields in tomllib.loads((FOLDER / "filters.toml").read_text()).items()
}
