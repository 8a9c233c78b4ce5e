/* The state layer's structures against plain arrays, and snapshots and eviction under change. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "state/queue.h"
#include "state/store.h"
#include "state/table.h"
#include "state/tree.h"
#include "support.h"

#define KEY_COUNT 5000

static void release_heap(void *h)
{
    heap_release(h);
}

static heap *heap_in(arena *a)
{
    heap *h = ARENA_NEW(a, heap, 1);
    heap_init(h, a->budget);
    arena_defer(a, release_heap, h);
    return h;
}

/* Some are short and some long. */
static key *make_keys(arena *a, int count)
{
    key *keys = ARENA_ARRAY(a, key, count);
    for (int i = 0; i < count; i++)
        keys[i] = key_of_bytes(a, str_of(arena_printf(a, "%0*d", i % 40, i)));
    return keys;
}

static void add_to(heap *h, key k, int64_t amount)
{
    ref entry;
    table_upsert(h, heap_root(h, sizeof(table)), sizeof amount, &k, 1, &entry);
    *(int64_t *)(void *)table_payload(h, entry) += amount;
}

static int64_t amount_of(const heap *h, key k)
{
    ref entry = h->header.root ? table_find(h, h->header.root, k) : 0;
    return entry ? *HEAP_READ(h, int64_t, entry) : 0;
}

static void table_matches_an_array(void **state)
{
    heap *h = heap_in(*state);
    const key *keys = make_keys(*state, KEY_COUNT);
    int64_t *model = ARENA_NEW(*state, int64_t, KEY_COUNT), model_total = 0;
    uint64_t seed = 1;
    for (int turn = 0; turn < 100000; turn++) {
        size_t i = random_below(&seed, KEY_COUNT);
        assert_int_equal(amount_of(h, keys[i]), model[i]);
        if (model[i] && random_below(&seed, 2)) {
            table_remove(h, h->header.root, table_find(h, h->header.root, keys[i]));
            model_total -= model[i];
            model[i] = 0;
        } else {
            add_to(h, keys[i], turn + 1);
            model[i] += turn + 1;
            model_total += turn + 1;
        }
    }
    ref entry;
    for (table_cursor cursor = table_begin(h, h->header.root); table_next(h, &cursor, &entry, 1);)
        model_total -= *HEAP_READ(h, int64_t, entry);
    assert_int_equal(model_total, 0);
}

static void a_cleared_table_is_reused_without_growth(void **state)
{
    heap *h = heap_in(*state);
    const key *keys = make_keys(*state, KEY_COUNT);
    size_t settled_size = 0;
    for (int round = 0; round < 6; round++) {
        for (int i = 0; i < KEY_COUNT; i++) add_to(h, keys[i], 1);
        assert_int_equal(table_count(h, h->header.root), KEY_COUNT);
        table_clear(h, h->header.root);
        /* The first round has cut up its outgrown indexes, so the second makes them again. */
        if (round < 2) settled_size = heap_size(h);
        assert_int_equal(heap_size(h), settled_size);
    }
}

static void queue_gives_the_lowest_first(void **state)
{
    heap *h = heap_in(*state);
    ref queue = heap_root(h, sizeof(vector));
    int waiting[100] = {0};
    uint64_t seed = 2;
    for (int turn = 0; turn < 20000; turn++) {
        int priority = (int)random_below(&seed, COUNT_OF(waiting));
        queue_push(h, queue, (queued){.priority = priority}, NULL);
        waiting[priority]++;
        if (random_below(&seed, 3) == 0) continue;
        int lowest = 0;
        while (!waiting[lowest]) lowest++;
        assert_int_equal(queue_pop(h, queue, NULL).priority, lowest);
        waiting[lowest]--;
    }
}

static void tree_finds_the_floor(void **state)
{
    heap *h = heap_in(*state);
    ref nodes[500] = {0}, root = 0;
    uint64_t seed = 3;
    for (int turn = 0; turn < 20000; turn++) {
        int at = (int)random_below(&seed, COUNT_OF(nodes));
        if (nodes[at]) {
            root = tree_remove(h, root, nodes[at]);
            heap_free(h, nodes[at], sizeof(tree_node));
            nodes[at] = 0;
        } else {
            nodes[at] = heap_alloc(h, sizeof(tree_node));
            HEAP_WRITE(h, tree_node, nodes[at])->key = at;
            root = tree_insert(h, root, nodes[at]);
        }
        int limit = (int)random_below(&seed, COUNT_OF(nodes)), floor = limit;
        while (floor > 0 && !nodes[floor]) floor--;
        assert_int_equal(tree_floor(h, root, limit), nodes[floor]);
    }
}

/* ---- The store ---- */

#define STORED_KEY_COUNT 100000

static void add_to_all(store *s, const key *keys, int count, int64_t amount)
{
    weir_error err;
    for (int group = 0; group < KEY_GROUP_COUNT; group++) {
        heap *h;
        assert_int_equal(store_pin(s, group, &h, &err), WEIR_OK);
        for (int i = 0; i < count; i++)
            if (key_group(keys[i]) == group) add_to(h, keys[i], amount);
        assert_int_equal(store_unpin(s, group, &err), WEIR_OK);
    }
}

/* The first `count` keys have `amount`, and the others `rest`. */
static void assert_amounts(store *s, const key *keys, int count, int64_t amount, int64_t rest)
{
    weir_error err;
    for (int group = 0; group < KEY_GROUP_COUNT; group++) {
        heap *h;
        assert_int_equal(store_pin(s, group, &h, &err), WEIR_OK);
        for (int i = 0; i < STORED_KEY_COUNT; i++)
            if (key_group(keys[i]) == group)
                assert_int_equal(amount_of(h, keys[i]), i < count ? amount : rest);
        assert_int_equal(store_unpin(s, group, &err), WEIR_OK);
    }
}

typedef struct snapshot {
    store *of;
    section sections[KEY_GROUP_COUNT];
    int64_t bytes;
    weir_status status;
} snapshot;

static void *write_snapshot(void *context)
{
    snapshot *s = context;
    s->status = store_snapshot_write(s->of, s->sections, &(weir_error){0});
    return NULL;
}

/* Adds 100 to the first `count` keys while it is written. */
static snapshot *snapshot_under_change(arena *a, store *of, snapshot_file to, bool is_full,
                                       const key *keys, int count)
{
    snapshot *s = ARENA_NEW(a, snapshot, 1);
    s->of = of;
    int64_t start = lseek(to.fd, 0, SEEK_END), end = start;
    store_snapshot_begin(of, to, is_full, &end);
    s->bytes = end - start;
    add_to_all(of, keys, count / 10, 7); /* before the writer can have reached them */
    add_to_all(of, keys, count / 10, -7);
    pthread_t writer;
    pthread_create(&writer, NULL, write_snapshot, s);
    add_to_all(of, keys, count, 100);
    pthread_join(writer, NULL);
    assert_int_equal(s->status, WEIR_OK);
    store_snapshot_end(of);
    return s;
}

static store *restored(arena *a, snapshot_file from, snapshot *const *chain, int count)
{
    store *s = store_new(a, spill_file_new(a, P_tmpdir));
    weir_error err;
    for (int group = 0; group < KEY_GROUP_COUNT; group++) {
        heap *h;
        assert_int_equal(store_pin(s, group, &h, &err), WEIR_OK);
        h->header = chain[count - 1]->sections[group].header;
        for (int i = 0; i < count; i++)
            assert_int_equal(section_load(&chain[i]->sections[group], from, h, a, &err), WEIR_OK);
        assert_int_equal(store_unpin(s, group, &err), WEIR_OK);
    }
    return s;
}

static void check_snapshot_under_change(arena *outer, size_t limit_bytes)
{
    const key *keys = make_keys(outer, STORED_KEY_COUNT);
    const int few = 50;
    memory budget = {.limit_bytes = limit_bytes};
    arena a = {.budget = &budget};
    FILE *temporary = tmpfile();
    snapshot_file file = {fileno(temporary), "the snapshot"};
    store *s = store_new(&a, spill_file_new(&a, P_tmpdir));
    add_to_all(s, keys, STORED_KEY_COUNT, 1);
    assert_int_equal(store_has_evicted(s), limit_bytes > 0);

    snapshot *chain[] = {snapshot_under_change(outer, s, file, true, keys, few), NULL};
    chain[1] = snapshot_under_change(outer, s, file, false, keys, STORED_KEY_COUNT);
    assert_true(chain[1]->bytes < chain[0]->bytes / 5);
    assert_amounts(s, keys, few, 201, 101);
    arena_deinit(&a);

    for (int count = 1; count <= 2; count++) {
        assert_amounts(restored(&a, file, chain, count), keys, few, count == 1 ? 1 : 101, 1);
        arena_deinit(&a);
    }
    fclose(temporary);
    assert_int_equal(budget.used_bytes, 0);
}

static void a_snapshot_holds_its_moment(void **state)
{
    check_snapshot_under_change(*state, 0);
}

static void a_snapshot_holds_its_moment_while_groups_are_evicted(void **state)
{
    check_snapshot_under_change(*state, 3 * MIB);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(table_matches_an_array),
        ARENA_TEST(a_cleared_table_is_reused_without_growth),
        ARENA_TEST(queue_gives_the_lowest_first),
        ARENA_TEST(tree_finds_the_floor),
        ARENA_TEST(a_snapshot_holds_its_moment),
        ARENA_TEST(a_snapshot_holds_its_moment_while_groups_are_evicted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
