/* NODE_FOLD, which applies a changelog to a table, and what a planner asks of a changelog. */
#pragma once

#include "plan/plan.h"

typedef enum fold_kind {
    /* Batch mode: the sum of the signed rows, at the end. The key tells rows apart. */
    FOLD_SUM,
    /* The last row of each key, unless it was deleted: in batch mode at the end, and otherwise as a
     * changelog in which nothing is said twice. */
    FOLD_LAST,
    /* For an upsert sink, whose key has one row at a time: an update loses its -U. No state. */
    FOLD_UPSERTS,
    /* The same where a key may have several rows, of which the sink gets the latest. */
    FOLD_MATERIALIZE,
} fold_kind;

/* Gives the input's columns. Both arrays are by column. */
typedef struct fold_node {
    fold_kind kind;
    bool *is_key;
    bool *is_identity; /* FOLD_MATERIALIZE: the key, and all else that tells rows apart */
    bool retracts;     /* FOLD_MATERIALIZE: an update has a -U, for a retract sink */
    int64_t ttl_ms;    /* 0 for ever */
} fold_node;

/* The column that `e` is, or that it turns into another type with no two values becoming one; else
 * NO_COLUMN. */
int expr_kept_column(const expr *e);

/* These two are for a scan that has not been pruned. The first gives its column for each stored
 * one; NO_COLUMN only if that was refused. */
int *scan_place_stored(arena *a, const plan_node *scan);
/* Marks the columns of the table's primary key and of its partitions. False if it has no key. */
bool scan_mark_key(arena *a, const plan_node *scan, bool *is_key);

typedef enum keying {
    /* No two rows at a time agree on these columns, and the changes to rows that do come in order.
     */
    KEYED,
    NOT_KEYED,
    PERHAPS_KEYED,
} keying;

keying plan_keying(arena *a, const plan_node *node, const bool *is_key);

/* For each column, whether a row that is taken back has the value that it was added with. One that
 * reads the clock or METADATA does not. */
bool *plan_steady_columns(arena *a, const plan_node *node);
