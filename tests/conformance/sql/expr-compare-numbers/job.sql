-- Numbers of different types compare by value, and NaN is unequal to everything.
-- compare: set
SET 'execution.runtime-mode' = 'streaming';

CREATE TABLE t (
  id INT,
  i INT,
  b BIGINT,
  f FLOAT,
  d DOUBLE,
  n DECIMAL(10, 3),
  w DECIMAL(38, 0),
  v DECIMAL(38, 30)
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
  c20 STRING,
  c21 STRING,
  c22 STRING,
  c24 STRING,
  c25 STRING,
  c26 STRING,
  c27 STRING,
  c28 STRING
) WITH (
  'connector' = 'print'
);

INSERT INTO sink
SELECT
  id,
  CAST(i = b AS STRING) AS c1,
  CAST(i < b AS STRING) AS c2,
  CAST(i >= b AS STRING) AS c3,
  CAST(i = f AS STRING) AS c4,
  CAST(i < f AS STRING) AS c5,
  CAST(b = d AS STRING) AS c6,
  CAST(b > d AS STRING) AS c7,
  CAST(d = f AS STRING) AS c8,
  CAST(d <> f AS STRING) AS c9,
  CAST(f <= d AS STRING) AS c10,
  CAST(d > 0 AS STRING) AS c11,
  CAST(d >= 1e-1 AS STRING) AS c12,
  CAST(f = 0.1 AS STRING) AS c13,
  CAST(n = d AS STRING) AS c14,
  CAST(n < i AS STRING) AS c15,
  CAST(n >= b AS STRING) AS c16,
  CAST(i = 1.0 AS STRING) AS c17,
  CAST(i < 1.5 AS STRING) AS c18,
  CAST(w < v AS STRING) AS c20,
  CAST(w >= v AS STRING) AS c21,
  CAST(w > b AS STRING) AS c22,
  CAST(v > n AS STRING) AS c24,
  CAST(i IS DISTINCT FROM b AS STRING) AS c25,
  CAST(n IS NOT DISTINCT FROM b AS STRING) AS c26,
  CAST(i BETWEEN b AND 2 AS STRING) AS c27,
  CAST(i NOT BETWEEN SYMMETRIC 1 AND b AS STRING) AS c28
FROM t;
