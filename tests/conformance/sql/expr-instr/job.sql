-- INSTR from either end and for later occurrences.
-- compare: set
SET 'execution.runtime-mode' = 'streaming';

CREATE TABLE t (
  id INT,
  s STRING,
  needle STRING,
  i INT,
  j INT
) WITH (
  'connector' = 'filesystem',
  'path' = 't.jsonl',
  'format' = 'json'
);

CREATE TABLE sink (
  id INT,
  instr_1 INT,
  instr_2 INT,
  instr_3 INT
) WITH (
  'connector' = 'print'
);

INSERT INTO sink
SELECT
  id,
  INSTR(s, needle) AS instr_1,
  INSTR(s, needle, i) AS instr_2,
  INSTR(s, needle, i, j) AS instr_3
FROM t;
