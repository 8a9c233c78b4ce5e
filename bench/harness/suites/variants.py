"""Hot items with other keys and aggregates, to show that the speed is not tied to one query."""

from .. import flink
from ..inputs import Input
from ..race import Race, both_sql_modes, hot_items_forms


def variant(job: str, source: Input, flink_forms: list[flink.Form]) -> Race:
    return Race(job, source, flink_forms, times_flink=10, times_duckdb=1.5)


def hopping(job: str, source: Input, items: str, score: str, few_keys: bool = False) -> Race:
    return variant(job, source, hot_items_forms(job, items, score, few_keys))


CLICKS = Input("behavior.csv", "behavior", 2_000_000)
TEXT_CLICKS = Input("behavior.csv", "behavior-text", 2_000_000)
FEW_KEYS = Input("behavior.csv", "behavior", 20_000_000, keys=100)
# An hour of clicks has under half a million keys, so this input is counted by the week.
MANY_KEYS = Input("behavior.csv", "behavior-sweep", 20_000_000, keys=10_000_000)

CASES = {
    "string-keys": hopping("hot-items-text.sql", TEXT_CLICKS, "text", "count"),
    "max": hopping("hot-items-max.sql", CLICKS, "number", "max"),
    "avg": hopping("hot-items-avg.sql", CLICKS, "number", "avg"),
    "100-keys": hopping("hot-items.sql", FEW_KEYS, "number", "count", few_keys=True),
    "10m-keys": variant("hot-items-week.sql", MANY_KEYS, both_sql_modes("hot-items-week.sql")),
}
