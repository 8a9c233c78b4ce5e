/* Reads a dataset, a block for each claim. */
#include "operators/stream/loop/dataset.h"

typedef struct reading {
    source base;
    const dataset_source *planned;
    size_t next_block;
    int64_t given_count;
} reading;

typedef struct reader {
    arena memory;
    const dataset_block *block; /* NULL for none */
    thawed_block thawed;        /* has no records until it has been read */
    int64_t first_record;
    decoded rows;
} reader;

static const dataset *dataset_of(const source *s)
{
    return ((const reading *)s)->planned->dataset;
}

static const char *partition_name(const source *s, int partition)
{
    (void)partition;
    return dataset_of(s)->name;
}

static void *reader_new(source *s, arena *a)
{
    (void)s;
    reader *r = ARENA_NEW(a, reader, 1);
    arena_adopt(a, &r->memory);
    return r;
}

static weir_status claim_block(source *base, void *object, int partition, size_t max_bytes,
                               claim *out, weir_error *err)
{
    (void)partition, (void)max_bytes;
    reading *s = (reading *)base;
    reader *r = object;
    const dataset *d = dataset_of(base);
    size_t count = s->planned->is_spent ? 0 : d->contents->block_count;
    r->block = s->next_block < count ? &d->contents->blocks[s->next_block++] : NULL;
    r->thawed.records = NULL;
    arena_reset(&r->memory);
    *out = (claim){true, s->next_block == count, .bytes = r->block ? r->block->size : 1};
    if (!r->block) return WEIR_OK;
    r->first_record = s->given_count + 1;
    s->given_count += r->block->count;
    *s->planned->read_count += r->block->count;
    return dataset_is_in_memory(d, r->block)
               ? WEIR_OK
               : dataset_read(d, r->block, &r->memory, &r->thawed, err);
}

static weir_status load(source *s, void *object, weir_error *err)
{
    reader *r = object;
    const dataset *d = dataset_of(s);
    if (!r->block) return WEIR_OK;
    if (!r->thawed.records) TRY(dataset_read(d, r->block, &r->memory, &r->thawed, err));
    int width = d->layout->member_count;
    uint32_t count = r->block->count;
    column *columns = ARENA_ARRAY(&r->memory, column, width + 1);
    records_to_columns(d->layout, r->thawed.records, count, &r->memory, columns,
                       &(const char **){NULL});
    columns[width] = (column){type_simple(TYPE_BIGINT), .ints = (int64_t *)r->thawed.times};
    r->rows =
        (decoded){.batch = {columns, width + d->has_time, count, .selected = selection_all(count)}};
    return WEIR_OK;
}

static weir_status settle(source *s, void *object, source_chunk *out, weir_error *err)
{
    (void)s, (void)err;
    const reader *r = object;
    *out = (source_chunk){{{&r->rows, 1, NULL, r->first_record}}, r->block != NULL};
    return WEIR_OK;
}

static weir_status open_dataset(const table_source *planned, const source_env *env, source **out,
                                weir_error *err)
{
    (void)err;
    static const source_methods METHODS = {partition_name, reader_new, claim_block, load,
                                           .settle = settle};
    reading opened = {{&METHODS, .partition_count = 1}, .planned = (const dataset_source *)planned};
    *out = arena_copy(env->arena, &opened, sizeof opened);
    return WEIR_OK;
}

/* So that a join holds the side that it can keep from round to round, whatever its size. */
static int64_t estimate_rows(const table_source *planned, arena *a)
{
    (void)a;
    const dataset_source *own = (const dataset_source *)planned;
    return !own->is_in_loop ? -1 : own->dataset->is_constant ? 1000 : INT64_C(1) << 50;
}

dataset_source *dataset_source_new(arena *a, const dataset *d, const table_def *table,
                                   int64_t *read_count)
{
    dataset_source planned = {{table, .bounded = true, .open = open_dataset,
                               .description = arena_printf(a, "dataset %d", d->number),
                               .estimate_rows = estimate_rows},
                              d,
                              .read_count = read_count};
    return arena_copy(a, &planned, sizeof planned);
}

dataset_source *dataset_source_of(const plan_node *node)
{
    bool is_one = node->kind == NODE_SCAN && node->scan.source->open == open_dataset;
    return is_one ? (dataset_source *)node->scan.source : NULL;
}
