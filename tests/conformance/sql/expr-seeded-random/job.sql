-- RAND and RAND_INTEGER with a seed give the sequence of java.util.Random.
-- compare: set
SET 'execution.runtime-mode' = 'streaming';

CREATE TABLE t (
  id INT,
  bound INT
) WITH (
  'connector' = 'filesystem',
  'path' = 't.csv',
  'format' = 'csv',
  'csv.null-literal' = 'NULL'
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
  c9 STRING
) WITH (
  'connector' = 'print'
);

INSERT INTO sink
SELECT
  id,
  CAST(RAND(42) AS STRING) AS c1,
  CAST(RAND(-1) AS STRING) AS c2,
  CAST(RAND(id) AS STRING) AS c3,
  CAST(RAND_INTEGER(3, 100) AS STRING) AS c4,
  CAST(RAND_INTEGER(5, 7) AS STRING) AS c5,
  CAST(RAND_INTEGER(id, bound) AS STRING) AS c6,
  CAST(RAND() < 1 AS STRING) AS c7,
  CAST(RAND_INTEGER(bound) < bound AS STRING) AS c8,
  CAST(CHAR_LENGTH(UUID()) AS STRING) AS c9
FROM t;
