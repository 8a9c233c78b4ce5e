-- SUM, AVG, MIN and MAX keep the type of their argument, and skip NULLs.
-- compare: set
SET 'execution.runtime-mode' = 'streaming';

CREATE TABLE t (
  s STRING, v INT, x DOUBLE, d DECIMAL(6, 2), b BOOLEAN, ts TIMESTAMP(3),
  WATERMARK FOR ts AS ts - INTERVAL '5' SECOND
) WITH ('connector' = 'filesystem', 'path' = 't.jsonl', 'format' = 'json');

CREATE TABLE sink (
  c1 TIMESTAMP(3), c2 INT, c3 DOUBLE, c4 DECIMAL(38, 2), c5 INT, c6 DOUBLE, c7 DECIMAL(38, 6), c8
  STRING, c9 STRING, c10 TIMESTAMP(3), c11 DECIMAL(6, 2), c12 BOOLEAN
) WITH ('connector' = 'print');

INSERT INTO sink
SELECT window_end, SUM(v), SUM(x), SUM(d), AVG(v), AVG(x), AVG(d),
  MIN(s), MAX(s), MIN(ts), MAX(d), MIN(b)
FROM TABLE(HOP(TABLE t, DESCRIPTOR(ts), INTERVAL '10' MINUTES, INTERVAL '20' MINUTES))
GROUP BY window_start, window_end;
