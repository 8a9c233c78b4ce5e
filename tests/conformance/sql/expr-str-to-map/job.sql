-- STR_TO_MAP with missing values, repeated keys and regexes as separators.
-- compare: set
SET 'execution.runtime-mode' = 'streaming';

CREATE TABLE t (
  id INT,
  s STRING
) WITH (
  'connector' = 'filesystem',
  'path' = 't.jsonl',
  'format' = 'json'
);

CREATE TABLE sink (
  id INT,
  str_to_map_1 MAP<STRING, STRING>,
  str_to_map_2 MAP<STRING, STRING>,
  str_to_map_3 STRING
) WITH (
  'connector' = 'print'
);

INSERT INTO sink
SELECT
  id,
  STR_TO_MAP(s) AS str_to_map_1,
  STR_TO_MAP(s, '[,;]', '[=:]') AS str_to_map_2,
  STR_TO_MAP(s)['a'] AS str_to_map_3
FROM t;
