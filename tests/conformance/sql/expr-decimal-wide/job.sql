-- DECIMAL results stay exact when the product or the scaled dividend passes 128 bits.
-- compare: set
SET 'execution.runtime-mode' = 'streaming';

CREATE TABLE t (
  id INT,
  a DECIMAL(38, 18),
  b DECIMAL(38, 18),
  c DECIMAL(38, 37),
  w DECIMAL(38, 0)
) WITH (
  'connector' = 'filesystem',
  'path' = 't.csv',
  'format' = 'csv',
  'csv.null-literal' = 'NULL'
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
  c20 STRING
) WITH (
  'connector' = 'print'
);

INSERT INTO sink
SELECT
  id,
  CAST(a + b AS STRING) AS c1,
  CAST(a - b AS STRING) AS c2,
  CAST(a * b AS STRING) AS c3,
  CAST(a / b AS STRING) AS c4,
  CAST(a % b AS STRING) AS c5,
  CAST(c * c AS STRING) AS c6,
  CAST(c + c AS STRING) AS c7,
  CAST(c / b AS STRING) AS c8,
  CAST(a * c AS STRING) AS c9,
  CAST(w + c AS STRING) AS c10,
  CAST(w - a AS STRING) AS c11,
  CAST(w * c AS STRING) AS c12,
  CAST(w / 7 AS STRING) AS c13,
  CAST(w % a AS STRING) AS c14,
  CAST(a % c AS STRING) AS c15,
  CAST(c / w AS STRING) AS c16,
  CAST(CAST(a AS DOUBLE) AS STRING) AS c17,
  CAST(CAST(c AS DOUBLE) AS STRING) AS c18,
  CAST(CAST(w AS DOUBLE) AS STRING) AS c19,
  CAST(CAST(c AS DECIMAL(12, 10)) AS STRING) AS c20
FROM t;
