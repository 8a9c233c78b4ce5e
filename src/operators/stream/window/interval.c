/* The interval join. Each key holds both inputs' records in order of time, and has one timer, for
 * the first record that nothing still to come can pair with. */
#include "data/sortable.h"
#include "operators/stream/window/visit.h"
#include "state/sorted_list.h"

enum { LEFT, RIGHT };

/* A key's entry. All zero while it holds nothing. */
typedef struct key_sides {
    sorted_list records[2]; /* each item is a frozen record, and its note the size */
    int64_t armed;
} key_sides;

static ref side_of(const keyed_call *k, int input)
{
    return k->entry + (ref)((size_t)input * sizeof(sorted_list) / WORD_BYTES);
}

static const interval_joining *spec_of(const keyed_call *k)
{
    return k->call->node->spec;
}

/* How far before and after one of this input's records its partners may be. */
static int64_t lower_reach(const keyed_call *k, int input)
{
    return input == LEFT ? spec_of(k)->lower_ms : -spec_of(k)->upper_ms;
}

static int64_t upper_reach(const keyed_call *k, int input)
{
    return -lower_reach(k, !input);
}

static int64_t expiry_of(const keyed_call *k, int input, int64_t time)
{
    return time + MAX(upper_reach(k, input), 0);
}

static void arm(keyed_call *k, int64_t time)
{
    timer_arm(k, &HEAP_WRITE(k->heap, key_sides, k->entry)->armed,
              (timer){time, WEIR_EVENT_TIME, 0});
}

static bool holds_nothing(const keyed_call *k)
{
    return !list_count(k->heap, side_of(k, LEFT)) && !list_count(k->heap, side_of(k, RIGHT));
}

static void hold(keyed_call *k, int input, int64_t time, const void *record)
{
    heap *h = k->heap;
    if (holds_nothing(k)) HEAP_WRITE(h, key_sides, k->entry)->armed = NEVER;
    const layout *l = k->call->node->inputs[input].layout;
    size_t size = record_frozen_size(l, record);
    list_slot added = {sortable_int(time), heap_alloc(h, size), (uint32_t)size};
    record_freeze(l, record, heap_write(h, added.item, size));
    ref side = side_of(k, input);
    list_insert(h, side, list_seek_lead(h, side, added.lead + 1), added);
    arm(k, expiry_of(k, input, time));
}

static weir_status pair_up(keyed_call *k, int input, int64_t time, const void *record,
                           weir_error *err)
{
    stream_call *c = k->call;
    heap *h = k->heap;
    const layout *other_layout = c->node->inputs[!input].layout;
    list_cursor cursor = {.list = side_of(k, !input)};
    int64_t times[2];
    times[input] = time;
    c->extension = times;
    uint32_t at = list_seek_lead(h, cursor.list, sortable_int(time + lower_reach(k, input)));
    for (uint32_t count = list_count(h, cursor.list); at < count; at++) {
        list_slot slot = list_get(h, &cursor, at);
        times[!input] = int_of_sortable(slot.lead);
        if (times[!input] > time + upper_reach(k, input)) break;
        str frozen = {heap_read(h, slot.item, slot.note), slot.note};
        const void *other = record_thaw(other_layout, frozen, c->base.arena);
        c->cause.time = MAX(times[LEFT], times[RIGHT]);
        spec_of(k)->on_pair(&c->base, input == LEFT ? record : other,
                            input == LEFT ? other : record);
        TRY(call_settle(c, err));
    }
    c->extension = NULL;
    return WEIR_OK;
}

static weir_status on_record(keyed_call *k, int input, const void *record, weir_error *err)
{
    int64_t time = k->call->cause.time;
    if (!check_window_time(k->call, time)) return call_settle(k->call, err);
    if (time < k->watermark) {
        turn_away_late(k, spec_of(k)->late[input], record);
        return call_settle(k->call, err);
    }
    hold(k, input, time, record);
    return pair_up(k, input, time, record, err);
}

/* Frees the records that expire by then, and returns when the next one does. */
static int64_t expire(keyed_call *k, int input, int64_t time)
{
    heap *h = k->heap;
    ref side = side_of(k, input);
    while (list_count(h, side)) {
        list_slot first = list_get(h, &(list_cursor){.list = side}, 0);
        int64_t expiry = expiry_of(k, input, int_of_sortable(first.lead));
        if (expiry > time) return expiry;
        list_remove(h, side, 0);
        heap_free(h, first.item, first.note);
    }
    list_clear(h, side);
    return NEVER;
}

static weir_status on_timer(keyed_call *k, timer fired, weir_error *err)
{
    (void)err;
    int64_t time = MAX(fired.time, k->watermark);
    int64_t next_left = expire(k, LEFT, time), next_right = expire(k, RIGHT, time);
    HEAP_WRITE(k->heap, key_sides, k->entry)->armed = holds_nothing(k) ? 0 : NEVER;
    if (!holds_nothing(k)) arm(k, MIN(next_left, next_right));
    return WEIR_OK;
}

static void prefetch(const keyed_call *k, const ref *entries, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        for (int input = LEFT; input <= RIGHT; input++)
            list_prefetch_top(k->heap, HEAP_READ(k->heap, key_sides, entries[i])->records[input]);
}

op *interval_pairs_new(const op_env *env, const plan_node *node)
{
    static const keyed_logic LOGIC = {on_record, on_timer, .prefetch = prefetch,
                                      .takes_any_order = true};
    keyed_op *self = keyed_op_new(env, node, &LOGIC, sizeof *self, sizeof(key_sides));
    return &self->op;
}

static int64_t timestamp_of(weir_call *call, const char *function, int input)
{
    stream_call *c = stream_call_of(call, function);
    if (!c) return WEIR_NO_TIME;
    if (c->node->make == interval_pairs_new && c->extension)
        return ((const int64_t *)c->extension)[input];
    call_refuse(c, "%s: only the function of an interval join can call it", function);
    return WEIR_NO_TIME;
}

int64_t weir_left_timestamp(weir_call *call)
{
    return timestamp_of(call, __func__, LEFT);
}

int64_t weir_right_timestamp(weir_call *call)
{
    return timestamp_of(call, __func__, RIGHT);
}
