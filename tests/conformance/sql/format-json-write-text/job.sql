-- Text, arrays and rows are written with their escapes and NULLs.
-- compare: set

CREATE TABLE t (
  id INT,
  s STRING,
  a ARRAY<STRING>,
  r ROW<x INT, y STRING>
) WITH (
  'connector' = 'filesystem',
  'path' = 't.csv',
  'format' = 'csv',
  'csv.null-literal' = '~'
);

CREATE TABLE written (
  id INT,
  s STRING,
  a ARRAY<STRING>,
  r ROW<x INT, y STRING>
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
