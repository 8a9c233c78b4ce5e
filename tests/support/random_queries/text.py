"""SQL in two dialects at once."""

from typing import NamedTuple

INT, REAL, TEXT, BOOL = "int", "real", "text", "bool"


class Sql(NamedTuple):
    weir: str
    sqlite: str


class Column(NamedTuple):
    sql: Sql
    type: str


def same(text):
    return Sql(text, text)


def sql(template, *parts, sqlite=None):
    """Fills the template, or for SQLite its own, with each dialect's form of the parts."""
    return Sql(
        template.format(*[p.weir if type(p) is Sql else p for p in parts]),
        (sqlite or template).format(*[p.sqlite if type(p) is Sql else p for p in parts]),
    )


def listed(parts, separator=", "):
    parts = list(parts)
    return Sql(separator.join(p.weir for p in parts), separator.join(p.sqlite for p in parts))


def named(parts, prefix="c"):
    return listed(sql("{} AS {}{}", part, prefix, i) for i, part in enumerate(parts))


def clause(keyword, part):
    return sql(" {} {}", keyword, part) if part and part.weir else same("")
