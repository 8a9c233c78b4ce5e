-- A window function without TABLE(), with named arguments and a negative offset.
-- compare: set
SET 'execution.runtime-mode' = 'streaming';

CREATE TABLE t (
  id INT, ts TIMESTAMP(3),
  WATERMARK FOR ts AS ts - INTERVAL '5' SECOND
) WITH ('connector' = 'filesystem', 'path' = 't.jsonl', 'format' = 'json');

CREATE TABLE sink (
  c1 INT, c2 TIMESTAMP(3), c3 TIMESTAMP(3)
) WITH ('connector' = 'print');

INSERT INTO sink
SELECT id, window_start, window_time
FROM TUMBLE(
  DATA => TABLE t, TIMECOL => DESCRIPTOR(ts),
  SIZE => INTERVAL '10' MINUTES, `OFFSET` => INTERVAL '-1' MINUTES);
