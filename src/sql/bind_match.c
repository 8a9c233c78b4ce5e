/* MATCH_RECOGNIZE becomes a NODE_MATCH, and a projection that works out the measures. */
#include "expr/condition.h"
#include "sql/bind_readings.h"
#include "sql/bind_window.h"
#include "sql/match.h"

/* ---- PARTITION BY and ORDER BY ---- */

static const expr *bind_key(binder *b, relation *input, const char *clause, const ast_expr *given)
{
    scope s = scope_of(input, clause);
    const expr *key = bind_expr(b, &s, given);
    if (!key || key->kind == EXPR_COLUMN) return key;
    return binder_refuse(b, given->at, "a pattern's %s takes columns; compute this in a subquery",
                         clause);
}

static bool bind_time(binder *b, const relation *input, const ast_order *first, const expr *key,
                      match_node *node)
{
    place at = first->key->at;
    time_attribute attribute = input->columns[key->column].time;
    if (b->streaming && (attribute == TIME_PLAIN || first->descending))
        return binder_refuse(b, at,
                             "in streaming mode a pattern's ORDER BY begins with a time attribute, "
                             "ascending: a column that has a WATERMARK, or PROCTIME()");
    if (first->descending) return true;
    node->is_processing_time = attribute == TIME_PROCESSING;
    if (key->type->kind == TYPE_DATE) key = bind_cast(b, key, type_temporal(TYPE_TIMESTAMP, 3), at);
    if (key && type_is_timestamp(key->type)) node->time = bind_milliseconds(b, key, at);
    return true;
}

static bool bind_order(binder *b, relation *input, ast_orders given, match_node *node)
{
    bool is_whole = true;
    for (const ast_order *by = given.items; by < given.items + given.count; by++) {
        const expr *key = bind_key(b, input, "ORDER BY", by->key);
        if (key && !type_has_order(key->type))
            key = binder_refuse(b, by->key->at, "%s has no order", type_name(b->arena, key->type));
        is_whole &= key && (by > given.items || bind_time(b, input, by, key, node));
        bool is_all_in_time =
            key && by == given.items && node->time && key->type->storage == STORAGE_INT;
        if (!key || is_all_in_time || node->is_processing_time) continue;
        sort_key added = {key->column, by->descending, by->nulls_first};
        ARENA_PUSH(b->arena, node->order, node->order_count, added);
    }
    return is_whole;
}

/* ---- PATTERN ---- */

static bool bind_steps(binder *b, const ast_match *given, match_node *node)
{
    pattern *p = &node->pattern;
    bool needs_a_row = false;
    for (const ast_step *s = given->steps; s < given->steps + given->step_count; s++) {
        if (find_variable(node, s->variable.text) == ANY_VARIABLE) {
            if (node->variable_count == PATTERN_MAX_CONDITIONS)
                return binder_refuse(b, s->variable.at, "a pattern has at most %d variables",
                                     PATTERN_MAX_CONDITIONS);
            ARENA_PUSH(b->arena, node->variables, node->variable_count,
                       (match_variable){.name = s->variable.text});
        }
        pattern_step step = s->step;
        step.label = step.condition = find_variable(node, s->variable.text);
        ARENA_PUSH(b->arena, p->steps, p->step_count, step);
        needs_a_row |= !step.is_optional;
    }
    if (!needs_a_row)
        binder_refuse(b, given->pattern_at,
                      "this pattern can match no rows at all; use '+' in place of a '*' or '?'");
    return true;
}

static int bind_variable(binder *b, const match_node *node, ast_name name)
{
    int variable = find_variable(node, name.text);
    if (variable == ANY_VARIABLE)
        binder_refuse(b, name.at, "'%s' is not a variable of the pattern", name.text);
    return variable;
}

static bool skips_to_own_start(const pattern *p)
{
    if (p->steps[0].label != p->skip_label || p->steps[0].is_optional) return false;
    bool takes_more = p->steps[0].most > 1;
    for (int i = 1; i < p->step_count; i++) takes_more |= p->steps[i].label == p->skip_label;
    return p->skip == SKIP_TO_FIRST || !takes_more;
}

static void bind_skip(binder *b, const ast_match *given, match_node *node)
{
    pattern *p = &node->pattern;
    p->skip = given->skip;
    if (!given->skip_variable.text) return;
    p->strict_skip_name = given->skip_variable.text;
    p->skip_label = bind_variable(b, node, given->skip_variable);
    if (skips_to_own_start(p))
        binder_refuse(b, given->skip_variable.at,
                      "that is the first row of the match, which would be found for ever; use SKIP "
                      "TO NEXT ROW");
}

static void bind_within(binder *b, relation *input, const ast_expr *given, match_node *node)
{
    scope s = scope_of(input, "WITHIN");
    bind_duration(b, &s, given, "WITHIN", 1, &node->pattern.within_ms);
    if (!node->time)
        binder_refuse(b, given->at, "WITHIN needs a timestamp, ascending, first in ORDER BY");
}

/* ---- DEFINE ---- */

static field *fields_of(binder *b, readings list, int first)
{
    field *fields = ARENA_ARRAY(b->arena, field, first + list.count);
    for (int i = 0; i < list.count; i++) fields[first + i] = (field){NULL, list.items[i].type};
    return fields;
}

static bool is_current_row(const reading *r, int variable)
{
    return r->kind == READ_LAST && !r->offset && !r->lag &&
           (r->variable == ANY_VARIABLE || r->variable == variable);
}

static bool reads_only_current_row(const expr *e, readings list, int variable)
{
    if (e->kind == EXPR_COLUMN) return is_current_row(&list.items[e->column], variable);
    for (int i = 0; i < e->arg_count; i++)
        if (!reads_only_current_row(e->args[i], list, variable)) return false;
    return true;
}

static void split_condition(binder *b, const expr *e, int variable, match_variable *v)
{
    expr_list parts = {0}, on_row = {0}, others = {0};
    expr_list_add_operands(b->arena, &parts, "AND", e);
    for (const expr **part = parts.items; part < parts.items + parts.count; part++) {
        expr_list *into = reads_only_current_row(*part, v->readings, variable) ? &on_row : &others;
        expr_list_add(b->arena, into, *part);
    }
    v->filter = condition_join(b->arena, "AND", on_row);
    v->condition = condition_join(b->arena, "AND", others);
}

/* Has the filter read the input, and drops the readings that only it had. */
static void settle_readings(binder *b, match_variable *v)
{
    readings all = v->readings;
    const expr **columns = ARENA_ARRAY(b->arena, const expr *, all.count);
    for (int i = 0; i < all.count; i++) columns[i] = all.items[i].column;
    if (v->filter) v->filter = expr_substitute(b->arena, v->filter, columns);

    bool *used = ARENA_NEW(b->arena, bool, all.count);
    if (v->condition) expr_mark_columns(v->condition, used);
    v->readings.count = 0;
    for (int i = 0; i < all.count; i++) {
        if (!used[i]) continue;
        columns[i] = expr_column(b->arena, v->readings.count, all.items[i].type);
        v->readings.items[v->readings.count++] = all.items[i];
    }
    if (v->condition) v->condition = expr_substitute(b->arena, v->condition, columns);
}

static void bind_definition(binder *b, relation *input, const ast_definition *given,
                            match_node *node)
{
    int variable = bind_variable(b, node, given->name);
    if (variable == ANY_VARIABLE) return;
    match_variable *v = &node->variables[variable];
    if (v->filter || v->condition)
        binder_refuse(b, given->name.at, "'%s' is defined twice; join the conditions with AND",
                      v->name);
    reading_scope reads = {input, node, "DEFINE", .own_variable = variable};
    const ast_expr *rest = extract_readings(b, &reads, given->value);
    relation *row = relation_new(b, NODE_VALUES, NULL, fields_of(b, reads.found, 0),
                                 reads.found.count, given->name.at);
    scope s = scope_of(row, "DEFINE");
    const expr *condition = bind_condition(b, &s, "DEFINE", rest);
    if (!condition) return;
    *v = (match_variable){v->name, .readings = reads.found};
    split_condition(b, condition, variable, v);
    settle_readings(b, v);
}

/* ---- MEASURES ---- */

static relation *add_node(binder *b, const relation *input, match_node *node, place at)
{
    int first = node->partition_count;
    field *fields = fields_of(b, node->measured, first);
    for (int i = 0; i < first; i++) {
        const expr *key = node->partition[i];
        fields[i] = (field){input->columns[key->column].name, key->type};
    }
    relation *r = relation_new(b, NODE_MATCH, input, fields, first + node->measured.count, at);
    r->node->match = node;
    r->node->updating = false;
    for (int i = 0; i < node->measured.count; i++)
        if (node->measured.items[i].kind == READ_TIME) r->columns[first + i].time = TIME_EVENT;
    return r;
}

static relation *bind_measures(binder *b, relation *input, ast_definitions given, match_node *node,
                               place at)
{
    int first = node->partition_count;
    if (!first && !given.count)
        return binder_refuse(b, at, "a match would have no columns; add MEASURES");
    reading_scope reads = {input, node, "MEASURES", ANY_VARIABLE, .first_column = first};
    const ast_expr **rests = ARENA_ARRAY(b->arena, const ast_expr *, given.count);
    for (int i = 0; i < given.count; i++)
        rests[i] = extract_readings(b, &reads, given.items[i].value);
    node->measured = reads.found;

    relation *matches = add_node(b, input, node, at);
    output_column *outputs = relation_outputs(b, matches, first, given.count);
    scope s = scope_of(matches, "MEASURES");
    name_index taken = {0};
    for (int i = 0; i < first; i++) name_index_add(b->arena, &taken, str_of(outputs[i].name));
    for (int i = 0; i < given.count; i++) {
        ast_name name = given.items[i].name;
        if (name_index_find(&taken, str_of(name.text)) != NO_NAME)
            return binder_refuse(b, name.at, "a match already has a column '%s'; rename this",
                                 name.text);
        name_index_add(b->arena, &taken, str_of(name.text));
        outputs[first + i] = (output_column){bind_expr(b, &s, rests[i]), name.text, name.at};
    }
    return relation_project(b, matches, outputs, first + given.count);
}

relation *bind_match(binder *b, const ast_match *match, place at)
{
    relation *input = bind_from(b, match->input);
    if (!input) return NULL;
    if (input->node->updating)
        binder_refuse(b, at,
                      "a pattern cannot read rows that are updated later; group by a window "
                      "in its input, %s",
                      binder_batch_advice(b));
    match_node *node = ARENA_NEW(b->arena, match_node, 1);
    bool is_whole = true;
    for (int i = 0; i < match->partition.count; i++) {
        const expr *key = bind_key(b, input, "PARTITION BY", match->partition.items[i]);
        is_whole &= key != NULL;
        ARENA_PUSH(b->arena, node->partition, node->partition_count, key);
    }
    is_whole &= bind_order(b, input, match->order, node);
    if (!bind_steps(b, match, node) || !is_whole) return NULL;
    bind_skip(b, match, node);
    if (match->within) bind_within(b, input, match->within, node);
    for (int i = 0; i < match->defined.count; i++)
        bind_definition(b, input, &match->defined.items[i], node);
    return bind_measures(b, input, match->measures, node, at);
}
