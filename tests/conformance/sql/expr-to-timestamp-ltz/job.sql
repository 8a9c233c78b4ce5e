-- TO_TIMESTAMP_LTZ of text and of each kind of number.
-- compare: set
SET 'execution.runtime-mode' = 'streaming';
SET 'table.local-time-zone' = 'Asia/Shanghai';

CREATE TABLE t (
  id INT,
  s STRING,
  x DOUBLE,
  d DECIMAL(16, 3)
) WITH (
  'connector' = 'filesystem',
  'path' = 't.jsonl',
  'format' = 'json'
);

CREATE TABLE sink (
  id INT,
  to_timestamp_ltz_1 TIMESTAMP_LTZ(3),
  to_timestamp_ltz_2 TIMESTAMP_LTZ(3),
  to_timestamp_ltz_3 TIMESTAMP_LTZ(3),
  to_timestamp_ltz_4 TIMESTAMP_LTZ(3),
  to_timestamp_ltz_5 TIMESTAMP_LTZ(3),
  to_timestamp_ltz_6 TIMESTAMP_LTZ(3),
  to_timestamp_ltz_7 TIMESTAMP_LTZ(3)
) WITH (
  'connector' = 'print'
);

INSERT INTO sink
SELECT
  id,
  TO_TIMESTAMP_LTZ(s) AS to_timestamp_ltz_1,
  TO_TIMESTAMP_LTZ(s, 'yyyy-MM-dd HH:mm:ss') AS to_timestamp_ltz_2,
  TO_TIMESTAMP_LTZ(s, 'yyyy-MM-dd HH:mm:ss', 'America/New_York') AS to_timestamp_ltz_3,
  TO_TIMESTAMP_LTZ(x, 0) AS to_timestamp_ltz_4,
  TO_TIMESTAMP_LTZ(x, 3) AS to_timestamp_ltz_5,
  TO_TIMESTAMP_LTZ(d, 0) AS to_timestamp_ltz_6,
  TO_TIMESTAMP_LTZ(CAST(x AS BIGINT)) AS to_timestamp_ltz_7
FROM t;
