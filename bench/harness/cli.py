"""Runs weir beside its peers on generated inputs, compares the outputs in full, and prints the
results as Markdown. The exit status is 1 if a program fails, outputs differ or a target is missed.
Peers and inputs are kept in ~/.cache/weir, or under XDG_CACHE_HOME."""

import argparse
import math
import time
from pathlib import Path
from traceback import format_exc

from . import duckdb, flink, java, report, weir
from .options import Options
from .process import BenchError, progress, suite_resources
from .suites import SUITES, Case

# Asking a peer for its version installs it.
PEER_VERSIONS = {"flink": flink.version, "duckdb": duckdb.version, "java": java.version}


def make_parser() -> argparse.ArgumentParser:
    listing = "".join(f"\n  {name:<13}{' '.join(cases)}" for name, cases in SUITES.items())
    parser = argparse.ArgumentParser(
        prog="bench/run",
        description=__doc__,
        epilog="suites and their cases:" + listing,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("suites", nargs="*", metavar="SUITE", help="default: all")
    add(
        "--only", action="append", default=[], metavar="CASE", help="run this case; may be repeated"
    )
    add(
        "--peers",
        default=",".join(PEER_VERSIONS),
        metavar="LIST",
        help="none, or some of %(default)s",
    )
    add("--scale", type=float, default=1, metavar="F", help="scale the inputs; judges no target")
    add(
        "--every-form",
        action="store_true",
        help="try each form of a job on Flink; keep the fastest",
    )
    add(
        "--flink-in-full",
        action="store_true",
        help="give Flink all of the matrix's rows, not a tenth",
    )
    add("--weir", type=Path, default=weir.BUILT_PROGRAM, metavar="PATH", help="time another build")
    return parser


def parse_arguments() -> tuple[Options, dict[str, dict[str, Case]]]:
    """Returns the options, and the chosen cases by suite."""
    parser = make_parser()
    arguments = parser.parse_args()

    def require_known(kind: str, chosen: list[str], known: list[str]) -> None:
        for name in chosen:
            if name not in known:
                parser.error(f"unknown {kind} '{name}'; choose from {', '.join(known)}")

    suites = arguments.suites or list(SUITES)
    peers = [] if arguments.peers == "none" else arguments.peers.split(",")
    require_known("suite", suites, list(SUITES))
    require_known("case", arguments.only, [case for suite in suites for case in SUITES[suite]])
    require_known("peer", peers, list(PEER_VERSIONS))
    if not 0 < arguments.scale < math.inf:
        parser.error("--scale must be a positive number")

    chosen: dict[str, dict[str, Case]] = {}
    for suite in suites:
        for name, case in SUITES[suite].items():
            if not arguments.only or name in arguments.only:
                chosen.setdefault(suite, {})[name] = case
    program = arguments.weir.absolute()
    thoroughness = arguments.every_form, arguments.flink_in_full
    return Options(program, frozenset(peers), arguments.scale, *thoroughness), chosen


def run_case(suite: str, name: str, case: Case, options: Options) -> bool:
    progress(f"{time.strftime('%X')} {suite}: {name}")
    try:
        findings = case(options)
    except Exception as error:  # so that no one case ends a long run
        progress(f"{name} failed: {error if isinstance(error, BenchError) else format_exc()}")
        print(report.failure_row(name), flush=True)
        return False
    verdicts = [report.verdict(finding, options) for finding in findings]
    for finding, verdict in zip(findings, verdicts, strict=True):
        print(report.finding_row(name, finding, verdict), flush=True)
    return report.Verdict.MISSED not in verdicts


def run_suite(suite: str, cases: dict[str, Case], options: Options) -> bool:
    """Prints the suite's table, and says whether nothing failed or missed its target."""
    print(report.table_head(suite), flush=True)
    with suite_resources:
        passed = [run_case(suite, name, case, options) for name, case in cases.items()]
    return all(passed)


def main() -> int:
    options, chosen = parse_arguments()
    try:
        weir.build(options)
        versions = [version() for name, version in PEER_VERSIONS.items() if name in options.peers]
        print(report.setting(options, versions), flush=True)
        passed = [run_suite(suite, cases, options) for suite, cases in chosen.items()]
    except (BenchError, OSError) as error:
        progress(f"bench/run: {error}")
        return 1
    return 0 if all(passed) else 1
