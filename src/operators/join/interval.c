/* The streaming join whose rows are a bounded time apart. A pair comes out when its second row
 * arrives. A row is held until the watermark passes the latest time that a partner could have, and
 * only then comes out padded, so the output never takes anything back.
 *
 * A late row meets just the partners that were still due to be held under the watermark that it
 * came with, though others may not have been freed yet. So the result does not depend on steps. */
#include "data/text_write.h"
#include "operators/join/pairs.h"
#include "operators/window/assign.h"
#include "state/timers.h"

typedef struct interval_root {
    table by_key;                /* first, so that the root's ref is also its own */
    timers expiries[SIDE_COUNT]; /* one for each row, whose item is its key's entry */
} interval_root;

static ref expiries_of(const heap *h, int side)
{
    return FIELD_REF(h->header.root, interval_root, expiries) +
           (ref)(side * sizeof(timers) / WORD_BYTES);
}

static bool can_be_late(const joiner *j)
{
    const join_node *join = j->join;
    return !join->is_processing_time && !join->is_kept[LEFT] && !join->is_kept[RIGHT];
}

static const char *late_message(worker *w, int64_t time, int64_t watermark)
{
    return arena_printf(&w->scratch,
                        "late: its time is %s, and the watermark had reached %s, so rows that it "
                        "could have joined were gone",
                        window_time_text(&w->scratch, time),
                        window_time_text(&w->scratch, watermark));
}

/* ---- Arriving ---- */

/* Sets aside the rows that are so late that no partner is left. */
static void drop_hopeless(joiner *j, int side, worker *w, const batch *rows, keyed_rows *keyed)
{
    const join_bounds *bounds = &j->join->bounds;
    const int64_t *times = rows->columns[bounds->times[side]->column].ints;
    const int64_t width_ms = bounds->most_ms - bounds->least_ms;
    uint32_t *kept = ARENA_ARRAY(&w->scratch, uint32_t, keyed->matchable.count), count = 0;
    for (uint32_t i = 0; i < keyed->matchable.count; i++) {
        uint32_t row = kept[count] = keyed->matchable.rows[i];
        keyed->keys[count] = keyed->keys[i];
        int64_t watermark = MAX(batch_watermark(rows, row), j->op.watermark);
        if (LIKELY(times[row] + width_ms >= watermark))
            count++;
        else
            reject_row(&w->rejects, rows, j->op.node->inputs[side]->row, row, REJECT_LATE,
                       late_message(w, times[row], watermark));
    }
    keyed->matchable = (selection){kept, count};
}

static weir_status push(op *self, int side, worker *w, const batch *rows, weir_error *err)
{
    joiner *j = (joiner *)self;
    if (j->join->bounds.least_ms > j->join->bounds.most_ms)
        return joiner_pass_unmatched(j, side, w, rows, rows->selected, err);
    keyed_rows keyed;
    TRY(joiner_key_rows(j, side, w, rows, rows->selected, &keyed, err));
    if (can_be_late(j)) drop_hopeless(j, side, w, rows, &keyed);
    join_row *records[BATCH_MAX_ROWS];
    joiner_post(j, side, w, rows, keyed.matchable, keyed.keys, records);
    for (uint32_t i = 0; j->join->is_processing_time && i < keyed.matchable.count; i++)
        records[i]->time = records[i]->arrival = w->ev->now_ms;
    for (uint32_t i = 0; can_be_late(j) && i < keyed.matchable.count; i++) {
        int64_t watermark = MAX(batch_watermark(rows, keyed.matchable.rows[i]), self->watermark);
        records[i]->arrival = MAX(records[i]->time, watermark);
    }
    return joiner_pass_unmatched(j, side, w, rows, keyed.unmatchable, err);
}

static void set_due(heap *h)
{
    h->header.due =
        MIN(timers_earliest(h, expiries_of(h, LEFT)), timers_earliest(h, expiries_of(h, RIGHT)));
}

/* Lowers *count if the worker yields. */
static weir_status admit(joiner *j, worker *w, heap *h, const join_row *const *rows,
                         uint32_t *count, weir_error *err)
{
    const int side = rows[0]->side;
    ref entries[JOIN_CHUNK];
    probe probes[JOIN_CHUNK];
    joiner_upsert(h, h->header.root, rows, *count, entries);
    for (uint32_t i = 0; i < *count; i++) probes[i] = (probe){rows[i], h, .entry = entries[i]};
    for (uint32_t i = 0; i < *count; i++) held_prefetch(h, &j->sides[side].holding, entries[i]);
    pairing how = {j, w, side, .probes_last = true, .may_yield = true, .marks_held = true};
    TRY(pair_up(&how, probes, count, err));
    for (uint32_t i = 0; i < *count; i++) {
        ref held = joiner_hold(j, h, entries[i], rows[i]);
        HEAP_WRITE(h, held_row, held)->is_matched = probes[i].match_count > 0;
        if (j->join->is_kept[side]) continue;
        queued timer = {joiner_partner_times(j, rows[i]).to + 1, .item = entries[i]};
        timers_add(h, expiries_of(h, side), timer);
    }
    return WEIR_OK;
}

static weir_status receive(op *self, worker *w, heap *h, const char *const *records, size_t count,
                           weir_error *err)
{
    HEAP_WRITE(h, table, heap_root(h, sizeof(interval_root)))->holds_keys = true;
    const join_row **runs[SIDE_COUNT];
    size_t counts[SIDE_COUNT];
    joiner_split_sides(&w->scratch, records, count, runs, counts);
    for (int side = LEFT; side < SIDE_COUNT; side++) {
        size_t done = 0;
        for (uint32_t size; done < counts[side] && !w->has_yielded; done += size) {
            size = (uint32_t)MIN(counts[side] - done, JOIN_CHUNK);
            TRY(admit((joiner *)self, w, h, runs[side] + done, &size, err));
            w->has_yielded = worker_is_full(w);
        }
        exchange_put_back(self->exchange, (const void *const *)(runs[side] + done),
                          counts[side] - done);
    }
    set_due(h);
    return WEIR_OK;
}

/* ---- Expiring ---- */

/* A late row that found no partner may have had one. */
static void set_aside_if_late(const joiner *j, int side, worker *w, const heap *h, ref row,
                              int64_t time)
{
    int64_t arrival = HEAP_READ(h, held_notes, held_notes_of(row))->arrival;
    if (LIKELY(arrival == time)) return;
    arena_mark mark = arena_save(&w->scratch);
    const packing *layout = &j->sides[side].packing;
    str values = held_values(h, row);
    position at = {.major = HEAP_READ(h, held_row, row)->order};
    batch one = {column_new_parts(&w->scratch, layout->row, 1), layout->row->field_count, 1,
                 selection_all(1), .lineage = &(lineage){.positions = &at}};
    for (int i = 0; i < one.column_count; i++)
        unpack_column(layout, i, &values, 1, &w->scratch, &one.columns[i]);
    reject_row(&w->rejects, &one, layout->row, 0, REJECT_LATE, late_message(w, time, arrival));
    arena_rewind(&w->scratch, mark);
}

/* Each timer stands for the earliest row of its key. Each pass starts the loads of the next. */
static weir_status let_go(joiner *j, int side, worker *w, heap *h, const queued *due,
                          uint32_t count, weir_error *err)
{
    const join_side *own = &j->sides[side];
    ref rows[JOIN_CHUNK], emptied[JOIN_CHUNK];
    int64_t times[JOIN_CHUNK];
    uint32_t emptied_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        heap_prefetch(h, due[i].item - KEY_WORDS);
        heap_prefetch(h, held_list(due[i].item, RIGHT));
    }
    for (uint32_t i = 0; i < count; i++) held_prefetch(h, &own->holding, due[i].item);
    for (uint32_t i = 0; i < count; i++) {
        rows[i] = held_take_earliest(h, &own->holding, due[i].item, &times[i]);
        heap_prefetch(h, held_notes_of(rows[i]));
        heap_prefetch(h, rows[i] + 1);
        emptied[emptied_count] = due[i].item;
        emptied_count += held_is_empty(h, due[i].item);
    }
    table_remove_all(h, h->header.root, emptied, emptied_count);

    joined_rows lone = joined_rows_lone(&w->scratch, side, count);
    for (uint32_t i = 0; i < count; i++) {
        const held_row *held = HEAP_READ(h, held_row, rows[i]);
        if (comes_out_alone(own->lone, held->is_matched))
            joined_rows_add(&lone, held_values(h, rows[i]),
                            (position){due[i].priority, (uint64_t)held->order}, ROW_INSERT);
        else if (!held->is_matched && can_be_late(j))
            set_aside_if_late(j, side, w, h, rows[i], times[i]);
    }
    TRY(joiner_emit(j, w, &lone, err));
    for (uint32_t i = 0; i < count; i++) held_free(h, &own->holding, rows[i]);
    return WEIR_OK;
}

static weir_status expire(op *self, worker *w, heap *h, int64_t watermark, weir_error *err)
{
    queued due[JOIN_CHUNK];
    for (int side = LEFT; side < SIDE_COUNT; side++) {
        while (!w->has_yielded) {
            uint32_t count = timers_take_due(h, expiries_of(h, side), watermark, due, JOIN_CHUNK);
            if (!count) break;
            arena_mark mark = arena_save(&w->scratch);
            TRY(let_go((joiner *)self, side, w, h, due, count, err));
            arena_rewind(&w->scratch, mark);
            w->has_yielded = worker_is_full(w);
        }
    }
    set_due(h);
    return WEIR_OK;
}

/* ---- Making it ---- */

static int64_t reach_ms(const join_bounds *bounds)
{
    return MAX(MAX(bounds->most_ms, -bounds->least_ms), 0);
}

/* How far apart the time attributes of one row can be, after the interval joins up to here. */
static int64_t spread_ms(const plan_node *node)
{
    int64_t spread = 0;
    for (int i = 0; i < node->input_count; i++) spread += spread_ms(node->inputs[i]);
    if (node->kind == NODE_JOIN && node->join->timing == JOIN_INTERVAL)
        spread += reach_ms(&node->join->bounds);
    return MIN(spread, LATEST_MS);
}

op *interval_join_new(const op_env *env, const plan_node *node)
{
    static const op_methods METHODS = {"the interval join", .receive = receive, .fire = expire,
                                       .push_input = push};
    joiner *j = op_alloc(env, node, &METHODS, sizeof *j);
    joiner_init(j, env);
    const join_bounds *bounds = &j->join->bounds;
    for (int side = LEFT; side < SIDE_COUNT; side++)
        j->sides[side].holding.has_notes = can_be_late(j);
    j->op.follows_clock = j->join->is_processing_time;
    j->op.fires_in_rounds = j->join->kind != JOIN_INNER;
    /* Enough that no row that comes out is late, not even one that came in late. */
    j->op.watermark_lag_ms = 1 + MAX(reach_ms(bounds), bounds->most_ms - bounds->least_ms) +
                             MAX(spread_ms(node->inputs[LEFT]), spread_ms(node->inputs[RIGHT]));
    return &j->op;
}
