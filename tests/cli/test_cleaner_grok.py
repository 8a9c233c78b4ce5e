"""Grok's dialect, its patterns for nginx, and what it says about lines that do not match."""

import json

import pytest
from cleaning import FAILS, assert_cleans, assert_refused, clean, filtered


def grok(entry, **options):
    return {"decoder": {"type": "grok", "grok_entry": entry, **options}}


@pytest.mark.parametrize(
    ("pattern", "text", "expected"),
    [
        (r"(?<x>a{2}?b)", "ab", "b"),
        (r"(?<x>a{1,2}+)", "aaaaa", "aaaaa"),
        (r"(?<x>a(?i)b|c)", "c aC", "aC"),
        (r"(?-m)(?<x>.+)", "a\nb", "a"),
        (r"(?<x>\b[[:alnum:]]+\b)", "-école-", "école"),
        (r"(?<x>\u00e9\H\p{Han}+)", "éa杭 éz杭州、", "éz杭州"),
        (r"(?<x>[^\p{L}\d]+)", "é1-…x", "-…"),
        (r"(?i)(?<x>É+)", "éÉe", "éÉ"),
        (r"(?P<x>\Q.*\E+)", "a.**", ".**"),
        (r"(?x) (?<x> a \  b ) # comment", "a b", "a b"),
        (r"(?<x>(?<q>['/]).*?\k<q>)", "/a'b/", "/a'b/"),
        (r"(?<=a|bc)(?<x>%{2}{x)", "bc%%{x", "%%{x"),
        (r"(?<x>(?>a|ab)c|z)", "abc z", "z"),
        (r"(?<x>\w*(?:-x)?+[a-z])", "ab", "ab"),
        (r"(?<x>(\w+)+)!", "a" * 80 + " b!", "b"),
        ("%{INT:x;long} %{WORD:UNWANTED}", "12 a", 12),
        ("%{WORD:x:boolean}", "true", True),
        ("%{IPV6:x}", "::ffff:192.0.2.1", "::ffff:192.0.2.1"),
    ],
)
def test_dialect(weir, pattern, text, expected):
    result = clean(weir, filtered("grok", field="m", entry=pattern), json.dumps({"m": text}))
    assert [row.get("x") for row in result.rows] == [expected], result.stderr


def test_inline_patterns_override_the_file_which_overrides_those_built_in(weir):
    weir.write("more", "\ufeff# comment\r\n\r\n  YEAR  [A-Z]+\r\nMONTHNUM never\r\nBROKEN (\r\n")
    config = grok("%{DATE_US:day}", grok_patterns_file="more", grok_patterns={"MONTHNUM": "m"})
    assert_cleans(weir, config, ("m/9/MMXX", '{"day":"m/9/MMXX"}'), ("2/9/2020", FAILS))


def test_a_pattern_may_be_larger_than_pcre2_allows(weir):
    entry = "(?>x|y)" + "".join(f" %{{IPORHOST:h{i}}}" for i in range(40)) + "(?:,%{IP}){,50};"
    rows = clean(weir, grok(entry), "x" + " ::1 a.b" * 20 + ",1.2.3.4;").rows
    assert rows == [{f"h{i}": "a.b" if i % 2 else "::1" for i in range(40)}]


def test_nginx(weir):
    access = (
        '192.0.2.14 - ann lee [09/Feb/2024:17:14:04 +0100] "GET /a HTTP/2.0" '
        '200 12 "-" "curl/8.5" "10.0.0.1"'
    )
    error = (
        '2024/02/09 17:14:04 [error] 31#32: *7 open() "/srv/a" failed (2: No such file, sorry), '
        'client: 192.0.2.14, server: example.org, request: "GET /a HTTP/1.1", '
        'host: "example.org"'
    )
    notice = "2024/02/09 17:14:05 [notice] 1#1: start worker processes"
    rows = clean(
        weir, grok(["NGINX_ACCESSLOG", "NGINX_ERRORLOG"]), f"{access}\n{error}\n{notice}"
    ).rows
    assert ["|".join(f"{key}={value}" for key, value in row.items()) for row in rows] == [
        "clientip=192.0.2.14|ident=-|auth=ann lee|timestamp=09/Feb/2024:17:14:04 +0100"
        "|verb=GET|request=/a|httpversion=2.0|response=200|bytes=12|referrer=-|agent=curl/8.5"
        "|forwarded_for=10.0.0.1",
        "timestamp=2024/02/09 17:14:04|loglevel=error|pid=31|tid=32|connection=7"
        '|message=open() "/srv/a" failed (2: No such file, sorry)|clientip=192.0.2.14'
        "|server=example.org|request=GET /a HTTP/1.1|host=example.org",
        "timestamp=2024/02/09 17:14:05|loglevel=notice|pid=1|tid=1|message=start worker processes",
    ]


START = '192.0.2.14 - - [09/Feb/2018:17:14:04 +0800] "GET /é HTTP/1.1" '


@pytest.mark.parametrize(
    ("entry", "line", "error"),
    [
        (
            "COMBINEDAPACHELOG",
            START + '200 1 "-" "cut',
            ": at character 73, expected '%{QS:agent}' but found '\"cut'",
        ),
        (
            "COMBINEDAPACHELOG",
            START + "OK 1",
            ": at character 63, expected '(?:-|%{NUMBER:response})' but found 'OK 1'",
        ),
        ("COMBINEDAPACHELOG", START + "200 1", ": at character 68, expected ' ' but the text ends"),
        (
            "COMBINEDAPACHELOG",
            START.replace("Feb", "02"),
            ": at character 17, expected '%{HTTPDATE:timestamp}' "
            "but found '09/02/2018:17:14:04 ...'",
        ),
        (
            ["%{INT:a},", "%{INT:a} is %{IP:b}"],
            "12 is 3",
            "; the closest is pattern 2: at character 7, expected '%{IP:b}' but found '3'",
        ),
        ("(?>a|ab)+ %{INT:n}", "aa x", ": at character 4, expected '%{INT:n}' but found 'x'"),
    ],
)
def test_a_reject_says_where_the_pattern_failed(weir, entry, line, error):
    (reject,) = clean(weir, grok(entry), f"\n{line}\n").rejects
    assert reject == {
        "input": line,
        "error": f"decoder (grok): no match{error}",
        "source": "standard input",
        "line": 2,
    }


def test_a_runaway_pattern_fails_its_record_whatever_on_no_match_says(weir):
    config = filtered("grok", field="m", entry=r"^(?<w>(?:\w+\s?)+)$")
    result = assert_cleans(
        weir,
        config,
        ('{"m":"' + "a" * 60 + '!"}', FAILS),
        ('{"m":"!"}',) * 2,
        ('{"m":"a b"}', '{"m":"a b","w":"a b"}'),
    )
    assert "backtracks too much" in result.rejects[0]["error"]


def test_a_long_line_that_matches_nothing_is_only_a_mismatch(weir):
    result = clean(weir, grok("%{DATA:a} %{DATA:b} %{GREEDYDATA:c};"), "x " * 500_000)
    assert "no match" in result.rejects[0]["error"]


def test_an_unescaped_pipe_gets_a_warning(weir):
    result = clean(weir, grok("%{DATA:a}|%{GREEDYDATA:b}"), "x|y")
    assert (result.status, result.lines) == (0, ["{}"])
    assert "warning" in result.stderr and "write \\|" in result.stderr


DOUBLING = {f"P{i}": f"%{{P{i + 1}}}%{{P{i + 1}}}" for i in range(40)} | {"P40": "a"}


@pytest.mark.parametrize(
    ("config", "message"),
    [
        (grok("%{NUMBR:a}"), "did you mean 'NUMBER'?"),
        (grok("A", grok_patterns={"A": "x%{B}", "B": "%{A}"}), "in B, A comes to refer to itself"),
        (grok("P0", grok_patterns=DOUBLING), "too large"),
        (grok("%{INT:a:date}"), "'date' is no type"),
        (grok("%{INT:a} %{INT:[a][b]}"), "a is both a value and the parent of b"),
        (grok("%{INT:[a}"), "stray brackets"),
        (grok("%{INT:a b}"), "no field name"),
        *[
            (grok(text), "error: decoder (grok)")
            for text in [
                "(a",
                "a)",
                "[a",
                "*",
                "a\\",
                "[b-a]",
                "(?<=a+)",
                r"\p{Nope}",
                "(" * 999,
                "[" * 999,
                [],
            ]
        ],
    ],
)
def test_a_bad_pattern_is_refused(weir, config, message):
    assert_refused(weir, config, message)
