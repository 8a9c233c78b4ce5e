"""One round: some tables, and many queries over them in two runs of weir."""

import json
import random
import shlex
import sqlite3
import subprocess
import tempfile
from collections import Counter
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import accumulate
from pathlib import Path

from .queries import Case, Queries
from .tables import random_tables

TIMEOUT_SECONDS = 120
SQLITE_MOST_NESTING = 12  # its parser has a small stack
MOST_SHRINKING_RUNS = 60


class WrongAnswer(Exception):
    pass


@dataclass
class Run:
    """How to call weir."""

    program: str
    tables: list
    mode: str
    flags: list

    def script(self, queries):
        head = f"SET 'execution.runtime-mode' = '{self.mode}';\n"
        return head + "".join(t.declaration() for t in self.tables) + "".join(queries)

    def files(self, queries):
        files = {f"{t.name}.jsonl": t.content() for t in self.tables}
        return files | {"job.sql": self.script(queries)}

    def results(self, queries):
        """The records that each query prints."""
        with tempfile.TemporaryDirectory() as folder:
            for name, text in self.files(f"{q};\nSELECT 0 AS done;\n" for q in queries).items():
                Path(folder, name).write_text(text, encoding="utf-8")
            command = [self.program, "run", *self.flags, "job.sql"]
            try:
                done = subprocess.run(
                    command, cwd=folder, capture_output=True, timeout=TIMEOUT_SECONDS
                )
            except subprocess.TimeoutExpired as error:
                raise WrongAnswer("weir did not finish") from error
        if done.returncode:
            message = done.stderr.decode(errors="replace")[:600]
            raise WrongAnswer(f"weir ended with status {done.returncode}: {message}")
        results = [[]]
        for record in json.loads(b"[" + b",".join(done.stdout.splitlines()) + b"]"):
            if "done" in record:
                results.append([])
            else:
                results[-1].append(record)
        return results[:-1]

    def query_of(self, case):
        return case.batch.weir if self.mode == "batch" else case.streaming


def sqlite_answer(database, query):
    try:
        return database.execute(query).fetchall()
    except sqlite3.Error as error:
        error.add_note(query)
        raise


def sqlite_answers(tables, cases):
    with closing(sqlite3.connect(":memory:")) as database:
        for table in tables:
            names = [f"c{i}" for i in range(len(table.types))]
            database.execute(f"CREATE TABLE {table.name} ({', '.join(names)})")
            marks = ", ".join("?" * len(names))
            database.executemany(f"INSERT INTO {table.name} VALUES ({marks})", table.rows())
        return [sqlite_answer(database, case.batch.sqlite) for case in cases]


def fold(records):
    rows = Counter()
    for record in records:
        kind = record.pop("op", "+I")
        row = tuple(record.values())
        rows[row] += 1 if kind[0] == "+" else -1
        if rows[row] < 0:
            raise WrongAnswer(f"{kind} takes back {row}, which is not there")
    return +rows


def check(run, case, records, expected):
    """Batch mode must agree with SQLite, so streaming agrees with both or with neither."""
    if run.mode == "streaming":
        found = fold(records)
    else:
        rows = [tuple(record.values()) for record in records]
        found = Counter(rows)
        if case.is_ordered and rows != expected and found == Counter(expected):
            raise WrongAnswer(f"the order is {rows[:20]}, not {expected[:20]}")
    wanted = Counter(expected)
    if found != wanted:
        lacking, extra = list((wanted - found).elements()), list((found - wanted).elements())
        raise WrongAnswer(f"weir lacks {lacking[:10]}, and has too many of {extra[:10]}")


def fault_alone(run, case):
    try:
        [records] = run.results([run.query_of(case)])
        check(run, case, records, sqlite_answers(run.tables, [case])[0])
    except WrongAnswer as fault:
        return str(fault)
    return None


def shrink(run, case, fault):
    """Drops the tables that the query does not name, and what rows it can from the others."""
    run = replace(run, tables=[t for t in run.tables if f" {t.name} " in case.batch.weir])
    runs_left = MOST_SHRINKING_RUNS * ("did not finish" not in fault)
    for place, table in enumerate(run.tables):
        for at in reversed(range(len(table.changes))[:runs_left]):
            runs_left -= 1
            tables = list(run.tables)
            changes = tables[place].changes
            rest = [] if table.is_changelog else changes[at + 1 :]
            tables[place] = replace(table, changes=changes[:at] + rest)
            if found := fault_alone(replace(run, tables=tables), case):
                run, fault = replace(run, tables=tables), found
    return run, fault


def report(run, case, fault, seed, number):
    """A shell script that shows the fault."""
    run, fault = shrink(run, case, fault)
    notes = [f"seed {seed}, query {number}, {run.mode} mode", *fault.splitlines()]
    lines = [f"# {note}" for note in notes] + [f"# for SQLite: {case.batch.sqlite}"]
    for name, text in run.files([f"{run.query_of(case)};\n"]).items():
        lines.append(f"cat > {name} <<'END'\n{text}END")
    return "\n".join([*lines, shlex.join([run.program, "run", *run.flags, "job.sql"])])


def random_case(seed, number, tables) -> Case:
    rng = random.Random(f"{seed} {number}")
    while True:
        case = Queries(rng, tables).case()
        text = case.batch.sqlite.replace("(SELECT", "{").replace("(WITH", "{")
        steps = [c for c in text if c in "{()"]
        if nesting_of(steps) <= SQLITE_MOST_NESTING:
            return case


def nesting_of(brackets):
    """A query in parentheses takes several times the stack that other parentheses do."""
    opened, steps = [], []
    for bracket in brackets:
        if bracket == ")":
            steps.append(-opened.pop())
        else:
            opened.append(1.25 if bracket == "{" else 0.5)
            steps.append(opened[-1])
    return max(accumulate(steps), default=0)


def random_flags(rng, tables):
    is_large = any(len(table.changes) > 200 for table in tables)
    sizes = ["4kb", "20kb", "4mb"] if is_large else ["1b", "1b", "100b", "300b", "4mb"]
    flags = ["--threads", str(rng.randint(1, 4)), "--set", f"weir.step.size={rng.choice(sizes)}"]
    return flags + ["--set", "weir.step.chunk-size=50b"] * (rng.random() < 0.3)


def faults_of(run, cases, answers):
    """By the number of the case."""
    chosen = [number for number, case in enumerate(cases) if run.query_of(case)]
    try:
        results = run.results([run.query_of(cases[number]) for number in chosen])
    except WrongAnswer as fault:
        alone = {number: fault_alone(run, cases[number]) for number in chosen}
        return {n: f for n, f in alone.items() if f} or {chosen[0]: f"in the whole round, {fault}"}
    faults = {}
    for number, records in zip(chosen, results, strict=True):
        try:
            check(run, cases[number], records, answers[number])
        except WrongAnswer as fault:
            faults[number] = str(fault)
    return faults


def play_round(program, seed, count):
    """Returns some counts, and for each mode that went wrong a report on its shortest query."""
    rng = random.Random(seed)
    tables = random_tables(rng)
    cases = [random_case(seed, number, tables) for number in range(count)]
    answers = sqlite_answers(tables, cases)
    counts = Counter(queries=count, streamed=sum(bool(case.streaming) for case in cases))
    counts["with rows"] = sum(map(bool, answers))
    reports = []
    for mode in ("batch", "streaming"):
        run = Run(str(program), tables, mode, random_flags(rng, tables))
        faults = faults_of(run, cases, answers)
        counts["failed"] += len(faults)
        if faults:
            number = min(faults, key=lambda n: len(cases[n].batch.weir))
            reports.append(report(run, cases[number], faults[number], seed, number))
    return counts, reports
