-- Positions and counts that are zero, negative or past the end.
-- compare: set
SET 'execution.runtime-mode' = 'streaming';

CREATE TABLE t (
  id INT,
  s STRING,
  i INT,
  j INT
) WITH (
  'connector' = 'filesystem',
  'path' = 't.jsonl',
  'format' = 'json'
);

CREATE TABLE sink (
  id INT,
  substring_1 STRING,
  left_1 STRING,
  right_1 STRING,
  overlay_1 STRING,
  overlay_2 STRING,
  locate_1 INT,
  locate_2 INT,
  locate_3 INT,
  lpad_1 STRING,
  rpad_1 STRING,
  repeat_1 STRING,
  elt_1 STRING,
  split_index_1 STRING
) WITH (
  'connector' = 'print'
);

INSERT INTO sink
SELECT
  id,
  SUBSTRING(s, i, j) AS substring_1,
  LEFT(s, i) AS left_1,
  RIGHT(s, i) AS right_1,
  OVERLAY(s PLACING 'XY' FROM i) AS overlay_1,
  OVERLAY(s PLACING 'XY' FROM i FOR j) AS overlay_2,
  LOCATE('bc', s, i) AS locate_1,
  LOCATE('杭', s, i) AS locate_2,
  LOCATE('', s, i) AS locate_3,
  LPAD(s, i, '杭-') AS lpad_1,
  RPAD(s, i + 3, '杭-') AS rpad_1,
  REPEAT(s, i - 4) AS repeat_1,
  ELT(i, s, 'two', 'three') AS elt_1,
  SPLIT_INDEX(s, 'b', i) AS split_index_1
FROM t;
