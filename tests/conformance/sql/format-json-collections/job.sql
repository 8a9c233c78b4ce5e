-- Arrays, maps and rows nest in each other; of equal map keys the last wins.
-- compare: set
SET 'execution.runtime-mode' = 'streaming';

CREATE TABLE t (
  id INT,
  a ARRAY<ARRAY<INT>>,
  m MAP<STRING, ARRAY<STRING>>,
  r ARRAY<ROW<x INT, y MAP<STRING, DOUBLE>>>,
  ms MULTISET<STRING>,
  bin BYTES
) WITH (
  'connector' = 'filesystem',
  'path' = 't.jsonl',
  'format' = 'json'
);

CREATE TABLE sink (
  id INT,
  a ARRAY<ARRAY<INT>>,
  m MAP<STRING, ARRAY<STRING>>,
  r ARRAY<ROW<x INT, y MAP<STRING, DOUBLE>>>,
  ms MULTISET<STRING>,
  bin BYTES
) WITH (
  'connector' = 'print'
);

INSERT INTO sink
SELECT *
FROM t;
