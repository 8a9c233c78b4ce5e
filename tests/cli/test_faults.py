"""Each write, sync, rename and allocation fails in turn, or the power does, and the next start is
right. WEIR_EVERY_FAULT=1 tries all of them, where the quick run passes over many."""

import itertools
import os
import random
import shutil

import pytest
from crash_jobs import CrashJob

CRASH_STATUS = 99
CAUSES = {
    "write": ["No space left on device"],
    "sync": ["Input/output error"],
    "entry": ["Input/output error", "No space left on device"],
    "allocation": ["out of memory", "Cannot allocate memory"],
}
STRIDES = {"write": 13, "sync": 1, "entry": 1, "allocation": 61}


class Disk:
    """Puts a folder back to what a loss of power could leave, from the record of tests/faults."""

    def __init__(self, root, record):
        self.root, self.record = root, record

    def synced(self, inode):
        path = self.record / f"synced-{inode}"
        return path.read_bytes() if path.exists() else b""

    def entries(self, inode, is_lost):
        now = self.by_inode.get(inode)
        if now and not is_lost():
            return [(path.stat().st_ino, path.is_dir(), path.name) for path in now.iterdir()]
        lines = (line.split(" ", 2) for line in self.synced(inode).decode().splitlines())
        return [(int(n), kind == "1", name) for n, kind, name in lines if name.strip(".")]

    def surviving(self, inode, is_folder, is_lost):
        if is_folder:
            entries = sorted(self.entries(inode, is_lost), key=lambda entry: entry[2])
            return {name: self.surviving(n, kind, is_lost) for n, kind, name in entries}
        if is_lost():
            return self.synced(inode)
        return self.by_inode.get(inode, self.record / f"kept-{inode}").read_bytes()

    def lose_power(self, is_lost):
        """`is_lost` says, for each file and folder, whether its unsynced changes are gone."""
        self.by_inode = {path.stat().st_ino: path for path in [self.root, *self.root.rglob("*")]}
        tree = self.surviving(self.root.stat().st_ino, True, is_lost)
        shutil.rmtree(self.root)
        lay_out(self.root, tree)


def lay_out(path, tree):
    if isinstance(tree, bytes):
        path.write_bytes(tree)
        return
    path.mkdir()
    for name, below in tree.items():
        lay_out(path / name, below)


def run_under_fault(job, record, fault, *flags):
    library = job.weir.program.parent / "libfaults.so"
    environment = {**os.environ, "LD_PRELOAD": str(library), "FAULT_RECORD": str(record), **fault}
    with job.start(*flags, env=environment) as process:
        message = process.stderr.read().decode()
    return process.returncode, message


@pytest.mark.release
@pytest.mark.parametrize("is_bounded", [True, False], ids=["bounded", "watching"])
@pytest.mark.parametrize(
    ("kind", "effect"),
    [(kind, "fail") for kind in CAUSES]
    + [("sync", "crash"), ("entry", "crash"), ("write", "crash")],
)
def test_the_start_after_a_fault_is_right(weir, kind, effect, is_bounded):
    r = random.Random(f"{kind} {effect}")
    job = CrashJob(
        weir, "windows", is_bounded, 400, "--threads", "1", "--set", "weir.step.size=1kb"
    )
    job.work.mkdir()
    expected = job.finish()
    record = weir.folder / "record"
    stride = 1 if os.environ.get("WEIR_EVERY_FAULT") else STRIDES[kind]

    # A first start, a resumed one, and one that reaches the end if there is an end.
    starts = [["--set", f"weir.step.limit={steps}"] for steps in (3, 3, 99 if is_bounded else 2)]
    fault_count = 0
    for faulty in range(len(starts)):
        for number in itertools.count(r.randint(1, stride), stride):
            for folder in (job.work, record):
                shutil.rmtree(folder, ignore_errors=True)
                folder.mkdir()
            for flags in starts[:faulty]:
                assert run_under_fault(job, record, {}, *flags)[0] == 0
            fault = {"FAULT_KIND": kind, "FAULT_NUMBER": str(number), "FAULT_EFFECT": effect}
            status, message = run_under_fault(job, record, fault, *starts[faulty])
            if not (record / "fired").exists():
                break
            fault_count += 1
            if effect == "crash":
                assert status == CRASH_STATUS
            else:
                assert status in (1, 2), (fault, message)
                assert any(cause in message for cause in CAUSES[kind]), (fault, message)
            chance = r.choice([0, 0.5, 1])
            if chance:
                Disk(job.work, record).lose_power(lambda: r.random() < chance)  # noqa: B023
            assert job.finish() == expected, (faulty, fault, chance)
    assert fault_count >= 5
