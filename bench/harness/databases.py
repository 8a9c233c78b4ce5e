"""Database servers on loopback, in a temporary folder, with the settings that they come with."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from .process import BenchError, Command, confine_to_cores

START_SECONDS = 60
SERVER_USER = "nobody" if os.geteuid() == 0 else None  # PostgreSQL will not run as root


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


@contextmanager
def server_folder() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="weir-database-") as folder:
        if SERVER_USER:
            shutil.chown(folder, SERVER_USER)
        yield Path(folder)


@contextmanager
def serving(command: Command, folder: Path, ready: str, stop: signal.Signals) -> Iterator[None]:
    """`ready` is what the server logs when it is."""
    log = folder / "log"
    with (
        log.open("wb") as file,
        subprocess.Popen(
            command,
            cwd=folder,
            stdout=file,
            stderr=file,
            user=SERVER_USER,
            preexec_fn=confine_to_cores,
        ) as server,
    ):
        try:
            deadline = time.monotonic() + START_SECONDS
            while ready not in log.read_text():
                if server.poll() is not None or time.monotonic() > deadline:
                    raise BenchError(f"{command[0]} did not start:\n{log.read_text()}")
                time.sleep(0.05)
            yield
        finally:
            server.send_signal(stop)


@contextmanager
def postgresql() -> Iterator[str]:
    programs = max(Path("/usr/lib/postgresql").glob("*/bin"), default=Path())
    with server_folder() as folder:
        create: Command = [programs / "initdb", "-NU", "bench", "-E", "UTF8", "--no-locale", "data"]
        subprocess.run(create, cwd=folder, user=SERVER_USER, capture_output=True, check=True)
        port = str(free_port())
        command: Command = [
            programs / "postgres",
            "-D",
            "data",
            "-h",
            "127.0.0.1",
            "-p",
            port,
            "-k",
            "",
        ]
        with serving(command, folder, "ready to accept connections", signal.SIGQUIT):
            yield f"jdbc:postgresql://127.0.0.1:{port}/postgres?user=bench"


@contextmanager
def mariadb() -> Iterator[str]:
    with server_folder() as folder:
        subprocess.run(["mkdir", "-p", "data/bench"], cwd=folder, user=SERVER_USER, check=True)
        port = free_port()
        command = ["/usr/sbin/mariadbd", "--no-defaults", f"--datadir={folder}/data"]
        command += ["--bind-address=127.0.0.1", f"--port={port}", f"--socket={folder}/socket"]
        command += ["--skip-grant-tables", "--character-set-server=utf8mb4"]
        with serving(command, folder, "ready for connections", signal.SIGKILL):
            yield f"jdbc:mariadb://127.0.0.1:{port}/bench?user=bench"


@contextmanager
def sqlite() -> Iterator[str]:
    with server_folder() as folder:
        yield f"jdbc:sqlite:{folder}/bench.db"


# Each gives its URL.
DATABASES: dict[str, Callable[[], AbstractContextManager[str]]] = {
    "postgresql": postgresql,
    "mariadb": mariadb,
    "sqlite": sqlite,
}
