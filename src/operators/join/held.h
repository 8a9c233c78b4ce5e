/* The rows that a join holds. Each key has an entry in a table, with a list for each side:
 *
 *   a chain, newest first    for rows that are only added
 *   sorted by hash           for rows that may be taken back, which are then found in log time
 *   sorted by time           where the condition has bounds, so that only those in range are read
 */
#pragma once

#include "operators/lineage.h"
#include "plan/join.h"
#include "state/sorted_list.h"
#include "state/table.h"

/* A row on its way to the operator: the record of its exchange. It begins as an ordered_record. */
typedef struct join_row {
    key key;
    position position;
    const char *values; /* packed */
    uint32_t size;
    uint8_t side, kind;
    bool only_probes; /* all of the other side is there, so it need not be held */
    union {
        int64_t time;  /* that the bounds speak of, or at which its window ends */
        uint64_t hash; /* if it may be taken back */
    };
    /* When it came: its time, or if it was late the watermark; under a TTL, the clock. */
    int64_t arrival;
} join_row;

static inline str join_row_values(const join_row *row)
{
    return (str){row->values, row->size};
}

static inline void join_row_prefetch(const join_row *row)
{
    for (uint32_t at = 0; at < MIN(row->size, 4 * CACHE_LINE_BYTES); at += CACHE_LINE_BYTES)
        __builtin_prefetch(row->values + at);
}

typedef struct join_entry {
    sorted_list lists[SIDE_COUNT]; /* a chain's `root` is its first row */
} join_entry;

typedef struct held_row {
    int64_t order; /* stands for its position */
    ref older;     /* in a chain */
    uint32_t words : 28;
    uint32_t is_matched : 1;
    uint32_t is_shown : 1; /* it has come out by itself, and not been taken back */
    /* These two are for the regular join. */
    uint32_t is_unsettled : 1; /* it is waiting to be shown or taken back */
    uint32_t is_gone : 1;      /* from its list, and to be freed once it is settled */
    char values[];
} held_row;

/* Lies before the row, on a side that needs any of it. */
typedef struct held_notes {
    int64_t arrival;
    int64_t match_count;
} held_notes;

typedef enum list_form { LIST_CHAIN, LIST_BY_HASH, LIST_BY_TIME } list_form;

/* How one side's rows are held. */
typedef struct holding {
    int side;
    list_form form;
    bool has_notes;
    bool is_for_good; /* its rows are never freed */
} holding;

static inline ref held_list(ref entry, int side)
{
    return entry + (ref)side;
}

static inline uint32_t held_count(const heap *h, ref entry, int side)
{
    return list_count(h, held_list(entry, side));
}

static inline bool held_is_empty(const heap *h, ref entry)
{
    return !held_count(h, entry, LEFT) && !held_count(h, entry, RIGHT);
}

/* Starts loading the first row of a chain, or the top of a sorted list. */
static inline void held_prefetch(const heap *h, const holding *how, ref entry)
{
    const sorted_list list = *HEAP_READ(h, sorted_list, held_list(entry, how->side));
    heap_prefetch(h, list.root);
    heap_prefetch(h, list.root + 4);
    if (how->form != LIST_CHAIN) list_prefetch_top(h, list);
}

/* And then the rest of a row of up to three cache lines. */
static inline void held_prefetch_values(const heap *h, ref row, uint32_t words)
{
    heap_prefetch(h, row + 1 + words / 2);
    heap_prefetch(h, row + 1 + words);
}

static inline ref held_notes_of(ref row)
{
    return row - (ref)(sizeof(held_notes) / WORD_BYTES);
}

static inline str held_values(const heap *h, ref row)
{
    size_t size = (size_t)HEAP_READ(h, held_row, row)->words * WORD_BYTES;
    return (str){heap_read_at(h, row, sizeof(held_row), size), size};
}

ref held_add(heap *h, const holding *how, ref entry, const join_row *row, int64_t order);

/* These take a row out of its list, for the caller to free. The first gives 0 if there is none. */
ref held_take_equal(heap *h, const holding *how, ref entry, const join_row *row);
ref held_take_earliest(heap *h, const holding *how, ref entry, int64_t *time);

void held_free(heap *h, const holding *how, ref row);

/* Frees the rows that arrived before then; with INT64_MAX, all of them. */
void held_drop(heap *h, const holding *how, ref entry, int64_t before);

/* Both ends count. It limits a row's time in a list by time, and its arrival if it has notes. */
typedef struct time_range {
    int64_t from, to;
} time_range;

#define ALL_TIME ((time_range){INT64_MIN, INT64_MAX})

/* Walks a list, which must not change meanwhile. It has no pointers, so a heap can keep it. */
typedef struct held_cursor {
    time_range range;
    int64_t time; /* of the row that it last gave, in a list by time */
    list_cursor sorted;
    uint32_t next, end; /* indexes; in a chain, the next row and 0 */
    ref given, newer;   /* in a chain: the row that it last gave, and the one before that */
} held_cursor;

held_cursor held_begin_sorted(const heap *h, const holding *how, ref entry, time_range range);
ref held_next_sorted(const heap *h, const holding *how, held_cursor *cursor);

static inline held_cursor held_begin(const heap *h, const holding *how, ref entry, time_range range)
{
    if (how->form != LIST_CHAIN) return held_begin_sorted(h, how, entry, range);
    return (held_cursor){range,
                         .next = HEAP_READ(h, sorted_list, held_list(entry, how->side))->root};
}

/* 0 at the end. */
static inline ref held_next(const heap *h, const holding *how, held_cursor *cursor)
{
    if (how->form != LIST_CHAIN) return held_next_sorted(h, how, cursor);
    ref row = cursor->next;
    if (!row) return 0;
    if (how->has_notes &&
        HEAP_READ(h, held_notes, held_notes_of(row))->arrival < cursor->range.from)
        return 0;
    cursor->next = HEAP_READ(h, held_row, row)->older;
    cursor->newer = cursor->given;
    cursor->given = row;
    return row;
}

/* Takes the row that the cursor last gave out of its chain. The cursor stays good. */
void held_unlink(heap *h, const holding *how, ref entry, held_cursor *cursor);
