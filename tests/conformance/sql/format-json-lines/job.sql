-- Keys come in any order and spelling, and a line that is an array gives a row for each object.
-- compare: set
SET 'execution.runtime-mode' = 'streaming';

CREATE TABLE t (
  id INT,
  `naïve key` STRING,
  a_rather_long_column_name BOOLEAN
) WITH (
  'connector' = 'filesystem',
  'path' = 't.jsonl',
  'format' = 'json'
);

CREATE TABLE sink (
  id INT,
  `naïve key` STRING,
  a_rather_long_column_name BOOLEAN
) WITH (
  'connector' = 'print'
);

INSERT INTO sink
SELECT *
FROM t;
