-- JSON_QUERY can return an array of strings.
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
  a ARRAY<STRING>,
  b ARRAY<STRING>
) WITH (
  'connector' = 'print'
);

INSERT INTO sink
SELECT
  id,
  JSON_QUERY(doc, '$.a' RETURNING ARRAY<STRING>) AS a,
  JSON_QUERY(doc, 'lax $.a' RETURNING ARRAY<STRING> WITH CONDITIONAL ARRAY WRAPPER EMPTY ARRAY ON EMPTY) AS b
FROM t;
