-- SESSION with two keys and no aggregate gives each row its session.
-- compare: set
SET 'execution.runtime-mode' = 'streaming';

CREATE TABLE t (
  id INT, k STRING, s STRING, ts TIMESTAMP(3),
  WATERMARK FOR ts AS ts - INTERVAL '5' SECOND
) WITH ('connector' = 'filesystem', 'path' = 't.jsonl', 'format' = 'json');

CREATE TABLE sink (
  c1 INT, c2 TIMESTAMP(3), c3 TIMESTAMP(3)
) WITH ('connector' = 'print');

INSERT INTO sink
SELECT id, window_start, window_end
FROM TABLE(SESSION(TABLE t PARTITION BY (k, s), DESCRIPTOR(ts), INTERVAL '9' MINUTES));
