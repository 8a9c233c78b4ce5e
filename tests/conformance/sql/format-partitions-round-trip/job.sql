-- Partition values name escaped folders, stay out of the files, and are read back; OVERWRITE replaces only what it writes.
-- compare: set
SET 'execution.runtime-mode' = 'batch';
CREATE TABLE parts (k STRING, n INT, b BIGINT) PARTITIONED BY (k, b)
WITH ('connector' = 'filesystem', 'path' = 'out', 'format' = 'csv');
CREATE TABLE escaped (n INT) WITH ('connector' = 'filesystem', 'path' = 'out', 'format' = 'csv',
  'source.path.regex-pattern' = '.*/out/k=a%2Fb%3Ac d%7D/b=1/[^/]*');
CREATE TABLE sink (k STRING, n INT, b BIGINT) WITH ('connector' = 'print');
INSERT INTO parts VALUES ('a/b:c d}', 1, 1), ('x', 3, 1), ('x', 4, 2), ('..', 5, 1);
INSERT OVERWRITE parts PARTITION (k = 'x') VALUES (6, 2), (7, 3);
INSERT INTO parts PARTITION (k = 'y', b = 9) VALUES (8);
INSERT INTO sink SELECT * FROM parts
UNION ALL SELECT 'file', n, CAST(NULL AS BIGINT) FROM escaped;
