"""The files of the matrix: how each is made, declared in Flink's SQL, and read or written by
DuckDB."""

import hashlib
import shutil
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from . import duckdb
from .inputs import load_into_page_cache
from .outcome import Rows
from .paths import CACHE, WORKLOADS
from .process import THREADS, count_lines, output_of, progress

FOLDER = WORKLOADS / "matrix"

EVENTS = {"id": "BIGINT", "ts": "TIMESTAMP(3)", "stray_ts": "TIMESTAMP(3)"}
EVENTS |= dict.fromkeys(["few", "shop", "many", "hot"], "BIGINT")
EVENTS |= {"name": "STRING", "city": "STRING", "price": "DECIMAL(10, 2)", "score": "DOUBLE"}
EVENTS |= {"maybe": "BIGINT", "url": "STRING"}
NOTES = {"id": "BIGINT", "note": "STRING", "doc": "STRING"}
STOCK = {"id": "BIGINT", "few": "BIGINT", "amount": "BIGINT", "name": "STRING"}
STOCK_ROW = "STRUCT(id BIGINT, few BIGINT, amount BIGINT, name TEXT)"


def made_by(script: str, rows: int) -> Path:
    """The folder with what that script of DuckDB's writes."""
    text = (FOLDER / script).read_text()
    folder = CACHE / "inputs" / hashlib.sha256(text.encode()).hexdigest()[:12] / f"matrix-{rows}"
    if not folder.exists():
        progress(f"  generating {folder}")
        folder.parent.mkdir(parents=True, exist_ok=True)
        partial = Path(tempfile.mkdtemp(dir=folder.parent))
        duckdb.ask(f"SET VARIABLE rows = {rows};\n{text}", partial)
        output_of(["sync"])  # or writing them back would compete with the first timed run
        partial.rename(folder)
    return folder


def declare(name: str, columns: dict[str, str], options: str, *more: str, after: str = "") -> str:
    listed = ", ".join([*(f"`{column}` {kind}" for column, kind in columns.items()), *more])
    return f"CREATE TABLE {name} ({listed}) {after} WITH ({options});\n"


@dataclass(frozen=True)
class Table:
    path: str
    columns: dict[str, str] = field(default_factory=lambda: EVENTS)
    format: str = "'csv', 'csv.null-literal' = ''"
    script: str = "generate.sql"
    key: str = ""
    partitioned_by: str = ""
    # For DuckDB: the fields of the file, if they are not the columns; the columns, of those fields;
    # and the fields, of the columns.
    stored: dict[str, str] | None = None
    decoded: str = "*"
    encoded: str = "*"

    def declared(self, name: str, watermark: str) -> str:
        more = [f"WATERMARK FOR {watermark}"] if "ts" in self.columns else []
        more += [f"PRIMARY KEY ({self.key}) NOT ENFORCED"] if self.key else []
        options = f"'connector' = 'filesystem', 'path' = '{self.path}', 'format' = {self.format}"
        after = f"PARTITIONED BY ({self.partitioned_by})" if self.partitioned_by else ""
        return declare(name, self.columns, options, *more, after=after)

    def is_json(self) -> bool:
        return self.path.endswith("json")

    def view(self, name: str, folder: Path) -> str:
        path = f"{self.path}/**" if (folder / self.path).is_dir() else self.path
        stored = dict(self.stored or self.columns)
        stored.pop(self.partitioned_by, None)
        options = f"columns = {stored}, hive_partitioning = {bool(self.partitioned_by)}"
        reader = "read_ndjson" if self.is_json() else "read_csv"
        options += ", delim = '\t', quote = ''" if self.format == "'raw'" else ""
        source = f"{reader}('{path}', {options}, auto_detect = false)"
        return f"CREATE VIEW {name} AS SELECT {self.decoded} FROM {source};\n"

    def copy_from(self, name: str) -> str:
        how = "FORMAT json" if self.is_json() else "HEADER false"
        how += f", PARTITION_BY {self.partitioned_by}" if self.partitioned_by else ""
        how += "" if self.partitioned_by else ", PER_THREAD_OUTPUT"
        rows = f"SELECT {self.encoded} FROM (SELECT {', '.join(self.columns)} FROM {name}) AS r"
        return f"COPY ({rows}) TO '{self.path}' ({how}, OVERWRITE);\n"

    def take_digest(self, folder: Path) -> Rows:
        """Of what an engine has written, which is then removed."""
        check = f"SELECT COUNT(*), SUM(hash({', '.join(self.columns)})) FROM t"
        rows = Counter([duckdb.ask(self.view("t", folder) + check, folder).encode()])
        shutil.rmtree(folder / self.path)
        return rows

    def in_pieces(self, folder: Path) -> "Table":
        """A file for each thread, as Flink does not share one between them."""
        whole, pieces = folder / self.path, folder / f"pieces-{self.path}"
        if whole.is_dir() or whole.suffix in (".gz", ".zst"):
            return self
        pieces.mkdir()
        # A note takes two lines, and a change may update the line before it.
        lines = 4 * (count_lines(whole) // THREADS // 4 + 1)
        output_of(["split", f"--lines={lines}", whole, f"{pieces}/"])
        return replace(self, path=pieces.name)


def more(path: str, columns: dict[str, str], format: str, **rest: str) -> Table:
    return Table(path, columns, format, "generate-more.sql", stored=None, **rest)


DEBEZIUM = replace(
    more("debezium.json", STOCK, "'debezium-json'"),
    stored={"before": STOCK_ROW, "after": STOCK_ROW},
    decoded="after.id, after.few, after.amount - coalesce(before.amount, 0) AS amount, after.name",
    encoded="NULL AS before, r AS after, 'c' AS op",
)
CANAL = replace(
    more("canal.json", STOCK, "'canal-json'"),
    stored={"data": f"{STOCK_ROW}[]", "old": "STRUCT(amount BIGINT)[]"},
    decoded="data[1].id AS id, data[1].few AS few, data[1].name AS name,"
    " data[1].amount - coalesce(old[1].amount, 0) AS amount",
    encoded="[r] AS data, 'INSERT' AS type",
)
CSV = Table("events.csv")
JSON = Table("events.json", format="'json'")
LINES = more("lines.txt", {"url": "STRING"}, "'raw'")
SHOPS = Table("shops.csv", {"shop": "BIGINT", "label": "STRING"})
RATES = {"shop": "BIGINT", "rate": "BIGINT", "ts": "TIMESTAMP(3)"}

INPUTS = {
    table.path: table
    for table in [
        *(CSV, JSON, LINES, SHOPS, DEBEZIUM, CANAL),
        *map(Table, ["events.csv.gz", "events.csv.zst", "parts"]),
        Table("notes.csv", NOTES),
        Table("notes.json", NOTES, "'json'"),
        Table("wide.csv", {f"c{number}": "INT" for number in range(200)}),
        more("stock.csv", STOCK, CSV.format),
        more("by-few", STOCK, CSV.format, partitioned_by="few"),
        more("rates.csv", RATES, CSV.format, key="shop"),
    ]
}


@contextmanager
def workspace(rows: int, *tables: Table) -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="weir-bench-") as folder:
        for table in tables:
            made = made_by(table.script, rows) / table.path
            Path(folder, table.path).symlink_to(made)
            for file in filter(Path.is_file, [made, *made.rglob("*")]):
                load_into_page_cache(file)
        yield Path(folder)
