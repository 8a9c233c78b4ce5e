-- Where errors are ignored, a short row is padded with NULLs and a long one is skipped.
-- compare: set

CREATE TABLE t (
  id INT,
  a STRING,
  b STRING
) WITH (
  'connector' = 'filesystem',
  'path' = 't.csv',
  'format' = 'csv',
  'csv.ignore-parse-errors' = 'true'
);

CREATE TABLE sink (
  id INT,
  a STRING,
  b STRING
) WITH ('connector' = 'print');

INSERT INTO sink SELECT * FROM t;
