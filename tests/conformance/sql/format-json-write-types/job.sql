-- How each type is written.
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

CREATE TABLE written (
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
  'path' = 'out',
  'format' = 'json'
);

CREATE TABLE lines (
  line STRING
) WITH (
  'connector' = 'filesystem',
  'path' = 'out',
  'format' = 'raw'
);

CREATE TABLE sink (
  line STRING
) WITH ('connector' = 'print');

INSERT INTO written SELECT * FROM t;
INSERT INTO sink SELECT * FROM lines;
