"""Helpers for the Cleaner's tests."""

import json

FAILS = object()
DROPPED = object()


def clean(weir, config, stdin="", *flags):
    """Saves the config, which is YAML text or a dict, as job.yml and runs it."""
    weir.write("job.yml", config if isinstance(config, str) else json.dumps(config))
    return weir.call("clean", "job.yml", *flags, stdin=stdin)


def filtered(kind, **params):
    return {"decoder": {"type": "json"}, "filters": [{"type": kind, "params": params}]}


def assert_cleans(weir, config, *cases):
    """Each case is a line and the exact line that it becomes, or FAILS or DROPPED."""
    result = clean(weir, config, "".join(line + "\n" for line, _ in cases))
    assert result.status != 2, result.stderr
    assert result.lines == [out for _, out in cases if isinstance(out, str)]
    assert [reject["input"] for reject in result.rejects] == [x for x, out in cases if out is FAILS]
    return result


def dump(value):
    return json.dumps({"a": value}, ensure_ascii=False, separators=(",", ":"))


def assert_maps(weir, config, *cases):
    """Each case is the value of field a, and what it becomes or FAILS."""
    return assert_cleans(weir, config, *[(dump(x), y if y is FAILS else dump(y)) for x, y in cases])


def assert_refused(weir, config, *parts):
    result = clean(weir, config, "{}\n")
    assert (result.status, result.stdout) == (2, "")
    for part in parts:
        assert part in result.stderr
