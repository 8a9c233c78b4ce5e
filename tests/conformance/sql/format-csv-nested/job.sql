-- Arrays and rows with another element separator, empty and NULL elements.
-- compare: set

CREATE TABLE t (
  id INT,
  a ARRAY<STRING>,
  n ARRAY<INT>,
  r ROW<x INT, y STRING>
) WITH (
  'connector' = 'filesystem',
  'path' = 't.csv',
  'format' = 'csv',
  'csv.array-element-delimiter' = ':',
  'csv.null-literal' = '-',
  'csv.ignore-parse-errors' = 'true'
);

CREATE TABLE sink (
  id INT,
  a ARRAY<STRING>,
  n ARRAY<INT>,
  r ROW<x INT, y STRING>
) WITH ('connector' = 'print');

INSERT INTO sink SELECT * FROM t;
