/* The table of connectors, and the checks of a table's options that all of them share. */
#include "base/secret.h"
#include "base/suggest.h"
#include "base/terminal.h"
#include "base/variables.h"
#include "connectors/kinds.h"

extern const connector BLACKHOLE_CONNECTOR, DATAGEN_CONNECTOR, FILESYSTEM_CONNECTOR, JDBC_CONNECTOR,
    KAFKA_CONNECTOR, UPSERT_KAFKA_CONNECTOR, PRINT_CONNECTOR, SOCKET_CONNECTOR;

static const connector *const CONNECTORS[] = {
    &BLACKHOLE_CONNECTOR, &DATAGEN_CONNECTOR,      &FILESYSTEM_CONNECTOR,
    &JDBC_CONNECTOR,      &PRINT_CONNECTOR,        &SOCKET_CONNECTOR,
#ifndef NO_KAFKA
    &KAFKA_CONNECTOR,     &UPSERT_KAFKA_CONNECTOR,
#endif
};

static const option_spec COMMON_OPTIONS[] = {
    {.key = "connector", .kind = OPTION_IGNORED},
    {.key = "property-version", .kind = OPTION_IGNORED},
    {.key = "scan.parallelism", .kind = OPTION_IGNORED},
    {.key = "sink.parallelism", .kind = OPTION_IGNORED},
    {0},
};

static const option_spec FORMAT_OPTION[] = {{.key = "format", .kind = OPTION_IGNORED}, {0}};

const option *connector_require(const connector_request *request, const char *key)
{
    const table_def *table = request->table;
    const option *given = option_find(table->options, key);
    if (!given)
        diagnostics_refuse(request->found, table->at, "table '%s' needs the option '%s'",
                           table->name, key);
    return given;
}

const regex *connector_pattern(const connector_request *request, const option *given)
{
    if (!given) return NULL;
    const char *whole = arena_printf(request->arena, "\\A(?:%s)\\z", given->value);
    const regex *pattern = NULL;
    weir_error err;
    if (regex_compile(request->arena, str_of(whole), REGEX_JAVA, &pattern, &err) != WEIR_OK)
        diagnostics_refuse(request->found, given->value_at, "in '%s': %s", given->key, err.message);
    return pattern;
}

const char *connector_describe(const connector_request *request, const char *target)
{
    const format *f = request->format.format;
    const table_def *table = request->table;
    const char *text =
        arena_printf(request->arena, "%s %s, %s", option_find(table->options, "connector")->value,
                     target, f ? f->name : "");
    for (int key = 0; key < table->partition_count; key++)
        text = arena_printf(request->arena, "%s%s%s", text, key ? "/" : ", by ",
                            table->row->fields[table->partition_columns[key]].name);
    return text;
}

static const char *connector_name_at(int index)
{
    return (size_t)index < COUNT_OF(CONNECTORS) ? CONNECTORS[index]->name : NULL;
}

const connector *connector_of(option_list options)
{
    const option *given = option_find(options, "connector");
    for (size_t i = 0; given && i < COUNT_OF(CONNECTORS); i++)
        if (strcmp(CONNECTORS[i]->name, given->value) == 0) return CONNECTORS[i];
    return NULL;
}

bool connector_has_format(option_list options)
{
    const connector *kind = connector_of(options);
    return kind && (kind->has_format || kind->is_format_option);
}

static const char *format_name_at(int index)
{
    return format_at(index) ? format_at(index)->name : NULL;
}

/* Which of the names the required option `key` holds, or -1 after recording the refusal. */
static int choose(const connector_request *request, const char *key, const char *(*name_at)(int))
{
    const option *given = connector_require(request, key);
    if (!given) return -1;
    suggestion nearest = {.wanted = given->value};
    for (int i = 0; name_at(i); i++) {
        if (strcmp(name_at(i), given->value) == 0) return i;
        suggestion_offer(&nearest, name_at(i));
    }
    weir_error err;
    error_set(&err, WEIR_INVALID, given->value_at, "unknown %s '%s'", key, given->value);
    suggestion_append(&nearest, &err);
    for (int i = 0; !nearest.best && name_at(i); i++)
        error_append(&err, "%s%s", i ? ", " : "; weir has ", name_at(i));
    diagnostics_add(request->found, &err);
    return -1;
}

const format *connector_choose_format(const connector_request *request, const char *key)
{
    int index = choose(request, key, format_name_at);
    return index < 0 ? NULL : format_at(index);
}

/* If not, offers the keys that it has. */
static bool has_option(const option_spec *specs, suggestion *nearest)
{
    if (specs && option_spec_find(specs, nearest->wanted)) return true;
    for (const option_spec *spec = specs; spec && spec->key; spec++)
        if (!strchr(spec->key, '*')) suggestion_offer(nearest, spec->key);
    return false;
}

static void check_option(const connector_request *request, const connector *kind,
                         const option *given)
{
    const format *f = request->format.format;
    if (kind->has_format && !f && strchr(given->key, '.')) return; /* it may be the format's */
    const option_spec *tables[] = {COMMON_OPTIONS, kind->options, LOOKUP_OPTIONS,
                                   kind->has_format ? FORMAT_OPTION : NULL, f ? f->options : NULL};
    suggestion nearest = {.wanted = given->key};
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        if (has_option(tables[i], &nearest)) return;
    for (const option_spec *const *more = kind->more_options; more && *more; more++)
        if (has_option(*more, &nearest)) return;
    if (kind->is_format_option && kind->is_format_option(given->key)) return;
    weir_error err;
    error_set(&err, WEIR_INVALID, given->key_at, "unknown option '%s' for the %s connector",
              given->key, kind->name);
    if (f) error_append(&err, " with the %s format", f->name);
    suggestion_append(&nearest, &err);
    diagnostics_add(request->found, &err);
}

const table_def *connector_without_metadata(arena *a, const table_def *table)
{
    int count = table->connector_metadata_count;
    if (!count) return table;
    table_def *rest = arena_copy(a, table, sizeof *table);
    rest->row = type_row(a, table->row->fields, table->row->field_count - count);
    rest->metadata_count -= count;
    rest->connector_metadata_count = 0;
    return rest;
}

static const table_def *without_partitions(const connector_request *request, const table_def *table)
{
    arena *a = request->arena;
    if (!table->partition_count) return table;
    field *fields = NULL;
    int count = 0;
    for (int i = 0; i < table->row->field_count; i++)
        if (table_partition_key(table, i) < 0) ARENA_PUSH(a, fields, count, table->row->fields[i]);
    if (!count) {
        diagnostics_refuse(
            request->found, table->at,
            "'%s' is partitioned by all its columns, which leaves none for the files", table->name);
        return table;
    }
    table_def *held = arena_copy(a, table, sizeof *table);
    held->row = type_row(a, fields, count);
    held->partition_count = 0;
    return held;
}

/* Finds the table's connector, configures its format, and checks that each option is known. */
static const connector *prepare(connector_request *request)
{
    int index = choose(request, "connector", connector_name_at);
    if (index < 0) return NULL;
    const connector *kind = CONNECTORS[index];
    const format *f = kind->has_format ? connector_choose_format(request, "format") : NULL;
    if (f && !f->decode) {
        diagnostics_refuse(request->found, connector_option(request, "format")->value_at,
                           "the %s format has no lines, so it needs Kafka's messages", f->name);
    } else if (f) {
        const table_def *held = connector_without_metadata(request->arena, request->table);
        if (kind->has_partitions) held = without_partitions(request, held);
        request->format =
            (table_format){f, f->configure(request->arena, held, request->found), held->row};
    }
    option_list options = request->table->options;
    for (int i = 0; i < options.count; i++) check_option(request, kind, &options.items[i]);
    return kind;
}

static void refuse_use(const connector_request *request, const char *use)
{
    const option *given = connector_option(request, "connector");
    diagnostics_refuse(request->found, given->value_at,
                       "table '%s' cannot be %s: its connector is '%s'", request->table->name, use,
                       given->value);
}

/* A table may be planned twice, and `found` drops repeats, so each planning counts its own. */
static bool pass_on(const diagnostics *own, diagnostics *found)
{
    for (int i = 0; i < own->count; i++) diagnostics_add(found, &own->items[i]);
    return !own->error_count;
}

/* Descriptions go into plans and checkpoints. A shape must still change with what it hides. */
static void hide_variables(arena *a, table_source *planned)
{
    option_list options = planned->table->options;
    const char *shape = planned->shape ? planned->shape : planned->description,
               *hidden = variables_hidden_of(a, options, shape);
    const option *url = option_find(options, "url"); /* which its connector has hidden already */
    if (url && variables_as_written(a, url))
        shape = arena_printf(a, "%s %s", shape, secret_strip(a, url->value));
    if (strcmp(hidden, shape) != 0)
        planned->shape =
            arena_printf(a, "%s, fingerprint %s", hidden, variables_fingerprint(a, shape));
    planned->description = variables_hidden_of(a, options, planned->description);
}

const table_source *connector_plan_source(arena *a, const table_def *table, diagnostics *found)
{
    if (table->lacks_variables) return NULL;
    diagnostics own = {.arena = a};
    connector_request request = {a, table, .found = &own};
    const connector *kind = prepare(&request);
    if (kind && !kind->plan_source) refuse_use(&request, "read");
    const table_source *planned = kind && kind->plan_source ? kind->plan_source(&request) : NULL;
    if (!pass_on(&own, found) || !planned) return NULL;
    hide_variables(a, (table_source *)planned);
    return planned;
}

const table_sink *connector_plan_sink(arena *a, const table_def *table, bool overwrite,
                                      diagnostics *found)
{
    if (table->lacks_variables) return NULL;
    diagnostics own = {.arena = a};
    connector_request request = {a, table, .overwrite = overwrite, .found = &own};
    const connector *kind = prepare(&request);
    if (kind && !kind->plan_sink)
        refuse_use(&request, "written");
    else if (request.format.format && !request.format.format->encode)
        diagnostics_refuse(&own, option_find(table->options, "format")->value_at,
                           "the %s format can only be read", request.format.format->name);
    else if (kind && overwrite && !kind->can_overwrite)
        refuse_use(&request, "overwritten");
    const table_sink *planned = kind && kind->plan_sink ? kind->plan_sink(&request) : NULL;
    if (!pass_on(&own, found) || !planned) return NULL;
    ((table_sink *)planned)->description =
        variables_hidden_of(a, table->options, planned->description);
    return planned;
}

weir_status connector_retire_sink(const char *name, const sink_env *env, weir_error *err)
{
    for (size_t i = 0; env->saved.size && i < COUNT_OF(CONNECTORS); i++)
        if (strcmp(CONNECTORS[i]->name, name) == 0 && CONNECTORS[i]->retire_sink)
            return CONNECTORS[i]->retire_sink(env, err);
    return WEIR_OK;
}

void format_sink_encode(const sink *s, const batch *rows, buffer *out, size_t *ends)
{
    const table_format *f = &((const format_sink *)s)->format;
    f->format->encode(f->config, rows, out, ends);
}

weir_status format_sink_write(sink *s, str bytes, weir_error *err)
{
    const format_sink *to = (const format_sink *)s;
    return terminal_write(to->fd, bytes, to->name, err);
}
