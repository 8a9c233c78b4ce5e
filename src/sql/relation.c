/* Builds relations, and carries the traits of columns from one to the next. */
#include "sql/bind_join.h"
#include "sql/bind_rank.h"

/* A query that is nested to the limit has a few nodes at each level. */
#define MAX_PLAN_HEIGHT (4 * SQL_MAX_NESTING)

relation *relation_new(binder *b, node_kind kind, const relation *input, const field *fields,
                       int count, place at)
{
    relation *r = ARENA_NEW(b->arena, relation, 1);
    r->columns = ARENA_NEW(b->arena, relation_column, count);
    r->count = count;
    r->index = arena_copy(b->arena, &(column_index){.arena = b->arena}, sizeof(column_index));
    r->inputs[0] = (relation *)input;
    r->height = input ? input->height + 1 : 1;
    field *named = ARENA_ARRAY(b->arena, field, count);
    for (int i = 0; i < count; i++) {
        r->columns[i] = (relation_column){.name = fields[i].name, .at = at};
        named[i] = fields[i];
        if (!named[i].name) named[i].name = arena_printf(b->arena, "$%d", i);
    }
    r->node = plan_node_new(b->arena, kind, input ? input->node : NULL,
                            type_row(b->arena, named, count), at);
    binder_count_terms(b, count);
    if (r->height > MAX_PLAN_HEIGHT) binder_give_up_on_depth(b);
    return r;
}

relation *relation_extend(binder *b, node_kind kind, const relation *input, const field *added,
                          int added_count, place at)
{
    int count = input->count + added_count;
    field *fields = ARENA_ARRAY(b->arena, field, count);
    for (int i = 0; i < count; i++)
        fields[i] = i < input->count ? input->node->row->fields[i] : added[i - input->count];
    relation *r = relation_new(b, kind, input, fields, count, at);
    for (int i = 0; i < input->count; i++) r->columns[i] = input->columns[i];
    return r;
}

relation *relation_single_row(binder *b, place at)
{
    const expr *zero = expr_literal(b->arena, type_simple(TYPE_INT), (value){.as_wide = 0});
    relation *r = relation_new(b, NODE_VALUES, NULL, &(field){NULL, zero->type}, 1, at);
    r->node->values = (values_node){arena_copy(b->arena, &zero, sizeof zero), 1};
    return r;
}

relation *relation_filter(binder *b, relation *input, const expr *condition, place at)
{
    if (condition) condition = relation_narrow_joins(b, input, condition);
    if (!condition) return input;
    relation *r = relation_extend(b, NODE_FILTER, input, NULL, 0, at);
    r->node->condition = condition;
    relation_bound_rank(b, r);
    return r;
}

relation_column relation_derive_column(const relation *input, output_column output)
{
    const expr *e = output.value;
    relation_column derived = {.failed = !e};
    if (e && e->kind == EXPR_COLUMN) derived = input->columns[e->column];
    if (e && expr_calls(e, "PROCTIME")) derived.time = TIME_PROCESSING;
    derived.name = output.name;
    derived.table = NULL;
    derived.is_merged = false;
    derived.at = output.at;
    return derived;
}

relation *relation_project(binder *b, const relation *input, const output_column *outputs,
                           int count)
{
    const expr **projection = ARENA_ARRAY(b->arena, const expr *, count);
    field *fields = ARENA_ARRAY(b->arena, field, count);
    for (int i = 0; i < count; i++) {
        projection[i] = outputs[i].value;
        if (!projection[i])
            projection[i] = expr_literal(b->arena, type_simple(TYPE_NULL), NULL_VALUE);
        fields[i] = (field){outputs[i].name, projection[i]->type};
    }
    relation *r = relation_new(b, NODE_PROJECT, input, fields, count,
                               count ? outputs[0].at : input->node->at);
    r->node->projection = projection;
    for (int i = 0; i < count; i++) r->columns[i] = relation_derive_column(input, outputs[i]);
    return r;
}

const expr *relation_reference(binder *b, const relation *r, int column)
{
    if (column == NO_COLUMN || r->columns[column].failed) return NULL;
    return expr_column(b->arena, column, relation_type(r, column));
}

bool relation_has_failed(const relation *r)
{
    for (int i = 0; i < r->count; i++)
        if (r->columns[i].failed) return true;
    return false;
}

output_column *relation_outputs(binder *b, const relation *r, int count, int spare)
{
    output_column *outputs = ARENA_NEW(b->arena, output_column, count + spare);
    for (int i = 0; i < count; i++)
        outputs[i] =
            (output_column){relation_reference(b, r, i), r->columns[i].name, r->columns[i].at};
    return outputs;
}

void relation_name_like(relation *r, const relation *like)
{
    for (int i = 0; i < like->count; i++) {
        relation_column *c = &r->columns[i];
        c->name = like->columns[i].name;
        c->table = like->columns[i].table;
        c->space = like->columns[i].space;
        c->is_merged = like->columns[i].is_merged;
    }
    relation_forget_names(r);
}

bool relation_rename(binder *b, relation *r, int first, ast_names names)
{
    if (!names.count) return true;
    if (names.count != r->count - first) {
        binder_refuse(b, names.items[0].at,
                      "the number of names, %d, is not the number of columns, %d", names.count,
                      r->count - first);
        return false;
    }
    field *fields = arena_copy(b->arena, r->node->row->fields, sizeof(field) * (size_t)r->count);
    for (int i = 0; i < names.count; i++)
        fields[first + i].name = r->columns[first + i].name = names.items[i].text;
    r->node->row = type_row(b->arena, fields, r->count);
    relation_forget_names(r);
    return true;
}

/* The window whose `part` the expression is, or NULL. */
static const window_spec *window_of(const relation *input, const expr *e, int part)
{
    if (e->kind != EXPR_COLUMN) return NULL;
    const relation_column *source = &input->columns[e->column];
    return source->window_part == part ? source->window : NULL;
}

static window_spec attach(const window_spec *window, const expr *end, const window_spec **origin)
{
    *origin = window;
    if (!window) return (window_spec){.kind = WINDOW_NONE};
    return (window_spec){WINDOW_ATTACHED, end, window->is_processing_time, .zone = window->zone};
}

window_spec relation_attached_window(const relation *input, const expr *const *keys, int count,
                                     const window_spec **origin)
{
    for (int end = 0; end < count; end++) {
        const window_spec *window = window_of(input, keys[end], WINDOW_END);
        for (int start = 0; window && start < count; start++)
            if (window_of(input, keys[start], WINDOW_START) == window)
                return attach(window, keys[end], origin);
    }
    return attach(NULL, NULL, origin);
}

window_spec relation_closed_window(const relation *input, const expr *const *keys, int count,
                                   const window_spec **origin)
{
    for (int end = 0; end < count; end++) {
        const window_spec *window = window_of(input, keys[end], WINDOW_END);
        if (window && input->columns[keys[end]->column].is_closed)
            return attach(window, keys[end], origin);
    }
    return attach(NULL, NULL, origin);
}

void relation_keep_only_window(relation *r, const window_spec *origin)
{
    for (relation_column *c = r->columns; c < r->columns + r->count; c++) {
        c->is_closed = origin && c->window == origin;
        if (c->is_closed) continue;
        c->window = NULL;
        c->time = TIME_PLAIN;
    }
}
