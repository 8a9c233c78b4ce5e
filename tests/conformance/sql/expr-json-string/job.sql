-- JSON_STRING writes each type as JSON, with sorted keys.
-- compare: set
SET 'execution.runtime-mode' = 'streaming';

CREATE TABLE t (
  id INT,
  s STRING,
  n DECIMAL(12, 8),
  d DOUBLE,
  f FLOAT,
  ts TIMESTAMP(3),
  instant TIMESTAMP_LTZ(3),
  r ROW<z INT, a ARRAY<DOUBLE>>,
  m MAP<STRING, INT>,
  bin BYTES,
  doc STRING
) WITH (
  'connector' = 'filesystem',
  'path' = 't.jsonl',
  'format' = 'json'
);

CREATE TABLE sink (
  id INT,
  s STRING,
  n STRING,
  d STRING,
  f STRING,
  ts STRING,
  instant STRING,
  r STRING,
  m STRING,
  bin STRING
) WITH (
  'connector' = 'print'
);

INSERT INTO sink
SELECT
  id,
  JSON_STRING(s) AS s,
  JSON_STRING(n) AS n,
  JSON_STRING(d) AS d,
  JSON_STRING(f) AS f,
  JSON_STRING(ts) AS ts,
  JSON_STRING(instant) AS instant,
  JSON_STRING(r) AS r,
  JSON_STRING(m) AS m,
  JSON_STRING(bin) AS bin
FROM t;
