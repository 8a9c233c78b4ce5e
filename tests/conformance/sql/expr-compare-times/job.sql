-- Dates, times and timestamps of any precision compare with each other and with text.
-- compare: set
SET 'execution.runtime-mode' = 'streaming';
SET 'table.local-time-zone' = 'Asia/Shanghai';

CREATE TABLE t (
  id INT,
  a TIMESTAMP(3),
  b TIMESTAMP(9),
  d DATE,
  tod TIME(0),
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
  c14 STRING
) WITH (
  'connector' = 'print'
);

INSERT INTO sink
SELECT
  id,
  CAST(a = b AS STRING) AS c1,
  CAST(a < b AS STRING) AS c2,
  CAST(a > b AS STRING) AS c3,
  CAST(a = '2024-03-10 08:00:00' AS STRING) AS c4,
  CAST(a > '2024-03-10 08:00:00' AS STRING) AS c5,
  CAST(d = '2024-03-10' AS STRING) AS c6,
  CAST(d < '2024-03-10' AS STRING) AS c7,
  CAST(d >= DATE '2024-03-09' AS STRING) AS c8,
  CAST(tod < TIME '12:00:00' AS STRING) AS c9,
  CAST(a < CAST(b AS TIMESTAMP_LTZ(9)) AS STRING) AS c10,
  CAST(CAST(a AS TIMESTAMP_LTZ(3)) = CAST(b AS TIMESTAMP_LTZ(9)) AS STRING) AS c11,
  CAST(p > FALSE AS STRING) AS c12,
  CAST(p = (a = b) AS STRING) AS c13,
  CAST(d IN (DATE '2024-03-10', DATE '2024-01-01', DATE '2024-01-02', DATE '1969-12-31') AS STRING) AS c14
FROM t;
