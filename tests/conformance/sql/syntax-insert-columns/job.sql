-- INSERT takes a list of columns in any order, and widens values unasked.
-- compare: set
SET 'execution.runtime-mode' = 'streaming';

CREATE TABLE t (
  id INT, s STRING, v INT, x DOUBLE
) WITH ('connector' = 'filesystem', 'path' = 't.jsonl', 'format' = 'json');

CREATE TABLE sink (
  id BIGINT NOT NULL, unfilled STRING, amount DECIMAL(4, 1), r ROW<n BIGINT, `text` STRING>,
  CONSTRAINT pk PRIMARY KEY (id) NOT ENFORCED
) WITH ('connector' = 'print');

INSERT INTO sink (r, amount, id)
SELECT ROW(v, s), x, id FROM default_catalog.default_database.t;
