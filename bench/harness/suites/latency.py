"""How long a row takes from a socket, through a filter, to standard output."""

import socket
from string import Template

from .. import weir
from ..inputs import workspace
from ..options import Options
from ..paths import TOOLS, WORKLOADS
from ..process import BenchError, measure_once
from ..report import Finding, duration

ROWS = 100_000
ROWS_PER_SECOND = 10_000
P99_LIMIT_SECONDS = 0.001


def free_port() -> int:
    """Should another program take it first, the driver fails before it starts weir."""
    with socket.create_server(("127.0.0.1", 0)) as server:
        return int(server.getsockname()[1])


def socket_filter(options: Options) -> list[Finding]:
    port = free_port()
    script = Template((WORKLOADS / "socket-filter.sql").read_text()).substitute(port=port)
    load = [str(port), str(options.scaled(ROWS)), str(ROWS_PER_SECOND)]
    with workspace(options) as folder:
        job, summary = folder / "socket-filter.sql", folder / "latency.out"
        job.write_text(script)
        measure_once([TOOLS / "latency", *load, *weir.command(options, job)], summary)
        rows, rate, p50, p99 = map(float, summary.read_text().split())
    if options.scale == 1 and rate < 0.99 * ROWS_PER_SECOND:
        raise BenchError(f"rows went out at only {rate:,.0f} a second")
    finding = Finding(
        f"p99 within {duration(P99_LIMIT_SECONDS)}",
        p99 <= P99_LIMIT_SECONDS,
        f"{rate:,.0f} rows/s",
        rows=f"{rows:,.0f}",
        weir=f"p50 {duration(p50)}, p99 {duration(p99)}",
    )
    return [finding]


CASES = {"socket-filter": socket_filter}
