-- JSON_VALUE tells an empty result from an error by the mode of its path.
-- compare: set
SET 'execution.runtime-mode' = 'streaming';

CREATE TABLE t (
  id INT,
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
  c9 STRING,
  c10 STRING,
  c11 STRING,
  c12 STRING,
  c13 STRING
) WITH (
  'connector' = 'print'
);

INSERT INTO sink
SELECT
  id,
  JSON_VALUE(doc, '$.a' DEFAULT 'empty' ON EMPTY DEFAULT 'error' ON ERROR) AS c0,
  JSON_VALUE(doc, 'lax $.a' DEFAULT 'empty' ON EMPTY DEFAULT 'error' ON ERROR) AS c1,
  JSON_VALUE(doc, '$.b' DEFAULT 'empty' ON EMPTY DEFAULT 'error' ON ERROR) AS c2,
  JSON_VALUE(doc, 'lax $.b' DEFAULT 'empty' ON EMPTY DEFAULT 'error' ON ERROR) AS c3,
  JSON_VALUE(doc, '$.b.z' DEFAULT 'empty' ON EMPTY DEFAULT 'error' ON ERROR) AS c4,
  JSON_VALUE(doc, '$.b.c' DEFAULT 'empty' ON EMPTY DEFAULT 'error' ON ERROR) AS c5,
  JSON_VALUE(doc, '$[''k y'']' DEFAULT 'empty' ON EMPTY DEFAULT 'error' ON ERROR) AS c6,
  JSON_VALUE(doc, '$.["k y"]' DEFAULT 'empty' ON EMPTY DEFAULT 'error' ON ERROR) AS c7,
  JSON_VALUE(doc, '$[-1].a' DEFAULT 'empty' ON EMPTY DEFAULT 'error' ON ERROR) AS c8,
  JSON_VALUE(doc, '$.b.y[1]' DEFAULT 'empty' ON EMPTY DEFAULT 'error' ON ERROR) AS c9,
  JSON_VALUE(doc, '$' DEFAULT 'empty' ON EMPTY DEFAULT 'error' ON ERROR) AS c10,
  JSON_VALUE(doc, 'lax $[*]' DEFAULT 'empty' ON EMPTY DEFAULT 'error' ON ERROR) AS c11,
  JSON_VALUE(doc, 'a' DEFAULT 'empty' ON EMPTY DEFAULT 'error' ON ERROR) AS c12,
  JSON_VALUE(doc, '$.b.length()' DEFAULT 'empty' ON EMPTY DEFAULT 'error' ON ERROR) AS c13
FROM t;
