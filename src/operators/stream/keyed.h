/* What the C API's keyed operators share. It gives each key its records in order, and fires the
 * key's timers between them just where the watermark rose.
 *
 * Keys do not see each other, so a key catches up with the watermark only when it has a record, or
 * at the end of a step. What it emits is placed in the stream by the watermark before it:
 *
 *   caused by a record   {that watermark, the record's number}
 *   caused by a timer    {the last time at which it would not have fired, its key}
 *
 * In batch mode, records that have timestamps wait until the end, and come in order of time. */
#pragma once

#include "operators/stream/call.h"

/* How many records, or keys that are due, are taken at a time. */
#define HANDFUL 128

#define NEVER INT64_MAX

typedef struct keyed_call keyed_call;

typedef struct timer {
    int64_t time; /* an event time is at most END_OF_TIME, which stands for WEIR_END_OF_TIME too */
    weir_clock clock;
    uint32_t scope; /* the owner's: a window's ref, say */
} timer;

/* Each callback works on `k->entry`, and settles each of its own calls into the program. */
typedef struct keyed_logic {
    weir_status (*on_record)(keyed_call *k, int input, const void *record, weir_error *err);
    weir_status (*on_timer)(keyed_call *k, timer fired, weir_error *err); /* NULL for no timers */
    /* May be NULL. Frees what has expired of a key: it is called for each, every half lifetime. */
    void (*sweep)(keyed_call *k);
    /* May be NULL. What weir_timer_set and weir_timer_delete do instead, given a scope of 0. */
    void (*edit_timer)(keyed_call *k, timer edited, bool sets);
    /* May be NULL. Starts loading what the entries of the keys that come next refer to. */
    void (*prefetch)(const keyed_call *k, const ref *entries, uint32_t count);
    bool offers_timers;      /* weir_timer_set may be called; its timers have a scope of 0 */
    bool takes_any_order;    /* so records need not wait in batch mode */
    bool fires_clock_at_end; /* processing-time timers all fire when the input ends */
} keyed_logic;

/* Each kind of keyed operator begins its own struct with this. */
typedef struct keyed_op {
    op op;
    const keyed_logic *logic;
    size_t entry_bytes;
    int64_t lifetime_ms; /* for `sweep`; 0 for ever. Set it after keyed_op_new */
    stream_call *calls;
    keyed_call *keyed_calls;
    size_t head_bytes; /* of each key's timers, which lie before its entry */
    bool holds_records;
} keyed_op;

struct keyed_call {
    stream_call *call;
    const keyed_op *op;
    heap *heap;
    /* The key's `entry_bytes`, which begin zeroed. A key is forgotten when they are all zero and it
     * has no timer. */
    ref entry;
    int64_t watermark;      /* the current one; the call's `cause` has the one before a timer */
    const void *key;        /* as the program sees it, once it has been asked for */
    void *extension;        /* for the kind of operator */
    bool is_ending;         /* the input has ended, and so all processing-time timers fire */
    bool has_deleted_timer; /* on this worker, ever: until then no queue needs purging */
    int64_t found_from, found_to; /* the two watermarks that were last looked up */
    char own_cache_line[CACHE_LINE_BYTES];
};

/* A zeroed struct of `size` bytes that begins with a keyed_op. */
void *keyed_op_new(const op_env *env, const plan_node *node, const keyed_logic *logic, size_t size,
                   size_t entry_bytes);

bool keyed_entry_is_blank(const keyed_call *k);

/* Sends the current record to the side output, or sets it aside if nothing reads that. */
void turn_away_late(keyed_call *k, const weir_tag *late, const void *record);

/* Makes each key of a pinned group the current one in turn. */
void keyed_visit_all(keyed_op *self, worker *w, heap *h,
                     void (*visit)(keyed_call *k, void *context), void *context);

/* ---- key_timers.c. Setting one twice, or deleting one that is not there, does nothing ---- */

void keyed_set_timer(keyed_call *k, timer wanted);
void keyed_delete_timer(keyed_call *k, timer unwanted);

/* Where the table of keys has what the logic knows as `entry`. */
static inline ref keyed_table_entry(const keyed_op *self, ref entry)
{
    return entry - (ref)(self->head_bytes / WORD_BYTES);
}

static inline int64_t keyed_now_ms(const keyed_call *k)
{
    return k->call->worker->ev->now_ms;
}

/* A time as the program sees it. */
static inline int64_t time_for_user(int64_t time)
{
    return time == END_OF_TIME ? WEIR_END_OF_TIME : time;
}
