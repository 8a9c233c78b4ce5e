/* SQL's connectors, read and written by a constant statement over a table that only it can see. */
#include "api/stream/tables.h"

#define METADATA_PREFIX "metadata."

/* A list of options, sorted into the connector's and the others. */
typedef struct declaration {
    weir_job *job;
    const layout *layout;
    ast_table table;
    ast_names stored;
    option_list metadata; /* by field */
    const char *change_field, *primary_key;
    bool overwrites;
} declaration;

static void add_option(declaration *d, const char *key, const char *value)
{
    arena *a = &d->job->arena;
    option o = {.key = arena_cstring(a, str_of(key)), .value = arena_cstring(a, str_of(value))};
    if (strcmp(key, "columns") == 0) {
        d->stored = names_split(a, value);
    } else if (strcmp(key, "primary-key") == 0) {
        d->primary_key = o.value;
        d->table.primary_key = names_split(a, value);
    } else if (strcmp(key, "overwrite") == 0) {
        static const option_spec OVERWRITE = {"overwrite", .kind = OPTION_BOOL};
        weir_error err;
        if (option_apply(&OVERWRITE, &o, &d->overwrites, &err) != WEIR_OK)
            job_refuse(d->job, "%s", err.message);
    } else if (strcmp(key, "partitioned-by") == 0) {
        d->table.partition_keys = names_split(a, value);
    } else if (strcmp(key, "change-field") == 0) {
        d->change_field = o.value;
    } else if (str_starts_with(str_of(key), STR(METADATA_PREFIX))) {
        o.key += strlen(METADATA_PREFIX);
        ARENA_PUSH(a, d->metadata.items, d->metadata.count, o);
    } else {
        ARENA_PUSH(a, d->table.options.items, d->table.options.count, o);
    }
}

static void add_options(declaration *d, const weir_option *options)
{
    REQUIRE(d->job, options);
    for (const weir_option *o = options; o->key; o++)
        if (o->value) add_option(d, o->key, o->value);
}

static void declare_field(declaration *d, const field *f)
{
    ast_table *table = &d->table;
    const option *metadata = option_find(d->metadata, f->name);
    ast_column own = {{.text = f->name}, .type = f->type};
    if (metadata) own.metadata_key.text = metadata->value;
    int listed = table_find_column(table, f->name);
    if (listed >= 0)
        table->columns[listed] = own;
    else if (d->stored.count && !metadata)
        job_refuse(d->job, "the field '%s' is not among the 'columns'", f->name);
    else
        table_add_column(&d->job->arena, table, own);
}

static void declare_columns(declaration *d)
{
    const type *row = d->layout->row;
    for (const ast_name *name = d->stored.items; name < d->stored.items + d->stored.count; name++) {
        if (table_find_column(&d->table, name->text) >= 0)
            job_refuse(d->job, "'%s' is twice among the 'columns'", name->text);
        table_add_column(&d->job->arena, &d->table,
                         (ast_column){*name, .type = type_simple(TYPE_STRING)});
    }
    for (const field *f = row->fields; f < row->fields + row->field_count; f++)
        if (!d->change_field || strcmp(f->name, d->change_field) != 0) declare_field(d, f);
    for (int i = 0; i < d->metadata.count; i++)
        stream_find_field(&(weir_stream){d->job, .layout = d->layout},
                          str_of(d->metadata.items[i].key));
}

/* A catalog that has only this table. */
static catalog declare_table(declaration *d, const char *name)
{
    weir_job *job = d->job;
    declare_columns(d);
    catalog names;
    catalog_init(&names, &job->arena);
    const catalog_entry *entry = catalog_put(
        &names, (catalog_entry){OBJECT_TABLE, .view.name = {name, .space = names.current},
                                .table = arena_copy(&job->arena, &d->table, sizeof d->table)});
    binder b = session_binder(&job->session, &job->arena, &job->found, NO_PLACE);
    b.only_checks = true;
    check_table(&b, entry);
    job_check_found(job);
    return names;
}

static weir_stream *read_declared(declaration *d)
{
    catalog names = declare_table(d, "input");
    given_statement given = statement_parse(d->job, "SELECT * FROM `input`", &names);
    given.is_own = true;
    return query_stream(d->job, d->layout, given, &(weir_table){.change_field = d->change_field});
}

weir_stream *weir_read(weir_job *job, const weir_type *type, const weir_option *options)
{
    BUILDING(job, NULL);
    REQUIRE(job, type);
    declaration d = {job, .layout = layout_of(job, type)};
    add_options(&d, options);
    return read_declared(&d);
}

weir_stream *weir_read_lines(weir_job *job, const char *path)
{
    BUILDING(job, NULL);
    REQUIRE(job, path);
    declaration d = {job, .layout = layout_of(job, WEIR_TYPE(STRING))};
    add_options(&d, WEIR_WITH({"connector", "filesystem"}, {"path", path}, {"format", "raw"}));
    return read_declared(&d);
}

typedef weir_message line;
WEIR_DESCRIBE(line, (BYTES, value));
WEIR_NULLABLE(message_time, TIMESTAMP_LTZ);
WEIR_RECORD(message, (BYTES, value), (BYTES, key), (STRING, topic), (INT, partition),
            (BIGINT, offset), (message_time, timestamp_ms));
static_assert(offsetof(message, timestamp_ms.is_null) == offsetof(weir_message, lacks_timestamp),
              "it is a weir_message");

weir_stream *weir_deserialize(weir_job *job, const weir_type *gives, const weir_option *options,
                              weir_record_fn *deserialize, void *context)
{
    BUILDING(job, NULL);
    REQUIRE(job, gives);
    REQUIRE(job, deserialize);
    declaration d = {.job = job};
    add_options(&d, options);
    if (option_find(d.table.options, "format") || option_find(d.table.options, "value.format"))
        job_refuse(job, "it takes no format, as `deserialize` is one");
    const option *connector = option_find(d.table.options, "connector");
    bool has_messages = connector && strcmp(connector->value, "kafka") == 0;
    d.layout = layout_of(job, has_messages ? WEIR_TYPE(message) : WEIR_TYPE(line));
    add_options(
        &d, !has_messages
                ? WEIR_WITH({"format", "raw"})
                : WEIR_WITH({"key.format", "raw"}, {"key.fields", "key"}, {"value.format", "raw"},
                            {"value.fields-include", "EXCEPT_KEY"}, {"metadata.topic", "topic"},
                            {"metadata.partition", "partition"}, {"metadata.offset", "offset"},
                            {"metadata.timestamp_ms", "timestamp"}));
    return weir_flat_map(read_declared(&d), gives, deserialize, context);
}

void weir_write(weir_stream *stream, const weir_option *options)
{
    weir_job *job = job_of(stream);
    BUILDING(job);
    declaration d = {job, .layout = stream->layout};
    add_options(&d, options);
    const ast_query *records =
        view_query(stream, &(weir_table){.change_field = d.change_field,
                                         .primary_key = d.change_field ? d.primary_key : NULL});
    catalog names = declare_table(&d, "output");
    catalog_put(&names, (catalog_entry){OBJECT_VIEW, .view = {{"records", .space = names.current},
                                                              .query = records}});
    given_statement given =
        statement_parse(job, "INSERT INTO `output` SELECT * FROM `records`", &names);
    ast_statement *insert = arena_copy(&job->arena, given.statement, sizeof *insert);
    const type *row = stream->layout->row;
    for (const field *f = row->fields; f < row->fields + row->field_count; f++)
        if (!d.change_field || strcmp(f->name, d.change_field) != 0)
            ARENA_PUSH(&job->arena, insert->columns.items, insert->columns.count,
                       (ast_name){.text = f->name});
    insert->overwrites = d.overwrites;
    given.statement = insert;
    given.is_own = true;
    job_add_statement(job, given);
}
