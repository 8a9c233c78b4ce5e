-- PERCENTILE interpolates, and takes several fractions or a frequency.
-- compare: set
SET 'execution.runtime-mode' = 'streaming';

CREATE TABLE t (
  id INT, v INT, x DOUBLE, d DECIMAL(6, 2), ts TIMESTAMP(3),
  WATERMARK FOR ts AS ts - INTERVAL '5' SECOND
) WITH ('connector' = 'filesystem', 'path' = 't.jsonl', 'format' = 'json');

CREATE TABLE sink (
  c1 TIMESTAMP(3), c2 DOUBLE, c3 ARRAY<DOUBLE>, c4 DOUBLE
) WITH ('connector' = 'print');

INSERT INTO sink
SELECT window_end, PERCENTILE(v, 0.5), PERCENTILE(d, ARRAY[0.25, 0.9]), PERCENTILE(x, 0.3, id)
FROM TABLE(TUMBLE(TABLE t, DESCRIPTOR(ts), INTERVAL '10' MINUTES))
GROUP BY window_start, window_end;
