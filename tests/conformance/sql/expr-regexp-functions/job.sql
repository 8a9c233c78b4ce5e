-- The REGEXP functions with regexes from rows, among them empty matches and invalid ones.
-- compare: set
SET 'execution.runtime-mode' = 'streaming';

CREATE TABLE t (
  id INT,
  s STRING,
  r STRING
) WITH (
  'connector' = 'filesystem',
  'path' = 't.jsonl',
  'format' = 'json'
);

CREATE TABLE sink (
  id INT,
  regexp_1 BOOLEAN,
  regexp_count_1 INT,
  regexp_instr_1 INT,
  regexp_substr_1 STRING,
  regexp_extract_1 STRING,
  regexp_extract_2 STRING,
  regexp_extract_3 STRING,
  regexp_extract_all_1 ARRAY<STRING>,
  regexp_extract_all_2 ARRAY<STRING>,
  regexp_replace_1 STRING
) WITH (
  'connector' = 'print'
);

INSERT INTO sink
SELECT
  id,
  REGEXP(s, r) AS regexp_1,
  REGEXP_COUNT(s, r) AS regexp_count_1,
  REGEXP_INSTR(s, r) AS regexp_instr_1,
  REGEXP_SUBSTR(s, r) AS regexp_substr_1,
  REGEXP_EXTRACT(s, r) AS regexp_extract_1,
  REGEXP_EXTRACT(s, r, 1) AS regexp_extract_2,
  REGEXP_EXTRACT(s, r, 2) AS regexp_extract_3,
  REGEXP_EXTRACT_ALL(s, r) AS regexp_extract_all_1,
  REGEXP_EXTRACT_ALL(s, r, 0) AS regexp_extract_all_2,
  REGEXP_REPLACE(s, r, '<\>') AS regexp_replace_1
FROM t;
