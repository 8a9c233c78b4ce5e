/* The binder looks up the names in a syntax tree, checks its types, and builds a plan. It has one
 * file for each part of a query.
 *
 * It goes on after an error, to find the others. What has failed is NULL, or a column marked
 * `failed`; the fault has then been reported, and whatever uses it fails silently. */
#pragma once

#include "base/suggest.h"
#include "sql/catalog.h"
#include "sql/limits.h"

/* The WITH clauses in sight, innermost first. */
typedef struct local_views {
    const ast_with *with;
    int count; /* an entry's own query sees only those before it */
    const struct local_views *outer;
    const struct correlation *correlation; /* the queries around the WITH */
} local_views;

/* Binds one statement, once. */
typedef struct binder {
    arena *arena;
    expr_env env;
    diagnostics *found;
    const catalog *catalog;
    const settings *settings;
    place statement_at;
    bool streaming;
    bool only_checks; /* a definition: no connector is asked, and the plan is thrown away */
    void *host;       /* for an ast_foreign: its program's, if the plan is to be run */

    const struct stand_ins *stand_ins; /* NULL, but in a test of a job */

    const local_views *local_views;
    const struct correlation *correlation; /* the queries around this one, innermost first */
    int correlation_count;
    const ast_expr *where;              /* of the SELECT whose FROM is being bound; may be NULL */
    const ast_select *outermost_select; /* if that is what the query comes down to */
    const char *unbounded_table;        /* the first that was read, or NULL */
    const struct table_source **single_use_sources;
    int single_use_count;
    const table_def **read_tables;
    int read_table_count;

    /* The ROW types whose fields have been looked up, by their addresses. */
    struct indexed_row *rows;
    int row_count;
    hash_index row_index;

    int depth, query_count;
    int64_t term_count;
    bool gave_up; /* a limit was passed */
} binder;

/* 0 for ever. */
static inline int64_t binder_ttl_ms(const binder *b)
{
    return b->streaming ? settings_ttl_ms(b->settings) : 0;
}

/* ---- binder.c ---- */

/* These three give NULL, as in `return binder_refuse(...)`. */
PRINTF_LIKE(3, 4) void *binder_refuse(binder *b, place at, const char *format, ...);
/* With the nearest name, if there is one. */
PRINTF_LIKE(4, 5)
void *binder_refuse_name(binder *b, place at, const suggestion *nearest, const char *format, ...);
void *binder_report(binder *b, place at, weir_error *err);

/* These count work against the limits, and return false once the binder has given up. */
bool binder_count_terms(binder *b, int64_t count);
bool binder_count_type(binder *b, place at, const type *t);
/* If it returns true, the caller decrements `depth` when it is done. */
bool binder_descend(binder *b);
void binder_give_up_on_depth(binder *b);

/* Widens `*common`, which starts as NULL, to hold `t` too. `where` is for the message. */
bool binder_widen(binder *b, const type **common, const type *t, place at, const char *where);

/* How to leave streaming mode, or why that cannot be done: the end of a message. */
const char *binder_batch_advice(const binder *b);

/* ---- relation.c: a plan node, and what SQL knows of its columns ---- */

typedef enum time_attribute { TIME_PLAIN, TIME_EVENT, TIME_PROCESSING } time_attribute;

typedef struct relation_column {
    const char *name;  /* NULL for one that only the binder uses */
    const char *table; /* the name that may qualify it, or NULL */
    place at;
    bool failed;
    bool is_merged; /* by USING with another, so only its table's name leads to it */
    time_attribute time;
    const window_spec *window; /* the window that it is a part of, or NULL */
    int window_part;           /* WINDOW_START, WINDOW_END or WINDOW_TIME */
    bool is_closed;            /* the row came out as that window closed, so it is never late */
    const ast_space *space;    /* where `table` lies, unless that is an alias */
} relation_column;

/* Made when a name is first looked up. */
typedef struct column_index {
    arena *arena;
    hash_index by_name, by_table;
} column_index;

typedef struct relation {
    plan_node *node;
    relation_column *columns;
    int count;
    int height;                 /* of the plan */
    struct relation *inputs[2]; /* of a filter, a projection or a join */
    struct relation **branches; /* of a union */
    column_index *index;
} relation;

/* To be called after columns that may have been looked up are given other names. */
static inline void relation_forget_names(relation *r)
{
    *r->index = (column_index){.arena = r->index->arena};
}

typedef struct output_column {
    const expr *value; /* NULL if it failed */
    const char *name;
    place at;
} output_column;

static inline const type *relation_type(const relation *r, int column)
{
    return r->node->row->fields[column].type;
}

/* A node with these columns and no traits. `input` may be NULL. */
relation *relation_new(binder *b, node_kind kind, const relation *input, const field *fields,
                       int count, place at);
/* A node with the input's columns and then these. */
relation *relation_extend(binder *b, node_kind kind, const relation *input, const field *added,
                          int added_count, place at);
/* One row, with no column that has a name. */
relation *relation_single_row(binder *b, place at);
/* Keeps every row if `condition` is NULL. */
relation *relation_filter(binder *b, relation *input, const expr *condition, place at);
relation *relation_project(binder *b, const relation *input, const output_column *outputs,
                           int count);
/* The first `count` columns as they are, with room for `spare` more. */
output_column *relation_outputs(binder *b, const relation *r, int count, int spare);

/* Whether any of its columns has. */
bool relation_has_failed(const relation *r);
/* NULL if the column has failed. */
const expr *relation_reference(binder *b, const relation *r, int column);
/* The traits of a column that holds `output`, an expression over `input`. */
relation_column relation_derive_column(const relation *input, output_column output);
/* Makes the names that lead to the columns of `like` lead to the first ones of `r`. */
void relation_name_like(relation *r, const relation *like);
/* Gives the columns from `first` on these names, if there are any. False if the counts differ. */
bool relation_rename(binder *b, relation *r, int first, ast_names names);

/* Finds a window whose start and end are both among these expressions over `input`, and gives a
 * WINDOW_ATTACHED for it; or a WINDOW_NONE. `*origin` is the window, or NULL. */
window_spec relation_attached_window(const relation *input, const expr *const *keys, int count,
                                     const window_spec **origin);
/* The same for the end alone of a window that has closed. */
window_spec relation_closed_window(const relation *input, const expr *const *keys, int count,
                                   const window_spec **origin);
/* For an operator that holds rows until `origin` closes: only its columns keep their meaning. */
void relation_keep_only_window(relation *r, const window_spec *origin);

/* ---- Expressions ---- */

/* An expression whose value an earlier node has put into a column. */
typedef struct known_expr {
    const ast_expr *source;
    int column; /* NO_COLUMN if it failed */
} known_expr;

typedef struct known_exprs {
    known_expr *items;
    int count;
    hash_index index;
} known_exprs;

typedef struct known_subquery {
    const ast_expr *source;
    const expr *value; /* NULL if it failed */
    const struct known_subquery *earlier;
} known_subquery;

typedef struct scope {
    const relation *names; /* where names are looked up */
    relation *row;         /* what expressions read; unless grouped, it begins with `names` */
    const char *clause;    /* for messages, as in "WHERE" */
    bool is_grouped;
    known_exprs keys;                 /* of GROUP BY; matched by their form */
    known_exprs calls;                /* aggregates, ranks and window bounds; matched by identity */
    const known_subquery *subqueries; /* likewise */
    const struct row_source *source;  /* of `names`, where subqueries may stand */
    bool sees_outer;                  /* the columns of the queries around */
} scope;

static inline scope scope_of(relation *input, const char *clause)
{
    return (scope){.names = input, .row = input, .clause = clause};
}

/* For the expressions of a query, as against those of a table or of a function's arguments. */
static inline scope query_scope_of(relation *input, const char *clause)
{
    return (scope){.names = input, .row = input, .clause = clause, .sees_outer = true};
}

/* known.c. Each list is searched in one way: by form, which is all of an expression but its letter
 * case and the qualifying of its names; or by identity. The first to be added is the one found. */

bool same_form(const relation *names, const ast_expr *x, const ast_expr *y);
const known_expr *known_by_form(const known_exprs *known, const relation *names, const ast_expr *e);
void known_add_form(binder *b, known_exprs *known, const relation *names, known_expr added);
const known_expr *known_by_identity(const known_exprs *known, const ast_expr *e);
/* False if it was there. */
bool known_add_identity(binder *b, known_exprs *known, known_expr added);
const known_subquery *known_subquery_of(const scope *s, const ast_expr *e);

/* bind_name.c */

#define AMBIGUOUS (-2)

/* The one of these columns that a name without a table leads to; or NO_COLUMN, or AMBIGUOUS. */
int find_bare_name(const relation *names, column_range among, const char *name);
/* The first field of that name, or NO_COLUMN. */
int find_field(binder *b, const type *row, const char *name);
/* The column of `names` that the expression is; or NO_COLUMN, also if that is ambiguous. */
int find_column(const relation *names, const ast_expr *e);
bool has_column(const relation *names, const char *name);
bool has_table(const relation *names, const char *name);
/* Whether `path` is `database.table` or `catalog.database.table` for the column. */
bool column_lies_at(const relation *names, const relation_column *c, const ast_expr *path);
/* For an AST_NAME, AST_POSITION or AST_FIELD. */
const expr *bind_name(binder *b, const scope *s, const ast_expr *e);

/* bind_expr.c */

const expr *bind_expr(binder *b, const scope *s, const ast_expr *e);
/* NULL if any of them fails. */
const expr **bind_exprs(binder *b, const scope *s, ast_exprs list);
/* A BOOLEAN. Also NULL if `e` is. */
const expr *bind_condition(binder *b, const scope *s, const char *clause, const ast_expr *e);
/* These two pass a failed operand on. */
const expr *bind_cast(binder *b, const expr *from, const type *to, place at);
const expr *bind_milliseconds(binder *b, const expr *timestamp, place at);

/* ---- Queries ---- */

/* bind_query.c */
relation *bind_query(binder *b, const ast_query *query);
/* `outer` is what the view's own query can see. */
relation *bind_view(binder *b, const ast_view *view, const local_views *outer);

/* bind_select.c */
relation *bind_select(binder *b, const ast_select *select, place at);

/* bind_from.c */
relation *bind_from(binder *b, const ast_from *from);

/* bind_table.c */
relation *bind_scan(binder *b, const catalog_entry *entry, const ast_table_use *use);
/* The table as it is written, without its VIRTUAL columns. */
table_def *bind_sink_def(binder *b, const catalog_entry *entry, option_list hints);
/* Where the column is in `def`, or NO_COLUMN. Call it for each in turn, with `*stored` from 0. */
int table_place_of_column(const table_def *def, const ast_column *c, int *stored);
/* Whether the two would take each other's input, rather than share a scan. */
bool sources_contend(const struct table_source *x, const struct table_source *y);
void check_table(binder *b, const catalog_entry *entry);

/* bind_metadata.c. Adds the table's METADATA columns to `def`, which has the stored ones. */
void bind_metadata(binder *b, const ast_table *table, bool is_written, table_def *def);

/* builtin.c */
/* Some are there more than once. */
ast_names builtin_names(arena *a);
void *refuse_unknown_function(binder *b, const ast_expr *e);

/* bind_window.c */
relation *bind_window(binder *b, relation *input, const ast_window *window, place at);
/* The kind of a call of TUMBLE, HOP or SESSION in the older form; else WINDOW_NONE. */
window_kind group_window_kind(const ast_expr *e);
/* For TUMBLE_START and the like, which of the window's columns it gives; else -1. */
int group_window_part(const ast_expr *e);
/* Reads the arguments of either kind of call. */
bool read_group_window(binder *b, const ast_expr *call, ast_window *out);
/* Whether TUMBLE_START or the like, as `bound`, speaks of the window that `key` makes. */
bool group_window_matches(binder *b, const scope *s, const ast_expr *key, const ast_expr *bound);

/* bind_group.c */
bool is_aggregate(const ast_expr *e);
/* False if it is refused. */
bool bind_aggregate_call(binder *b, const scope *rows, const ast_expr *e, aggregate_call *call);
/* Moves the scope on to the groups, in which `calls` are then known. False if that fails. */
bool bind_grouping(binder *b, scope *s, const ast_group *group, ast_exprs calls, place at);
relation *bind_distinct(binder *b, relation *input, place at);

/* bind_sink.c. The root of the plan of a STATEMENT_QUERY. */
plan_node *bind_sink(binder *b, const ast_statement *s);
/* A root that prints these rows. */
plan_node *bind_result(binder *b, const relation *query, place at);
