-- A path with a wildcard, a slice, a list or a deep scan gives an array of its matches.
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
  c10 STRING
) WITH (
  'connector' = 'print'
);

INSERT INTO sink
SELECT
  id,
  JSON_QUERY(doc, '$.b[*].c' NULL ON EMPTY EMPTY OBJECT ON ERROR) AS c0,
  JSON_QUERY(doc, 'lax $.b[*].c' NULL ON EMPTY EMPTY OBJECT ON ERROR) AS c1,
  JSON_QUERY(doc, '$.b.*' NULL ON EMPTY EMPTY OBJECT ON ERROR) AS c2,
  JSON_QUERY(doc, '$..c' NULL ON EMPTY EMPTY OBJECT ON ERROR) AS c3,
  JSON_QUERY(doc, '$[0:2]' NULL ON EMPTY EMPTY OBJECT ON ERROR) AS c4,
  JSON_QUERY(doc, '$[-2:]' NULL ON EMPTY EMPTY OBJECT ON ERROR) AS c5,
  JSON_QUERY(doc, '$[0,2,7]' NULL ON EMPTY EMPTY OBJECT ON ERROR) AS c6,
  JSON_QUERY(doc, 'lax $[1:]' NULL ON EMPTY EMPTY OBJECT ON ERROR) AS c7,
  JSON_QUERY(doc, '$.b.y[*]' NULL ON EMPTY EMPTY OBJECT ON ERROR) AS c8,
  JSON_QUERY(doc, 'lax $.nope[*]' NULL ON EMPTY EMPTY OBJECT ON ERROR) AS c9,
  JSON_QUERY(doc, '$..[0]' NULL ON EMPTY EMPTY OBJECT ON ERROR) AS c10
FROM t;
