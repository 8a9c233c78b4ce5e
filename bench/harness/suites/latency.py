"""How long a row takes from a socket, through a filter, to standard output."""

import socket
from pathlib import Path
from string import Template

from .. import weir
from ..inputs import workspace
from ..options import Options
from ..paths import TOOLS, WORKLOADS
from ..process import BenchError, Command, measure_once
from ..report import Finding, duration

ROWS = 100_000
ROWS_PER_SECOND = 10_000
P99_LIMIT_SECONDS = 0.001


def free_port() -> int:
    """Should another program take it first, the driver fails before it starts weir."""
    with socket.create_server(("127.0.0.1", 0)) as server:
        return int(server.getsockname()[1])


def drive(options: Options, port: int, command: Command, folder: Path) -> list[float]:
    """Returns the rows out, the rate in, p50 and p99."""
    load = [str(port), str(options.scaled(ROWS)), str(ROWS_PER_SECOND)]
    summary = folder / "latency.out"
    measure_once([TOOLS / "latency", *load, *command], summary)
    return list(map(float, summary.read_text().split()))


def socket_filter(options: Options) -> list[Finding]:
    with workspace(options) as folder:
        port, job = free_port(), folder / "socket-filter.sql"
        job.write_text(Template((WORKLOADS / job.name).read_text()).substitute(port=port))
        rows, rate, p50, p99 = drive(options, port, weir.command(options, job), folder)
        port = free_port()
        *_, bare_p50, bare_p99 = drive(options, port, [TOOLS / "relay", str(port)], folder)
    if options.scale == 1 and rate < 0.99 * ROWS_PER_SECOND:
        raise BenchError(f"rows went out at only {rate:,.0f} a second")
    finding = Finding(
        f"p99 within {duration(P99_LIMIT_SECONDS)}",
        p99 <= P99_LIMIT_SECONDS,
        f"{rate:,.0f} rows/s",
        rows=f"{rows:,.0f}",
        weir=f"p50 {duration(p50)}, p99 {duration(p99)}",
        against=f"a bare relay: p50 {duration(bare_p50)}, p99 {duration(bare_p99)}",
    )
    return [finding]


CASES = {"socket-filter": socket_filter}
