"""The commands of the docs that build, benchmark or test, and how `make test-manual` tries each."""

import functools
import re
import sys
from dataclasses import dataclass

from conftest import ROOT
from reader import PAGES, blocks_of, inline_code_of

sys.path.append(str(ROOT / "bench"))
from harness.suites import SUITES  # noqa: E402

ARE_THE_TESTS = ["make test", "make test-manual"]
PASSED = r"\d+ passed"
INLINE = re.compile(r"(make|cmake|mvn|bench/run|tools/[\w-]+)( |$)")


@dataclass
class Trial:
    """A line for bash in the checkout, where {} is the command as the docs have it, and $SCRATCH
    an empty folder. It must end well, and print a match of `shows`."""

    line: str
    shows: str


TRIALS = {
    "tools/install-deps build": Trial("{} && pkg-config --modversion libpcre2-8", r"10\.\d+"),
    "make": Trial("{} && build/weir --version", r"weir \d"),
    "make demo": Trial("{}", r"views\]:\n(\+I\[2017-\S+, \d+, \d+, \d+\]\n){20}"),
    "make demo-kafka": Trial("{}", r'(\{"minute":.*,"requests":\d+,.*\}\n){10}'),
    "make install": Trial(
        "{} DESTDIR=$SCRATCH && $SCRATCH/usr/local/bin/weir --version", r"weir \d"
    ),
    "make package": Trial("{}", r"packages/weir_\S+\.deb generated(.*\n)*.*\.tar\.gz generated"),
    "make jar": Trial("{} && jar tf build/weir.jar", r"libweir-jni\.so"),
    "mvn --file bindings/java install": Trial(
        "make jar && {} -q -Dmaven.repo.local=$SCRATCH && ls $SCRATCH/weir/weir/*",
        r"weir-[\d.]+\.jar",
    ),
    "make test-crashes": Trial("{} WEIR_KILLS=1 WEIR_EVERY_FAULT=", PASSED),
    "make test-kafka-crashes": Trial("{} WEIR_KAFKA_KILLS=6", PASSED),
    "make test-group-crashes": Trial("{} WEIR_GROUP_DISTURBANCES=5 WEIR_GROUP_ROUNDS=1", PASSED),
    "make test-queries": Trial("{} COUNT=100", r"\d+ streamed"),
    "make test-jar-hosts": Trial("{} PYTEST_ADDOPTS='-k test_flink'", PASSED),
    "make test-hdfs": Trial("{} PYTEST_ADDOPTS='-k \"hdfs and not kill\"'", PASSED),
    "make test-soak": Trial("{} WEIR_SOAK_SECONDS=120", PASSED),
    "make test-growth": Trial("{} PYTEST_ADDOPTS='-k join'", PASSED),
    "make fuzz": Trial("{} SECONDS=1", r"csv: no fault in [\d,]+ inputs"),
    "bench/run --help": Trial("{}", "suites and their cases"),
    "tools/flink-oracle": Trial(
        "cp -r tests/conformance/sql/join-inner $SCRATCH && rm $SCRATCH/*/expected.txt"
        " && {} $SCRATCH/join-inner"
        " && diff -s {tests/conformance/sql,$SCRATCH}/join-inner/expected.txt",
        "are identical",
    ),
    "tools/cookbook CHECKOUT": Trial(
        "make && mkdir -p $SCRATCH/a/b"
        " && printf '```sql\\nCREATE TABLE t (n INT) WITH ();\\nSELECT n FROM t;\\n```'"
        " > $SCRATCH/a/b/c.md && tools/cookbook $SCRATCH",
        "1 of 1 recipes run",
    ),
}


@functools.cache
def commands_of_the_docs():
    found = []
    for page in PAGES:
        shell = "".join(text for language, text in blocks_of(page.read_text()) if language == "sh")
        found += [line.partition("#")[0].strip() for line in shell.splitlines()]
        found += filter(INLINE.match, inline_code_of(page))
    return sorted(set(found) - {""})


def trial_of(command):
    """None for a command that nothing tries."""
    if command in TRIALS:
        return TRIALS[command]
    if left_out := re.fullmatch(r"cmake (?:-B build )?(-DWEIR_\w+=OFF)", command):
        return Trial(
            f"cmake -B build/less -U 'WEIR_*' -DCMAKE_BUILD_TYPE=Dev {left_out[1]}"
            " && cmake --build build/less --parallel $(nproc)"
            " && build/less/weir sql -e 'SELECT 6 * 7 AS n'",
            r'\{"n":42\}',
        )
    if re.match(r"bench/run( |$)", command):
        named = {word for other in commands_of_the_docs() for word in other.split()}
        untried = [suite for suite in SUITES if suite not in named]
        line = command.replace("[SUITE...]", " ".join(untried or ["startup"]))
        if line.split()[1:] and line.split()[1] in SUITES:
            # Their rarest matches need more rows.
            scale = 0.02 if line.split()[1] in ("api", "nexmark") else 0.001
            return Trial(f"{line} --scale {scale}", r"\| not (judged|measured) \|")
    return None
