# Orders as an app's servers log them, through every filter but java.
decoder:
  type: json
filters:
- type: bool
  params:
    conditions: status != 'test' and quantity > 0
- type: trim
  params:
    fields: [userName]
- type: case
  params:
    fields: [country]
    to: upper
- type: date
  params:
    field: eventTime
    source: dd/MM/yyyy HH:mm:ss.SSS
    target: yyyy-MM-dd'T'HH:mm:ss
- type: iptolong
  params:
    field: clientIp
    new_field: ipNumber
- type: replaceall
  params:
    field: phone
    regex: (\d{3})-\d{4}-(\d{4})
    repl: $1-****-$2
- type: json
  params:
    field: device
- type: split
  params:
    field: tags
    delimiter: ','
    assigner: ':'
- type: grok
  params:
    field: request
    entry: '%{WORD:verb} %{URIPATH:path}'
- type: convert
  params:
    fields: {build: int}
- type: eval
  params:
    field: totalCents
    expr: 'priceCents * quantity + (quantity > 4 ? 0 : 499)'
- type: math
  params:
    method: max
    args: [dbMs, renderMs]
    new_field: slowestMs
- type: remove
  params:
    fields: [device, tags, request]
- type: rename
  params:
    fields: {status: orderStatus}
- type: add
  params:
    fields: {shop: eu-1}
- type: keep
  params:
    fields: [orderId, userName, country, eventTime, phone, orderStatus, ipNumber, os, build, source,
             campaign, verb, path, totalCents, slowestMs, shop]
- type: underline
  params:
    fields: ['*']
