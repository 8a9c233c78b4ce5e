/* Builds the plans, and runs the one of `weir clean`. */
#include "cli/clean_job.h"

#include "base/folder.h"
#include "base/variables.h"
#include "clean/cleaner.h"
#include "cli/clean_output.h"
#include "cli/execute.h"
#include "connectors/stand_in.h"
#include "optimizer/optimizer.h"
#include "runtime/pool.h"

/* Small steps keep the output in the cache, and memory low however many threads there are. */
#define STEP_BYTES (2 * MIB)
#define CHUNKS_PER_THREAD 4
#define MOST_SHARES 16

bool is_clean_job(const char *path)
{
    const char *dot = strrchr(path, '.');
    return dot && (strcasecmp(dot, ".yml") == 0 || strcasecmp(dot, ".yaml") == 0 ||
                   strcasecmp(dot, ".json") == 0);
}

static table_def *table_new(arena *a, const char *name)
{
    table_def *table = ARENA_NEW(a, table_def, 1);
    field *only = ARENA_NEW(a, field, 1);
    *only = (field){.name = "record", .type = type_simple(TYPE_STRING)};
    *table = (table_def){name, .row = type_row(a, only, 1)};
    return table;
}

static void add_option(arena *a, table_def *table, const char *key, const char *value)
{
    ARENA_PUSH(a, table->options.items, table->options.count,
               (option){key, value, table->at, .value_at = table->at});
}

static table_def *file_table(arena *a, const char *name, const char *path, const char *format_name)
{
    table_def *table = table_new(a, name);
    add_option(a, table, "connector", "filesystem");
    add_option(a, table, "path", path);
    add_option(a, table, "format", format_name);
    return table;
}

/* Lines come in and JSON lines go out, so 'format' may be left out. */
static table_def *table_of(arena *a, const config_node *node, const char *format_name,
                           diagnostics *found)
{
    table_def *table = table_new(a, node->key->text.data);
    table->at = node->key->at;
    if (node->kind != CONFIG_MAP) {
        diagnostics_refuse(found, table->at, "%s must be a map of a connector's options",
                           table->name);
        return NULL;
    }
    FOR_EACH_ITEM (item, node) {
        option given = {item->key->text.data, item->text.data, item->key->at, .value_at = item->at};
        if (item->kind != CONFIG_SCALAR)
            diagnostics_refuse(found, item->at, "the option '%s' must be text", given.key);
        else if (strcmp(given.key, "format") != 0)
            ARENA_PUSH(a, table->options.items, table->options.count, given);
        else if (strcmp(given.value, format_name) != 0 && strcmp(given.value, "raw") != 0 &&
                 strcmp(given.value, "json") != 0)
            diagnostics_refuse(
                found, item->at,
                "a Cleaner job reads lines and writes JSON lines; for the %s format, use SQL",
                given.value);
    }
    if (connector_has_format(table->options)) add_option(a, table, "format", format_name);
    return table;
}

static const cleaner *load(arena *a, const document *config, const config_node **root,
                           diagnostics *found)
{
    *root = config_parse(a, config->text, found);
    return cleaner_load(a, (cleaner_config){*root, .folder = path_parent(a, config->path)}, found);
}

static plan *plan_new(const arguments *args, const table_source *from, const table_sink *to,
                      diagnostics *found)
{
    arena *a = args->arena;
    plan *p = ARENA_NEW(a, plan, 1);
    settings_init(&p->settings);
    p->settings.step_bytes = STEP_BYTES;
    p->settings.chunk_bytes = 0;
    for (int i = 0; i < args->overrides.count; i++)
        settings_apply(&p->settings, &args->overrides.items[i], found);
    if (!from || !to || found->error_count) return NULL;
    int64_t threads = p->settings.threads ? p->settings.threads : pool_available_cores();
    if (!p->settings.chunk_bytes)
        p->settings.chunk_bytes = STEP_BYTES / CHUNKS_PER_THREAD / MIN(threads, MOST_SHARES);
    const type *row = from->table->row;
    plan_node *scan = plan_node_new(a, NODE_SCAN, NULL, row, from->table->at);
    scan->scan = (scan_node){from->table, from, .columns = ARENA_ARRAY(a, const expr *, 1)};
    scan->scan.columns[0] = expr_column(a, 0, row->fields[0].type);
    plan_node *root = plan_node_new(a, NODE_SINK, scan, row, to->table->at);
    root->sink = (sink_node){to->table, to};
    ARENA_PUSH(a, p->sinks, p->sink_count, root);
    p->streaming = !from->bounded;
    return p;
}

plan *clean_job_plan(const arguments *args, const document *config, const stand_ins *files,
                     diagnostics *found)
{
    arena *a = args->arena;
    const config_node *root;
    const cleaner *c = load(a, config, &root, found);
    const config_node *source_node = config_find(root, "source"),
                      *sink_node = config_find(root, "sink");
    if (!c) return NULL;
    table_def *from = source_node ? table_of(a, source_node, "cleaner", found)
                                  : file_table(a, "source", "-", "cleaner");
    table_def *to =
        sink_node ? table_of(a, sink_node, "raw", found) : file_table(a, "sink", "-", "raw");
    if (!from || !to) return NULL;
    from->cleaner = to->cleaner = c;
    diagnostics unheard = {.arena = a}; /* a test needs no secrets */
    from->lacks_variables = !variables_expand_all(from->options, files ? &unheard : found);
    to->lacks_variables = !variables_expand_all(to->options, files ? &unheard : found);
    const table_source *source = files ? stand_in_plan_source(a, files, from, &(bool){false}, found)
                                       : connector_plan_source(a, from, found);
    if (source && !option_find(from->options, "format"))
        diagnostics_refuse(found, from->at, "the source must be one that gives lines of text");
    return plan_new(args, source,
                    files ? stand_in_plan_sink(a, files, to, false, found)
                          : connector_plan_sink(a, to, false, found),
                    found);
}

static plan *clean_files_plan(const arguments *args, const document *config, diagnostics *found)
{
    arena *a = args->arena;
    const config_node *root;
    table_def *from =
        file_table(a, "source", args->operand_count > 1 ? args->operands[1] : "-", "cleaner");
    from->cleaner = load(a, config, &root, found);
    from->traces = args->traces;
    if (args->operand_count > 2) from->more_paths = (const char *const *)args->operands + 2;
    const table_source *source = from->cleaner ? connector_plan_source(a, from, found) : NULL;
    clean_output output = {args->output_path, source && source->bounded, args->traces};
    return plan_new(args, source, clean_output_plan(a, table_new(a, "sink"), output), found);
}

exit_status command_clean(const arguments *args)
{
    arena *a = args->arena;
    document config;
    if (!document_load(a, args->operands[0], CONFIG_MAX_BYTES, &config)) return EXIT_REFUSED;
    diagnostics found = {.arena = a};
    plan *p = clean_files_plan(args, &config, &found);
    if (p && (p->settings.checkpoints.folder || p->settings.checkpoints.start_from))
        diagnostics_refuse(&found, NO_PLACE,
                           "'weir clean' takes no checkpoints; give the config a source: and a "
                           "sink:, and use 'weir run'");
    if (!report_diagnostics(&config, &found)) return EXIT_REFUSED;
    plan_optimize(a, p);
    return execute(a, &config, p, NULL, &(bool){false});
}
