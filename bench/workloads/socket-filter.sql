-- Passes on the larger half of the payments that bench/latency.c sends. The harness sets the port.
CREATE TABLE payments (id BIGINT, payer STRING, amount INT)
WITH ('connector' = 'socket', 'hostname' = '127.0.0.1', 'port' = '$port', 'format' = 'csv');

CREATE TABLE large_payments (id BIGINT, amount INT) WITH ('connector' = 'print');

INSERT INTO large_payments SELECT id, amount FROM payments WHERE amount >= 50;
