-- Deduplication keeps the last row of each key and window, and a GROUP BY sums those.
-- compare: set
SET 'execution.runtime-mode' = 'streaming';

CREATE TABLE t (
  k STRING, v INT, ts TIMESTAMP(3),
  WATERMARK FOR ts AS ts - INTERVAL '5' SECOND
) WITH ('connector' = 'filesystem', 'path' = 't.jsonl', 'format' = 'json');

CREATE TABLE sink (
  c1 TIMESTAMP(3), c2 INT
) WITH ('connector' = 'print');

INSERT INTO sink
SELECT window_end, SUM(v)
FROM (
  SELECT *, ROW_NUMBER() OVER (PARTITION BY window_start, window_end, k ORDER BY ts DESC) AS place
  FROM TABLE(HOP(TABLE t, DESCRIPTOR(ts), INTERVAL '10' MINUTES, INTERVAL '20' MINUTES)))
WHERE place = 1
GROUP BY window_start, window_end;
