"""Random MATCH_RECOGNIZE clauses, and their matches as a naive search finds them."""

from collections import namedtuple
from dataclasses import dataclass
from itertools import pairwise

Row = namedtuple("Row", "id key v word time previous")
ENDLESS = 10**9
QUANTIFIERS = [
    *[("", 1, 1)] * 5,
    ("?", 0, 1),
    ("*", 0, ENDLESS),
    ("+", 1, ENDLESS),
    ("+", 1, ENDLESS),
    ("{2}", 2, 2),
    ("{2,}", 2, ENDLESS),
    ("{1,3}", 1, 3),
    ("{0,2}", 0, 2),
    ("{2,3}", 2, 3),
]


@dataclass
class Step:
    name: str
    quantifier: str
    least: int
    most: int
    is_greedy: bool
    condition: str
    holds: object  # of the path so far, a list of (name, row) that ends with the current row


def rows_of(path, name):
    return [row for label, row in path if name in (label, None)]


def pick(path, name, index, field="v"):
    rows = rows_of(path, name)
    return getattr(rows[index], field) if -len(rows) <= index < len(rows) else None


def total(path, name):
    values = [row.v for row in rows_of(path, name) if row.v is not None]
    return sum(values) if values else None


def below(a, b):
    return a is not None and b is not None and a < b


def make_condition(r, name, earlier, is_flinks):
    n, other = r.randint(1, 4), r.choice(earlier or [name])

    def v(path):
        return path[-1][1].v

    choices = [
        (f"{name}.v < {n}", lambda p: below(v(p), n)),
        (f"{name}.v >= {n}", lambda p: below(n - 1, v(p))),
        ("v >= 0", lambda p: below(-1, v(p))),
        (f"MOD({name}.v, 2) = {n % 2}", lambda p: v(p) is not None and v(p) % 2 == n % 2),
        (
            f"{name}.v >= {other}.v",
            lambda p: below(pick(p, other, -1), v(p) is not None and v(p) + 1 or None),
        ),
        (
            f"{name}.v > 0 AND FIRST(v) + 2 > v",
            lambda p: below(0, v(p)) and below(v(p) - 2, pick(p, None, 0)),
        ),
        (
            f"v >= 0 AND (LAST({name}.v, 1) IS NULL OR {name}.v > LAST({name}.v, 1))",
            lambda p: v(p) is not None and (pick(p, name, -2) is None or pick(p, name, -2) < v(p)),
        ),
        (
            f"v >= 0 AND SUM({name}.v) < {3 * n}",
            lambda p: v(p) is not None and total(p, name) < 3 * n,
        ),
        (f"v > COUNT({other}.id)", lambda p: below(len(rows_of(p, other)), v(p))),
        (
            f"v >= 0 AND word <= MAX({other}.word)",
            lambda p: (
                v(p) is not None and any(p[-1][1].word <= row.word for row in rows_of(p, other))
            ),
        ),
    ]
    if not is_flinks:
        choices.append((f"{name}.v > PREV({name}.v)", lambda p: below(p[-1][1].previous, v(p))))
    return r.choice(choices)


def make_step(r, name, earlier, is_last, is_flinks):
    text, least, most = r.choice(QUANTIFIERS)
    can_choose = max(least, 1) < most
    is_greedy = can_choose and r.random() < 0.5 and not (is_last and is_flinks)
    text += "?" if can_choose and not is_greedy else ""
    return Step(name, text, least, most, is_greedy, *make_condition(r, name, earlier, is_flinks))


def make_measure(r, names):
    name = r.choice(names)
    return r.choice(
        [
            (f"{name}.id", lambda p: pick(p, name, -1, "id")),
            (f"FIRST({name}.word)", lambda p: pick(p, name, 0, "word")),
            (f"FIRST({name}.id, 1)", lambda p: pick(p, name, 1, "id")),
            ("LAST(id, 2)", lambda p: pick(p, None, -3, "id")),
            (f"SUM({name}.v)", lambda p: total(p, name)),
            (
                f"MIN({name}.word)",
                lambda p: min((row.word for row in rows_of(p, name)), default=None),
            ),
            ("COUNT(DISTINCT word)", lambda p: len({row.word for _, row in p})),
            ("COUNT(*)", len),
        ]
    )


class Pattern:
    """With `is_flinks`, only of the forms that Flink accepts."""

    def __init__(self, r, is_flinks=False):
        self.steps = []
        while not any(step.least for step in self.steps) or (is_flinks and self.has_gap()):
            names = list("ABCD"[: r.choice([1, 2, 2, 3, 3, 3, 4])])
            self.steps = [
                make_step(r, name, names[:i], name == names[-1], is_flinks)
                for i, name in enumerate(names)
            ]
        self.within = r.choice([None, None, 3, 8])
        sure = [step.name for step in self.steps if step.least]
        self.skip = r.choice(["TO NEXT ROW", "PAST LAST ROW"])
        if len(sure) > 1 and r.random() < 0.3:
            self.skip = f"TO {r.choice(['FIRST', 'LAST'])} {r.choice(sure[1:])}"
        self.measures = [("FIRST(id)", lambda p: p[0][1].id)]
        self.measures += [(f"COUNT({n}.id)", lambda p, n=n: len(rows_of(p, n))) for n in names]
        self.measures += [make_measure(r, names) for _ in range(2)]

    def has_gap(self):
        return any(a.is_greedy and not b.least for a, b in pairwise(self.steps))

    def waits(self):
        """Whether a greedy step may be the last to take rows."""
        return any(
            step.is_greedy and not any(later.least for later in self.steps[i + 1 :])
            for i, step in enumerate(self.steps)
        )

    def clause(self):
        measures = ", ".join(f"{text} AS m{i}" for i, (text, _) in enumerate(self.measures))
        return f"""MATCH_RECOGNIZE (
  PARTITION BY k ORDER BY ts
  MEASURES {measures}
  AFTER MATCH SKIP {self.skip}
  PATTERN ({" ".join(step.name + step.quantifier for step in self.steps)})
  {f"WITHIN INTERVAL '{self.within}' SECOND" if self.within else ""}
  DEFINE {", ".join(f"{step.name} AS {step.condition}" for step in self.steps)})"""

    def onward(self, index, count, path, row):
        """The steps that may be offered the row, as (index, count); one more, if it may end."""
        for at in range(index, len(self.steps) + 1):
            before = self.steps[at - 1]
            is_free = at == index < len(self.steps) and not self.steps[at].least
            is_guarded = at and not count and before.is_greedy and not is_free
            if is_guarded and before.holds([*path, (before.name, row)]):
                return
            yield at, count
            if at < len(self.steps) and count < self.steps[at].least:
                return
            count = 0

    def first_match(self, rows):
        """The shortest match that begins at the first row; of those, the slowest to move on."""
        end, waits = len(self.steps), self.waits()
        attempts = [(0, 0, [])]
        for row in rows:
            if self.within and row.time - rows[0].time >= 1000 * self.within:
                break
            advanced = []
            for index, count, path in attempts:
                is_wanted = False
                for at, taken in self.onward(index, count, path, row):
                    if at == end:
                        if waits and path and not is_wanted:
                            return path
                        continue
                    step = self.steps[at]
                    longer = [*path, (step.name, row)]
                    if not step.holds(longer):
                        continue
                    to = (at + 1, 0) if taken + 1 == step.most else (at, taken + 1)
                    if to[0] == end or (not waits and (end, 0) in self.onward(*to, path, row)):
                        return longer
                    advanced.append((*to, longer))
                    is_wanted |= step.is_greedy or step.quantifier in ("", "?", "{2}")
            attempts = advanced
            if not attempts:
                return None
        for index, count, path in attempts if waits else []:
            if count >= self.steps[index].least and not any(
                s.least for s in self.steps[index + 1 :]
            ):
                return path
        return None

    def skipped(self, match):
        """How many rows on from the start of a match the next one may begin."""
        if self.skip.endswith("ROW"):
            return 1 if "NEXT" in self.skip else len(match)
        places = [i for i, (name, _) in enumerate(match) if name == self.skip[-1]]
        return places[0 if "FIRST" in self.skip else -1]

    def matches(self, rows):
        """The output for rows that are all on time."""
        found = []
        for key in {row.key for row in rows}:
            own = sorted((row for row in rows if row.key == key), key=lambda row: row.time)
            own = [row._replace(previous=own[i - 1].v if i else None) for i, row in enumerate(own)]
            start = 0
            while start < len(own):
                match = self.first_match(own[start:])
                start += self.skipped(match) if match else 1
                if match:
                    found.append((key, *(measure(match) for _, measure in self.measures)))
        return found
