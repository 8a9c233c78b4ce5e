/* It is the state of a keyed operator with no timers, whose entry is a cell. */
#include "operators/stream/loop/solution.h"

#include "operators/stream/key_timers.h"
#include "state/cell.h"

static ref cell_of(ref table_entry)
{
    return table_entry + KEY_HEAD_WITHOUT_TIMERS_BYTES / WORD_BYTES;
}

static weir_status keep(keyed_call *k, int input, const void *record, weir_error *err)
{
    (void)input, (void)err;
    cell_store(k->heap, k->entry, k->call->record_layout, record);
    return WEIR_OK;
}

op *solution_writer_new(const op_env *env, const plan_node *node)
{
    static const keyed_logic LOGIC = {keep, .takes_any_order = true};
    const solution *s = node->callback->spec;
    keyed_op *self = keyed_op_new(env, node, &LOGIC, sizeof *self, cell_bytes(s->layout));
    self->op.store = s->store;
    self->op.keeps_state_at_end = true;
    return &self->op;
}

/* ---- Looking up ---- */

static weir_status push(op *base, worker *w, const batch *rows, weir_error *err)
{
    stream_call *c = call_begin(((calling_op *)base)->calls, w);
    const solution_join *spec = c->node->spec;
    const callback_input *input = c->node->inputs;
    batch taken = *rows;
    void *records = call_take_records(base, 0, w, rows, &taken.selected);
    const uint32_t count = taken.selected.count;
    const key *keys = input_keys(base, 0, w, rows, taken.selected);

    const heap *heaps[KEY_GROUP_COUNT];
    ref tables[KEY_GROUP_COUNT], entries[BATCH_MAX_ROWS];
    uint8_t groups[BATCH_MAX_ROWS];
    for (int group = 0; group < KEY_GROUP_COUNT; group++) {
        const heap *h = heaps[group] = store_peek(spec->solution->store, group);
        tables[group] = h->header.root ? GROUP_PART(h, keys) : 0;
    }
    table_find_by_group(heaps, tables, keys, count, groups, entries);

    c->from = &taken;
    c->from_input = input;
    for (uint32_t i = 0; i < count; i++) {
        const void *solved = entries[i] ? cell_load(heaps[groups[i]], cell_of(entries[i]),
                                                    spec->solution->layout, &w->scratch)
                                        : NULL;
        call_focus(c, taken.selected.rows[i]);
        spec->look(&c->base, (const char *)records + i * input->layout->size, solved);
        TRY(call_settle(c, err));
    }
    return call_flush(c, err);
}

op *solution_join_new(const op_env *env, const plan_node *node)
{
    static const op_methods METHODS = {"weir_loop_join_solution", .push = push};
    return calling_op_new(env, node, &METHODS);
}

weir_status solution_copy_out(const solution *s, dataset *to, worker *w, weir_error *err)
{
    const size_t size = s->layout->size;
    for (int group = 0; group < KEY_GROUP_COUNT; group++) {
        const heap *h = store_peek(s->store, group);
        if (!h->header.root) continue;
        table_cursor at = table_begin(h, GROUP_PART(h, keys));
        ref entries[BATCH_MAX_ROWS];
        for (uint32_t count; (count = table_next(h, &at, entries, BATCH_MAX_ROWS));) {
            arena_mark mark = arena_save(&w->scratch);
            char *records = arena_alloc(&w->scratch, count * size);
            position *positions = ARENA_ARRAY(&w->scratch, position, count);
            for (uint32_t i = 0; i < count; i++) {
                record_copy(s->layout, records + i * size,
                            cell_load(h, cell_of(entries[i]), s->layout, &w->scratch));
                positions[i] =
                    (position){group, key_hash(*HEAP_READ(h, key, entries[i] - KEY_WORDS))};
            }
            TRY(dataset_append(to, w, records, NULL, positions, count, err));
            arena_rewind(&w->scratch, mark);
        }
        TRY(store_discard(s->store, group, err));
    }
    return WEIR_OK;
}
