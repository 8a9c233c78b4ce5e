-- Intervals add, negate, compare and multiply by whole numbers.
-- compare: set
SET 'execution.runtime-mode' = 'streaming';

CREATE TABLE t (
  id INT,
  i INT,
  ts TIMESTAMP(3)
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
  c7 STRING
) WITH (
  'connector' = 'print'
);

INSERT INTO sink
SELECT
  id,
  CAST(ts + INTERVAL '1' DAY * i AS STRING) AS c1,
  CAST(ts + i * INTERVAL '90' MINUTE AS STRING) AS c2,
  CAST(ts + INTERVAL '1' MONTH * i AS STRING) AS c3,
  CAST(ts + (INTERVAL '1' DAY + INTERVAL '2' HOUR) AS STRING) AS c4,
  CAST(ts + (INTERVAL '1' YEAR - INTERVAL '2' MONTH) AS STRING) AS c5,
  CAST(ts + -(INTERVAL '1' HOUR * i) AS STRING) AS c6,
  CAST(INTERVAL '1' HOUR * i > INTERVAL '30' MINUTE AS STRING) AS c7
FROM t;
