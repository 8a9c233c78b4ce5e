-- JSON_VALUE returns booleans, integers and doubles.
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
  i INT,
  j INT,
  b BOOLEAN,
  d DOUBLE
) WITH (
  'connector' = 'print'
);

INSERT INTO sink
SELECT
  id,
  JSON_VALUE(doc, '$.i' RETURNING INTEGER) AS i,
  JSON_VALUE(doc, 'lax $.i' RETURNING INTEGER DEFAULT 9 ON EMPTY) AS j,
  JSON_VALUE(doc, '$.b' RETURNING BOOLEAN) AS b,
  JSON_VALUE(doc, '$.d' RETURNING DOUBLE) AS d
FROM t;
