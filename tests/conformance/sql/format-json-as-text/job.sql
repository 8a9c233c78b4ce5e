-- A STRING column takes any JSON value; objects and arrays become compact JSON.
-- compare: set
SET 'execution.runtime-mode' = 'streaming';

CREATE TABLE t (
  id INT,
  s STRING
) WITH (
  'connector' = 'filesystem',
  'path' = 't.jsonl',
  'format' = 'json'
);

CREATE TABLE sink (
  id INT,
  s STRING
) WITH (
  'connector' = 'print'
);

INSERT INTO sink
SELECT *
FROM t;
