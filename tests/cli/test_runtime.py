"""Order, watermarks, memory and signals: what holds whatever the query."""

import json
import signal
import subprocess
import time
from collections import Counter

import pytest

STREAMING = ["--set", "execution.runtime-mode=streaming"]
SMALL_STEPS = ["--threads", "4", "--set", "weir.step.chunk-size=1kb", "--set", "weir.step.size=9kb"]
YEAR = 365 * 86400


def events(name="t", path="t.csv"):
    return f"""
        CREATE TABLE {name} (
          k BIGINT, seconds BIGINT, ts AS TO_TIMESTAMP_LTZ(seconds, 0), WATERMARK FOR ts AS ts
        ) WITH ('connector' = 'filesystem', 'path' = '{path}', 'format' = 'csv');"""


def counts_by_ten_seconds(source="t"):
    return f"""
        SELECT MIN(seconds) AS earliest, COUNT(*) AS total
        FROM TABLE(TUMBLE(TABLE {source}, DESCRIPTOR(ts), INTERVAL '10' SECOND))
        GROUP BY window_start, window_end;"""


def at_seconds(*times):
    return "".join(f"1,{seconds}\n" for seconds in times)


def pairs(result):
    return [tuple(row.values()) for row in result.rows]


def send(job, text):
    job.stdin.write(text.encode())
    job.stdin.flush()


def receive(job):
    return tuple(json.loads(job.stdout.readline()).values())


@pytest.mark.threads
def test_rows_keep_the_order_of_the_input(weir):
    weir.write("t.csv", "".join(f"{k},0\n" for k in range(30_000)))
    result = weir.run(events() + "SELECT k FROM t WHERE MOD(k, 3) = 0;", *SMALL_STEPS)
    assert [row["k"] for row in result.rows] == list(range(0, 30_000, 3))


def test_a_finite_input_has_no_late_rows(weir):
    weir.write("t.csv", at_seconds(50, 51, 1, 2))
    result = weir.run(events() + counts_by_ten_seconds())
    assert (result.status, pairs(result)) == (0, [(1, 2), (50, 2)])


def test_a_late_row_is_set_aside_with_its_place(weir):
    weir.write("t.csv", at_seconds(50, 51, 1))
    result = weir.run(events() + counts_by_ten_seconds(), *STREAMING)
    assert (result.status, pairs(result)) == (3, [(50, 2)])
    (reject,) = result.rejects
    assert (reject["input"], reject["source"], reject["line"]) == ("1,1", "t.csv", 3)
    assert "1 record of 3 (1 late)" in result.stderr


@pytest.mark.parametrize("times", [(1, YEAR, 2, 13), (YEAR, 1, 2, 13), (1, YEAR, 2, YEAR, 13)])
def test_one_bad_clock_makes_no_row_late(weir, times):
    weir.write("t.csv", at_seconds(*times))
    result = weir.run(events() + counts_by_ten_seconds(), *STREAMING)
    assert (result.status, pairs(result)) == (0, [(1, 2), (13, 1), (YEAR, times.count(YEAR))])
    assert "has not moved the watermark" in result.stderr


def test_a_jump_that_the_next_row_confirms_moves_the_watermark(weir):
    weir.write("t.csv", at_seconds(1, YEAR, YEAR - 1, 2))
    result = weir.run(events() + counts_by_ten_seconds(), *STREAMING)
    assert [reject["line"] for reject in result.rejects] == [3, 4]


def test_a_live_watermark_stays_near_the_clock(weir):
    now = int(time.time())
    rows = at_seconds(now + 9 * YEAR, now + 9 * YEAR + 1, now + 2 * 3600)
    result = weir.run(events(path="-") + counts_by_ten_seconds(), stdin=rows)
    assert (result.status, len(result.rows) >= 2) == (0, True)
    assert "ahead of this machine's clock" in result.stderr


@pytest.mark.threads
def test_files_that_overlap_in_time_make_none_of_each_other_late(weir):
    for part in range(3):
        weir.write(f"in/{part}.csv", at_seconds(*range(part * 100, 3000 + part * 100)))
    result = weir.run(events(path="in") + counts_by_ten_seconds(), *STREAMING, *SMALL_STEPS)
    assert result.status == 0
    assert sum(row["total"] for row in result.rows) == 9000
    assert len(result.rows) == 320


@pytest.mark.threads
def test_a_union_waits_for_its_slower_input(weir):
    weir.write("a.csv", at_seconds(*range(1000, 3000)))
    weir.write("b.csv", at_seconds(*range(2000)))
    view = "CREATE VIEW u AS SELECT * FROM a UNION ALL SELECT * FROM b;"
    script = events("a", "a.csv") + events("b", "b.csv") + view + counts_by_ten_seconds("u")
    result = weir.run(script, *STREAMING, *SMALL_STEPS)
    expected = [(start, 20 if 1000 <= start < 2000 else 10) for start in range(0, 3000, 10)]
    assert (result.status, pairs(result)) == (0, expected)


def test_a_window_comes_out_while_the_input_is_open(weir):
    with weir.start(events(path="-") + counts_by_ten_seconds()) as job:
        send(job, at_seconds(1, 2, 11))
        assert receive(job) == (1, 2)
        job.stdin.close()
        assert receive(job) == (11, 1)
    assert job.returncode == 0


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_stops_cleanly_and_leaves_windows_open(weir, number):
    with weir.start(events(path="-") + counts_by_ten_seconds()) as job:
        send(job, at_seconds(1, 2, 11))
        assert receive(job) == (1, 2)
        job.send_signal(number)
        assert (job.stdout.read(), job.wait()) == (b"", 0)


def test_a_processing_time_window_closes_with_no_further_input(weir):
    script = """
        CREATE TABLE t (k INT, pt AS PROCTIME())
        WITH ('connector' = 'filesystem', 'path' = '-', 'format' = 'csv');
        SELECT k, COUNT(*) FROM TABLE(TUMBLE(TABLE t, DESCRIPTOR(pt), INTERVAL '0.1' SECOND))
        GROUP BY window_start, window_end, k;"""
    with weir.start(script) as job:
        for k in (7, 8):
            send(job, f"{k}\n")
            assert receive(job) == (k, 1)
        job.stdin.close()
    assert job.returncode == 0


def test_an_idle_input_stops_holding_the_watermark(weir):
    weir.write("a.csv", at_seconds(1, 2, 11))
    subprocess.run(["mkfifo", weir.folder / "quiet"], check=True)
    view = "CREATE VIEW u AS SELECT * FROM a UNION ALL SELECT * FROM b;"
    script = events("a", "-") + events("b", "quiet") + view + counts_by_ten_seconds("u")
    with weir.start(script, "--set", "table.exec.source.idle-timeout=50ms") as job:
        send(job, at_seconds(1, 2, 11))
        assert receive(job) == (1, 2)
        job.terminate()


def test_a_closed_output_ends_the_job_quietly(weir):
    script = "CREATE TABLE t (n INT) WITH ('connector' = 'datagen'); SELECT n FROM t;"
    with weir.start(script) as job:
        job.stdout.readline()
        job.stdout.close()
        assert (job.stderr.read(), job.wait()) == (b"", 0)


def many_keys(weir):
    weir.write("t.csv", "".join(f"{k * 7919 % 200_000},0\n" for k in range(400_000)))
    return events() + "SELECT k, COUNT(*) AS n, SUM(k) AS total FROM t GROUP BY k;"


@pytest.mark.threads
def test_state_beyond_the_budget_spills_in_batch_mode(weir):
    flags = ["--threads", "2", "--set", "weir.memory.budget=10mb"]
    script = many_keys(weir)
    result = weir.run(script, *flags)
    assert result.status == 0, result.stderr
    assert Counter(pairs(result)) == Counter((k, 2, 2 * k) for k in range(200_000))
    assert weir.run(script, *flags, "--set", "weir.memory.spill-folder=").status == 1


def test_running_out_of_memory_names_the_operator_and_a_way_out(weir):
    flags = ["--threads", "2", "--set", "weir.memory.budget=10mb", *STREAMING]
    result = weir.run(many_keys(weir), *flags)
    assert result.status == 1
    assert "10 MiB is used up" in result.stderr and "raise 'weir.memory.budget'" in result.stderr


@pytest.mark.threads
@pytest.mark.parametrize("kilobytes", range(50, 2000, 130))
def test_any_budget_gives_the_answer_or_an_error(weir, kilobytes):
    weir.write("t.csv", at_seconds(*range(3000)))
    budget = f"weir.memory.budget={kilobytes}kb"
    result = weir.run(events() + counts_by_ten_seconds(), *SMALL_STEPS, "--set", budget)
    if result.status == 0:
        assert pairs(result) == [(start, 10) for start in range(0, 3000, 10)]
    else:
        assert result.status == 1 and "is used up" in result.stderr


def test_strict_stops_at_the_first_bad_record(weir):
    weir.write("t.csv", "1,1\nx,2\ny,3\n")
    result = weir.run(events() + "SELECT SUM(k) FROM t;", "--strict")
    assert (result.status, result.stdout) == (1, "")
    assert "t.csv:2" in result.stderr


@pytest.mark.threads
@pytest.mark.parametrize(("bad_count", "status"), [(999, 3), (1000, 1)])
def test_a_long_run_of_bad_records_stops_the_job(weir, bad_count, status):
    weir.write("t.csv", ("1,1\n" + "x,1\n" * bad_count) * 2)
    assert weir.run(events() + "SELECT SUM(k) FROM t;", *SMALL_STEPS).status == status


def test_a_rejects_file_that_cannot_be_written_stops_the_job(weir):
    weir.write("t.csv", "1,1\nx,2\n")
    result = weir.run(events() + "SELECT SUM(k) FROM t;", "--rejects", "/dev/full")
    assert result.status == 1 and "No space left" in result.stderr
