-- Casts among dates, times and timestamps go through the session time zone and cut fractions off.
-- compare: set
SET 'execution.runtime-mode' = 'streaming';
SET 'table.local-time-zone' = 'America/New_York';

CREATE TABLE t (
  id INT,
  ts TIMESTAMP(9),
  d DATE,
  tod TIME(0),
  s STRING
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
  c6 TIMESTAMP_LTZ(3),
  c7 STRING,
  c8 STRING,
  c9 STRING,
  c10 STRING,
  c11 TIMESTAMP_LTZ(3),
  c12 STRING,
  c13 TIMESTAMP_LTZ(3),
  c14 STRING,
  c15 STRING,
  c16 TIMESTAMP_LTZ(6)
) WITH (
  'connector' = 'print'
);

INSERT INTO sink
SELECT
  id,
  CAST(CAST(ts AS TIMESTAMP(0)) AS STRING) AS c1,
  CAST(CAST(ts AS TIMESTAMP(2)) AS STRING) AS c2,
  CAST(CAST(ts AS TIMESTAMP(6)) AS STRING) AS c3,
  CAST(CAST(ts AS DATE) AS STRING) AS c4,
  CAST(CAST(ts AS TIME(0)) AS STRING) AS c5,
  CAST(ts AS TIMESTAMP_LTZ(3)) AS c6,
  CAST(CAST(CAST(ts AS TIMESTAMP_LTZ(6)) AS TIMESTAMP(3)) AS STRING) AS c7,
  CAST(CAST(CAST(ts AS TIMESTAMP_LTZ(3)) AS DATE) AS STRING) AS c8,
  CAST(CAST(CAST(ts AS TIMESTAMP_LTZ(3)) AS TIME(0)) AS STRING) AS c9,
  CAST(CAST(d AS TIMESTAMP(3)) AS STRING) AS c10,
  CAST(d AS TIMESTAMP_LTZ(3)) AS c11,
  CAST(CAST(tod AS TIMESTAMP(3)) AS STRING) AS c12,
  CAST(tod AS TIMESTAMP_LTZ(3)) AS c13,
  CAST(TRY_CAST(s AS DATE) AS STRING) AS c14,
  CAST(TRY_CAST(s AS TIMESTAMP(3)) AS STRING) AS c15,
  TRY_CAST(s AS TIMESTAMP_LTZ(6)) AS c16
FROM t;
