-- The fields of timestamps, at the ends of years and weeks.
-- compare: set
SET 'execution.runtime-mode' = 'streaming';

CREATE TABLE t (
  id INT,
  ts TIMESTAMP(3)
) WITH (
  'connector' = 'filesystem',
  'path' = 't.jsonl',
  'format' = 'json'
);

CREATE TABLE sink (
  id INT,
  extract_1 BIGINT,
  extract_2 BIGINT,
  extract_3 BIGINT,
  extract_4 BIGINT,
  extract_5 BIGINT,
  extract_6 BIGINT,
  extract_7 BIGINT,
  extract_8 BIGINT,
  extract_9 BIGINT,
  extract_10 BIGINT,
  extract_11 BIGINT,
  extract_12 BIGINT,
  extract_13 BIGINT,
  extract_14 BIGINT,
  extract_15 BIGINT,
  extract_16 BIGINT,
  extract_17 BIGINT,
  extract_18 BIGINT,
  extract_19 BIGINT,
  year_1 BIGINT,
  quarter_1 BIGINT,
  week_1 BIGINT,
  dayofyear_1 BIGINT,
  dayofmonth_1 BIGINT,
  dayofweek_1 BIGINT
) WITH (
  'connector' = 'print'
);

INSERT INTO sink
SELECT
  id,
  EXTRACT(MILLENNIUM FROM ts) AS extract_1,
  EXTRACT(CENTURY FROM ts) AS extract_2,
  EXTRACT(DECADE FROM ts) AS extract_3,
  EXTRACT(YEAR FROM ts) AS extract_4,
  EXTRACT(ISOYEAR FROM ts) AS extract_5,
  EXTRACT(QUARTER FROM ts) AS extract_6,
  EXTRACT(MONTH FROM ts) AS extract_7,
  EXTRACT(WEEK FROM ts) AS extract_8,
  EXTRACT(DOY FROM ts) AS extract_9,
  EXTRACT(DAY FROM ts) AS extract_10,
  EXTRACT(DOW FROM ts) AS extract_11,
  EXTRACT(ISODOW FROM ts) AS extract_12,
  EXTRACT(HOUR FROM ts) AS extract_13,
  EXTRACT(MINUTE FROM ts) AS extract_14,
  EXTRACT(SECOND FROM ts) AS extract_15,
  EXTRACT(MILLISECOND FROM ts) AS extract_16,
  EXTRACT(MICROSECOND FROM ts) AS extract_17,
  EXTRACT(NANOSECOND FROM ts) AS extract_18,
  EXTRACT(EPOCH FROM ts) AS extract_19,
  YEAR(CAST(ts AS DATE)) AS year_1,
  QUARTER(CAST(ts AS DATE)) AS quarter_1,
  WEEK(CAST(ts AS DATE)) AS week_1,
  DAYOFYEAR(CAST(ts AS DATE)) AS dayofyear_1,
  DAYOFMONTH(CAST(ts AS DATE)) AS dayofmonth_1,
  DAYOFWEEK(CAST(ts AS DATE)) AS dayofweek_1
FROM t;
