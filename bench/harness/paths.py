"""Where the harness finds and keeps things."""

import os
from pathlib import Path

BENCH = Path(__file__).resolve().parent.parent
ROOT = BENCH.parent
WORKLOADS = BENCH / "workloads"
PEERS = BENCH / "peers"
TOOLS = ROOT / "build" / "bench"

# Peers and inputs take gigabytes, so all checkouts share them.
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "weir"
