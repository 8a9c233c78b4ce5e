"""Real database servers for the tests, on loopback, in a temporary folder.

Each is started by the first worker that needs it, and shared by all. The process that runs the
whole session stops them at its end. WEIR_MYSQLD may name MySQL's mysqld, to test that as well.
"""

import contextlib
import fcntl
import json
import os
import select
import shutil
import signal
import socket
import sqlite3
import subprocess
import tempfile
import threading
import uuid
from pathlib import Path

import pg8000.dbapi
import pymysql
import pytest
from processes import free_ports, has_ended, wait_until
from tables import table

FOLDER_VARIABLE = "WEIR_TEST_SERVERS"
PASSWORD = "s3cret Pa55&x"
STREAMING = "SET 'execution.runtime-mode' = 'streaming';\n"
# PostgreSQL will not run as root.
SERVER_USER = {"user": "nobody", "group": "nogroup"} if os.geteuid() == 0 else {}


class Server:
    """Its folder holds its data, its log, and a file with its port and process id."""

    def __init__(self, folder):
        self.folder = folder
        self.data = folder / "data"
        self.record = folder / "server.json"

    @property
    def port(self):
        return json.loads(self.record.read_text())["port"]

    def call(self, *command):
        subprocess.run(command, cwd=self.folder, check=True, capture_output=True, **SERVER_USER)

    def create(self):
        self.folder.mkdir()
        if SERVER_USER:
            shutil.chown(self.folder, **SERVER_USER)
        self.call(
            *["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256"],
            *["-nodes", "-subj", "/CN=localhost", "-addext", "subjectAltName=DNS:localhost"],
            *["-keyout", "key.pem", "-out", "cert.pem"],
        )
        self.initialise()
        self.start(*free_ports(1))

    def start(self, port):
        (self.folder / "socket.lock").unlink(missing_ok=True)
        with (self.folder / "log").open("ab") as log:
            process = subprocess.Popen(
                self.command(port),
                cwd=self.folder,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                **SERVER_USER,
            )
        self.record.write_text(json.dumps({"port": port, "pid": process.pid, "stop": self.STOP}))

        def answers():
            assert process.poll() is None, (self.folder / "log").read_text()
            with contextlib.suppress(OSError, pg8000.dbapi.Error, pymysql.Error):
                self.connect(None).close()
                return True

        wait_until(answers)
        process.returncode = 0  # Another process may be the one to stop it.

    def stop(self):
        """As a crash does."""
        record = json.loads(self.record.read_text())
        if not has_ended(record["pid"]):
            os.kill(record["pid"], record["stop"])
        wait_until(lambda: has_ended(record["pid"]))


class Postgres(Server):
    STOP = signal.SIGQUIT
    SCHEME = "postgresql"

    def program(self, name):
        versions = Path("/usr/lib/postgresql").glob(f"*/bin/{name}")
        return max(versions, key=lambda path: float(path.parts[-3]), default=name)

    def initialise(self):
        self.call(self.program("initdb"), "-NU", "admin", "-E", "UTF8", "--no-locale", self.data)
        rules = "host all admin 127.0.0.1/32 trust\nhost all all 127.0.0.1/32 scram-sha-256\n"
        (self.data / "pg_hba.conf").write_text(rules)

    def command(self, port):
        settings = {
            "listen_addresses": "127.0.0.1",
            "port": port,
            "unix_socket_directories": "",
            "dynamic_shared_memory_type": "mmap",
            "fsync": "off",
            "ssl": "on",
            "ssl_cert_file": self.folder / "cert.pem",
            "ssl_key_file": self.folder / "key.pem",
            # weir must not count on the usual ones.
            "timezone": "Asia/Kolkata",
            "DateStyle": "SQL,DMY",
            "extra_float_digits": 0,
        }
        flags = [f"--{name}={value}" for name, value in settings.items()]
        return [self.program("postgres"), "-D", self.data, *flags]

    def connect(self, database):
        connection = pg8000.dbapi.connect(
            "admin",
            "127.0.0.1",
            database or "postgres",
            self.port,
            ssl_context=False,
            startup_params={"DateStyle": "ISO", "extra_float_digits": "3"},
        )
        connection.autocommit = True
        return connection

    def statements_to_add(self, name):
        return [
            f"CREATE USER {name} PASSWORD '{PASSWORD}'",
            f"CREATE DATABASE {name} OWNER {name}",
        ]


class MariaDB(Server):
    STOP = signal.SIGKILL
    SCHEME = "mariadb"
    PROGRAM = "/usr/sbin/mariadbd"

    def flags(self):
        return ["--no-defaults", f"--datadir={self.data}", f"--tmpdir={self.folder}"]

    def initialise(self):
        self.call("mkdir", self.data)
        scripts = sorted(Path("/usr/share").glob("m*/m*_system_tables.sql"))[:1]
        scripts += [path.with_name(path.stem + "_data.sql") for path in scripts]
        text = "CREATE DATABASE mysql;\nUSE mysql;\nSET @auth_root_socket=NULL;\n"
        subprocess.run(
            [self.PROGRAM, *self.flags(), "--bootstrap", "--innodb-log-file-size=16M"],
            input=(text + "".join(path.read_text() for path in scripts)).encode(),
            check=True,
            capture_output=True,
            **SERVER_USER,
        )

    def command(self, port):
        return [
            *[self.PROGRAM, *self.flags(), "--bind-address=127.0.0.1", f"--port={port}"],
            *[f"--socket={self.folder}/socket", "--innodb-flush-log-at-trx-commit=2"],
            *[f"--ssl-cert={self.folder}/cert.pem", f"--ssl-key={self.folder}/key.pem"],
            # weir must not count on the usual ones.
            *["--sql-mode=", "--default-time-zone=+05:30", "--max-allowed-packet=4M"],
            *self.more_flags(),
        ]

    def more_flags(self):
        return ["--innodb-log-file-size=16M", "--character-set-server=utf8mb4"]

    def connect(self, database):
        path = str(self.folder / "socket")
        return pymysql.connect(
            unix_socket=path, user="root", database=database, autocommit=True, ssl_disabled=True
        )

    def statements_to_add(self, name):
        return [
            f"CREATE DATABASE {name}",
            f"CREATE USER {name} IDENTIFIED BY '{PASSWORD}'",
            f"GRANT ALL ON {name}.* TO {name}",
        ]


class MySQL(MariaDB):
    SCHEME = "mysql"
    PROGRAM = os.environ.get("WEIR_MYSQLD")

    def initialise(self):
        self.call(self.PROGRAM, *self.flags(), "--initialize-insecure")

    def more_flags(self):
        return ["--mysqlx=off", "--skip-log-bin"]


SERVERS = {"postgres": Postgres, "mariadb": MariaDB} | ({"mysql": MySQL} if MySQL.PROGRAM else {})
KINDS = [*SERVERS, "sqlite"]
MYSQL_KINDS = [kind for kind in SERVERS if kind != "postgres"]


def only(*kinds):
    """Marks a test that takes `db` as one for these kinds."""
    return pytest.mark.parametrize("db", kinds, indirect=True)


def make_folder():
    """For the process that runs the session, before it starts its workers."""
    folder = tempfile.mkdtemp(prefix="weir-servers-")
    os.chmod(folder, 0o711)
    os.environ[FOLDER_VARIABLE] = folder


def stop_servers():
    folder = Path(os.environ[FOLDER_VARIABLE])
    for record in folder.glob("*/server.json"):
        Server(record.parent).stop()
    shutil.rmtree(folder)


@contextlib.contextmanager
def lease(kind, is_exclusive):
    """The running server. A test that restarts it waits until it has it to itself."""
    folder = Path(os.environ[FOLDER_VARIABLE])
    server = SERVERS[kind](folder / kind)
    with (folder / f"{kind}.turn").open("w") as turn, (folder / f"{kind}.use").open("w") as use:
        fcntl.flock(turn, fcntl.LOCK_EX)
        if not server.folder.exists():
            server.create()
        fcntl.flock(use, fcntl.LOCK_EX if is_exclusive else fcntl.LOCK_SH)
        fcntl.flock(turn, fcntl.LOCK_UN)
        yield server


class Database:
    """An empty database with a user of its own."""

    def __init__(self, kind, server, folder):
        self.kind, self.server = kind, server
        self.name = "w" + uuid.uuid4().hex[:12]
        self.path = folder / "test.db"
        self.is_mysql = kind in MYSQL_KINDS
        if not server:
            self.path.touch()
            self.login = {"url": f"jdbc:sqlite:{self.path}"}
            return
        with contextlib.closing(server.connect(None)) as connection:
            for statement in server.statements_to_add(self.name):
                connection.cursor().execute(statement)
        self.login = {"url": self.url(), "username": self.name, "password": PASSWORD}

    def url(self, host="127.0.0.1", port=None):
        return f"jdbc:{self.server.SCHEME}://{host}:{port or self.server.port}/{self.name}"

    def connect(self, as_admin=False):
        if not self.server:
            return sqlite3.connect(self.path, timeout=60, isolation_level=None)
        connection = self.server.connect(self.name)
        if self.is_mysql:
            connection.cursor().execute("SET sql_mode = 'ANSI_QUOTES,NO_BACKSLASH_ESCAPES'")
        elif not as_admin:
            connection.cursor().execute(f"SET ROLE {self.name}")
        return connection

    def sql(self, *statements, as_admin=False):
        """Runs them, and gives the rows of the last."""
        with contextlib.closing(self.connect(as_admin)) as connection:
            cursor = connection.cursor()
            for statement in statements:
                cursor.execute(statement)
            return [tuple(row) for row in cursor.fetchall()] if cursor.description else []

    def count(self, name):
        return self.sql(f"SELECT COUNT(*) FROM {name}")[0][0]

    def table(self, name, columns, options=()):
        """Declares to weir the table of that name."""
        pairs = {**self.login, "table-name": name, **dict(options)}
        quoted = {key: str(v).replace("'", "''") for key, v in pairs.items() if v is not None}
        return table(name, columns, "jdbc", quoted)


class Relay:
    """Stands between weir and a server. After passing on bytes that meet `is_cut`, or from the
    server `is_cut_from_server`, it hangs up without passing on the answer. Use it in a `with`."""

    def __init__(self, db, is_cut, is_cut_from_server=lambda _: False):
        self.port, self.cut_count = db.server.port, 0
        self.judges = is_cut, is_cut_from_server
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.login = {"url": db.url(port=self.listener.getsockname()[1]) + "?sslmode=disable"}
        threading.Thread(target=self.accept, daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.listener.shutdown(socket.SHUT_RDWR)
        self.listener.close()

    def accept(self):
        with contextlib.suppress(OSError):
            while True:
                client = self.listener.accept()[0]
                threading.Thread(target=self.serve, args=[client], daemon=True).start()

    def serve(self, client):
        server = socket.create_connection(("127.0.0.1", self.port))
        with client, server, contextlib.suppress(OSError):
            for end in client, server:
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while True:
                origin = select.select([client, server], [], [])[0][0]
                if not (data := origin.recv(65536)):
                    return
                (server if origin is client else client).sendall(data)
                if self.judges[origin is server](data):
                    self.cut_count += 1
                    select.select([server], [], [], 5)
                    return
