/* Accumulators that keep their values in order, so that any one can be taken out again, and the
 * result found, in logarithmic time. */
#include "data/sortable.h"
#include "operators/aggregate/accumulator.h"
#include "state/sorted_list.h"

/* ---- Items: bytes, and how often they occur ---- */

typedef struct item {
    int64_t times;
    uint32_t size;
    uint32_t encoded_size; /* of the value, which is among the bytes */
    char bytes[];
} item;

static const item *item_at(const heap *h, ref at)
{
    return heap_read(h, at, sizeof(item) + HEAP_READ(h, item, at)->size);
}

static str all_bytes(const heap *h, ref at)
{
    const item *held = item_at(h, at);
    return (str){held->bytes, held->size};
}

static ref new_item(heap *h, str bytes, boxed_value added)
{
    ref at = heap_alloc(h, sizeof(item) + bytes.size);
    item *made = heap_write(h, at, sizeof(item) + bytes.size);
    *made = (item){added.times, (uint32_t)bytes.size, (uint32_t)added.encoded.size};
    memcpy(made->bytes, bytes.data, bytes.size);
    return at;
}

static void free_item(heap *h, ref at)
{
    heap_free(h, at, sizeof(item) + HEAP_READ(h, item, at)->size);
}

/* 0 past the end. */
static ref item_of(const heap *h, ref list, uint32_t index)
{
    return index < list_count(h, list) ? list_get(h, &(list_cursor){.list = list}, index).item : 0;
}

static void release_items(heap *h, ref list)
{
    list_cursor cursor = {.list = list};
    for (uint32_t i = list_count(h, list); i--;) free_item(h, list_get(h, &cursor, i).item);
    list_clear(h, list);
}

/* ---- By value: COLLECT, and MIN and MAX of what extremes.c cannot hold ----
 *
 * An item's bytes are [what orders it, if its lead is not enough] [the encoded value]. It occurs
 * fewer than 0 times if it was taken out of a state that did not have it. */

static str value_in(const item *held)
{
    return (str){held->bytes + held->size - held->encoded_size, held->encoded_size};
}

static str ordered_bytes(const type *t, value v, str encoded, arena *a)
{
    if (t->storage < STORAGE_WIDE) return encoded;
    /* Large enough that the buffer never grows: no byte of the codec's takes more than this. */
    const size_t most_per_byte = 12;
    size_t room = (encoded.size + 1) * (t->storage == STORAGE_TEXT ? 4 : most_per_byte);
    buffer bytes = {.data = arena_bytes(a, room), .capacity = room};
    sortable_write(&bytes, t, v, false, true);
    buffer_append_str(&bytes, encoded);
    return buffer_str(&bytes);
}

static void bag_add_one(const accumulator *acc, heap *h, ref list, boxed_value added,
                        arena *scratch)
{
    const type *t = acc->call->argument->type;
    value v = boxed_decode(acc->call, added.encoded, scratch);
    str bytes = ordered_bytes(t, v, added.encoded, scratch);
    uint64_t lead = sortable_word(t->storage, v);
    uint32_t index = list_seek(h, list, lead, bytes, all_bytes);
    ref found = item_of(h, list, index);
    if (!found || !str_equal(all_bytes(h, found), bytes))
        list_insert(h, list, index, (list_slot){lead, .item = new_item(h, bytes, added)});
    else if (!(HEAP_WRITE(h, item, found)->times += added.times))
        free_item(h, list_remove(h, list, index).item);
}

static void bag_add(const accumulator *acc, heap *h, const ref *states, const boxed_value *added,
                    uint32_t count, arena *scratch)
{
    for (uint32_t i = 0; i < count; i++) bag_add_one(acc, h, states[i], added[i], scratch);
}

static size_t bag_values(const accumulator *acc, const heap *h, ref state, arena *a,
                         boxed_value **out)
{
    (void)acc;
    uint32_t count = list_count(h, state);
    *out = ARENA_ARRAY(a, boxed_value, count);
    list_cursor cursor = {.list = state};
    for (uint32_t i = 0; i < count; i++) {
        const item *held = item_at(h, list_get(h, &cursor, i).item);
        (*out)[i] = (boxed_value){arena_str(a, value_in(held)), {i, 0}, held->times};
    }
    return count;
}

static bool bag_collected(const accumulator *acc, const heap *h, ref state, arena *a, value *out)
{
    boxed_value *values;
    size_t count = bag_values(acc, h, state, a, &values), kept = 0;
    for (size_t i = 0; i < count; i++)
        if (values[i].times > 0) values[kept++] = values[i];
    return gathered_result(acc->call, values, kept, a, out);
}

static bool bag_result(const accumulator *acc, const heap *h, ref state, arena *a, value *out)
{
    if (acc->call->kind == AGGREGATE_COLLECT) return bag_collected(acc, h, state, a, out);
    *out = NULL_VALUE;
    for (uint32_t i = 0, count = list_count(h, state); i < count && out->is_null; i++) {
        uint32_t index = acc->call->kind == AGGREGATE_MIN ? i : count - 1 - i;
        const item *held = item_at(h, item_of(h, state, index));
        if (held->times > 0) *out = boxed_decode(acc->call, arena_str(a, value_in(held)), a);
    }
    return true;
}

const boxed_methods BY_VALUE = {sizeof(sorted_list), bag_add, bag_values, bag_result,
                                .release = release_items};

/* ---- By position: FIRST_VALUE, LAST_VALUE, LISTAGG and the like ----
 *
 * An item's bytes are [position] [the encoded value] [position], and it is in two lists: one by its
 * first two parts and one by its last two. A retraction takes out the occurrence at its own
 * position, where an operator has given both the same one, and otherwise the oldest, as in Flink.
 */

typedef struct sequence {
    sorted_list by_position, by_value;
} sequence;

static str without_first_position(str bytes)
{
    return str_slice(bytes, sizeof(position), bytes.size);
}

static str value_and_position(const heap *h, ref at)
{
    return without_first_position(all_bytes(h, at));
}

static str value_between_positions(const heap *h, ref at)
{
    const item *held = item_at(h, at);
    return (str){held->bytes + sizeof(position), held->encoded_size};
}

static position position_in(str bytes)
{
    uint64_t words[2];
    memcpy(words, bytes.data, sizeof words);
    return (position){int_of_sortable(__builtin_bswap64(words[0])), __builtin_bswap64(words[1])};
}

static str positioned_bytes(boxed_value added, arena *a)
{
    uint64_t words[] = {__builtin_bswap64(sortable_int(added.position.major)),
                        __builtin_bswap64(added.position.minor)};
    size_t size = added.encoded.size + 2 * sizeof words;
    char *bytes = arena_bytes(a, size);
    memcpy(mempcpy(mempcpy(bytes, words, sizeof words), added.encoded.data, added.encoded.size),
           words, sizeof words);
    return (str){bytes, size};
}

static uint32_t seek_position(const heap *h, ref state, str bytes)
{
    return list_seek(h, state, sortable_int(position_in(bytes).major), bytes, all_bytes);
}

static void sequence_add_one(heap *h, ref state, boxed_value added, arena *scratch)
{
    const ref by_value = FIELD_REF(state, sequence, by_value);
    const uint64_t lead = sortable_word(STORAGE_TEXT, (value){.as_text = added.encoded});
    str bytes = positioned_bytes(added, scratch);
    uint32_t index =
        list_seek(h, by_value, lead, without_first_position(bytes), value_and_position);
    ref found = item_of(h, by_value, index);
    if (found && !str_equal(all_bytes(h, found), bytes)) found = 0;
    if (!found && added.times > 0) {
        ref made = new_item(h, bytes, added);
        list_insert(h, by_value, index, (list_slot){lead, .item = made});
        list_insert(h, state, seek_position(h, state, bytes),
                    (list_slot){sortable_int(added.position.major), .item = made});
        return;
    }
    if (!found) {
        index = list_seek(h, by_value, lead, added.encoded, value_and_position);
        found = item_of(h, by_value, index);
        if (!found || !str_equal(value_between_positions(h, found), added.encoded)) return;
    }
    if ((HEAP_WRITE(h, item, found)->times += added.times) > 0) return;
    list_remove(h, state, seek_position(h, state, all_bytes(h, found)));
    free_item(h, list_remove(h, by_value, index).item);
}

static void sequence_add(const accumulator *acc, heap *h, const ref *states,
                         const boxed_value *added, uint32_t count, arena *scratch)
{
    (void)acc;
    for (uint32_t i = 0; i < count; i++) sequence_add_one(h, states[i], added[i], scratch);
}

/* One for each occurrence, or with DISTINCT for each first one. */
static size_t sequence_values(const accumulator *acc, const heap *h, ref state, arena *a,
                              boxed_value **out)
{
    const bool is_distinct = acc->call->distinct;
    list_cursor cursor = {.list = is_distinct ? FIELD_REF(state, sequence, by_value) : state};
    size_t count = 0;
    *out = NULL;
    for (uint32_t i = 0; i < list_count(h, state); i++) {
        ref at = list_get(h, &cursor, i).item;
        str encoded = value_between_positions(h, at);
        if (is_distinct && count && str_equal(encoded, (*out)[count - 1].encoded)) continue;
        boxed_value one = {arena_str(a, encoded), position_in(all_bytes(h, at)), 1};
        for (int64_t left = is_distinct ? 1 : item_at(h, at)->times; left; left--)
            ARENA_PUSH(a, *out, count, one);
    }
    return count;
}

static bool sequence_result(const accumulator *acc, const heap *h, ref state, arena *a, value *out)
{
    aggregate_kind kind = acc->call->kind;
    if (kind != AGGREGATE_FIRST_VALUE && kind != AGGREGATE_LAST_VALUE)
        return boxed_result_of_values(acc, h, state, a, out);
    ref at = item_of(h, state, kind == AGGREGATE_FIRST_VALUE ? 0 : list_count(h, state) - 1);
    *out =
        at ? boxed_decode(acc->call, arena_str(a, value_between_positions(h, at)), a) : NULL_VALUE;
    return true;
}

static void sequence_release(heap *h, ref state)
{
    release_items(h, state);
    list_clear(h, FIELD_REF(state, sequence, by_value));
}

const boxed_methods BY_POSITION = {sizeof(sequence), sequence_add, sequence_values, sequence_result,
                                   .release = sequence_release};

/* ---- By rank: PERCENTILE. Each occurrence is a slot with no item, whose lead is the number ----
 */

static void ranked_add(const accumulator *acc, heap *h, const ref *states, const boxed_value *added,
                       uint32_t count, arena *scratch)
{
    for (uint32_t i = 0; i < count; i++) {
        uint64_t lead =
            sortable_word(STORAGE_FLOAT, boxed_decode(acc->call, added[i].encoded, scratch));
        list_cursor cursor = {.list = states[i]};
        uint32_t index = list_seek_lead(h, states[i], lead);
        if (added[i].times > 0)
            list_insert(h, states[i], index, (list_slot){.lead = lead});
        else if (index < list_count(h, states[i]) && list_get(h, &cursor, index).lead == lead)
            list_remove(h, states[i], index);
    }
}

typedef struct ranked_numbers {
    const heap *heap;
    ref list;
} ranked_numbers;

static double number_at(const void *context, double rank)
{
    const ranked_numbers *all = context;
    uint64_t lead = list_get(all->heap, &(list_cursor){.list = all->list}, (uint32_t)rank - 1).lead;
    return float_of_sortable(lead);
}

static bool ranked_result(const accumulator *acc, const heap *h, ref state, arena *a, value *out)
{
    uint32_t count = list_count(h, state);
    *out = count ? percentile_result(acc->call, count, number_at, &(ranked_numbers){h, state}, a)
                 : NULL_VALUE;
    return true;
}

const boxed_methods BY_RANK = {sizeof(sorted_list), ranked_add, NULL, ranked_result,
                               .release = list_clear};
