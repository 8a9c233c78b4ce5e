/* SELECT. Its clauses become nodes in this order:
 *
 *   FROM, WHERE, GROUP BY, HAVING, calls with OVER, QUALIFY, the list, DISTINCT, ORDER BY and LIMIT
 */
#include "sql/bind_group.h"
#include "sql/bind_rank.h"
#include "sql/bind_subquery.h"

/* The select list with each `*` written out, and after it any sort keys that it lacks. */
typedef struct select_list {
    ast_items columns;
    int shown_count;
    name_index shown_names;
    known_exprs sortable; /* by form, if there is an ORDER BY */
    sort_key *order;
} select_list;

/* ---- The list ---- */

static void add_item(binder *b, ast_items *list, const ast_expr *value, const char *name)
{
    ARENA_PUSH(b->arena, list->items, list->count, (ast_item){value, name});
}

static ast_expr *new_reference(binder *b, ast_expr_kind kind, place at, const char *name)
{
    return arena_copy(b->arena, &(ast_expr){.kind = kind, .at = at, .name = name},
                      sizeof(ast_expr));
}

static bool expand_fields(binder *b, relation *input, const ast_expr *star, ast_items *list)
{
    const ast_expr *owner = star->args.items[0];
    scope s = scope_of(input, "front of '.*'");
    const expr *row = bind_expr(b, &s, owner);
    if (row && row->type->kind != TYPE_ROW)
        row = binder_refuse(b, star->at, "only a table or a ROW has '.*', and this is %s",
                            type_name(b->arena, row->type));
    for (int i = 0; row && i < row->type->field_count; i++) {
        ast_expr *member = new_reference(b, AST_FIELD, star->at, row->type->fields[i].name);
        member->args = star->args;
        add_item(b, list, member, member->name);
    }
    return row != NULL;
}

static bool is_owned_by(const relation *input, const relation_column *c, const ast_expr *owner)
{
    if (owner->kind != AST_NAME) return column_lies_at(input, c, owner);
    return c->table && strcmp(c->table, owner->name) == 0;
}

static bool expand_star(binder *b, relation *input, const ast_expr *star, ast_items *list)
{
    const ast_expr *owner = star->args.count ? star->args.items[0] : NULL;
    int count_before = list->count;
    for (int i = 0; i < input->count; i++) {
        const relation_column *c = &input->columns[i];
        if (!c->name || (owner ? !is_owned_by(input, c, owner) : c->is_merged)) continue;
        ast_expr *reference = new_reference(b, AST_POSITION, star->at, c->name);
        reference->position = i;
        add_item(b, list, reference, c->name);
    }
    if (list->count == count_before && owner) return expand_fields(b, input, star, list);
    if (list->count == count_before) binder_refuse(b, star->at, "'*' needs a FROM");
    return list->count > count_before;
}

static bool expand_items(binder *b, relation *input, ast_items items, ast_items *list)
{
    bool is_whole = true;
    for (int i = 0; i < items.count; i++) {
        const ast_expr *e = items.items[i].value;
        const char *name = items.items[i].alias;
        if (!name && (e->kind == AST_NAME || e->kind == AST_FIELD)) name = e->name;
        if (e->kind == AST_STAR)
            is_whole &= expand_star(b, input, e, list);
        else
            add_item(b, list, e, name ? name : arena_printf(b->arena, "EXPR$%d", list->count));
        if (list->count <= SQL_MAX_NAMES) continue;
        binder_refuse(b, e->at, "there are more than %d columns", SQL_MAX_NAMES);
        return false;
    }
    return is_whole;
}

/* ---- Aliases ---- */

typedef struct alias_rule {
    const select_list *list;
    const relation *winners; /* columns that win over an alias of the same name; may be NULL */
} alias_rule;

static const ast_expr *find_aliased(const alias_rule *rule, const ast_expr *name)
{
    if (rule->winners && has_column(rule->winners, name->name)) return name;
    int found = name_index_find(&rule->list->shown_names, str_of(name->name));
    return found == NO_NAME ? name : rule->list->columns.items[found].value;
}

/* Puts select items in place of their aliases, except inside aggregates. */
static const ast_expr *expand_aliases(binder *b, const alias_rule *rule, const ast_expr *e)
{
    if (!e) return NULL;
    if (e->kind == AST_NAME) return find_aliased(rule, e);
    if (!e->args.count || e->kind == AST_FIELD || is_aggregate(e) || group_window_part(e) >= 0)
        return e;
    ast_expr *copy = arena_copy(b->arena, e, sizeof *e);
    copy->args.items = ARENA_ARRAY(b->arena, const ast_expr *, e->args.count);
    for (int i = 0; i < e->args.count; i++)
        copy->args.items[i] = expand_aliases(b, rule, e->args.items[i]);
    return copy;
}

static ast_exprs expand_each(binder *b, const alias_rule *rule, ast_exprs given)
{
    ast_exprs expanded = {ARENA_ARRAY(b->arena, const ast_expr *, given.count), given.count};
    for (int i = 0; i < given.count; i++)
        expanded.items[i] = expand_aliases(b, rule, given.items[i]);
    return expanded;
}

/* ---- ORDER BY ---- */

/* The column of the list to sort by, which is added if need be; NO_COLUMN if it is refused. */
static int place_sort_key(binder *b, const relation *input, select_list *list, const ast_expr *key,
                          bool is_distinct)
{
    if (key->kind == AST_LITERAL && type_is_integer(key->literal->type)) {
        int64_t number = key->literal->literal.as_int;
        if (number >= 1 && number <= list->shown_count) return (int)number - 1;
        binder_refuse(b, key->at, "ORDER BY takes a column number from 1 to %d", list->shown_count);
        return NO_COLUMN;
    }
    const ast_expr *meant = expand_aliases(b, &(alias_rule){.list = list}, key);
    const known_expr *listed = known_by_form(&list->sortable, input, meant);
    if (listed) return listed->column;
    if (is_distinct) {
        binder_refuse(b, key->at, "after SELECT DISTINCT, ORDER BY takes only what is selected");
        return NO_COLUMN;
    }
    known_add_form(b, &list->sortable, input, (known_expr){meant, list->columns.count});
    add_item(b, &list->columns, meant, NULL);
    return list->columns.count - 1;
}

static void place_sort_keys(binder *b, const relation *input, const ast_select *select,
                            select_list *list)
{
    for (int i = 0; select->order.count && i < list->columns.count; i++)
        known_add_form(b, &list->sortable, input, (known_expr){list->columns.items[i].value, i});
    list->order = ARENA_ARRAY(b->arena, sort_key, select->order.count);
    for (int i = 0; i < select->order.count; i++) {
        const ast_order *order = &select->order.items[i];
        int column = place_sort_key(b, input, list, order->key, select->distinct);
        list->order[i] = (sort_key){column, order->descending, order->nulls_first};
    }
}

/* ---- Calls that need nodes of their own ---- */

typedef struct collector {
    binder *binder;
    ast_exprs grouped; /* aggregates, GROUPING, and TUMBLE_START and the like */
    ast_exprs ranked;  /* calls with OVER */
    known_exprs seen;  /* all of those */
    bool has_aggregate;
} collector;

static void add_once(collector *c, ast_exprs *list, const ast_expr *e)
{
    binder *b = c->binder;
    if (!known_add_identity(b, &c->seen, (known_expr){e, NO_COLUMN})) return;
    ARENA_PUSH(b->arena, list->items, list->count, e);
    if (list->count <= SQL_MAX_NAMES) return;
    binder_refuse(b, e->at, "there are more than %d aggregates or ranks", SQL_MAX_NAMES);
    b->gave_up = true;
}

static void collect(collector *c, const ast_expr *e, bool is_inside_over);

static void collect_keys(collector *c, const ast_over *over)
{
    for (int i = 0; i < over->partition.count; i++) collect(c, over->partition.items[i], true);
    for (int i = 0; i < over->order.count; i++) collect(c, over->order.items[i].key, true);
}

static void collect(collector *c, const ast_expr *e, bool is_inside_over)
{
    if (!e || !binder_count_terms(c->binder, 1)) return;
    if (is_aggregate(e) || is_grouping_call(e) || group_window_part(e) >= 0) {
        c->has_aggregate |= is_aggregate(e);
        add_once(c, &c->grouped, e);
        return;
    }
    if (e->over && is_inside_over) return;
    for (int i = 0; i < e->args.count; i++) collect(c, e->args.items[i], is_inside_over || e->over);
    if (!e->over) return;
    add_once(c, &c->ranked, e);
    collect_keys(c, e->over);
}

/* ---- The whole ---- */

static void bind_subqueries_of_keys(binder *b, scope *s, const ast_over *over)
{
    for (int i = 0; i < over->partition.count; i++) bind_subqueries(b, s, over->partition.items[i]);
    for (int i = 0; i < over->order.count; i++) bind_subqueries(b, s, over->order.items[i].key);
}

/* Those that must be known before a call's own node. */
static void bind_subqueries_of_calls(binder *b, scope *s, ast_exprs calls)
{
    for (const ast_expr **call = calls.items; call < calls.items + calls.count; call++) {
        for (int i = 0; i < (*call)->args.count; i++) bind_subqueries(b, s, (*call)->args.items[i]);
        bind_subqueries(b, s, (*call)->filter);
        if ((*call)->over) bind_subqueries_of_keys(b, s, (*call)->over);
    }
}

/* Everything between WHERE and the list. */
static bool bind_middle(binder *b, scope *s, const ast_select *select, const select_list *list)
{
    alias_rule rule = {list, s->names};
    const ast_expr *having = expand_aliases(b, &rule, select->having);
    const ast_expr *qualify = expand_aliases(b, &rule, select->qualify);
    collector found = {.binder = b};
    for (int i = 0; i < list->columns.count; i++)
        collect(&found, list->columns.items[i].value, false);
    collect(&found, having, true);
    collect(&found, qualify, false);
    for (int i = 0; i < select->window_count; i++) collect_keys(&found, &select->windows[i]);

    if (select->is_grouped || having || found.has_aggregate) {
        ast_group group = select->group;
        group.keys = expand_each(b, &rule, group.keys);
        for (int i = 0; i < group.keys.count; i++) bind_subqueries(b, s, group.keys.items[i]);
        bind_subqueries_of_calls(b, s, found.grouped);
        if (!bind_grouping(b, s, &group, found.grouped, select->group_at)) return false;
    }
    bind_filter(b, s, "HAVING", having);
    bind_subqueries_of_calls(b, s, found.ranked);
    for (int i = 0; i < select->window_count; i++)
        bind_subqueries_of_keys(b, s, &select->windows[i]);
    bind_overs(b, s, select, found.ranked);
    bind_filter(b, s, "QUALIFY", qualify);
    for (int i = 0; i < list->columns.count; i++)
        bind_subqueries(b, s, list->columns.items[i].value);
    return !b->gave_up;
}

relation *bind_select(binder *b, const ast_select *select, place at)
{
    const ast_expr *outer_where = b->where;
    b->where = select->where;
    relation *input = select->from ? bind_from(b, select->from) : relation_single_row(b, at);
    b->where = outer_where;
    if (!input) return NULL;
    scope s = query_scope_of(input, "SELECT");
    s.source = &(row_source){select->from, without_subqueries(b, select->where),
                             select->group.sets.count > 1};
    bind_filter(b, &s, "WHERE", select->where);

    select_list list = {0};
    bool is_whole = expand_items(b, input, select->items, &list.columns);
    list.shown_count = list.columns.count;
    for (int i = 0; i < list.shown_count; i++)
        name_index_add(b->arena, &list.shown_names, str_of(list.columns.items[i].alias));
    if (is_whole) place_sort_keys(b, input, select, &list);
    if (!bind_middle(b, &s, select, &list)) return NULL;

    output_column *outputs = ARENA_ARRAY(b->arena, output_column, list.columns.count);
    for (int i = 0; i < list.columns.count; i++) {
        const ast_item *item = &list.columns.items[i];
        outputs[i] = (output_column){bind_expr(b, &s, item->value), item->alias, item->value->at};
    }
    if (!is_whole) return NULL;
    relation *r = relation_project(b, s.row, outputs, list.columns.count);
    if (select->distinct) r = bind_distinct(b, r, at);
    return r && select->sort_at.line ? bind_sort(b, r, list.order, select, list.shown_count) : r;
}
