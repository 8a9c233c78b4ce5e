"""Windows done the slow and obvious way: every row is put in each of its windows, one by one."""

from collections import defaultdict, namedtuple
from dataclasses import dataclass
from datetime import UTC, datetime
from math import inf

Row = namedtuple("Row", "line key amount word time")


def present(values):
    return [value for value in values if value is not None]


def amounts(rows):
    return present(row.amount for row in rows)


def mean_toward_zero(values):
    return int(sum(values) / len(values)) if values else None


AGGREGATES = {
    "COUNT(*)": len,
    "COUNT(amount)": lambda rows: len(amounts(rows)),
    "SUM(amount)": lambda rows: sum(amounts(rows)) if amounts(rows) else None,
    "AVG(amount)": lambda rows: mean_toward_zero(amounts(rows)),
    "MIN(amount)": lambda rows: min(amounts(rows), default=None),
    "MAX(amount)": lambda rows: max(amounts(rows), default=None),
    "MAX(word)": lambda rows: max(row.word for row in rows),
    "COUNT(DISTINCT word)": lambda rows: len({row.word for row in rows}),
    "SUM(DISTINCT amount)": lambda rows: sum(set(amounts(rows))) if amounts(rows) else None,
    "COUNT(*) FILTER (WHERE amount > 0)": lambda rows: sum(a > 0 for a in amounts(rows)),
}


def interval(seconds):
    return f"INTERVAL '{seconds}' SECOND"


def timestamp(ms):
    return (
        datetime.fromtimestamp(ms // 1000, UTC).strftime("%Y-%m-%d %H:%M:%S") + f".{ms % 1000:03}"
    )


def with_watermarks(rows, delay):
    """Each row with the watermark that the rows before it left. No delay means batch mode."""
    watermark = -inf
    for row in rows:
        yield row, watermark
        if delay is not None:
            watermark = max(watermark, row.time - delay * 1000)


@dataclass
class Window:
    kind: str
    size: int  # in seconds, like the other two; a session's gap
    slide: int
    offset: int = 0

    def arguments(self):
        sizes = [self.slide, self.size] if self.kind in ("HOP", "CUMULATE") else [self.size]
        return ", ".join(map(interval, sizes + ([self.offset] if self.offset else [])))

    def table(self, source="t"):
        by = " PARTITION BY k" if self.kind == "SESSION" else ""
        return f"TABLE({self.kind}(TABLE {source}{by}, DESCRIPTOR(ts), {self.arguments()}))"

    def around(self, time):
        size, slide, offset = self.size * 1000, self.slide * 1000, self.offset * 1000
        if self.kind == "CUMULATE":
            start = time - (time - offset) % size
            ends = range(start + slide, start + size + 1, slide)
            return [(start, end) for end in ends if end > time]
        starts = range(time - (time - offset) % slide, time - size, -slide)
        return [(start, start + size) for start in starts]

    def group(self, rows, delay):
        """The rows of each (start, end, key), and the rows that were late."""
        if self.kind == "SESSION":
            return self.group_sessions(rows, delay)
        groups, late = defaultdict(list), []
        for row, watermark in with_watermarks(rows, delay):
            windows = self.around(row.time)
            still_open = [(start, end) for start, end in windows if end - 1 > watermark]
            for start, end in still_open:
                groups[start, end, row.key].append(row)
            if windows and not still_open:
                late.append(row)
        return groups, late

    def group_sessions(self, rows, delay):
        closed, still_open, late = [], {}, []
        for row, watermark in with_watermarks(rows, delay):
            for name in [name for name in still_open if name[1] - 1 <= watermark]:
                closed.append((name, still_open.pop(name)))
            start, end = row.time, row.time + self.size * 1000
            touching = [
                (s, e, k) for s, e, k in still_open if k == row.key and s <= end and e >= start
            ]
            if not touching and end - 1 <= watermark:
                late.append(row)
                continue
            start = min([start] + [name[0] for name in touching])
            end = max([end] + [name[1] for name in touching])
            members = [member for name in touching for member in still_open.pop(name)]
            still_open[start, end, row.key] = [*members, row]
        return dict(closed) | still_open, late
