-- ENCODE and DECODE, with characters that a set lacks and bytes that are not valid in it.
-- compare: set
SET 'execution.runtime-mode' = 'streaming';

CREATE TABLE t (
  id INT,
  s STRING,
  b BYTES
) WITH (
  'connector' = 'filesystem',
  'path' = 't.jsonl',
  'format' = 'json'
);

CREATE TABLE sink (
  id INT,
  encode_1 BYTES,
  encode_2 BYTES,
  encode_3 BYTES,
  encode_4 BYTES,
  encode_5 BYTES,
  encode_6 BYTES,
  decode_1 STRING,
  decode_2 STRING,
  decode_3 STRING,
  decode_4 STRING,
  decode_5 STRING
) WITH (
  'connector' = 'print'
);

INSERT INTO sink
SELECT
  id,
  ENCODE(s, 'UTF-8') AS encode_1,
  ENCODE(s, 'US-ASCII') AS encode_2,
  ENCODE(s, 'ISO-8859-1') AS encode_3,
  ENCODE(s, 'UTF-16') AS encode_4,
  ENCODE(s, 'UTF-16LE') AS encode_5,
  ENCODE(s, 'utf-16be') AS encode_6,
  DECODE(b, 'UTF-8') AS decode_1,
  DECODE(b, 'US-ASCII') AS decode_2,
  DECODE(b, 'ISO-8859-1') AS decode_3,
  DECODE(b, 'UTF-16') AS decode_4,
  DECODE(ENCODE(s, 'GB18030'), 'GB18030') AS decode_5
FROM t;
