-- LIKE and SIMILAR TO with patterns from rows, escapes and text outside ASCII.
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
  like_1 BOOLEAN,
  like_2 BOOLEAN,
  like_3 BOOLEAN,
  like_4 BOOLEAN,
  similar_1 BOOLEAN,
  similar_2 BOOLEAN
) WITH (
  'connector' = 'print'
);

INSERT INTO sink
SELECT
  id,
  s LIKE p AS like_1,
  s LIKE p ESCAPE '!' AS like_2,
  s NOT LIKE '%b%' AS like_3,
  s LIKE '_州' AS like_4,
  s SIMILAR TO p AS similar_1,
  s SIMILAR TO '[[:ALPHA:]]{3,4}' AS similar_2
FROM t;
