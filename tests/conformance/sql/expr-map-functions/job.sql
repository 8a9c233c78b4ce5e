-- The MAP functions; of two entries with one key the later wins.
-- compare: set
SET 'execution.runtime-mode' = 'streaming';

CREATE TABLE t (
  id INT,
  m MAP<STRING, INT>,
  n MAP<STRING, INT>,
  k STRING,
  ks ARRAY<STRING>,
  vs ARRAY<INT>
) WITH (
  'connector' = 'filesystem',
  'path' = 't.jsonl',
  'format' = 'json'
);

CREATE TABLE sink (
  id INT,
  c1 STRING,
  c2 STRING,
  c3 STRING,
  c4 STRING,
  c5 STRING,
  c6 STRING,
  c7 STRING,
  c8 STRING,
  c9 STRING,
  c10 STRING,
  c11 STRING,
  c12 MAP<STRING, DECIMAL(11, 1)>,
  c13 MAP<STRING, INT>,
  c14 STRING,
  c15 STRING
) WITH (
  'connector' = 'print'
);

INSERT INTO sink
SELECT
  id,
  CAST(MAP_KEYS(m) AS STRING) AS c1,
  CAST(MAP_VALUES(m) AS STRING) AS c2,
  CAST(MAP_ENTRIES(m) AS STRING) AS c3,
  CAST(m[k] AS STRING) AS c4,
  CAST(m['mango'] AS STRING) AS c5,
  CAST(CARDINALITY(m) AS STRING) AS c6,
  CAST(m = n AS STRING) AS c7,
  CAST(ARRAY_SORT(MAP_KEYS(MAP_UNION(m, n))) AS STRING) AS c8,
  CAST(ARRAY_SORT(MAP_VALUES(MAP_UNION(m, n))) AS STRING) AS c9,
  CAST(MAP_KEYS(MAP_FROM_ARRAYS(ks, vs)) AS STRING) AS c10,
  CAST(MAP_VALUES(MAP_FROM_ARRAYS(ks, vs)) AS STRING) AS c11,
  MAP['a', id, 'bc', 2.5] AS c12,
  MAP['a', 1, 'a', id] AS c13,
  CAST(MAP[1, 'one', 2, k][id] AS STRING) AS c14,
  CAST(MAP['a', 1, 'b', 2] = MAP['b', 2, 'a', id] AS STRING) AS c15
FROM t;
