-- Hot items, with items named by text.
SET 'table.local-time-zone' = 'UTC';

CREATE TABLE user_behavior (
  user_id BIGINT,
  item_id STRING,
  category_id INT,
  behavior STRING,
  ts BIGINT,
  event_time AS TO_TIMESTAMP_LTZ(ts, 0),
  WATERMARK FOR event_time AS event_time - INTERVAL '5' SECOND
) WITH ('connector' = 'filesystem', 'path' = 'behavior.csv', 'format' = 'csv');

CREATE TABLE hot_items (window_end TIMESTAMP(3), place BIGINT, item_id STRING, view_count BIGINT)
WITH ('connector' = 'print');

CREATE VIEW page_views AS SELECT * FROM user_behavior WHERE behavior = 'pv';

INSERT INTO hot_items
SELECT window_end, place, item_id, view_count
FROM (
  SELECT *, ROW_NUMBER() OVER (
    PARTITION BY window_start, window_end ORDER BY view_count DESC, item_id) AS place
  FROM (
    SELECT window_start, window_end, item_id, COUNT(*) AS view_count
    FROM TABLE(HOP(TABLE page_views, DESCRIPTOR(event_time), INTERVAL '5' MINUTE, INTERVAL '1' HOUR))
    GROUP BY window_start, window_end, item_id))
WHERE place <= 10;
