/* ROW_NUMBER over partitions that close: window Top-N, window deduplication, and in batch mode any
 * ranking or sort. Each partition keeps its best rows so far in a queue with the worst at the
 * front.
 *
 * A row is kept as   [size of the sort key: 4 bytes] [sort key] [the row's values]
 * and the sort key ends with the row's position, so no two are equal. */
#include "data/codec.h"
#include "data/sortable.h"
#include "operators/boards.h"
#include "operators/outbox.h"
#include "operators/window/slices.h"

#define CHUNK_ROWS 256
/* With more, clearing a board would cost more than it could save. */
#define MOST_LEADERS_ON_BOARDS 128

typedef struct rank_record {
    key key;
    span span;
    str row;
} rank_record;

typedef struct sender {
    buffer sort_key;
    uint64_t sent_count; /* orders the rows that stem from one record */
    char own_cache_line[CACHE_LINE_BYTES];
} sender;

typedef struct rank {
    op op;
    sender *senders;
    boards **boards; /* or NULL */
} rank;

static str sort_key_of(const char *kept)
{
    uint32_t size;
    memcpy(&size, kept, sizeof size);
    return (str){kept + sizeof size, size};
}

/* The worse a row, the lower. A sort key begins with a mark that says first, a value, or last. */
static int64_t priority_of(str sort_key)
{
    if (sort_key.data[0] != SORTABLE_VALUE)
        return sort_key.data[0] == SORTABLE_FIRST ? INT64_MAX : INT64_MIN;
    uint64_t word;
    memcpy(&word, sort_key.data + 1, sizeof word);
    return (int64_t)(~__builtin_bswap64(word) ^ UINT64_C(1) << 63);
}

static str kept_row(const heap *h, queued leader)
{
    return (str){heap_read(h, leader.item, leader.item_bytes), leader.item_bytes};
}

static bool is_worse(const heap *h, queued a, queued b)
{
    return str_compare(sort_key_of(kept_row(h, a).data), sort_key_of(kept_row(h, b).data)) > 0;
}

static str pack_row(rank *self, worker *w, const batch *rows, uint32_t row)
{
    const rank_node *node = &self->op.node->rank;
    sender *own = &self->senders[w->index];
    buffer *sort_key = &own->sort_key;
    sort_key->size = 0;
    for (const struct sort_key *by = node->order; by < node->order + node->order_count; by++) {
        const column *c = &rows->columns[by->column];
        sortable_write(sort_key, c->type, column_get(c, row), by->descending, by->nulls_first);
    }
    position at = batch_position(rows, row);
    sortable_write(sort_key, type_simple(TYPE_BIGINT), (value){.as_int = at.major}, false, true);
    sortable_write_word(sort_key, at.minor);
    sortable_write_word(sort_key, own->sent_count++);

    str values = codec_encode_row(&w->scratch, rows->columns, rows->column_count, row);
    uint32_t key_size = (uint32_t)sort_key->size;
    size_t size = sizeof key_size + key_size + values.size;
    char *packed = arena_bytes(exchange_arena(self->op.exchange, w), size);
    memcpy(mempcpy(mempcpy(packed, &key_size, sizeof key_size), sort_key->data, key_size),
           values.data, values.size);
    w->pending_bytes += size;
    return (str){packed, size};
}

/* The window's end is left out, as the row's span holds it, and most keys are then short. */
static key *partition_keys(const rank_node *node, worker *w, const batch *rows, selection selected)
{
    const expr *end = node->window.kind == WINDOW_ATTACHED ? node->window.time : NULL;
    column *partition = ARENA_ARRAY(&w->scratch, column, node->partition_count);
    int count = 0;
    for (const int *by = node->partition; by < node->partition + node->partition_count; by++)
        if (!end || end->kind != EXPR_COLUMN || end->column != *by)
            partition[count++] = rows->columns[*by];
    key *keys = ARENA_ARRAY(&w->scratch, key, selected.count);
    keys_from_columns(&w->scratch, partition, count, selected, keys);
    return keys;
}

/* Narrows the selection, and the keys and spans beside it, to the rows that may win. */
static selection keep_leaders(const rank *self, worker *w, const batch *rows, selection selected,
                              key *keys, span *spans)
{
    sort_key order = self->op.node->rank.order[0];
    boards *own = self->boards[w->index];
    uint64_t scores[BATCH_MAX_ROWS];
    board_scores(order, &rows->columns[order.column], selected, scores);
    uint32_t *kept = ARENA_ARRAY(&w->scratch, uint32_t, selected.count), count = 0;
    for (uint32_t i = 0; i < selected.count; i++) {
        int64_t end = spans ? spans[i].last : END_OF_TIME;
        if (!key_is_long(keys[i]) &&
            !board_offer(own, boards_find(own, keys[i], end, key_hash(keys[i])), scores[i]))
            continue;
        keys[count] = keys[i];
        if (spans) spans[count] = spans[i];
        kept[count++] = selected.rows[i];
    }
    return (selection){kept, count};
}

static weir_status push(op *self, worker *w, const batch *rows, weir_error *err)
{
    const rank_node *node = &self->node->rank;
    selection selected = rows->selected;
    span *spans;
    TRY(window_assign(self, &node->window, true, w, rows, &selected, &spans, err));

    key *keys = partition_keys(node, w, rows, selected);
    if (((rank *)self)->boards)
        selected = keep_leaders((rank *)self, w, rows, selected, keys, spans);

    char *posted[BATCH_MAX_ROWS];
    exchange_post(self->exchange, w, keys, selected.count, posted);
    for (uint32_t i = 0; i < selected.count; i++) {
        rank_record *record = (void *)posted[i];
        record->span = spans ? spans[i] : WHOLE_INPUT;
        record->row = pack_row((rank *)self, w, rows, selected.rows[i]);
    }
    return WEIR_OK;
}

static void offer(heap *h, ref leaders, str row, int64_t wanted)
{
    str sort_key = sort_key_of(row.data);
    if (wanted <= 0) return;
    if (queue_count(h, leaders) == (size_t)wanted) {
        if (str_compare(sort_key, sort_key_of(kept_row(h, queue_peek(h, leaders)).data)) > 0)
            return;
        queued loser = queue_pop(h, leaders, is_worse);
        heap_free(h, loser.item, loser.item_bytes);
    }
    ref kept = heap_alloc(h, row.size);
    memcpy(heap_write(h, kept, row.size), row.data, row.size);
    queue_push(h, leaders, (queued){priority_of(sort_key), kept, (uint32_t)row.size}, is_worse);
}

static void set_due(const op *self, heap *h)
{
    int64_t end = slices_next_window(h, h->header.root);
    h->header.due = end == INT64_MAX ? INT64_MAX : window_due(&self->node->rank.window, end);
}

static weir_status receive(op *self, worker *w, heap *h, const char *const *records, size_t count,
                           weir_error *err)
{
    (void)w, (void)err;
    ref all = heap_root(h, sizeof(slices));
    for (size_t at = 0; at < count; at += CHUNK_ROWS) {
        const rank_record *const *chunk = (const rank_record *const *)(records + at);
        uint32_t size = (uint32_t)MIN(count - at, CHUNK_ROWS);
        key keys[CHUNK_ROWS];
        span spans[CHUNK_ROWS];
        ref partitions[CHUNK_ROWS];
        for (uint32_t i = 0; i < size; i++) {
            keys[i] = chunk[i]->key;
            spans[i] = chunk[i]->span;
            __builtin_prefetch(chunk[i]->row.data);
        }
        slices_upsert(h, all, sizeof(vector), spans, keys, size, partitions);
        for (uint32_t i = 0; i < size; i++)
            offer(h, partitions[i], chunk[i]->row, self->node->rank.last);
    }
    set_due(self, h);
    return WEIR_OK;
}

static weir_status emit_row(op *self, worker *w, str kept, int64_t number, position at,
                            weir_error *err)
{
    outbox_rows out;
    TRY(outbox_add(self, w, 1, &out, err));
    int column_count = op_input_type(self)->field_count;
    size_t values_at = sizeof(uint32_t) + sort_key_of(kept.data).size;
    str values = arena_str(out.arena, str_slice(kept, values_at, kept.size));
    codec_decode_row(out.arena, values.data, out.columns, column_count, 0);
    out.columns[column_count].ints[0] = number;
    out.positions[0] = at;
    return WEIR_OK;
}

static weir_status emit_partition(op *self, worker *w, heap *h, ref leaders, int64_t due,
                                  weir_error *err)
{
    arena_mark mark = arena_save(&w->scratch);
    key partition;
    table_keys(h, &leaders, 1, &w->scratch, &partition);
    size_t count = queue_count(h, leaders);
    queued *best_first = ARENA_ARRAY(&w->scratch, queued, count);
    for (size_t i = count; i > 0; i--) best_first[i - 1] = queue_pop(h, leaders, is_worse);
    vector_clear(h, leaders);

    position at = {due, key_hash(partition) / 2};
    for (size_t i = 0; i < count; i++, at.minor++) {
        str kept = kept_row(h, best_first[i]);
        int64_t number = (int64_t)i + 1;
        if (number >= self->node->rank.first) TRY(emit_row(self, w, kept, number, at, err));
        heap_free(h, best_first[i].item, kept.size);
    }
    arena_rewind(&w->scratch, mark);
    return WEIR_OK;
}

static weir_status fire(op *self, worker *w, heap *h, int64_t watermark, weir_error *err)
{
    for (; h->header.due <= watermark; set_due(self, h)) {
        ref closed = slices_take_next(h, h->header.root), partition;
        for (table_cursor cursor = table_begin(h, closed); table_next(h, &cursor, &partition, 1);)
            TRY(emit_partition(self, w, h, partition, h->header.due, err));
        slices_drop(h, h->header.root, closed);
    }
    return WEIR_OK;
}

static void release_sender(void *object)
{
    buffer_deinit(&((sender *)object)->sort_key);
}

op *rank_new(const op_env *env, const plan_node *node)
{
    static const op_methods METHODS = {"the ranking", push, .receive = receive, .fire = fire};
    rank *self = op_alloc(env, node, &METHODS, sizeof *self);
    op_make_keyed(&self->op, env, sizeof(rank_record), false);
    self->op.follows_clock = node->rank.window.is_processing_time;
    int64_t wanted = node->rank.last;
    if (node->rank.order_count && wanted > 0 && wanted <= MOST_LEADERS_ON_BOARDS)
        self->boards = boards_new(env->arena, env->worker_count, (size_t)wanted);
    self->senders = ARENA_NEW(env->arena, sender, env->worker_count);
    for (sender *own = self->senders; own < self->senders + env->worker_count; own++) {
        own->sort_key.budget = env->arena->budget;
        arena_defer(env->arena, release_sender, own);
    }
    return &self->op;
}
