-- IS JSON tells values, scalars, arrays and objects from malformed text.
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
  c4 BOOLEAN
) WITH (
  'connector' = 'print'
);

INSERT INTO sink
SELECT
  id,
  doc IS JSON AS c0,
  doc IS JSON SCALAR AS c1,
  doc IS JSON ARRAY AS c2,
  doc IS JSON OBJECT AS c3,
  doc IS NOT JSON AS c4
FROM t;
