/* The jdbc source. Each partition is a range with a connection of its own: a claim takes rows that
 * have arrived, and `load` converts them. */
#include <inttypes.h>

#include "base/wire.h"
#include "connectors/jdbc/decode.h"
#include "connectors/jdbc/jdbc.h"
#include "connectors/jdbc/range.h"

/* More partitions than this are merged, since each takes one of the server's connections. */
#define MOST_RANGES 8

typedef struct partition {
    const char *name;
    range *range;
    bool is_over;
} partition;

typedef struct jdbc_source {
    source base;
    const jdbc_source_plan *planned;
    source_env env;
    db_table stored;
    read_columns columns;
    const db_column *range_column; /* or NULL */
    /* The columns that order the rows, and come first in each; none unless it is checkpointed. */
    const char *key_sql;
    int key_width;
    partition partitions[MOST_RANGES];
} jdbc_source;

typedef struct reader {
    arena memory;
    buffer *rows, *batches;
    int64_t rows_before, row_count;
} reader;

/* ---- Reading ---- */

static const char *partition_name(const source *s, int index)
{
    return ((const jdbc_source *)s)->partitions[index].name;
}

static void *reader_new(source *s, arena *a)
{
    (void)s;
    reader *r = ARENA_NEW(a, reader, 1);
    *r = (reader){{.budget = a->budget}, buffer_new_in(a), .batches = buffer_new_in(a)};
    arena_adopt(a, &r->memory);
    return r;
}

static weir_status claim_rows(source *base, void *object, int index, size_t max_bytes, claim *out,
                              weir_error *err)
{
    partition *p = &((jdbc_source *)base)->partitions[index];
    reader *r = object;
    r->rows->size = 0;
    r->rows_before = range_taken(p->range)->row_count;
    bool is_over = p->is_over;
    if (!is_over) TRY(range_take(p->range, max_bytes, r->rows, &is_over, err));
    p->is_over = is_over;
    r->row_count = range_taken(p->range)->row_count - r->rows_before;
    *out = (claim){r->row_count || is_over, is_over, MAX(r->rows->size, 1), OUTLOOK_BACKLOG};
    return WEIR_OK;
}

static weir_status load(source *base, void *object, weir_error *err)
{
    (void)err;
    const jdbc_source *s = (const jdbc_source *)base;
    reader *r = object;
    arena_reset(&r->memory);
    r->batches->size = 0;
    int width = s->key_width + s->columns.count;
    db_value *values = ARENA_ARRAY(&r->memory, db_value, width);
    const char *at = r->rows->data;
    for (int64_t left = r->row_count; left > 0; left -= BATCH_MAX_ROWS) {
        uint32_t size = (uint32_t)MIN(left, BATCH_MAX_ROWS);
        decoded made = decoded_new(&s->columns, &r->memory, size);
        while (made.batch.size < size) {
            at = db_values_unpack(at + sizeof(range_row), values, width);
            decoded_add(&made, &s->columns, &r->memory, values + s->key_width);
        }
        *BUFFER_PUSH(r->batches, decoded) = made;
    }
    return WEIR_OK;
}

static weir_status settle(source *s, void *object, source_chunk *out, weir_error *err)
{
    (void)s, (void)err;
    const reader *r = object;
    int count = (int)BUFFER_COUNT(r->batches, decoded);
    *out = source_chunk_of(BUFFER_ITEMS(r->batches, decoded), count, r->rows_before);
    return WEIR_OK;
}

static wake_up when_rows_arrive(const source *s, int index)
{
    return (wake_up){range_fd(((const jdbc_source *)s)->partitions[index].range), INT64_MAX};
}

/* ---- Checkpoints ---- */

static void save(const source *base, buffer *out)
{
    const jdbc_source *s = (const jdbc_source *)base;
    wire_put_text(out, str_of(s->key_sql));
    wire_put_int(out, base->partition_count);
    for (const partition *p = s->partitions; p < s->partitions + base->partition_count; p++) {
        const range_position *at = range_taken(p->range);
        wire_put_int(out, p->is_over);
        wire_put_int(out, at->row_count);
        wire_put_int(out, (int64_t)at->hash);
        wire_put_text(out, buffer_str(at->key));
    }
}

static weir_status restore(jdbc_source *s, weir_error *err)
{
    wire in = {.rest = s->env.saved};
    bool has_same_key = str_equal(wire_text(&in), str_of(s->key_sql));
    in.is_broken |= wire_count(&in) != s->base.partition_count;
    for (partition *p = s->partitions; p < s->partitions + s->base.partition_count; p++) {
        range_position *at = range_taken(p->range);
        p->is_over = wire_int(&in);
        at->row_count = wire_int(&in);
        at->hash = (uint64_t)wire_int(&in);
        str key = wire_text(&in);
        if (has_same_key) buffer_append_str(at->key, key);
    }
    if (!in.is_broken) return WEIR_OK;
    return fail(err, WEIR_BAD_DATA, "the checkpoint does not fit %s; --fresh starts again",
                s->stored.shown);
}

/* ---- Opening ---- */

/* An enum, for one, is not compared as it is sorted. */
static bool is_orderly(const db_driver *driver, const db_column *c)
{
    return driver->is_embedded ||
           (c->class != CLASS_OTHER && c->class != CLASS_SINGLE && c->class != CLASS_DOUBLE);
}

static void choose_order(jdbc_source *s, const db_driver *driver, const db_key *key)
{
    arena *a = s->env.arena;
    const char *sql = "";
    bool has_instant = false;
    for (int i = 0; i < key->column_count; i++) {
        const db_column *c;
        if (db_table_find_column(&s->stored, key->columns[i], &c, &(weir_error){0}) != WEIR_OK ||
            !is_orderly(driver, c))
            return;
        has_instant |= c->class == CLASS_INSTANT;
        sql = arena_printf(a, "%s%st.%s", sql, i ? ", " : "", db_quote(a, driver, c->name));
    }
    s->key_sql = sql;
    s->key_width = key->column_count;
    s->columns.needs_utc |= has_instant;
}

static weir_status look_at_table(db_connection *c, void *context, weir_error *err)
{
    jdbc_source *s = context;
    const jdbc_options *options = &s->planned->options;
    const db_driver *driver = c->address->driver;
    TRY(jdbc_describe_input(c, s->env.arena, options, &s->stored, err));
    TRY(read_columns_init(&s->columns, s->env.arena, driver, s->planned->base.table, s->env.wanted,
                          &s->stored, err));
    for (int i = 0; s->env.job.is_checkpointed && i < s->stored.key_count; i++)
        if (s->stored.keys[i].is_primary) choose_order(s, driver, &s->stored.keys[i]);
    if (!options->partition_column) return WEIR_OK;
    return db_table_find_column(&s->stored, options->partition_column, &s->range_column, err);
}

static int count_ranges(const jdbc_source *s)
{
    const jdbc_options *o = &s->planned->options;
    /* MySQL takes 20240131 for a date, but the numbers between two such may be none. */
    if (!s->range_column || s->range_column->class >= CLASS_DATE) return 1;
    return (int)MIN(MIN(o->partition_count, MOST_RANGES),
                    (int128)o->upper_bound - o->lower_bound + 1);
}

/* Each range ends where the next begins, so that no fraction falls between them. */
static const char *condition_of(const jdbc_source *s, int index)
{
    if (!s->range_column) return "1 = 1";
    arena *a = s->env.arena;
    const jdbc_options *o = &s->planned->options;
    const char *name = db_quote(a, o->address.driver, s->range_column->name);
    int count = s->base.partition_count;
    int128 span = (int128)o->upper_bound - o->lower_bound + 1;
    bool is_last = index == count - 1;
    return arena_printf(
        a, "t.%s >= %" PRId64 " AND t.%s %s %" PRId64, name,
        (int64_t)(o->lower_bound + span * index / count), name, is_last ? "<=" : "<",
        is_last ? o->upper_bound : (int64_t)(o->lower_bound + span * (index + 1) / count));
}

static range_query query_of(const jdbc_source *s, int index)
{
    arena *a = s->env.arena;
    const char *key = s->key_sql, *rest = s->columns.sql, *placeholders = "";
    const char *start = arena_printf(a, "SELECT %s%s FROM %s AS t WHERE %s", key,
                                     *key    ? rest
                                     : *rest ? rest + strlen(", ")
                                             : "1",
                                     s->stored.sql, condition_of(s, index));
    range_query query = {s->stored.shown,
                         start,
                         NULL,
                         s->key_width + s->columns.count,
                         s->key_width,
                         s->planned->options.fetch_rows};
    if (!*key) return query;
    for (int i = 0; i < s->key_width; i++)
        placeholders = arena_printf(a, "%s%s%s", placeholders, i ? ", " : "",
                                    db_placeholder(a, s->planned->options.address.driver, i + 1));
    query.sql = arena_printf(a, "%s ORDER BY %s", start, key);
    query.sql_after_key =
        arena_printf(a, "%s AND (%s) > (%s) ORDER BY %s", start, key, placeholders, key);
    return query;
}

weir_status jdbc_open_source(const table_source *planned, const source_env *env, source **out,
                             weir_error *err)
{
    static const source_methods METHODS = {partition_name, reader_new,       claim_rows,  load,
                                           settle,         when_rows_arrive, .save = save};
    arena *a = env->arena;
    jdbc_source *s = ARENA_NEW(a, jdbc_source, 1);
    /* Nothing tells whether a table has changed, and to run a finished job again could repeat rows.
     */
    *s = (jdbc_source){
        {&METHODS, .is_as_saved = true}, (const jdbc_source_plan *)planned, *env, .key_sql = ""};
    *out = &s->base;
    const jdbc_options *options = &s->planned->options;
    db_session *session = db_session_new(a, &options->address, options->patience, env->notifier);
    TRY(jdbc_blame(planned->table, db_session_do(session, look_at_table, s, err), err));

    int count = s->base.partition_count = count_ranges(s);
    for (int i = 0; i < count; i++) {
        partition *p = &s->partitions[i];
        p->name = count > 1 ? arena_printf(a, "%s (range %d)", planned->table->name, i + 1)
                            : planned->table->name;
        if (i) session = db_session_new(a, &options->address, options->patience, env->notifier);
        session->has_connected = true;
        session->uses_utc = s->columns.needs_utc;
        TRY(range_new(a, session, query_of(s, i), &p->range, err));
    }
    return env->saved.size ? restore(s, err) : WEIR_OK;
}
