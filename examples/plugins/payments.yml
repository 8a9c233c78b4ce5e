# Build the two plugins as their sources say, then: weir clean payments.yml payments.txt
plugins: [mask.so]
decoder:
  type: columns.so
  names: [user, card, amount]
  separator: '|'
filters:
- type: mask
  params: {field: card, show: 4}
- type: convert
  params:
    fields: {amount: float}
