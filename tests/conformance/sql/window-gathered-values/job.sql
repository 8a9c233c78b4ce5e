-- The aggregates that keep values give them in the order of the rows.
-- compare: set
SET 'execution.runtime-mode' = 'streaming';

CREATE TABLE t (
  s STRING, v INT, ts TIMESTAMP(3),
  WATERMARK FOR ts AS ts - INTERVAL '5' SECOND
) WITH ('connector' = 'filesystem', 'path' = 't.jsonl', 'format' = 'json');

CREATE TABLE sink (
  c1 TIMESTAMP(3), c2 STRING, c3 INT, c4 STRING, c5 STRING, c6 ARRAY<INT>, c7 ARRAY<INT>, c8
  ARRAY<STRING>, c9 MULTISET<STRING>
) WITH ('connector' = 'print');

INSERT INTO sink
SELECT window_end, FIRST_VALUE(s), LAST_VALUE(v), LISTAGG(s), LISTAGG(DISTINCT s, '|'),
  ARRAY_AGG(v), ARRAY_AGG(v IGNORE NULLS), ARRAY_AGG(DISTINCT s), COLLECT(s)
FROM TABLE(TUMBLE(TABLE t, DESCRIPTOR(ts), INTERVAL '10' MINUTES))
GROUP BY window_start, window_end;
