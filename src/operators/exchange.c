/* Scatters records by key group, and gathers them by position where that matters. */
#include "operators/exchange.h"

/* A lane that one burst has swollen beyond this gives its memory back. */
#define LARGEST_KEPT_LANE_BYTES (64 * KIB)

void exchange_shrink(exchange *x)
{
    for (int group = 0; group < KEY_GROUP_COUNT; group++) {
        buffer_deinit(&x->put_back[group]);
        buffer_deinit(&x->kept_back[group].records);
    }
    for (exchange_lanes *lanes = x->lanes; lanes < x->lanes + x->worker_count; lanes++) {
        for (int group = 0; group < KEY_GROUP_COUNT; group++) buffer_deinit(&lanes->groups[group]);
        arena_deinit(&lanes->arena);
    }
}

static void exchange_release(void *x)
{
    exchange_shrink(x);
}

exchange *exchange_new(arena *a, int worker_count, size_t record_bytes, bool is_ordered)
{
    exchange *x = ARENA_NEW(a, exchange, 1);
    *x = (exchange){round_up(record_bytes, 8), is_ordered, worker_count,
                    .lanes = ARENA_NEW(a, exchange_lanes, worker_count)};
    for (int group = 0; group < KEY_GROUP_COUNT; group++)
        x->put_back[group].budget = x->kept_back[group].records.budget = a->budget;
    for (exchange_lanes *lanes = x->lanes; lanes < x->lanes + worker_count; lanes++) {
        for (int group = 0; group < KEY_GROUP_COUNT; group++)
            lanes->groups[group].budget = a->budget;
        lanes->arena.budget = a->budget;
    }
    arena_defer(a, exchange_release, x);
    return x;
}

void exchange_post(exchange *x, worker *w, const key *keys, uint32_t count, char **records)
{
    assert(count <= BATCH_MAX_ROWS);
    exchange_lanes *lanes = &x->lanes[w->index];
    const size_t record_bytes = x->record_bytes;
    uint8_t groups[BATCH_MAX_ROWS];
    uint32_t counts[KEY_GROUP_COUNT] = {0};
    for (uint32_t i = 0; i < count; i++) counts[groups[i] = (uint8_t)key_group(keys[i])]++;

    /* Each lane grows once, before any pointer into it is taken. */
    char *next[KEY_GROUP_COUNT];
    for (int group = 0; group < KEY_GROUP_COUNT; group++) {
        size_t size = counts[group] * record_bytes;
        next[group] = size ? memset(buffer_extend(&lanes->groups[group], size), 0, size) : NULL;
    }
    size_t held_before = lanes->arena.held_bytes;
    for (uint32_t i = 0; i < count; i++) {
        records[i] = next[groups[i]];
        next[groups[i]] += record_bytes;
        *(key *)(void *)records[i] = key_retain(&lanes->arena, keys[i]);
    }
    w->pending_bytes += count * record_bytes + lanes->arena.held_bytes - held_before;
}

static position position_of(const char *record)
{
    return ((const ordered_record *)(const void *)record)->position;
}

void exchange_expect(exchange *x, const worker *w, size_t count)
{
    size_t share_bytes = (count + count / 16) / KEY_GROUP_COUNT * x->record_bytes;
    for (int group = 0; share_bytes > LARGEST_KEPT_LANE_BYTES && group < KEY_GROUP_COUNT; group++)
        buffer_reserve(&x->lanes[w->index].groups[group], share_bytes);
}

static bool is_within_limit(const exchange *x, const char *record)
{
    return !x->limit || position_compare(position_of(record), *x->limit) < 0;
}

bool exchange_has_mail(const exchange *x, int group)
{
    const buffer *kept = &x->kept_back[group].records;
    if (kept->size)
        return is_within_limit(x, BUFFER_ITEMS(kept, const char *)[x->kept_back[group].first]);
    for (int i = 0; i < x->worker_count; i++)
        if (x->lanes[i].groups[group].size) return true;
    return false;
}

size_t exchange_held_bytes(const exchange *x)
{
    size_t total = 0;
    for (const exchange_lanes *lanes = x->lanes; lanes < x->lanes + x->worker_count; lanes++) {
        for (int group = 0; group < KEY_GROUP_COUNT; group++) total += lanes->groups[group].size;
        total += lanes->arena.held_bytes;
    }
    return total;
}

static bool is_before(const char *a, const char *b)
{
    return position_compare(position_of(a), position_of(b)) < 0;
}

/* Merges two sorted runs that lie side by side. Only the part where they overlap is moved. */
static void merge_runs(const char **first, const char **middle, const char **end,
                       const char **spare)
{
    if (!is_before(*middle, middle[-1])) return;
    size_t left = (size_t)(end - middle);
    memcpy(spare, middle, left * sizeof *spare);
    while (left)
        *--end =
            middle > first && is_before(spare[left - 1], middle[-1]) ? *--middle : spare[--left];
}

/* Keeps the order of records that have one position. They are mostly in a few long runs. */
static void sort_records(const char **records, size_t count, const char **spare)
{
    size_t sorted = 1;
    while (sorted < count && !is_before(records[sorted], records[sorted - 1])) sorted++;
    if (sorted >= count) return;
    const size_t half = MAX(sorted, count / 2);
    if (sorted < half) sort_records(records, half, spare);
    sort_records(records + half, count - half, spare);
    merge_runs(records, records + half, records + count, spare);
}

static size_t collect_kept_back(exchange *x, int group, const char ***records)
{
    buffer *kept = &x->kept_back[group].records;
    const char **all = BUFFER_ITEMS(kept, const char *);
    size_t first = x->kept_back[group].first, end = first;
    while (end < BUFFER_COUNT(kept, const char *) && is_within_limit(x, all[end])) end++;
    if (end == BUFFER_COUNT(kept, const char *)) kept->size = 0;
    x->kept_back[group].first = kept->size ? end : 0;
    *records = all + first;
    return end - first;
}

size_t exchange_collect(exchange *x, int group, arena *a, const char ***records)
{
    str put_back = buffer_str(&x->put_back[group]);
    if (UNLIKELY(put_back.size)) {
        *records = arena_copy(a, put_back.data, put_back.size);
        x->put_back[group].size = 0;
        return put_back.size / sizeof **records;
    }
    if (UNLIKELY(x->kept_back[group].records.size)) return collect_kept_back(x, group, records);
    size_t total_bytes = 0, count = 0;
    for (int i = 0; i < x->worker_count; i++) total_bytes += x->lanes[i].groups[group].size;
    const char **list = ARENA_ARRAY(a, const char *, total_bytes / x->record_bytes);
    for (int i = 0; i < x->worker_count; i++) {
        buffer *lane = &x->lanes[i].groups[group];
        for (size_t at = 0; at < lane->size; at += x->record_bytes) list[count++] = lane->data + at;
        lane->size = 0;
    }
    if (x->is_ordered) sort_records(list, count, ARENA_ARRAY(a, const char *, count));
    *records = list;
    if (LIKELY(!x->limit || !count)) return count;
    buffer_append(&x->kept_back[group].records, list, count * sizeof *list);
    return collect_kept_back(x, group, records);
}

void exchange_put_back(exchange *x, const void *const *records, size_t count)
{
    if (count)
        buffer_append_str(&x->put_back[key_group(*(const key *)records[0])],
                          (str){(const char *)records, count * sizeof *records});
}

void exchange_reset(exchange *x)
{
    if (x->limit) return;
    for (exchange_lanes *lanes = x->lanes; lanes < x->lanes + x->worker_count; lanes++) {
        for (buffer *lane = lanes->groups; lane < lanes->groups + KEY_GROUP_COUNT; lane++)
            if (lane->capacity > LARGEST_KEPT_LANE_BYTES) buffer_deinit(lane);
        arena_reset(&lanes->arena);
    }
}
