-- Trimming sets of characters, and replacing, with empty and NULL arguments.
-- compare: set
SET 'execution.runtime-mode' = 'streaming';

CREATE TABLE t (
  id INT,
  s STRING,
  a STRING,
  b STRING
) WITH (
  'connector' = 'filesystem',
  'path' = 't.jsonl',
  'format' = 'json'
);

CREATE TABLE sink (
  id INT,
  trim_1 STRING,
  trim_2 STRING,
  btrim_1 STRING,
  ltrim_1 STRING,
  rtrim_1 STRING,
  btrim_2 STRING,
  replace_1 STRING,
  translate_1 STRING,
  concat_ws_1 STRING,
  lpad_1 STRING
) WITH (
  'connector' = 'print'
);

INSERT INTO sink
SELECT
  id,
  TRIM(BOTH a FROM s) AS trim_1,
  TRIM(TRAILING a FROM s) AS trim_2,
  BTRIM(s, a) AS btrim_1,
  LTRIM(s, a) AS ltrim_1,
  RTRIM(s, a) AS rtrim_1,
  BTRIM(s) AS btrim_2,
  REPLACE(s, a, b) AS replace_1,
  TRANSLATE(s, a, b) AS translate_1,
  CONCAT_WS(a, s, b) AS concat_ws_1,
  LPAD(s, 8, b) AS lpad_1
FROM t;
