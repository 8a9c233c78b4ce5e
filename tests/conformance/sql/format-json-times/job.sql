-- Dates, times and timestamps of each precision are read in SQL form.
-- compare: set
SET 'execution.runtime-mode' = 'streaming';

CREATE TABLE t (
  id INT,
  d DATE,
  tod TIME(3),
  ts TIMESTAMP(9),
  instant TIMESTAMP_LTZ(6)
) WITH (
  'connector' = 'filesystem',
  'path' = 't.jsonl',
  'format' = 'json'
);

CREATE TABLE sink (
  id INT,
  d DATE,
  tod TIME(3),
  ts TIMESTAMP(9),
  instant TIMESTAMP_LTZ(6)
) WITH (
  'connector' = 'print'
);

INSERT INTO sink
SELECT *
FROM t;
