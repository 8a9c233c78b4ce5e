-- TO_TIMESTAMP by patterns, with text that does not fit.
-- compare: set
SET 'execution.runtime-mode' = 'streaming';

CREATE TABLE t (
  id INT,
  s STRING,
  p STRING
) WITH (
  'connector' = 'filesystem',
  'path' = 't.jsonl',
  'format' = 'json'
);

CREATE TABLE sink (
  id INT,
  to_timestamp_1 TIMESTAMP(3),
  to_timestamp_2 TIMESTAMP(3)
) WITH (
  'connector' = 'print'
);

INSERT INTO sink
SELECT
  id,
  TO_TIMESTAMP(s, p) AS to_timestamp_1,
  TO_TIMESTAMP(s) AS to_timestamp_2
FROM t;
