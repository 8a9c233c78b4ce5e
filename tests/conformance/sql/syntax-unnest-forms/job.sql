-- UNNEST in a LEFT JOIN, with ordinality, and of a MAP, of ROWs and of a constant.
-- compare: set
SET 'execution.runtime-mode' = 'streaming';

CREATE TABLE t (
  id INT, k STRING, a ARRAY<INT>
) WITH ('connector' = 'filesystem', 'path' = 't.jsonl', 'format' = 'json');

CREATE TABLE sink (
  c1 INT, c2 STRING, c3 INT
) WITH ('connector' = 'print');

INSERT INTO sink
SELECT id, 'left', n FROM t LEFT JOIN UNNEST(a) AS u (n) ON TRUE
UNION ALL SELECT id, 'ordinal', 10 * n + o FROM t, UNNEST(t.a) WITH ORDINALITY AS u (n, o)
UNION ALL SELECT id, u.* FROM t CROSS JOIN UNNEST(MAP[k, id, 'q', 1]) AS u (p, q)
UNION ALL SELECT id, p, q FROM t, LATERAL UNNEST(ARRAY[ROW(k, -id)]) AS u (p, q)
UNION ALL SELECT 9, p, 0 FROM UNNEST(ARRAY['y', 'z']) AS u (p);
