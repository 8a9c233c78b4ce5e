-- DISTINCT and FILTER, alone and together, across the slices of a window.
-- compare: set
SET 'execution.runtime-mode' = 'streaming';

CREATE TABLE t (
  k STRING, s STRING, v INT, b BOOLEAN, ts TIMESTAMP(3),
  WATERMARK FOR ts AS ts - INTERVAL '5' SECOND
) WITH ('connector' = 'filesystem', 'path' = 't.jsonl', 'format' = 'json');

CREATE TABLE sink (
  c1 TIMESTAMP(3), c2 STRING, c3 BIGINT, c4 BIGINT, c5 INT, c6 INT, c7 BIGINT, c8 STRING
) WITH ('connector' = 'print');

INSERT INTO sink
SELECT window_end, k, COUNT(DISTINCT s), COUNT(*) FILTER (WHERE b), SUM(DISTINCT v),
  SUM(v) FILTER (WHERE v > 5), COUNT(DISTINCT s) FILTER (WHERE NOT b), MAX(s) FILTER (WHERE v > 99)
FROM TABLE(CUMULATE(TABLE t, DESCRIPTOR(ts), INTERVAL '10' MINUTES, INTERVAL '30' MINUTES))
GROUP BY window_start, window_end, k;
