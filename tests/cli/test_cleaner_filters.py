"""What the conformance cases leave out: key order, exact numbers, edge cases and the additions."""

import contextlib
import datetime
import json
import random

import pytest
from cleaning import DROPPED, FAILS, assert_cleans, assert_maps, assert_refused, clean, filtered

JSON_ONLY = {"decoder": {"type": "json"}}


def test_json_keeps_order_and_digits(weir):
    long_text = json.dumps({"k" * 40: '"\x1b' * 5000, "n": [{"z": "é"}]}, ensure_ascii=False)
    long_text = long_text.replace(": ", ":").replace(", ", ",").replace("001b", "001B")
    assert_cleans(
        weir,
        JSON_ONLY,
        (' { "z" : 1.50, "a" : 1E+400, "z":-0 } ', '{"z":-0,"a":1E+400}'),
        (
            '{"n":{"b":1,"a":[],"b":123456789012345678901234567890}}',
            '{"n":{"b":123456789012345678901234567890,"a":[]}}',
        ),
        (r'{"\u0061":"\ud83d\ude00\/\n\u003f","":null}', '{"a":"😀/\\n?","":null}'),
        (long_text, long_text),
        ("{}", "{}"),
        ('{"a":' + "[" * 511 + "]" * 511 + "}",) * 2,
        ('{"a":' + "[" * 512 + "]" * 512 + "}", FAILS),
        *[
            (line, FAILS)
            for line in [
                r'{"a":"\ud83d"}',
                r'{"a":"\x"}',
                '{"a":01}',
                '{"a":1,}',
                "[1]",
                " ",
                "{} {}",
            ]
        ],
    )


def test_many_different_keys_stay_apart(weir):
    records = [{f"key{i}Name": i, "same": {f"inner{i}": 1}} for i in range(20000)]
    result = clean(
        weir, filtered("underline", fields=["*"]), "".join(json.dumps(r) + "\n" for r in records)
    )
    assert result.rows == [{f"key{i}_name": i, "same": {f"inner{i}": 1}} for i in range(20000)]


@pytest.mark.parametrize(
    ("config", "line", "expected"),
    [
        (
            filtered("rename", fields={"a": "b", "b": "a"}),
            '{"a":1,"c":3,"b":2}',
            '{"b":1,"c":3,"a":2}',
        ),
        (
            filtered("rename", fields={"c": "x", "a": "x"}),
            '{"x":0,"a":1,"b":2,"c":3}',
            '{"x":1,"b":2}',
        ),
        (
            filtered("add", fields={"z": [1.0], "a": None}),
            '{"a":1,"b":2}',
            '{"a":null,"b":2,"z":[1.0]}',
        ),
        (filtered("keep", fields=["c", "a"]), '{"a":1,"b":2,"c":3}', '{"a":1,"c":3}'),
        (filtered("keep", fields=["c"]), '{"a":1}', DROPPED),
        (
            filtered("underline", fields=["*"]),
            '{"aB":1,"x":0,"a_b":2,"AB":3,"_id":4}',
            '{"x":0,"a_b":3,"_id":4}',
        ),
        (
            filtered("json", field="j"),
            r'{"j":"{\"z\":1,\"a\":2,\"z\":3}","a":0}',
            r'{"j":"{\"z\":1,\"a\":2,\"z\":3}","a":0,"z":3}',
        ),
        (
            filtered("json", field="j", append_prefix=True, preserve_existing=False),
            '{"j.a":0,"j":{"b":1,"a":2}}',
            '{"j.a":2,"j":{"b":1,"a":2},"j.b":1}',
        ),
        (
            filtered("split", field="s", delimiter=r"\s+", assigner="=+", discard_existing=True),
            '{"s":"b==1  a= b=2=3"}',
            '{"b":"2=3","a":""}',
        ),
        (
            filtered(
                "grok",
                field="m",
                entry="%{INT:[n][z]:int} %{WORD:a} %{INT:[n][b]}",
                discard_existing=True,
            ),
            '{"m":"1 x 2"}',
            '{"n":{"z":1,"b":"2"},"a":"x"}',
        ),
    ],
)
def test_key_order(weir, config, line, expected):
    assert_cleans(weir, config, (line, expected))


def test_add_types_values_by_the_core_schema(weir):
    config = """
        decoder: {}
        filters:
        - type: add
          params:
            fields: {a: NO, b: 010, c: 0x1F, d: '1', e: ~, f: True, g: 1.10}"""
    assert_cleans(
        weir, config, ("{}", '{"a":"NO","b":10,"c":31,"d":"1","e":null,"f":true,"g":1.10}')
    )


def test_iptolong(weir):
    wrong = [
        "1.2.3",
        "1.2.3.4.5",
        "1.2.3.256",
        "1..2.3",
        "1.2.3.",
        "0001.2.3.4",
        "1.2.3.4 ",
        "::1",
        "1.2.3.-4",
        7,
    ]
    config = filtered("iptolong", field="a", new_field="a")
    assert_maps(
        weir,
        config,
        ("255.255.255.255", 2**32 - 1),
        ("010.0.09.1", 167774465),
        ("", ""),
        *[(x, FAILS) for x in wrong],
    )


def test_when(weir):
    config = filtered("add", fields={"big": True})
    config["filters"][0]["when"] = "n > 9007199254740992 or `the kind` = 'it''s'"
    result = assert_cleans(
        weir,
        config,
        ('{"n":9007199254740993}', '{"n":9007199254740993,"big":true}'),
        ('{"n":9007199254740992}',) * 2,
        ('{"the kind":"it\'s"}', '{"the kind":"it\'s","big":true}'),
        ('{"other":1}',) * 2,
        ('{"n":"x"}', FAILS),
    )
    assert result.rejects[0]["error"] == "filter 1 (add): n is 'x', not a number"


@pytest.mark.parametrize(
    ("kind", "cases"),
    [
        (
            "int",
            [
                ("-4.7", -4),
                ("9007199254740993.9", 9007199254740993),
                ("1e3", 1000),
                (True, 1),
                (None, None),
                ("1e19", FAILS),
                (" 1", FAILS),
                ([1], FAILS),
            ],
        ),
        ("float", [("7", 7.0), ("0.1", 0.1), ("NaN", FAILS), ("1e999", FAILS), ("", FAILS)]),
        ("string", [(1.5, "1.5"), (False, "false"), ({"b": [1]}, '{"b":[1]}')]),
        ("boolean", [("TRUE", True), (0, False), ("1", True), ("maybe", FAILS), (2, FAILS)]),
    ],
)
def test_convert(weir, kind, cases):
    assert_maps(weir, filtered("convert", fields={"a": kind}), *cases)


def test_case(weir):
    assert_maps(weir, filtered("case", fields=["a"], to="upper"), ("straße", "STRASSE"), (1, 1))
    assert_maps(weir, filtered("case", fields=["a"], to="lower"), ("ÉCOLE", "école"))


BERLIN = {"source_zone": "Europe/Berlin"}


@pytest.mark.parametrize(
    ("params", "cases"),
    [
        (
            {"source": ["yyyyMMdd", "ISO8601", "UNIX"], "target": "ISO8601"},
            [
                ("20180209", "2018-02-09"),
                ("2018-02-09T17:14:04.5+08:00", "2018-02-09T17:14:04.500+08:00"),
                (1518167644.25, "2018-02-09T09:14:04.250Z"),
                (-0.5, "1969-12-31T23:59:59.500Z"),
                ("soon", FAILS),
                ("", FAILS),
            ],
        ),
        (
            {"source": "UNIX_MS", "target": "yyyy-MM-dd HH:mm z", "target_zone": "Asia/Kolkata"},
            [(0, "1970-01-01 05:30 IST"), (10**18, FAILS)],
        ),
        (
            {"source": "ISO8601", "target": "UNIX"},
            [("1970-01-01T01:00:01+01:00", 1), ("1970-01-01T00:00:00", FAILS)],
        ),
        (
            {"source": "yyyy-MM-dd HH:mm[ z]", "target": "HH:mmX", "target_zone": "UTC", **BERLIN},
            [
                ("2024-01-01 12:00", "11:00Z"),
                ("2024-07-01 12:00", "10:00Z"),
                ("2024-10-27 02:30 CEST", "00:30Z"),
                ("2024-10-27 02:30 CET", "01:30Z"),
                ("2024-07-01 12:00 UTC", "12:00Z"),
                ("2024-07-01 12:00 PST", FAILS),
            ],
        ),
        (
            {"source": "yyyy-MM-dd HH:mm", "target": "UNIX_MS", **BERLIN},
            [("1970-01-01 01:01", 60000)] * 2,
        ),
        (
            {"source": "yyyy-MM-dd", "target": "ISO8601", "target_zone": "UTC", **BERLIN},
            [("2024-01-01", "2023-12-31T23:00:00.000Z")],
        ),
        (
            {"source": "EEE MMM ppd", "target": "yyyy-MM-dd", "year": 2018},
            [("Fri Feb  9", "2018-02-09"), ("Sat Feb  9", FAILS), ("Thu Feb 29", FAILS)],
        ),
        (
            {"source": "yyyy-MM-dd HH:mm", "target": "dd HH"},
            [("2018-02-28 24:00", "01 00"), ("2018-02-30 10:00", FAILS)],
        ),
    ],
)
def test_date(weir, params, cases):
    assert_maps(weir, filtered("date", field="a", **params), *cases)


def test_an_automatic_year_is_the_latest_that_is_not_far_ahead(weir):
    """Whatever today is, these days span a New Year."""
    today = datetime.datetime.now(datetime.UTC).date()
    days = [today + datetime.timedelta(offset) for offset in range(-330, 30)]
    config = filtered("date", field="a", source="MMM d", target="yyyy-MM-dd", year="auto")
    assert_maps(weir, config, *[(f"{day:%b} {day.day}", day.isoformat()) for day in days])


EVALUATED = [
    ("1 + 2 * 3 - 7 % 4 / 2", 5.5),
    ("'9' / 2 + '' + -7 % 2", "4.5-1"),
    (
        "1e21 + '|' + 1e-7 + '|' + 0.000001 + '|' + 1.50 + '|' + 1 / 0",
        "1e+21|1e-7|0.000001|1.5|Infinity",
    ),
    ("0.1 + 0.2", 0.30000000000000004),
    ("(' 0x10 ' * 1) + ('' * 1) + (true + true)", 18),
    ("'1' == 1 && '1' !== 1 && null != 0 && list == '1,,x' && o == o", True),
    ("'10' < '9' && 10 > '9' && !('a' < 1)", True),
    ("nothing || '' || 0 || 'last'", "last"),
    ("o.p['q'] + list[0] + list.length + s.length", 12),
    ("s.substring(3, 1) + s.charAt(3) + s[0] + s.charAt(9) + s.indexOf('é')", "😀éa3"),
    ("'a,b,'.split(',')", ["a", "b", ""]),
    (
        "'\\u00a0 x\\t'.trim().toUpperCase() + 'abc'.startsWith('b', 1) + 'abc'.endsWith('b')",
        "Xtruefalse",
    ),
    ("parseInt('-12px') + parseInt('ff', 16) + parseFloat('.5e1x') + Number('2')", 250),
    ("Math.round(-2.5) + Math.max(1, 3, 2) + Math.pow(2, 10) + Math.floor(Math.PI)", 1028),
    ("big", 2**53 + 1),
    *[
        (wrong, FAILS)
        for wrong in [
            "big + 0",
            "nothing + 1",
            "list * 2",
            "absent",
            "o.absent",
            "list[3]",
            "'x' * 1",
            "s.charAt(1)",
            "o.trim()",
        ]
    ],
]


@pytest.mark.parametrize(("expression", "expected"), EVALUATED)
def test_eval(weir, expression, expected):
    record = {
        "nothing": None,
        "list": [1, None, "x"],
        "o": {"p": {"q": 4}},
        "s": "a😀é",
        "big": 2**53 + 1,
    }
    result = clean(weir, filtered("eval", field="r", expr=expression), json.dumps(record))
    if expected is FAILS:
        assert result.status == 3
    else:
        assert [repr(row["r"]) for row in result.rows] == [repr(expected)]


@pytest.mark.parametrize(
    ("method", "arguments", "expected"),
    [
        ("max", [1, "2"], 2),
        ("max", [1, 0.5], 1.0),
        ("floorDiv", [-7, 2], -4),
        ("floorMod", [7, -2], -1),
        ("round", [0.49999999999999994], 0),
        ("round", [2**62 + 1], 2**62 + 1),
        ("cbrt", [27], 3.0),
        ("ulp", [1], 2.220446049250313e-16),
        ("getExponent", [0], -1023),
        ("scalb", [3, 2], 12.0),
        *[
            (method, arguments, FAILS)
            for method, arguments in [
                ("abs", [-(2**63)]),
                ("floorDiv", [-(2**63), -1]),
                ("floorMod", [1, 0]),
                ("addExact", [1, 1.0]),
                ("toIntExact", [2**31]),
                ("round", [1e19]),
                ("log", [0]),
                ("sqrt", [None]),
            ]
        ],
    ],
)
def test_math(weir, method, arguments, expected):
    record = dict(zip("xy", arguments, strict=False))
    result = clean(
        weir, filtered("math", method=method, args=list(record), new_field="r"), json.dumps(record)
    )
    if expected is FAILS:
        assert result.status == 3
    else:
        assert [repr(row["r"]) for row in result.rows] == [repr(expected)]


def test_random_differs_for_each_record(weir):
    rows = clean(weir, filtered("math", method="random", new_field="r"), "{}\n" * 50).rows
    assert len({row["r"] for row in rows if 0 <= row["r"] < 1}) == 50


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ("", "the config is empty"),
        ("filters: []", "'decoder' is missing"),
        ("decoder: {}\ndecoder: {}", "job.yml:2:1: error: duplicate key 'decoder'"),
        ("decoder: {}\nfilter: []", "did you mean 'filters'?"),
        ("decoder:\n\ttype: json", "a tab is the cause"),
        ("decoder:\u00a0\n  type: json", "has a no-break space"),
        ("```yaml\ndecoder: {}\n```", "remove the fence"),
        ("a: &a [1, *a]", "nests over"),
        pytest.param("a: " + "[" * 1_000_000, "nests over", id="a million brackets"),
        (filtered("iptolong", field="a", new_field="b", newField="b"), "not both"),
        (filtered("add", fields={}, preserve_existing="perhaps"), "true or false"),
        (filtered("remove", fields="a, b"), "fields must be a list"),
        (filtered("rename", fields=["a"]), "fields must be a map"),
        (filtered("convert", fields={"a": "flaot"}), "did you mean 'float'?"),
        (filtered("date", field="a", source="YYYY", target="yyyy"), "write yyyy"),
        (filtered("date", field="a", source="yyyy", target="QQ"), "the letter Q"),
        (
            filtered("date", field="a", source="yyyy", target="yyyy", target_zone="Mars"),
            "unknown time zone",
        ),
        (filtered("split", field="a", delimiter="||", assigner="="), "can match empty text"),
        (filtered("math", method="pow", args=["a"], new_field="b"), "takes 2 arguments"),
        *[
            (filtered("bool", conditions=text), "error: filter 1 (bool)")
            for text in ["not a = 1", "a in (1)", "a = b", "a = 'x", "a = 1 b", "(" * 999]
        ],
        *[
            (filtered("eval", field="a", expr=text), "error: filter 1 (eval)")
            for text in [
                "a = 1",
                "a++",
                "'\\u12' + " * 300 + "a",
                "var x",
                "f(1)",
                "a.foo()",
                "Math.pow(1)",
                "a; b",
                "'x",
                "(" * 999,
                "1" + "+1" * 9999,
            ]
        ],
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_a_mistake_in_the_config_is_named(weir, config, message):
    assert_refused(weir, config, message)


def random_value(chance, depth):
    kind = chance.randrange(8 if depth < 3 else 6)
    if kind == 7:
        return random_object(chance, depth + 1)
    if kind == 6:
        return [random_value(chance, depth + 1) for _ in range(chance.randrange(3))]
    text = "".join(
        chance.choices(['"', "\\", "\n", "é", "😀", "abcdefg", " "], k=chance.randrange(30))
    )
    return [chance.randrange(-99, 10**9), chance.random(), text, "plain", None, True][kind]


def random_object(chance, depth):
    keys = ["a", "b", 'q"', "k" * 12, "k" * 13, "k" * 28, "k" * 29, "é", ""]
    return {key: random_value(chance, depth) for key in keys if chance.random() < 0.7 - depth / 5}


def test_json_agrees_with_pythons_on_sound_and_spoilt_lines(weir):
    chance = random.Random(1)
    lines, expected = [], []
    for _ in range(4000):
        separators = chance.choice([(",", ":"), (",", ":"), (" , ", " :\t")])
        line = json.dumps(
            random_object(chance, 0), separators=separators, ensure_ascii=chance.random() < 0.3
        )
        if chance.random() < 0.5:
            at = chance.randrange(len(line))
            line = (
                line[:at]
                + chance.choice(["", *'{}[],:"\\0-.e \t'])
                + line[at + chance.randrange(2) :]
            )
        lines.append(line)
        with contextlib.suppress(ValueError):
            json.dumps(record := json.loads(line), ensure_ascii=False).encode()  # no half pair
            expected.append(json.dumps(record))
    result = clean(weir, JSON_ONLY, "\n".join(lines))
    assert [json.dumps(row) for row in result.rows] == expected
    assert len(result.rejects) == len(lines) - len(expected) > 500
