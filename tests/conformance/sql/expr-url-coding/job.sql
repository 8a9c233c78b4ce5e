-- URL_ENCODE and URL_DECODE, with broken escapes.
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
  url_encode_1 STRING,
  url_decode_1 STRING
) WITH (
  'connector' = 'print'
);

INSERT INTO sink
SELECT
  id,
  URL_ENCODE(s) AS url_encode_1,
  URL_DECODE(s) AS url_decode_1
FROM t;
