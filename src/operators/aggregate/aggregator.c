/* Lays out the accumulators of a GROUP BY, and runs each over a batch at a time. */
#include "operators/aggregate/aggregator.h"

#include "data/text_write.h"
#include "expr/rows.h"
#include "state/table.h"

#define MOST_SHOWN_KEY_BYTES 300

/* Every state begins with this, so COUNT(*) needs nothing more. */
static const aggregate_call COUNT_ALL = {.kind = AGGREGATE_COUNT};

static accumulator row_counter(void)
{
    return (accumulator){&COUNT_ALL, .offset = 0, .flat = flat_methods_for(&COUNT_ALL)};
}

static bool has_own_flat_state(const accumulator *acc)
{
    return acc->offset > 0 && !acc->boxed && !acc->is_tallied;
}

static ref own_part(const accumulator *acc, ref state)
{
    return state + (ref)(acc->offset / WORD_BYTES);
}

/* A hopping window must subtract. */
static bool can_tally(const plan_node *node, const aggregate_call *call)
{
    return call->kind == AGGREGATE_COUNT && call->distinct && !node->inputs[0]->updating &&
           node->aggregate.window.kind != WINDOW_HOP;
}

/* A new tally's set follows the count of its first call. */
static void join_tally(aggregator *g, arena *a, int call)
{
    const accumulator *acc = &g->accumulators[call];
    int at = 0;
    while (
        at < g->tally_count &&
        (g->tallies[at].call_count == TALLY_MAX_CALLS ||
         !expr_equal(g->accumulators[g->tallies[at].calls[0]].call->argument, acc->call->argument)))
        at++;
    if (at == g->tally_count) {
        ARENA_PUSH(a, g->tallies, g->tally_count,
                   (tally){g->state_bytes, .sighting_offset = g->contribution_bytes});
        g->state_bytes += sizeof(tally_set);
        g->contribution_bytes += sizeof(sighting);
    }
    tally *t = &g->tallies[at];
    t->calls[t->call_count] = call;
    t->count_offsets[t->call_count++] = acc->offset;
}

static void place_accumulator(aggregator *g, accumulator *acc)
{
    acc->offset = g->state_bytes;
    g->state_bytes += accumulator_size(acc);
    g->subtracts_exactly &= acc->flat && acc->flat->subtracts_exactly && !acc->is_tallied;
}

/* Those that are not flat come last, and take less room in a contribution than in a state. */
static void place_the_rest(aggregator *g, arena *a)
{
    for (int i = 0; i < g->count; i++) {
        accumulator *acc = &g->accumulators[i];
        if (!acc->boxed && !acc->is_tallied) continue;
        g->is_flat = false;
        place_accumulator(g, acc);
        g->combines &= acc->boxed && acc->boxed->offer;
        if (acc->is_tallied) {
            join_tally(g, a, i);
            continue;
        }
        acc->value_offset = g->contribution_bytes;
        g->contribution_bytes += sizeof(sent_value);
    }
}

const tally *aggregator_tally_of(const aggregator *g, int call)
{
    for (const tally *t = g->tallies; t < g->tallies + g->tally_count; t++)
        for (int i = 0; i < t->call_count; i++)
            if (t->calls[i] == call) return t;
    return NULL;
}

void aggregator_init(aggregator *g, arena *a, const plan_node *node)
{
    const aggregate_node *plan = &node->aggregate;
    const bool retracts = node->inputs[0]->updating;
    *g = (aggregator){
        .node = node,
        .accumulators = ARENA_NEW(a, accumulator, plan->call_count),
        .count = plan->call_count,
        .state_bytes = sizeof(int64_t),
        .is_flat = true,
        .combines = true,
        .subtracts_exactly = true,
    };
    for (int i = 0; i < g->count; i++) {
        const aggregate_call *call = &plan->calls[i];
        accumulator *acc = &g->accumulators[i];
        *acc = accumulator_for(call, retracts, node->updating && plan->window.kind == WINDOW_NONE);
        if (can_tally(node, call))
            *acc = (accumulator){call, .flat = acc->flat, .is_tallied = true};
        if ((call->argument || call->filter) && !acc->boxed && !acc->is_tallied)
            place_accumulator(g, acc);
        g->needs_inserts_first |=
            retracts && (acc->boxed == &BY_POSITION || acc->boxed == &BY_RANK);
    }
    g->contribution_bytes = g->flat_bytes = g->state_bytes;
    place_the_rest(g, a);
}

selection aggregate_evaluate(const aggregate_call *call, worker *w, const batch *rows,
                             selection taken, column *argument)
{
    if (call->filter) taken = expr_select(w->ev, call->filter, rows, taken);
    if (!call->argument) return taken;
    *argument = expr_eval(w->ev, call->argument, rows, taken);
    return call->keeps_nulls ? taken : rows_not_null(&w->scratch, taken, argument, 1);
}

aggregate_input aggregator_evaluate(const aggregator *g, worker *w, const batch *rows)
{
    const aggregate_node *plan = &g->node->aggregate;
    aggregate_input input = {
        .rows = rows,
        .keys = worker_eval_all(w, plan->keys, plan->key_count, rows, rows->selected),
        .arguments = ARENA_NEW(&w->scratch, column, g->count),
        .taken = ARENA_ARRAY(&w->scratch, selection, g->count),
    };
    for (int i = 0; i < g->count; i++)
        input.taken[i] =
            aggregate_evaluate(&plan->calls[i], w, rows, rows->selected, &input.arguments[i]);
    return input;
}

key *aggregator_keys(const aggregator *g, worker *w, const aggregate_input *input, selection rows)
{
    key *keys = ARENA_ARRAY(&w->scratch, key, rows.count);
    keys_from_columns(&w->scratch, input->keys, g->node->aggregate.key_count, rows, keys);
    return keys;
}

static sent_value *sent_value_in(const accumulator *acc, const char *contribution)
{
    return (sent_value *)(void *)(contribution + acc->value_offset);
}

static void contribute_values(const accumulator *acc, worker *w, char *const *by_row,
                              const batch *source, const column *values, selection rows, arena *a)
{
    FOR_EACH_ROW (row, rows) {
        str encoded = codec_encode(a, values->type, column_get(values, row));
        *sent_value_in(acc, by_row[row]) = (sent_value){encoded, batch_position(source, row)};
        w->pending_bytes += encoded.size;
    }
}

/* Sets by_row, and adds the rows to the flat part of what it then points to. */
static void add_flat(const aggregator *g, worker *w, const aggregate_input *input, selection rows,
                     char *const *targets, size_t offset, char **by_row)
{
    const batch *source = input->rows;
    if (rows.count < source->selected.count) {
        /* Rows that were set aside after evaluation are still among the `taken`. */
        char *nowhere = arena_alloc_zeroed(&w->scratch, g->contribution_bytes);
        FOR_EACH_ROW (row, source->selected) by_row[row] = nowhere;
    }
    for (uint32_t i = 0; i < rows.count; i++) by_row[rows.rows[i]] = targets[i] + offset;

    accumulator counter = row_counter();
    counter.flat->add(&counter, by_row, &(column){0}, rows, source->kinds);
    for (int i = 0; i < g->count; i++) {
        const accumulator *acc = &g->accumulators[i];
        if (has_own_flat_state(acc))
            acc->flat->add(acc, by_row, &input->arguments[i], input->taken[i], source->kinds);
    }
}

void aggregator_contribute(const aggregator *g, worker *w, const aggregate_input *input,
                           selection rows, char *const *targets, size_t offset, arena *a)
{
    char *by_row[BATCH_MAX_ROWS];
    add_flat(g, w, input, rows, targets, offset, by_row);
    for (int i = 0; i < g->count; i++)
        if (g->accumulators[i].boxed)
            contribute_values(&g->accumulators[i], w, by_row, input->rows, &input->arguments[i],
                              input->taken[i], a);
    for (const tally *t = g->tallies; t < g->tallies + g->tally_count; t++)
        w->pending_bytes += tally_contribute(t, input->arguments, input->taken, by_row, a);
}

void aggregator_combine(const aggregator *g, worker *w, const aggregate_input *input,
                        selection rows, heap *h, const ref *states)
{
    char **targets = ARENA_ARRAY(&w->scratch, char *, rows.count), *by_row[BATCH_MAX_ROWS];
    for (uint32_t i = 0; i < rows.count; i++) targets[i] = table_payload(h, states[i]);
    add_flat(g, w, input, rows, targets, 0, by_row);
    if (g->is_flat) return;

    bool is_added[BATCH_MAX_ROWS] = {0};
    FOR_EACH_ROW (row, rows) is_added[row] = true;
    for (int call = 0; call < g->count; call++) {
        const accumulator *acc = &g->accumulators[call];
        if (!acc->boxed) continue;
        ref parts[BATCH_MAX_ROWS];
        for (uint32_t i = 0; i < rows.count; i++) parts[rows.rows[i]] = own_part(acc, states[i]);
        acc->boxed->offer(acc, h, parts, input->rows, &input->arguments[call],
                          rows_where(&w->scratch, input->taken[call], is_added, true), &w->scratch);
    }
}

void aggregator_send(const aggregator *g, worker *w, const heap *h, const ref *states,
                     uint32_t count, char *const *targets, size_t offset, arena *a)
{
    for (uint32_t i = 0; i < count; i++)
        memcpy(targets[i] + offset, table_payload(h, states[i]), g->flat_bytes);
    for (const accumulator *acc = g->accumulators; acc < g->accumulators + g->count; acc++) {
        for (uint32_t i = 0; acc->boxed && i < count; i++) {
            boxed_value *held;
            if (!acc->boxed->values(acc, h, own_part(acc, states[i]), &w->scratch, &held)) continue;
            *sent_value_in(acc, targets[i] + offset) =
                (sent_value){arena_str(a, held->encoded), held->position};
            w->pending_bytes += held->encoded.size;
        }
    }
}

static void merge_flat(const aggregator *g, const heap *h, const ref *into, const char *const *from,
                       uint32_t count, int sign)
{
    assert(count <= AGGREGATE_CHUNK);
    char *states[AGGREGATE_CHUNK];
    for (uint32_t i = 0; i < count; i++) {
        states[i] = table_payload(h, into[i]);
        *(int64_t *)(void *)states[i] += sign * *(const int64_t *)(const void *)from[i];
    }
    for (const accumulator *acc = g->accumulators; acc < g->accumulators + g->count; acc++)
        if (has_own_flat_state(acc)) acc->flat->merge(acc, states, from, count, sign);
}

static void prefetch_boxed(const accumulator *acc, const heap *h, const ref *states, uint32_t count)
{
    for (uint32_t i = 0; acc->boxed->prefetch && i < count; i++)
        acc->boxed->prefetch(h, own_part(acc, states[i]));
}

static void absorb_boxed(const accumulator *acc, worker *w, heap *h, const ref *states,
                         const char *const *contributions, uint32_t count)
{
    ref parts[AGGREGATE_CHUNK];
    boxed_value values[AGGREGATE_CHUNK];
    uint32_t taken = 0;
    prefetch_boxed(acc, h, states, count);
    for (uint32_t i = 0; i < count; i++) {
        boxed_value *added = &values[taken];
        const sent_value *sent = sent_value_in(acc, contributions[i]);
        *added = (boxed_value){sent->encoded, sent->position,
                               *(const int64_t *)(const void *)contributions[i]};
        __builtin_prefetch(added->encoded.data);
        if (added->encoded.size) __builtin_prefetch(&added->encoded.data[added->encoded.size - 1]);
        parts[taken] = own_part(acc, states[i]);
        taken += added->encoded.size > 0;
    }
    acc->boxed->add(acc, h, parts, values, taken, &w->scratch);
}

void aggregator_absorb(const aggregator *g, worker *w, heap *h, const ref *states,
                       const char *const *contributions, uint32_t count)
{
    merge_flat(g, h, states, contributions, count, 1);
    arena_mark mark = arena_save(&w->scratch);
    for (const accumulator *acc = g->accumulators; acc < g->accumulators + g->count; acc++)
        if (acc->boxed) absorb_boxed(acc, w, h, states, contributions, count);
    arena_rewind(&w->scratch, mark);
    for (const tally *t = g->tallies; t < g->tallies + g->tally_count; t++)
        tally_absorb(t, h, states, contributions, count);
}

static void merge_boxed(const accumulator *acc, worker *w, heap *h, ref into, ref from, int sign)
{
    arena_mark mark = arena_save(&w->scratch);
    boxed_value *values;
    size_t count = acc->boxed->values(acc, h, own_part(acc, from), &w->scratch, &values);
    ref parts[AGGREGATE_CHUNK];
    for (size_t i = 0; i < MIN(count, AGGREGATE_CHUNK); i++) parts[i] = own_part(acc, into);
    for (size_t i = 0; i < count; i++) values[i].times *= sign;
    for (size_t at = 0; at < count; at += AGGREGATE_CHUNK)
        acc->boxed->add(acc, h, parts, values + at, (uint32_t)MIN(count - at, AGGREGATE_CHUNK),
                        &w->scratch);
    arena_rewind(&w->scratch, mark);
}

void aggregator_merge(const aggregator *g, worker *w, heap *h, const ref *into, const ref *from,
                      uint32_t count, int sign)
{
    const char *sources[AGGREGATE_CHUNK];
    for (uint32_t i = 0; i < count; i++) sources[i] = heap_read(h, from[i], g->state_bytes);
    if (count) merge_flat(g, h, into, sources, count, sign);
    for (const accumulator *acc = g->accumulators; acc < g->accumulators + g->count; acc++)
        for (uint32_t i = 0; acc->boxed && i < count; i++)
            merge_boxed(acc, w, h, into[i], from[i], sign);
    for (const tally *t = g->tallies; t < g->tallies + g->tally_count; t++)
        for (uint32_t i = 0; i < count; i++) tally_merge(t, h, into[i], from[i], &w->scratch);
}

void aggregator_release(const aggregator *g, heap *h, const ref *states, uint32_t count)
{
    for (const accumulator *acc = g->accumulators; acc < g->accumulators + g->count; acc++)
        for (uint32_t i = 0; acc->boxed && i < count; i++)
            acc->boxed->release(h, own_part(acc, states[i]));
    for (const tally *t = g->tallies; t < g->tallies + g->tally_count; t++)
        for (uint32_t i = 0; i < count; i++) tally_release(t, h, states[i]);
}

const char *aggregate_failure(arena *a, const aggregate_call *call, str where)
{
    where.size = MIN(where.size, MOST_SHOWN_KEY_BYTES);
    if (call->kind == AGGREGATE_JSON_OBJECTAGG)
        return arena_printf(a, "JSON_OBJECTAGG is given two members of one name%.*s",
                            STR_ARG(where));
    return arena_printf(a, "%s overflows %s%.*s; %s", call->name, type_name(a, call->type),
                        STR_ARG(where),
                        call->is_of_field ? "declare its field with a wider type"
                                          : "CAST its argument to a wider type");
}

weir_status aggregate_fail(const aggregate_call *call, place at, const field *key_fields,
                           const column *keys, int key_count, arena *a, weir_error *err)
{
    buffer *named = buffer_new_in(a); /* the job ends here, so the arena is not rewound */
    for (int i = 0; i < key_count; i++) {
        buffer_printf(named, "%s%s = ", i ? ", " : " for the key ", key_fields[i].name);
        text_write_printed(named, keys[i].type, column_get(&keys[i], 0));
    }
    error_set(err, WEIR_BAD_DATA, at, "%s",
              aggregate_failure(a, call, key_count ? buffer_str(named) : STR("")));
    return WEIR_BAD_DATA;
}

static weir_status fail_on_result(const aggregator *g, const aggregate_call *call, const heap *h,
                                  ref entry, arena *a, weir_error *err)
{
    int key_count = g->node->aggregate.key_count;
    const type *key_type = type_row(a, g->node->row->fields, key_count);
    column *parts = column_new_parts(a, key_type, 1);
    key k;
    table_keys(h, &entry, 1, a, &k);
    keys_to_columns(a, &k, 1, parts, key_count);
    return aggregate_fail(call, g->node->at, key_type->fields, parts, key_count, a, err);
}

weir_status aggregator_result(const aggregator *g, int call, const heap *h, const ref *entries,
                              const ref *states, uint32_t count, const column *out, arena *a,
                              weir_error *err)
{
    const accumulator *acc = &g->accumulators[call];
    uint32_t fitting = 0;
    if (acc->boxed) {
        prefetch_boxed(acc, h, states, count);
        for (value result; fitting < count; fitting++) {
            if (!acc->boxed->result(acc, h, own_part(acc, states[fitting]), a, &result)) break;
            column_set(out, fitting, result);
        }
    } else if (count) {
        const char *pointers[AGGREGATE_CHUNK];
        for (uint32_t i = 0; i < count; i++) pointers[i] = heap_read(h, states[i], g->state_bytes);
        fitting = acc->flat->result(acc, pointers, count, out, a);
    }
    return fitting == count ? WEIR_OK : fail_on_result(g, acc->call, h, entries[fitting], a, err);
}

weir_status aggregator_emit(const aggregator *g, op *self, worker *w, const heap *h,
                            const ref *entries, const ref *states, uint32_t count, int64_t time,
                            outbox_rows *out, weir_error *err)
{
    int key_count = g->node->aggregate.key_count;
    TRY(outbox_add(self, w, count, out, err));
    const key *keys = table_keys_to_columns(h, entries, count, out->arena, out->columns, key_count);
    for (uint32_t i = 0; i < count; i++) out->positions[i] = (position){time, key_hash(keys[i])};
    for (int i = 0; i < g->count; i++) {
        TRY(aggregator_result(g, i, h, entries, states, count, &out->columns[key_count + i],
                              out->arena, err));
    }
    return WEIR_OK;
}
