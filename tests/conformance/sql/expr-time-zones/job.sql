-- Wall-clock times that are skipped or repeated, moved between zones.
-- compare: set
SET 'execution.runtime-mode' = 'streaming';
SET 'table.local-time-zone' = 'Europe/Berlin';

CREATE TABLE t (
  id INT,
  s STRING,
  z STRING
) WITH (
  'connector' = 'filesystem',
  'path' = 't.jsonl',
  'format' = 'json'
);

CREATE TABLE sink (
  id INT,
  unix_timestamp_1 BIGINT,
  unix_timestamp_2 BIGINT,
  convert_tz_1 STRING,
  convert_tz_2 STRING,
  date_format_1 STRING
) WITH (
  'connector' = 'print'
);

INSERT INTO sink
SELECT
  id,
  UNIX_TIMESTAMP(s) AS unix_timestamp_1,
  UNIX_TIMESTAMP(s || ' -0330', 'yyyy-MM-dd HH:mm:ss Z') AS unix_timestamp_2,
  CONVERT_TZ(s, 'Europe/Berlin', z) AS convert_tz_1,
  CONVERT_TZ(s, z, 'UTC') AS convert_tz_2,
  DATE_FORMAT(s, 'dd.MM.yyyy HH') AS date_format_1
FROM t;
