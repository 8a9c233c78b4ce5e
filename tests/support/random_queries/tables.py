"""Random tables: empty, small and large, with NULLs, duplicates and skew. Some are changelogs."""

import json
from dataclasses import dataclass

from .text import BOOL, INT, REAL, TEXT

WORDS = ["a", "b", "ab", "", "B", "é", "a long text that is no short key", "a long text, another"]
# Quarters, so that sums are exact in any order.
QUARTERS = [0.5, 1.0, 2.0, -1.25, 0.0, 3.75]
DECLARED = {
    INT: ["INT", "BIGINT"],
    REAL: ["DOUBLE", "DECIMAL(6, 2)"],
    TEXT: ["STRING", "VARCHAR(40)"],
    BOOL: ["BOOLEAN"],
}


@dataclass
class Table:
    name: str
    types: list
    declared: list
    changes: list  # of (before, after), either of which may be None
    is_changelog: bool

    def rows(self):
        rows = []
        for before, after in self.changes:
            if before:
                rows.remove(before)
            if after:
                rows.append(after)
        return rows

    def declaration(self):
        columns = ", ".join(f"c{i} {name}" for i, name in enumerate(self.declared))
        form = "debezium-json" if self.is_changelog else "json"
        return (
            f"CREATE TABLE {self.name} ({columns}) WITH ('connector' = 'filesystem', "
            f"'path' = '{self.name}.jsonl', 'format' = '{form}');\n"
        )

    def content(self):
        def record(row):
            return row and {f"c{i}": value for i, value in enumerate(row)}

        def line(before, after):
            if not self.is_changelog:
                return record(after)
            kind = "c" if not before else "u" if after else "d"
            return {"before": record(before), "after": record(after), "op": kind}

        return "".join(json.dumps(line(*change)) + "\n" for change in self.changes)


def value_maker(rng, kind, size):
    null_share = rng.choice([0, 0.1, 0.1, 0.3, 0.3, 1 if rng.random() < 0.2 else 0])
    skew = rng.choice([1, 1, 3])
    integers = [1, 2, 3, 0, 4, -2, *range(5, rng.choice([5, size]))]
    choices = {INT: integers, REAL: QUARTERS, TEXT: WORDS, BOOL: [True, False]}[kind]
    return lambda: (
        None if rng.random() < null_share else choices[int(rng.random() ** skew * len(choices))]
    )


def random_table(rng, name, size):
    types = [INT, *rng.sample([INT, INT, REAL, TEXT, TEXT, BOOL], rng.randint(2, 4))]
    makers = [value_maker(rng, kind, size) for kind in types]
    is_changelog = rng.random() < 0.25
    rows, changes = [], []
    for _ in range(size):
        is_copy = rows and rng.random() < 0.15
        after = rng.choice(rows) if is_copy else tuple(make() for make in makers)
        before = None
        if is_changelog and rows and rng.random() < 0.35:
            before = rows.pop(rng.randrange(len(rows)))
            after = rng.choice([after, None])
        rows += [after] if after else []
        changes.append((before, after))
    return Table(name, types, [rng.choice(DECLARED[t]) for t in types], changes, is_changelog)


def random_tables(rng):
    large = rng.choice([20, 20, 40, 100, 1500 if rng.random() < 0.2 else 30])
    sizes = [rng.choice([0, 1, 2, 3]), *(rng.randint(4, 12) for _ in range(3)), large]
    return [random_table(rng, f"t{i}", size) for i, size in enumerate(sizes)]
