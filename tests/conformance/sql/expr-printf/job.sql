-- PRINTF with flags, widths and precisions, and formats that do not suit their arguments.
-- compare: set
SET 'execution.runtime-mode' = 'streaming';

CREATE TABLE t (
  id INT,
  s STRING,
  n INT,
  x DOUBLE
) WITH (
  'connector' = 'filesystem',
  'path' = 't.jsonl',
  'format' = 'json'
);

CREATE TABLE sink (
  id INT,
  printf_1 STRING,
  printf_2 STRING,
  printf_3 STRING,
  printf_4 STRING,
  printf_5 STRING,
  printf_6 STRING,
  printf_7 STRING,
  printf_8 STRING,
  printf_9 STRING,
  printf_10 STRING,
  printf_11 STRING,
  printf_12 STRING,
  printf_13 STRING
) WITH (
  'connector' = 'print'
);

INSERT INTO sink
SELECT
  id,
  PRINTF('%s|%5s|%-5s|%.2s|%S', s, s, s, s, s) AS printf_1,
  PRINTF('%d|%,d|%+d|%08d|%(d|% d|%-6d|', n, n, n, n, n, n, n) AS printf_2,
  PRINTF('%x|%<#X|%<o|%<#010x', n) AS printf_3,
  PRINTF('%f|%<.2f|%<,.0f|%<010.1f|%<(.3f|%<s', x) AS printf_4,
  PRINTF('%e|%<.0E|%<g|%<.3g|%<+12.2e', x) AS printf_5,
  PRINTF('%2$s %1$s %s 100%%', s, n) AS printf_6,
  PRINTF('%b %b %c', s, n > 0, 65 + n % 26) AS printf_7,
  PRINTF('%d', s) AS printf_8,
  PRINTF('%f', n) AS printf_9,
  PRINTF('%s %s', s) AS printf_10,
  PRINTF('%q', s) AS printf_11,
  PRINTF('%-d', n) AS printf_12,
  PRINTF(s) AS printf_13
FROM t;
