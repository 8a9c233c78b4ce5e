"""Seeds and runs the libFuzzer targets of tests/fuzz.

python3 -m fuzzing FUZZER SECONDS [TARGET...]   keeps corpora and failing inputs beside FUZZER
"""

import gzip
import json
import os
import re
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SQL_CASES = sorted((ROOT / "tests/conformance/sql").iterdir())
CLEANER_CASES = sorted((ROOT / "tests/conformance/cleaner").iterdir())


def sql_seeds():
    for case in SQL_CASES:
        script = re.sub(rb"(?m)^--.*\n", b"", (case / "job.sql").read_bytes())
        inputs = [f for f in sorted(case.iterdir()) if f.is_file() and f.name.encode() in script]
        yield [script, *(part for f in inputs for part in (f.name, f.read_bytes()[:1000]))]


def table_seeds(formats):
    pattern = rf"CREATE TABLE (\w+) [^;]*'path' = '([^']+)'[^;]*'format' = '{formats}'(';'|[^;])*;"
    for case in SQL_CASES:
        for table in re.finditer(pattern, (case / "job.sql").read_text()):
            if not (case / table[2]).is_file() or re.search(r"PROCTIME|METADATA", table[0]):
                continue
            script = table[0].replace(f"'{table[2]}'", "'in'") + f"SELECT * FROM {table[1]}"
            content = (case / table[2]).read_bytes()[:1000]
            yield [script, content]
            if case.name.startswith("format-"):
                yield [script, gzip.compress(content, mtime=0)]
                yield [script, content.decode(errors="replace").encode("utf-16")]


def cleaner_cases():
    """Each config, with its first records."""
    for case in CLEANER_CASES:
        if (case / "config.yml").exists() and (case / "input.txt").exists():
            lines = (case / "input.txt").read_bytes().splitlines()
            yield (case / "config.yml").read_text(), [line[:400] for line in lines[:6]]


def parameter_seeds(names):
    """Each value of these parameters, with the records of its case."""
    for config, records in cleaner_cases():
        for text in re.findall(rf"(?m)^[ -]*(?:{names}): *(\S.*)", config):
            if text[0] == "'":
                text = text[1:-1].replace("''", "'")
            yield [text.strip('"'), *records]


def grok_seeds():
    yield from parameter_seeds("grok_entry|entry|start|[A-Z_]+")
    for config, records in cleaner_cases():
        for name in re.findall(r"(?m)(?:- |entry: )([A-Z][A-Z0-9_]+)$", config):
            yield [f"%{{{name}}}", *records]
    for line in (ROOT / "src/clean/grok/patterns.txt").read_text().splitlines():
        if re.match(r"[A-Z]", line):
            yield [line.split(maxsplit=1)[1], "10.0.0.1 - GET /a?b=1", "2024-01-31 09:05:00 é"]


def expression_seeds():
    yield from parameter_seeds("expr|conditions|when")
    record = '{"a":"Zoë 12","b":2.5,"c":[1,{"d":null}],"e":true}'
    for name in re.findall(r'{"([\w.]+)", \d', (ROOT / "src/clean/eval/functions.c").read_text()):
        yield [f"{name}(b) + c[1].d", record]
    for name in re.findall(r'{"(\.\w+)", \d', (ROOT / "src/clean/eval/string.c").read_text()):
        yield from ([f"a{name}({arguments})", record] for arguments in ("", "'\\u00eb'", "1, b"))


def date_seeds():
    for pattern, *records in parameter_seeds("source|target"):
        for record in filter(lambda text: text.startswith(b'{"'), records[:2]):
            yield from ([pattern, text] for text in re.findall(rb':"([^"]+)"', record))
    for case in SQL_CASES:
        for pattern in re.findall(
            r"'([^'\n]*(?:yy|HH|MMM)[^'\n]*)'", (case / "job.sql").read_text()
        ):
            yield [pattern, "2024-01-31T09:05:00.123+01:00"]


def checkpoint_seeds():
    for job in sorted((ROOT / "tests/stored/format-1").iterdir()):
        stored = (job / "state/checkpoint-2").read_bytes()
        yield [job.name, stored[struct.unpack_from("<Q", stored, 16)[0] :]]


# By target: its seeds, each a list of parts, and the longest input.
TARGETS = {
    "sql": (sql_seeds, 6000),
    "csv": (lambda: table_seeds("csv"), 4000),
    "json": (lambda: table_seeds(r"[a-z-]*json"), 4000),
    "grok": (grok_seeds, 1500),
    "dates": (date_seeds, 200),
    "expression": (expression_seeds, 1500),
    "config": (lambda: ([config, *records] for config, records in cleaner_cases()), 4000),
    "checkpoint": (checkpoint_seeds, 40000),
}


def write_seeds(seeds, folder):
    """Returns a list of them. Unlike a folder's, its order is the same on every machine."""
    folder.mkdir(exist_ok=True)
    paths = []
    for number, parts in enumerate(seeds):
        encoded = (part.encode() if isinstance(part, str) else part for part in parts)
        paths.append(folder / str(number))
        paths[-1].write_bytes(b"\0".join(encoded))
    (folder / "list").write_text(",".join(map(str, paths)))
    return folder / "list"


def write_dictionary(target, path):
    """The words that the target's parser knows: the string literals of its source."""
    sources = {
        "sql": ["sql/*.c", "expr/functions/*.c", "plan/settings.c", "formats/*/*.c"],
        "expression": ["clean/eval/*.c", "clean/condition.c"],
        "config": ["clean/*.c", "clean/filters/*.c"],
    }
    files = [f for pattern in sources.get(target, []) for f in (ROOT / "src").glob(pattern)]
    words = {word for f in files for word in re.findall(r'"([\w.=<>|&!-]{2,40})"', f.read_text())}
    words |= {"2147483648", "9223372036854775807", "-9223372036854775808", "1e308", "9999-12-31"}
    path.write_text("".join(json.dumps(word) + "\n" for word in sorted(words)))


def fuzz(fuzzer, target, folder, *flags):
    """Returns how many inputs it tried. If one fails, raises with the report."""
    seeds, most_bytes = TARGETS[target]
    corpus = folder / target
    corpus.mkdir(parents=True, exist_ok=True)
    listed = write_seeds(seeds(), folder / f"{target}-seeds")
    write_dictionary(target, folder / f"{target}.dict")
    command = [fuzzer, f"--target={target}", corpus, f"-dict={folder}/{target}.dict", *flags]
    command += [f"-max_len={most_bytes}", f"-artifact_prefix={folder}/{target}-", "-reload=0"]
    command += [f"-seed_inputs=@{listed}"]
    with tempfile.TemporaryDirectory(dir="/dev/shm") as scratch:
        environment = {**os.environ, "TMPDIR": scratch, "TZ": "UTC"}
        done = subprocess.run(command, env=environment, capture_output=True)
    report = done.stderr.decode(errors="replace")
    assert done.returncode == 0, re.sub(r"(?m)^(#\d+\t|\tNEW_FUNC).*\n", "", report)
    return int(re.search(r"Done (\d+) runs", report)[1])


if __name__ == "__main__":
    program, seconds = Path(sys.argv[1]).resolve(), sys.argv[2]
    for name in sys.argv[3:] or TARGETS:
        limits = [f"-max_total_time={seconds}", "-timeout=60"]
        count = fuzz(program, name, program.parent / "corpora", *limits)
        print(f"{name}: no fault in {count:,} inputs", flush=True)
