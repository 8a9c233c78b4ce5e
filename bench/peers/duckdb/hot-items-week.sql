-- Item ids have 40 bits, so one number orders by views, then item.
WITH windows AS (
  SELECT ts // 604800 + 1 AS week, item_id, count(*) AS views
  FROM read_csv('behavior.csv', header = false, auto_detect = false, columns = {
    user_id: 'BIGINT', item_id: 'BIGINT', category_id: 'INT', behavior: 'VARCHAR', ts: 'BIGINT'})
  WHERE behavior = 'pv'
  GROUP BY ALL),
best AS (
  SELECT week, min_by({item_id: item_id, views: views}, item_id - (views << 40), 1000) AS top
  FROM windows
  GROUP BY ALL)
SELECT make_timestamp(week * 604800000000), generate_subscripts(top, 1), unnest(top, recursive := true)
FROM best;
