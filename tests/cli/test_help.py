"""The help, the manual page and the completions, which one table gives."""

import re
import shlex
import subprocess

import pytest
from conftest import PROGRAM
from keyboard import Terminal

COMPLETIONS = PROGRAM.parent / "completions"


def commands(weir):
    listed = weir.call("--help").stdout.split("Example:")[0]
    return [name for name in re.findall(r"^  ([a-z]+) ", listed, re.M) if name != "help"]


def test_all_help_fits_a_screen_and_shows_an_example(weir):
    assert {"run", "clean", "options"} <= set(commands(weir))
    for name in ["", *commands(weir)]:
        result = weir.call(*name.split(), "--help")
        # One line is left for the prompt.
        assert len(result.lines) < 24 and max(map(len, result.lines)) <= 80, name
        assert f"weir {name}" in result.stdout.split("Example:")[1]


def test_help_takes_a_command(weir):
    assert weir.call("help", "clean").stdout == weir.call("clean", "-h").stdout
    assert "did you mean 'clean'?" in weir.call("help", "claen").stderr


@pytest.mark.parametrize("flag", ["--trace", "--connect", "-ox"])
def test_the_flag_of_another_command_is_refused(weir, flag):
    result = weir.run("SELECT 1;", flag)
    assert result.status == 2 and "is not a flag of 'weir run'" in result.stderr


def flags(weir, command):
    return re.findall(r"^  (?:-\w, )?(--[a-z-]+)", weir.call(command, "--help").stdout, re.M)


def output_of(weir, *command):
    environment = {"PATH": f"{weir.program.parent}:/usr/bin:/bin", "HOME": str(weir.folder)}
    done = subprocess.run(command, cwd=weir.folder, env=environment, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def test_the_manual_page_renders_cleanly_and_has_every_flag(weir):
    page = output_of(weir, "groff", "-man", "-ww", "-Tascii", "-P-cbou", PROGRAM.parent / "weir.1")
    for command in commands(weir):
        section = page.split(f"\n   weir {command}")[1].split("Example:")[0]
        assert re.findall(r"^ {7}(?:-\w, )?(--[a-z-]+)(?: |$)", section, re.M) == flags(
            weir, command
        )


def offered_by_bash(weir, line):
    words = shlex.join(line.split(" "))
    script = f"""source {COMPLETIONS}/weir; compopt() {{ :; }}
                 COMP_WORDS=({words}); COMP_CWORD={line.count(" ")}
                 _weir weir "${{COMP_WORDS[-1]}}" "${{COMP_WORDS[-2]}}"
                 echo "${{COMPREPLY[@]}}" """
    return output_of(weir, "bash", "-c", script).split()


def offered_by_fish(weir, line):
    script = f"source {COMPLETIONS}/weir.fish; complete -C '{line}'"
    return [row.split("\t")[0] for row in output_of(weir, "fish", "-Nc", script).splitlines()]


@pytest.mark.parametrize("offered", [offered_by_bash, offered_by_fish])
def test_completion(weir, offered):
    assert offered(weir, "weir cl") == ["clean"]
    assert offered(weir, "weir run --thr") == ["--threads"]
    assert sorted(offered(weir, "weir test --")) == sorted([*flags(weir, "test"), "--help"])
    assert offered(weir, "weir run --set weir.rejects.pa") == ["weir.rejects.path="]


def test_completion_in_zsh(weir):
    weir.write("hot-items.sql", "")
    weir.write(
        ".zshrc", f"fpath=({COMPLETIONS} $fpath); autoload compinit; compinit -u; PS1='ready '"
    )
    with Terminal(weir, "zsh", "-d", HOME=str(weir.folder)) as zsh:
        zsh.expect("ready ")
        zsh.type("weir ru\t--thr\t2 --set weir.rejects.pa\tx hot\t\x01echo :\x05:done\n")
        zsh.expect(":weir run --threads=2 --set weir.rejects.path=x hot-items.sql:done")


def test_the_help_of_help_is_the_overview(weir):
    result = weir.call("help", "--help")
    assert result.status == 0 and result.stdout == weir.call("--help").stdout


def test_a_first_try_is_pointed_the_right_way(weir):
    assert "try 'weir run job.sql'" in weir.call("job.sql").stderr
    assert "'weir help sql' lists them" in weir.call("sql", "job.sql").stderr
    assert weir.call("version").stdout.startswith("weir ")
