/* Reading a table: its source, its computed columns and its watermark. */
#include "base/variables.h"
#include "connectors/stand_in.h"
#include "sql/bind_changes.h"

static const char *why_not_stored(const ast_column *c)
{
    return c->computed ? "computed" : "METADATA";
}

static void bind_partition_keys(binder *b, const ast_table *table, table_def *def)
{
    int *columns = ARENA_ARRAY(b->arena, int, table->partition_keys.count);
    def->partition_columns = columns;
    for (int i = 0; i < table->partition_keys.count; i++) {
        ast_name key = table->partition_keys.items[i];
        int declared = table_find_column(table, key.text),
            index = find_field(b, def->row, key.text);
        if (declared < 0)
            binder_refuse(b, key.at, "unknown column '%s' in '%s'", key.text, def->name);
        else if (!column_is_stored(&table->columns[declared]))
            binder_refuse(b, key.at, "'%s' is %s, so it cannot be in PARTITIONED BY", key.text,
                          why_not_stored(&table->columns[declared]));
        else if (table_partition_key(def, index) >= 0)
            binder_refuse(b, key.at, "'%s' is listed twice", key.text);
        else
            columns[def->partition_count++] = index;
    }
}

/* `check_table` reports the names that are no stored column. */
static void bind_primary_key(binder *b, const ast_table *table, table_def *def)
{
    int *columns = ARENA_ARRAY(b->arena, int, table->primary_key.count);
    def->primary_key = columns;
    for (int i = 0; i < table->primary_key.count; i++) {
        int index = find_field(b, def->row, table->primary_key.items[i].text);
        if (index != NO_COLUMN) columns[def->primary_key_count++] = index;
    }
}

static void note_required(binder *b, const ast_table *table, table_def *def)
{
    bool *is_required = ARENA_NEW(b->arena, bool, def->row->field_count);
    for (int i = 0, stored = 0; i < table->column_count; i++)
        if (column_is_stored(&table->columns[i]))
            is_required[stored++] = table->columns[i].not_null;
    for (int i = 0; i < def->primary_key_count; i++) is_required[def->primary_key[i]] = true;
    def->is_required = is_required;
}

static table_def *bind_def(binder *b, const catalog_entry *entry, option_list hints,
                           bool is_written)
{
    const ast_table *table = entry->table;
    field *fields = NULL;
    int count = 0;
    for (int i = 0; i < table->column_count; i++) {
        const ast_column *c = &table->columns[i];
        if (!column_is_stored(c)) continue;
        ARENA_PUSH(b->arena, fields, count,
                   (field){c->name.text, c->type ? c->type : type_simple(TYPE_STRING)});
    }
    binder_count_terms(b, table->options.count);
    table_def def = {catalog_show_name(b->arena, entry->view.name), entry->view.name.at,
                     type_row(b->arena, fields, count),
                     options_merge(b->arena, table->options, hints),
                     .local_zone = b->env.local_zone};
    diagnostics unheard = {.arena = b->arena}; /* a test needs no secrets */
    def.lacks_variables =
        !b->only_checks && !variables_expand_all(def.options, b->stand_ins ? &unheard : b->found);
    bind_primary_key(b, table, &def);
    bind_partition_keys(b, table, &def);
    bind_metadata(b, table, is_written, &def);
    note_required(b, table, &def);
    table_def *kept = arena_copy(b->arena, &def, sizeof def);
    if (!is_written) ARENA_PUSH(b->arena, b->read_tables, b->read_table_count, kept);
    return kept;
}

table_def *bind_sink_def(binder *b, const catalog_entry *entry, option_list hints)
{
    return bind_def(b, entry, hints, true);
}

int table_place_of_column(const table_def *def, const ast_column *c, int *stored)
{
    if (column_is_stored(c)) return (*stored)++;
    for (int i = def->row->field_count - def->metadata_count; i < def->row->field_count; i++)
        if (strcmp(def->row->fields[i].name, c->name.text) == 0) return i;
    return NO_COLUMN;
}

/* What computed columns can refer to: a projection of the physical columns that gives each its
 * declared type. Its nodes are not part of any plan. */
static relation *declared_columns(binder *b, const ast_table *table, const table_def *def)
{
    relation *physical =
        relation_new(b, NODE_SCAN, NULL, def->row->fields, def->row->field_count, def->at);
    output_column *outputs = relation_outputs(b, physical, physical->count, 0);
    for (int i = 0, stored = 0; i < table->column_count; i++) {
        const ast_column *c = &table->columns[i];
        int index = table_place_of_column(def, c, &stored);
        if (index == NO_COLUMN) continue;
        outputs[index].value =
            c->type ? bind_cast(b, outputs[index].value, c->type, c->name.at) : NULL;
    }
    return relation_project(b, physical, outputs, physical->count);
}

static relation *bind_columns(binder *b, const ast_table *table, const table_def *def, place at)
{
    relation *declared = declared_columns(b, table, def);
    scope s = scope_of(declared, "a computed column");
    output_column *outputs = ARENA_ARRAY(b->arena, output_column, table->column_count);
    for (int i = 0, stored = 0; i < table->column_count; i++) {
        const ast_column *c = &table->columns[i];
        int index = table_place_of_column(def, c, &stored);
        const expr *e =
            c->computed ? bind_expr(b, &s, c->computed) : relation_reference(b, declared, index);
        outputs[i] = (output_column){e, c->name.text, at};
    }
    /* A scan is a projection of the physical columns, with no input. */
    relation *r = relation_project(b, declared, outputs, table->column_count);
    const expr **columns = r->node->projection;
    for (int i = 0; def->metadata_count && i < table->column_count; i++)
        if (outputs[i].value)
            columns[i] = expr_substitute(b->arena, columns[i], declared->node->projection);
    r->node = plan_node_new(b->arena, NODE_SCAN, NULL, r->node->row, at);
    r->node->scan = (scan_node){.table = def, .columns = columns};
    return r;
}

/* An expression over the table's columns, as milliseconds from its physical columns. */
static const expr *bind_time(binder *b, relation *scan, const ast_expr *e, const char *what)
{
    scope s = scope_of(scan, "a WATERMARK");
    const expr *time = bind_expr(b, &s, e);
    if (!time) return NULL;
    if (!type_is_timestamp(time->type))
        return binder_refuse(b, e->at, "%s must be a TIMESTAMP or TIMESTAMP_LTZ, not %s%s", what,
                             type_name(b->arena, time->type),
                             type_is_integer(time->type) ? "; compute one with TO_TIMESTAMP_LTZ"
                                                         : "");
    return bind_milliseconds(b, expr_substitute(b->arena, time, scan->node->scan.columns), e->at);
}

static void bind_watermark(binder *b, relation *scan, const ast_table *table)
{
    ast_expr name = {.kind = AST_NAME, .at = table->event_time.at, .name = table->event_time.text};
    int index = find_column(scan, &name);
    const expr *event_time = bind_time(b, scan, &name, "the column of a WATERMARK");
    if (index == NO_COLUMN) {
        /* Any timestamp may be the one that was meant, so none is faulted for lack of a watermark.
         */
        for (int i = 0; i < scan->count; i++) scan->columns[i].time = TIME_EVENT;
        return;
    }
    relation_column *c = &scan->columns[index];
    if (c->time == TIME_PROCESSING)
        binder_refuse(b, name.at, "'%s' is processing time, which takes no WATERMARK", name.name);
    c->time = TIME_EVENT;
    c->failed = !event_time;
    const expr *watermark = bind_time(b, scan, table->watermark, "a WATERMARK");
    if (!b->streaming) return;
    scan->node->scan.event_time = event_time;
    scan->node->scan.watermark = watermark;
}

static bool same_definition(const table_def *x, const table_def *y)
{
    if (x->at.line != y->at.line || x->at.column != y->at.column || !type_equal(x->row, y->row) ||
        x->options.count != y->options.count || x->local_zone != y->local_zone)
        return false;
    for (int i = 0; i < x->options.count; i++) {
        const option *other = option_find(y->options, x->options.items[i].key);
        if (!other || strcmp(other->value, x->options.items[i].value) != 0) return false;
    }
    return true;
}

bool sources_contend(const table_source *x, const table_source *y)
{
    return strcmp(x->description, y->description) == 0 && !same_definition(x->table, y->table);
}

static void note_source(binder *b, const table_source *planned, bool is_live, ast_name use)
{
    if (is_live && !b->unbounded_table) b->unbounded_table = use.text;
    if (is_live && b->settings->runtime_mode == MODE_BATCH)
        binder_refuse(b, use.at,
                      "'%s' is unbounded, so it cannot be read in batch mode; set "
                      "'execution.runtime-mode' to 'streaming'",
                      use.text);
    if (!planned->single_use) return;
    for (int i = 0; i < b->single_use_count; i++) {
        const table_source *earlier = b->single_use_sources[i];
        if (strcmp(earlier->description, planned->description) != 0) continue;
        if (sources_contend(earlier, planned))
            binder_refuse(b, use.at,
                          "'%s' (%s) can be read only once, but this job reads it through two "
                          "declarations; use one table, with the same OPTIONS",
                          use.text, planned->description);
        return;
    }
    ARENA_PUSH(b->arena, b->single_use_sources, b->single_use_count, planned);
}

/* The job has the mode that the real table would give it. */
static const table_source *plan_source(binder *b, table_def *def, ast_name use)
{
    bool is_live = false;
    const table_source *planned =
        b->stand_ins ? stand_in_plan_source(b->arena, b->stand_ins, def, &is_live, b->found)
                     : connector_plan_source(b->arena, def, b->found);
    if (planned) note_source(b, planned, is_live || !planned->bounded, use);
    return planned;
}

relation *bind_scan(binder *b, const catalog_entry *entry, const ast_table_use *use)
{
    table_def *def = bind_def(b, entry, use->options, false);
    if (def->row->field_count == def->metadata_count)
        return binder_refuse(b, use->name.at, "'%s' has no stored column to read", def->name);
    const table_source *planned = b->only_checks ? NULL : plan_source(b, def, use->name);
    relation *r = bind_columns(b, entry->table, def, use->name.at);
    if (entry->table->watermark) bind_watermark(b, r, entry->table);
    if (b->only_checks) return r;
    r->node->scan.source = planned;
    return bind_changes_of(b, r);
}

void check_table(binder *b, const catalog_entry *entry)
{
    const ast_table *table = entry->table;
    const table_def *def = bind_def(b, entry, (option_list){0}, false);
    relation *r = bind_columns(b, table, def, def->at);
    if (table->watermark) bind_watermark(b, r, table);

    scope s = scope_of(r, "a PRIMARY KEY");
    for (int i = 0; i < table->primary_key.count; i++) {
        ast_name key = table->primary_key.items[i];
        int index = table_find_column(table, key.text);
        if (index < 0)
            bind_name(b, &s, &(ast_expr){.kind = AST_NAME, .at = key.at, .name = key.text});
        if (index >= 0 && !column_is_stored(&table->columns[index]))
            binder_refuse(b, key.at, "'%s' is %s, so it cannot be in the PRIMARY KEY", key.text,
                          why_not_stored(&table->columns[index]));
    }
}
