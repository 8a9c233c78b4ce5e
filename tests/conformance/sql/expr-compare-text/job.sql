-- Text compares by code point with no padding, whatever its length.
-- compare: set
SET 'execution.runtime-mode' = 'streaming';

CREATE TABLE t (
  id INT,
  a STRING,
  b STRING
) WITH (
  'connector' = 'filesystem',
  'path' = 't.jsonl',
  'format' = 'json'
);

CREATE TABLE sink (
  id INT,
  c1 STRING,
  c2 STRING,
  c3 STRING,
  c4 STRING,
  c5 STRING,
  c6 STRING,
  c7 STRING,
  c8 STRING,
  c9 STRING,
  c10 STRING,
  c11 STRING,
  c12 STRING,
  c13 STRING,
  c14 STRING,
  c15 STRING,
  c16 STRING,
  c17 STRING,
  c18 STRING,
  c19 STRING,
  c20 STRING,
  c21 STRING,
  c22 STRING,
  c23 STRING,
  c24 STRING,
  c25 STRING,
  c26 STRING,
  c27 STRING
) WITH (
  'connector' = 'print'
);

INSERT INTO sink
SELECT
  id,
  CAST(a = b AS STRING) AS c1,
  CAST(a <> b AS STRING) AS c2,
  CAST(a < b AS STRING) AS c3,
  CAST(a <= b AS STRING) AS c4,
  CAST(a > b AS STRING) AS c5,
  CAST(a >= b AS STRING) AS c6,
  CAST(a IS DISTINCT FROM b AS STRING) AS c7,
  CAST(a = '' AS STRING) AS c8,
  CAST(a <> '' AS STRING) AS c9,
  CAST(a = 'p' AS STRING) AS c10,
  CAST('pv' = b AS STRING) AS c11,
  CAST(b <> 'pv' AS STRING) AS c12,
  CAST(a = 'buy' AS STRING) AS c13,
  CAST(b = 'buy' AS STRING) AS c14,
  CAST(b = 'cart' AS STRING) AS c15,
  CAST(a = 'favour' AS STRING) AS c16,
  CAST(b = 'favour' AS STRING) AS c17,
  CAST(a = 'checkout' AS STRING) AS c18,
  CAST(b = 'checkout' AS STRING) AS c19,
  CAST(a = 'checkout-page' AS STRING) AS c20,
  CAST(b = 'checkout-page' AS STRING) AS c21,
  CAST(a = '0123456789abcdef' AS STRING) AS c22,
  CAST(b = '0123456789abcdef' AS STRING) AS c23,
  CAST(a = '0123456789abcdefg' AS STRING) AS c24,
  CAST(a < 'd' AS STRING) AS c25,
  CAST('d' < b AS STRING) AS c26,
  CAST(CAST(a AS BYTES) = CAST(b AS BYTES) AS STRING) AS c27
FROM t;
