-- JSON_ARRAYAGG leaves NULLs out unless asked, and JSON_OBJECTAGG keeps them.
-- compare: set
SET 'execution.runtime-mode' = 'streaming';

CREATE TABLE t (
  id INT, s STRING, v INT, ts TIMESTAMP(3),
  WATERMARK FOR ts AS ts - INTERVAL '5' SECOND
) WITH ('connector' = 'filesystem', 'path' = 't.jsonl', 'format' = 'json');

CREATE TABLE sink (
  c1 TIMESTAMP(3), c2 STRING, c3 STRING, c4 STRING
) WITH ('connector' = 'print');

INSERT INTO sink
SELECT window_end, JSON_ARRAYAGG(v), JSON_ARRAYAGG(s NULL ON NULL),
  JSON_OBJECTAGG(KEY CAST(id AS STRING) VALUE s)
FROM TABLE(TUMBLE(TABLE t, DESCRIPTOR(ts), INTERVAL '10' MINUTES))
GROUP BY window_start, window_end;
