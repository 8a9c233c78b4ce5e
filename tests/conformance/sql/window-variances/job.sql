-- Variances are whole for integers, and NULL for a sample of one.
-- compare: set
SET 'execution.runtime-mode' = 'streaming';

CREATE TABLE t (
  v INT, x DOUBLE, d DECIMAL(6, 2), ts TIMESTAMP(3),
  WATERMARK FOR ts AS ts - INTERVAL '5' SECOND
) WITH ('connector' = 'filesystem', 'path' = 't.jsonl', 'format' = 'json');

CREATE TABLE sink (
  c1 TIMESTAMP(3), c2 INT, c3 INT, c4 INT, c5 INT, c6 DOUBLE, c7 DOUBLE, c8 DOUBLE, c9 DOUBLE, c10
  DECIMAL(38, 6), c11 DECIMAL(38, 6)
) WITH ('connector' = 'print');

INSERT INTO sink
SELECT window_end, VAR_POP(v), VARIANCE(v), STDDEV_POP(v), STDDEV(v),
  VAR_POP(x), VAR_SAMP(x), STDDEV_POP(x), STDDEV_SAMP(x), VAR_POP(d), STDDEV_POP(d)
FROM TABLE(TUMBLE(TABLE t, DESCRIPTOR(ts), INTERVAL '10' MINUTES))
GROUP BY window_start, window_end;
