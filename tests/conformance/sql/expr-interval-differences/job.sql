-- The difference of two times is an interval, and an integer can be cast to one.
-- compare: set
SET 'execution.runtime-mode' = 'streaming';

CREATE TABLE t (
  id INT, v INT, ts TIMESTAMP(3),
  WATERMARK FOR ts AS ts - INTERVAL '5' SECOND
) WITH ('connector' = 'filesystem', 'path' = 't.jsonl', 'format' = 'json');

CREATE TABLE sink (
  c1 INT, c2 STRING, c3 STRING, c4 BIGINT, c5 TIMESTAMP(3), c6 TIMESTAMP(3)
) WITH ('connector' = 'print');

INSERT INTO sink
SELECT id, CAST((ts - TIMESTAMP '2024-03-09 07:00:00') DAY TO SECOND AS STRING),
  CAST((ts - TIMESTAMP '2021-01-20 00:00:00') MONTH AS STRING),
  EXTRACT(MINUTE FROM (ts - TIMESTAMP '2024-03-10 00:00:00') HOUR TO MINUTE),
  ts + CAST(v AS INTERVAL MONTH), ts - CAST(v AS INTERVAL SECOND)
FROM t;
