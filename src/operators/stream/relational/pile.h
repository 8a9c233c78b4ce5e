/* Records that are to be grouped, in no order but that of their arrival. They are only appended
 * until the input ends, and are then grouped by hashing, which is several times as fast as sorting.
 * Their keys are not kept, so those must be fields. */
#pragma once

#include "operators/stream/call.h"

/* A chain of blocks in a heap. Zeroed when empty. */
typedef struct pile {
    _Alignas(WORD_BYTES) ref first;
    ref last;
    uint64_t bytes, count;
} pile;

/* How the records of one input lie. */
typedef struct pile_form {
    const layout *records;
    layout key_fields; /* the same, with only those members */
} pile_form;

/* One for each input of the node; or NULL if a key is computed, or lies within a field. */
const pile_form *pile_forms_new(arena *a, const plan_node *node);

void pile_append(heap *h, ref p, const pile_form *form, const char *records, size_t count);

typedef struct piled {
    const char *records;
    uint32_t count;
} piled;

/* Moves the first block to the arena. It has no records if the pile is empty. */
piled pile_take(heap *h, ref p, const pile_form *form, arena *a);

void piled_keys(piled taken, const pile_form *form, arena *a, key *keys);

/* The records of one key, in the order of their arrival. Those of the next group follow them. */
typedef struct piled_group {
    key key;
    char *records[2]; /* by input */
    size_t counts[2];
} piled_group;

/* Takes all of the piles, one for each form, and returns how many groups there are. `index` is for
 * its own use. */
size_t piles_group(heap *h, const ref *piles, const pile_form *forms, int count, heap *index,
                   arena *a, piled_group **groups);
