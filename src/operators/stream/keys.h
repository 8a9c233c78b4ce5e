/* Keys, between the form that tables have them in and the one that the program sees. */
#pragma once

#include "operators/operator.h"
#include "record/layout.h"

/* Those of the selected rows of an input of a keyed callback node, in the scratch arena. */
key *input_keys(const op *self, int input, worker *w, const batch *rows, selection selected);

/* A record in the arena, which may point into `stored`. */
const void *key_record(const key *stored, const layout *l, arena *a);

/* The same for the key of a table's entry. */
const void *entry_key_record(const heap *h, ref entry, const layout *l, arena *a);
