-- Hexadecimal and Base64, with odd lengths, missing padding and bytes that are not text.
-- compare: set
SET 'execution.runtime-mode' = 'streaming';

CREATE TABLE t (
  id INT,
  s STRING,
  h STRING,
  b STRING,
  n BIGINT
) WITH (
  'connector' = 'filesystem',
  'path' = 't.jsonl',
  'format' = 'json'
);

CREATE TABLE sink (
  id INT,
  hex_1 STRING,
  hex_2 STRING,
  hex_3 STRING,
  bin_1 STRING,
  unhex_1 BYTES,
  to_base64_1 STRING,
  to_base64_2 STRING,
  from_base64_1 STRING,
  from_base64_2 BYTES,
  md5_1 STRING
) WITH (
  'connector' = 'print'
);

INSERT INTO sink
SELECT
  id,
  HEX(s) AS hex_1,
  HEX(n) AS hex_2,
  HEX(CAST(n % 100 AS INT)) AS hex_3,
  BIN(n) AS bin_1,
  UNHEX(h) AS unhex_1,
  TO_BASE64(s) AS to_base64_1,
  TO_BASE64(CAST(s AS BYTES)) AS to_base64_2,
  FROM_BASE64(b) AS from_base64_1,
  CAST(FROM_BASE64(b) AS BYTES) AS from_base64_2,
  MD5(FROM_BASE64(b)) AS md5_1
FROM t;
