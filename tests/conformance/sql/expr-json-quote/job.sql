-- JSON_QUOTE makes a JSON string, and JSON_UNQUOTE leaves whatever is not one.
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
  quoted STRING,
  unquoted STRING
) WITH (
  'connector' = 'print'
);

INSERT INTO sink
SELECT
  id,
  JSON_QUOTE(doc) AS quoted,
  JSON_UNQUOTE(doc) AS unquoted
FROM t;
