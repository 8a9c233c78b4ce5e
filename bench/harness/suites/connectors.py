"""Kafka, databases and sockets, read and written. The server shares the cores and often bounds the
job, so the target is to be level with the peer."""

import socket
import threading
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from .. import duckdb, flink, tables, weir
from ..databases import DATABASES
from ..options import Options
from ..outcome import Outcome, count_rows, require_same_rows
from ..paths import PEERS
from ..process import THREADS, Command, measure_once, output_of
from ..report import Finding, speedup
from ..tables import CSV, EVENTS, declare
from . import kafka
from .matrix import FEW_ROWS, MANY_ROWS, WATERMARK, as_table, digest, printed

MESSAGES = 1_000_000
DATABASE_ROWS = 500_000

FILE = CSV.declared("events", WATERMARK)
ANSWER = digest(
    "SELECT id + few + shop + many + hot + COALESCE(maybe, 0) + SECOND(ts) + SECOND(stray_ts)"
    " + CAST(FLOOR(price) + FLOOR(score) AS BIGINT)"
    " + CHAR_LENGTH(name) + CHAR_LENGTH(city) + CHAR_LENGTH(url) AS x FROM t"
)


def write_script(folder: Path, text: str) -> Path:
    script = folder / "job.sql"
    script.write_text(text)
    return script


def once(engine: str, command: Command, folder: Path) -> Outcome:
    output = folder / "once.out"
    usage = measure_once(command, output)
    return Outcome(engine, usage.seconds, usage.peak_bytes, count_rows(output.read_bytes()))


def on_weir(options: Options, folder: Path, script: str) -> Outcome:
    return as_table(once("weir", weir.command(options, write_script(folder, script)), folder))


def topic_table(topic: str, message_format: str) -> str:
    options = {
        "connector": "kafka",
        "properties.bootstrap.servers": kafka.servers(),
        "properties.batch.size": "262144",
        "properties.linger.ms": "5",
        "topic": topic,
        "scan.startup.mode": "earliest-offset",
        "scan.bounded.mode": "latest-offset",
        "format": message_format,
    }
    return declare("t", EVENTS, ", ".join(f"'{key}' = '{value}'" for key, value in options.items()))


def through_kafka(message_format: str, rows: int, options: Options) -> list[Finding]:
    """Each engine reads what the other wrote, and must find what the file holds."""
    ours, theirs = (topic_table(topic, message_format) for topic in kafka.new_topics(2))
    load, read = "INSERT INTO t SELECT * FROM events;", printed(ANSWER)
    with tables.workspace(rows, CSV) as folder:

        def on_flink(script: str) -> Outcome:
            return as_table(
                flink.run_warm(flink.sql(write_script(folder, script), "batch"), folder)
            )

        expected = on_weir(options, folder, CSV.declared("t", WATERMARK) + read)
        writing = on_weir(options, folder, FILE + ours + load)
        flink_writing = flink_reading = None
        if "flink" in options.peers:
            pieces = CSV.in_pieces(folder).declared("events", WATERMARK)
            flink_writing = replace(on_flink(pieces + theirs + load), rows=expected.rows)
            flink_reading = on_flink(ours + read)
            require_same_rows(expected, flink_reading)
        reading = on_weir(options, folder, (theirs if flink_writing else ours) + read)
    require_same_rows(expected, reading)
    writing = replace(writing, rows=expected.rows)
    return [
        speedup(writing, "Flink", flink_writing, 1, f"write, {rows:,} rows"),
        speedup(reading, "Flink", flink_reading, 1, f"read, {rows:,} rows"),
    ]


def topic(message_format: str, options: Options) -> list[Finding]:
    """The first, smaller, round warms the broker and Flink."""
    through_kafka(message_format, options.scaled(MESSAGES // 10), options)
    return through_kafka(message_format, options.scaled(MESSAGES), options)


def database(name: str, options: Options) -> list[Finding]:
    """Databases.java runs both sides, and compares the results."""
    class_path = output_of([PEERS / "install", "jdbc"])
    rows = options.scaled(DATABASE_ROWS)
    with DATABASES[name]() as url:
        program: Command = ["Databases", options.weir, str(THREADS), str(rows), url]
        lines = output_of(["java", "-XX:+UseSerialGC", "-Xms1g", "-cp", class_path, *program])
    findings = []
    for job, ours, theirs in map(str.split, lines.splitlines()):
        by_weir = Outcome("weir", float(ours), 0, Counter({b"": rows}))
        by_java = replace(by_weir, engine="JDBC", seconds=float(theirs))
        findings.append(speedup(by_weir, "JDBC", by_java, 1, job))
    return findings


@contextmanager
def listening(serve: Callable[[socket.socket], object]) -> Iterator[int]:
    """Gives the port on which one connection is served."""
    with socket.create_server(("127.0.0.1", 0)) as listener:

        def accept() -> None:
            with suppress(OSError), listener.accept()[0] as connection:
                serve(connection)

        server = threading.Thread(target=accept, daemon=True)
        server.start()
        yield listener.getsockname()[1]
        server.join()


def socket_table(port: int) -> str:
    where = f"'connector' = 'socket', 'hostname' = '127.0.0.1', 'port' = '{port}'"
    return declare("t", EVENTS, f"{where}, 'format' = {CSV.format}")


def through_socket(rows: int, options: Options) -> list[Finding]:
    """DuckDB has no sockets, so cat stands between it and the server."""
    received = replace(CSV, path="received")
    with tables.workspace(rows, CSV) as folder:

        def send(connection: socket.socket) -> None:
            with (folder / CSV.path).open("rb") as file:
                connection.sendfile(file)

        def receive(connection: socket.socket) -> None:
            (folder / received.path).mkdir()
            with (folder / received.path / "all").open("wb") as file:
                while piece := connection.recv(1 << 20):
                    file.write(piece)

        def on_duckdb(shell: str, command: Command) -> Outcome:
            return once("DuckDB", ["bash", "-eo", "pipefail", "-c", shell, "-", *command], folder)

        with listening(send) as port:
            reading = on_weir(options, folder, socket_table(port) + printed(ANSWER))
        with listening(receive) as port:
            script = FILE + socket_table(port) + "INSERT INTO t SELECT * FROM events;"
            writing = on_weir(options, folder, script)
        writing = replace(writing, rows=received.take_digest(folder))

        duckdb_reading = duckdb_writing = None
        if "duckdb" in options.peers:
            with listening(send) as port:
                piped, output = replace(CSV, path="/dev/stdin").view("t", folder), folder / "tsv"
                shell = f'cat </dev/tcp/127.0.0.1/{port} | "$@"'
                duckdb_reading = on_duckdb(shell, duckdb.command(ANSWER, output, piped))
            duckdb_reading = as_table(
                replace(duckdb_reading, rows=duckdb.as_printed(output.read_bytes()))
            )
            with listening(receive) as port:
                copy = CSV.view("t", folder) + "COPY t TO '/dev/stdout' (HEADER false);"
                shell = f'"$@" | cat >/dev/tcp/127.0.0.1/{port}'
                duckdb_writing = on_duckdb(shell, duckdb.command("SELECT 1", output, copy))
            duckdb_writing = replace(duckdb_writing, rows=received.take_digest(folder))
            require_same_rows(reading, duckdb_reading)
            require_same_rows(writing, duckdb_writing)
    return [
        speedup(reading, "DuckDB", duckdb_reading, 1, f"read, {rows:,} rows"),
        speedup(writing, "DuckDB", duckdb_writing, 1, f"write, {rows:,} rows"),
    ]


def sockets(options: Options) -> list[Finding]:
    return through_socket(FEW_ROWS, options) + through_socket(options.scaled(MANY_ROWS), options)


CASES: dict[str, Callable[[Options], list[Finding]]] = {
    "socket": sockets,
    **{name: partial(database, name) for name in DATABASES},
    **{f"kafka-{name}": partial(topic, name) for name in ("json", "avro")},
}
