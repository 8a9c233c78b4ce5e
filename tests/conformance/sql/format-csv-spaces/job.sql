-- Spaces stay in text and go around numbers and after a closing quote; a last separator is allowed.
-- compare: set

CREATE TABLE t (
  id INT,
  a STRING,
  b STRING
) WITH (
  'connector' = 'filesystem',
  'path' = 't.csv',
  'format' = 'csv'
);

CREATE TABLE sink (
  id INT,
  a STRING,
  b STRING
) WITH ('connector' = 'print', 'print-identifier' = 'rows');

INSERT INTO sink SELECT * FROM t;
