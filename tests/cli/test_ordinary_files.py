"""Files as people and programs save them give the rows of a clean one, or a message."""

import bz2
import gzip
import io
import lzma
import random
import struct
import subprocess
import zipfile
import zlib

import pytest
from tables import SMALL_CHUNKS, files, read, values

COLUMNS = "id INT, name STRING, price DOUBLE"
ROWS = [(1, "Zoë", 2.5), (2, "Smith, J", 10.0)]
CLEAN = {
    "csv": '1,Zoë,2.5\n2,"Smith, J",10\n',
    "json": '{"id":1,"name":"Zoë","price":2.5}\n{"id":2,"name":"Smith, J","price":10}\n',
}


def zstd(data):
    return subprocess.run(["zstd", "-c"], input=data, capture_output=True, check=True).stdout


SAVINGS = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "no-last-newline": lambda text: text[:-1].encode(),
    "utf-16": lambda text: text.encode("utf-16"),
    "gzip": lambda text: gzip.compress(text.encode()),
    "gzip-members": lambda text: b"".join(gzip.compress(bytes([b])) for b in text.encode()),
    "zstd": lambda text: zstd(text.encode()),
    "zstd-frames": lambda text: zstd(text[:9].encode()) + zstd(text[9:].encode()),
    "all-at-once": lambda text: gzip.compress(text.replace("\n", "\r\n").encode("utf-16")),
}


@pytest.mark.parametrize("saving", SAVINGS)
def test_any_way_of_saving_gives_the_same_rows(weir, saving):
    for form, text in CLEAN.items():
        result = read(weir, COLUMNS, SAVINGS[saving](text), form=form)
        assert (result.status, values(result), result.stderr) == (0, ROWS, "")
    result = read(weir, "line STRING", SAVINGS[saving](CLEAN["csv"]), form="raw")
    assert [row["line"] for row in result.rows] == CLEAN["csv"].splitlines()


@pytest.mark.parametrize("form", CLEAN)
def test_blank_lines_are_no_records(weir, form):
    result = read(weir, COLUMNS, "\n" + CLEAN[form].replace("\n", "\n  \n\r\n"), form=form)
    assert (result.status, values(result)) == (0, ROWS)


def test_the_raw_format_keeps_blank_lines_and_spaces(weir):
    result = read(weir, "line STRING", "a \n\n  \nb\n", form="raw")
    assert values(result) == [("a ",), ("",), ("  ",), ("b",)]


@pytest.mark.parametrize(
    "text",
    [
        'id,name,price\n1,Zoë,2.5\n2,"Smith, J",10\n',
        'PRICE,Id,"Name"\n2.5,1,Zoë\n10,2,"Smith, J"\n',
        'note,id,name,price\nx,1,Zoë,2.5\ny,2,"Smith, J",10\n',
        'id, name, price\n1, Zoë, 2.5\n2,  "Smith, J", 10\n',
        'id, name, price\n1,Zoë,2.5\n2,"Smith, J",10\n',
        'id,name,price,\n1,Zoë,2.5,\n,,,\n2,"Smith, J",10,\n,,,\n',
        "1;Zoë;2.5\n2;Smith, J;10\n",
        "1\tZoë\t2.5\n2\tSmith, J\t10\n",
        "name|id|price\nZoë|1|2.5\nSmith, J|2|10\n",
        '"1","Zoë","2.5"\n"2","Smith, J","10"\n',
        '1.0,Zoë,2.5\n2.00,"Smith, J",1e1\n',
    ],
)
def test_any_layout_of_csv_gives_the_same_rows(weir, text):
    result = read(weir, COLUMNS, text)
    assert (result.status, values(result), result.stderr) == (0, ROWS, "")


def test_titles_above_a_header_are_skipped_and_reported(weir):
    result = read(weir, COLUMNS, "Prices;;\n;;\nid;name;price\n1;Zoë;2.5\nx;;\n")
    assert values(result) == ROWS[:1]
    assert "in: skipped 2 title lines above the header" in result.stderr
    assert [reject["line"] for reject in result.rejects] == [5]


def test_each_file_of_a_folder_has_its_own_layout(weir):
    weir.write("in/a", "name;price;id\nZoë;2.5;1\n")
    weir.write("in/b", gzip.compress(b'2,"Smith, J",10\n'))
    assert values(weir.run(files("t", COLUMNS, "in") + "SELECT * FROM t")) == ROWS


def test_notices_do_not_flood_the_terminal(weir):
    for number in range(50):
        weir.write(f"in/{number}", "Title\nid,name,price\n1,a,2\n")
    result = weir.run(files("t", COLUMNS, "in") + "SELECT * FROM t")
    assert len(result.rows) == 50
    assert result.stderr.count("skipped 1 title line") == 10 and "more files" in result.stderr


def zipped(data):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as writer:
        writer.writestr("sheet", data)
    return archive.getvalue()


def with_wrong_checksum(packed):
    return packed[:-8] + bytes([packed[-8] ^ 1]) + packed[-7:]


PACKED = gzip.compress(CLEAN["csv"].encode())
UNREADABLE = [
    ("csv", "1;a|b;2|3\n", "could be separated by ';' or by '|'"),
    ("csv", "price,id\n2.5,1\n", "does not name column 'name'"),
    ("csv", "id,name,price,id\n", "names column 'id' twice"),
    ("json", '[\n  {"id": 1},\n  {"id": 2}\n]\n', "jq -c '.[]'"),
    ("csv", zipped("1,a,2\n"), "a zip archive or a spreadsheet"),
    ("csv", lzma.compress(b"1,a,2\n"), "packed with xz"),
    ("csv", bz2.compress(b"1,a,2\n"), "packed with bzip2"),
    ("csv", PACKED[:-3], "cannot decompress in: it is cut short"),
    ("csv", PACKED[:5], "cannot decompress in: it is cut short"),
    ("csv", with_wrong_checksum(PACKED), "its checksum is wrong"),
    ("csv", PACKED + b"3,left over,1\n", "a part of it is not gzip"),
]


@pytest.mark.parametrize(("form", "content", "message"), UNREADABLE, ids=range(len(UNREADABLE)))
def test_what_is_ambiguous_or_damaged_stops_the_job(weir, form, content, message):
    result = read(weir, COLUMNS, content, form=form)
    assert result.status == 1 and message in result.stderr


def test_a_cut_zstd_file_stops_the_job(weir):
    result = read(weir, COLUMNS, zstd(CLEAN["csv"].encode())[:-2])
    assert result.status == 1 and "cut short" in result.stderr


@pytest.mark.parametrize(
    ("kind", "text", "message"),
    [
        ("DATE", "01/02/2024", "day and month could be swapped"),
        ("DOUBLE", '"1,234"', "a comma could mark thousands or decimals"),
        ("INT", "1.000", "it has a point"),
    ],
)
def test_an_ambiguous_value_is_never_guessed(weir, kind, text, message):
    result = read(weir, f"v {kind}", text + "\n")
    assert result.rows == [] and message in result.rejects[0]["error"]


def test_timestamps_are_read_in_any_plain_spelling(weir):
    spellings = ["2024-01-31 09:05:00", "2024-01-31T09:05", "2024/1/31 9:05 AM", "20240131T090500Z"]
    result = read(weir, "v TIMESTAMP(3)", "\n".join([*spellings, "2024-01-31 10:05:00.000+01:00"]))
    assert values(result) == [("2024-01-31 09:05:00",)] * 5


def test_what_may_surprise_keeps_flinks_answer_and_gets_a_notice(weir):
    result = read(weir, COLUMNS, "1, a, 2\n")
    assert values(result) == [(1, " a", 2.0)] and "LTRIM" in result.stderr
    result = read(weir, COLUMNS, '{"id":1,"Name":"a"}\n', form="json")
    assert values(result) == [(1, None, None)] and "'Name' does not fill" in result.stderr


def test_another_encoding_is_named_or_set_aside(weir):
    content = CLEAN["csv"].encode("cp1252")
    assert values(read(weir, COLUMNS, content, options={"encoding": "windows-1252"})) == ROWS
    result = read(weir, COLUMNS, content)
    assert values(result) == ROWS[1:] and "set 'encoding'" in result.rejects[0]["error"]


def gzip_with_every_header_field(data):
    header = b"\x1f\x8b\x08\x1e" + bytes(6) + b"\x03\x00abc" + b"name\0" + b"comment\0"
    deflater = zlib.compressobj(wbits=-15)
    body = deflater.compress(data) + deflater.flush()
    checks = struct.pack("<H", zlib.crc32(header) & 0xFFFF)
    return header + checks + body + struct.pack("<II", zlib.crc32(data), len(data))


@pytest.mark.threads
def test_gzip_members_may_end_anywhere_in_a_read(weir):
    rng = random.Random(1)
    lines = [rng.randbytes(rng.randrange(20)).hex() for _ in range(30_000)]
    members = b"".join(gzip_with_every_header_field(f"{line}\n".encode()) for line in lines)
    result = read(weir, "line STRING", members, *SMALL_CHUNKS, form="raw")
    assert [row["line"] for row in result.rows] == lines


def test_compressed_rows_come_out_as_they_arrive(weir):
    deflater = zlib.compressobj(wbits=31)
    with weir.start(files("t", "n INT", "-") + "SELECT * FROM t") as job:
        for n in range(3):
            job.stdin.write(deflater.compress(b"%d\n" % n) + deflater.flush(zlib.Z_SYNC_FLUSH))
            job.stdin.flush()
            assert job.stdout.readline() == b'{"n":%d}\n' % n
        job.communicate(deflater.flush())
    assert job.returncode == 0
