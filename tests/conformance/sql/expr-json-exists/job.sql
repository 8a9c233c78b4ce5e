-- JSON_EXISTS in strict mode treats a missing path as an error, and in lax mode as false.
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
  c0 BOOLEAN,
  c1 BOOLEAN,
  c2 BOOLEAN,
  c3 BOOLEAN,
  c4 BOOLEAN,
  c5 BOOLEAN,
  c6 BOOLEAN,
  c7 BOOLEAN,
  c8 BOOLEAN
) WITH (
  'connector' = 'print'
);

INSERT INTO sink
SELECT
  id,
  JSON_EXISTS(doc, '$.a') AS c0,
  JSON_EXISTS(doc, 'strict $.a' UNKNOWN ON ERROR) AS c1,
  JSON_EXISTS(doc, 'lax $.a' UNKNOWN ON ERROR) AS c2,
  JSON_EXISTS(doc, '$.nope' TRUE ON ERROR) AS c3,
  JSON_EXISTS(doc, '$.b[1]' UNKNOWN ON ERROR) AS c4,
  JSON_EXISTS(doc, 'lax $.b[1]' UNKNOWN ON ERROR) AS c5,
  JSON_EXISTS(doc, '$.b[*].c' UNKNOWN ON ERROR) AS c6,
  JSON_EXISTS(doc, 'lax $.b[*].c' UNKNOWN ON ERROR) AS c7,
  JSON_EXISTS(doc, '$') AS c8
FROM t;
