/* Random calls on every kind of keyed state, with and without a TTL, against plain arrays. The
 * model is kept by the callback itself, which so sees the same clock. */
#include "ways.h"

#define KEY_COUNT 5
#define RECORD_COUNT 400
#define MAP_KEYS 80
#define LIST_ROOM 4000

WEIR_RECORD(order, (BIGINT, key), (BIGINT, seed));
/* The text is as long as the number says, so sizes change and a stale pointer shows. */
WEIR_RECORD(worded, (BIGINT, number), (STRING, text));
WEIR_RECORD(pair_key, (TINYINT, low), (STRING, high));

typedef struct held {
    bool is_set;
    int64_t number, written_ms;
} held;

typedef struct model {
    held value, total, map[MAP_KEYS], list[LIST_ROOM];
    size_t list_count;
} model;

typedef struct trial {
    weir_state value, total, list, map;
    order orders[RECORD_COUNT];
    model models[KEY_COUNT];
    _Atomic int64_t clock_ms, call_count;
} trial;

/* One callback's view. */
typedef struct turn {
    weir_call *call;
    trial *trial;
    model *model;
    uint64_t seed;
    int64_t now_ms;
    weir_ttl ttl;
} turn;

#define EXPECT(t, condition) \
    if (!(condition)) weir_fail_job((t)->call, "line %d: %s", __LINE__, #condition)

static const char LETTERS[] = "abcdefghijklmnopqrstuvwxyzabcdefghijklmnopqrstuvwxyz";

static worded word_for(int64_t number)
{
    return (worded){number, {LETTERS + number % 7, (size_t)(number % 41)}};
}

/* In half the trials values are bare numbers, as a `worded` begins with. */
static bool is(const turn *t, const void *got, const held *expected)
{
    if (!got || !expected) return !got && !expected;
    const worded *w = got, want = word_for(expected->number);
    if (*(const int64_t *)got != want.number) return false;
    return t->trial->value.type->kind != WEIR_KIND_ROW ||
           (w->text.size == want.text.size && !memcmp(w->text.data, want.text.data, w->text.size));
}

static held *alive(const turn *t, held *h)
{
    if (t->ttl.ms && t->now_ms - h->written_ms >= t->ttl.ms) h->is_set = false;
    return h->is_set ? h : NULL;
}

static held *read_model(const turn *t, held *h)
{
    if (alive(t, h) && t->ttl.renews_on_read) h->written_ms = t->now_ms;
    return alive(t, h);
}

static void write_model(const turn *t, held *h, int64_t number)
{
    *h = (held){true, number, t->now_ms};
}

static void change_in_place(const turn *t, void *edited, held *h, int64_t number)
{
    EXPECT(t, alive(t, h) ? is(t, edited, h) : *(int64_t *)edited == 0);
    worded w = word_for(number);
    memcpy(edited, &w, t->trial->value.type->size_bytes);
    write_model(t, h, number);
}

static void use_value(turn *t, worded w)
{
    const weir_state *s = &t->trial->value;
    held *h = &t->model->value;
    switch (draw(&t->seed, 5)) {
    case 0: weir_state_set(t->call, s, &w), write_model(t, h, w.number); break;
    case 1: change_in_place(t, weir_state_edit(t->call, s), h, w.number); break;
    case 2: weir_state_clear(t->call, s), h->is_set = false; break;
    case 3: EXPECT(t, weir_state_count(t->call, s) == (alive(t, h) != NULL)); break;
    default: EXPECT(t, is(t, weir_state_get(t->call, s), read_model(t, h)));
    }
}

static void add_up(weir_call *call, void *total, const void *record)
{
    worded sum = word_for(*(int64_t *)total + *(const int64_t *)record);
    memcpy(total, &sum, ((trial *)weir_context(call))->total.type->size_bytes);
}

static void use_total(turn *t, worded w)
{
    const weir_state *s = &t->trial->total;
    held *h = &t->model->total;
    switch (draw(&t->seed, 8)) {
    case 0: weir_state_clear(t->call, s), h->is_set = false; break;
    case 1: EXPECT(t, is(t, weir_state_get(t->call, s), read_model(t, h))); break;
    default:
        weir_state_add(t->call, s, &w);
        write_model(t, h, (alive(t, h) ? h->number : 0) + w.number);
    }
}

static void use_list(turn *t, worded w)
{
    const weir_state *s = &t->trial->list;
    model *m = t->model;
    size_t kept = 0, count, size = s->type->size_bytes;
    for (size_t i = 0; i < m->list_count; i++)
        if (alive(t, &m->list[i])) m->list[kept++] = m->list[i];
    m->list_count = kept;
    int64_t choice = draw(&t->seed, 30);
    if (choice > 4) {
        weir_state_add(t->call, s, &w);
        write_model(t, &m->list[m->list_count++], w.number);
        return;
    }
    EXPECT(t, choice % 2 || weir_state_count(t->call, s) == kept);
    const char *items = weir_state_items(t->call, s, &count);
    EXPECT(t, count == kept);
    for (size_t i = 0; i < count && i < kept; i++)
        EXPECT(t, is(t, items + i * size, read_model(t, &m->list[i])));
    if (choice) return;
    weir_state_set_items(t->call, s, items, m->list_count = count / 2);
    for (size_t i = 0; i < m->list_count; i++) m->list[i].written_ms = t->now_ms;
}

/* Has room for whichever type of key the map has. */
static pair_key key_for(const turn *t, int64_t index)
{
    pair_key k;
    memset(&k, (int)t->seed, sizeof k); /* padding must not count */
    weir_text text = {LETTERS + index / 40, (size_t)index % 40};
    if (index == 40) text = weir_text_of("!");
    const weir_type *key = t->trial->map.key;
    if (key == WEIR_TYPE(INT)) memcpy(&k, &(int32_t){(int32_t)-index}, sizeof(int32_t));
    if (key == WEIR_TYPE(STRING)) memcpy(&k, &text, sizeof text);
    if (key == WEIR_TYPE(pair_key)) k.low = (int8_t)index, k.high = text;
    return k;
}

static int64_t index_of(const turn *t, const void *key)
{
    if (t->trial->map.key == WEIR_TYPE(INT)) return -*(const int32_t *)key;
    if (t->trial->map.key == WEIR_TYPE(pair_key)) return ((const pair_key *)key)->low;
    const weir_text *text = key;
    if (weir_text_is(*text, "!")) return 40;
    return (int64_t)text->size + (text->size && *text->data == 'b' ? 40 : 0);
}

static void walk_map(turn *t, int64_t percent_removed)
{
    const weir_state *s = &t->trial->map;
    int64_t unmet = 0;
    for (int i = 0; i < MAP_KEYS; i++) unmet += alive(t, &t->model->map[i]) != NULL;
    EXPECT(t, percent_removed % 2 || (int64_t)weir_state_count(t->call, s) == unmet);
    for (weir_entry e = {0}; weir_state_next(t->call, s, &e); unmet--) {
        held *h = &t->model->map[index_of(t, e.key)];
        EXPECT(t, is(t, e.value, read_model(t, h)));
        if (draw(&t->seed, 100) >= percent_removed) continue;
        weir_state_set_at(t->call, s, e.key, NULL);
        h->is_set = false;
    }
    EXPECT(t, unmet == 0);
}

static void use_map(turn *t, worded w)
{
    const weir_state *s = &t->trial->map;
    int64_t index = draw(&t->seed, MAP_KEYS), choice = draw(&t->seed, 100);
    pair_key k = key_for(t, index);
    held *h = &t->model->map[index];
    if (choice == 0) {
        weir_state_clear(t->call, s);
        memset(t->model->map, 0, sizeof t->model->map);
    } else if (choice < 4) {
        walk_map(t, choice == 1 ? 95 : choice - 2);
    } else if (choice < 40) {
        weir_state_set_at(t->call, s, &k, &w), write_model(t, h, w.number);
    } else if (choice < 70) {
        change_in_place(t, weir_state_edit_at(t->call, s, &k), h, w.number);
    } else if (choice < 80) {
        weir_state_set_at(t->call, s, &k, NULL), h->is_set = false;
    } else if (choice < 90) {
        EXPECT(t, weir_state_has_at(t->call, s, &k) == (read_model(t, h) != NULL));
    } else {
        EXPECT(t, is(t, weir_state_get_at(t->call, s, &k), read_model(t, h)));
    }
}

static void obey(weir_call *call, const void *record)
{
    static void (*const USES[])(turn *, worded) = {use_value, use_total, use_list,
                                                   use_map,   use_map,   use_map};
    const order *o = record;
    trial *all = weir_context(call);
    turn t = {
        call,          all, &all->models[o->key], (uint64_t)o->seed, weir_processing_time(call),
        all->value.ttl};
    for (int64_t left = draw(&t.seed, 40); left; left--) {
        worded w = word_for(draw(&t.seed, 1000));
        USES[draw(&t.seed, COUNT_OF(USES))](&t, w);
    }
    all->clock_ms += draw(&t.seed, 3);
    all->call_count++;
}

static int64_t read_clock(void *context)
{
    return ((trial *)context)->clock_ms;
}

static void describe(weir_job *job, void *context)
{
    trial *t = context;
    weir_stream *orders = weir_from_array(job, WEIR_TYPE(order), t->orders, RECORD_COUNT);
    weir_processor p = {
        .on_record = obey, .states = {&t->value, &t->total, &t->list, &t->map}, .context = t};
    weir_collect(weir_process(weir_key_by(orders, "key"), &p));
}

static void try_states(way w, uint64_t seed, weir_ttl ttl)
{
    static const weir_type *const KEYS[] = {WEIR_TYPE(INT), WEIR_TYPE(STRING), WEIR_TYPE(pair_key)};
    const weir_type *type = seed % 2 ? WEIR_TYPE(worded) : WEIR_TYPE(BIGINT);
    trial *t = calloc(1, sizeof *t);
    t->value = (weir_state){"value", type, .ttl = ttl};
    t->total = (weir_state){"total", type, WEIR_REDUCING_STATE, .reduce = add_up, .ttl = ttl};
    t->list = (weir_state){"list", type, WEIR_LIST_STATE, .ttl = ttl};
    t->map = (weir_state){"map", type, WEIR_MAP_STATE, KEYS[seed % 3], .ttl = ttl};
    t->clock_ms = 1000;
    for (int i = 0; i < RECORD_COUNT; i++)
        t->orders[i] = (order){draw(&seed, KEY_COUNT), draw(&seed, INT32_MAX)};
    w.options.now_ms = read_clock;
    w.options.context = t;
    run_in(w, describe, t);
    assert_int_equal(t->call_count, RECORD_COUNT);
    free(t);
}

static void states_agree_with_the_model(void **unused)
{
    static const weir_ttl TTLS[] = {{0}, {12}, {40, .renews_on_read = true}};
    const char *wanted = getenv("WEIR_SEEDS");
    uint64_t seed = 0;
    for (long round = wanted ? strtol(wanted, NULL, 10) : 1; round > 0; round--) {
        for (size_t i = 0; i < COUNT_OF(TTLS); i++) {
            FOR_EACH_WAY(w, STREAMING_WAYS) try_states(*w, seed++, TTLS[i]);
            try_states((way){{.mode = WEIR_BATCH}}, seed++, TTLS[i]);
            seed++;
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(states_agree_with_the_model)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
