/* JOIN in the FROM clause, with ON, USING or NATURAL. */
#include "sql/bind_join.h"

#include "sql/bind_as_of.h"
#include "sql/bind_subquery.h"

/* ---- USING and NATURAL ---- */

/* A name that both sides have, and which column it is on each; below 0 if it is not just one. */
typedef struct common_column {
    ast_name name;
    int columns[SIDE_COUNT];
} common_column;

static int find_common_columns(binder *b, const ast_join *join, const relation *both,
                               int left_count, place at, common_column **out)
{
    int count = 0;
    *out = NULL;
    for (int i = 0; i < (join->is_natural ? left_count : join->using.count); i++) {
        ast_name name =
            join->is_natural ? (ast_name){both->columns[i].name, .at = at} : join->using.items[i];
        if (join->is_natural && (!name.text || both->columns[i].is_merged)) continue;
        common_column found = {
            name,
            {find_bare_name(both, (column_range){0, left_count}, name.text),
             find_bare_name(both, (column_range){left_count, both->count}, name.text)}};
        if (!join->is_natural || found.columns[RIGHT] != NO_COLUMN)
            ARENA_PUSH(b->arena, *out, count, found);
    }
    return count;
}

static bool is_found(const common_column *common)
{
    return common->columns[LEFT] >= 0 && common->columns[RIGHT] >= 0;
}

static const expr *call_on_both(binder *b, relation *both, const char *function,
                                const common_column *common)
{
    ast_expr sides[SIDE_COUNT];
    for (int side = LEFT; side < SIDE_COUNT; side++)
        sides[side] = (ast_expr){AST_POSITION, common->name.at, common->name.text,
                                 .position = common->columns[side]};
    const ast_expr *args[] = {&sides[LEFT], &sides[RIGHT]};
    scope s = scope_of(both, "USING");
    return bind_expr(b, &s, &(ast_expr){AST_CALL, common->name.at, function, .args = {args, 2}});
}

static const expr *bind_common_column(binder *b, relation *both, const common_column *common,
                                      bool *is_listed)
{
    for (int side = LEFT; side < SIDE_COUNT; side++)
        if (common->columns[side] < 0)
            return binder_refuse(b, common->name.at, "the %s side of the join has %s column '%s'",
                                 side == LEFT ? "left" : "right",
                                 common->columns[side] == AMBIGUOUS ? "more than one" : "no",
                                 common->name.text);
    if (is_listed[common->columns[LEFT]])
        return binder_refuse(b, common->name.at, "'%s' is listed twice", common->name.text);
    is_listed[common->columns[LEFT]] = true;
    return call_on_both(b, both, "=", common);
}

const expr *bind_join_condition(binder *b, const ast_join *join, relation *both, int left_count,
                                place at)
{
    if (join->is_natural && (join->condition || join->using.count))
        return binder_refuse(b, at, "NATURAL JOIN takes no ON or USING");
    if (join->condition) {
        scope s = query_scope_of(both, "ON");
        return bind_condition(b, &s, "ON", join->condition);
    }
    common_column *common;
    int count = find_common_columns(b, join, both, left_count, at, &common);
    expr_list parts = {0};
    bool *is_listed = ARENA_NEW(b->arena, bool, left_count);
    for (int i = 0; i < count; i++) {
        const expr *equality = bind_common_column(b, both, &common[i], is_listed);
        if (equality) expr_list_add(b->arena, &parts, equality);
    }
    return condition_join(b->arena, "AND", parts);
}

/* A plain column where that is the same as COALESCE, so that a time attribute stays one. */
static const expr *merged_value(binder *b, join_kind kind, relation *joined,
                                const common_column *common)
{
    if (!is_found(common)) return NULL;
    const type *left = relation_type(joined, common->columns[LEFT]);
    const type *right = relation_type(joined, common->columns[RIGHT]);
    const type *both = type_common(b->arena, left, right);
    if (kind == JOIN_FULL) return call_on_both(b, joined, "COALESCE", common);
    const expr *kept = relation_reference(b, joined, common->columns[kind == JOIN_RIGHT]);
    return both ? bind_cast(b, kept, both, common->name.at) : kept;
}

relation *bind_join_columns(binder *b, const ast_join *join, relation *joined, int left_count,
                            place at)
{
    common_column *common;
    int count = find_common_columns(b, join, joined, left_count, at, &common);
    if (!count) return joined;
    output_column *outputs = relation_outputs(b, joined, joined->count, count);
    memmove(outputs + count, outputs, sizeof *outputs * (size_t)joined->count);
    for (int i = 0; i < count; i++)
        outputs[i] = (output_column){merged_value(b, join->kind, joined, &common[i]),
                                     common[i].name.text, common[i].name.at};
    relation *r = relation_project(b, joined, outputs, count + joined->count);
    for (int i = 0; i < joined->count; i++) r->columns[count + i] = joined->columns[i];
    for (int i = 0; i < count; i++)
        for (int side = LEFT; side < SIDE_COUNT; side++)
            if (common[i].columns[side] >= 0)
                r->columns[count + common[i].columns[side]].is_merged = true;
    return r;
}

/* ---- The whole ---- */

void check_table_names(binder *b, const relation *left, const relation *right, place at)
{
    const char *checked = NULL;
    for (const relation_column *c = right->columns; c < right->columns + right->count; c++) {
        if (!c->table || c->table == checked) continue;
        checked = c->table;
        if (has_table(left, checked))
            binder_refuse(b, at, "two tables here are named '%s'; give one an alias", checked);
    }
}

relation *bind_join_node(binder *b, const ast_join *join, relation *left, relation *right,
                         const expr *condition, place at)
{
    relation *r = relation_join(b, join->kind, left, right, condition, at);
    const ast_from *const sides[] = {join->left, join->right};
    for (int side = LEFT; side < SIDE_COUNT; side++)
        if (b->streaming && sides[side]->has_state_ttl)
            relation_set_join_ttl(b, r, side, sides[side]->state_ttl_ms);
    return r;
}

relation *bind_join(binder *b, const ast_join *join, place at)
{
    if (is_dependent_join(join)) return bind_dependent_join(b, join, at);
    relation *left = bind_from(b, join->left);
    if (join->right->kind == FROM_UNNEST) return left ? bind_join_unnest(b, left, join, at) : NULL;
    relation *right = bind_from(b, join->right);
    if (!left || !right) return NULL;
    check_table_names(b, left, right, join->right->at);
    if (join->right->as_of) return bind_join_as_of(b, join, left, right, at);

    relation *both = relation_side_by_side(b, left, right, at);
    const expr *condition = bind_join_condition(b, join, both, left->count, at);
    relation *r = bind_join_node(b, join, left, right, condition, at);
    return bind_join_columns(b, join, r, left->count, at);
}
