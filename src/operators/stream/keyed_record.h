/* A record on its way to its key: through the exchange and, in batch mode, through a sorter. */
#pragma once

#include "operators/stream/keyed.h"

typedef struct keyed_record {
    ordered_record order;
    int64_t watermark, time;
    _Alignas(WORD_BYTES) char bytes[]; /* the program's record; with several inputs, then which */
} keyed_record;

/* Of every keyed_record of this node's. */
size_t keyed_record_bytes(const plan_node *node);

static inline int keyed_record_input(const keyed_op *self, const keyed_record *r)
{
    return self->op.node->input_count > 1 ? ((const char *)r)[self->op.exchange->record_bytes - 1]
                                          : 0;
}

/* In the exchange, a record's text lies among that of all other groups. */
static inline void keyed_record_prefetch(const keyed_op *self, const keyed_record *r)
{
    const layout *l = self->op.node->callback->inputs[keyed_record_input(self, r)].layout;
    for (int i = 0; i < l->string_count; i++)
        __builtin_prefetch(record_string(l, r->bytes, i).data);
    if (key_is_long(r->order.key)) __builtin_prefetch(key_long_part(r->order.key));
}

static inline cause keyed_record_cause(const op *self, const keyed_record *r)
{
    /* A slower partition may hold back the watermark that the record met. */
    int64_t watermark = MAX(MIN(r->watermark, self->input_watermark), self->watermark);
    position at = r->order.position;
    if (at.major == r->watermark || at.major < watermark) at.major = watermark;
    return (cause){at, watermark, r->time};
}

/* The last two are for an input that has no key. */
typedef enum routing { BY_KEY, UNDER_ONE_KEY, SPREAD_OUT } routing;

void keyed_records_post(const op *self, int input, exchange *to, routing how, worker *w,
                        const batch *rows);

/* A `push_input` that posts to the operator's own exchange. */
weir_status push_by_key(op *self, int input, worker *w, const batch *rows, weir_error *err);

/* Adds them to a sorter. It divides their keys into bundles, and gives one bundle's records after
 * another's, by their timestamps and then in order. */
void keyed_records_hold(const keyed_op *self, heap *h, ref sorter,
                        const keyed_record *const *records, size_t count, arena *scratch);

/* Moves up to a handful of the first bundle's to the arena, and returns how many. */
uint32_t keyed_records_take(const keyed_op *self, heap *h, ref sorter, arena *a,
                            const keyed_record **records, bool *ends_bundle);
