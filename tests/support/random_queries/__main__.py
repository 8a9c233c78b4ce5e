"""python3 -m random_queries WEIR [--count N] [--seed FIRST]"""

import argparse
import os
import sys
from collections import Counter
from functools import partial
from multiprocessing import Pool
from pathlib import Path

from .compare import play_round

ROUND_SIZE = 100
MOST_REPORTS = 10


def main():
    parser = argparse.ArgumentParser(prog="random_queries")
    parser.add_argument("program", type=lambda text: Path(text).resolve())
    parser.add_argument("--count", type=int, default=100_000, help="how many queries")
    parser.add_argument("--seed", type=int, default=0, help=f"of the first {ROUND_SIZE} of them")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    options = parser.parse_args()

    seeds = range(options.seed, options.seed + -(-options.count // ROUND_SIZE))
    totals, reports = Counter(), []
    with Pool(options.jobs) as pool:
        play = partial(play_round, options.program, count=ROUND_SIZE)
        for counts, found in pool.imap_unordered(play, seeds):
            totals.update(counts)
            reports += found
            if len(reports) >= MOST_REPORTS:
                break
    for text in sorted(reports, key=len):
        print(text, end="\n\n")
    print(", ".join(f"{count:,} {name}" for name, count in totals.items()))
    return 1 if totals["failed"] else 0


if __name__ == "__main__":
    sys.exit(main())
