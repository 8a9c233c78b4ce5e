-- Text is trimmed and read as any scalar type, and is cut or padded to a length in characters.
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
  c1 STRING,
  c2 STRING,
  c3 STRING,
  c4 STRING,
  c5 STRING,
  c6 STRING,
  c7 STRING,
  c8 STRING,
  c9 STRING,
  c10 BYTES,
  c11 BYTES,
  c12 STRING
) WITH (
  'connector' = 'print'
);

INSERT INTO sink
SELECT
  id,
  CAST(TRY_CAST(s AS TINYINT) AS STRING) AS c1,
  CAST(TRY_CAST(s AS INT) AS STRING) AS c2,
  CAST(TRY_CAST(s AS BIGINT) AS STRING) AS c3,
  CAST(TRY_CAST(s AS FLOAT) AS STRING) AS c4,
  CAST(TRY_CAST(s AS DOUBLE) AS STRING) AS c5,
  CAST(TRY_CAST(s AS DECIMAL(5, 1)) AS STRING) AS c6,
  CAST(TRY_CAST(s AS BOOLEAN) AS STRING) AS c7,
  CAST(CAST(s AS VARCHAR(3)) AS STRING) AS c8,
  CAST(CAST(s AS CHAR(3)) || '|' AS STRING) AS c9,
  CAST(s AS BYTES) AS c10,
  CAST(s AS VARBINARY(2)) AS c11,
  CAST(CAST(CAST(s AS BYTES) AS STRING) AS STRING) AS c12
FROM t;
