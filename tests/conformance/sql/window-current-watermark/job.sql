-- CURRENT_WATERMARK is NULL at first, and tells the late rows.
-- compare: set
SET 'execution.runtime-mode' = 'streaming';

CREATE TABLE t (
  id INT, ts TIMESTAMP(3),
  WATERMARK FOR ts AS ts - INTERVAL '5' SECOND
) WITH ('connector' = 'filesystem', 'path' = 't.jsonl', 'format' = 'json');

CREATE TABLE sink (
  c1 INT, c2 TIMESTAMP(3), c3 BOOLEAN
) WITH ('connector' = 'print');

INSERT INTO sink
SELECT id, CURRENT_WATERMARK(ts), ts <= CURRENT_WATERMARK(ts) FROM t;
