#include "connectors/stand_in.h"

#include <sys/stat.h>

#include "connectors/bytes/plan.h"
#include "data/json_tree.h"

extern const format CSV_FORMAT, JSON_FORMAT;

/* ---- What the real table is ---- */

static const char *value_of(const table_def *table, const char *key)
{
    const option *given = option_find(table->options, key);
    return given ? given->value : "";
}

static bool has_value(const table_def *table, const char *key, const char *wanted)
{
    return strcasecmp(value_of(table, key), wanted) == 0;
}

static bool has_connector(const table_def *table, const char *name)
{
    return has_value(table, "connector", name);
}

/* For a table that cannot be planned, and for standard input, which a test does not have. */
static bool seems_live(const table_def *table)
{
    if (has_connector(table, "filesystem"))
        return *value_of(table, "source.monitor-interval") || has_value(table, "path", "-") ||
               has_value(table, "source.follow", "true");
    return !has_connector(table, "jdbc") && (has_value(table, "scan.bounded.mode", "") ||
                                             has_value(table, "scan.bounded.mode", "unbounded"));
}

/* NULL unless it has one that is made of lines. */
static const format *own_format(const table_def *table)
{
    const format *f = NULL;
    for (int i = 0; (f = format_at(i)); i++)
        if (has_value(table, "format", f->name) || has_value(table, "value.format", f->name)) break;
    return f && f->decode ? f : NULL;
}

/* ---- Reading ---- */

static bool has_extension(const char *path, const char *extension)
{
    const char *at = strcasestr(basename(path), extension);
    return at && (!at[strlen(extension)] || at[strlen(extension)] == '.');
}

static const format *choose_format(const table_def *table, stand_in_file file)
{
    const format *own = own_format(table);
    if (table->cleaner) return own;
    if (file.is_recorded) return &JSON_FORMAT;
    if (has_extension(file.path, ".csv") || has_extension(file.path, ".tsv")) return &CSV_FORMAT;
    bool is_json = has_extension(file.path, ".json") || has_extension(file.path, ".jsonl") ||
                   has_extension(file.path, ".ndjson");
    return !own || (own == &CSV_FORMAT && is_json) ? &JSON_FORMAT : own;
}

static void add_option(arena *a, table_def *table, const char *key, const char *text)
{
    ARENA_PUSH(a, table->options.items, table->options.count,
               (option){key, text, .key_at = table->at, .value_at = table->at});
}

static void choose_options(arena *a, const table_def *real, stand_in_file file, table_def *out)
{
    const format *f = choose_format(real, file);
    out->options = (option_list){0};
    add_option(a, out, "connector", "filesystem");
    add_option(a, out, "path", file.path);
    add_option(a, out, "format", f->name);
    for (int i = 0; !file.is_recorded && f == own_format(real) && i < real->options.count; i++) {
        option own = real->options.items[i];
        if (str_starts_with(str_of(own.key), STR("value."))) own.key += strlen("value.");
        if (strcmp(own.key, "encoding") == 0 ||
            (f->options && option_spec_find(f->options, own.key)))
            ARENA_PUSH(a, out->options.items, out->options.count, own);
    }
}

/* The file stores the connector's METADATA columns, so those move before the format's. */
static void store_metadata(arena *a, table_def *table, bool keeps_formats, table_def *out)
{
    int count = table->row->field_count, moved = table->connector_metadata_count,
        kept = table->metadata_count - moved, first = count - moved - kept;
    field *fields = arena_copy(a, table->row->fields, sizeof(field) * (size_t)count);
    for (int i = 0; i < moved + kept; i++)
        fields[first + (i + moved) % (moved + kept)] = table->row->fields[first + i];
    out->row = table->row = type_row(a, fields, count);
    out->metadata_count = keeps_formats ? kept : 0;
    out->connector_metadata_count = 0;
}

static bool is_deletion(arena *a, str record)
{
    arena_mark mark = arena_save(a);
    const char *at = json_skip_space(json_line_copy(a, record));
    bool is_found = false;
    for (json_fault unused; at && !is_found && (*at == '{' || *at == ',');) {
        const char *key = json_skip_space(at + 1), *colon = json_skip_value(key, 0, &unused);
        if (!colon || *(colon = json_skip_space(colon)) != ':') break;
        const char *text = json_skip_space(colon + 1);
        is_found = memcmp(key, "\"op\"", 4) == 0 && memcmp(text, "\"-D\"", 4) == 0;
        at = json_skip_value(text, 0, &unused);
        if (at) at = json_skip_space(at);
    }
    arena_rewind(a, mark);
    return is_found;
}

/* JSON in which "op": "-D" takes the place of a message that has no value. */
static size_t decode_upserts(void *decoder, const decode_request *request, str bytes, bool at_end,
                             arena *a, buffer *out)
{
    size_t first = BUFFER_COUNT(out, decoded),
           used = JSON_FORMAT.decode(decoder, request, bytes, at_end, a, out);
    for (size_t i = first; i < BUFFER_COUNT(out, decoded); i++) {
        decoded *d = BUFFER_ITEMS(out, decoded) + i;
        uint8_t *kinds = ARENA_ARRAY(a, uint8_t, d->batch.size);
        for (uint32_t row = 0; row < d->batch.size; row++)
            kinds[row] = is_deletion(a, d->records[row]) ? ROW_DELETE : ROW_UPDATE_AFTER;
        d->batch.kinds = kinds;
    }
    return used;
}

static const table_source *as_upserts(arena *a, const table_source *planned)
{
    byte_plan *file = (byte_plan *)planned;
    file->base.is_changelog = file->base.is_upsert = true;
    if (file->format.format != &JSON_FORMAT) return planned;
    format *upserts = arena_copy(a, &JSON_FORMAT, sizeof JSON_FORMAT);
    upserts->decode = decode_upserts;
    file->format.format = upserts;
    return planned;
}

const table_source *stand_in_plan_source(arena *a, const stand_ins *files, table_def *table,
                                         bool *is_live, diagnostics *found)
{
    const table_source *real = connector_plan_source(a, table, found);
    if (!real && !table->lacks_variables) return NULL;
    *is_live = real && !has_value(table, "path", "-") ? !real->bounded : seems_live(table);
    stand_in_file file = files->find_input(files->context, table);
    if (!file.path && !*is_live && real && has_connector(table, "datagen")) return real;
    if (!file.path) {
        const format *f = own_format(table);
        diagnostics_refuse(found, table->at, "the test has no rows for '%s'; put them in %s/%s.%s",
                           table->name, files->input_folder, table->name,
                           f == &CSV_FORMAT                ? "csv"
                           : !f || strstr(f->name, "json") ? "jsonl"
                                                           : "txt");
        return NULL;
    }
    table_def *local = arena_copy(a, table, sizeof *table);
    local->lacks_variables = false;
    struct stat status;
    if (stat(file.path, &status) != 0 || !S_ISDIR(status.st_mode)) local->partition_count = 0;
    choose_options(a, table, file, local);
    store_metadata(a, table, choose_format(table, file) == own_format(table), local);
    const table_source *planned = connector_plan_source(a, local, found);
    return planned && has_connector(table, "upsert-kafka") ? as_upserts(a, planned) : planned;
}

/* ---- Writing ---- */

typedef struct recording_plan {
    table_sink base;
    const table_sink *printer;
    int fd;
} recording_plan;

static weir_status open_recording(const table_sink *planned, const sink_env *env, sink **out,
                                  weir_error *err)
{
    const recording_plan *recording = (const recording_plan *)planned;
    sink_env own = *env;
    own.stdout_fd = recording->fd;
    return recording->printer->open(recording->printer, &own, out, err);
}

/* A Cleaner's records are JSON already. */
static const table_sink *plan_printer(arena *a, const table_def *table, diagnostics *found)
{
    if (!table->cleaner) return connector_plan_result(a, table, true);
    table_def *lines = arena_copy(a, &(table_def){table->name, .row = table->row}, sizeof *lines);
    add_option(a, lines, "connector", "filesystem");
    add_option(a, lines, "path", "-");
    add_option(a, lines, "format", "raw");
    return connector_plan_sink(a, lines, false, found);
}

const table_sink *stand_in_plan_sink(arena *a, const stand_ins *files, const table_def *table,
                                     bool overwrite, diagnostics *found)
{
    const table_sink *real = connector_plan_sink(a, table, overwrite, found);
    bool is_keyed = table->primary_key_count &&
                    (has_connector(table, "jdbc") || has_connector(table, "upsert-kafka"));
    /* It refuses the updates that the real one would. */
    recording_plan planned = {{table, real && !is_keyed ? real->kind : SINK_RETRACT,
                               real ? real->description : "test", open_recording,
                               .key_use = KEY_IS_IGNORED},
                              plan_printer(a, table, found),
                              files->find_output(files->context, table, is_keyed)};
    return arena_copy(a, &planned, sizeof planned);
}
