/* Shorthands for expressions and projections. */
#include "sql/build.h"

const expr *build_call(binder *b, place at, const char *function, const expr *const *args,
                       int count)
{
    for (int i = 0; i < count; i++)
        if (!args[i]) return NULL;
    const expr *result;
    weir_error err;
    if (expr_call(&b->env, function, args, count, &result, &err) != WEIR_OK)
        return binder_report(b, at, &err);
    return result;
}

const expr *build_boolean(binder *b, bool truth)
{
    return expr_literal(b->arena, type_simple(TYPE_BOOLEAN), (value){.as_int = truth});
}

const expr *build_bigint(binder *b, int64_t number)
{
    return expr_literal(b->arena, type_simple(TYPE_BIGINT), (value){.as_int = number});
}

const expr *build_null(binder *b, const type *t)
{
    return expr_literal(b->arena, t, NULL_VALUE);
}

const expr *build_column(binder *b, const relation *r, int column)
{
    return expr_column(b->arena, column, relation_type(r, column));
}

const expr *build_when(binder *b, place at, const expr *condition, const expr *then)
{
    return then ? BUILD(b, at, "CASE", condition, then, build_null(b, then->type)) : NULL;
}

const expr *build_same(binder *b, place at, const expr *x, const expr *y)
{
    return BUILD(b, at, "NOT", BUILD(b, at, "IS DISTINCT FROM", x, y));
}

const expr *build_canonical(binder *b, place at, const expr *e)
{
    if (!e || e->type->storage != STORAGE_FLOAT) return e;
    return BUILD(b, at, "+", e, expr_literal(b->arena, e->type, (value){.as_float = 0}));
}

void build_aggregate_call(binder *b, aggregate_node *node, const char *function,
                          const expr *argument, const expr *filter)
{
    aggregate_call call;
    weir_error err;
    weir_status status =
        aggregate_call_init(&b->env, function, &argument, argument != NULL, false, &call, &err);
    assert(status == WEIR_OK);
    (void)status;
    call.filter = filter;
    ARENA_PUSH(b->arena, node->calls, node->call_count, call);
}

void build_add_columns(binder *b, expr_list *list, const relation *r, int first, int end)
{
    for (int i = first; i < end; i++) expr_list_add(b->arena, list, build_column(b, r, i));
}

relation *build_project(binder *b, const relation *input, expr_list values)
{
    output_column *outputs = ARENA_ARRAY(b->arena, output_column, values.count);
    for (int i = 0; i < values.count; i++) {
        const expr *e = values.items[i];
        bool is_column = e && e->kind == EXPR_COLUMN;
        outputs[i] = (output_column){e, is_column ? input->node->row->fields[e->column].name : NULL,
                                     input->node->at};
    }
    relation *r = relation_project(b, input, outputs, values.count);
    for (int i = 0; i < r->count; i++) r->columns[i].name = NULL;
    return r;
}

relation *build_extended(binder *b, const relation *input, const expr *const *added, int count)
{
    expr_list values = {0};
    build_add_columns(b, &values, input, 0, input->count);
    for (int i = 0; i < count; i++) expr_list_add(b->arena, &values, added[i]);
    relation *r = build_project(b, input, values);
    for (int i = 0; i < input->count; i++) r->columns[i] = input->columns[i];
    return r;
}
