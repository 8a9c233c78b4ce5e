-- IS_ALPHA, IS_DIGIT and IS_DECIMAL know Unicode and are false for NULL; TYPEOF names a type.
-- compare: set
SET 'execution.runtime-mode' = 'streaming';

CREATE TABLE t (
  id INT,
  s STRING,
  n DECIMAL(6, 2),
  m MAP<STRING, INT>
) WITH (
  'connector' = 'filesystem',
  'path' = 't.jsonl',
  'format' = 'json'
);

CREATE TABLE sink (
  id INT,
  c1 STRING,
  c2 STRING,
  c3 STRING,
  c4 STRING,
  c5 STRING,
  c6 STRING,
  c7 STRING,
  c8 STRING,
  c9 STRING,
  c10 STRING
) WITH (
  'connector' = 'print'
);

INSERT INTO sink
SELECT
  id,
  CAST(IS_ALPHA(s) AS STRING) AS c1,
  CAST(IS_DIGIT(s) AS STRING) AS c2,
  CAST(IS_DECIMAL(s) AS STRING) AS c3,
  CAST(IS_DIGIT(id) AS STRING) AS c4,
  CAST(IS_DECIMAL(id) AS STRING) AS c5,
  CAST(IS_ALPHA(id) AS STRING) AS c6,
  CAST(TYPEOF(s) AS STRING) AS c7,
  CAST(TYPEOF(n * n) AS STRING) AS c8,
  CAST(TYPEOF(m) AS STRING) AS c9,
  CAST(TYPEOF(1) AS STRING) AS c10
FROM t;
