-- JSON_QUERY writes objects with sorted keys, and wraps its result on request.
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
  c5 STRING
) WITH (
  'connector' = 'print'
);

INSERT INTO sink
SELECT
  id,
  JSON_QUERY(doc, '$' EMPTY ARRAY ON EMPTY EMPTY OBJECT ON ERROR) AS c0,
  JSON_QUERY(doc, '$.a' EMPTY ARRAY ON EMPTY EMPTY OBJECT ON ERROR) AS c1,
  JSON_QUERY(doc, 'lax $.a' EMPTY ARRAY ON EMPTY EMPTY OBJECT ON ERROR) AS c2,
  JSON_QUERY(doc, '$.a' WITH CONDITIONAL ARRAY WRAPPER EMPTY ARRAY ON EMPTY EMPTY OBJECT ON ERROR) AS c3,
  JSON_QUERY(doc, '$.b' WITH CONDITIONAL ARRAY WRAPPER EMPTY ARRAY ON EMPTY EMPTY OBJECT ON ERROR) AS c4,
  JSON_QUERY(doc, 'lax $.b' WITH UNCONDITIONAL ARRAY WRAPPER EMPTY ARRAY ON EMPTY EMPTY OBJECT ON ERROR) AS c5
FROM t;
