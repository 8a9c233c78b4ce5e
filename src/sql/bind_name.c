/* Looks up columns and the fields of rows. In `a.b`, a table `a` wins over a ROW column `a`. */
#include "sql/correlation.h"

typedef struct indexed_row {
    const type *row;
    name_index names;
} indexed_row;

static bool is_named(const char *name, const char *wanted)
{
    return name && strcmp(name, wanted) == 0;
}

static bool belongs_to(const relation_column *c, const char *table)
{
    return c->name && (table ? is_named(c->table, table) : !c->is_merged);
}

static uint64_t hash_of(const char *name)
{
    return name ? hash_name(str_of(name)) : 0;
}

static const column_index *index_of(const relation *names)
{
    column_index *index = names->index;
    for (int i = index->by_name.count; i < names->count; i++) {
        hash_index_add(index->arena, &index->by_name, hash_of(names->columns[i].name));
        hash_index_add(index->arena, &index->by_table, hash_of(names->columns[i].table));
    }
    return index;
}

static int look_up(const relation *names, column_range among, const char *table, const char *name)
{
    int found = NO_COLUMN;
    FOR_EACH_HASHED (i, &index_of(names)->by_name, hash_of(name))
        if (i >= among.first && i < among.end && is_named(names->columns[i].name, name) &&
            belongs_to(&names->columns[i], table))
            found = found == NO_COLUMN ? i : AMBIGUOUS;
    return found;
}

int find_bare_name(const relation *names, column_range among, const char *name)
{
    return look_up(names, among, NULL, name);
}

bool has_column(const relation *names, const char *name)
{
    return find_bare_name(names, (column_range){0, names->count}, name) != NO_COLUMN;
}

bool has_table(const relation *names, const char *name)
{
    FOR_EACH_HASHED (i, &index_of(names)->by_table, hash_of(name))
        if (is_named(names->columns[i].table, name)) return true;
    return false;
}

static const name_index *field_names_of(binder *b, const type *row)
{
    FOR_EACH_HASHED (i, &b->row_index, (uintptr_t)row)
        if (b->rows[i].row == row) return &b->rows[i].names;
    indexed_row made = {.row = row};
    for (int i = 0; i < row->field_count; i++)
        name_index_add(b->arena, &made.names, str_of(row->fields[i].name));
    ARENA_PUSH(b->arena, b->rows, b->row_count, made);
    hash_index_add(b->arena, &b->row_index, (uintptr_t)row);
    return &b->rows[b->row_count - 1].names;
}

int find_field(binder *b, const type *row, const char *name)
{
    return name_index_find(field_names_of(b, row), str_of(name));
}

/* The `a` of `a.b`, or NULL. */
static const char *qualifier_of(const ast_expr *e)
{
    return e->kind == AST_FIELD && e->args.items[0]->kind == AST_NAME ? e->args.items[0]->name
                                                                      : NULL;
}

bool column_lies_at(const relation *names, const relation_column *c, const ast_expr *path)
{
    if (!c->name || !c->table || !c->space || path->kind != AST_FIELD) return false;
    const char *parts[] = {c->table, c->space->database, c->space->catalog};
    for (size_t i = 0; i < COUNT_OF(parts); i++, path = path->args.items[0]) {
        if ((path->kind != AST_FIELD && path->kind != AST_NAME) || !is_named(path->name, parts[i]))
            break;
        if (path->kind == AST_NAME)
            return !has_table(names, path->name) && !has_column(names, path->name);
    }
    return false;
}

static int look_up_by_path(const relation *names, const ast_expr *e)
{
    int found = NO_COLUMN;
    FOR_EACH_HASHED (i, &index_of(names)->by_name, hash_of(e->name))
        if (is_named(names->columns[i].name, e->name) &&
            column_lies_at(names, &names->columns[i], e->args.items[0]))
            found = found == NO_COLUMN ? i : AMBIGUOUS;
    return found;
}

static int resolve(const relation *names, const ast_expr *e)
{
    if (e->kind == AST_POSITION) return e->position;
    if (e->kind == AST_NAME || qualifier_of(e))
        return look_up(names, (column_range){0, names->count}, qualifier_of(e), e->name);
    return e->kind == AST_FIELD ? look_up_by_path(names, e) : NO_COLUMN;
}

int find_column(const relation *names, const ast_expr *e)
{
    int index = resolve(names, e);
    return index == AMBIGUOUS ? NO_COLUMN : index;
}

static void *refuse_unknown(binder *b, const relation *names, const char *table, const ast_expr *e)
{
    suggestion nearest = {.wanted = e->name};
    for (int i = 0; i < names->count; i++)
        if (belongs_to(&names->columns[i], table))
            suggestion_offer(&nearest, names->columns[i].name);
    if (!table) return binder_refuse_name(b, e->at, &nearest, "unknown column '%s'", e->name);
    return binder_refuse_name(b, e->at, &nearest, "unknown column '%s' in '%s'", e->name, table);
}

static void *refuse_qualifier(binder *b, const relation *names, const ast_expr *qualifier)
{
    suggestion nearest = {.wanted = qualifier->name};
    for (int i = 0; i < names->count; i++) {
        const relation_column *c = &names->columns[i];
        if (c->table) suggestion_offer(&nearest, c->table);
        if (c->name && relation_type(names, i)->kind == TYPE_ROW)
            suggestion_offer(&nearest, c->name);
    }
    return binder_refuse_name(b, qualifier->at, &nearest, "unknown table or column '%s'",
                              qualifier->name);
}

static const expr *bind_field(binder *b, const scope *s, const ast_expr *e)
{
    const char *qualifier = qualifier_of(e);
    if (qualifier && !has_column(s->names, qualifier)) {
        if (has_table(s->names, qualifier)) return refuse_unknown(b, s->names, qualifier, e);
        return refuse_qualifier(b, s->names, e->args.items[0]);
    }
    const expr *row = bind_expr(b, s, e->args.items[0]);
    if (!row) return NULL;
    if (row->type->kind != TYPE_ROW)
        return binder_refuse(b, e->at, "only a ROW has fields, and this is %s",
                             type_name(b->arena, row->type));
    int index = find_field(b, row->type, e->name);
    if (index != NO_COLUMN) return expr_field(b->arena, row, index);

    suggestion nearest = {.wanted = e->name};
    for (int i = 0; i < row->type->field_count; i++)
        suggestion_offer(&nearest, row->type->fields[i].name);
    return binder_refuse_name(b, e->at, &nearest, "unknown field '%s'", e->name);
}

static void *refuse_ungrouped(binder *b, const scope *s, const char *name, place at)
{
    const char *advice = "";
    for (int i = 0; i < s->keys.count; i++) {
        const ast_expr *key = s->keys.items[i].source;
        if (key->kind == AST_LITERAL && type_is_integer(key->literal->type))
            advice = "; a number in GROUP BY is a constant, so name the column there";
    }
    return binder_refuse(b, at, "'%s' is neither in GROUP BY nor inside an aggregate function%s",
                         name, advice);
}

const expr *bind_name(binder *b, const scope *s, const ast_expr *e)
{
    int index = resolve(s->names, e);
    if (index == AMBIGUOUS)
        return binder_refuse(b, e->at, "there is more than one column '%s'; rename or qualify it",
                             e->name);
    const correlation *outer = index == NO_COLUMN ? correlation_of_name(b, s, e) : NULL;
    if (outer) return bind_outer_name(b, outer, e);
    if (index == NO_COLUMN && e->kind == AST_FIELD) return bind_field(b, s, e);
    if (index == NO_COLUMN && strcasecmp(e->name, "PI") == 0)
        return bind_expr(b, s, &(ast_expr){.kind = AST_CALL, .at = e->at, .name = "PI"});
    if (index == NO_COLUMN) return refuse_unknown(b, s->names, NULL, e);
    if (s->names->columns[index].failed) return NULL;
    if (s->is_grouped) return refuse_ungrouped(b, s, s->names->columns[index].name, e->at);
    return relation_reference(b, s->row, index);
}
