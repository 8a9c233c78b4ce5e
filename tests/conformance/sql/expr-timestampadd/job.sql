-- TIMESTAMPADD and OVERLAPS at the ends of months.
-- compare: set
SET 'execution.runtime-mode' = 'streaming';

CREATE TABLE t (
  id INT,
  ts TIMESTAMP(3),
  n INT
) WITH (
  'connector' = 'filesystem',
  'path' = 't.jsonl',
  'format' = 'json'
);

CREATE TABLE sink (
  id INT,
  timestampadd_1 TIMESTAMP(3),
  timestampadd_2 TIMESTAMP(3),
  timestampadd_3 TIMESTAMP(3),
  timestampadd_4 TIMESTAMP(3),
  timestampadd_5 TIMESTAMP(3),
  timestampadd_6 TIMESTAMP(3),
  timestampadd_7 TIMESTAMP(3),
  timestampadd_8 TIMESTAMP(3),
  timestampadd_9 DATE,
  timestampadd_10 TIMESTAMP(3),
  overlaps_1 BOOLEAN
) WITH (
  'connector' = 'print'
);

INSERT INTO sink
SELECT
  id,
  TIMESTAMPADD(YEAR, n, ts) AS timestampadd_1,
  TIMESTAMPADD(QUARTER, n, ts) AS timestampadd_2,
  TIMESTAMPADD(MONTH, n, ts) AS timestampadd_3,
  TIMESTAMPADD(WEEK, n, ts) AS timestampadd_4,
  TIMESTAMPADD(DAY, n, ts) AS timestampadd_5,
  TIMESTAMPADD(HOUR, n, ts) AS timestampadd_6,
  TIMESTAMPADD(MINUTE, n, ts) AS timestampadd_7,
  TIMESTAMPADD(SECOND, n, ts) AS timestampadd_8,
  TIMESTAMPADD(MONTH, n, CAST(ts AS DATE)) AS timestampadd_9,
  TIMESTAMPADD(HOUR, n, CAST(ts AS DATE)) AS timestampadd_10,
  (ts, INTERVAL '30' DAY) OVERLAPS (TIMESTAMP '2024-03-01 00:00:00', TIMESTAMP '2024-03-31 00:00:00') AS overlaps_1
FROM t;
