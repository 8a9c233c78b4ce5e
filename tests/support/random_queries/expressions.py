"""Random expressions, none of which can fail or round."""

from dataclasses import dataclass, field, replace

from .tables import QUARTERS, WORDS
from .text import BOOL, INT, REAL, TEXT, Sql, listed, same, sql

TYPES = [INT, INT, INT, REAL, TEXT, TEXT, BOOL]
COMPARISONS = ["=", "<>", "<", "<=", ">", ">="]
NULLS = {INT: "INT", REAL: "DOUBLE", TEXT: "STRING", BOOL: "BOOLEAN"}

# weir's form, the types of the operands, and SQLite's form if it differs.
FUNCTIONS = {
    INT: [
        ("({} + {})", [INT, INT], None),
        ("({} - {})", [INT, INT], None),
        ("MOD(CAST({} AS BIGINT) * {}, 7)", [INT, INT], "(({} * {}) % 7)"),
        ("({} / NULLIF({}, 0))", [INT, INT], None),
        ("ABS({})", [INT], None),
        ("CHAR_LENGTH({})", [TEXT], "LENGTH({})"),
        ("GREATEST({}, {})", [INT, INT], "MAX({}, {})"),
    ],
    REAL: [
        ("({} + {})", [REAL, REAL], None),
        ("({} - {})", [REAL, INT], None),
        ("CAST({} AS DOUBLE)", [INT], None),
    ],
    TEXT: [
        ("({} || {})", [TEXT, TEXT], None),
        ("SUBSTRING({}, 1, 1)", [TEXT], "SUBSTR({}, 1, 1)"),
        ("CAST({} AS STRING)", [INT], "(CAST({} AS TEXT) || '')"),
    ],
    BOOL: [
        ("({} AND {})", [BOOL, BOOL], None),
        ("({} OR {})", [BOOL, BOOL], None),
        ("({} OR {})", [BOOL, BOOL], None),
        ("(NOT {})", [BOOL], None),
        ("({} IS NOT TRUE)", [BOOL], None),
        ("({} BETWEEN {} AND {})", [INT, INT, INT], None),
        ("({} IN (1, 3, {}))", [INT, INT], None),
        ("({} NOT IN ('a', {}))", [TEXT, TEXT], None),
        ("({} LIKE 'a%')", [TEXT], None),
    ],
}


@dataclass(frozen=True)
class Scope:
    columns: list
    outer: list = field(default_factory=list)  # the columns of the queries around
    shared: list | None = None  # what a subquery may read of `columns`, if not all
    depth: int = 0  # how deep subqueries may still nest
    budget: int = 0  # how many rows one may make

    def plain(self):
        return replace(self, depth=0)

    def local(self):
        return Scope(self.columns)

    def for_subquery(self):
        return (self.columns if self.shared is None else self.shared) + self.outer


class Expressions:
    """The subclass provides `query`, `scalar_query` and `fresh_name`."""

    def __init__(self, rng):
        self.rng = rng

    def chance(self, share):
        return self.rng.random() < share

    def literal(self, kind):
        rng = self.rng
        if self.chance(0.05):
            return Sql(f"CAST(NULL AS {NULLS[kind]})", "NULL")
        if kind == INT:
            return same(str(rng.randrange(5)))
        if kind == REAL:
            return same(f"({rng.choice(QUARTERS):.2f})")
        return same(
            f"'{rng.choice(WORDS)}'" if kind == TEXT else rng.choice(["(1 = 1)", "(1 = 0)"])
        )

    def column(self, columns, kind):
        fitting = [c.sql for c in columns if c.type == kind]
        return self.rng.choice(fitting) if fitting else None

    def leaf(self, scope, kind):
        found = self.column(scope.outer, kind) if self.chance(0.1) else None
        found = found or (self.chance(0.9) and self.column(scope.columns, kind))
        return found or self.literal(kind)

    def expression(self, scope, kind, size=1):
        roll = self.rng.random()
        if scope.depth > 0 and roll < 0.07:
            return self.subquery_test(scope) if kind == BOOL else self.scalar(scope, kind)
        if kind == BOOL and roll < (0.55 if size > 0 else 0.9):
            return self.comparison(scope, size - 1)
        if size <= 0 or (kind != BOOL and roll < 0.6):
            return self.leaf(scope, kind)
        general = [
            ("CASE WHEN {} THEN {} ELSE {} END", [BOOL, kind, kind], None),
            ("COALESCE({}, {})", [kind, kind], None),
        ]
        template, operands, sqlite = self.rng.choice(FUNCTIONS[kind] + general)
        return sql(
            template, *(self.expression(scope, t, size - 1) for t in operands), sqlite=sqlite
        )

    def comparison(self, scope, size):
        first = self.rng.choice(scope.columns or scope.outer or [None])
        kind = first.type if first else INT
        is_bare = first and (size <= 0 or self.chance(0.6))
        left = first.sql if is_bare else self.expression(scope, kind, size) if size > 0 else None
        left = left or self.literal(kind)
        if self.chance(0.15):
            return sql("({} IS {}NULL)", left, self.rng.choice(["", "NOT ", "NOT "]))
        if kind == BOOL:
            return left
        right = self.literal(kind) if self.chance(0.5) else self.expression(scope, kind, size)
        test = self.rng.choice([*COMPARISONS, "<>", "IS DISTINCT FROM", "IS NOT DISTINCT FROM"])
        return sql("({} {} {})", left, test, right)

    def link(self, own, others):
        """Compares a column of each list, as a join or a correlated subquery does."""
        pairs = [(x, y) for x in own for y in others if x.type == y.type]
        if not pairs:
            return self.comparison(Scope(own), 0)
        x, y = self.rng.choice(pairs)
        tests = ["="] * 14 + ["IS NOT DISTINCT FROM", "<>", "<", ">="]
        sides = [x.sql, y.sql]
        if x.type == INT and self.chance(0.1):
            sides[1] = sql("({} + 1)", y.sql)
        self.rng.shuffle(sides)
        return sql("{} {} {}", sides[0], self.rng.choice(tests), sides[1])

    def condition(self, scope, links=()):
        """The text of a WHERE, HAVING or ON; empty if there is none."""
        parts = list(links)
        if self.chance(0.3):
            parts.append(self.expression(scope, BOOL, 2))
        if scope.depth > 0 and self.chance(0.3):
            parts.append(self.subquery_test(scope))
        self.rng.shuffle(parts)
        return listed(parts, " AND ")

    # ---- Subqueries ----

    def outer_for(self, scope):
        return scope.for_subquery() if self.chance(0.65) else []

    def scalar(self, scope, kind):
        query = self.scalar_query(kind, scope.depth - 1, scope.budget, self.outer_for(scope))
        return sql("({})", query)

    def subquery_test(self, scope):
        rng, form = self.rng, self.rng.random()
        types = [rng.choice(scope.columns).type if scope.columns else INT]
        if form < 0.15:
            left = self.expression(scope.plain(), types[0], 0)
            return sql("({} {} {})", left, rng.choice(COMPARISONS), self.scalar(scope, types[0]))
        if form > 0.88:
            types += rng.choices(TYPES, k=rng.choice([1, 1, 2]))
        query = self.query(types, scope.depth - 1, scope.budget, self.outer_for(scope)).sql
        negation = rng.choice(["", "NOT "])
        if form < 0.45:
            return sql("({}EXISTS ({}))", negation, query)
        operands = listed(self.expression(scope.plain(), kind) for kind in types)
        if form > 0.6:
            return sql("(({}) {}IN ({}))", operands, negation, query)
        # SQLite has no SOME or ALL. With UNKNOWN between FALSE and TRUE, they are MAX and MIN.
        quantifier, extreme, if_empty = rng.choice(
            [("SOME", "MAX", 0), ("ANY", "MAX", 0), ("ALL", "MIN", 1)]
        )
        spelled = (
            "(SELECT CASE COALESCE({4}(COALESCE({0} {1} {6}.c0, 0.5)), {5}) "
            "WHEN 1 THEN 1 WHEN 0 THEN 0 END FROM ({3}) AS {6})"
        )
        parts = operands, rng.choice(COMPARISONS), quantifier, query, extreme, if_empty
        return sql("({0} {1} {2} ({3}))", *parts, self.fresh_name(), sqlite=spelled)

    # ---- Aggregates ----

    def aggregate(self, scope, kind, over=None):
        """`over` follows the call. Its argument reads a column of the scope's own, or none."""
        rng = self.rng

        def argument(wanted):
            own = self.column(scope.columns, wanted)
            if own and wanted == INT and self.chance(0.15):
                return sql("({} + {})", own, self.expression(scope, INT, 0))
            return self.expression(scope.local(), wanted)

        distinct = "DISTINCT " if not over and self.chance(0.25) else ""
        wanted = self.expression(scope.local(), BOOL) if self.chance(0.2) else None
        window = sql(" OVER ({})", over) if over else same("")
        names = ["MIN", "MAX"] + ["SUM"] * (kind in (INT, REAL)) * 2
        name = rng.choice(names + ["COUNT", "COUNT", "ROWS", "ROWS", "AVG"] * (kind == INT))
        operand = argument(rng.choice(TYPES) if name == "COUNT" else kind)
        if name == "ROWS":
            name, distinct, operand = "COUNT", "", Sql("*", "1")
        if wanted:
            # In a window, SQLite 3.40's MIN and MAX may overlook FILTER.
            operand = sql("{0}", operand, wanted, sqlite="CASE WHEN {1} THEN {0} END")
            window = sql(" FILTER (WHERE {0}){1}", wanted, window, sqlite="{1}")
        # The average of integers is an integer.
        spelled = "(SUM({1}{2}){3} / COUNT({1}{2}){3})" if name == "AVG" else None
        return sql("{}({}{}){}", name, distinct, operand, window, sqlite=spelled)
