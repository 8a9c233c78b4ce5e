-- A backslash escapes by default, except in a constant pattern that has no underscore.
-- compare: set
SET 'execution.runtime-mode' = 'streaming';

CREATE TABLE t (s STRING, p STRING)
WITH ('connector' = 'filesystem', 'path' = 't.jsonl', 'format' = 'json');

CREATE TABLE sink (s STRING, c1 BOOLEAN, c2 BOOLEAN, c3 BOOLEAN) WITH ('connector' = 'print');

INSERT INTO sink
SELECT s, s LIKE 'a\_', s LIKE 'a\%', s LIKE p FROM t;
