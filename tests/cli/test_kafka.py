"""Reading and writing topics: positions, formats, metadata and bad messages."""

import json
import struct
import time

import pytest
from confluent_kafka import Producer, TopicPartition
from processes import Running
from tables import files

BOUNDED = {"scan.bounded.mode": "latest-offset"}
T0 = 1_700_000_000_000


def numbers(first, end, **more):
    return [{"value": json.dumps({"n": n}), **more} for n in range(first, end)]


def read_numbers(weir, kafka, topic, options, *flags):
    table = kafka.table("t", "n INT", topic, BOUNDED | options)
    result = weir.run(table + "SELECT n FROM t;", *flags)
    assert result.status == 0, result.stderr
    return sorted(row["n"] for row in result.rows)


def murmur2(data):
    """Java's, written from its definition, to check where keys go."""
    mask, m = 0xFFFFFFFF, 0x5BD1E995
    h = 0x9747B28C ^ len(data)
    whole = len(data) // 4 * 4
    for (k,) in struct.iter_unpack("<I", data[:whole]):
        k = k * m & mask
        h = (h * m & mask) ^ ((k ^ k >> 24) * m & mask)
    if whole < len(data):
        h = (h ^ int.from_bytes(data[whole:], "little")) * m & mask
    h = (h ^ h >> 13) * m & mask
    return (h ^ h >> 15) & 0x7FFFFFFF


def test_starts_and_ends(weir, kafka):
    topic = kafka.topic(2)
    for n in range(10):
        kafka.send(topic, numbers(n, n + 1, partition=n % 2, timestamp=T0 + n))
    group = kafka.consumer(**{"group.id": topic})
    group.commit(
        offsets=[TopicPartition(topic, 0, 2), TopicPartition(topic, 1, 4)], asynchronous=False
    )
    group.close()
    of_group = {"properties.group.id": topic}
    listed = "partition:0,offset:1;partition:1,offset:3"
    cases = [
        ({}, range(10)),
        ({"scan.startup.mode": "latest-offset"}, []),
        ({"scan.startup.mode": None} | of_group, [4, 6, 8, 9]),
        ({"scan.startup.mode": "timestamp", "scan.startup.timestamp-millis": T0 + 7}, [7, 8, 9]),
        ({"scan.startup.mode": "timestamp", "scan.startup.timestamp-millis": T0 + 9}, [9]),
        (
            {"scan.startup.mode": "specific-offsets", "scan.startup.specific-offsets": listed},
            [2, 4, 6, 7, 8, 9],
        ),
        (
            {
                "scan.startup.mode": "specific-offsets",
                "scan.startup.specific-offsets": "partition:0,offset:4",
            }
            | of_group,
            [8, 9],
        ),
        ({"scan.bounded.mode": "timestamp", "scan.bounded.timestamp-millis": T0 + 3}, [0, 1, 2]),
        (
            {"scan.bounded.mode": "specific-offsets", "scan.bounded.specific-offsets": listed},
            [0, 1, 3, 5],
        ),
        ({"scan.bounded.mode": "group-offsets"} | of_group, [0, 1, 2, 3, 5, 7]),
        (
            {
                "scan.startup.mode": None,
                "properties.group.id": "new",
                "properties.auto.offset.reset": "earliest",
            },
            range(10),
        ),
    ]
    for options, expected in cases:
        assert read_numbers(weir, kafka, topic, options) == list(expected), options
    assert kafka.committed(topic, topic, 2) == [2, 4]  # a job with no checkpoints moves no group

    table = kafka.table(
        "t", "n INT", topic, {"scan.startup.mode": None, "properties.group.id": "new"}
    )
    result = weir.run(table + "SELECT n FROM t;")
    assert result.status == 2 and f"group 'new' has no offset for {topic}/0" in result.stderr


def test_topic_lists_and_patterns(weir, kafka):
    stem = kafka.topic()
    topics = [kafka.topic(name=f"{stem}.{ending}") for ending in ("a", "b", "bb")]
    for n, topic in enumerate(topics):
        kafka.send(topic, numbers(n, n + 1))
    assert read_numbers(weir, kafka, f"{topics[0]}; {topics[2]}", {}) == [0, 2]
    assert read_numbers(weir, kafka, None, {"topic-pattern": stem + r"\.(a|b)"}) == [0, 1]


def test_only_committed_messages_are_read(weir, kafka):
    topic = kafka.topic()
    producer = Producer({**kafka.client, "transactional.id": topic})
    producer.init_transactions()
    for n, ending in enumerate(["commit", "abort", "commit", "abort", None]):
        producer.begin_transaction()
        producer.produce(topic, json.dumps({"n": n}))
        producer.flush()
        if ending:
            getattr(producer, f"{ending}_transaction")()
    assert read_numbers(weir, kafka, topic, {}) == [0, 2]
    producer.abort_transaction()


@pytest.mark.parametrize("codec", ["gzip", "zstd"])
def test_many_messages_are_read_once(weir, kafka, codec):
    source, middle = kafka.topic(3), kafka.topic(2)
    kafka.send(
        source, [{"value": f"{n},{'x' * (n % 50)}", "partition": n % 3} for n in range(40_000)]
    )
    csv = BOUNDED | {"format": "csv"}
    result = weir.run(
        kafka.table("a", "n BIGINT, s STRING", source, csv)
        + kafka.table(
            "b", "n BIGINT, s STRING", middle, csv | {"properties.compression.type": codec}
        )
        + "INSERT INTO b SELECT * FROM a;"
        + "SELECT COUNT(DISTINCT n) AS n, COUNT(*) AS c, SUM(CHAR_LENGTH(s)) AS s FROM b;",
        "--threads=3",
    )
    assert result.rows == [{"n": 40_000, "c": 40_000, "s": 800 * sum(range(50))}], result.stderr


def test_many_keys_keep_their_partitions_and_their_order(weir, kafka):
    topic = kafka.topic(7)
    weir.write("n.csv", "".join(f"k{n % 90},{n}\n" for n in range(5000)))
    options = {"format": "csv", "key.format": "raw", "key.fields": "k"}
    result = weir.run(
        "CREATE TABLE s (k STRING, n INT)"
        " WITH ('connector' = 'filesystem', 'path' = 'n.csv', 'format' = 'csv');"
        + kafka.table("t", "k STRING, n INT", topic, options)
        + "INSERT INTO t SELECT * FROM s;"
    )
    written = [(m.partition(), int(m.value().split(b",")[1])) for m in kafka.read(topic)]
    assert written == sorted((murmur2(b"k%d" % (n % 90)) % 7, n) for n in range(5000)), (
        result.stderr
    )


def test_keys_and_metadata_both_ways(weir, kafka):
    first, second = kafka.topic(12), kafka.topic(12)
    columns = """k_id STRING, n INT, topic STRING METADATA,
        ts TIMESTAMP_LTZ(3) METADATA FROM 'timestamp',
        headers MAP<STRING, BYTES> METADATA, p INT METADATA FROM 'partition' VIRTUAL,
        o BIGINT METADATA FROM 'offset' VIRTUAL,
        kind STRING METADATA FROM 'timestamp-type' VIRTUAL"""
    options = {
        "format": None,
        "key.format": "json",
        "key.fields": "k_id",
        "key.fields-prefix": "k_",
        "value.format": "csv",
        "value.csv.null-literal": "none",
        "value.fields-include": "EXCEPT_KEY",
    }
    table = kafka.table("t", columns, f"{first};{second}", options | BOUNDED)
    rows = [
        f"('key {n}', {n or 'CAST(NULL AS INT)'}, '{second if n == 3 else first}',"
        f" TO_TIMESTAMP_LTZ({T0 + n}, 3), MAP['h', x'0{n}'])"
        for n in range(8)
    ]
    stray = f"('', 9, 'other', TO_TIMESTAMP_LTZ({T0}, 3), MAP['h', x''])"
    result = weir.run(table + f"INSERT INTO t VALUES {', '.join(rows)}, {stray};")
    assert result.status == 3 and "its topic is not one of the table's" in result.stderr

    written = sorted(kafka.read(first) + kafka.read(second), key=lambda m: m.timestamp())
    assert len(written) == 8
    for n, message in enumerate(written):
        assert message.key() == b'{"id":"key %d"}' % n
        assert message.value() == (b"%d" % n if n else b"none")
        assert message.partition() == murmur2(message.key()) % 12
        assert message.timestamp()[1] == T0 + n and message.headers() == [("h", bytes([n]))]
        assert message.topic() == (second if n == 3 else first)

    query = """SELECT k_id, n, topic, UNIX_TIMESTAMP(CAST(ts AS STRING)) AS s,
        HEX(CAST(headers['h'] AS STRING)) AS h, p, o, kind FROM t ORDER BY ts;"""
    assert weir.run(table + query).rows == [
        {
            "k_id": f"key {n}",
            "n": n or None,
            "topic": m.topic(),
            "s": T0 // 1000,
            "h": f"0{n}",
            "p": m.partition(),
            "o": m.offset(),
            "kind": "CreateTime",
        }
        for n, m in enumerate(written)
    ]


def test_a_message_is_a_record_whatever_it_holds(weir, kafka):
    topic = kafka.topic()
    kafka.send(
        topic,
        [
            '{\n "n": 1\n}',
            None,
            "",
            '[{"n": 2}, {"n": 3}]',
            '{"n": "x"}',
            '{"n":',
            '{"n": 4}\r\n',
            b"\xff",
        ],
    )
    table = kafka.table("t", "n INT, o BIGINT METADATA FROM 'offset'", topic, BOUNDED)
    result = weir.run(table + "SELECT * FROM t;")
    assert [(row["n"], row["o"]) for row in result.rows] == [(1, 0), (2, 3), (3, 3), (4, 6)]
    assert [(r["topic"], r["partition"], r["offset"]) for r in result.rejects] == [
        (topic, 0, offset) for offset in (4, 5, 7)
    ]

    topic = kafka.topic()
    kafka.send(topic, ['1,"two\nlines"', '2,"open', "3,c", '4,"d"'])
    result = weir.run(
        kafka.table("t", "n INT, s STRING", topic, BOUNDED | {"format": "csv"}) + "SELECT * FROM t;"
    )
    assert [tuple(row.values()) for row in result.rows] == [(1, "two\nlines"), (3, "c"), (4, "d")]
    assert [(r["input"], r["offset"]) for r in result.rejects] == [('2,"open', 1)]


def test_a_malformed_key_fails_its_message(weir, kafka):
    topic = kafka.topic()
    keys = [b"\0\0\0\7", None, b"\0\7"]
    kafka.send(topic, [{"key": key, "value": '{"n": 1}'} for key in keys])
    options = {"key.format": "raw", "key.fields": "k", "value.fields-include": "EXCEPT_KEY"}
    result = weir.run(
        kafka.table("t", "k INT, n INT", topic, BOUNDED | options) + "SELECT * FROM t;"
    )
    assert result.rows == [{"k": 7, "n": 1}, {"k": None, "n": 1}]
    assert [r["error"] for r in result.rejects] == ["its key: it has 2 bytes, but INT takes 4"]


@pytest.mark.parametrize(
    "key_format, columns, values, key",
    [
        ("raw", "k STRING", "'apple'", "6170706c65"),
        ("raw", "k INT", "7", "00000007"),
        ("raw", "k BIGINT", "-3", "fffffffffffffffd"),
        ("raw", "k DOUBLE", "1.5", "3ff8000000000000"),
        (
            "time-windowed",
            "k STRING, s BIGINT",
            "'apple', 1699999980000",
            "6170706c650000018bcfe519e0",
        ),
        (
            "session-windowed",
            "k STRING, s TIMESTAMP(3), e TIMESTAMP(3)",
            "'apple', TIMESTAMP '2023-11-14 22:13:20', TIMESTAMP '2023-11-14 22:13:25'",
            "6170706c650000018bcfe57b880000018bcfe56800",
        ),
    ],
)
def test_the_serdes_of_kafka_streams(weir, kafka, key_format, columns, values, key):
    topic = kafka.topic(12)
    names = ";".join(column.split()[0] for column in columns.split(", "))
    options = {
        "format": "raw",
        "key.format": key_format,
        "key.fields": names,
        "value.fields-include": "EXCEPT_KEY",
    }
    table = kafka.table("t", f"{columns}, v BIGINT", topic, BOUNDED | options)
    row = f"{values}, CAST(NULL AS BIGINT)"
    result = weir.run(
        f"{table} INSERT INTO t VALUES ({row});"
        f"SELECT COUNT(*) AS n FROM (SELECT * FROM t UNION VALUES ({row}));"
    )
    assert result.rows == [{"n": 1}], result.stderr  # what is read back is the same row
    assert weir.run(f"{table} SELECT COUNT(k) AS n FROM t;").rows == [{"n": 1}]
    (message,) = kafka.read(topic)
    assert (message.key().hex(), message.value()) == (key, None)
    inner = b"apple" if "windowed" in key_format else message.key()
    assert message.partition() == murmur2(inner) % 12


def test_upserts_both_ways(weir, kafka):
    source, totals = kafka.topic(2), kafka.topic(3)
    changes = [(1, "a", 5), (2, "a", 1), (3, "b", 7), (1, "c", 2), (3, None, None), (4, None, None)]
    kafka.send(
        source,
        [
            {"key": str(id), "value": tag and json.dumps({"tag": tag, "n": n}), "partition": id % 2}
            for id, tag, n in changes
        ],
    )
    options = {
        "key.format": "csv",
        "value.format": "json",
        "value.fields-include": "EXCEPT_KEY",
    } | BOUNDED
    result = weir.run(
        "SET 'execution.runtime-mode' = 'streaming'; SET 'weir.step.size' = '1b';"
        + kafka.table(
            "s",
            "id INT PRIMARY KEY NOT ENFORCED, tag STRING, n INT",
            source,
            options,
            "upsert-kafka",
        )
        + kafka.table(
            "t", "tag STRING PRIMARY KEY NOT ENFORCED, n INT", totals, options, "upsert-kafka"
        )
        + "INSERT INTO t SELECT tag, SUM(n) FROM s GROUP BY tag;"
        + "SET 'execution.runtime-mode' = 'batch'; SELECT * FROM t ORDER BY tag;"
    )
    assert result.rows == [{"tag": "a", "n": 1}, {"tag": "c", "n": 2}], result.stderr
    assert {m.key(): m.value() for m in kafka.read(totals)} == {
        b"a": b'{"n":1}',
        b"b": None,
        b"c": b'{"n":2}',
    }


@pytest.mark.parametrize(
    "mode, expected", [("streaming", ["+I", "+I", "-D", "+I"]), ("batch", [None, None])]
)
def test_a_tombstone_needs_no_event_time(weir, kafka, mode, expected):
    topic = kafka.topic()
    changes = [(1, T0), (2, T0 + 1), (1, None), (3, T0 + 2), (4, None)]
    kafka.send(topic, [{"key": str(id), "value": ms and str(ms)} for id, ms in changes])
    columns = """id INT PRIMARY KEY NOT ENFORCED, ms BIGINT, ts AS TO_TIMESTAMP_LTZ(ms, 3),
        WATERMARK FOR ts AS ts"""
    options = {"key.format": "csv", "value.format": "csv", "value.fields-include": "EXCEPT_KEY"}
    table = kafka.table("t", columns, topic, options | BOUNDED, "upsert-kafka")
    result = weir.run(table + "SELECT * FROM t;", f"--set=execution.runtime-mode={mode}")
    assert [row.get("op") for row in result.rows] == expected, result.stderr
    assert result.status == 0 and all(row["ts"] for row in result.rows)

    weir.write("asked.csv", "".join(f"{id},{T0 + 10}\n" for id in range(1, 5)))
    query = "SELECT a.id FROM asked AS a JOIN t FOR SYSTEM_TIME AS OF a.ts ON a.id = t.id;"
    script = table + files("asked", columns.replace("PRIMARY KEY NOT ENFORCED", ""), "asked.csv")
    result = weir.run(script + query, f"--set=execution.runtime-mode={mode}")
    assert result.status == 0 and sorted(row["id"] for row in result.rows) == [2, 3], result.stderr


def test_a_changelog_keeps_its_order(weir, kafka):
    topic = kafka.topic(4)
    weir.write("n.csv", "".join(f"{n % 3}\n" for n in range(300)))
    result = weir.run(
        "SET 'execution.runtime-mode' = 'streaming'; SET 'weir.step.size' = '16b';"
        + files("s", "k INT", "n.csv")
        + kafka.table("t", "k INT, n BIGINT", topic, BOUNDED | {"format": "debezium-json"})
        + "INSERT INTO t SELECT k, COUNT(*) FROM s GROUP BY k UNION ALL SELECT 3 + k, 0 FROM s;"
        + "SET 'execution.runtime-mode' = 'batch'; SELECT * FROM t WHERE k < 3 ORDER BY k;"
    )
    assert result.rows == [{"k": k, "n": 100} for k in range(3)], result.stderr
    assert {message.partition() for message in kafka.read(topic)} == {0}


def test_a_cleaner_job_between_topics(weir, kafka):
    source, sink = kafka.topic(), kafka.topic()
    kafka.send(source, ['{"a": " x "}', None, '{\n"a": "y"}', "junk"])
    common = f"connector: kafka, properties.bootstrap.servers: '{kafka.servers}'"
    weir.write(
        "job.yml",
        f"source: {{{common}, topic: {source}, scan.startup.mode: earliest-offset,"
        " scan.bounded.mode: latest-offset}\n"
        f"sink: {{{common}, topic: {sink}}}\n"
        "decoder: {type: json}\nfilters:\n  - {type: trim, params: {fields: [a]}}\n",
    )
    result = weir.call("run", "job.yml")
    assert kafka.values(sink) == ['{"a":"x"}', '{"a":"y"}'], result.stderr
    assert [(r["input"], r["offset"]) for r in result.rejects] == [("junk", 3)]


def test_the_last_header_of_a_name_wins(weir, kafka):
    topic = kafka.topic()
    many = [(f"h{n}", b"x") for n in range(50_000)]
    headers = [("a", b"1"), ("A", b"2"), *many, ("a", b"3")]
    kafka.send(topic, [{"value": "{}", "headers": headers}, {"value": "{}"}])
    table = kafka.table("t", "n INT, headers MAP<STRING, BYTES> METADATA", topic, BOUNDED)
    query = """SELECT CARDINALITY(headers) AS n,
        CAST(headers['a'] AS STRING) || CAST(headers['A'] AS STRING) AS s FROM t;"""
    assert weir.run(table + query).rows == [{"n": 50_002, "s": "32"}, {"n": 0, "s": None}]


def test_a_message_that_the_broker_refuses_stops_the_job_with_nothing_committed(weir, kafka):
    topic = kafka.topic(cleanup_policy="compact")
    options = {"format": "raw", "sink.delivery-guarantee": "exactly-once"}
    result = weir.run(kafka.table("t", "s STRING", topic, options) + "INSERT INTO t VALUES ('a');")
    assert result.status == 1 and "if it is compacted, each needs a key" in result.stderr
    assert kafka.values(topic) == []


def test_a_message_that_is_too_large_is_set_aside(weir, kafka):
    topic = kafka.topic(max_message_bytes="5000")
    table = kafka.table("t", "s STRING", topic, {"format": "raw"})
    query = "INSERT INTO t SELECT REPEAT('x', n) FROM (VALUES (3000), (6000), (3001)) AS v (n);"
    result = weir.run(table + query)
    assert result.status == 1 and "the topic's max.message.bytes" in result.stderr
    table = kafka.table(
        "t", "s STRING", topic, {"format": "raw", "properties.max.request.size": 5000}
    )
    result = weir.run(table + query)
    assert [len(value) for value in kafka.values(topic)] == [3000, 3001], result.stderr
    assert result.status == 3 and "max.request.size" in result.rejects[0]["error"]


TIMED = "n INT, ts TIMESTAMP_LTZ(3) METADATA FROM 'timestamp', WATERMARK FOR ts AS ts"
PER_SECOND = """SELECT SUM(n) AS n FROM TABLE(TUMBLE(TABLE t, DESCRIPTOR(ts), INTERVAL '1' SECOND))
    GROUP BY window_start, window_end;"""


def test_the_slowest_partition_holds_the_watermark_unless_idle(weir, kafka):
    topic = kafka.topic(2)
    kafka.send(
        topic, [numbers(1, 2, partition=0, timestamp=T0 + ms)[0] for ms in (0, 1000, 2000, 3000)]
    )
    script = kafka.table("t", TIMED, topic) + PER_SECOND
    with Running(weir, script) as job:
        kafka.send(
            topic, [numbers(10, 11, partition=1, timestamp=T0 + ms)[0] for ms in (0, 1000, 1001)]
        )
        job.until(lambda: job.lines)
        time.sleep(0.3)
        assert job.lines == ['{"n":11}']
    own = {"scan.watermark.idle-timeout": "500ms", "scan.watermark.alignment.group": "g"}
    with Running(weir, kafka.table("t", TIMED, topic, own) + PER_SECOND) as job:
        job.until(lambda: len(job.lines) == 3)
        assert job.lines == ['{"n":11}', '{"n":21}', '{"n":1}']


def test_a_partition_that_waits_its_turn_is_not_idle(weir, kafka):
    topic = kafka.topic(2)
    dense = [T0] * 20_000 + [T0 + 9000] * 3
    sparse = [T0 + 1000] * 3 + [T0 + 2000] * 3 + [T0 + 9000] * 3
    for partition, times in [(1, sparse), (0, dense)]:
        kafka.send(topic, [numbers(1, 2, partition=partition, timestamp=ms)[0] for ms in times])
    flags = "--set=table.exec.source.idle-timeout=1ms", "--set=weir.step.size=1b"
    with Running(weir, kafka.table("t", TIMED, topic) + PER_SECOND, *flags) as job:
        job.until(lambda: len(job.lines) == 3 or (weir.folder / "job.rejects.jsonl").exists())
        assert job.lines == ['{"n":20000}', '{"n":3}', '{"n":3}']


def test_a_job_with_no_checkpoints_moves_its_group_if_asked(weir, kafka):
    topic = kafka.topic()
    kafka.send(topic, numbers(0, 2))
    options = {"properties.group.id": topic, "properties.enable.auto.commit": "true"}
    with Running(weir, kafka.table("t", "n INT", topic, options) + "SELECT n FROM t;") as job:
        job.until(lambda: kafka.committed(topic, topic) == [2])
        assert len(job.lines) == 2


@pytest.mark.release
def test_partitions_are_read_level_in_event_time(weir, kafka):
    """The dense partition takes many fetches, and the sparse one must not run ahead meanwhile."""
    topic = kafka.topic(2)
    for block in range(0, 300_000, 50_000):
        kafka.send(
            topic,
            [
                {"value": '{"n":0}', "partition": 0, "timestamp": T0 + n}
                for n in range(block, block + 50_000)
            ],
        )
    kafka.send(
        topic,
        [{"value": '{"n":1}', "partition": 1, "timestamp": T0 + n} for n in range(0, 300_000, 5)],
    )
    table = kafka.table(
        "t", TIMED, topic, BOUNDED | {"properties.max.partition.fetch.bytes": 100_000}
    )
    query = f"SELECT n, TIMESTAMPDIFF(SECOND, TO_TIMESTAMP_LTZ({T0}, 3), ts) AS s FROM t;"
    # A partition can get ahead by what one step takes, which here is 20 s of the sparse one.
    flags = ["--set=execution.runtime-mode=streaming", "--set=weir.step.size=32kb"]
    rows = weir.run(table + query, *flags).rows
    latest, widest = [0, 0], 0
    for row in rows:
        latest[row["n"]] = row["s"]
        widest = max(widest, latest[1] - latest[0])
    assert len(rows) == 360_000 and widest < 100


def test_new_partitions_and_topics_are_found(weir, kafka):
    stem = kafka.topic()
    options = {"topic-pattern": f"{stem}.*", "scan.topic-partition-discovery.interval": "100ms"}
    with Running(weir, kafka.table("t", "n INT", None, options) + "SELECT n FROM t;") as job:
        kafka.send(stem, numbers(0, 1))
        job.until(lambda: job.lines)
        kafka.widen(stem, 2)
        kafka.send(stem, numbers(1, 2, partition=1))
        kafka.send(kafka.topic(name=f"{stem}-more"), numbers(2, 3))
        job.until(lambda: len(job.lines) == 3)
        job.stop()
        assert sorted(job.lines) == [f'{{"n":{n}}}' for n in range(3)]


@pytest.mark.parametrize(
    "connector, options, message",
    [
        ("kafka", {"topic": None}, "needs the option 'topic'"),
        ("kafka", {"topic": "a,b"}, "separate names with ';'"),
        ("kafka", {"properties.bootstrap.servers": None}, "needs the option 'properties.bootstrap"),
        ("kafka", {"scan.startup.mode": None}, "needs 'properties.group.id'"),
        ("kafka", {"scan.startup.mode": "timestamp"}, "'scan.startup.timestamp-millis'"),
        ("kafka", {"scan.startup.mod": "x"}, "did you mean 'scan.startup.mode'"),
        ("kafka", {"json.ignore-parse-error": "true"}, "did you mean 'json.ignore-parse-errors'"),
        ("kafka", {"properties.no.such": "1"}, "unknown Kafka property 'no.such'"),
        ("kafka", {"properties.ssl.truststore.location": "t.jks"}, "export it as PEM"),
        ("kafka", {"scan.dead-letter-topic": "t"}, "would go round for ever"),
        ("kafka", {"key.format": "json"}, "'key.format' and 'key.fields' go together"),
        ("kafka", {"key.format": "json", "key.fields": "m"}, "'m', which is no stored column"),
        ("kafka", {"format": "session-windowed"}, "needs a key, a start and an end"),
        ("upsert-kafka", {"key.format": "json", "value.format": "json"}, "needs a PRIMARY KEY"),
    ],
)
def test_bad_options_are_refused(weir, kafka, connector, options, message):
    result = weir.run(kafka.table("t", "n INT", "t", options, connector) + "SELECT * FROM t;")
    assert result.status == 2 and message in result.stderr, result.stderr
