-- Instants around the changes of the clocks in New York.
-- compare: set
SET 'execution.runtime-mode' = 'streaming';
SET 'table.local-time-zone' = 'America/New_York';

CREATE TABLE t (
  id INT,
  n BIGINT
) WITH (
  'connector' = 'filesystem',
  'path' = 't.jsonl',
  'format' = 'json'
);

CREATE TABLE sink (
  id INT,
  from_unixtime_1 STRING,
  from_unixtime_2 STRING,
  to_timestamp_ltz_1 STRING,
  date_format_1 STRING,
  hour_1 BIGINT,
  dayofmonth_1 BIGINT,
  floor_1 STRING,
  to_timestamp_ltz_2 STRING,
  to_timestamp_ltz_3 TIMESTAMP(3)
) WITH (
  'connector' = 'print'
);

INSERT INTO sink
SELECT
  id,
  FROM_UNIXTIME(n) AS from_unixtime_1,
  FROM_UNIXTIME(n, 'EEE d MMM yy hh:mm a z Z XXX') AS from_unixtime_2,
  CAST(TO_TIMESTAMP_LTZ(n, 0) AS STRING) AS to_timestamp_ltz_1,
  DATE_FORMAT(TO_TIMESTAMP_LTZ(n, 0), 'yyyy-MM-dd HH:mm') AS date_format_1,
  HOUR(TO_TIMESTAMP_LTZ(n, 0)) AS hour_1,
  DAYOFMONTH(TO_TIMESTAMP_LTZ(n, 0)) AS dayofmonth_1,
  CAST(FLOOR(TO_TIMESTAMP_LTZ(n, 0) TO HOUR) AS STRING) AS floor_1,
  CAST(TO_TIMESTAMP_LTZ(n, 0) + INTERVAL '1' DAY AS STRING) AS to_timestamp_ltz_2,
  CAST(TO_TIMESTAMP_LTZ(n * 1000 + 7, 3) AS TIMESTAMP(3)) AS to_timestamp_ltz_3
FROM t;
