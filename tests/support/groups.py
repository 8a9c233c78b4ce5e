"""Instances of one group, and what they have committed."""

import json
import uuid
from collections import Counter
from contextlib import ExitStack

from processes import Running

T0 = 1_700_000_000_000
BOUNDED = {"scan.bounded.mode": "latest-offset"}
SETTINGS = "SET 'execution.runtime-mode' = 'streaming';\n"


class Group(ExitStack):
    """Use it in a `with`, which kills the instances that are left."""

    def __init__(self, weir, script, *flags):
        super().__init__()
        self.weir, self.script = weir, script
        self.name = uuid.uuid4().hex[:12]
        self.flags = [
            f"--group={self.name}",
            "--set=execution.checkpointing.interval=100ms",
            *flags,
        ]

    def topic(self, ending):
        return f"weir-{self.name}-{ending}"

    def start(self, *flags, script=None):
        return self.enter_context(Running(self.weir, script or self.script, *self.flags, *flags))

    def finish(self, count, status=0):
        """Runs a bounded job on that many instances."""
        instances = [self.start() for _ in range(count)]
        statuses = [instance.process.wait(120) for instance in instances]
        assert max(statuses) == status, "".join(instance.stderr for instance in instances)
        return instances


def fold(changes):
    """The table that Debezium's changes add up to. None may take back a row that is not there."""
    rows = Counter()
    for change in map(json.loads, changes):
        row = tuple((change["after"] or change["before"]).values())
        rows[row] += 1 if change["after"] else -1
        assert rows[row] >= 0, change
    return +rows
