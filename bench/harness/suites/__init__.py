"""The table of suites. A suite is a file of named cases; a case measures and returns findings."""

from collections.abc import Callable, Mapping

from ..options import Options
from ..report import Finding
from . import (
    api,
    batch,
    checkpoints,
    cleaner,
    connectors,
    filters,
    headline,
    jar,
    kafka,
    latency,
    matrix,
    metrics,
    nexmark,
    partitioner,
    scale_out,
    scaling,
    startup,
    variants,
)

Case = Callable[[Options], list[Finding]]

SUITES: dict[str, Mapping[str, Case]] = {
    "headline": headline.CASES,
    "nexmark": nexmark.CASES,
    "matrix": matrix.CASES,
    "connectors": connectors.CASES,
    "filters": filters.CASES,
    "api": api.CASES,
    "batch": batch.CASES,
    "kafka": kafka.CASES,
    "scale-out": scale_out.CASES,
    "cleaner": cleaner.CASES,
    "scaling": scaling.CASES,
    "startup": startup.CASES,
    "latency": latency.CASES,
    "variants": variants.CASES,
    "partitioner": partitioner.CASES,
    "jar": jar.CASES,
    "checkpoints": checkpoints.CASES,
    "metrics": metrics.CASES,
}
