/* The ways to keep values: the best one, all of them, or each different one. Where it matters a
 * value keeps its position, so none of them cares in which order values are added or merged. */
#include "operators/aggregate/accumulator.h"
#include "state/sorter.h"
#include "state/table.h"
#include "state/vector.h"

bool boxed_result_of_values(const accumulator *acc, const heap *h, ref state, arena *a, value *out)
{
    boxed_value *values;
    size_t count = acc->boxed->values(acc, h, state, a, &values);
    return gathered_result(acc->call, values, count, a, out);
}

/* ---- The best: FIRST_VALUE, LAST_VALUE, and MIN and MAX of text and nested values ---- */

/* Both are empty before the first value. A short one is kept in place, to spare a cache miss. */
typedef struct best {
    vector long_value;
    key short_value;
    position position;
} best;

static str best_bytes(const heap *h, ref state)
{
    const best *held = HEAP_READ(h, best, state);
    return held->short_value.high ? key_bytes(&held->short_value) : vector_bytes(h, state);
}

static str copy_best(const heap *h, ref state, arena *a)
{
    key short_value = HEAP_READ(h, best, state)->short_value;
    if (!short_value.high) return arena_str(a, vector_bytes(h, state));
    key *copy = ARENA_ARRAY(a, key, 1);
    *copy = short_value;
    return key_bytes(copy);
}

static inline bool is_better(const aggregate_call *call, const heap *h, ref state, value offered,
                             position at, arena *scratch)
{
    const str held = best_bytes(h, state);
    if (!held.size) return true;
    if (call->kind == AGGREGATE_FIRST_VALUE || call->kind == AGGREGATE_LAST_VALUE)
        return (position_compare(at, HEAP_READ(h, best, state)->position) < 0) ==
               (call->kind == AGGREGATE_FIRST_VALUE);
    const type *t = call->argument->type;
    int order = t->storage == STORAGE_TEXT
                    ? str_compare(offered.as_text, codec_text(held.data))
                    : value_compare(t, offered, boxed_decode(call, held, scratch));
    return call->kind == AGGREGATE_MIN ? order < 0 : order > 0;
}

static void set_best(heap *h, ref state, str encoded, position at)
{
    best *changed = HEAP_WRITE(h, best, state);
    changed->position = at;
    changed->short_value = encoded.size <= KEY_SHORT_BYTES ? key_of_bytes(NULL, encoded) : (key){0};
    if (changed->short_value.high) return;
    vector_resize(h, state, 0);
    vector_append(h, state, encoded);
}

static void best_add(const accumulator *acc, heap *h, const ref *states, const boxed_value *added,
                     uint32_t count, arena *scratch)
{
    for (uint32_t i = 0; i < count; i++) {
        value offered = boxed_decode(acc->call, added[i].encoded, scratch);
        if (is_better(acc->call, h, states[i], offered, added[i].position, scratch))
            set_best(h, states[i], added[i].encoded, added[i].position);
    }
}

static void best_offer(const accumulator *acc, heap *h, const ref *states, const batch *source,
                       const column *values, selection rows, arena *scratch)
{
    FOR_EACH_ROW (row, rows) vector_prefetch_end(h, states[row]);
    FOR_EACH_ROW (row, rows) {
        const value offered = column_get(values, row);
        const position at = batch_position(source, row);
        if (is_better(acc->call, h, states[row], offered, at, scratch))
            set_best(h, states[row], codec_encode(scratch, values->type, offered), at);
    }
}

static size_t best_values(const accumulator *acc, const heap *h, ref state, arena *a,
                          boxed_value **out)
{
    (void)acc;
    boxed_value held = {copy_best(h, state, a), HEAP_READ(h, best, state)->position, 1};
    *out = arena_copy(a, &held, sizeof held);
    return held.encoded.size > 0;
}

static bool best_result(const accumulator *acc, const heap *h, ref state, arena *a, value *out)
{
    str held = copy_best(h, state, a);
    *out = held.size ? boxed_decode(acc->call, held, a) : NULL_VALUE;
    return true;
}

static const boxed_methods BEST = {sizeof(best), best_add,     best_values,
                                   best_result,  vector_clear, vector_prefetch_end,
                                   best_offer};

/* ---- All: LISTAGG, ARRAY_AGG, PERCENTILE and the JSON aggregates ---- */

/* Each value in the vector follows one of these, unaligned. */
typedef struct listed {
    position position;
    size_t size;
} listed;

static void list_add(const accumulator *acc, heap *h, const ref *states, const boxed_value *added,
                     uint32_t count, arena *scratch)
{
    (void)acc, (void)scratch;
    for (uint32_t i = 0; i < count; i++) {
        listed header = {added[i].position, added[i].encoded.size};
        vector_append(h, states[i], (str){(const char *)&header, sizeof header});
        vector_append(h, states[i], added[i].encoded);
    }
}

static size_t list_values(const accumulator *acc, const heap *h, ref state, arena *a,
                          boxed_value **out)
{
    (void)acc;
    str bytes = arena_str(a, vector_bytes(h, state));
    *out = ARENA_ARRAY(a, boxed_value, bytes.size / (sizeof(listed) + 1));
    size_t count = 0;
    for (size_t at = 0; at < bytes.size;) {
        listed header;
        memcpy(&header, bytes.data + at, sizeof header);
        at += sizeof header + header.size;
        (*out)[count++] = (boxed_value){str_slice(bytes, at - header.size, at), header.position, 1};
    }
    return count;
}

static const boxed_methods LIST = {sizeof(vector), list_add,
                                   list_values,    boxed_result_of_values,
                                   vector_clear,   .prefetch = vector_prefetch_end};

/* ---- All, in no order: a plain PERCENTILE that is asked for once ---- */

static void numbers_add(const accumulator *acc, heap *h, const ref *states,
                        const boxed_value *added, uint32_t count, arena *scratch)
{
    for (uint32_t i = 0; i < count; i++) {
        uint64_t word =
            sortable_word(STORAGE_FLOAT, boxed_decode(acc->call, added[i].encoded, scratch));
        vector_append(h, states[i], (str){(const char *)&word, sizeof word});
    }
}

static size_t numbers_values(const accumulator *acc, const heap *h, ref state, arena *a,
                             boxed_value **out)
{
    const size_t count = VECTOR_COUNT(h, uint64_t, state);
    *out = ARENA_ARRAY(a, boxed_value, count);
    for (size_t i = 0; i < count; i++) {
        value number = {.as_float = float_of_sortable(*VECTOR_READ(h, uint64_t, state, i))};
        (*out)[i] = (boxed_value){codec_encode(a, acc->call->argument->type, number), .times = 1};
    }
    return count;
}

static double sorted_number_at(const void *sorted, double rank)
{
    return float_of_sortable(((const sort_item *)sorted)[(size_t)rank - 1].word);
}

static bool numbers_result(const accumulator *acc, const heap *h, ref state, arena *a, value *out)
{
    const size_t count = VECTOR_COUNT(h, uint64_t, state);
    const arena_mark mark = arena_save(a);
    sort_item *sorted = ARENA_ARRAY(a, sort_item, count);
    for (size_t i = 0; i < count; i++) sorted[i].word = *VECTOR_READ(h, uint64_t, state, i);
    sort_by_word(sorted, count, a);
    *out = count ? percentile_result(acc->call, (double)count, sorted_number_at, sorted, a)
                 : NULL_VALUE;
    if (acc->call->type->kind != TYPE_ARRAY) arena_rewind(a, mark);
    return true;
}

static const boxed_methods NUMBERS = {sizeof(vector), numbers_add,
                                      numbers_values, numbers_result,
                                      vector_clear,   .prefetch = vector_prefetch_end};

/* ---- Each different one: DISTINCT and COLLECT ---- */

typedef struct occurrences {
    int64_t times;
    position first;
} occurrences;

/* The flat accumulator that sees each value once, placed relative to the set. */
static accumulator flat_part(const accumulator *acc)
{
    return (accumulator){acc->call, .offset = sizeof(table), .flat = acc->flat};
}

static void update_flat_part(const accumulator *acc, heap *h, ref state, str encoded, uint8_t kind,
                             arena *scratch)
{
    accumulator flat = flat_part(acc);
    value changed =
        acc->call->kind == AGGREGATE_COUNT ? NULL_VALUE : boxed_decode(acc->call, encoded, scratch);
    column values = {.type = acc->call->argument->type, .values = &changed};
    char *whole = heap_write(h, state, sizeof(table) + acc->flat->size);
    acc->flat->add(&flat, &whole, &values, selection_all(1), &kind);
}

static void set_add_one(const accumulator *acc, heap *h, ref state, key k, boxed_value added,
                        arena *scratch)
{
    ref entry;
    table_upsert(h, state, sizeof(occurrences), &k, 1, &entry);
    occurrences *seen = HEAP_WRITE(h, occurrences, entry);
    bool was_there = seen->times > 0;
    if (!was_there || position_compare(added.position, seen->first) < 0)
        seen->first = added.position;
    seen->times += added.times;
    bool is_there = seen->times > 0;
    if (seen->times == 0) table_remove(h, state, entry);
    if (acc->flat && is_there != was_there)
        update_flat_part(acc, h, state, added.encoded, is_there ? ROW_INSERT : ROW_DELETE, scratch);
}

static void set_add(const accumulator *acc, heap *h, const ref *states, const boxed_value *added,
                    uint32_t count, arena *scratch)
{
    key *keys = ARENA_ARRAY(scratch, key, count);
    for (uint32_t i = 0; i < count; i++) keys[i] = key_of_bytes(scratch, added[i].encoded);
    table_prefetch(h, states, keys, count);
    for (uint32_t i = 0; i < count; i++) set_add_one(acc, h, states[i], keys[i], added[i], scratch);
}

static size_t set_values(const accumulator *acc, const heap *h, ref state, arena *a,
                         boxed_value **out)
{
    (void)acc;
    uint32_t count = table_count(h, state);
    ref *entries = ARENA_ARRAY(a, ref, count);
    key *keys = ARENA_ARRAY(a, key, count);
    table_cursor cursor = table_begin(h, state);
    table_next(h, &cursor, entries, count);
    table_keys(h, entries, count, a, keys);
    *out = ARENA_ARRAY(a, boxed_value, count);
    for (uint32_t i = 0; i < count; i++) {
        const occurrences *seen = HEAP_READ(h, occurrences, entries[i]);
        (*out)[i] = (boxed_value){key_bytes(&keys[i]), seen->first, seen->times};
    }
    return count;
}

static bool set_result(const accumulator *acc, const heap *h, ref state, arena *a, value *out)
{
    if (!acc->flat) return boxed_result_of_values(acc, h, state, a, out);
    accumulator flat = flat_part(acc);
    const char *whole = heap_read(h, state, sizeof(table) + acc->flat->size);
    *out = (value){.as_wide = 0};
    column one = {.type = acc->call->type, .values = out, .nulls = &out->is_null};
    return acc->flat->result(&flat, &whole, 1, &one, a) == 1;
}

static const boxed_methods SET = {sizeof(table), set_add, set_values, set_result,
                                  .release = table_clear};

const boxed_methods *boxed_methods_for(const aggregate_call *call)
{
    switch (call->kind) {
    case AGGREGATE_FIRST_VALUE:
    case AGGREGATE_LAST_VALUE: return &BEST;
    case AGGREGATE_MIN:
    case AGGREGATE_MAX: return flat_methods_for(call) ? NULL : &BEST;
    case AGGREGATE_COLLECT: return &SET;
    case AGGREGATE_PERCENTILE:
        return call->distinct ? &SET : can_go_by_rank(call) ? &NUMBERS : &LIST;
    default: return call->distinct ? &SET : flat_methods_for(call) ? NULL : &LIST;
    }
}

static const boxed_methods *retracting_boxed_methods_for(const aggregate_call *call, bool has_flat)
{
    if (has_flat) return call->distinct ? &SET : NULL;
    if (call->kind == AGGREGATE_MIN || call->kind == AGGREGATE_MAX)
        return extremes_can_hold(call->argument->type) ? &EXTREMES : &BY_VALUE;
    return call->kind == AGGREGATE_COLLECT ? &BY_VALUE : &BY_POSITION;
}

accumulator accumulator_for(const aggregate_call *call, bool retracts, bool updates)
{
    if (updates && can_go_by_rank(call)) return (accumulator){call, .boxed = &BY_RANK};
    if (!retracts)
        return (accumulator){call, .flat = flat_methods_for(call),
                             .boxed = boxed_methods_for(call)};
    const flat_methods *flat = retracting_flat_methods_for(call);
    return (accumulator){call, .flat = flat, .boxed = retracting_boxed_methods_for(call, flat)};
}
