/* Where a statement's rows go: into a table, or to the user. */
#include "connectors/stand_in.h"
#include "sql/bind_changes.h"

static plan_node *make_sink(binder *b, const relation *input, const table_def *def,
                            const table_sink *planned, place at)
{
    plan_node *node = plan_node_new(b->arena, NODE_SINK, input->node, def->row, at);
    node->sink = (sink_node){def, planned};
    return node;
}

/* ---- A bare SELECT ---- */

plan_node *bind_result(binder *b, const relation *query, place at)
{
    /* The names become JSON keys, so a second `a` is `a0`, as in Flink. */
    field *fields = ARENA_ARRAY(b->arena, field, query->count);
    name_index taken = {0};
    int *next_suffixes = ARENA_NEW(b->arena, int, query->count);
    for (int i = 0; i < query->count; i++) {
        const char *wanted = query->columns[i].name, *name = wanted;
        int first = name_index_find(&taken, str_of(wanted));
        while (name_index_find(&taken, str_of(name)) != NO_NAME)
            name = arena_printf(b->arena, "%s%d", wanted, next_suffixes[first]++);
        name_index_add(b->arena, &taken, str_of(name));
        fields[i] = (field){name, relation_type(query, i)};
    }
    table_def *def = ARENA_NEW(b->arena, table_def, 1);
    *def = (table_def){"result", at, type_row(b->arena, fields, query->count),
                       .local_zone = b->env.local_zone};
    return make_sink(b, query, def, connector_plan_result(b->arena, def, query->node->updating),
                     at);
}

/* ---- INSERT ---- */

static void refuse_listed_column(binder *b, const ast_table *table, const table_def *def,
                                 ast_name name)
{
    int index = table_find_column(table, name.text);
    if (index >= 0) {
        binder_refuse(b, name.at, "'%s' is %s, so it cannot be written", name.text,
                      table->columns[index].computed ? "computed" : "VIRTUAL");
        return;
    }
    suggestion nearest = {.wanted = name.text};
    for (int i = 0; i < def->row->field_count; i++)
        suggestion_offer(&nearest, def->row->fields[i].name);
    binder_refuse_name(b, name.at, &nearest, "unknown column '%s' in '%s'", name.text, def->name);
}

static const expr *bind_constant(binder *b, const ast_expr *given, const field *target)
{
    scope nothing = scope_of(relation_new(b, NODE_VALUES, NULL, NULL, 0, given->at), "a PARTITION");
    const expr *e = bind_expr(b, &nothing, given);
    weir_error err;
    if (!e) return NULL;
    if (expr_cast(&b->env, e, target->type, CAST_EXPLICIT, &e, &err) == WEIR_OK &&
        e->kind == EXPR_LITERAL)
        return e;
    return binder_refuse(b, given->at, "the partition column '%s' needs a constant %s",
                         target->name, type_name(b->arena, target->type));
}

/* For each physical column, the value that PARTITION gives it, or NULL. NULL if refused. */
static const expr **bind_partition(binder *b, const ast_statement *s, table_def *def)
{
    int width = def->row->field_count;
    const expr **fixed = ARENA_NEW(b->arena, const expr *, width);
    column *row = ARENA_NEW(b->arena, column, width);
    for (int i = 0; i < s->partition_keys.count; i++) {
        ast_name key = s->partition_keys.items[i];
        int index = find_field(b, def->row, key.text);
        if (index == NO_COLUMN || table_partition_key(def, index) < 0)
            return binder_refuse(b, key.at, "'%s' is not partitioned by '%s'", def->name, key.text);
        if (fixed[index]) return binder_refuse(b, key.at, "'%s' is listed twice", key.text);
        fixed[index] = bind_constant(b, s->partition_values.items[i], &def->row->fields[index]);
        if (!fixed[index]) return NULL;
        row[index] = column_repeat(b->arena, fixed[index]->type, fixed[index]->literal, 1);
    }
    if (s->partition_keys.count == def->partition_count) def->fixed_partition = row;
    return fixed;
}

/* For each physical column, the query's column that feeds it, or NO_COLUMN. NULL if refused. */
static int *match_columns(binder *b, const ast_table *table, const table_def *def, ast_names listed,
                          const expr *const *fixed)
{
    int width = def->row->field_count;
    int *feeds = ARENA_ARRAY(b->arena, int, width);
    for (int i = 0, stored = 0, next = 0; i < table->column_count; i++) {
        int target = table_place_of_column(def, &table->columns[i], &stored);
        if (target != NO_COLUMN) feeds[target] = listed.count || fixed[target] ? NO_COLUMN : next++;
    }
    bool is_whole = true;
    for (int i = 0; i < listed.count; i++) {
        ast_name name = listed.items[i];
        int target = find_field(b, def->row, name.text);
        is_whole = is_whole && target != NO_COLUMN && feeds[target] == NO_COLUMN && !fixed[target];
        if (target == NO_COLUMN)
            refuse_listed_column(b, table, def, name);
        else if (feeds[target] != NO_COLUMN || fixed[target])
            binder_refuse(b, name.at, "'%s' is listed twice", name.text);
        else
            feeds[target] = i;
    }
    return is_whole ? feeds : NULL;
}

static const expr *assign(binder *b, const ast_column *target, bool needs_value, const expr *given,
                          place at)
{
    if (!given || !target->type) return NULL;
    const char *name = target->name.text;
    if (needs_value && given->type->kind == TYPE_NULL)
        return binder_refuse(b, at, "the column '%s' is NOT NULL, so it needs a value", name);
    weir_error err;
    const expr *args[2];
    /* Nothing is lost by it, but it may be a sign of columns in the wrong order. */
    bool spells_integer =
        type_is_integer(given->type) && type_equal(target->type, type_simple(TYPE_STRING));
    if (spells_integer)
        diagnostics_warn(
            b->found, at,
            "this integer is written as text to the column '%s'; CAST it if that is meant", name);
    cast_mode mode = spells_integer ? CAST_EXPLICIT : CAST_ASSIGN;
    if (expr_cast(&b->env, given, target->type, mode, &args[0], &err) != WEIR_OK)
        return binder_refuse(b, at, "for the column '%s': %s", name, err.message);
    if (!needs_value) return args[0];
    args[1] = expr_literal(b->arena, type_simple(TYPE_STRING), (value){.as_text = str_of(name)});
    const expr *checked;
    if (expr_call(&b->env, "$NOT_NULL", args, 2, &checked, &err) != WEIR_OK)
        return binder_report(b, at, &err);
    return checked;
}

static relation *assign_columns(binder *b, const ast_table *table, const table_def *def,
                                const relation *query, const int *feeds, const expr *const *fixed,
                                place at)
{
    const expr *nothing = expr_literal(b->arena, type_simple(TYPE_NULL), NULL_VALUE);
    output_column *outputs = ARENA_ARRAY(b->arena, output_column, def->row->field_count);
    for (int i = 0, stored = 0; i < table->column_count; i++) {
        const ast_column *target = &table->columns[i];
        int index = table_place_of_column(def, target, &stored);
        if (index == NO_COLUMN) continue;
        int feed = feeds[index];
        place value_at = feed == NO_COLUMN ? at : query->columns[feed].at;
        const expr *given = fixed[index]        ? fixed[index]
                            : feed == NO_COLUMN ? nothing
                                                : relation_reference(b, query, feed);
        bool needs_value = target->not_null || def->is_required[index];
        const expr *declared = assign(b, target, needs_value, given, value_at);
        outputs[index] =
            (output_column){bind_cast(b, declared, def->row->fields[index].type, value_at),
                            target->name.text, value_at};
    }
    return relation_project(b, query, outputs, def->row->field_count);
}

/* NULL unless it is a sound table. */
static const catalog_entry *find_target(binder *b, ast_name name)
{
    const catalog_entry *entry = catalog_find(b->catalog, name);
    if (!entry) catalog_refuse_unknown(b->catalog, name, NULL, b->found);
    if (!entry || entry->is_broken) return NULL;
    return entry->table
               ? entry
               : binder_refuse(b, name.at, "'%s' is a view, so it cannot be written", name.text);
}

static const table_sink *plan_sink(binder *b, const table_def *def, bool overwrites)
{
    return b->stand_ins ? stand_in_plan_sink(b->arena, b->stand_ins, def, overwrites, b->found)
                        : connector_plan_sink(b->arena, def, overwrites, b->found);
}

static plan_node *bind_insert(binder *b, const ast_statement *s)
{
    place at = s->sink.name.at;
    const catalog_entry *entry = find_target(b, s->sink.name);
    table_def *def = entry ? bind_sink_def(b, entry, s->sink.options) : NULL;
    const table_sink *planned = def ? plan_sink(b, def, s->overwrites) : NULL;
    const expr **fixed = def ? bind_partition(b, s, def) : NULL;
    const int *feeds = fixed ? match_columns(b, entry->table, def, s->columns, fixed) : NULL;
    const relation *query = bind_query(b, s->query);
    if (!query || !feeds) return NULL;

    int wanted =
        s->columns.count ? s->columns.count : def->row->field_count - s->partition_keys.count;
    if (query->count != wanted)
        return binder_refuse(b, at, "the number of columns is %d in the query, but %d in %s'%s'",
                             query->count, wanted, s->columns.count ? "the list for " : "",
                             def->name);
    relation *rows = assign_columns(b, entry->table, def, query, feeds, fixed, at);
    return make_sink(b, bind_changes_for(b, rows, planned, at), def, planned, at);
}

plan_node *bind_sink(binder *b, const ast_statement *s)
{
    if (s->sink.name.text) return bind_insert(b, s);
    const relation *query = bind_query(b, s->query);
    return query ? bind_result(b, query, s->at) : NULL;
}
