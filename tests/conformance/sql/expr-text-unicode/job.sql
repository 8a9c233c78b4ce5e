-- Lengths, case and slices of text outside ASCII.
-- compare: set
SET 'execution.runtime-mode' = 'streaming';

CREATE TABLE t (
  id INT,
  s STRING
) WITH (
  'connector' = 'filesystem',
  'path' = 't.jsonl',
  'format' = 'json'
);

CREATE TABLE sink (
  id INT,
  char_length_1 INT,
  upper_1 STRING,
  lower_1 STRING,
  initcap_1 STRING,
  reverse_1 STRING,
  substring_1 STRING,
  substr_1 STRING,
  left_1 STRING,
  right_1 STRING,
  repeat_1 STRING,
  translate_1 STRING,
  position_1 INT,
  instr_1 INT,
  startswith_1 BOOLEAN,
  endswith_1 BOOLEAN
) WITH (
  'connector' = 'print'
);

INSERT INTO sink
SELECT
  id,
  CHAR_LENGTH(s) AS char_length_1,
  UPPER(s) AS upper_1,
  LOWER(s) AS lower_1,
  INITCAP(s) AS initcap_1,
  REVERSE(s) AS reverse_1,
  SUBSTRING(s FROM 2 FOR 3) AS substring_1,
  SUBSTR(s, -2) AS substr_1,
  LEFT(s, 2) AS left_1,
  RIGHT(s, 2) AS right_1,
  REPEAT(s, 2) AS repeat_1,
  TRANSLATE(s, 'l杭😀o', 'L😀') AS translate_1,
  POSITION('b' IN s) AS position_1,
  INSTR(s, '西') AS instr_1,
  STARTSWITH(s, '杭') AS startswith_1,
  ENDSWITH(s, '😀c') AS endswith_1
FROM t;
