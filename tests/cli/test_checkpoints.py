"""Living with state: resuming, editing the job, savepoints, damage and expiry."""

import json
import random
import re
import shutil
import signal
import time
from collections import Counter
from pathlib import Path

import pytest
from processes import wait_until
from tables import files, values

STATE = ["--checkpoint-dir", "state"]
ROCKSDB = ["--set", "state.backend.type=rocksdb"]
COLUMNS = """k BIGINT, n BIGINT, seconds BIGINT,
             ts AS TO_TIMESTAMP_LTZ(seconds, 0), WATERMARK FOR ts AS ts"""
TUMBLE = "TABLE(TUMBLE(TABLE v, DESCRIPTOR(ts), INTERVAL '1' HOUR))"
WINDOWS = {
    "tumble": TUMBLE,
    "hop": "TABLE(HOP(TABLE v, DESCRIPTOR(ts), INTERVAL '2' SECOND, INTERVAL '1' HOUR))",
    "cumulate": "TABLE(CUMULATE(TABLE v, DESCRIPTOR(ts), INTERVAL '2' SECOND, INTERVAL '1' HOUR))",
    "session": "TABLE(SESSION(TABLE v PARTITION BY k, DESCRIPTOR(ts), INTERVAL '1' HOUR))",
}
SIX_ROWS = "".join(f"1,{10**i},{i}\n" for i in range(6))


def job(calls="SUM(n)", condition="TRUE", window=TUMBLE, path="t.csv", options=()):
    grouping = f"{window} GROUP BY window_start, window_end, k" if window else "v GROUP BY k"
    return f"""SET 'execution.runtime-mode' = 'streaming';
        {files("t", COLUMNS, path, options=options)}
        CREATE VIEW v AS SELECT * FROM t WHERE {condition};
        SELECT k, {calls} FROM {grouping};"""


def after_rows(count):
    return ["--set", "weir.step.size=1b", "--set", f"weir.step.limit={count}"]


def stop_halfway(weir, script, *flags):
    weir.write("t.csv", SIX_ROWS)
    result = weir.run(script, *STATE, *after_rows(3), *flags)
    assert result.status == 0, result.stderr
    return result


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def checkpoints(weir):
    paths = (weir.folder / "state").glob("checkpoint-*")
    return sorted(paths, key=lambda path: int(path.name.split("-")[1]))


def send(process, text):
    process.stdin.write(text.encode())
    process.stdin.flush()


def receive(process):
    return tuple(json.loads(process.stdout.readline()).values())


# ---- Resuming ----


def test_a_stop_leaves_windows_open_and_the_next_start_closes_them(weir):
    assert stop_halfway(weir, job()).rows == []
    result = weir.run(job(), *STATE)
    assert values(result) == [(1, 111111)]
    assert "resuming from state/checkpoint-2" in result.stderr


@pytest.mark.threads
@pytest.mark.parametrize("mode", ["streaming", "batch"])
def test_threads_and_backend_may_change_between_runs(weir, mode):
    r = random.Random(mode)
    rows = [(r.randrange(60_000), r.randrange(100)) for _ in range(150_000)]
    weir.write("t.csv", "".join(f"{k},{n},1\n" for k, n in rows))
    tight = ["--set", "weir.memory.budget=12mb", *ROCKSDB]
    usual = ["--set", "weir.step.size=40kb", "--set", "weir.step.chunk-size=8kb"]
    usual += [
        "--set",
        f"execution.runtime-mode={mode}",
        "--set",
        "execution.checkpointing.interval=1ms",
    ]
    script = job("SUM(n), COUNT(DISTINCT n)")
    for flags in (["--threads", "1"], [*tight, "--threads", "2"], ["--threads", "4"]):
        result = weir.run(script, *STATE, *usual, *flags, "--set", "weir.step.limit=8")
        assert (result.status, result.rows) == (0, []), result.stderr
    totals, distinct = Counter(), Counter(k for k, _ in set(rows))
    for k, n in rows:
        totals[k] += n
    result = weir.run(script, *STATE, *usual, *tight, "--threads", "2")
    assert sorted(values(result)) == sorted((k, totals[k], distinct[k]) for k in totals)


def test_the_memory_backend_keeps_nothing(weir):
    stop_halfway(weir, job(), "--set", "state.backend.type=memory")
    assert not (weir.folder / "state").exists()


def test_a_job_that_only_prints_starts_afresh(weir):
    weir.write("in/t.csv", SIX_ROWS)
    script = job(window=None, path="in", options={"source.monitor-interval": "1 s"})
    for _ in range(2):
        assert values(weir.run(script, *after_rows(1))) == [("+I", 1, 1)]
    assert not (weir.folder / "job.state").exists()


def copying_job(options=()):
    tables = files("t", "n INT", "in", options=options) + files("o", "n INT", "out")
    return tables + "INSERT INTO o SELECT * FROM t;"


def written(weir):
    parts = (weir.folder / "out").glob("part-*")
    return sorted(int(line) for part in parts for line in part.read_text().split())


def test_an_unbounded_job_with_a_durable_sink_checkpoints_unasked(weir):
    script = copying_job({"source.monitor-interval": "1 s"})
    weir.write("in/a.csv", "1\n2\n3\n")
    for count in (1, 2, 3):
        assert weir.run(script, *after_rows(1)).status == 0
        assert written(weir) == [1, 2, 3][:count]
    assert (weir.folder / "job.state").stat().st_mode & 0o077 == 0


def test_a_finished_job_runs_again_only_on_other_input_or_when_told(weir):
    weir.write("in/a.csv", "1\n")
    weir.run(copying_job(), *STATE)
    assert "nothing to do" in weir.run(copying_job(), *STATE).stderr
    assert written(weir) == [1]
    weir.run(copying_job(), *STATE, "--fresh")
    assert written(weir) == [1, 1]
    weir.write("in/a.csv", "22\n")
    weir.run(copying_job(), *STATE)
    assert written(weir) == [1, 1, 22]


def test_a_finished_job_does_not_take_its_own_output_for_new_input(weir):
    weir.write("t/a.csv", "1\n")
    table = (
        "CREATE TABLE t (n INT) WITH ('connector' = 'filesystem', 'path' = 't', 'format' = 'csv');"
    )
    for _ in range(2):
        weir.run(table + "INSERT INTO t SELECT n + 1 FROM t;", *STATE)
    assert weir.run(table + "SELECT n FROM t ORDER BY n;").rows == [{"n": 1}, {"n": 2}]


def test_an_interval_alone_gives_checkpoints_that_last_until_the_end(weir):
    weir.write("in/a.csv", "1\n2\n")
    script = "SET 'execution.checkpointing.interval' = '1 s';" + copying_job()
    weir.run(script, *after_rows(1))
    assert (weir.folder / "job.state").exists() and written(weir) == []
    assert weir.run(script).status == 0
    assert not (weir.folder / "job.state").exists() and written(weir) == [1, 2]


def test_an_earlier_statement_is_not_run_twice(weir):
    weir.write("in/a.csv", "1\n2\n")
    script = copying_job({"source.monitor-interval": "1 s"})
    script = script.replace("INSERT", "INSERT INTO o VALUES (9); INSERT")
    for _ in range(2):
        weir.run(script, *after_rows(1))
    assert written(weir) == [1, 2, 9]


def test_a_second_copy_is_kept_out(weir):
    with weir.start(job(window=None, path="-"), *STATE) as first:
        send(first, "1,1,1\n")
        receive(first)
        second = weir.call("run", "job.sql", *STATE)
        first.terminate()
    assert second.status == 2 and "another copy" in second.stderr


def test_drain_closes_windows_and_resuming_then_needs_consent(weir):
    assert values(stop_halfway(weir, job(), "--drain")) == [(1, 111)]
    refused = weir.run(job(), *STATE)
    assert refused.status == 2 and "drained" in refused.stderr
    assert values(weir.run(job(), *STATE, "--keep-state")) == [(1, 111000)]


def test_running_totals_outlive_a_drain(weir):
    stop_halfway(weir, job(window=None), "--drain")
    result = weir.run(job(window=None), *STATE, "--keep-state")
    assert values(result) == [("-U", 1, 111), ("+U", 1, 111111)]


# ---- Editing the job ----


@pytest.mark.parametrize(
    ("edited", "named"),
    [
        (job(condition="n > 5"), "n > 5"),
        (job(calls="SUM(n), MAX(n)"), "MAX(n)"),
        (job(window=TUMBLE.replace("'1' HOUR", "'2' HOUR")), "size 2 h"),
        (job(options={"csv.null-literal": "x"}), "csv.null-literal"),
        (job().replace("'streaming'", "'batch'"), "mode: batch"),
    ],
    ids=["filter", "aggregate", "window", "source", "mode"],
)
def test_an_edit_is_refused_by_name_and_the_checkpoint_is_untouched(weir, edited, named):
    stop_halfway(weir, job())
    before = contents(weir.folder / "state")
    for command, flags in [("run", STATE), ("check", ["--from", "state"])]:
        result = weir.run(edited, *flags, command=command)
        assert (result.status, result.stdout) == (2, "")
        assert named in result.stderr and "--keep-state" in result.stderr
    assert contents(weir.folder / "state") == before


def test_an_edit_downstream_of_all_state_needs_no_flag(weir):
    stop_halfway(weir, job())
    assert values(weir.run("-- now doubled\n" + job("2 * SUM(n)"), *STATE)) == [(1, 222222)]


def test_keep_state_carries_over_a_changed_filter(weir):
    stop_halfway(weir, job())
    result = weir.run(job(condition="n <> 1000"), *STATE, "--keep-state")
    assert values(result) == [(1, 110111)]


@pytest.mark.parametrize("window", [*WINDOWS.values(), None], ids=[*WINDOWS, "plain"])
def test_keep_state_carries_over_aggregates_beside_added_ones(weir, window):
    stop_halfway(weir, job("MAX(n), COUNT(DISTINCT n), SUM(n)", window=window))
    edited = job("MIN(n), SUM(n), COUNT(*), COUNT(DISTINCT n)", window=window)
    result = weir.run(edited, *STATE, "--keep-state")
    assert (1, 1000, 111111, 6, 6) in [row[-5:] for row in values(result)]
    assert "MIN(n) of BIGINT counts only new rows" in result.stderr


def test_state_that_does_not_fit_starts_empty(weir):
    stop_halfway(weir, job())
    result = weir.run(job(window=TUMBLE.replace("'1'", "'2'")), *STATE, "--keep-state")
    assert values(result) == [(1, 111000)] and "starts empty" in result.stderr


def test_operators_joined_by_a_changelog_are_kept_together_or_not_at_all(weir):
    def two_levels(outer):
        return job(window=None).replace(
            "SELECT k, SUM(n) FROM v GROUP BY k",
            f"SELECT {outer} FROM (SELECT k, SUM(n) AS n FROM v GROUP BY k)",
        )

    stop_halfway(weir, two_levels("SUM(n)"))
    result = weir.run(two_levels("SUM(n), AVG(n)"), *STATE, "--keep-state")
    assert values(result) == [("+I", 111000, 111000)]


def test_fresh_starts_again(weir):
    stop_halfway(weir, job())
    assert values(weir.run(job("COUNT(*)"), *STATE, "--fresh")) == [(1, 6)]


def test_check_previews_what_would_survive(weir):
    stop_halfway(weir, job())
    result = weir.run(job(condition="n > 0"), "--from", "state", "--keep-state", command="check")
    assert result.status == 0
    assert re.search(r"source t .* is unchanged", result.stderr)
    assert re.search(r"window aggregate .* has changed, but its state fits", result.stderr)


# ---- Savepoints and retention ----


def test_a_savepoint_outlives_later_checkpoints(weir):
    script = job(window=None, path="-")
    with weir.start(script, *STATE, "--set", "execution.checkpointing.interval=1ms") as process:
        send(process, "1,5,1\n")
        receive(process)
        process.send_signal(signal.SIGUSR1)
        savepoint = process.stderr.readline().split()[-1].decode()
        send(process, "1,100,1\n")
        receive(process)
        process.terminate()
    weir.run(script, *STATE, "--fresh")
    assert savepoint in weir.call("state", "state").stdout
    result = weir.run(script, "--from", savepoint, stdin="1,2,1\n")
    assert values(result) == [("-U", 1, 5), ("+U", 1, 7)]


def test_a_missing_savepoint_is_refused(weir):
    weir.write("t.csv", SIX_ROWS)
    result = weir.run(job(), "--from", "nowhere")
    assert result.status == 2 and "nowhere" in result.stderr


@pytest.mark.parametrize("retained", [1, 3])
def test_old_checkpoints_are_pruned(weir, retained):
    for _ in range(5):
        weir.write("t.csv", SIX_ROWS)
        weir.run(
            job(), *STATE, *after_rows(1), "--set", f"state.checkpoints.num-retained={retained}"
        )
    assert len(checkpoints(weir)) == retained
    assert values(weir.run(job(), "--from", checkpoints(weir)[0])) == [(1, 111111)]


def test_checkpoints_can_be_deleted_on_cancellation(weir):
    setting = "execution.checkpointing.externalized-checkpoint-retention=DELETE_ON_CANCELLATION"
    stop_halfway(weir, job(), "--set", setting)
    assert not (weir.folder / "state").exists()


def test_flinks_mode_and_concurrency_are_accepted(weir):
    script = """SET 'execution.checkpointing.mode' = 'AT_LEAST_ONCE';
                SET 'execution.checkpointing.max-concurrent-checkpoints' = '3';
                SET 'state.backend' = 'hashmap';"""
    assert "warning" not in stop_halfway(weir, script + job()).stderr


def leave_a_chain(weir):
    """A full checkpoint of 50,000 keys, then small ones in which one key grows to 4."""
    script = job(window=None, path="-").replace("GROUP BY k", "GROUP BY k HAVING SUM(n) > 0")
    with weir.start(script, *STATE, "--set", "execution.checkpointing.interval=5ms") as process:
        send(process, "".join(f"{k},0,1\n" for k in range(50_000)))
        for count in range(1, 5):
            send(process, "7,1,1\n")
            records = f"after {50_000 + count} records"
            wait_until(lambda text=records: text in weir.call("state", "state").stdout)
        process.terminate()
    return script


def test_a_checkpoint_holds_only_what_has_changed(weir):
    script = leave_a_chain(weir)
    sizes = [path.stat().st_size for path in checkpoints(weir)]
    assert sizes[-1] * 10 < sum(sizes)
    assert re.search(r"50000 +\d+  GROUP BY at line", weir.call("state", "state").stdout)
    assert values(weir.run(script, *STATE, stdin="7,1,1\n"))[-1] == ("+U", 7, 5)


def test_a_checkpoint_that_is_too_slow_fails_the_job(weir):
    weir.write("t.csv", "".join(f"{k},1,1\n" for k in range(500_000)))
    flags = ["--set", "weir.step.limit=1", "--set", "execution.checkpointing.timeout=1ms"]
    result = weir.run(job(), *STATE, *flags, "--threads", "1")
    assert result.status == 1 and "execution.checkpointing.timeout" in result.stderr


# ---- Damage ----


def test_any_damage_is_named_and_nothing_is_loaded(weir):
    stop_halfway(weir, job())
    (path,) = checkpoints(weir)
    sound, r = path.read_bytes(), random.Random(1)
    flips = [*range(0, 56, 4), *r.sample(range(len(sound)), 20), len(sound) - 1]
    damaged = [sound[:at] + bytes([sound[at] ^ 4]) + sound[at + 1 :] for at in flips]
    for content in [*damaged, b"", sound[:20], sound[: len(sound) // 2], sound[:-1]]:
        path.write_bytes(content)
        result = weir.run(job(), *STATE)
        assert (result.status, result.stdout) == (1, "")
        assert f"{path.name} is corrupt" in result.stderr
        assert path.read_bytes() == content
    assert weir.call("state", "state").status == 1
    assert values(weir.run(job(), *STATE, "--fresh")) == [(1, 111111)]


def test_a_missing_link_of_a_chain_is_named(weir):
    script = leave_a_chain(weir)
    lost = checkpoints(weir)[-2]
    lost.unlink()
    result = weir.run(script, *STATE)
    assert result.status == 1 and f"{lost.name}, which is missing" in result.stderr


def test_a_torn_checkpoint_that_was_never_committed_is_ignored(weir):
    stop_halfway(weir, job())
    weir.write("state/writing", b"weirckpt and then the power went")
    assert values(weir.run(job(), *STATE)) == [(1, 111111)]


# ---- Expiry ----


def test_an_idle_key_expires(weir):
    flags = ["--set", "table.exec.state.ttl=50ms", "--set", "execution.checkpointing.interval=10ms"]
    with weir.start(job(window=None, path="-"), *STATE, *flags) as process:
        send(process, "1,5,1\n")
        assert receive(process) == ("+I", 1, 5)
        swept = r"after 1 records.* 0 +\d+  GROUP BY"
        wait_until(lambda: re.search(swept, weir.call("state", "state").stdout, re.DOTALL))
        send(process, "1,2,1\n")
        assert receive(process) == ("+I", 1, 2)
        process.terminate()


@pytest.mark.parametrize(("ttl", "last"), [("1ms", ("+I", 1, 111000)), ("1h", ("+U", 1, 111111))])
def test_keys_age_while_the_job_is_down(weir, ttl, last):
    stop_halfway(weir, job(window=None))
    time.sleep(0.01)
    result = weir.run(job(window=None), *STATE, "--set", f"table.exec.state.ttl={ttl}")
    assert values(result)[-1] == last


@pytest.mark.parametrize("hint, last", [("1ms", 1), ("1h", 2)])
def test_a_hint_gives_a_group_by_its_own_ttl(weir, hint, last):
    weir.write("t.csv", "a\na\n")
    script = f"""SET 'execution.runtime-mode' = 'streaming'; SET 'table.exec.state.ttl' = '1 min';
        CREATE TABLE t (k STRING) WITH ('connector'='filesystem', 'path'='t.csv', 'format'='csv');
        SELECT /*+ STATE_TTL('t' = '{hint}') */ k, COUNT(*) AS n FROM t GROUP BY k;"""
    weir.run(script, *STATE, *after_rows(1))
    time.sleep(0.01)
    assert weir.run(script, *STATE).rows[-1]["n"] == last


# ---- Stored formats ----


@pytest.mark.parametrize(
    "stored",
    sorted((Path(__file__).parents[1] / "stored").glob("format-*/*/")),
    ids=lambda path: f"{path.parent.name}-{path.name}",
)
def test_a_stored_checkpoint_opens(weir, stored):
    shutil.copytree(stored, weir.folder, dirs_exist_ok=True)
    result = weir.call("run", "job.sql", *STATE, "--set", "weir.step.size=1b")
    assert "resuming from" in result.stderr and result.status == 0, result.stderr
    assert sorted(result.lines) == (stored / "expected.txt").read_text().splitlines()
