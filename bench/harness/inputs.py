"""Generates inputs into the cache, and lays out the folder in which a job runs."""

import hashlib
import os
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from .options import Options
from .paths import BENCH, CACHE, TOOLS
from .process import failure, progress

SEED = 1


@dataclass(frozen=True)
class Input:
    file_name: str  # as the jobs spell it
    workload: str  # one of the generator's
    rows: int
    keys: int | None = None
    generator: str = "generate"  # a program in bench/
    is_scaled: bool = True


def generate(source: Input, options: Options) -> Path:
    rows = options.scaled(source.rows) if source.is_scaled else source.rows
    arguments = [source.workload, str(rows), str(SEED)]
    if source.keys:
        arguments.append(str(source.keys))
    code = (BENCH / f"{source.generator}.c").read_bytes() + (BENCH / "random.h").read_bytes()
    generator_digest = hashlib.sha256(code).hexdigest()[:12]
    path = CACHE / "inputs" / generator_digest / "-".join(arguments)
    if path.exists():
        return path

    progress(f"  generating {path}")
    path.parent.mkdir(parents=True, exist_ok=True)
    command = [str(TOOLS / source.generator), *arguments]
    with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
        partial = Path(scratch, path.name)
        with partial.open("wb") as file:
            if status := subprocess.run(command, stdout=file).returncode:
                raise failure(command, status)
            os.fsync(file.fileno())  # or writing it back would compete with the first timed run
        partial.rename(path)
    return path


def load_into_page_cache(path: Path) -> None:
    with path.open("rb", buffering=0) as file:
        while file.read(1 << 20):
            pass


@contextmanager
def workspace(options: Options, *sources: Input) -> Iterator[Path]:
    """A temporary folder that holds each input under the name its jobs expect."""
    with tempfile.TemporaryDirectory(prefix="weir-bench-") as folder:
        for source in sources:
            path = generate(source, options)
            load_into_page_cache(path)
            Path(folder, source.file_name).symlink_to(path)
        yield Path(folder)
