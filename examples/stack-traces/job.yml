# Joins each stack trace to the line that it belongs to: weir run job.yml
source:
  connector: filesystem
  path: app.log
multiline:
  start: ^%{TIMESTAMP_ISO8601}
decoder:
  type: grok
  grok_entry: '^%{TIMESTAMP_ISO8601:time} %{LOGLEVEL:level} +%{JAVACLASS:logger} - (?<message>[^\n]*)\n?%{GREEDYDATA:trace}'
filters:
- type: date
  params:
    field: time
    source: yyyy-MM-dd HH:mm:ss,SSS
    source_zone: Europe/Berlin
    target: ISO8601
- type: case
  params: {fields: [level], to: lower}
sink:
  connector: filesystem
  path: '-'
