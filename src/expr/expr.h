/* Typed expression trees. They are built at plan time, with every type, cast, pattern and kernel
 * settled, and are then read-only: all workers share them.
 *
 * Operators and special forms are calls too, by these names:
 *
 *   = <> < <= > >= + - * / % ||     "-" and "+" also take one argument
 *   AND OR                          two or more arguments
 *   NOT, IS NULL, IS TRUE, IS FALSE, IS DISTINCT FROM     the negated forms are NOT of these
 *   IN (value, candidate...)        BETWEEN is written with >= and <=
 *   CASE (condition, result, ..., otherwise)
 *   LIKE, SIMILAR TO (text, pattern [, escape])
 *   $DIFFERENCE (a, b, a NULL of the interval type)       for (a - b) DAY and the like
 *   ARRAY, MAP, ROW                 constructors; ITEM (array or map, subscript)
 *
 * Keywords inside a call are passed as upper-case text literals:
 *
 *   EXTRACT (unit, time)            FLOOR, CEIL (time, unit)
 *   TIMESTAMPADD, TIMESTAMPDIFF (unit, a, b)
 *   TRIM ('BOTH' | 'LEADING' | 'TRAILING', characters, text)
 *   POSITION (needle, text [, from])     OVERLAY (text, new, from [, length])
 *   SUBSTRING (text, from [, length])    OVERLAPS (start, end, start, end)
 *   IS JSON (text, 'VALUE' | 'SCALAR' | 'ARRAY' | 'OBJECT')
 *   JSON_EXISTS (text, path, on error: 'TRUE' | 'FALSE' | 'UNKNOWN' | 'ERROR')
 *   JSON_VALUE (text, path, a NULL of the returned type, on empty, its default, on error, its
 *               default), where each "on" is 'NULL' | 'ERROR' | 'DEFAULT'
 *   JSON_QUERY (text, path, a NULL of the returned type, 'WITHOUT' | 'CONDITIONAL' |
 *               'UNCONDITIONAL', on empty, on error), with 'NULL' | 'ERROR' | 'ARRAY' | 'OBJECT'
 *   JSON_OBJECT ('NULL' | 'ABSENT', key, value, ...)     JSON_ARRAY ('NULL' | 'ABSENT', value, ...)
 */
#pragma once

#include "base/buffer.h"
#include "base/zone.h"
#include "data/column.h"

typedef enum expr_kind { EXPR_COLUMN, EXPR_LITERAL, EXPR_CALL } expr_kind;

typedef struct expr {
    expr_kind kind;
    const type *type;
    int column;    /* EXPR_COLUMN: which column of the input */
    value literal; /* EXPR_LITERAL */
    /* EXPR_CALL */
    const struct function *function;
    const struct expr **args;
    int arg_count;
    const struct kernel *kernel;
    const void *prepared;   /* the kernel's own: a compiled pattern, say */
    const zone *local_zone; /* that it was built for, and may depend on; or NULL */
} expr;

/* What building an expression depends on. */
typedef struct expr_env {
    arena *arena;
    const zone *local_zone;
} expr_env;

const expr *expr_column(arena *a, int index, const type *t);
/* Borrows whatever the value points to. */
const expr *expr_literal(arena *a, const type *t, value v);

/* Finds the function (in any letter case), checks and casts the arguments, and folds constants.
 * A refusal says what the function takes; the caller adds the place. */
weir_status expr_call(const expr_env *env, const char *name, const expr *const *args, int arg_count,
                      const expr **out, weir_error *err);

/* The names of the functions and operators, some more than once; NULL past the last. */
const char *expr_function_name(int index);

bool expr_function_exists(const char *name);

typedef enum cast_mode {
    CAST_EXPLICIT,
    CAST_TRY,    /* NULL where CAST would fail */
    CAST_ASSIGN, /* into a sink's column: refuses what Flink does not convert unasked */
} cast_mode;

weir_status expr_cast(const expr_env *env, const expr *from, const type *to, cast_mode mode,
                      const expr **out, weir_error *err);

bool expr_calls(const expr *e, const char *function);

/* Stops counting once it is past the limit, as shared terms can make a tree vast. */
int expr_count_terms(const expr *e, int limit);

/* Field `index` of a ROW. */
const expr *expr_field(arena *a, const expr *row, int index);

/* The type that holds values of both, as in CASE and UNION ALL; NULL if there is none. */
const type *type_common(arena *a, const type *x, const type *y);

bool expr_equal(const expr *a, const expr *b);

/* The same for equal ones, within one process. `e` may be NULL. */
uint64_t expr_hash(const expr *e);

/* False if it reads the clock or draws random numbers. */
bool expr_is_deterministic(const expr *e);

/* Sets `used[i]` for each column that it reads. */
void expr_mark_columns(const expr *e, bool *used);

/* Gives a term of the same type to stand for this one, or NULL to have its arguments looked at. */
typedef const expr *expr_replacer(arena *a, const expr *term, const void *context);

/* A copy with the terms that `replace` gives. */
const expr *expr_rewrite(arena *a, const expr *e, expr_replacer *replace, const void *context);

/* A copy with `replacements[i]` in place of each reference to column i; types must match. */
const expr *expr_substitute(arena *a, const expr *e, const expr *const *replacements);

/* As SQL, with the columns named by `input`, a ROW type. */
void expr_write(buffer *out, const expr *e, const type *input);
