-- TO_DATE with and without a pattern.
-- compare: set
SET 'execution.runtime-mode' = 'streaming';

CREATE TABLE t (
  id INT,
  s STRING,
  compact STRING
) WITH (
  'connector' = 'filesystem',
  'path' = 't.jsonl',
  'format' = 'json'
);

CREATE TABLE sink (
  id INT,
  to_date_1 DATE,
  to_date_2 DATE
) WITH (
  'connector' = 'print'
);

INSERT INTO sink
SELECT
  id,
  TO_DATE(s) AS to_date_1,
  TO_DATE(compact, 'yyyyMMdd') AS to_date_2
FROM t;
