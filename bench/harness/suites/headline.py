"""The three jobs that weir's headline figures come from."""

from .. import flink
from ..inputs import Input
from ..paths import WORKLOADS
from ..race import Race, both_sql_modes, hot_items_forms

CASES = {
    "hot-items": Race(
        "hot-items.sql",
        Input("behavior.csv", "behavior", 2_000_000),
        hot_items_forms("hot-items.sql", "number", "count"),
        times_flink=100,
        times_duckdb=20,
        streaming_too=True,
    ),
    "inventory": Race(
        "inventory.sql",
        Input("inventory.jsonl", "inventory", 10_000_000),
        both_sql_modes("inventory.sql"),
        times_flink=25,
        times_duckdb=3,
        streaming_too=True,
    ),
    "word-count": Race(
        "word-count.sql",
        Input("words.txt", "words", 5_000_000),
        [flink.sql(WORKLOADS / "word-count.sql", "batch")],
        times_flink=25,
        times_duckdb=3,
    ),
}
