-- Each account's running total. Only the large ones are printed, as a changelog.
CREATE TABLE payments (account BIGINT, amount BIGINT, ts BIGINT)
WITH ('connector' = 'filesystem', 'path' = 'payments.csv', 'format' = 'csv');

CREATE TABLE large_totals (account BIGINT, total BIGINT) WITH ('connector' = 'print');

INSERT INTO large_totals
SELECT account, SUM(amount) FROM payments GROUP BY account HAVING SUM(amount) > 2000;
