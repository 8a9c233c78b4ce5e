"""Findings, each a measurement against a target, and the Markdown that shows them."""

import os
import platform
import re
from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum
from pathlib import Path

from .options import Options
from .outcome import Outcome
from .process import THREADS

MEGABYTE = 1_000_000

COLUMNS = ["Case", "Rows out", "weir", "Against", "Ratio", "Target", "Verdict"]


class Verdict(Enum):
    MET = "met"
    MISSED = "MISSED"
    NOT_MEASURED = "not measured"
    NOT_JUDGED = "not judged"  # targets hold for the full size only


@dataclass(frozen=True)
class Finding:
    target: str
    met: bool | None  # None when it was not measured
    variant: str = ""  # tells apart the findings of one case
    rows: str = ""
    weir: str = ""
    against: str = ""
    ratio: str = ""


def duration(seconds: float) -> str:
    return f"{seconds * 1000:.3g} ms" if seconds < 0.9995 else f"{seconds:.3g} s"


def speedup(
    ours: Outcome, peer_name: str, peer: Outcome | None, least: float, variant: str = ""
) -> Finding:
    """`peer` is None when it did not run. Otherwise its rows are known to equal weir's."""
    target = f"at least {least:g}x"
    rows, seconds = f"{ours.rows.total():,}", duration(ours.seconds)
    if peer is None:
        return Finding(target, None, variant, rows, seconds, against=peer_name)
    ratio = peer.seconds / ours.seconds
    return Finding(
        target,
        ratio >= least,
        variant,
        rows=f"{rows} = {peer.rows.total():,}",
        weir=seconds,
        against=f"{peer.engine}: {duration(peer.seconds)}",
        ratio=f"{ratio:.2f}x",
    )


def growth(small: Outcome, large: Outcome, most: float, variant: str = "") -> Finding:
    ratio = large.seconds / small.seconds
    return Finding(
        f"at most {most:g}x",
        ratio <= most,
        variant,
        rows=f"{large.rows.total():,}",
        weir=duration(large.seconds),
        against=f"a tenth of the input: {duration(small.seconds)}",
        ratio=f"{ratio:.2f}x",
    )


def peak_memory(ours: Outcome, limit_bytes: int, variant: str) -> Finding:
    return Finding(
        f"under {limit_bytes // MEGABYTE} MB",
        ours.peak_bytes < limit_bytes,
        variant,
        rows=f"{ours.rows.total():,}",
        weir=f"{ours.peak_bytes / MEGABYTE:.1f} MB",
    )


def verdict(finding: Finding, options: Options) -> Verdict:
    if finding.met is None:
        return Verdict.NOT_MEASURED
    if options.scale != 1:
        return Verdict.NOT_JUDGED
    return Verdict.MET if finding.met else Verdict.MISSED


def table_row(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |"


def table_head(suite: str) -> str:
    return "\n".join(
        ["", f"### {suite}", "", table_row(COLUMNS), table_row("---" for _ in COLUMNS)]
    )


def finding_row(case: str, finding: Finding, judged: Verdict) -> str:
    name = f"{case}, {finding.variant}" if finding.variant else case
    measured = [finding.rows, finding.weir, finding.against, finding.ratio]
    return table_row([name, *measured, finding.target, judged.value])


def failure_row(case: str) -> str:
    return table_row([case, *[""] * (len(COLUMNS) - 2), "FAILED"])


def setting(options: Options, peer_versions: list[str]) -> str:
    """Says what the figures were measured on."""
    model = re.search(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    cpu = model[1] if model else platform.machine()
    cores = min(THREADS, len(os.sched_getaffinity(0)))
    text = (
        f"{THREADS} threads on {cores} cores of {cpu}. Peers: {', '.join(peer_versions) or 'none'}."
    )
    if options.scale != 1:
        text += f" Inputs are scaled by {options.scale:g}, so targets are not judged."
    return text
