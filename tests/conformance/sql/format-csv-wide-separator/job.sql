-- The separator may be any one character.
-- compare: set

CREATE TABLE t (
  id INT,
  a STRING,
  b STRING
) WITH (
  'connector' = 'filesystem',
  'path' = 't.csv',
  'format' = 'csv',
  'csv.field-delimiter' = '\u00A7'
);

CREATE TABLE sink (
  id INT,
  a STRING,
  b STRING
) WITH ('connector' = 'print');

INSERT INTO sink SELECT * FROM t;
