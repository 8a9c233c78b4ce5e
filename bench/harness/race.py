"""The usual case: one job on weir, Flink and DuckDB, whose outputs must agree."""

from dataclasses import dataclass

from . import duckdb, flink, weir
from .inputs import Input, workspace
from .options import Options
from .outcome import require_same_rows
from .paths import PEERS, WORKLOADS
from .report import Finding, speedup


@dataclass(frozen=True)
class Race:
    job: str  # the name of its script in bench/workloads and in bench/peers/duckdb
    source: Input
    flink_forms: list[flink.Form]  # the fastest first
    times_flink: float
    times_duckdb: float
    streaming_too: bool = False

    def __call__(self, options: Options) -> list[Finding]:
        flink_forms = self.flink_forms if options.every_form else self.flink_forms[:1]
        with workspace(options, self.source) as folder:
            ours = {"": weir.run(options, WORKLOADS / self.job, folder)}
            if self.streaming_too:
                ours["streaming"] = weir.run(options, WORKLOADS / self.job, folder, streaming=True)
            require_same_rows(*ours.values())

            by_duckdb = None
            if "duckdb" in options.peers:
                by_duckdb = duckdb.run(PEERS / "duckdb" / self.job, folder)
                require_same_rows(ours[""], by_duckdb)

            by_flink = None
            if "flink" in options.peers:
                by_form = [flink.run(form, folder) for form in flink_forms]
                require_same_rows(ours[""], *by_form)
                by_flink = min(by_form, key=lambda outcome: outcome.seconds)

        peers = [("Flink", by_flink, self.times_flink), ("DuckDB", by_duckdb, self.times_duckdb)]
        return [speedup(outcome, *peer, mode) for mode, outcome in ours.items() for peer in peers]


def both_sql_modes(job: str) -> list[flink.Form]:
    return [flink.sql(WORKLOADS / job, mode) for mode in ("batch", "streaming")]


def hot_items_forms(job: str, items: str, score: str, few_keys: bool = False) -> list[flink.Form]:
    plans = ("sliced", "direct") if few_keys else ("direct", "sliced")
    return [flink.hot_items_datastream(items, score, plan) for plan in plans] + both_sql_modes(job)
