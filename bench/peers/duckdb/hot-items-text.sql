-- Counts five-minute slices first, then adds them up for each window.
WITH slices AS (
  SELECT ts // 300 AS slice, item_id, count(*) AS views
  FROM read_csv('behavior.csv', header = false, auto_detect = false, columns = {
    user_id: 'BIGINT', item_id: 'VARCHAR', category_id: 'INT', behavior: 'VARCHAR', ts: 'BIGINT'})
  WHERE behavior = 'pv'
  GROUP BY ALL),
windows AS (
  SELECT (slice + step) * 300 AS window_end, item_id, sum(views)::BIGINT AS views
  FROM slices, range(1, 13) AS steps (step)
  GROUP BY ALL),
cutoffs AS (
  SELECT window_end, list_min(max(views, 10)) AS cutoff FROM windows GROUP BY ALL)
SELECT make_timestamp(window_end * 1000000),
       row_number() OVER (PARTITION BY window_end ORDER BY views DESC, item_id) AS place,
       item_id, views
FROM windows JOIN cutoffs USING (window_end)
WHERE views >= cutoff
QUALIFY place <= 10;
