"""Ranks and OVER, worked out naively: each row's frame is found by looking at every other row."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cmp_to_key
from math import inf
from statistics import median
from typing import NamedTuple


class Row(NamedTuple):
    id: int  # its place in the input
    slot: int  # a later row with the same one replaces it, where the input is a changelog
    k: str
    v: int
    s: str
    ts: int


class Key(NamedTuple):
    column: str
    descending: bool = False
    nulls_first: bool = True

    def sql(self):
        nulls = "FIRST" if self.nulls_first else "LAST"
        return f"{self.column} {'DESC' if self.descending else 'ASC'} NULLS {nulls}"

    def of(self, row):
        return row.id if self.column == "arrived" else getattr(row, self.column)

    def compare(self, x, y):
        a, b = self.of(x), self.of(y)
        if a is None or b is None:
            return ((a is not None) - (b is not None)) * (1 if self.nulls_first else -1)
        return ((a > b) - (a < b)) * (-1 if self.descending else 1)

    def level(self, row):
        if self.of(row) is None:
            return -inf if self.nulls_first else inf
        return -self.of(row) if self.descending else self.of(row)


def compare(keys, x, y):
    return next((order for key in keys if (order := key.compare(x, y))), 0)


def partitions(rows, is_partitioned, keys):
    by_key = defaultdict(list)
    for row in rows:
        by_key[row.k if is_partitioned else None].append(row)
    return [sorted(p, key=cmp_to_key(lambda x, y: compare(keys, x, y))) for p in by_key.values()]


def dense_ranks(rows, keys):
    ranks = [1]
    for before, row in zip(rows, rows[1:], strict=False):
        ranks.append(ranks[-1] + (compare(keys, before, row) != 0))
    return ranks


@dataclass
class Frame:
    unit: str
    start: float  # negative for PRECEDING
    end: float

    def sql(self, keys):
        def edge(distance):
            if distance == 0:
                return "CURRENT ROW"
            size = "UNBOUNDED" if abs(distance) == inf else abs(distance)
            if size != "UNBOUNDED" and self.unit == "RANGE" and keys[0].column == "ts":
                size = f"INTERVAL '{size}' SECOND"
            return f"{size} {'PRECEDING' if distance < 0 else 'FOLLOWING'}"

        return f"{self.unit} BETWEEN {edge(self.start)} AND {edge(self.end)}"

    def rows(self, rows, ranks, keys, at):
        if self.unit == "ROWS":
            places = range(len(rows))
        elif {self.start, self.end} <= {-inf, 0, inf}:
            places = ranks
        else:
            places = [keys[0].level(row) for row in rows]
        low = -inf if self.start == -inf else places[at] + self.start
        high = inf if self.end == inf else places[at] + self.end
        return [row for row, place in zip(rows, places, strict=True) if low <= place <= high]


def present(rows, column):
    return [value for row in rows if (value := getattr(row, column)) is not None]


def of_any(function, column):
    return lambda rows: function(values) if (values := present(rows, column)) else None


AGGREGATES = {
    "COUNT(*)": len,
    "PERCENTILE(v, 0.5)": of_any(median, "v"),
    "SUM(v)": of_any(sum, "v"),
    "SUM(CAST(v AS DOUBLE))": of_any(sum, "v"),
    "AVG(v)": of_any(lambda values: int(sum(values) / len(values)), "v"),
    "MIN(v)": of_any(min, "v"),
    "MAX(v)": of_any(max, "v"),
    "MIN(s)": of_any(min, "s"),
    "MAX(s)": of_any(max, "s"),
    "COUNT(DISTINCT s)": lambda rows: len(set(present(rows, "s"))),
    "SUM(DISTINCT v)": of_any(lambda values: sum(set(values)), "v"),
    "COUNT(v) FILTER (WHERE v > 0)": lambda rows: sum(v > 0 for v in present(rows, "v")),
}
ORDERED_AGGREGATES = {
    "FIRST_VALUE(v)": of_any(lambda values: values[0], "v"),
    "LAST_VALUE(s)": of_any(lambda values: values[-1], "s"),
    "LAST_VALUE(v) RESPECT NULLS": lambda rows: rows[-1].v if rows else None,
    "NTH_VALUE(s, 2)": lambda rows: rows[1].s if len(rows) > 1 else None,
    "LISTAGG(s)": of_any(",".join, "s"),
}


def tiles(count, tile_count):
    return sorted(at % tile_count + 1 for at in range(count))


# Each is given a partition, its rows' dense ranks, and one row's index.
RANKINGS = {
    "RANK()": lambda rows, ranks, at: ranks.index(ranks[at]) + 1,
    "DENSE_RANK()": lambda rows, ranks, at: ranks[at],
    "PERCENT_RANK()": lambda rows, ranks, at: ranks.index(ranks[at]) / max(len(rows) - 1, 1),
    "CUME_DIST()": lambda rows, ranks, at: sum(rank <= ranks[at] for rank in ranks) / len(rows),
}
ORDERED_RANKINGS = {
    "ROW_NUMBER()": lambda rows, ranks, at: at + 1,
    "NTILE(4)": lambda rows, ranks, at: tiles(len(rows), 4)[at],
    "LAG(s)": lambda rows, ranks, at: rows[at - 1].s if at else None,
    "LAG(v, 3, -id)": lambda rows, ranks, at: rows[at - 3].v if at >= 3 else -rows[at].id,
    "LEAD(s, 2, 'none')": lambda rows, ranks, at: rows[at + 2].s if at + 2 < len(rows) else "none",
}


def result(call, frame, rows, ranks, keys, at):
    if frame:
        return (AGGREGATES | ORDERED_AGGREGATES)[call](frame.rows(rows, ranks, keys, at))
    return (RANKINGS | ORDERED_RANKINGS)[call](rows, ranks, at)
