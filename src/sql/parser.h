/* A recursive-descent parser, one file for each part of the grammar. A syntax error unwinds to the
 * start of the statement, which is safe since all memory is in an arena. */
#pragma once

#include <setjmp.h>

#include "expr/functions/time_unit.h"
#include "sql/catalog.h"
#include "sql/lexer.h"
#include "sql/limits.h"

/* Parses the tokens of one statement, and records its errors. The tree does not refer to them. */
const ast_statement *parse_statement(arena *a, const token *tokens, const catalog *names,
                                     diagnostics *found);

/* Types with commas between them, as the fields of a ROW. NULL if any was refused. */
const type *parse_type_list(arena *a, const char *text, diagnostics *found);

/* ---- The rest is for the parser's own files ---- */

typedef struct parser {
    arena *arena;
    diagnostics *found;
    const catalog *catalog;
    const token *next;
    int depth;
    jmp_buf on_error;
    /* For suggestions: the phrases that were looked for at `tried_at`, and the latest alias that
     * had no AS, which may be a misspelt keyword. */
    const token *tried_at;
    const char *tried[64];
    size_t tried_count;
    const token *bare_alias;
} parser;

/* A phrase is keywords and symbols with a space between them, as in "IS NOT NULL". */
bool token_begins(const token *t, const char *phrase);
bool token_is_name(const token *t);
bool token_is_string(const token *t);
/* Whether it is a keyword that goes on from an expression, and so cannot begin one. */
bool token_is_reserved(const token *t);

const token *parser_take(parser *p);
bool parser_sees(parser *p, const char *phrase);
bool parser_accept(parser *p, const char *phrase);
void parser_expect(parser *p, const char *phrase);
/* Takes one of a NULL-terminated list of phrases and gives its index, or gives -1. */
int parser_accept_any(parser *p, const char *const *phrases);
#define PHRASES(...) ((const char *const[]){__VA_ARGS__, NULL})

/* Skips to the ")" that closes a "(" which was already taken, and takes it. */
void parser_skip_to_close(parser *p);

/* Records an error and goes on. */
PRINTF_LIKE(3, 4) void parser_refuse(parser *p, place at, const char *format, ...);
void parser_report(parser *p, const weir_error *err);
/* These two give up the statement. */
PRINTF_LIKE(3, 4) _Noreturn void parser_fail(parser *p, place at, const char *format, ...);
_Noreturn void parser_fail_expecting(parser *p, const char *what);

/* Goes one level deeper; the caller puts `depth` back. */
void parser_descend(parser *p);
/* Fails if a list with `count` of `what` may have no more. */
void parser_check_room(parser *p, int count, const char *what);

ast_name parse_name(parser *p, const char *what);
ast_names parse_name_list(parser *p);
ast_table_use parse_table_use(parser *p);
ast_name parse_alias(parser *p);
void parse_options(parser *p, option_list *into);
int64_t parse_count(parser *p);

/* parse_path.c */
/* A name of up to `depth` parts: 1 for a catalog, 2 for a database, and 3 for what lies in one. */
ast_name parse_path(parser *p, int depth, const char *what);
ast_name parse_table_name(parser *p);
bool token_begins_call(const token *t);
/* Sets *user if the name is that of a user's function, and else to NULL. */
ast_name parse_function_name(parser *p, const catalog_entry **user);

/* parse_type.c. NULL if it was refused. `not_null` may be NULL. */
const type *parse_type(parser *p, bool *not_null);

/* parse_literal.c */
str parse_string(parser *p, const char *what);
/* NULL, with nothing taken, if no literal comes next. */
const ast_expr *parse_literal(parser *p);
const ast_expr *make_literal(parser *p, place at, const type *t, value v);
const ast_expr *make_text(parser *p, place at, str text);
const ast_expr *refuse_literal(parser *p, place at, const char *problem);
/* Takes `least` to `most` digits; -1 if there are too few. */
int64_t take_digits(const char **at, int base, int least, int most);

/* parse_interval.c */
/* NULL if it names none. */
const time_unit *token_time_unit(const token *t);
/* At INTERVAL. NULL, with nothing taken, if that is the name of a column here. */
const ast_expr *parse_interval(parser *p);
/* The units that follow INTERVAL. */
const type *parse_interval_type(parser *p);

/* parse_expr.c */
const ast_expr *parse_expr(parser *p);
/* One that stops before any comparison or IN. */
const ast_expr *parse_sum(parser *p);
ast_exprs parse_expr_list(parser *p);
void append_expr(parser *p, ast_exprs *list, const ast_expr *e);
ast_expr *make_expr(parser *p, ast_expr_kind kind, place at, const char *name, ast_exprs args);
ast_exprs copy_exprs(parser *p, const ast_expr *const *items, size_t count);
#define EXPRS(p, ...) \
    copy_exprs(p, (const ast_expr *[]){__VA_ARGS__}, COUNT_OF(((const ast_expr *[]){__VA_ARGS__})))
#define MAKE_CALL(p, at, name, ...) make_expr(p, AST_CALL, at, name, EXPRS(p, __VA_ARGS__))
#define MAKE_LEAF(p, kind, at, name) make_expr(p, kind, at, name, (ast_exprs){0})

/* parse_call.c. At a name that is followed by "(". */
const ast_expr *parse_call(parser *p);
/* The same, after the name and the "(". */
ast_expr *parse_arguments(parser *p, ast_name name, const catalog_entry *user);

/* parse_over.c */
void parse_window_definition(parser *p, ast_over *over);

/* parse_json.c. Each begins after "(" and stops before ")". */
ast_exprs parse_json_exists(parser *p);
ast_exprs parse_json_value(parser *p);
ast_exprs parse_json_query(parser *p);
ast_exprs parse_json_object(parser *p);
ast_exprs parse_json_array(parser *p);

/* parse_query.c */
bool token_begins_query(const token *t);
/* Whether it is a "(" around a query: as in `((SELECT 1) UNION (SELECT 2))`, but not in
 * `((SELECT 1) + 2)` or `((SELECT 1) t JOIN u)`. */
bool token_opens_query(const token *t);
const ast_query *parse_query(parser *p);
ast_orders parse_order_list(parser *p);

/* parse_hint.c. Applies the hints that follow a SELECT to its FROM clause. Each may be NULL. */
void parse_query_hints(parser *p, const token *hint, const ast_from *from);

/* parse_group.c. After GROUP BY. */
void parse_group_by(parser *p, ast_group *group);

/* parse_from.c */
const ast_from *parse_from(parser *p);
ast_from *make_from(parser *p, ast_from_kind kind, place at);
