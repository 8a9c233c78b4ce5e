SET 'execution.runtime-mode' = 'streaming';
SET 'table.local-time-zone' = 'UTC';

CREATE TABLE t (
  k STRING, n BIGINT, price DECIMAL(9, 2), ratio DOUBLE, word STRING, seconds BIGINT,
  ts AS TO_TIMESTAMP_LTZ(seconds, 0),
  WATERMARK FOR ts AS ts - INTERVAL '3' SECOND
) WITH ('connector' = 'filesystem', 'path' = 't.csv', 'format' = 'csv');

SELECT window_end, k, n, word, place FROM (
  SELECT *, ROW_NUMBER() OVER (
    PARTITION BY window_start, window_end ORDER BY word DESC, price) AS place
  FROM TABLE(HOP(TABLE t, DESCRIPTOR(ts), INTERVAL '10' SECOND, INTERVAL '40' SECOND)))
WHERE place <= 2;
