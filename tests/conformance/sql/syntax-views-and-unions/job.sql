-- Views, WITH, VALUES and UNION, which finds the common type and drops repeats.
-- compare: final
SET 'execution.runtime-mode' = 'streaming';

CREATE TABLE t (
  k STRING, v INT
) WITH ('connector' = 'filesystem', 'path' = 't.jsonl', 'format' = 'json');

CREATE VIEW renamed (name, amount) COMMENT 'a view' AS SELECT k, v FROM t;

CREATE TABLE sink (
  c1 STRING, c2 DECIMAL(11, 1)
) WITH ('connector' = 'print');

INSERT INTO sink
WITH extra (name, amount) AS (VALUES ('b', 8), ('long', 2.5))
SELECT * FROM extra UNION SELECT name, amount FROM renamed AS r WHERE r.amount > 2;
