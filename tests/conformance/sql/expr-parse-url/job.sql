-- Each part of whole, partial and malformed URLs.
-- compare: set
SET 'execution.runtime-mode' = 'streaming';

CREATE TABLE t (
  id INT,
  u STRING
) WITH (
  'connector' = 'filesystem',
  'path' = 't.jsonl',
  'format' = 'json'
);

CREATE TABLE sink (
  id INT,
  parse_url_1 STRING,
  parse_url_2 STRING,
  parse_url_3 STRING,
  parse_url_4 STRING,
  parse_url_5 STRING,
  parse_url_6 STRING,
  parse_url_7 STRING,
  parse_url_8 STRING,
  parse_url_9 STRING,
  parse_url_10 STRING,
  parse_url_11 STRING
) WITH (
  'connector' = 'print'
);

INSERT INTO sink
SELECT
  id,
  PARSE_URL(u, 'PROTOCOL') AS parse_url_1,
  PARSE_URL(u, 'AUTHORITY') AS parse_url_2,
  PARSE_URL(u, 'USERINFO') AS parse_url_3,
  PARSE_URL(u, 'HOST') AS parse_url_4,
  PARSE_URL(u, 'PATH') AS parse_url_5,
  PARSE_URL(u, 'QUERY') AS parse_url_6,
  PARSE_URL(u, 'FILE') AS parse_url_7,
  PARSE_URL(u, 'REF') AS parse_url_8,
  PARSE_URL(u, 'QUERY', 'k') AS parse_url_9,
  PARSE_URL(u, 'QUERY', 'e') AS parse_url_10,
  PARSE_URL(u, 'HOST', 'k') AS parse_url_11
FROM t;
