-- TUMBLE_ROWTIME is the time of a second window.
-- compare: set
SET 'execution.runtime-mode' = 'streaming';

CREATE TABLE t (
  k STRING, ts TIMESTAMP(3),
  WATERMARK FOR ts AS ts - INTERVAL '5' SECOND
) WITH ('connector' = 'filesystem', 'path' = 't.jsonl', 'format' = 'json');

CREATE TABLE sink (
  c1 TIMESTAMP(3), c2 BIGINT
) WITH ('connector' = 'print');

INSERT INTO sink
SELECT TUMBLE_END(rt, INTERVAL '30' MINUTE), MAX(n)
FROM (
  SELECT TUMBLE_ROWTIME(ts, INTERVAL '10' MINUTE) AS rt, COUNT(*) AS n
  FROM t GROUP BY k, TUMBLE(ts, INTERVAL '10' MINUTE))
GROUP BY TUMBLE(rt, INTERVAL '30' MINUTE);
