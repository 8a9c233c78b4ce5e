-- Arrays, maps and rows are cast element by element, and TRY_CAST gives NULL if any element fails.
-- compare: set
SET 'execution.runtime-mode' = 'streaming';

CREATE TABLE t (
  id INT,
  a ARRAY<INT>,
  s ARRAY<STRING>,
  m MAP<STRING, INT>,
  r ROW<x INT, y ARRAY<STRING>>
) WITH (
  'connector' = 'filesystem',
  'path' = 't.jsonl',
  'format' = 'json'
);

CREATE TABLE sink (
  id INT,
  c1 ARRAY<BIGINT>,
  c2 ARRAY<STRING>,
  c3 ARRAY<DECIMAL(4, 1)>,
  c4 ARRAY<INT>,
  c5 MAP<STRING, DOUBLE>,
  c6 ROW<p STRING, q ARRAY<DOUBLE>>,
  c7 ARRAY<DOUBLE>,
  c8 STRING,
  c9 STRING,
  c10 STRING
) WITH (
  'connector' = 'print'
);

INSERT INTO sink
SELECT
  id,
  CAST(a AS ARRAY<BIGINT>) AS c1,
  CAST(a AS ARRAY<STRING>) AS c2,
  CAST(a AS ARRAY<DECIMAL(4, 1)>) AS c3,
  TRY_CAST(s AS ARRAY<INT>) AS c4,
  CAST(m AS MAP<STRING, DOUBLE>) AS c5,
  CAST(r AS ROW<p STRING, q ARRAY<DOUBLE>>) AS c6,
  a AS c7,
  CAST(a AS STRING) AS c8,
  CAST(m AS STRING) AS c9,
  CAST(r AS STRING) AS c10
FROM t;
