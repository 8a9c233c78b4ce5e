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
    size_t first_size = 0;
    for (int round = 0; round < 5; round++) {
        for (int i = 0; i < KEY_COUNT; i++) add_to(h, keys[i], 1);
        assert_int_equal(table_count(h, h->header.root), KEY_COUNT);
        table_clear(h, h->header.root);
        if (round == 0) first_size = heap_size(h);
        assert_int_equal(heap_size(h), first_size);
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

static void *write_snapshot(void *s)
{
    weir_error err;
    return store_snapshot_write(s, &err) == WEIR_OK ? s : NULL;
}

static void check_snapshot_under_change(arena *outer, size_t limit_bytes)
{
    const key *keys = make_keys(outer, STORED_KEY_COUNT);
    const int half = STORED_KEY_COUNT / 2;
    memory budget = {0, limit_bytes};
    arena a = {.budget = &budget};
    FILE *file = tmpfile();
    store *s = store_new(&a, P_tmpdir);
    add_to_all(s, keys, half, 1);
    assert_int_equal(store_has_evicted(s), limit_bytes > 0);

    store_snapshot_begin(s, fileno(file));
    add_to_all(s, keys, half / 100, 10);
    add_to_all(s, keys, half / 100, -10);
    pthread_t writer;
    void *outcome;
    pthread_create(&writer, NULL, write_snapshot, s);
    add_to_all(s, keys, STORED_KEY_COUNT, 100);
    pthread_join(writer, &outcome);
    assert_non_null(outcome);
    store_snapshot_end(s);
    assert_amounts(s, keys, half, 101, 100);
    arena_deinit(&a);

    weir_error err;
    store *restored = store_new(&a, P_tmpdir);
    assert_int_equal(store_restore(restored, fileno(file), &err), WEIR_OK);
    assert_amounts(restored, keys, half, 1, 0);
    arena_deinit(&a);
    fclose(file);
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
