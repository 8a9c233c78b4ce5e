-- ASCII and CHR at their edges.
-- compare: set
SET 'execution.runtime-mode' = 'streaming';

CREATE TABLE t (
  id INT,
  s STRING,
  n INT
) WITH (
  'connector' = 'filesystem',
  'path' = 't.jsonl',
  'format' = 'json'
);

CREATE TABLE sink (
  id INT,
  ascii_1 INT,
  chr_1 STRING
) WITH (
  'connector' = 'print'
);

INSERT INTO sink
SELECT
  id,
  ASCII(s) AS ascii_1,
  CHR(n) AS chr_1
FROM t;
