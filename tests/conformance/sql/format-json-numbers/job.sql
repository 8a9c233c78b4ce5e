-- Numbers are read from JSON numbers and strings, and integers and decimals keep every digit.
-- compare: set
SET 'execution.runtime-mode' = 'streaming';

CREATE TABLE t (
  id INT,
  tiny TINYINT,
  i INT,
  big BIGINT,
  f FLOAT,
  d DOUBLE,
  n DECIMAL(38, 10)
) WITH (
  'connector' = 'filesystem',
  'path' = 't.jsonl',
  'format' = 'json'
);

CREATE TABLE sink (
  id INT,
  tiny TINYINT,
  i INT,
  big BIGINT,
  f FLOAT,
  d DOUBLE,
  n DECIMAL(38, 10)
) WITH (
  'connector' = 'print'
);

INSERT INTO sink
SELECT *
FROM t;
