/* The datagen source: a claim reserves row numbers at the table's rate, and `load` makes the rows.
 */
#include "base/suggest.h"
#include "base/wire.h"
#include "connectors/datagen/generator.h"

#define DEFAULT_ROWS_PER_SECOND 10000
#define UNLIMITED INT64_MAX

typedef struct datagen_plan {
    table_source base;
    int64_t rows_per_second, row_count;
    const generator **generators;
} datagen_plan;

typedef struct datagen_source {
    source base;
    const datagen_plan *planned;
    source_env env;
    size_t row_bytes;
    uint64_t seed;
    int64_t start_ms, start_row; /* the pace is kept from these */
    int64_t claimed_rows;
} datagen_source;

typedef struct reader {
    arena memory;
    int64_t first_row, row_count, now_ms;
    decoded *batches;
    int batch_count;
} reader;

static const option_spec OPTIONS[] = {
    {"rows-per-second", OPTION_INT, offsetof(datagen_plan, rows_per_second), NULL,
     "The rate: 10000 if the table has no end, and otherwise as fast as possible.", NULL},
    {"number-of-rows", OPTION_INT, offsetof(datagen_plan, row_count), NULL,
     "How many rows there are.", NULL},
    {.key = "fields.*", .kind = OPTION_IGNORED, .description = "How each column is made."},
    {0},
};

static const char *partition_name(const source *s, int partition)
{
    (void)s, (void)partition;
    return "datagen";
}

static void *reader_new(source *s, arena *a)
{
    (void)s;
    reader *r = ARENA_NEW(a, reader, 1);
    arena_adopt(a, &r->memory);
    return r;
}

static weir_status claim_rows(source *base, void *object, int partition, size_t max_bytes,
                              claim *out, weir_error *err)
{
    (void)partition, (void)err;
    datagen_source *s = (datagen_source *)base;
    const datagen_plan *planned = s->planned;
    reader *r = object;
    r->now_ms = wall_clock_now_ms(s->env.clock);
    int128 due = planned->row_count;
    if (planned->rows_per_second != UNLIMITED)
        due = MIN(due, s->start_row + 1 +
                           (int128)MAX(r->now_ms - s->start_ms, 0) * planned->rows_per_second /
                               MS_PER_SECOND);
    int64_t most = (int64_t)MAX(MIN(max_bytes, (size_t)GIB) / s->row_bytes, 1);
    r->first_row = s->claimed_rows;
    r->row_count = (int64_t)MAX(MIN(due - s->claimed_rows, most), 0);
    s->claimed_rows += r->row_count;
    bool is_last = s->claimed_rows == planned->row_count;
    *out = (claim){r->row_count || is_last, is_last,
                   .bytes = MAX((size_t)r->row_count * s->row_bytes, 1)};
    return WEIR_OK;
}

static weir_status load(source *base, void *object, weir_error *err)
{
    (void)err;
    const datagen_source *s = (const datagen_source *)base;
    const table_def *table = s->planned->base.table;
    reader *r = object;
    arena_reset(&r->memory);
    r->batch_count = (int)((r->row_count + BATCH_MAX_ROWS - 1) / BATCH_MAX_ROWS);
    r->batches = ARENA_NEW(&r->memory, decoded, r->batch_count);
    generation from = {&r->memory, s->seed + (uint64_t)r->first_row, r->first_row, r->now_ms,
                       zone_to_local(table->local_zone, r->now_ms)};
    for (int b = 0; b < r->batch_count; b++, from.first_row += BATCH_MAX_ROWS) {
        uint32_t size = (uint32_t)MIN(r->first_row + r->row_count - from.first_row, BATCH_MAX_ROWS);
        column *columns = ARENA_ARRAY(&r->memory, column, table->row->field_count);
        for (int i = 0; i < table->row->field_count; i++) {
            columns[i] = s->env.wanted[i] ? generator_run(s->planned->generators[i], &from, size)
                                          : (column){.type = table->row->fields[i].type};
        }
        r->batches[b].batch =
            (batch){columns, table->row->field_count, size, .selected = selection_all(size)};
    }
    return WEIR_OK;
}

static weir_status settle(source *s, void *object, source_chunk *out, weir_error *err)
{
    (void)s, (void)err;
    const reader *r = object;
    *out = source_chunk_of(r->batches, r->batch_count, r->first_row);
    return WEIR_OK;
}

static wake_up when_next_row_is_due(const source *base, int partition)
{
    (void)partition;
    const datagen_source *s = (const datagen_source *)base;
    int64_t rate = s->planned->rows_per_second;
    return (wake_up){
        -1, s->start_ms +
                (int64_t)(((int128)(s->claimed_rows - s->start_row) * MS_PER_SECOND + rate - 1) /
                          rate)};
}

static backlog backlog_of(const source *base, int partition)
{
    (void)partition;
    const datagen_source *s = (const datagen_source *)base;
    if (!s->planned->base.bounded) return (backlog){0};
    return (backlog){BACKLOG_ROWS, .amount = s->planned->row_count - s->claimed_rows};
}

static void save(const source *base, buffer *out)
{
    const datagen_source *s = (const datagen_source *)base;
    wire_put_int(out, s->claimed_rows);
}

static weir_status open_source(const table_source *base, const source_env *env, source **out,
                               weir_error *err)
{
    (void)err;
    static const source_methods METHODS = {
        partition_name, reader_new,           claim_rows,   load,
        settle,         when_next_row_is_due, .save = save, .backlog = backlog_of};
    datagen_source *s = ARENA_NEW(env->arena, datagen_source, 1);
    *s = (datagen_source){{&METHODS, .partition_count = 1},
                          (const datagen_plan *)base,
                          *env,
                          sizeof(int64_t),
                          .seed = (uint64_t)monotonic_nanos() << 24,
                          .start_ms = wall_clock_now_ms(env->clock)};
    for (int i = 0; i < base->table->row->field_count; i++)
        if (env->wanted[i]) s->row_bytes += generator_value_bytes(s->planned->generators[i]);
    int64_t saved_rows = wire_int(&(wire){.rest = env->saved});
    s->claimed_rows = s->start_row = MIN(MAX(saved_rows, 0), s->planned->row_count);
    s->base.is_as_saved = true;
    *out = &s->base;
    return WEIR_OK;
}

static void check_field_option(const generator_planner *planner, const option *given)
{
    suggestion nearest = {.wanted = given->key};
    for (int i = 0; i < planner->known_count; i++) {
        if (strcmp(planner->known_keys[i], given->key) == 0) return;
        suggestion_offer(&nearest, planner->known_keys[i]);
    }
    weir_error err;
    error_set(&err, WEIR_INVALID, given->key_at,
              "the option '%s' fits no column, or not its type and kind", given->key);
    suggestion_append(&nearest, &err);
    diagnostics_add(planner->request->found, &err);
}

static int64_t estimate_rows(const table_source *planned, arena *a)
{
    (void)a;
    return ((const datagen_plan *)planned)->row_count;
}

static const table_source *plan_source(const connector_request *request)
{
    arena *a = request->arena;
    const table_def *table = request->table;
    datagen_plan planned = {{table, .description = "datagen", .open = open_source,
                             .replayable = true, .estimate_rows = estimate_rows},
                            UNLIMITED,
                            UNLIMITED,
                            ARENA_ARRAY(a, const generator *, table->row->field_count)};
    option_apply_all(OPTIONS, table->options, &planned, request->found);
    const option *rate = option_find(table->options, "rows-per-second");
    if (rate && !planned.rows_per_second)
        diagnostics_refuse(request->found, rate->value_at, "'rows-per-second' cannot be 0");

    generator_planner planner = {request, .row_limit = planned.row_count};
    for (int i = 0; i < table->row->field_count; i++) {
        const field *f = &table->row->fields[i];
        planned.generators[i] =
            generator_plan(&planner, arena_printf(a, "fields.%s", f->name), f->type);
    }
    for (int i = 0; i < table->options.count; i++) {
        const option *given = &table->options.items[i];
        if (str_starts_with(str_of(given->key), STR("fields.")))
            check_field_option(&planner, given);
    }
    planned.row_count = planner.row_limit;
    planned.base.bounded = planned.row_count != UNLIMITED;
    if (!rate && !planned.base.bounded) planned.rows_per_second = DEFAULT_ROWS_PER_SECOND;
    return arena_copy(a, &planned, sizeof planned);
}

const connector DATAGEN_CONNECTOR = {
    .name = "datagen", .options = OPTIONS, .plan_source = plan_source};
