/* What the operators of a NODE_RANK share. The node's input and mode decide which one runs:
 *
 *   leaders.c   the best few by ROW_NUMBER, when a window closes or the input ends
 *   closing.c   anything else at such a time: sorts, ranks and OVER
 *   in_order.c  streaming, where results are final: rows are taken by event time or as they arrive
 *   latest.c    streaming, the last row of each key
 *   top.c       streaming, any other Top-N
 *   revising.c  streaming, any other OVER */
#pragma once

#include "operators/outbox.h"
#include "operators/rank/boards.h"
#include "operators/rank/operands.h"
#include "operators/rank/sender.h"

typedef struct ranking ranking;

/* One visit to one key group. */
typedef struct visit {
    ranking *self;
    worker *w;
    heap *h;
    position at;       /* of the rows that it emits next */
    int64_t watermark; /* and the one that they have met, where that is passed on */
    bool may_yield;    /* in the middle of a partition */
    size_t read_bytes; /* of rows in the heap, where it may yield */
} visit;

/* Yields once the worker is full, or so much has been read that it may have to be evicted again. */
static inline bool visit_yields(visit *v)
{
    const memory *budget = v->h->budget;
    bool is_short = v->h->is_paged && budget->used_bytes > budget->limit_bytes / 4 * 3;
    size_t most_bytes = is_short ? PAGE_BYTES : v->w->max_pending_bytes;
    return v->w->has_yielded = worker_is_full(v->w) || v->read_bytes > most_bytes;
}

/* Frees what a partition's state owns. */
typedef weir_status forget_fn(visit *v, ref partition, weir_error *err);

typedef struct ranking_kind {
    op_methods methods;
    size_t size;         /* of its own struct, which begins with a `ranking`; 0 if it has none */
    size_t record_bytes; /* 0 for a rank_record */
    bool is_ordered;     /* it receives records by position */
    bool sorts;          /* its rows begin with their group, and go through a sorter */
    forget_fn *forget;
} ranking_kind;

struct ranking {
    op op;
    const ranking_kind *kind;
    const rank_node *plan;
    packing packing; /* of the input's values */
    over_layout layout;
    struct sender *senders;
    boards **boards;      /* or NULL */
    bool leads_with_hash; /* sorted rows do, where partitions may well begin alike */

    /* For the operators that keep a table of partitions. */
    size_t partition_bytes;
    int64_t lifetime_ms; /* of one that gets no rows; 0 for ever */
};

ranking *ranking_new(const op_env *env, const plan_node *node, const ranking_kind *kind);

/* Spares the operator the rows that cannot be numbered up to `last`, where that is cheap to tell.
 */
void ranking_use_boards(ranking *self, const op_env *env);

/* A key for each of the selected rows. */
key *ranking_keys(const ranking *self, worker *w, const batch *rows, selection selected);

/* Posts a rank_record for each of the selected rows. `times` and `dues` go by their place in the
 * selection. Without the first, records hold the watermark; without the second, no row is due. */
weir_status ranking_post(ranking *self, worker *w, const batch *rows, selection selected,
                         const int64_t *times, const int64_t *dues, weir_error *err);

/* Posts all rows, with neither. */
weir_status ranking_push(op *base, worker *w, const batch *rows, weir_error *err);

/* A row in the outbox. */
typedef struct emitted {
    const outbox_rows *all;
    uint32_t row;
} emitted;

/* Emits the input's `values`, and `number` if the node shows one. The caller fills in the results
 * of any calls. */
static inline weir_status ranking_emit(visit *v, str values, uint8_t kind, int64_t number,
                                       emitted *out, weir_error *err)
{
    ranking *self = v->self;
    TRY(outbox_add_packed(&self->op, v->w, &self->packing, values, &out->all, &out->row, err));
    if (rank_shows_number(self->plan))
        out->all->columns[self->packing.row->field_count].ints[out->row] = number;
    out->all->positions[out->row] = v->at;
    out->all->watermarks[out->row] = v->watermark;
    out->all->kinds[out->row] = kind;
    return WEIR_OK;
}

/* Its values, and any arguments that follow them. */
static inline str ranking_values(const ranking *self, const packed_row *row)
{
    str body = packed_body(row);
    return str_slice(body, row->values_at, body.size - self->layout.operand_bytes);
}

/* Whether it orders a changelog by arrival. */
static inline bool ranking_stamps_arrivals(const plan_node *node)
{
    return node->rank.ends_with_arrival && node->inputs[0]->updating;
}

/* Whether what follows needs its changes one cause at a time, and not a step's net change. */
static inline bool ranking_emits_versions(const plan_node *node)
{
    return node->updating && node->rank.passes_event_time && !node->rank.folds_versions;
}

static inline bool ranking_shows(const ranking *self, int64_t number)
{
    return number >= self->plan->first && number <= self->plan->last;
}

/* The position at which a sorted row leaves at `time`. A sort gives its rows a new order, and any
 * other ranking leaves them the one in which they came. */
position ranking_position(const visit *v, const packed_row *row, int64_t time, int64_t number);

op *leaders_new(const op_env *env, const plan_node *node);
op *closing_new(const op_env *env, const plan_node *node);
op *in_order_new(const op_env *env, const plan_node *node);
op *latest_new(const op_env *env, const plan_node *node);
op *top_new(const op_env *env, const plan_node *node);
op *revising_new(const op_env *env, const plan_node *node);

/* The `push` of the first two. */
weir_status closing_push(op *base, worker *w, const batch *rows, weir_error *err);
