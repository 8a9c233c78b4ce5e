"""Writes random DataStream conformance cases, without their answers: tools/flink-oracle adds those.
They depend on nothing that tests/conformance/datastream.md lists as not promised.

usage: random_streams.py FOLDER COUNT [--seed N] [--kind KIND]"""

import argparse
import json
import operator
import random
from pathlib import Path

COMPARISONS = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
CEP_VALUES = range(1, 7)
EPOCH_MS = 1_700_000_000_000


def chance(r, share):
    return r.random() < share


def make_rows(r, delay, values, lateness=0, start=None):
    """Lists of key, timestamp and value. Some are up to `lateness` behind the watermark."""
    keys = "abcdef"[: r.choice([1, 2, 3, 6])]
    highest = r.choice([0, 0, -150, EPOCH_MS]) if start is None else start
    pace = r.choice([2, 5, 12])
    rows = []
    for _ in range(r.randint(15, 70)):
        highest += r.randint(50, 120) if chance(r, 0.04) else r.randint(0, pace)
        behind = r.randint(0, delay + lateness) if chance(r, 0.4) else 0
        rows.append([r.choice(keys), highest - behind, r.choice(values)])
    return rows


def flags(r, **shares):
    return {name: True for name, share in shares.items() if chance(r, share)}


# ---- Windows


def make_assigner(r, types):
    kind = r.choice(types)
    size, slide = r.randint(5, 60), r.randint(4, 30)
    if kind == "tumbling":
        return {"type": kind, "size_ms": size, "offset_ms": r.choice([0, r.randint(-4, 4)])}
    if kind == "sliding":
        offset = r.choice([0, r.randint(-3, 3)])
        return {"type": kind, "size_ms": size, "slide_ms": slide, "offset_ms": offset}
    if kind == "session":
        return {"type": kind, "gap_ms": slide}
    if kind == "count":
        sliding = {"slide": r.randint(1, 6)} if chance(r, 0.5) else {}
        return {"type": kind, "size": r.randint(1, 6), **sliding}
    return {"type": kind}


def make_trigger(r, assigner):
    types = ["count"] if assigner == "global" else ["event-time", "count"]
    if "session" not in assigner:  # a delta trigger cannot merge
        types.append("delta")
    if assigner not in ("sliding", "global"):  # timers would tie, or never end
        types.append("continuous-event-time")
    kind = r.choice(types)
    fields = {
        "count": {"count": r.randint(1, 4)},
        "delta": {"threshold": r.randint(0, 15)},
        "continuous-event-time": {"interval_ms": r.randint(3, 25)},
    }
    return {"type": kind, **fields.get(kind, {}), **flags(r, purge=0.35)}


def make_evictor(r, merges):
    evictors = [
        {"type": "time", "size_ms": r.randint(1, 30)},
        {"type": "count", "count": r.randint(1, 4)},
        {"type": "delta", "threshold": r.randint(1, 15)},
    ]
    return {**(evictors[0] if merges else r.choice(evictors)), **flags(r, after=0.35)}


def window_case(r, delay):
    types = 2 * ["tumbling", "sliding", "session"] + ["dynamic-session", "global", "count"]
    assigner = make_assigner(r, types)
    kind = assigner["type"]
    merges = "session" in kind
    functions = ["reduce-sum", "aggregate-avg", "process-sorted"]
    if not merges:
        functions += ["process", "max-by", "aggregate-process"]
    job = {"assigner": assigner, "function": r.choice(functions)}
    if kind != "count" and chance(r, 0.9 if kind == "global" else 0.55):
        job["trigger"] = make_trigger(r, kind)
    if kind != "count" and chance(r, 0.3):
        job["evictor"] = make_evictor(r, merges)
    if kind not in ("count", "global") and chance(r, 0.5):
        job["allowed_lateness_ms"] = r.randint(1, 40)
    is_continuous = "interval_ms" in job.get("trigger", {})
    start = 100 if is_continuous else None
    return job, make_rows(r, delay, range(1, 25), r.choice([0, 20, 70]), start)


def top_n_case(r, delay):
    job = {"assigner": make_assigner(r, ["tumbling", "sliding"]), "n": r.randint(1, 4)}
    return job, make_rows(r, delay, range(100), r.choice([0, 40]))


# ---- Process functions


def make_timer_rules(r, start):
    direction = r.choice([-1, 1])  # timers that set others both ways could go on for ever
    rules = []
    for _ in range(r.randint(0, 3)):
        op, low = r.choice(["set", "delete"]), start + r.randint(-20, 200)
        offset = 5 * (direction * r.randint(1, 6) if op == "set" else r.randint(-3, 3))
        high = low + r.randint(0, 80)
        rules.append({"from_ms": low, "to_ms": high, "op": op, "offset_ms": offset})
    return rules


def process_case(r, delay):
    job = {"logic": r.choice(["script", "script", "inactivity", "sorter"])}
    rows = make_rows(r, delay, range(100), r.choice([0, 30]))
    if job["logic"] == "inactivity":
        job["timeout_ms"] = r.randint(1, 40)
    if job["logic"] == "script":
        job["on_timer"] = make_timer_rules(r, rows[0][1])
        for row in rows:
            time = (row[1] + r.randint(-25, 50)) // 5 * 5
            row[2:] = [time, r.choice(["set", "set", "delete", "none"])]
    return job, rows


# ---- Joins


def with_sides(r, rows):
    sides = ["left", "right", *(r.choice(["left", "right"]) for _ in rows[2:])]
    return [[*row, side] for row, side in zip(rows, sides, strict=True)]


def window_join_case(r, delay):
    assigner = make_assigner(r, ["tumbling", "sliding", "session"])
    job = {"assigner": assigner, "function": r.choice(["join", "co-group"])}
    rows = make_rows(r, delay, range(100))[:40]
    if "gap_ms" in assigner:  # even times and an odd gap, so that no sessions just touch
        assigner["gap_ms"] |= 1
        for row in rows:
            row[1] += row[1] % 2
    return job, with_sides(r, rows)


def interval_join_case(r, delay):
    lower = r.randint(-30, 15)
    job = {"lower_ms": lower, "upper_ms": lower + r.randint(2, 30)}
    job |= flags(r, lower_exclusive=0.3, upper_exclusive=0.3)
    return job, with_sides(r, make_rows(r, delay, range(100))[:50])


# ---- Patterns


def make_condition(r):
    comparison = r.choice([*COMPARISONS, "==", "=="])
    return [comparison, r.randint(2, 5) if comparison != "==" else r.choice(CEP_VALUES)]


def fitting(step):
    comparison, number = step["where"]
    return {value for value in CEP_VALUES if COMPARISONS[comparison](value, number)}


def is_negative(step):
    return step.get("link", "").startswith("not-")


def varies(step):
    least, most = step.get("times", [1, 1])
    return least != most or "optional" in step


def make_quantifier(r):
    least = r.choice([1, 1, 2])
    most = r.choice([None, None, max(least, 2), least + r.randint(1, 2)])
    step = {"times": [least, most], **(flags(r, consecutive=0.4) or flags(r, combinations=0.15))}
    if most != least:
        step |= flags(r, greedy=0.3)
    if most is None and chance(r, 0.3):
        step["until"] = ["==", r.choice(CEP_VALUES)]
    return step


def make_step(r, name, before):
    step = {"name": name}
    if before:
        links = 2 * ["next", "followed-by"] + ["followed-by-any"]
        if "optional" not in before[-1]:  # Flink refuses these there
            links += ["not-next", "not-followed-by"]
        step["link"] = r.choice(links)
    step["where"] = make_condition(r)
    if is_negative(step):
        step["where"] = ["==", r.choice(CEP_VALUES)]
        return step
    if chance(r, 0.35):
        step |= make_quantifier(r)
    return step if before and "greedy" in before[-1] else step | flags(r, optional=0.15)


def is_ban_ambiguous(steps):
    """Whether a row can fit both a not-followed-by step and one that may come next."""
    banned = set()
    for step in steps:
        if step.get("link") == "not-followed-by":
            banned |= fitting(step)
        elif not is_negative(step) and banned & fitting(step):
            return True
        elif not is_negative(step) and "optional" not in step:
            banned = set()
    return False


def is_range(step):
    least, most = step.get("times", [1, 1])
    return most not in (least, None)


def trips_flink(job):
    """Whether it is one of the patterns on which Flink loses, or misplaces, a negative step."""
    steps = job["pattern"]
    for i, step in enumerate(steps):
        rest = steps[i + 1 :]
        if is_negative(step) and rest and all("optional" in s or is_negative(s) for s in rest):
            return True
        if step.get("link") != "not-followed-by":
            continue
        if not rest and "skip" in job:
            return True
        if is_range(steps[i - 1]) or any(is_range(s) or s["link"] == "not-next" for s in rest):
            return True
    return False


def finishes_in_order(steps):
    """Whether an attempt can never finish while an earlier one is open."""
    if any(step.get("link") == "followed-by-any" or "combinations" in step for step in steps):
        return False
    if not any(map(varies, steps)):
        return True
    is_strict = all(step.get("link", "next") == "next" for step in steps) and all(
        "consecutive" in step for step in steps if "times" in step
    )
    return is_strict and sum(map(len, map(fitting, steps))) == len(
        set().union(*map(fitting, steps))
    )


def is_promised(job):
    steps = job["pattern"]
    if all("optional" in step or is_negative(step) for step in steps):
        return False
    if "greedy" in steps[-1] or is_ban_ambiguous(steps) or trips_flink(job):
        return False
    if "within_ms" in job and any(map(varies, steps)):
        return False
    if "within_ms" not in job and steps[-1].get("link") == "not-followed-by":
        return False
    return "skip" not in job or finishes_in_order(steps)


def make_pattern(r):
    steps = []
    for name in "abcde"[: r.choice([2, 2, 3, 3, 3, 4, 4, 5])]:
        steps.append(make_step(r, name, steps))
    job = {"pattern": steps}
    if chance(r, 0.4):
        job["within_ms"] = r.randint(5, 60)
    if chance(r, 0.4):
        job["skip"] = r.choice(["to-next", "past-last", "to-first", "to-last"])
        if job["skip"] in ("to-first", "to-last"):
            job["skip_step"] = r.choice([step["name"] for step in steps if not is_negative(step)])
    return job


def cep_case(r, delay):
    job = make_pattern(r)
    while not is_promised(job):
        job = make_pattern(r)
    rows = make_rows(r, delay, CEP_VALUES, r.choice([0, 0, 8]), start=100)
    # Matches can multiply with the rows of a key, so each has few.
    steps = job["pattern"]
    most = 8 if any("combinations" in step for step in steps) else 12
    for i, row in enumerate(rows):
        row[0] = f"k{i // (2 * most)}{'xy'[i % 2]}"
    return job, rows


KINDS = {
    "window": (window_case, 8),
    "top-n": (top_n_case, 1),
    "process": (process_case, 3),
    "window-join": (window_join_case, 1),
    "interval-join": (interval_join_case, 1),
    "cep": (cep_case, 6),
}


def write_case(parent, seed, only_kind):
    r = random.Random(seed)
    kind = only_kind or r.choices(list(KINDS), [weight for _, weight in KINDS.values()])[0]
    delay = r.choice([0, 0, 6, 20])
    job, rows = KINDS[kind][0](r, delay)
    job = {"kind": kind, "about": "A random case.", "out_of_orderness_ms": delay, **job}
    header = ["key", "timestamp_ms", "value", "op" if kind == "process" else "side"]
    folder = parent / f"{kind}-random-{seed}"
    folder.mkdir(parents=True, exist_ok=True)
    fields = ",\n".join(f"  {json.dumps(name)}: {json.dumps(value)}" for name, value in job.items())
    (folder / "case.json").write_text(f"{{\n{fields}\n}}\n")
    lines = [header[: len(rows[0])], *rows]
    (folder / "input.csv").write_text("".join(",".join(map(str, line)) + "\n" for line in lines))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("count", type=int)
    parser.add_argument("--seed", type=int, default=0, help="that of the first case")
    parser.add_argument("--kind", choices=KINDS)
    arguments = parser.parse_args()
    for number in range(arguments.seed, arguments.seed + arguments.count):
        write_case(arguments.folder, number, arguments.kind)
