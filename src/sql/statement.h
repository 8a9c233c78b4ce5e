/* The syntax tree of a statement. */
#pragma once

#include "sql/ast.h"

static inline bool names_include(ast_names names, const char *name)
{
    for (int i = 0; i < names.count; i++)
        if (strcmp(names.items[i].text, name) == 0) return true;
    return false;
}

/* It is stored, computed or metadata. */
typedef struct ast_column {
    ast_name name;
    const ast_expr *computed; /* or NULL */
    const char *computed_text;
    const type *type; /* unless it is computed; NULL if it was refused */
    bool not_null;
    ast_name metadata_key;
    bool is_virtual;
    const char *comment; /* or NULL */
    /* In ALTER TABLE, where it goes. */
    bool is_first;
    ast_name after;
} ast_column;

static inline bool column_is_stored(const ast_column *c)
{
    return !c->computed && !c->metadata_key.text;
}

typedef enum like_part {
    LIKE_CONSTRAINTS,
    LIKE_GENERATED,
    LIKE_OPTIONS,
    LIKE_WATERMARKS,
    LIKE_PARTITIONS,
    LIKE_METADATA,
    LIKE_PART_COUNT
} like_part;
typedef enum like_rule { LIKE_INCLUDING, LIKE_EXCLUDING, LIKE_OVERWRITING } like_rule;

typedef struct ast_table {
    ast_column *columns;
    int column_count;
    name_index column_names;
    ast_name event_time; /* of WATERMARK FOR */
    const ast_expr *watermark;
    const char *watermark_text;
    ast_names primary_key;
    ast_names partition_keys;
    option_list options;
    const char *comment; /* or NULL */
    ast_name like;
    like_rule like_rules[LIKE_PART_COUNT];
} ast_table;

static inline void table_add_column(arena *a, ast_table *table, ast_column added)
{
    ARENA_PUSH(a, table->columns, table->column_count, added);
    name_index_add(a, &table->column_names, str_of(added.name.text));
}

/* The index of the column, or -1. */
static inline int table_find_column(const ast_table *table, const char *name)
{
    return name_index_find(&table->column_names, str_of(name));
}

/* A copy of all but the columns, to which others can then be added. */
static inline ast_table *table_without_columns(arena *a, const ast_table *table)
{
    ast_table *copy = arena_copy(a, table, sizeof *table);
    copy->columns = NULL;
    copy->column_count = 0;
    copy->column_names = (name_index){0};
    return copy;
}

typedef enum object_kind {
    OBJECT_TABLE,
    OBJECT_VIEW,
    OBJECT_FUNCTION,
    OBJECT_DATABASE,
    OBJECT_CATALOG,
} object_kind;

typedef enum alteration {
    ALTER_SET_OPTIONS,
    ALTER_RESET_OPTIONS,
    ALTER_RENAME,
    ALTER_RENAME_COLUMN,
    ALTER_ADD,
    ALTER_MODIFY,
    ALTER_DROP_KEY,
    ALTER_DROP_WATERMARK,
    ALTER_DROP_COLUMNS,
    ALTER_DEFINITION, /* AS, for a view or a function */
} alteration;

typedef enum listing {
    SHOW_NAMES, /* of the objects of one kind */
    SHOW_ALL_FUNCTIONS,
    SHOW_CURRENT,
    SHOW_COLUMNS,
    SHOW_CREATE,
    SHOW_SETTINGS,
} listing;

typedef enum statement_kind {
    STATEMENT_EMPTY,
    STATEMENT_SET,
    STATEMENT_RESET,
    STATEMENT_CREATE, /* of a table with a query, also an INSERT */
    STATEMENT_DROP,
    STATEMENT_ALTER,
    STATEMENT_USE,
    STATEMENT_SHOW,
    STATEMENT_QUERY, /* an INSERT if it has a sink */
    STATEMENT_END,   /* of a statement set */
    STATEMENT_QUIT,
} statement_kind;

typedef struct ast_statement {
    statement_kind kind;
    place at;
    bool is_broken; /* it has a syntax error, and holds what came before that */
    bool opens_set; /* STATEMENT SET stands before it */
    bool explains;
    option setting; /* the key is NULL in a RESET of everything */

    /* What is created, dropped, altered, used or shown. */
    object_kind object;
    ast_name name;
    bool is_temporary;
    bool is_conditional;       /* IF [NOT] EXISTS */
    bool replaces, must_exist; /* OR REPLACE; and REPLACE alone */
    bool cascades;
    ast_table table; /* or the parts of one that are added or modified; or any object's options */
    ast_name symbol, library; /* of a function */

    alteration alteration;
    ast_name new_name;
    listing listing;
    const ast_expr *shown_if; /* a condition on a listing's first column, or NULL */

    ast_names columns; /* of a view or an INSERT; or those that CREATE TABLE AS or ALTER names */
    const ast_query *query;
    const char *query_text; /* of a view */
    ast_table_use sink;
    ast_names partition_keys; /* of INSERT ... PARTITION (key = value) */
    ast_exprs partition_values;
    bool overwrites;
} ast_statement;
