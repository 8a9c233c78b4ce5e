"""What one engine made of one job, and whether two engines agree."""

from collections import Counter
from dataclasses import dataclass

from .process import BenchError

# A multiset of rows, each spelled as Flink's print sink would.
Rows = Counter[bytes]


@dataclass(frozen=True)
class Outcome:
    engine: str
    seconds: float
    peak_bytes: int
    rows: Rows


def count_rows(text: bytes) -> Rows:
    return Counter(text.splitlines())


def apply_changes(changes: Rows) -> Rows:
    """The table that a changelog leaves, which does not depend on the steps in between."""
    table: Rows = Counter()
    for change, count in changes.items():
        table[change[2:]] += count if change.startswith(b"+") else -count
    return Counter({row: count for row, count in table.items() if count})


def require_same_rows(first: Outcome, *others: Outcome) -> None:
    if not first.rows:
        raise BenchError(f"{first.engine} wrote no rows")
    for other in others:
        if first.rows != other.rows:
            lines = [
                "outputs differ",
                describe_surplus(first, other),
                describe_surplus(other, first),
            ]
            raise BenchError("\n".join(lines))


def describe_surplus(outcome: Outcome, other: Outcome) -> str:
    surplus = outcome.rows - other.rows
    summary = (
        f"{outcome.engine}: {outcome.rows.total():,} rows, {surplus.total():,} of them its own"
    )
    examples = [f"  {row.decode(errors='replace')}" for row in sorted(surplus)[:3]]
    return "\n".join([summary, *examples])
