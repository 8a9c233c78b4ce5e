-- Each account's total for the week, so every key is in state at once; then a summary of those.
SET 'table.local-time-zone' = 'UTC';

CREATE TABLE payments (
  account BIGINT,
  amount BIGINT,
  ts BIGINT,
  event_time AS TO_TIMESTAMP_LTZ(ts, 0),
  WATERMARK FOR event_time AS event_time - INTERVAL '5' SECOND
) WITH ('connector' = 'filesystem', 'path' = 'payments.csv', 'format' = 'csv');

CREATE TABLE summary (accounts BIGINT, total BIGINT, largest BIGINT) WITH ('connector' = 'print');

CREATE VIEW totals AS
SELECT window_time AS closes, account, SUM(amount) AS total
FROM TABLE(TUMBLE(TABLE payments, DESCRIPTOR(event_time), INTERVAL '7' DAY))
GROUP BY window_start, window_end, window_time, account;

INSERT INTO summary
SELECT COUNT(*), SUM(total), MAX(total)
FROM TABLE(TUMBLE(TABLE totals, DESCRIPTOR(closes), INTERVAL '7' DAY))
GROUP BY window_start, window_end;
