-- The spellings of numbers, text, bytes, times and intervals.
-- compare: set
SET 'execution.runtime-mode' = 'streaming';

CREATE TABLE sink (
  c1 DECIMAL(2, 1), c2 DOUBLE, c3 BIGINT, c4 STRING, c5 STRING, c6 BYTES, c7 DATE, c8 TIME, c9
  TIMESTAMP(3), c10 TIMESTAMP(3), c11 TIMESTAMP(3), c12 STRING
) WITH ('connector' = 'print');

INSERT INTO sink
SELECT .5, 1.5e-3, 3000000000, 'it''s', U&'\00e9', X'00ff', /* a comment */
  DATE '2024-02-29', TIME '12:00:01',
  TIMESTAMP '2024-02-29 10:00:00.120' + INTERVAL '1-1' YEAR TO MONTH,
  TIMESTAMP '2024-02-29 10:00:00.000' - INTERVAL '10 01:02:03.004' DAY TO SECOND,
  TIMESTAMP '2024-02-29 10:00:00.000' + INTERVAL '100' DAY(3), CURRENT_DATABASE();
