/* Aggregate functions: their names, what they take and what they give. */
#pragma once

#include "expr/expr.h"

typedef enum aggregate_kind {
    AGGREGATE_COUNT,
    AGGREGATE_SUM,
    AGGREGATE_SUM0,
    AGGREGATE_AVG,
    AGGREGATE_MIN,
    AGGREGATE_MAX,
    AGGREGATE_VAR_POP,
    AGGREGATE_VAR_SAMP,
    AGGREGATE_STDDEV_POP,
    AGGREGATE_STDDEV_SAMP,
    AGGREGATE_FIRST_VALUE,
    AGGREGATE_LAST_VALUE,
    AGGREGATE_LISTAGG,
    AGGREGATE_ARRAY_AGG,
    AGGREGATE_COLLECT,
    AGGREGATE_PERCENTILE,     /* of a DOUBLE, or of a ROW of that and its frequency */
    AGGREGATE_JSON_ARRAYAGG,  /* of each row's own JSON_ARRAY */
    AGGREGATE_JSON_OBJECTAGG, /* of a ROW of the key and each row's own JSON_OBJECT */
    AGGREGATE_USER,           /* of its one argument, or of a ROW of several */
} aggregate_kind;

typedef struct aggregate_call {
    aggregate_kind kind;
    const char *name;
    const expr *argument;  /* NULL for COUNT(*) */
    const expr *parameter; /* a literal: LISTAGG's separator, PERCENTILE's fraction; or NULL */
    const expr *filter;    /* FILTER (WHERE ...), or NULL */
    bool distinct;
    bool keeps_nulls; /* ARRAY_AGG, unless it says IGNORE NULLS */
    bool is_of_field; /* of a C program's records, which no CAST can widen */
    const type *type; /* of the result */
    const struct user_function *user;
} aggregate_call;

/* The names of the aggregate functions; NULL past the last. */
const char *aggregate_name(int index);

/* Whether `name`, in any letter case, is one of them. */
bool aggregate_exists(const char *name);

/* Checks the arguments (none for COUNT(*)) and fills in all but `filter`. The caller adds the
 * place to a refusal. */
weir_status aggregate_call_init(const expr_env *env, const char *name, const expr *const *args,
                                int arg_count, bool distinct, aggregate_call *out, weir_error *err);

/* The same for a user's function. */
weir_status aggregate_call_init_user(const expr_env *env, const struct user_function *f,
                                     const expr *const *args, int arg_count, bool distinct,
                                     aggregate_call *out, weir_error *err);

bool aggregate_call_equal(const aggregate_call *a, const aggregate_call *b);
uint64_t aggregate_call_hash(const aggregate_call *call);

/* Whether the results for the parts of a group can be put together. If so, the next two give the
 * call for each part, and the call on their results. */
bool aggregate_call_merges(const aggregate_call *call);
aggregate_call aggregate_call_for_part(arena *a, aggregate_call whole);
aggregate_call aggregate_call_merging(const aggregate_call *whole, const expr *results);
