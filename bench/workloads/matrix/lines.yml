decoder:
  type: grok
  grok_entry: 'item/%{INT:item}\?ref=%{INT:referrer}'
