-- SPLIT and SPLIT_INDEX with empty pieces and long text.
-- compare: set
SET 'execution.runtime-mode' = 'streaming';

CREATE TABLE t (
  id INT,
  s STRING,
  d STRING
) WITH (
  'connector' = 'filesystem',
  'path' = 't.jsonl',
  'format' = 'json'
);

CREATE TABLE sink (
  id INT,
  split_1 ARRAY<STRING>,
  split_2 ARRAY<STRING>,
  cardinality_1 INT,
  split_index_1 STRING,
  split_index_2 STRING,
  split_index_3 STRING
) WITH (
  'connector' = 'print'
);

INSERT INTO sink
SELECT
  id,
  SPLIT(s, ',') AS split_1,
  SPLIT(s, d) AS split_2,
  CARDINALITY(SPLIT(s, ',')) AS cardinality_1,
  SPLIT_INDEX(s, d, 0) AS split_index_1,
  SPLIT_INDEX(s, d, 1) AS split_index_2,
  SPLIT_INDEX(s, 44, 2) AS split_index_3
FROM t;
