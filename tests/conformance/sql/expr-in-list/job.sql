-- IN finds a value in short and long lists, and is NULL where a NULL might have matched.
-- compare: set
SET 'execution.runtime-mode' = 'streaming';

CREATE TABLE t (
  id INT,
  i INT,
  s STRING,
  n DECIMAL(6, 2),
  d DOUBLE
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
  c9 STRING,
  c10 STRING,
  c11 STRING,
  c12 STRING,
  c13 STRING,
  c14 STRING,
  c15 STRING,
  c16 STRING
) WITH (
  'connector' = 'print'
);

INSERT INTO sink
SELECT
  id,
  CAST(i IN (1) AS STRING) AS c1,
  CAST(i IN (1, 7) AS STRING) AS c2,
  CAST(i IN (1, 2, 3, 4, 5, -3) AS STRING) AS c3,
  CAST(i NOT IN (1, 2, 3, 4, 5, -3) AS STRING) AS c4,
  CAST(i IN (1, NULL) AS STRING) AS c5,
  CAST(i IN (1, 2, 3, 4, NULL) AS STRING) AS c6,
  CAST(i NOT IN (1, 2, 3, 4, NULL) AS STRING) AS c7,
  CAST(i IN (id, id + 5, 100) AS STRING) AS c8,
  CAST(i IN (1, 2, 3, 3000000000, 7) AS STRING) AS c9,
  CAST(s IN ('pv', 'buy') AS STRING) AS c10,
  CAST(s IN ('pv', 'cart', 'fav', '', 'favourite') AS STRING) AS c11,
  CAST(s NOT IN ('pv', 'cart', 'fav', 'buy ') AS STRING) AS c12,
  CAST(n IN (1.5, 2, 3, 4.25) AS STRING) AS c13,
  CAST(n IN (0.1, 7) AS STRING) AS c14,
  CAST(d IN (1.5e0, 0e0, 7e0, 8e0) AS STRING) AS c15,
  CAST(i IN ('1', '7') AS STRING) AS c16
FROM t;
