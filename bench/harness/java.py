"""Runs the hand-written Java programs in bench/peers/java."""

from functools import cache

from .paths import PEERS
from .process import Command, output_of

# Of the collectors, the serial one takes the least CPU time here.
FLAGS = ["-XX:+UseSerialGC", "-Xms256m", "-Xmn16m"]


@cache
def class_path() -> str:
    return output_of([PEERS / "install", "java"])


def version() -> str:
    class_path()
    return "Java " + output_of(["java", "--version"]).split()[1]


def command(program: str, *arguments: str) -> Command:
    return ["java", *FLAGS, "-cp", class_path(), program, *arguments]
