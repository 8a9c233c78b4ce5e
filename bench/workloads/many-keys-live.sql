-- The totals of many-keys.sql over a folder that is watched, so the window stays open until the job
-- is drained. A payment with a negative amount comes straight out, which shows that all is read.
SET 'table.local-time-zone' = 'UTC';

CREATE TABLE payments (
  account BIGINT,
  amount BIGINT,
  ts BIGINT,
  event_time AS TO_TIMESTAMP_LTZ(ts, 0),
  WATERMARK FOR event_time AS event_time - INTERVAL '5' SECOND
) WITH (
  'connector' = 'filesystem', 'path' = 'payments', 'format' = 'csv',
  'source.monitor-interval' = '1 h'
);

CREATE TABLE large_totals (account BIGINT, total BIGINT) WITH ('connector' = 'print');

INSERT INTO large_totals
SELECT account, SUM(amount)
FROM TABLE(TUMBLE(TABLE payments, DESCRIPTOR(event_time), INTERVAL '7' DAY))
GROUP BY window_start, window_end, account
HAVING SUM(amount) > 2000
UNION ALL
SELECT account, amount FROM payments WHERE amount < 0;
