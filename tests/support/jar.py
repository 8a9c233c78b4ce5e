"""Compiles the programs in tests/java against the jar, and runs them."""

import json
import os
import shutil
import subprocess
from functools import cache
from pathlib import Path

from cleaning import filtered
from conftest import PROGRAM, ROOT, TIMEOUT_SECONDS

JAR = PROGRAM.with_name("weir.jar")
SOURCES = ROOT / "tests" / "java"
QUICK = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData"]


@cache
def peer(name):
    """The class path of one in bench/peers."""
    return subprocess.check_output([ROOT / "bench/peers/install", name], text=True).strip()


def class_path(*entries):
    return os.pathsep.join(map(str, entries))


def javac(folder, sources, *entries):
    flags = [f"-J{flag}" for flag in QUICK] + ["-Xlint:all,-path", "-Werror", "-proc:none"]
    path = class_path(JAR, *entries)
    subprocess.run(
        ["javac", *flags, "-encoding", "UTF-8", "-cp", path, "-d", folder, *sources], check=True
    )
    return Path(folder)


def java(folder, entries, *words, **environment):
    """The JVM checks each use of JNI, and says what is wrong on standard output."""
    done = subprocess.run(
        ["java", *QUICK, "-Xcheck:jni", "-cp", class_path(*entries), *words],
        cwd=folder,
        capture_output=True,
        errors="replace",
        timeout=3 * TIMEOUT_SECONDS,
        env={**os.environ, "TZ": "UTC", **environment},
    )
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-6000:]
    assert "JNI" not in done.stdout and "native method" not in done.stdout, done.stdout
    return done


def deepest_cases():
    """Configs and lines that take each of the Cleaner's recursions to its limit, by name."""

    def grok(entry, **patterns):
        return {"decoder": {"type": "grok", "grok_entry": entry, "grok_patterns": patterns}}

    objects, arrays = '{"a":' * 512 + "1" + "}" * 512, '{"a":' + "[" * 511 + "]" * 511 + "}"
    number, text = '{"a":1}', '{"a":"ab"}'
    chain = {f"P{n}": f"(?:%{{P{n + 1}}}|c)?d?" for n in range(97)}
    cases = {
        "records": (filtered("convert", fields={"a": "string"}), [objects, arrays, "[" * 9999]),
        "values": (filtered("add", fields={"b": json.loads("[" * 95 + "]" * 95)}), [objects]),
        "brackets": (filtered("eval", field="b", expr="(" * 198 + "a" + ")" * 198), [number]),
        "calls": (filtered("eval", field="b", expr="Number(" * 98 + "a" + ")" * 98), [number]),
        "sums": (filtered("eval", field="b", expr="a" + "+a" * 990), [number, text]),
        "methods": (filtered("eval", field="b", expr="a" + ".trim()" * 495), [text]),
        "condition": (
            filtered("bool", conditions="a = 2 or a = 1 and (" * 198 + "a = 1" + ")" * 198),
            [number],
        ),
        "regex": (
            filtered("replaceall", field="a", repl="-", regex="(?:c|" * 198 + "a" + ")+" * 198),
            [text],
        ),
        "sets": (
            filtered("replaceall", field="a", repl="-", regex="[^b&&" * 60 + "a" + "]" * 60),
            [text],
        ),
        "groups": (grok("(?<x>" + "(?:c|d?" * 197 + "a" + ")?" * 197 + ")b"), ["ab", "x"]),
        "repeats": (
            grok("(?<x>" + "(?:c|d?" * 198 + "a" + (")" + "{0,1}" * 8) * 198 + ")b"),
            ["ab", "x"],
        ),
        "looks": (grok("(?<x>" + "(?=a" * 197 + ")" * 197 + "a)"), ["a" * 200, "x"]),
        "grok-sets": (grok("(?<x>" + "[^b&&" * 97 + "a" + "]" * 97 + ")"), ["ab", "b"]),
        "patterns": (grok("%{P0:x}b", **chain, P97="a"), ["ab", "x"]),
        "fields": (grok("%{WORD:" + "[a]" * 100 + "}"), ["ab"]),
    }
    return {name: (json.dumps(config), "\n".join(lines)) for name, (config, lines) in cases.items()}


def plugins_jar(folder):
    classes = javac(folder / "plugin-classes", [SOURCES / "plugins" / "Shop.java"])
    return Path(shutil.make_archive(folder / "plugins", "zip", classes)).rename(
        folder / "plugins.jar"
    )
