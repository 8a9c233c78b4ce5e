-- FLOOR and CEIL of timestamps and dates to each unit.
-- compare: set
SET 'execution.runtime-mode' = 'streaming';

CREATE TABLE t (
  id INT,
  ts TIMESTAMP(3)
) WITH (
  'connector' = 'filesystem',
  'path' = 't.jsonl',
  'format' = 'json'
);

CREATE TABLE sink (
  id INT,
  floor_1 TIMESTAMP(3),
  ceil_1 TIMESTAMP(3),
  floor_2 TIMESTAMP(3),
  ceil_2 TIMESTAMP(3),
  floor_3 TIMESTAMP(3),
  ceil_3 TIMESTAMP(3),
  floor_4 TIMESTAMP(3),
  ceil_4 TIMESTAMP(3),
  floor_5 TIMESTAMP(3),
  ceil_5 TIMESTAMP(3),
  floor_6 TIMESTAMP(3),
  ceil_6 TIMESTAMP(3),
  floor_7 TIMESTAMP(3),
  ceil_7 TIMESTAMP(3),
  floor_8 TIMESTAMP(3),
  ceil_8 TIMESTAMP(3),
  floor_9 DATE,
  ceil_9 DATE
) WITH (
  'connector' = 'print'
);

INSERT INTO sink
SELECT
  id,
  FLOOR(ts TO YEAR) AS floor_1,
  CEIL(ts TO YEAR) AS ceil_1,
  FLOOR(ts TO QUARTER) AS floor_2,
  CEIL(ts TO QUARTER) AS ceil_2,
  FLOOR(ts TO MONTH) AS floor_3,
  CEIL(ts TO MONTH) AS ceil_3,
  FLOOR(ts TO WEEK) AS floor_4,
  CEIL(ts TO WEEK) AS ceil_4,
  FLOOR(ts TO DAY) AS floor_5,
  CEIL(ts TO DAY) AS ceil_5,
  FLOOR(ts TO HOUR) AS floor_6,
  CEIL(ts TO HOUR) AS ceil_6,
  FLOOR(ts TO MINUTE) AS floor_7,
  CEIL(ts TO MINUTE) AS ceil_7,
  FLOOR(ts TO SECOND) AS floor_8,
  CEIL(ts TO SECOND) AS ceil_8,
  FLOOR(CAST(ts AS DATE) TO MONTH) AS floor_9,
  CEIL(CAST(ts AS DATE) TO YEAR) AS ceil_9
FROM t;
