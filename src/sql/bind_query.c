/* Queries other than SELECT: VALUES, WITH and views. */
#include "sql/bind_group.h"
#include "sql/bind_subquery.h"

/* ---- VALUES ---- */

/* Gives the cells of one column their common type, which it returns; NULL if any has failed. */
static const type *unify_cells(binder *b, ast_exprs rows, const expr **cells, int column)
{
    int width = rows.items[0]->args.count;
    const type *common = NULL;
    for (int row = 0; row < rows.count; row++) {
        const expr *cell = cells[row * width + column];
        place at = rows.items[row]->args.items[column]->at;
        if (!cell || !binder_widen(b, &common, cell->type, at, "VALUES")) return NULL;
    }
    for (int row = 0; row < rows.count; row++) {
        const expr **cell = &cells[row * width + column];
        *cell = bind_cast(b, *cell, common, rows.items[row]->args.items[column]->at);
        if (!*cell) return NULL;
    }
    return common;
}

/* Rows that hold subqueries are a UNION ALL of a SELECT for each. */
static relation *select_each_row(binder *b, ast_exprs rows, place at)
{
    relation **selected = ARENA_ARRAY(b->arena, relation *, rows.count);
    for (int row = 0; row < rows.count; row++) {
        ast_exprs cells = rows.items[row]->args;
        ast_select select = {.limit = INT64_MAX};
        for (int i = 0; i < cells.count; i++)
            ARENA_PUSH(b->arena, select.items.items, select.items.count,
                       (ast_item){cells.items[i], arena_printf(b->arena, "EXPR$%d", i)});
        selected[row] = bind_select(b, &select, rows.items[row]->at);
        if (!selected[row]) return NULL;
    }
    return rows.count == 1 ? selected[0] : relation_union(b, selected, rows.count, at);
}

static relation *bind_values(binder *b, ast_exprs rows, place at)
{
    int width = rows.items[0]->args.count;
    if (!width) return binder_refuse(b, rows.items[0]->at, "a row needs at least one value");
    for (int row = 1; row < rows.count; row++)
        if (rows.items[row]->args.count != width)
            return binder_refuse(b, rows.items[row]->at,
                                 "the length of this row is %d, but that of the first is %d",
                                 rows.items[row]->args.count, width);

    for (int row = 0; row < rows.count; row++)
        if (has_subquery(rows.items[row])) return select_each_row(b, rows, at);

    scope s = query_scope_of(relation_single_row(b, at), "VALUES");
    const expr **cells = ARENA_ARRAY(b->arena, const expr *, rows.count *width);
    for (int i = 0; i < rows.count * width; i++)
        cells[i] = bind_expr(b, &s, rows.items[i / width]->args.items[i % width]);
    field *fields = ARENA_ARRAY(b->arena, field, width);
    bool is_whole = true;
    for (int i = 0; i < width; i++) {
        fields[i] = (field){arena_printf(b->arena, "EXPR$%d", i), unify_cells(b, rows, cells, i)};
        is_whole = is_whole && fields[i].type;
    }
    if (!is_whole) return NULL;
    relation *r = relation_new(b, NODE_VALUES, NULL, fields, width, at);
    r->node->values = (values_node){cells, rows.count};
    for (int i = 0; i < width; i++) r->columns[i].at = rows.items[0]->args.items[i]->at;
    return r;
}

/* ---- Named queries ---- */

relation *bind_view(binder *b, const ast_view *view, const local_views *outer)
{
    const local_views *in_sight = b->local_views;
    b->local_views = outer;
    relation *r = bind_query(b, view->query);
    b->local_views = in_sight;
    return r && relation_rename(b, r, 0, view->columns) ? r : NULL;
}

static relation *bind_with(binder *b, const ast_with *with)
{
    local_views added = {with, with->view_count, b->local_views, b->correlation};
    b->local_views = &added;
    relation *r = bind_query(b, with->body);
    b->local_views = added.outer;
    return r;
}

relation *bind_query(binder *b, const ast_query *query)
{
    const ast_query *body = query;
    while (body->kind == QUERY_WITH) body = body->with.body;
    if (!b->depth && body->kind == QUERY_SELECT) b->outermost_select = &body->select;
    if (!binder_descend(b)) return NULL;
    relation *r = NULL;
    switch (query->kind) {
    case QUERY_SELECT: r = bind_select(b, &query->select, query->at); break;
    case QUERY_VALUES: r = bind_values(b, query->rows, query->at); break;
    case QUERY_SET: r = bind_set_operation(b, &query->set, query->at); break;
    case QUERY_WITH: r = bind_with(b, &query->with); break;
    case QUERY_FOREIGN: r = query->foreign.bind(b, query->foreign.context); break;
    }
    b->depth--;
    return b->gave_up ? NULL : r;
}
