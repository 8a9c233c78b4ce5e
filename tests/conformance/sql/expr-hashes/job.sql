-- Digests and hash codes of empty, long and non-ASCII text.
-- compare: set
SET 'execution.runtime-mode' = 'streaming';

CREATE TABLE t (
  id INT,
  s STRING,
  bits INT,
  n BIGINT
) WITH (
  'connector' = 'filesystem',
  'path' = 't.jsonl',
  'format' = 'json'
);

CREATE TABLE sink (
  id INT,
  md5_1 STRING,
  sha1_1 STRING,
  sha224_1 STRING,
  sha256_1 STRING,
  sha384_1 STRING,
  sha512_1 STRING,
  sha2_1 STRING,
  sha2_2 STRING,
  hash_code_1 INT,
  hash_code_2 INT,
  hash_code_3 INT
) WITH (
  'connector' = 'print'
);

INSERT INTO sink
SELECT
  id,
  MD5(s) AS md5_1,
  SHA1(s) AS sha1_1,
  SHA224(s) AS sha224_1,
  SHA256(s) AS sha256_1,
  SHA384(s) AS sha384_1,
  SHA512(s) AS sha512_1,
  SHA2(s, 224) AS sha2_1,
  SHA2(s, bits) AS sha2_2,
  HASH_CODE(s) AS hash_code_1,
  HASH_CODE(n) AS hash_code_2,
  HASH_CODE(-bits) AS hash_code_3
FROM t;
