-- CASE and its relatives take the common type, and never evaluate the branch that a row skips.
-- compare: set
SET 'execution.runtime-mode' = 'streaming';

CREATE TABLE t (
  id INT,
  a INT,
  b INT,
  n DECIMAL(6, 2),
  f FLOAT,
  s STRING,
  p BOOLEAN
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
  c20 STRING,
  c21 STRING,
  c22 STRING,
  c23 STRING,
  c24 STRING,
  c25 STRING,
  c26 STRING,
  c27 STRING,
  c28 STRING,
  c29 STRING
) WITH (
  'connector' = 'print'
);

INSERT INTO sink
SELECT
  id,
  CAST(CASE WHEN b <> 0 THEN a / b END AS STRING) AS c1,
  CAST(CASE WHEN b = 0 THEN -1 WHEN a > 0 THEN a / b ELSE n END AS STRING) AS c2,
  CAST(CASE a WHEN 6 THEN 'six' WHEN 0 THEN 'nothing' ELSE s END AS STRING) AS c3,
  CAST(CASE WHEN p THEN 'a' ELSE 'bcd' END || '|' AS STRING) AS c4,
  CAST(CASE WHEN p THEN n ELSE f END AS STRING) AS c5,
  CAST(CASE WHEN p THEN a ELSE f END AS STRING) AS c6,
  CAST(CASE WHEN IS_DIGIT(s) THEN CAST(s AS INT) ELSE 0 END AS STRING) AS c7,
  CAST(b <> 0 AND a / b > 1 AS STRING) AS c8,
  CAST(b = 0 OR a / b > 1 AS STRING) AS c9,
  CAST(IF(p, a, b) AS STRING) AS c10,
  CAST(IF(a > b, 'yes', 'no') AS STRING) AS c11,
  CAST(IF(p, COALESCE(n, 2), 1) AS STRING) AS c12,
  CAST(COALESCE(a, b) AS STRING) AS c13,
  CAST(COALESCE(a, b, -1) AS STRING) AS c14,
  CAST(COALESCE(n, a) AS STRING) AS c15,
  CAST(COALESCE(f, 0.5) AS STRING) AS c16,
  CAST(COALESCE(s, 'none') AS STRING) AS c17,
  CAST(IFNULL(n, 0) AS STRING) AS c18,
  CAST(IFNULL(s, '') AS STRING) AS c19,
  CAST(NULLIF(a, 6) AS STRING) AS c20,
  CAST(NULLIF(a, b * 2) AS STRING) AS c21,
  CAST(NULLIF(s, '') AS STRING) AS c22,
  CAST(NULLIF(n, 0) AS STRING) AS c23,
  CAST(GREATEST(a, b) AS STRING) AS c24,
  CAST(LEAST(a, b, 1) AS STRING) AS c25,
  CAST(GREATEST(COALESCE(n, 0), id) AS STRING) AS c26,
  CAST(LEAST(f, 0.5) AS STRING) AS c27,
  CAST(GREATEST(s, 'a') AS STRING) AS c28,
  CAST(LEAST(s, '5') AS STRING) AS c29
FROM t;
