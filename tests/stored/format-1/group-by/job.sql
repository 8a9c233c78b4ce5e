SET 'execution.runtime-mode' = 'streaming';
SET 'table.local-time-zone' = 'UTC';

CREATE TABLE t (
  k STRING, n BIGINT, price DECIMAL(9, 2), ratio DOUBLE, word STRING, seconds BIGINT,
  ts AS TO_TIMESTAMP_LTZ(seconds, 0),
  WATERMARK FOR ts AS ts - INTERVAL '3' SECOND
) WITH ('connector' = 'filesystem', 'path' = 't.csv', 'format' = 'csv');

SELECT k, n > 4 AS is_large, COUNT(*), SUM(DISTINCT n) FROM t GROUP BY k, n > 4;
