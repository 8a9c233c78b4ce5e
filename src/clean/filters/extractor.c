/* Merges extracted pairs. */
#include "clean/filters/extractor.h"

extractor extractor_load(setup *s)
{
    return (extractor){setup_field(s, "field"), setup_bool(s, "discard_existing", false),
                       setup_bool(s, "append_prefix", false),
                       setup_bool(s, "preserve_existing", true)};
}

static weir_key find_prefixed(record *r, weir_key prefix, weir_key key)
{
    r->text.size = 0;
    buffer_append_str(&r->text, key_name(&r->keys, prefix));
    buffer_append_char(&r->text, '.');
    buffer_append_str(&r->text, key_name(&r->keys, key));
    weir_key prefixed = key_of(&r->keys, buffer_str(&r->text));
    r->keys.entries[key].prefix = prefix;
    return r->keys.entries[key].prefixed = prefixed;
}

weir_outcome extractor_merge(const extractor *e, record *r)
{
    for (uint32_t i = 0; e->appends_prefix && i < r->staged; i++) {
        weir_key *key = &r->fields[r->count + i].key;
        const key_entry *entry = &r->keys.entries[*key];
        *key =
            LIKELY(entry->prefix == e->field) ? entry->prefixed : find_prefixed(r, e->field, *key);
    }
    if (e->discards_existing)
        record_replace(r);
    else
        record_merge(r, e->preserves_existing);
    return WEIR_RECORD_OK;
}
