-- JSON_OBJECT and JSON_ARRAY nest in each other, and keep or drop NULLs as asked.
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
  c0 STRING,
  c1 STRING,
  c2 STRING,
  c3 STRING,
  c4 STRING,
  c5 STRING,
  c6 STRING,
  c7 STRING,
  c8 STRING,
  c9 STRING
) WITH (
  'connector' = 'print'
);

INSERT INTO sink
SELECT
  id,
  JSON_OBJECT('z' VALUE s, 'a' VALUE n, KEY 'm' VALUE r) AS c0,
  JSON_OBJECT('z' VALUE s, 'a' VALUE ts ABSENT ON NULL) AS c1,
  JSON_OBJECT('k' VALUE id, 'k' VALUE s) AS c2,
  JSON_ARRAY(id, s, m) AS c3,
  JSON_ARRAY(id, s NULL ON NULL) AS c4,
  JSON_OBJECT('o' VALUE JSON_OBJECT('id' VALUE id), 'a' VALUE JSON_ARRAY(1, JSON_ARRAY()), 'e' VALUE JSON_OBJECT()) AS c5,
  JSON_OBJECT('raw' VALUE JSON(doc), 'text' VALUE doc) AS c6,
  JSON_ARRAY(JSON(doc), JSON('[1, 2]')) AS c7,
  JSON_OBJECT('t' VALUE JSON_STRING(id)) AS c8,
  JSON_STRING(JSON_OBJECT('id' VALUE id)) AS c9
FROM t;
