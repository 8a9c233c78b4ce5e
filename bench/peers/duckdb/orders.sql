-- With a declared schema, and keys that are known in advance.
COPY (
  SELECT orderId AS order_id, trim(userName) AS user_name, upper(country) AS country,
         strftime(strptime(eventTime, '%d/%m/%Y %H:%M:%S.%g'), '%Y-%m-%dT%H:%M:%S') AS event_time,
         status AS order_status,
         regexp_replace(phone, '(\d{3})-\d{4}-(\d{4})', '\1-****-\2', 'g') AS phone,
         ((octets[1] * 256 + octets[2]) * 256 + octets[3]) * 256 + octets[4] AS ip_number,
         app.os, app.build,
         split_part(pairs[1], ':', 2) AS source, nullif(split_part(pairs[2], ':', 2), '') AS campaign,
         target.verb, target.path,
         priceCents * quantity + CASE WHEN quantity > 4 THEN 0 ELSE 499 END AS total_cents,
         greatest(dbMs, renderMs) AS slowest_ms, 'eu-1' AS shop
  FROM (
    SELECT *, string_split(clientIp, '.')::BIGINT[] AS octets, string_split(tags, ',') AS pairs,
           from_json(device, '{"os": "VARCHAR", "build": "BIGINT"}') AS app,
           regexp_extract(request, '(\w+) (/[^ ?]*)', ['verb', 'path']) AS target
    FROM read_json('orders.jsonl', format = 'newline_delimited', columns = {
      orderId: 'BIGINT', userName: 'VARCHAR', country: 'VARCHAR', eventTime: 'VARCHAR',
      status: 'VARCHAR', clientIp: 'VARCHAR', phone: 'VARCHAR', priceCents: 'BIGINT',
      quantity: 'BIGINT', dbMs: 'DOUBLE', renderMs: 'DOUBLE', request: 'VARCHAR', tags: 'VARCHAR',
      device: 'VARCHAR'})
    WHERE status != 'test' AND quantity > 0)
) TO '/dev/stdout' (FORMAT json);
