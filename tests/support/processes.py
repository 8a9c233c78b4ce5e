"""Programs that run beside a test, and the waiting for them."""

import contextlib
import os
import re
import signal
import socket
import subprocess
import time
import uuid
from pathlib import Path


def wait_until(condition, seconds=60):
    """Gives the condition's first true value. The longer that takes, the less often it asks."""
    start = time.monotonic()
    while not (found := condition()):
        waited = time.monotonic() - start
        assert waited < seconds, "waited in vain"
        time.sleep(min(0.002 + waited / 50, 0.05))
    return found


def free_ports(count):
    with contextlib.ExitStack() as held:
        servers = [held.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [server.getsockname()[1] for server in servers]


def catches_signals(process):
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(re.search(r"SigCgt:\s*(\w+)", status)[1], 16) >> (signal.SIGTERM - 1) & 1


def has_ended(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rsplit(") ", 1)[1][0] == "Z"
    except OSError:
        return True


class Running:
    """A job in the background, whose messages go to a file."""

    def __init__(self, weir, script, *flags, job="job.sql", out=None):
        # One that was started a moment ago may be reading it.
        weir.write("next-job", script).rename(weir.folder / job)
        self.out = weir.folder / (out or f"{uuid.uuid4().hex}.out")
        self.err = self.out.with_suffix(".err")
        with self.out.open("wb") as out, self.err.open("wb") as err:
            command = [weir.program, "run", *flags, job]
            environment = {**os.environ, "TZ": "UTC"}
            self.process = subprocess.Popen(
                command, cwd=weir.folder, stdout=out, stderr=err, env=environment
            )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        assert "Sanitizer" not in self.stderr and "runtime error:" not in self.stderr, self.stderr

    @property
    def stderr(self):
        return self.err.read_text()

    @property
    def lines(self):
        return self.out.read_text().split("\n")[:-1]

    def until(self, condition):
        def has_come():
            is_alive = self.process.poll() is None
            found = condition()
            assert found or is_alive, self.stderr
            return found

        return wait_until(has_come, 120)

    def stop(self):
        self.until(lambda: self.process.poll() is not None or catches_signals(self.process))
        self.process.terminate()
        assert self.process.wait(60) == 0, self.stderr
