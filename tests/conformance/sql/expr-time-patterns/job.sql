-- The letters of DATE_FORMAT's patterns.
-- compare: set
SET 'execution.runtime-mode' = 'streaming';

CREATE TABLE t (
  id INT,
  ts TIMESTAMP(9)
) WITH (
  'connector' = 'filesystem',
  'path' = 't.jsonl',
  'format' = 'json'
);

CREATE TABLE sink (
  id INT,
  date_format_1 STRING,
  date_format_2 STRING,
  date_format_3 STRING,
  date_format_4 STRING,
  date_format_5 STRING,
  date_format_6 STRING,
  date_format_7 STRING
) WITH (
  'connector' = 'print'
);

INSERT INTO sink
SELECT
  id,
  DATE_FORMAT(ts, 'yyyy-MM-dd HH:mm:ss.SSS') AS date_format_1,
  DATE_FORMAT(ts, 'yy M d H m s S SSSSSSSSS') AS date_format_2,
  DATE_FORMAT(ts, 'MMM MMMM EEE EEEE G') AS date_format_3,
  DATE_FORMAT(ts, 'h hh K k a') AS date_format_4,
  DATE_FORMAT(ts, 'YYYY ww W D DDD e Q QQQ') AS date_format_5,
  DATE_FORMAT(ts, 'yyyy年MM月dd日 ''at'' HH') AS date_format_6,
  DATE_FORMAT(ts, 'yyyyMMddHHmmss') AS date_format_7
FROM t;
