"""Follows a page of the docs as its reader would, in a scratch folder.

A page may have a companion of the same name in tests/docs, which is played first. It makes the
files and tables that the page takes for granted, and holds whole what the page shows a piece of.

A block is played by its language, and "..." in it stands for any text:

- One whose first line is a comment with a file's name is saved as that file.
- `console`: the lines that start with "$ " run on a terminal, and must print the lines below them.
- `sql` statements run after the page's tables.sql. A table that is only declared is read.
- `sh` is for builds and benchmarks, which take minutes: see long_commands.py.
- One with no language is a grammar or a layout, and is not played.
- Any other is a piece of the companion, or of a program that is built and tested elsewhere.
"""

import contextlib
import functools
import json
import os
import pty
import re
import subprocess
import termios
import textwrap
from pathlib import Path

import pytest
from conftest import PROGRAM, ROOT, TIMEOUT_SECONDS
from processes import Running

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^ *```(\w*)\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)
FILE_NAME = re.compile(r"(?:--|#|//|/\*) ([\w./-]+\.\w+)(?: \*/)?\n")
ENDLESS = re.compile(r"'(kafka|upsert-kafka|socket|source\.follow)'")
# What an example would reach outside its folder, and which of that is the test's own.
PLACES = [
    re.compile(r"""(?:servers|[.']url|hostname|endpoint)'? *[=:] *['"]?([^\s'"]+)"""),
    re.compile(r"""\bpath['"]? *[=:] *['"]?(/[^\s'"]*)"""),
    re.compile(r"\b((?:s3|hdfs|webhdfs)://[^\s']+)"),
]
OWN_PLACE = re.compile(r"(.+(//|:-))?127\.0\.0\.1:\d+.*|jdbc:sqlite:\w.*|\$\{\w+\}")


def blocks_of(text):
    return [(language, textwrap.dedent(body)) for language, body in BLOCK.findall(text)]


def inline_code_of(page):
    spans = re.findall(r"`([^`]+)`", BLOCK.sub("", page.read_text()))
    return [" ".join(span.split()) for span in spans]


def companion_of(page):
    path = ROOT / "tests/docs" / page.name
    return path.read_text() if path.exists() else ""


def squeeze(text):
    return re.sub(r"\s+", "", text)


def pattern_of(text):
    return re.compile(".*?".join(map(re.escape, text.split("..."))), re.DOTALL)


@functools.cache
def program_texts():
    folders = ["examples", "tests/api", "tests/java", "tests/unit"]
    paths = [path for folder in folders for path in (ROOT / folder).rglob("*.*")]
    sources = [path for path in paths if path.suffix in (".c", ".java", ".sql", ".yml")]
    return [squeeze(path.read_text()) for path in sources]


def plain(screen):
    """What stays to be seen of a terminal's output."""
    lines = re.sub(r"\x1b\[[0-9;?]*[a-zA-Z]", "", screen).replace("\r\n", "\n").split("\n")
    return "\n".join(line.rpartition("\r")[2].rstrip() for line in lines)


class Reader:
    """`rows` has what each table that was only declared gave, and `notices` what weir said while
    the other statements ran."""

    def __init__(self, weir):
        self.weir, self.folder = weir, weir.folder
        self.rows, self.notices = {}, ""
        for name in ["examples", "include", "bench"]:
            subprocess.run(["cp", "-r", ROOT / name, self.folder], check=True)
        (self.folder / "build").symlink_to(PROGRAM.parent)
        weir.write(
            "weir.pc",
            f"Name: weir\nDescription:\nVersion: 0\nCflags: -I{ROOT}/include\n"
            f"Libs: -L{PROGRAM.parent} -Wl,-rpath,{PROGRAM.parent} -lweir\n",
        )
        self.variables = {
            "PATH": f"{PROGRAM.parent}:{os.environ['PATH']}",
            "PKG_CONFIG_PATH": str(self.folder),
            "XDG_STATE_HOME": str(self.folder),
            "TZ": "UTC",
            "TERM": "dumb",
        }

    def type_in(self, command):
        screen, terminal = pty.openpty()
        termios.tcsetwinsize(terminal, (24, 120))
        with subprocess.Popen(
            ["timeout", str(TIMEOUT_SECONDS), "bash", "-c", command],
            cwd=self.folder,
            env=os.environ | self.variables,
            stdin=subprocess.DEVNULL,
            stdout=terminal,
            stderr=terminal,
        ) as shell:
            os.close(terminal)
            shown = b""
            with contextlib.suppress(OSError):  # how a terminal says that it was closed
                while more := os.read(screen, 65536):
                    shown += more
        os.close(screen)
        return shell.returncode, plain(shown.decode())

    def play_console(self, text):
        steps = re.findall(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", text, re.MULTILINE)
        assert steps, text
        for command, expected in steps:
            status, shown = self.type_in(command)
            ends_well = status == 0 or (expected and status <= 3)
            if not ends_well or not pattern_of(expected).fullmatch(shown):
                pytest.fail(f"$ {command}\n{shown}(exit status {status})")

    def read_table(self, script, name):
        with Running(self.weir, f"{script}TABLE {name};", job="example.sql") as job:
            if ENDLESS.search(script):
                job.until(lambda: job.lines)
                job.stop()
            assert job.process.wait(TIMEOUT_SECONDS) == 0, script + job.stderr
        self.rows[name] = [json.loads(line) for line in job.lines]

    def play_sql(self, text):
        tables = self.folder / "tables.sql"
        script = (tables.read_text() if tables.exists() else "") + text
        declared = re.findall(r"CREATE TABLE (\w+)", text)
        if declared and not re.search(r"\b(SELECT|INSERT|SHOW|DESCRIBE)\b", text):
            for name in declared:
                self.read_table(script, name)
            return
        self.weir.write("example.sql", script)
        result = self.weir.call("run", "example.sql")
        assert result.status == 0, text + result.stderr
        self.notices += result.stderr

    def save(self, language, text):
        named = FILE_NAME.match(text)
        self.weir.write(named[1], text[named.end() :] if language == "text" else text)

    def step_for(self, language, text):
        """None for a block that does not run."""
        if FILE_NAME.match(text):
            return functools.partial(self.save, language)
        if language == "sql" and text.rstrip().endswith(";") and "..." not in text:
            return self.play_sql
        return self.play_console if language == "console" else None

    def is_own(self, place):
        if place.startswith("s3://"):
            return "AWS_ENDPOINT_URL_S3" in self.variables
        return OWN_PLACE.fullmatch(place)

    def play(self, page, stand_ins=None):
        """Nothing runs unless the stand-ins leave no place in the examples but the test's own."""
        whole = companion_of(page) + page.read_text()
        steps = []
        for language, text in blocks_of(whole):
            if step := self.step_for(language, text):
                for shown, stand_in in (stand_ins or {}).items():
                    text = text.replace(shown, stand_in)
                places = [place for pattern in PLACES for place in pattern.findall(text)]
                foreign = [place for place in places if not self.is_own(place)]
                assert not foreign, f"{page.name} needs a test with stand-ins for {foreign}"
                steps.append((step, text))
            elif language not in ("", "sh"):
                check_piece(page, text)
        check_all_is_played(whole)
        for step, text in steps:
            step(text)


def check_piece(page, text):
    piece = pattern_of(squeeze(text))
    if not any(piece.search(whole) for whole in [squeeze(companion_of(page)), *program_texts()]):
        pytest.fail(f"nothing that runs has:\n{text}")


def check_all_is_played(whole):
    bodies = [body for _, body in blocks_of(whole)]
    saved = [named[1] for body in bodies if (named := FILE_NAME.match(body))]
    used = " ".join(FILE_NAME.sub("", body, 1) for body in bodies) + " tables.sql"
    unused = [name for name in saved if Path(name).parts[0] not in used]
    assert not unused, f"nothing uses {unused}"
    indented = re.findall(r"\n\n {4}(\S.*)", BLOCK.sub("code", whole))
    assert not indented, f"code outside a fenced block: {indented}"
