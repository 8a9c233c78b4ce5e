-- An escape character works inside and outside quotes.
-- compare: set

CREATE TABLE t (
  id INT,
  a STRING,
  b STRING
) WITH (
  'connector' = 'filesystem',
  'path' = 't.csv',
  'format' = 'csv',
  'csv.escape-character' = '\'
);

CREATE TABLE sink (
  id INT,
  a STRING,
  b STRING
) WITH ('connector' = 'print');

INSERT INTO sink SELECT * FROM t;
