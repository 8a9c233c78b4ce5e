-- Another separator and quote, comments and a null literal.
-- compare: set

CREATE TABLE t (
  id INT,
  a STRING,
  b STRING
) WITH (
  'connector' = 'filesystem',
  'path' = 't.csv',
  'format' = 'csv',
  'csv.field-delimiter' = '\t',
  'csv.quote-character' = '|',
  'csv.allow-comments' = 'true',
  'csv.null-literal' = 'n/a'
);

CREATE TABLE sink (
  id INT,
  a STRING,
  b STRING
) WITH ('connector' = 'print');

INSERT INTO sink SELECT * FROM t;
