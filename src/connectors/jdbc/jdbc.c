/* The jdbc connector's options, and all that can be checked without the database. */
#include "connectors/jdbc/jdbc.h"

#include <inttypes.h>

#include "data/text_parse.h"

#define FIELD(name) offsetof(jdbc_options, name)

static const option_spec OPTIONS[] = {
    {.key = "url", .kind = OPTION_IGNORED, .description = "Where the database is."},
    {.key = "username", .kind = OPTION_IGNORED, .description = "Who logs in."},
    {.key = "password", .kind = OPTION_IGNORED, .description = "That user's password."},
    {.key = "connection-properties.*",
     .kind = OPTION_IGNORED,
     .description = "More parameters, as in the URL."},
    {"table-name", OPTION_TEXT, FIELD(table_name), NULL, "The table, perhaps with a schema.", NULL},
    {"connection.max-retry-timeout", OPTION_DURATION, FIELD(patience.timeout_ms), "60 s",
     "How long a lost connection is tried again.", NULL},
    {"scan.query", OPTION_TEXT, FIELD(query), NULL, "A query to read in place of a table.", NULL},
    {"scan.partition.column", OPTION_TEXT, FIELD(partition_column), NULL,
     "The column whose ranges are read side by side.", NULL},
    {"scan.partition.num", OPTION_INT, FIELD(partition_count), "1", "How many ranges.", NULL},
    {.key = "scan.partition.lower-bound",
     .kind = OPTION_IGNORED,
     .description = "The least value that is read."},
    {.key = "scan.partition.upper-bound", .kind = OPTION_IGNORED, .description = "The greatest."},
    {"scan.fetch-size", OPTION_INT, FIELD(fetch_rows), "0",
     "The most rows that are gathered before they are passed on.", NULL},
    {"sink.buffer-flush.interval", OPTION_DURATION, FIELD(flush_interval_ms), "1 s",
     "How often an unbounded job commits, unless it sets a checkpoint interval.", NULL},
    {"sink.max-retries", OPTION_INT, FIELD(patience.retries), "3",
     "How often a lost connection is tried again, at least; 0 for never.", NULL},
    {"sink.commit-table", OPTION_TEXT, FIELD(commit_table), NULL,
     "The table that records what has been committed.", NULL},
    {.key = "driver", .kind = OPTION_IGNORED},
    {.key = "compatible-mode", .kind = OPTION_IGNORED},
    {.key = "scan.auto-commit", .kind = OPTION_IGNORED},
    {.key = "filter.handling.policy", .kind = OPTION_IGNORED},
    {.key = "sink.buffer-flush.max-rows", .kind = OPTION_IGNORED},
    {0},
};

static void read_bound(const option *given, int64_t *out, diagnostics *found)
{
    if (!text_parse_int(str_trim(str_of(given->value)), out))
        diagnostics_refuse(found, given->value_at, "'%s' takes a whole number, not '%s'",
                           given->key, given->value);
}

static void read_ranges(option_list given, jdbc_options *out, diagnostics *found)
{
    enum { COLUMN, NUMBER, LOWER, UPPER, KEY_COUNT };
    static const char *const KEYS[] = {"scan.partition.column", "scan.partition.num",
                                       "scan.partition.lower-bound", "scan.partition.upper-bound"};
    const option *all[KEY_COUNT], *present = NULL;
    const char *missing = NULL;
    for (int i = 0; i < KEY_COUNT; i++) {
        all[i] = option_find(given, KEYS[i]);
        present = present ? present : all[i];
        missing = missing || all[i] ? missing : KEYS[i];
    }
    if (present && missing)
        diagnostics_refuse(found, present->key_at, "'%s' needs '%s' too", present->key, missing);
    if (missing) return;
    read_bound(all[LOWER], &out->lower_bound, found);
    read_bound(all[UPPER], &out->upper_bound, found);
    if (!out->partition_count)
        diagnostics_refuse(found, all[NUMBER]->value_at, "'%s' cannot be 0", KEYS[NUMBER]);
    if (out->lower_bound > out->upper_bound)
        diagnostics_refuse(found, all[LOWER]->value_at, "the lower bound is above the upper one");
}

bool jdbc_read_options(arena *a, option_list given, jdbc_options *out, diagnostics *found)
{
    int errors_before = found->error_count;
    *out = (jdbc_options){0};
    option_apply_all(OPTIONS, given, out, found);
    read_ranges(given, out, found);
    /* Flink pastes the name into its SQL, so scripts put a subquery there. */
    if (!out->query && out->table_name &&
        str_starts_with(str_trim(str_of(out->table_name)), STR("(")))
        out->query = arena_printf(a, "SELECT * FROM %s", out->table_name);
    return option_find(given, "url") && db_address_parse(a, given, &out->address, found) &&
           found->error_count == errors_before;
}

weir_status jdbc_describe_input(db_connection *c, arena *a, const jdbc_options *options,
                                db_table *out, weir_error *err)
{
    return options->query ? db_describe_query(c, a, options->query, out, err)
                          : db_find_table(c, a, options->table_name, out, err);
}

weir_status jdbc_blame(const table_def *table, weir_status status, weir_error *err)
{
    if (status != WEIR_INVALID) return status;
    err->line = table->at.line;
    err->column = table->at.column;
    return status;
}

static bool is_supported(const db_driver *driver, const type *t)
{
    while (t->kind == TYPE_ARRAY && driver->takes_arrays) t = t->fields[0].type;
    return t->kind >= TYPE_BOOLEAN && t->kind <= TYPE_TIMESTAMP_LTZ;
}

static bool prepare(const connector_request *request, bool needs_name, jdbc_options *out)
{
    const table_def *table = request->table;
    connector_require(request, "url");
    bool has_name = !needs_name || connector_require(request, "table-name");
    if (!jdbc_read_options(request->arena, table->options, out, request->found)) return false;
    for (const field *f = table->row->fields; f < table->row->fields + table->row->field_count;
         f++) {
        if (is_supported(out->address.driver, f->type)) continue;
        diagnostics_refuse(request->found, table->at,
                           "this database has no type for the column '%s', which is %s; declare it "
                           "as STRING, and use JSON_STRING",
                           f->name, type_name(request->arena, f->type));
    }
    return has_name;
}

static const table_source *plan_source(const connector_request *request)
{
    arena *a = request->arena;
    jdbc_source_plan planned = {.base = {request->table, .bounded = true, .open = jdbc_open_source,
                                         .replayable = true, .open_lookup = jdbc_open_lookup}};
    const jdbc_options *o = &planned.options;
    if (!prepare(request, !connector_option(request, "scan.query"), &planned.options)) return NULL;
    const char *text =
        arena_printf(a, "jdbc %s, %s", o->address.shown, o->query ? "a query" : o->table_name);
    if (o->partition_column)
        text =
            arena_printf(a, "%s, %s from %" PRId64 " to %" PRId64 " in %" PRId64, text,
                         o->partition_column, o->lower_bound, o->upper_bound, o->partition_count);
    planned.base.description = text;
    return arena_copy(a, &planned, sizeof planned);
}

static const table_sink *plan_sink(const connector_request *request)
{
    jdbc_sink_plan planned = {
        .base = {request->table, SINK_UPSERT, .open = jdbc_open_sink, .is_durable = true}};
    const jdbc_options *o = &planned.options;
    if (!prepare(request, true, &planned.options)) return NULL;
    planned.base.description =
        arena_printf(request->arena, "jdbc %s, %s", o->address.shown, o->table_name);
    planned.base.commit_interval_ms = o->flush_interval_ms;
    return arena_copy(request->arena, &planned, sizeof planned);
}

const connector JDBC_CONNECTOR = {.name = "jdbc",
                                  .options = OPTIONS,
                                  .plan_source = plan_source,
                                  .plan_sink = plan_sink,
                                  .retire_sink = jdbc_retire_sink};
