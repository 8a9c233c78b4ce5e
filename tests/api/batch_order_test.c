/* In batch mode a key is given its records in order of time, and its timers after them all. */
#include "ways.h"

#define EVENT_COUNT 6000
#define KEY_COUNT 1500
#define HOT_KEY 0

WEIR_RECORD(event, (C_STRING, name), (BIGINT, key), (BIGINT, time), (BIGINT, number));

static char names[KEY_COUNT][40];
static event events[EVENT_COUNT];

static const weir_state SEEN = {"seen", WEIR_TYPE(BIGINT)};

/* Emits the key, the event's number and its place among the key's. */
static void give_place(weir_call *call, const void *record)
{
    const event *e = record;
    if (strcmp(e->name, names[e->key]) != 0) weir_fail_job(call, "the name has changed");
    weir_emit(call, &(triple){e->key, e->number, ++*(int64_t *)weir_state_edit(call, &SEEN)});
    weir_timer_set(call, WEIR_EVENT_TIME, e->key);
}

static void give_count(weir_call *call, int64_t key, weir_clock clock)
{
    weir_emit(call, &(triple){key, -1, *(const int64_t *)weir_state_get(call, &SEEN)});
}

static void describe(weir_job *job, void *got)
{
    weir_stream *all = weir_from_array(job, WEIR_TYPE(event), events, EVENT_COUNT);
    weir_stream *keyed = weir_key_by(weir_with_timestamps(all, &(weir_time){"time"}), "name");
    weir_processor placer = {WEIR_TYPE(triple), give_place, .on_timer = give_count,
                             .states = {&SEEN}};
    weir_for_each(weir_process(keyed, &placer), gather_triple, got);
}

static int compare_events(const void *left, const void *right)
{
    const event *a = left, *b = right;
    return a->time != b->time ? (a->time > b->time) - (a->time < b->time)
                              : (int)(a->number - b->number);
}

static void run_model(triples *expected)
{
    static event sorted[EVENT_COUNT];
    qsort(memcpy(sorted, events, sizeof events), EVENT_COUNT, sizeof(event), compare_events);
    int64_t seen[KEY_COUNT] = {0};
    for (const event *e = sorted; e < sorted + EVENT_COUNT; e++)
        add_triple(expected, (triple){e->key, e->number, ++seen[e->key]});
    for (int64_t key = 0; key < KEY_COUNT; key++)
        if (seen[key]) add_triple(expected, (triple){key, -1, seen[key]});
}

static void records_come_in_order_of_time(void **state)
{
    static const way WAYS[] = {
        {{.mode = WEIR_BATCH, .threads = 1}},
        {{.mode = WEIR_BATCH, .threads = 3}, "2000"},
        {{.mode = WEIR_BATCH, .threads = 2}, "4000", "7"},
    };
    static const int64_t SPREADS_MS[] = {3, 2000, INT32_MAX};
    static triples got, expected;
    for (int key = 0; key < KEY_COUNT; key++)
        snprintf(names[key], sizeof *names, key % 2 ? "%d" : "a name that is no short key: %d",
                 key);
    for (uint64_t i = 0, seed = 1; i < COUNT_OF(SPREADS_MS); i++) {
        for (int64_t n = 0; n < EVENT_COUNT; n++) {
            int64_t key = draw(&seed, 3) ? draw(&seed, KEY_COUNT) : HOT_KEY;
            events[n] = (event){names[key], key, n / 4 - draw(&seed, SPREADS_MS[i]), n};
        }
        expected.count = 0;
        run_model(&expected);
        FOR_EACH_WAY(w, WAYS)
        {
            got.count = 0;
            run_in(*w, describe, &got);
            assert_same_in_any_order(&got, &expected);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {TEST(records_come_in_order_of_time)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
