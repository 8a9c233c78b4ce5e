/* The best few rows by ROW_NUMBER, of partitions that close: window Top-N, window deduplication,
 * and in batch mode any Top-N or ORDER BY with a LIMIT. Each partition keeps its best rows so far
 * in a queue with the worst at the front. */
#include "operators/rank/ranking.h"
#include "operators/window/slices.h"

#define CHUNK_ROWS 256

static bool is_worse(const heap *h, queued a, queued b)
{
    return packed_compare(packed_at(h, a.item), packed_at(h, b.item)) > 0;
}

static void offer(heap *h, ref leaders, const packed_row *row, int64_t wanted)
{
    if (wanted <= 0) return;
    queued offered = {.priority = ~packed_priority(row)};
    if (queue_count(h, leaders) < (size_t)wanted) {
        offered.item = packed_store(h, row);
        queue_push(h, leaders, offered, is_worse);
        return;
    }
    queued worst = queue_peek(h, leaders);
    if (offered.priority < worst.priority || packed_compare(row, packed_at(h, worst.item)) > 0)
        return;
    packed_free(h, worst.item);
    offered.item = packed_store(h, row);
    queue_replace_first(h, leaders, offered, is_worse);
}

/* A pass for each step of the way, so that the cache misses overlap. */
static void prefetch_worst(const heap *h, const ref *partitions, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        heap_prefetch(h, HEAP_READ(h, vector, partitions[i])->bytes);
    for (uint32_t i = 0; i < count; i++)
        heap_prefetch_bytes(h, queue_peek(h, partitions[i]).item, CACHE_LINE_BYTES);
}

static void set_due(const op *self, heap *h)
{
    h->header.due = slices_next_due(h, h->header.root, &self->node->rank.window);
}

static weir_status receive(op *self, worker *w, heap *h, const char *const *records, size_t count,
                           weir_error *err)
{
    (void)w, (void)err;
    const rank_node *plan = &self->node->rank;
    ref all = heap_root(h, sizeof(slices));
    for (size_t at = 0; at < count; at += CHUNK_ROWS) {
        const rank_record *const *chunk = (const rank_record *const *)(records + at);
        uint32_t size = (uint32_t)MIN(count - at, CHUNK_ROWS);
        key keys[CHUNK_ROWS];
        span spans[CHUNK_ROWS];
        ref partitions[CHUNK_ROWS];
        for (uint32_t i = 0; i < size; i++) {
            keys[i] = chunk[i]->key;
            spans[i] = (span){chunk[i]->time, chunk[i]->time};
            __builtin_prefetch(chunk[i]->row);
        }
        slices_upsert(h, all, sizeof(vector), plan->window.kind == WINDOW_NONE ? NULL : spans, keys,
                      size, partitions);
        prefetch_worst(h, partitions, size);
        for (uint32_t i = 0; i < size; i++) offer(h, partitions[i], chunk[i]->row, plan->last);
    }
    set_due(self, h);
    return WEIR_OK;
}

static weir_status emit_partition(visit *v, ref leaders, int64_t due, weir_error *err)
{
    heap *h = v->h;
    arena *scratch = &v->w->scratch;
    arena_mark mark = arena_save(scratch);
    key partition;
    table_keys(h, &leaders, 1, scratch, &partition);
    size_t count = queue_count(h, leaders);
    ref *best_first = ARENA_ARRAY(scratch, ref, count);
    for (size_t i = count; i > 0; i--) best_first[i - 1] = queue_pop(h, leaders, is_worse).item;
    vector_clear(h, leaders);

    v->at = (position){due, key_hash(partition) / 2};
    for (size_t i = 0; i < count; i++, v->at.minor++) {
        emitted out;
        int64_t number = (int64_t)i + 1;
        str values = ranking_values(v->self, packed_at(h, best_first[i]));
        if (ranking_shows(v->self, number))
            TRY(ranking_emit(v, values, ROW_INSERT, number, &out, err));
        packed_free(h, best_first[i]);
    }
    arena_rewind(scratch, mark);
    return WEIR_OK;
}

static weir_status fire(op *self, worker *w, heap *h, int64_t watermark, weir_error *err)
{
    visit *v = &(visit){(ranking *)self, w, .h = h};
    for (; h->header.due <= watermark; set_due(self, h)) {
        ref closed = slices_take_next(h, h->header.root), partition;
        for (table_cursor cursor = table_begin(h, closed); table_next(h, &cursor, &partition, 1);)
            TRY(emit_partition(v, partition, h->header.due, err));
        slices_drop(h, h->header.root, closed);
    }
    return WEIR_OK;
}

op *leaders_new(const op_env *env, const plan_node *node)
{
    static const ranking_kind KIND = {
        .methods = {"the ranking", closing_push, .receive = receive, .fire = fire}};
    ranking *self = ranking_new(env, node, &KIND);
    ranking_use_boards(self, env);
    return &self->op;
}
