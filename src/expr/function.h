/* How a scalar function is written: a resolver that runs at plan time, and the kernels it picks
 * from. Each family of functions is a file under functions/ with one table, listed in registry.c.
 */
#pragma once

#include "expr/eval.h"

/* ---- At run time ---- */

typedef struct call {
    evaluator *ev;
    arena *arena;     /* for the contents of results */
    const expr *expr; /* its type, its arguments' types and what was prepared */
    const batch *input;
    uint32_t row; /* the row that a `per_row` kernel is on */
} call;

/* A kernel sets one of the first four functions. Unless it `sees_nulls`, a row with a NULL argument
 * is NULL, and the kernel is not given that row. */
typedef struct kernel {
    /* The simple way. Returns the result, NULL_VALUE, or call_fail(...). */
    value (*per_row)(call *c, const value *args);
    /* The fast way. Fills `rows` of `out`, which has room for them, and has `nulls` (false for
     * those rows) if the kernel `makes_nulls` or `sees_nulls`. */
    void (*per_batch)(call *c, const column *args, selection rows, column *out);
    /* The fast way for a condition that is never NULL itself. Writes those of `rows` for which it
     * holds to `kept`, and returns how many they are. */
    uint32_t (*keep)(call *c, const column *args, selection rows, uint32_t *kept);
    /* For CASE and the like: evaluates its own arguments, on the rows that need them. */
    column (*lazy)(call *c, const batch *input, selection rows);
    /* Optional, beside `lazy`: a quicker way to the rows for which a condition is true. */
    selection (*lazy_keep)(call *c, const batch *input, selection rows);
    bool sees_nulls;
    bool makes_nulls;
} kernel;

/* Fails a row, which is then set aside. A `per_batch` kernel still stores a valid value for it. */
PRINTF_LIKE(3, 4) void call_fail_row(call *c, uint32_t row, const char *format, ...);

/* The same, in a `per_row` kernel: `return call_fail(c, "...")`. */
#define call_fail(c, ...) (call_fail_row(c, (c)->row, __VA_ARGS__), NULL_VALUE)

/* This thread's own instance of something, made by `make` on first use. `make` also names it. The
 * arena that `make` is given lasts as long as the evaluator. */
void *evaluator_resource(evaluator *ev, void *(*make)(arena *a));

/* An empty buffer, which is the caller's until its kernel returns or calls call_show. */
buffer *call_scratch(call *c);

/* A value as a message shows it: shortened, and in quotes if it is text. */
const char *call_show(call *c, const type *t, value v);

/* ---- At plan time ---- */

typedef struct call_site {
    const expr_env *env;
    const struct function *function;
    /* A resolver may replace them, with casts say, and change the count. It keeps those that the
     * result depends on, as calls are compared and written by them; a literal costs nothing. */
    const expr **args;
    int arg_count;
    /* What it settles. Where the table gives `result` and `kernel`, these start from them. */
    const type *type;
    const kernel *kernel;
    const void *prepared; /* may depend on the arguments' types, and on those that are literals */
    bool stays_a_call;    /* even on constants, because the call around it looks for it */
    const expr *replacement; /* or, instead, another expression that means the same */
} call_site;

/* A family's table ends with a NULL name. Entries may share a name; the first that fits is used. */
typedef struct function { // NOLINT(clang-analyzer-optin.performance.Padding): ordered to be read
    const char *name;
    /* One letter for each argument, which is checked and cast before `resolve` sees it:
     *
     *   s  text       y  bytes, or text as its bytes   b  BOOLEAN     i  any integer
     *   f  any number, as a DOUBLE      n  any number, as it is       d  DATE
     *   t  TIMESTAMP or TIMESTAMP_LTZ   a  ARRAY       m  MAP         x  anything
     *   v  INTERVAL
     *
     * Those after a '|' may be left out, and a final '*' repeats the last any number of times. A
     * bare NULL fits every letter, and is given a type that does, except under 'x'. */
    const char *signature;
    type_kind result; /* type_simple of it; TYPE_NULL if `resolve` decides */
    const kernel *kernel;
    weir_status (*resolve)(call_site *site, weir_error *err); /* may be NULL */
    bool is_volatile; /* reads the clock or draws random numbers, so is never folded */
} function;

/* A kernel for a table entry, as in {"MD5", "y", TYPE_STRING, PER_ROW(md5)}. */
#define PER_ROW(fn) .kernel = (&(const kernel){.per_row = (fn)})
#define PER_BATCH(fn) .kernel = (&(const kernel){.per_batch = (fn)})
#define SEEING_NULLS(fn) .kernel = (&(const kernel){.per_row = (fn), .sees_nulls = true})
#define WITH_KERNEL(...) .kernel = (&(const kernel){__VA_ARGS__})

/* Casts argument `index` as CAST would. */
weir_status call_site_cast(call_site *site, int index, const type *to, weir_error *err);

/* Casts every `step`th argument from `first` on to the type that holds them all, and gives it. */
weir_status call_site_unify(call_site *site, int first, int step, const type **common,
                            weir_error *err);

/* Refuses the call, naming the argument types that it got and `wanted`, which says what it takes.
 */
weir_status call_site_refuse(const call_site *site, const char *wanted, weir_error *err);

/* Whether argument `index` is there and is a literal other than NULL, and if so its value. */
bool call_site_literal(const call_site *site, int index, value *out);

/* Makes the call that `site` has settled, or its value if that is constant. */
weir_status call_site_finish(const call_site *site, const expr **out, weir_error *err);

/* A call of a function that is in no table, so that no script can name it. Nothing is folded. */
const expr *expr_inner_call(arena *a, const function *f, const type *t, const expr *first,
                            const expr *second);

extern const function LOGIC_FUNCTIONS[], COMPARISON_FUNCTIONS[], CONDITIONAL_FUNCTIONS[],
    ARITHMETIC_FUNCTIONS[], MATH_FUNCTIONS[], COLLECTION_FUNCTIONS[], STRING_FUNCTIONS[],
    STRING_BUILD_FUNCTIONS[], SPLIT_FUNCTIONS[], LIKE_FUNCTIONS[], REGEXP_FUNCTIONS[],
    ENCODING_FUNCTIONS[], HASH_FUNCTIONS[], URL_FUNCTIONS[], PRINTF_FUNCTIONS[],
    TIME_ARITHMETIC_FUNCTIONS[], TIME_FIELD_FUNCTIONS[], TIME_TEXT_FUNCTIONS[],
    JSON_QUERY_FUNCTIONS[], JSON_BUILD_FUNCTIONS[];
