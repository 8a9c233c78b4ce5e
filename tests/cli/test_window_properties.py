"""Every kind of window against the naive model, over random input, steps and threads.

WEIR_SEEDS=N tries more seeds than the usual few."""

import json
import os
import random
from collections import Counter, defaultdict

import pytest
from window_model import AGGREGATES, Row, Window, timestamp

SEEDS = range(int(os.environ.get("WEIR_SEEDS", 8)))
KINDS = ["TUMBLE", "HOP", "CUMULATE", "SESSION"]
BOUNDS = "CAST(window_start AS STRING) AS opens, CAST(window_end AS STRING) AS closes"

pytestmark = [pytest.mark.threads, pytest.mark.parametrize("seed", SEEDS)]


class Trial:
    """One random input, and one random way to run it."""

    def __init__(self, weir, seed, kind):
        self.weir = weir
        self.random = r = random.Random(f"{seed} {kind}")
        self.delay = r.choice([None, 0, 2, 15])
        self.has_text_keys = r.random() < 0.5
        self.window = self.make_window(kind)
        self.rows = self.make_rows(r.choice([1, 30, 400, 2500]))

    def make_window(self, kind):
        r = self.random
        slide = r.randint(1, 9)
        size = {"HOP": r.randint(1, 30), "CUMULATE": slide * r.randint(1, 6)}.get(kind, slide)
        offset = 0 if kind == "SESSION" else r.choice([0, 0, r.randint(-20, 20)])
        return Window(kind, size, slide, offset)

    def make_rows(self, count):
        r = self.random
        keys = [None, *range(r.choice([1, 5, 300]))]
        if self.has_text_keys:
            keys = [None if k is None else "k" * (k % 23) + str(k) for k in keys]
        now, rows = r.choice([-20_000, 1_700_000_000_000]), []
        pace, grain = r.choice([20, 400, 3000]), r.choice([1, 1000])
        for line in range(1, count + 1):
            now += r.randint(0, pace) + (200_000 if r.random() < 0.005 else 0)
            time = (now - r.choice([0, 0, r.randint(0, 3000), r.randint(0, 40_000)])) // grain
            amount = None if r.random() < 0.1 else r.randint(-9, 30)
            word = r.choice("abcd") * r.choice([1, 20])
            rows.append(Row(line, r.choice(keys), amount, word, time * grain))
        return rows

    def pick_aggregates(self, among=AGGREGATES):
        names = self.random.sample(sorted(among), self.random.randint(1, 3))
        return names, ", ".join(f"{name} AS a{i}" for i, name in enumerate(names))

    def run(self, query):
        r = self.random
        records = (
            {"id": row.line, "k": row.key, "amount": row.amount, "word": row.word, "ms": row.time}
            for row in self.rows
        )
        self.weir.write("t.jsonl", "".join(json.dumps(record) + "\n" for record in records))
        script = f"""
            SET 'execution.runtime-mode' = '{"batch" if self.delay is None else "streaming"}';
            CREATE TABLE t (
              id INT, k {"STRING" if self.has_text_keys else "BIGINT"}, amount INT, word STRING,
              ms BIGINT, ts AS TO_TIMESTAMP_LTZ(ms, 3),
              WATERMARK FOR ts AS ts - INTERVAL '{self.delay or 0}' SECOND
            ) WITH ('connector' = 'filesystem', 'path' = 't.jsonl', 'format' = 'json');
            {query};"""
        step = r.choice(["0", "1b", "700b", "20kb"])
        chunk = r.choice(["37b", "500b", "128kb"])
        flags = ["--set", f"weir.step.size={step}", "--set", f"weir.step.chunk-size={chunk}"]
        return self.weir.run(script, "--threads", str(r.randint(1, 5)), *flags)

    def check(self, query, expected, late):
        result = self.run(query)
        assert result.status == (3 if late else 0), result.stderr
        assert Counter(tuple(row.values()) for row in result.rows) == Counter(expected)
        assert [reject["line"] for reject in result.rejects] == [row.line for row in late]
        assert all(reject["error"].startswith("late") for reject in result.rejects)
        return result

    def groups(self):
        return self.window.group(self.rows, self.delay)


def results(groups, names):
    return [
        (timestamp(start), timestamp(end), key, *(AGGREGATES[name](rows) for name in names))
        for (start, end, key), rows in groups.items()
    ]


def nulls_lowest(value):
    return (value is not None, value)


@pytest.mark.parametrize("kind", KINDS)
def test_table_function_aggregate(weir, seed, kind):
    trial = Trial(weir, seed, kind)
    names, calls = trial.pick_aggregates()
    groups, late = trial.groups()
    query = f"""SELECT {BOUNDS}, k, {calls} FROM {trial.window.table()}
                GROUP BY window_start, window_end, k"""
    result = trial.check(query, results(groups, names), late)
    ends = [row["closes"] for row in result.rows]
    assert ends == sorted(ends)


@pytest.mark.parametrize("kind", ["TUMBLE", "HOP", "SESSION"])
def test_group_window_aggregate(weir, seed, kind):
    trial = Trial(weir, f"group {seed}", kind)
    trial.window.offset = 0
    names, calls = trial.pick_aggregates()
    groups, late = trial.groups()
    call = f"(ts, {trial.window.arguments()})"
    query = f"""SELECT CAST({kind}_START{call} AS STRING) AS opens,
                       CAST({kind}_END{call} AS STRING) AS closes, k, {calls}
                FROM t GROUP BY {kind}{call}, k"""
    trial.check(query, results(groups, names), late)


@pytest.mark.parametrize("kind", KINDS[:3])
def test_top_groups(weir, seed, kind):
    trial = Trial(weir, f"top {seed}", kind)
    name = trial.random.choice(sorted(AGGREGATES))
    limit, descending = trial.random.randint(1, 4), trial.random.random() < 0.7
    groups, late = trial.groups()
    by_window = defaultdict(list)
    for row in results(groups, [name]):
        by_window[row[:2]].append(row)
    expected = []
    for rows in by_window.values():
        rows.sort(key=lambda row: nulls_lowest(row[2]))
        rows.sort(key=lambda row: nulls_lowest(row[3]), reverse=descending)
        expected += [(*row, place) for place, row in enumerate(rows[:limit], 1)]
    query = f"""
        SELECT {BOUNDS}, k, score, place FROM (
          SELECT *, ROW_NUMBER() OVER (PARTITION BY window_start, window_end
                                       ORDER BY score {"DESC" if descending else "ASC"}, k) AS place
          FROM (SELECT window_start, window_end, k, {name} AS score FROM {trial.window.table()}
                GROUP BY window_start, window_end, k))
        WHERE place <= {limit}"""
    trial.check(query, expected, late)


@pytest.mark.parametrize("kind", KINDS[:3])
def test_top_rows_give_ties_to_the_earlier(weir, seed, kind):
    trial = Trial(weir, f"rows {seed}", kind)
    limit = trial.random.randint(1, 3)
    groups, late = trial.groups()
    expected = [
        (timestamp(start), timestamp(end), key, row.line, place)
        for (start, end, key), rows in groups.items()
        for place, row in enumerate(sorted(rows, key=lambda row: row.word)[:limit], 1)
    ]
    query = f"""
        SELECT {BOUNDS}, k, id, place FROM (
          SELECT *, ROW_NUMBER() OVER (PARTITION BY window_start, window_end, k
                                       ORDER BY word) AS place
          FROM {trial.window.table()})
        WHERE place <= {limit}"""
    trial.check(query, expected, late)


@pytest.mark.parametrize("kind", KINDS)
def test_cascade(weir, seed, kind):
    trial = Trial(weir, f"cascade {seed}", kind)
    outer = trial.make_window(trial.random.choice(KINDS[:3]))
    groups, late = trial.groups()
    counts = [Row(0, key, len(rows), "", end - 1) for (_, end, key), rows in groups.items()]
    query = f"""
        CREATE VIEW counts AS SELECT window_time AS ts, k, COUNT(*) AS amount
        FROM {trial.window.table()} GROUP BY window_start, window_end, window_time, k;
        SELECT {BOUNDS}, k, SUM(amount) AS total FROM {outer.table("counts")}
        GROUP BY window_start, window_end, k"""
    trial.check(query, results(outer.group(counts, None)[0], ["SUM(amount)"]), late)


def test_changelog_of_two_plain_aggregates(weir, seed):
    trial = Trial(weir, f"plain {seed}", "TUMBLE")
    trial.delay = 0
    names, calls = trial.pick_aggregates([a for a in AGGREGATES if a[:3] not in ("MIN", "MAX")])
    by_pair, by_key = defaultdict(list), defaultdict(list)
    for row in trial.rows:
        by_pair[row.key, row.word].append(row)
    for (key, word), rows in by_pair.items():
        by_key[key].append(Row(0, key, AGGREGATES["SUM(amount)"](rows), word, 0))
    result = trial.run(f"""
        SELECT k, {calls} FROM (SELECT k, word, SUM(amount) AS amount FROM t GROUP BY k, word)
        GROUP BY k""")
    assert result.status == 0, result.stderr
    table = Counter()
    for change in result.rows:
        kind, *values = change.values()
        table[tuple(values)] += 1 if kind[0] == "+" else -1
        assert table[tuple(values)] in (0, 1)
    expected = [(key, *(AGGREGATES[name](rows) for name in names)) for key, rows in by_key.items()]
    assert +table == Counter(expected)
