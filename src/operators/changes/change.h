/* What the operators that apply changes in order share: the record that carries one. */
#pragma once

#include "operators/outbox.h"
#include "state/blob.h"

#define CHANGE_CHUNK 128

/* An operator's own record begins with this. */
typedef struct change {
    ordered_record base;
    str row; /* its values, in the codec's form */
    int64_t watermark;
    uint8_t kind;
    /* It takes back a row that an operator made. A position does not order those, so it may be
     * among the records before that row, and must wait until they have all been applied. */
    bool is_deferred;
} change;

/* Posts a change for each selected row, with its first `kept_count` columns. The pointers hold
 * until this worker posts again. */
void changes_post(op *self, worker *w, const batch *rows, selection selected, const key *keys,
                  int kept_count, change **posted);

/* Moves the deferred ones to the end, in a copy if there are any. */
const change *const *changes_in_order(arena *a, const char *const *records, size_t count);

/* Starts loading the entries of the changes from `at` on, once in each CHANGE_CHUNK. */
void changes_prefetch(const heap *h, ref t, const change *const *all, size_t at, size_t count);

/* A key for each selected row, of the marked columns. */
key *keys_of_marked(arena *a, const batch *rows, const bool *is_marked);

/* How many columns a row needs beside its key: none if all of them are marked, else all. */
int columns_beside_key(const type *row, const bool *is_marked);

/* Fills `out` from entries whose payloads begin with a blob, which is empty if the key is the whole
 * row. */
void entries_to_rows(const heap *h, const ref *entries, uint32_t count, int column_count,
                     const outbox_rows *out);

op *fold_last_new(const op_env *env, const plan_node *node);
