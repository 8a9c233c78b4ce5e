-- Floats, bytes, times and instants.
-- compare: set

CREATE TABLE t (
  t TINYINT,
  f FLOAT,
  d DOUBLE,
  m DECIMAL(20, 8),
  y BYTES,
  dt DATE,
  tm TIME(0),
  ts TIMESTAMP(9),
  lt TIMESTAMP_LTZ(3),
  b BOOLEAN
) WITH (
  'connector' = 'filesystem',
  'path' = 't.csv',
  'format' = 'csv',
  'csv.null-literal' = '~'
);

CREATE TABLE sink (
  t TINYINT,
  f FLOAT,
  d DOUBLE,
  m DECIMAL(20, 8),
  y BYTES,
  dt DATE,
  tm TIME(0),
  ts TIMESTAMP(9),
  lt TIMESTAMP_LTZ(3),
  b BOOLEAN
) WITH ('connector' = 'print');

INSERT INTO sink SELECT * FROM t;
