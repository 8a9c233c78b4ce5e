-- With quoting disabled a quote is text.
-- compare: set

CREATE TABLE t (
  id INT,
  a STRING,
  b STRING
) WITH (
  'connector' = 'filesystem',
  'path' = 't.csv',
  'format' = 'csv',
  'csv.disable-quote-character' = 'true'
);

CREATE TABLE sink (
  id INT,
  a STRING,
  b STRING
) WITH ('connector' = 'print');

INSERT INTO sink SELECT * FROM t;
