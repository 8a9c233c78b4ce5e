"""Random queries. Each has one right result: wherever order matters, only equal rows tie."""

from dataclasses import replace
from itertools import combinations
from typing import NamedTuple

from .expressions import TYPES, Expressions, Scope
from .text import BOOL, INT, TEXT, Column, Sql, clause, listed, named, same, sql

JOINS = ["JOIN", "JOIN", "LEFT JOIN", "LEFT JOIN", "RIGHT JOIN", "FULL JOIN", "CROSS JOIN"]
DIRECTIONS = ["", "", " DESC", " NULLS LAST", " DESC NULLS FIRST"]
ROW_BUDGET = 6000
LEAST_BUDGET = 12


class Query(NamedTuple):
    sql: Sql  # its columns are c0, c1 and so on
    types: list
    most_rows: int


class Source(NamedTuple):
    sql: Sql  # for FROM
    columns: list
    most_rows: int
    is_alone: bool = False


class Case(NamedTuple):
    batch: Sql
    streaming: str | None
    is_ordered: bool


def columns_of(alias, types):
    return [Column(same(f"{alias}.c{i}"), kind) for i, kind in enumerate(types)]


def names_of(types):
    return ", ".join(f"c{i}" for i in range(len(types)))


def kept_apart(query):
    """OFFSET stops SQLite from merging it into the query around, where 3.40 errs on outer joins."""
    return sql("{}", query, sqlite="{} LIMIT -1 OFFSET 0")


class Queries(Expressions):
    def __init__(self, rng, tables):
        super().__init__(rng)
        self.tables = [Query(same(t.name), t.types, max(len(t.changes), 1)) for t in tables]
        self.views = []
        self.name_count = 0
        self.is_batch_only = False

    def fresh_name(self):
        self.name_count += 1
        return f"r{self.name_count}"

    def random_types(self):
        return [INT, *self.rng.choices(TYPES, k=self.rng.randint(0, 3))]

    def order_by(self, keys):
        keys = self.rng.sample(keys, len(keys))
        return listed(sql("{}{}", key, self.rng.choice(DIRECTIONS)) for key in keys)

    # ---- FROM ----

    def item(self, depth, budget, outer):
        if self.views and self.chance(0.6):
            found = self.rng.choice(self.views)
        elif depth > 0 and self.chance(0.45):
            found = self.query(self.random_types(), depth - 1, budget, outer)
            found = found._replace(sql=sql("({})", found.sql))
        else:
            fitting = [t for t in self.tables if t.most_rows <= max(budget, LEAST_BUDGET)]
            found = self.rng.choice(fitting + fitting[1:4])
        alias = self.fresh_name()
        text = sql("{} AS {}", found.sql, alias)
        return Source(text, columns_of(alias, found.types), found.most_rows, is_alone=True)

    def lateral(self, left, depth, budget, outer):
        """SQLite has no LATERAL, but it can unpack the JSON that a correlated subquery makes."""
        query = self.query(self.random_types(), depth - 1, budget, left.columns + outer)
        alias, names = self.fresh_name(), names_of(query.types)
        columns = [
            Column(Sql(f"{alias}.c{i}", f"({alias}.value ->> {i})"), kind)
            for i, kind in enumerate(query.types)
        ]
        spelled = "json_each((SELECT json_group_array(json_array({2})) FROM ({0}))) AS {1}"
        right = sql("LATERAL ({0}) AS {1}", query.sql, alias, names, sqlite=spelled)
        on = self.comparison(Scope(left.columns + columns), 0) if self.chance(0.3) else "TRUE"
        text = sql("{} {} {} ON {}", left.sql, self.rng.choice(JOINS[:4]), right, on)
        return Source(text, left.columns + columns, left.most_rows * query.most_rows)

    def join(self, left, depth, budget, outer):
        share = budget // left.most_rows
        if depth > 0 and self.chance(0.15):
            return self.lateral(left, depth, share, outer)
        right, kind = self.item(depth, share, outer), self.rng.choice(JOINS)
        columns = left.columns + right.columns
        most_rows = (left.most_rows + 1) * (right.most_rows + 1)
        if kind == "CROSS JOIN":
            return Source(sql("{} {} {}", left.sql, kind, right.sql), columns, most_rows)
        if left.is_alone and self.chance(0.1):
            text = sql("{} {} {} USING (c0)", left.sql, kind, right.sql)
            return Source(text, columns, most_rows)
        # A subquery in the ON of a RIGHT or FULL JOIN may read only one side.
        shared = self.rng.choice([left, right]).columns if kind in JOINS[4:] else None
        scope = Scope(columns, outer, depth=depth * self.chance(0.3), budget=budget // most_rows)
        links = [self.link(left.columns, right.columns) for _ in range(1 + self.chance(0.2))]
        if shared:
            links += [self.expression(scope.plain(), BOOL)] * self.chance(0.2)
            scope = replace(scope, columns=shared)
        # SQLite 3.40 may take a bare column in an outer join's ON for a part of WHERE.
        on = sql("{}", self.condition(scope, links), sqlite="CASE WHEN {} THEN 1 END")
        return Source(sql("{} {} {} ON {}", left.sql, kind, right.sql, on), columns, most_rows)

    def filtered(self, depth, budget, outer):
        """FROM and WHERE, and the scope of their rows."""
        source = self.item(depth, budget, outer if self.chance(0.4) else [])
        while source.most_rows * LEAST_BUDGET <= budget and self.chance(0.35):
            source = self.join(source, depth, budget, outer if self.chance(0.4) else [])
        share = budget // source.most_rows
        scope = Scope(source.columns, outer, depth=depth if share >= 3 else 0, budget=share)
        link_count = self.rng.choice([0, 1, 1, 1, 1, 2]) if outer else self.chance(0.1)
        links = [self.link(source.columns, outer or source.columns) for _ in range(link_count)]
        text = sql("FROM {}{}", source.sql, clause("WHERE", self.condition(scope, links)))
        return text, scope, source.most_rows

    # ---- SELECT ----

    def items(self, scope, types):
        return named(self.expression(scope, kind) for kind in types)

    def plain_select(self, types, body, scope):
        distinct = "DISTINCT " if self.chance(0.2) else ""
        return sql("SELECT {}{} {}", distinct, self.items(scope, types), body)

    def group_keys(self, scope):
        """The keys, and those of them that are bare columns."""
        count = min(self.rng.choice([0, 1, 1, 1, 2, 2, 3]), len(scope.columns))
        keys, bare = self.rng.sample(scope.columns, count), []
        for i, (text, kind) in enumerate(keys):
            if kind == INT and self.chance(0.2):
                keys[i] = Column(sql("MOD({}, 2)", text, sqlite="({} % 2)"), kind)
            elif kind == TEXT and self.chance(0.2):
                keys[i] = Column(sql("({} > 'a')", text), BOOL)
            else:
                bare.append(i)
        return keys, bare

    def key_sets(self, keys):
        """weir's GROUP BY, and the sets that it stands for."""
        rng, every = self.rng, list(range(len(keys)))

        def spell(places):
            return ", ".join(keys[i].sql.weir for i in places)

        if not keys or self.chance(0.65):
            return spell(every), [every]
        split = rng.randrange(len(keys))
        fixed, rest = every[:split], every[split:]
        subsets = [list(s) for n in range(len(rest) + 1) for s in combinations(rest, n)]
        form = rng.choice(["ROLLUP", "CUBE", "GROUPING SETS"])
        if form == "GROUPING SETS":
            sets = [rest, *rng.choices(subsets, k=rng.randint(1, 2))]
            inside = ", ".join(f"({spell(s)})" for s in sets)
        else:
            sets = subsets if form == "CUBE" else [rest[:n] for n in range(len(rest) + 1)]
            inside = spell(rest)
        return f"{spell(fixed)}{', ' * bool(fixed)}{form} ({inside})", [fixed + s for s in sets]

    def grouped_select(self, types, body, scope):
        """For SQLite: a UNION ALL with a GROUP BY for each set, and the rest in a query above."""
        keys, bare = self.group_keys(scope)
        group_by, sets = self.key_sets(keys)
        calls = [Column(self.aggregate(scope, kind), kind) for kind in types]
        calls.append(Column(same("COUNT(*)"), INT))
        probed = self.rng.sample(range(len(keys)), self.rng.randint(1, len(keys))) if keys else []
        bits = ", ".join(keys[i].sql.weir for i in probed)
        bits = f"{self.rng.choice(['GROUPING', 'GROUPING_ID'])}({bits})" if len(sets) > 1 else "0"

        def branch(present):
            values = [k.sql if i in present else same("NULL") for i, k in enumerate(keys)]
            absent = "".join(str(int(i not in present)) for i in probed)
            values += [c.sql for c in calls] + [same(str(int("0" + absent, 2)))]
            by = clause("GROUP BY", listed(keys[i].sql for i in present))
            return sql("SELECT {} {}{}", named(values), body, by)

        alias = self.fresh_name()
        columns = [
            Column(Sql(c.sql.weir, f"{alias}.c{i}"), c.type)
            for i, c in enumerate([*keys, *calls, Column(same(bits), INT)])
        ]
        groups = replace(scope, columns=columns[: -1 if len(sets) == 1 else None])
        groups = replace(groups, shared=[columns[i] for i in bare])
        needed = []
        if [] in sets:
            # Only batch mode gives a total of no rows.
            is_streamable = self.chance(0.8)
            self.is_batch_only |= not is_streamable
            needed = [sql("{} {} 0", columns[-2].sql, ">" if is_streamable else ">=")]
        items, having = self.items(groups, types), self.condition(groups, needed)
        branches = listed(map(branch, sets), " UNION ALL ").sqlite
        return Sql(
            f"SELECT {items.weir} {body.weir}{clause('GROUP BY', same(group_by)).weir}"
            + clause("HAVING", having).weir,
            f"SELECT {items.sqlite} FROM ({branches}) AS {alias}{clause('WHERE', having).sqlite}",
        )

    def window(self, scope, is_total, least_keys=0):
        every = [c.sql for c in scope.columns]
        partition = listed(self.rng.sample(every, self.rng.randint(0, min(2, len(every)))))
        keys = every if is_total else self.rng.sample(every, self.rng.randint(least_keys, 1))
        return sql(
            "{}{}", clause("PARTITION BY", partition), clause("ORDER BY", self.order_by(keys))
        )

    def frame(self, unit):
        edges = ["UNBOUNDED PRECEDING", "2 PRECEDING", "1 PRECEDING", "CURRENT ROW"]
        edges += ["1 FOLLOWING", "3 FOLLOWING", "UNBOUNDED FOLLOWING"]
        start = self.rng.randrange(len(edges) - 1)
        end = self.rng.randrange(max(start, 1), len(edges))
        return f" {unit} BETWEEN {edges[start]} AND {edges[end]}"

    def over_call(self, scope, kind, is_total):
        """Only a call with a total order may tell rows apart that tie."""
        rng, roll = self.rng, self.rng.random()
        if kind == INT and roll < 0.4:
            names = ["RANK()", "DENSE_RANK()"] + ["ROW_NUMBER()", "NTILE(3)"] * is_total
            return sql("{} OVER ({})", rng.choice(names), self.window(scope, is_total, 1))
        if is_total and roll < 0.65:
            parts = rng.choice(["LAG", "LEAD"]), self.leaf(scope, kind), rng.randint(1, 2)
            default = sql(", {}", self.literal(kind)) if self.chance(0.3) else ""
            return sql("{}({}, {}{}) OVER ({})", *parts, default, self.window(scope, True))
        number = self.column(scope.columns, INT)
        if is_total:
            over = sql("{}{}", self.window(scope, True), self.frame("ROWS"))
        elif number and roll > 0.75:
            over = sql("{}{}", clause("ORDER BY", self.order_by([number])), self.frame("RANGE"))
        else:
            over = self.window(scope, False)
        return self.aggregate(scope.local(), kind, over)

    def over_select(self, types, body, scope):
        total_at = self.rng.randrange(len(types) + 1)
        items = [
            self.over_call(scope, kind, i == total_at)
            if i == total_at or self.chance(0.5)
            else self.expression(scope, kind)
            for i, kind in enumerate(types)
        ]
        return sql("SELECT {} {}", named(items), body)

    def top_n(self, types, body, scope):
        rng, alias = self.rng, self.fresh_name()
        name = rng.choice(["ROW_NUMBER", "ROW_NUMBER", "RANK", "DENSE_RANK"])
        number = sql("{}() OVER ({})", name, self.window(scope, name == "ROW_NUMBER", 1))
        inner = named([c.sql for c in scope.columns] + [number])
        columns = columns_of(alias, [c.type for c in scope.columns] + [INT])
        bound = rng.choice(["<= 1", "= 1", "<= 2", "< 4", "= 2", "BETWEEN 2 AND 3"])
        if self.chance(0.3):
            parts = self.items(scope, types), body, number, bound
            names = names_of(types)
            spelled = f"SELECT {names} FROM (SELECT {{0}}, {{2}} AS place {{1}}) WHERE place {{3}}"
            return sql("SELECT {} {} QUALIFY {} {}", *parts, sqlite=spelled)
        shown = Scope(columns if self.chance(0.5) else columns[:-1])
        parts = self.items(shown, types), inner, body, alias, columns[-1].sql, bound
        return sql("SELECT {} FROM (SELECT {} {}) AS {} WHERE {} {}", *parts)

    def select(self, types, depth, budget, outer):
        body, scope, most_rows = self.filtered(depth, budget, outer)
        forms = [self.plain_select, self.grouped_select, self.over_select, self.top_n]
        form = self.rng.choices(forms, [10, 7, 2, 2])[0]
        return Query(kept_apart(form(types, body, scope)), types, most_rows)

    # ---- Whole queries ----

    def set_operation(self, types, depth, budget, outer):
        sides = [self.query(types, depth - 1, budget // 2, outer) for _ in range(2)]
        operator = self.rng.choice(["UNION", "INTERSECT", "EXCEPT"])
        spelled = "SELECT * FROM ({0}) {1} SELECT * FROM ({2})"
        if self.chance(0.5):
            if operator != "UNION":
                # SQLite lacks these two, so each copy of a row gets a number.
                names = names_of(types)
                copies = f"SELECT *, ROW_NUMBER() OVER (PARTITION BY {names}) FROM"
                spelled = f"SELECT {names} FROM ({copies} ({{0}}) {operator} {copies} ({{2}}))"
            operator += " ALL"
        text = sql("({0}) {1} ({2})", sides[0].sql, operator, sides[1].sql, sqlite=spelled)
        return Query(kept_apart(text), types, sides[0].most_rows + sides[1].most_rows)

    def sorted(self, query, limit):
        order = self.order_by([same(f"c{i}") for i in range(len(query.types))])
        spelled = "SELECT * FROM ({}) ORDER BY {}{}"
        return sql("({}) ORDER BY {}{}", query.sql, order, limit, sqlite=spelled)

    def limit(self, count):
        return f" LIMIT {count}" + self.rng.choice(["", "", " OFFSET 1", " OFFSET 2"])

    def with_views(self, types, depth, budget, outer):
        view = self.query(self.random_types(), depth - 1, min(budget, 40), [])
        name = self.fresh_name()
        self.views.append(view._replace(sql=same(name)))
        body = self.rng.choice([self.select, self.set_operation])(types, depth, budget, outer)
        self.views.pop()
        text = sql("WITH {} AS ({}) SELECT * FROM ({})", name, view.sql, body.sql)
        return body._replace(sql=text)

    def query(self, types, depth, budget, outer):
        roll = self.rng.random()
        if depth > 0 and roll < 0.25:
            form = self.set_operation if roll < 0.17 else self.with_views
            return form(types, depth, budget, outer)
        query = self.select(types, depth, budget, outer)
        if roll < 0.9:
            return query
        count = self.rng.choice([0, 1, 1, 2, 3, 5])
        return Query(self.sorted(query, self.limit(count)), types, max(count, 1))

    def scalar_query(self, kind, depth, budget, outer):
        """One that never gives more than one row."""
        if self.chance(0.3):
            return self.sorted(self.query([kind], depth, budget, outer), self.limit(1))
        body, scope, _ = self.filtered(depth, budget, outer)
        result = self.aggregate(scope, kind)
        if self.chance(0.2):
            result = sql("COALESCE({}, {})", result, self.leaf(Scope([], outer), kind))
        having = f" HAVING COUNT(*) {self.rng.choice('<=>')} 2" if self.chance(0.15) else ""
        return sql("SELECT {} {}{}", result, body, having)

    def case(self):
        query = self.query(self.random_types(), self.rng.choice([0, 1, 1, 2, 2, 3]), ROW_BUDGET, [])
        streaming = None if self.is_batch_only else query.sql.weir
        if self.chance(0.85):
            return Case(query.sql, streaming, is_ordered=False)
        # A changelog has no order, so streaming mode takes ORDER BY only with LIMIT.
        limit = self.limit(self.rng.randint(1, 9)) if self.chance(0.5) else ""
        text = self.sorted(query, limit)
        return Case(text, streaming and (text.weir if limit else streaming), is_ordered=True)
