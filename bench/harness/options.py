"""The choices that hold for a whole run of the benchmarks."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Options:
    weir: Path
    peers: frozenset[str]
    scale: float
    every_form: bool
    flink_in_full: bool

    def scaled(self, count: int) -> int:
        return max(100, round(count * self.scale))

    def scaled_seconds(self, seconds: float) -> float:
        """A producer has nothing to count in much less than a second."""
        return max(min(seconds, 1), seconds * self.scale)
