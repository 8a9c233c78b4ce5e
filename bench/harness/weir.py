"""Builds and runs weir."""

from pathlib import Path

from .options import Options
from .outcome import Outcome, count_rows
from .paths import ROOT, TOOLS
from .process import THREADS, Command, measure, output_of, progress

BUILT_PROGRAM = ROOT / "build" / "weir"


def build(options: Options) -> None:
    progress("building")
    if options.weir == BUILT_PROGRAM:
        output_of(["make"], ROOT)
    if options.weir == BUILT_PROGRAM or not TOOLS.exists():
        output_of(["make", "bench-tools"], ROOT)


def command(
    options: Options, job: Path, streaming: bool = False, threads: int = THREADS
) -> Command:
    mode = ["--set", "execution.runtime-mode=streaming"] if streaming else []
    return [options.weir, "run", "--threads", str(threads), *mode, job]


def run(options: Options, job: Path, folder: Path, streaming: bool = False) -> Outcome:
    engine = "weir, streaming" if streaming else "weir"
    progress(f"  {engine}")
    # A copy, so that a rejects file would land in the temporary folder and not beside the job.
    script = folder / job.name
    script.write_bytes(job.read_bytes())
    output = folder / "weir.out"
    usage = measure(command(options, script, streaming), output)
    return Outcome(engine, usage.seconds, usage.peak_bytes, count_rows(output.read_bytes()))
