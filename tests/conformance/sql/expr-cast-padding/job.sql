-- BINARY pads with zeros, a DATE may lack its day, and a field may go by position.
-- compare: set
SET 'execution.runtime-mode' = 'streaming';

CREATE TABLE t (
  id INT, k STRING, v INT
) WITH ('connector' = 'filesystem', 'path' = 't.jsonl', 'format' = 'json');

CREATE TABLE sink (
  c1 INT, c2 BYTES, c3 DATE, c4 INT
) WITH ('connector' = 'print');

INSERT INTO sink
SELECT id, CAST(k AS BINARY(3)), CAST('2024-' || CAST(id + 1 AS STRING) AS DATE), r[2]
FROM (SELECT id, k, ROW(k, v) AS r FROM t);
