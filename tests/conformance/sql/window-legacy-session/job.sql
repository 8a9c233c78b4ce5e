-- SESSION in GROUP BY, with its bounds and its time.
-- compare: set
SET 'execution.runtime-mode' = 'streaming';

CREATE TABLE t (
  k STRING, s STRING, ts TIMESTAMP(3),
  WATERMARK FOR ts AS ts - INTERVAL '5' SECOND
) WITH ('connector' = 'filesystem', 'path' = 't.jsonl', 'format' = 'json');

CREATE TABLE sink (
  c1 STRING, c2 TIMESTAMP(3), c3 TIMESTAMP(3), c4 TIMESTAMP(3), c5 STRING
) WITH ('connector' = 'print');

INSERT INTO sink
SELECT k, SESSION_START(ts, INTERVAL '3' MINUTE), SESSION_END(ts, INTERVAL '3' MINUTE),
  SESSION_ROWTIME(ts, INTERVAL '3' MINUTE), LISTAGG(s)
FROM t
GROUP BY k, SESSION(ts, INTERVAL '3' MINUTE);
