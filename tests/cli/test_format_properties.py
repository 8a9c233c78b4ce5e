"""Random files, read and written by weir and by Python's own csv and json."""

import csv
import io
import json
import random
from datetime import datetime, timedelta

import pytest
from tables import ONE_ROW_STEPS, SMALL_CHUNKS, files, read, values

PIECES = ["a", "word", " ", ",", '"', "\n", "\r\n", "\\", ";", "é", "杭州", "😀", "\n7,x,1.5,\n"]


def some_text(rng, pieces=PIECES):
    return "".join(rng.choices(pieces, k=rng.choice([0, 1, 2, 5, 12, 40])))


def some_integer(rng, bits=63):
    return rng.choice([1, -1]) * rng.getrandbits(rng.randint(1, bits))


def some_double(rng):
    return rng.choice(
        [round(rng.uniform(-1e4, 1e4), 2), rng.random() * 10.0 ** rng.randint(-30, 30)]
    )


def some_time(rng):
    """As weir writes it, with no zeros at the end of the fraction."""
    ms = rng.choice([rng.randrange(10**7), rng.randrange(10**9) * 1000, rng.randrange(10**13)])
    text = (datetime(1969, 12, 31, 23) + timedelta(milliseconds=ms)).isoformat(" ", "milliseconds")
    return text.rstrip("0").rstrip(".")


CSV_COLUMNS = "n BIGINT, note STRING, price DOUBLE, seen TIMESTAMP(3)"


def csv_rows(seed, count):
    rng = random.Random(seed)
    return [
        (some_integer(rng), some_text(rng), some_double(rng), some_time(rng)) for _ in range(count)
    ]


def as_csv(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


@pytest.mark.threads
@pytest.mark.parametrize("flags", [["--threads", "4"], SMALL_CHUNKS], ids=["usual", "small-chunks"])
def test_a_large_csv_with_quoted_newlines_is_read_in_parallel(weir, flags):
    rows = csv_rows(1, 40_000)
    # Whole chunks lie inside this field, and every line of it looks like a record.
    rows[20_000] = (0, "7,x,1.5,\n" * 50_000, 0.0, "2024-01-31 00:00:00")
    text = as_csv(rows)
    result = read(weir, CSV_COLUMNS, text + "bad\r\n", *flags)
    assert values(result) == rows
    assert [reject["line"] for reject in result.rejects] == [text.count("\n") + 1]


@pytest.mark.parametrize("separator", [",", "\t", "|", "-", "§"])
def test_python_reads_the_csv_that_weir_writes(weir, separator):
    rows = csv_rows(2, 3000)
    weir.write("in", as_csv(rows, quoting=csv.QUOTE_ALL))
    sink = files("o", CSV_COLUMNS, "-", options={"csv.field-delimiter": separator})
    result = weir.run(files("t", CSV_COLUMNS, "in") + sink + "INSERT INTO o SELECT * FROM t")
    written = csv.reader(io.StringIO(result.stdout, newline=""), delimiter=separator)
    assert [(int(n), note, float(price), seen) for n, note, price, seen in written] == rows


LONG_NAME = "a_key_that_is_far_longer_than_two_vector_registers"
JSON_COLUMNS = f"""
    n BIGINT, note STRING, a_fairly_long_name INT, price DOUBLE, seen TIMESTAMP(3), ok BOOLEAN,
    tags ARRAY<STRING>, nest ROW<x INT, deep ROW<y STRING>>, {LONG_NAME} INT"""
SHAPE = {
    "n": some_integer,
    "note": lambda rng: some_text(rng, rng.choice([PIECES, ["plain"]])),
    "unknown": lambda rng: rng.choice([1.5e-9, "text", [1, {"n": 2}], True]),
    "a_fairly_long_name": lambda rng: some_integer(rng, 31),
    "price": some_double,
    "seen": some_time,
    "ok": lambda rng: rng.random() < 0.5,
    "tags": lambda rng: [some_text(rng) for _ in range(rng.randrange(3))],
    "nest": {"x": lambda rng: rng.randrange(99), "deep": {"y": some_text}},
    LONG_NAME: lambda rng: rng.randrange(9),
}


def some_object(rng, shape, disorder):
    members = [
        (key, some_object(rng, make, disorder) if isinstance(make, dict) else make(rng))
        for key, make in shape.items()
        if rng.random() >= disorder
    ]
    if rng.random() < disorder:
        rng.shuffle(members)
    return {key: None if rng.random() < disorder else value for key, value in members}


def as_row(found, shape):
    """What a ROW of that shape makes of an object."""
    if found is None or not isinstance(shape, dict):
        return found
    return {key: as_row(found.get(key), make) for key, make in shape.items() if key != "unknown"}


@pytest.mark.parametrize("disorder", [0, 0.02, 0.3])
def test_json_is_read_whatever_its_order_gaps_and_spacing(weir, disorder):
    rng = random.Random(3)
    objects = [some_object(rng, SHAPE, disorder) for _ in range(3000)]
    spacings = [(",", ":"), (", ", ": "), (" ,\t", " : ")]
    lines = [
        json.dumps(
            o, separators=spacings[(i // 500 + (rng.random() < disorder)) % 3], ensure_ascii=i % 2
        )
        for i, o in enumerate(objects)
    ]
    result = read(weir, JSON_COLUMNS, "\n".join(lines), form="json")
    assert result.rows == [as_row(o, SHAPE) for o in objects]


@pytest.mark.parametrize(
    "option", ["ignore-parse-errors", "fail-on-missing-field", "encode.ignore-null-fields"]
)
def test_damaged_json_is_judged_alike_among_others_and_alone(weir, option):
    rng = random.Random(4)
    lines = []
    for _ in range(3000):
        line = json.dumps(some_object(rng, SHAPE, 0.01), separators=(",", ":"))
        at = rng.randrange(len(line))
        damage = rng.choice(["", *'{}[]",:\\ 0.e-x\n'])
        lines.append(line[:at] + damage + line[at + 1 :] if rng.random() < 0.3 else line)
    together, alone = (
        read(
            weir,
            JSON_COLUMNS,
            "\n".join(lines),
            *flags,
            form="json",
            options={f"json.{option}": "true"},
        )
        for flags in [[], ONE_ROW_STEPS]
    )
    assert together == alone
    assert 1500 < len(together.lines) < 2900
