-- LIKE copies columns and options, and may replace the watermark.
-- compare: set
SET 'execution.runtime-mode' = 'streaming';
SET 'table.local-time-zone' = 'Asia/Kathmandu';

CREATE TABLE t (
  v INT, ts TIMESTAMP(3), ms BIGINT,
  WATERMARK FOR ts AS ts - INTERVAL '5' SECOND
) WITH ('connector' = 'filesystem', 'path' = 't.jsonl', 'format' = 'json');

CREATE TEMPORARY TABLE IF NOT EXISTS instants (
  twice AS v * 2 COMMENT 'computed',
  instant AS TO_TIMESTAMP_LTZ(ms, 3),
  WATERMARK FOR instant AS instant
) COMMENT 'the same file' LIKE t (EXCLUDING WATERMARKS);

CREATE TABLE sink (
  c1 TIMESTAMP(3), c2 TIMESTAMP_LTZ(3), c3 INT
) WITH ('connector' = 'print');

INSERT INTO sink
SELECT window_start, window_time, SUM(twice)
FROM TABLE(TUMBLE(TABLE instants, DESCRIPTOR(instant), INTERVAL '15' MINUTES))
GROUP BY window_start, window_end, window_time;
