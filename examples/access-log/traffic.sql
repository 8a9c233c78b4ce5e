-- Requests and bytes per status per minute, from raw log lines: weir run traffic.sql
CREATE TABLE requests (
  `timestamp` TIMESTAMP(3),
  status INT,
  `bytes` BIGINT,
  WATERMARK FOR `timestamp` AS `timestamp` - INTERVAL '10' SECOND
) WITH (
  'connector' = 'filesystem',
  'path' = 'access.log',
  'format' = 'cleaner',
  'cleaner.config' = 'access-log.yml'
);

SELECT window_start, status, COUNT(*) AS requests, SUM(COALESCE(`bytes`, 0)) AS bytes_sent
FROM TUMBLE(TABLE requests, DESCRIPTOR(`timestamp`), INTERVAL '1' MINUTE)
GROUP BY window_start, window_end, status;
