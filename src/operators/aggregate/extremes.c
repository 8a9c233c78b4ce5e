/* MIN and MAX of numbers that may be taken back. Any of them may one day be the result, but few
 * ever are. So only those from a bar upwards are kept in order, and the changes to the others are
 * merely noted, until the first run out.
 *
 * A number is held as its merit, which is higher the better it is. It occurs fewer than 0 times if
 * it was taken out of a state that did not have it. */
#include "data/decimal.h"
#include "operators/aggregate/flat.h"
#include "state/sorted_list.h"
#include "state/sorter.h"

#define LEAST_LEADERS 64
/* When the leaders run out, this share of the others take their place. That pays for the sort. */
#define PROMOTED_ONE_IN 8
#define LEAST_UNTIDY_COUNT 256
#define MOST_UNTIDY_GROWTH 3

typedef struct extremes {
    sorted_list leaders; /* a slot's lead is a merit, and the rest of it how often that occurs */
    vector others;       /* of sort_item: a merit below the bar, and a change to how often */
    uint64_t bar;
    uint32_t present_count; /* of the leaders that occur */
    uint32_t wanted_count;  /* of those, if above LEAST_LEADERS. There may be twice as many */
    uint32_t tidy_count;    /* of the others, when they were last added up */
} extremes;

static_assert(sizeof(list_slot) == sizeof(sort_item), "one is copied into the other");

static ref others_of(ref state)
{
    return FIELD_REF(state, extremes, others);
}

/* ---- Merits ---- */

static uint64_t flip_of(const accumulator *acc)
{
    return acc->call->kind == AGGREGATE_MIN ? UINT64_MAX : 0;
}

/* The codec has given every NaN the same bits. */
static uint64_t merit_of(const accumulator *acc, value v)
{
    storage kind = acc->call->argument->type->storage;
    int64_t number = kind == STORAGE_FLOAT ? order_float_bits(v.as_int) : v.as_int;
    return sortable_int(number) ^ flip_of(acc);
}

static value value_of(const accumulator *acc, uint64_t merit)
{
    storage kind = acc->call->argument->type->storage;
    int64_t number = int_of_sortable(merit ^ flip_of(acc));
    if (kind == STORAGE_WIDE) return (value){.as_wide = number};
    return (value){.as_int = kind == STORAGE_FLOAT ? order_float_bits(number) : number};
}

bool extremes_can_hold(const type *t)
{
    return t->storage == STORAGE_INT || t->storage == STORAGE_FLOAT ||
           (t->kind == TYPE_DECIMAL && t->precision <= DECIMAL_SMALL_DIGITS);
}

/* ---- The leaders ---- */

static sort_item as_item(list_slot slot)
{
    sort_item item;
    memcpy(&item, &slot, sizeof item);
    return item;
}

static sort_item leader_at(const heap *h, ref state, uint32_t index)
{
    return as_item(list_get(h, &(list_cursor){.list = state}, index));
}

static void change_leader(heap *h, ref state, sort_item change)
{
    const uint32_t index = list_seek_lead(h, state, change.word);
    ref at =
        index < list_count(h, state) ? list_locate(h, &(list_cursor){.list = state}, index) : 0;
    if (at && HEAP_READ(h, list_slot, at)->lead != change.word) at = 0;

    const int64_t before = at ? as_item(*HEAP_READ(h, list_slot, at)).times : 0;
    change.times += before;
    HEAP_WRITE(h, extremes, state)->present_count += (change.times > 0) - (before > 0);
    list_slot slot;
    memcpy(&slot, &change, sizeof slot);
    if (!at)
        list_insert(h, state, index, slot);
    else if (change.times)
        *HEAP_WRITE(h, list_slot, at) = slot;
    else
        list_remove(h, state, index);
}

/* ---- The others ---- */

/* Leaves one for each merit that is there, the best last. */
static void tidy_others(heap *h, ref state, arena *scratch)
{
    const vector others = HEAP_READ(h, extremes, state)->others;
    sort_item *const all = heap_write(h, others.bytes, others.size), *kept = all;
    const sort_item *const end = all + others.size / sizeof *all;
    sort_by_word(all, (size_t)(end - all), scratch);
    for (const sort_item *next = all; next < end; kept += kept->times != 0)
        for (*kept = *next++; next < end && next->word == kept->word;) kept->times += next++->times;
    HEAP_WRITE(h, extremes, state)->tidy_count = (uint32_t)(kept - all);
    vector_resize(h, others_of(state), (size_t)(kept - all) * sizeof *all);
}

static void note_other(heap *h, ref state, sort_item change, arena *scratch)
{
    const size_t count = VECTOR_COUNT(h, sort_item, others_of(state));
    vector_resize(h, others_of(state), (count + 1) * sizeof change);
    *VECTOR_WRITE(h, sort_item, others_of(state), count) = change;
    const size_t tidy_count = HEAP_READ(h, extremes, state)->tidy_count;
    if (count > MOST_UNTIDY_GROWTH * tidy_count + LEAST_UNTIDY_COUNT)
        tidy_others(h, state, scratch);
}

/* ---- Moving the bar ---- */

static uint32_t wanted_count(const heap *h, ref state)
{
    return MAX(HEAP_READ(h, extremes, state)->wanted_count, LEAST_LEADERS);
}

static void raise_bar(heap *h, ref state, arena *scratch)
{
    while (HEAP_READ(h, extremes, state)->present_count > wanted_count(h, state)) {
        const sort_item worst = as_item(list_remove(h, state, 0));
        extremes *own = HEAP_WRITE(h, extremes, state);
        own->present_count -= worst.times > 0;
        own->bar = worst.word + 1;
        note_other(h, state, worst, scratch);
    }
}

static void lower_bar(heap *h, ref state, arena *scratch)
{
    tidy_others(h, state, scratch);
    uint32_t count = HEAP_READ(h, extremes, state)->tidy_count;
    HEAP_WRITE(h, extremes, state)->wanted_count = count / PROMOTED_ONE_IN;
    while (count && HEAP_READ(h, extremes, state)->present_count < wanted_count(h, state))
        change_leader(h, state, *VECTOR_READ(h, sort_item, others_of(state), --count));

    vector_resize(h, others_of(state), count * sizeof(sort_item));
    extremes *own = HEAP_WRITE(h, extremes, state);
    own->tidy_count = count;
    own->bar = count ? VECTOR_READ(h, sort_item, others_of(state), count - 1)->word + 1 : 0;
}

/* ---- The methods ---- */

static void add(const accumulator *acc, heap *h, const ref *states, const boxed_value *added,
                uint32_t count, arena *scratch)
{
    for (uint32_t i = 0; i < count; i++) {
        const ref state = states[i];
        const sort_item change = {merit_of(acc, boxed_decode(acc->call, added[i].encoded, scratch)),
                                  .times = added[i].times};
        if (change.word < HEAP_READ(h, extremes, state)->bar) {
            note_other(h, state, change, scratch);
            continue;
        }
        change_leader(h, state, change);
        const extremes *own = HEAP_READ(h, extremes, state);
        if (own->present_count > 2 * wanted_count(h, state))
            raise_bar(h, state, scratch);
        else if (!own->present_count && own->bar)
            lower_bar(h, state, scratch);
    }
}

static size_t values(const accumulator *acc, const heap *h, ref state, arena *a, boxed_value **out)
{
    const uint32_t leader_count = list_count(h, state);
    const size_t count = leader_count + VECTOR_COUNT(h, sort_item, others_of(state));
    *out = ARENA_ARRAY(a, boxed_value, count);
    for (uint32_t i = 0; i < count; i++) {
        sort_item held = i < leader_count
                             ? leader_at(h, state, i)
                             : *VECTOR_READ(h, sort_item, others_of(state), i - leader_count);
        (*out)[i] =
            (boxed_value){codec_encode(a, acc->call->argument->type, value_of(acc, held.word)),
                          .times = held.times};
    }
    return count;
}

static bool result(const accumulator *acc, const heap *h, ref state, arena *a, value *out)
{
    (void)a;
    *out = NULL_VALUE;
    const bool has_any = HEAP_READ(h, extremes, state)->present_count;
    for (uint32_t index = list_count(h, state); has_any && out->is_null;) {
        const sort_item leader = leader_at(h, state, --index);
        if (leader.times > 0) *out = value_of(acc, leader.word);
    }
    return true;
}

static void release(heap *h, ref state)
{
    list_clear(h, state);
    vector_clear(h, others_of(state));
}

const boxed_methods EXTREMES = {sizeof(extremes), add, values, result, .release = release};
