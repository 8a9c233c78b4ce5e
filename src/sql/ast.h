/* The syntax tree: what a statement says, before any column or table is looked up. Read-only once
 * parsed, so a view's tree is bound again at each use. Special call syntax is already in the form
 * that expr/expr.h describes. What the parser has refused is an INVALID node, which fails silently.
 */
#pragma once

#include "base/name_index.h"
#include "base/option.h"
#include "expr/expr.h"
#include "plan/join.h"

/* Where an object lies. A level that it does not have is empty. */
typedef struct ast_space {
    const char *catalog, *database;
    bool is_written; /* or else it is the one that was in use */
} ast_space;

typedef struct ast_name {
    const char *text; /* NULL where a name is optional and left out */
    place at;
    const ast_space *space; /* of a table, view, function, database or catalog; else NULL */
} ast_name;

typedef struct ast_names {
    ast_name *items;
    int count;
} ast_names;

/* ---- Expressions ---- */

typedef enum ast_expr_kind {
    AST_INVALID,
    AST_LITERAL,
    AST_NAME,
    AST_POSITION, /* a column by number: what the binder turns a `*` into */
    AST_FIELD,    /* args[0].name: a column of a table, or a field of a ROW */
    AST_STAR,     /* `*`, or args[0].* */
    AST_CALL,
    AST_CAST,
    /* `name` is "SELECT" for a scalar one, "EXISTS", or a comparison: args[0] with SOME row. IN is
     * "= SOME", and ALL is the NOT of the opposite comparison. */
    AST_SUBQUERY,
} ast_expr_kind;

typedef struct ast_exprs {
    const struct ast_expr **items;
    int count;
} ast_exprs;

typedef struct ast_order {
    const struct ast_expr *key;
    bool descending;
    bool nulls_first;
} ast_order;

typedef struct ast_orders {
    ast_order *items;
    int count;
} ast_orders;

typedef struct ast_edge {
    place at;
    int direction;                   /* -1 for PRECEDING, 0 for CURRENT ROW, 1 for FOLLOWING */
    const struct ast_expr *distance; /* NULL for UNBOUNDED */
} ast_edge;

typedef struct ast_frame {
    bool is_range;
    ast_edge start, end;
} ast_frame;

typedef struct ast_over {
    ast_name name; /* in WINDOW, the one defined */
    ast_name base; /* a window that it refers to */
    ast_exprs partition;
    ast_orders order;
    const ast_frame *frame; /* may be NULL */
} ast_over;

typedef struct ast_expr {
    ast_expr_kind kind;
    place at;
    const char *name;
    ast_exprs args;
    int height;     /* of the tree from here */
    int64_t weight; /* its nodes, counting a shared one each time that it is used */
    union {
        const expr *literal;
        int position;
        const struct ast_query *query;
        struct { /* AST_CAST */
            const type *type;
            cast_mode cast_mode;
        };
    };
    /* AST_CALL */
    bool distinct;
    bool ignores_nulls, respects_nulls;
    bool is_in_from;
    const struct ast_expr *filter;
    const ast_over *over;
    const struct catalog_entry *user; /* the user's function that it calls, or NULL */
} ast_expr;

/* Whether it calls this built-in function, in any letter case. */
static inline bool ast_calls(const ast_expr *e, const char *function)
{
    return e->kind == AST_CALL && !e->user && strcasecmp(e->name, function) == 0;
}

/* ---- FROM ---- */

typedef enum ast_from_kind {
    FROM_INVALID,
    FROM_TABLE,
    FROM_QUERY,
    FROM_WINDOW,
    FROM_UNNEST,
    FROM_JOIN,
    FROM_MATCH,
} ast_from_kind;

typedef struct ast_table_use {
    ast_name name;
    option_list options; /* from an OPTIONS hint */
} ast_table_use;

/* The arguments of TUMBLE, HOP, CUMULATE or SESSION. */
typedef struct ast_window {
    window_kind kind;
    const struct ast_from *data; /* NULL in the older GROUP BY form */
    ast_exprs partition;
    const ast_expr *time, *size;
    const ast_expr *slide, *offset; /* may be NULL */
} ast_window;

typedef struct ast_join {
    join_kind kind;
    const struct ast_from *left, *right;
    const ast_expr *condition; /* may be NULL */
    bool is_natural;
    ast_names using;
} ast_join;

typedef struct ast_from {
    ast_from_kind kind;
    place at;
    ast_name alias;
    ast_names column_aliases;
    bool is_lateral;
    const ast_expr *as_of; /* FOR SYSTEM_TIME AS OF, on the right of a join; or NULL */
    bool has_state_ttl;    /* from a STATE_TTL hint */
    int64_t state_ttl_ms;
    union {
        ast_table_use table;
        const struct ast_query *query;
        ast_window window;
        struct { /* FROM_UNNEST */
            const ast_expr *collection;
            bool with_ordinality;
        };
        ast_join join;
        const struct ast_match *match;
    };
} ast_from;

/* ---- Queries ---- */

typedef struct ast_item {
    const ast_expr *value;
    const char *alias; /* may be NULL */
} ast_item;

typedef struct ast_items {
    ast_item *items;
    int count;
} ast_items;

/* Some keys of a GROUP BY: those from `first` up to `end`, or all of two other sets. */
typedef struct ast_key_set {
    int first, end;
    const struct ast_key_set *halves;
} ast_key_set;

typedef struct ast_key_sets {
    ast_key_set *items;
    int count;
} ast_key_sets;

typedef struct ast_group {
    ast_exprs keys;     /* each time that one is named */
    int *constant_keys; /* those that stand outside ROLLUP and the like, and so are in every set */
    int constant_key_count;
    ast_key_sets sets;
    bool drops_equal_sets;
} ast_group;

/* ORDER BY and LIMIT on any other query are parsed as a SELECT * around it. */
typedef struct ast_select {
    bool distinct;
    ast_items items;
    const ast_from *from;                     /* may be NULL */
    const ast_expr *where, *having, *qualify; /* may be NULL */
    bool is_grouped;
    place group_at;
    ast_group group;
    ast_over *windows;
    int window_count;
    name_index window_names;
    place sort_at; /* of ORDER BY, LIMIT, OFFSET or FETCH; line 0 if there is none */
    ast_orders order;
    int64_t offset, limit; /* INT64_MAX for no limit */
} ast_select;

typedef enum set_operator { SET_UNION, SET_INTERSECT, SET_EXCEPT } set_operator;

typedef struct ast_set_operation {
    set_operator op;
    bool keeps_duplicates;
    const struct ast_query **inputs;
    int input_count;
} ast_set_operation;

/* A view, or one entry of a WITH. */
typedef struct ast_view {
    ast_name name;
    ast_names columns;
    const struct ast_query *query;
} ast_view;

typedef struct ast_with {
    ast_view *views;
    int view_count;
    name_index names; /* of the views */
    const struct ast_query *body;
} ast_with;

struct binder;

/* Rows that a program gives SQL, as the query of a view. */
typedef struct ast_foreign {
    struct relation *(*bind)(struct binder *b, const void *context);
    const void *context;
} ast_foreign;

typedef enum ast_query_kind {
    QUERY_SELECT,
    QUERY_VALUES,
    QUERY_SET,
    QUERY_WITH,
    QUERY_FOREIGN
} ast_query_kind;

typedef struct ast_query {
    ast_query_kind kind;
    place at;
    union {
        ast_select select;
        ast_exprs rows; /* each is a call of ROW */
        ast_set_operation set;
        ast_with with;
        ast_foreign foreign;
    };
} ast_query;
