-- For DuckDB: writes the inputs of the matrix that are not made of its events.
CREATE MACRO draw(i, salt, n) AS (hash(i * 16 + salt) % n::UBIGINT)::BIGINT;
CREATE MACRO item(i, version) AS
  {id: i, few: draw(i, 0, 10), amount: draw(i, version, 10000), name: 'item-' || draw(i, 3, 99999)};
CREATE VIEW numbers AS FROM range(getvariable('rows')) AS t (i);
CREATE VIEW stock AS SELECT unnest(item(i, 1)) FROM numbers;

-- Every fourth change updates the row before it.
CREATE VIEW changes AS
SELECT i % 4 = 3 AS updates, item(i - 1, 1) AS was, if(updates, item(i - 1, 2), item(i, 1)) AS becomes
FROM numbers;

COPY stock TO 'stock.csv' (HEADER false);
COPY stock TO 'by-few' (HEADER false, PARTITION_BY few);
COPY (SELECT if(updates, was, NULL) AS before, becomes AS after, if(updates, 'u', 'c') AS op
      FROM changes) TO 'debezium.json';
COPY (SELECT [becomes] AS data, if(updates, [{amount: was.amount}], NULL) AS old,
             if(updates, 'UPDATE', 'INSERT') AS type FROM changes) TO 'canal.json';
COPY (SELECT 'https://shop.example/item/' || draw(i, 4, 99999) || '?ref=' || draw(i, 5, 50)
      FROM numbers) TO 'lines.txt' (HEADER false);
COPY (SELECT draw(i, 6, least(10000, getvariable('rows') // 10)), draw(i, 7, 1000),
             TIMESTAMP '2026-01-01' + to_milliseconds(i)
      FROM numbers WHERE i % 10 = 0) TO 'rates.csv' (HEADER false);
