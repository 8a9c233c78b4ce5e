/* A loaded cleaner, as the files that load it and run it share it. */
#pragma once

#include "clean/cleaner.h"
#include "clean/condition.h"
#include "clean/grok/grok.h"

/* One use of a decoder or filter. */
typedef struct stage {
    const weir_plugin *plugin;
    void *state;
    const condition *when; /* or NULL */
    const char *name;      /* as in "filter 2 (date)" */
} stage;

struct cleaner {
    key_table keys;
    stage *stages; /* the decoder, then the filters */
    int stage_count;
    const grok *record_start; /* of `multiline`, or NULL */
    int64_t multiline_wait_ms;
};
