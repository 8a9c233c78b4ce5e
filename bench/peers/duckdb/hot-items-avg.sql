-- Sums five-minute slices first, then merges them. Flink's average of integers is an integer.
WITH slices AS (
  SELECT ts // 300 AS slice, item_id, sum(user_id)::BIGINT AS total, count(*) AS views
  FROM read_csv('behavior.csv', header = false, auto_detect = false, columns = {
    user_id: 'BIGINT', item_id: 'BIGINT', category_id: 'INT', behavior: 'VARCHAR', ts: 'BIGINT'})
  WHERE behavior = 'pv'
  GROUP BY ALL),
windows AS (
  SELECT (slice + step) * 300 AS window_end, item_id,
         sum(total)::BIGINT // sum(views)::BIGINT AS score
  FROM slices, range(1, 13) AS steps (step)
  GROUP BY ALL),
best AS (
  SELECT window_end, min_by({item_id: item_id, score: score}, item_id - score * 100000000, 10) AS top
  FROM windows
  GROUP BY ALL)
SELECT make_timestamp(window_end * 1000000), generate_subscripts(top, 1), unnest(top, recursive := true)
FROM best;
