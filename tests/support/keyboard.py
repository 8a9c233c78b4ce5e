"""Types into a program on a terminal of its own, and waits for what it shows."""

import fcntl
import os
import pty
import select
import subprocess
import termios

from conftest import TIMEOUT_SECONDS


class Terminal:
    def __init__(self, weir, *command, **variables):
        self.screen, terminal = pty.openpty()
        termios.tcsetwinsize(terminal, (24, 200))
        self.unread = b""
        path = f"{weir.program.parent}:{os.environ['PATH']}"
        self.process = subprocess.Popen(
            command,
            cwd=weir.folder,
            env=os.environ | {"PATH": path, "TERM": "vt100", "TZ": "UTC"} | variables,
            stdin=terminal,
            stdout=terminal,
            stderr=terminal,
            start_new_session=True,
            preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
        )
        os.close(terminal)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        os.close(self.screen)

    def type(self, keys):
        os.write(self.screen, keys.encode())

    def expect(self, text):
        """Returns what came before it."""
        while text.encode() not in self.unread:
            assert select.select([self.screen], [], [], TIMEOUT_SECONDS)[0], self.unread
            self.unread = (self.unread + os.read(self.screen, 65536)).replace(b"\r", b"")
        before, _, self.unread = self.unread.partition(text.encode())
        return before.decode()
