/* What json, split and grok share: each stages pairs from a field, and merges them the same way. */
#pragma once

#include "clean/setup.h"

#define EXTRACTOR_PARAMS "field", "discard_existing", "append_prefix", "preserve_existing"

typedef struct extractor {
    weir_key field;
    bool discards_existing, appends_prefix, preserves_existing;
} extractor;

extractor extractor_load(setup *s);

/* As record_text, but there must be some if the rest of the record is to be discarded. */
static inline bool extractor_text(const extractor *e, record *r, str *out, weir_outcome *outcome)
{
    if (LIKELY(record_text(r, e->field, out, outcome))) return true;
    if (e->discards_existing && *outcome == WEIR_RECORD_OK)
        *outcome = record_fail_field(r, e->field, "and discard_existing would leave nothing");
    return false;
}

/* Moves what is staged into the record. */
weir_outcome extractor_merge(const extractor *e, record *r);
