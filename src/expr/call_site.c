/* What resolvers use to settle a call, and the folding of calls on constants. */
#include "expr/function.h"

#define TYPES_SHOWN 8

weir_status call_site_cast(call_site *site, int index, const type *to, weir_error *err)
{
    return expr_cast(site->env, site->args[index], to, CAST_EXPLICIT, &site->args[index], err);
}

weir_status call_site_unify(call_site *site, int first, int step, const type **common,
                            weir_error *err)
{
    arena *a = site->env->arena;
    const type *so_far = type_simple(TYPE_NULL);
    for (int i = first; i < site->arg_count; i += step) {
        const type *next = site->args[i]->type, *both = type_common(a, so_far, next);
        if (!both)
            return refuse(err, NO_PLACE, "%s cannot mix %s and %s; CAST one of them",
                          site->function->name, type_name(a, so_far), type_name(a, next));
        so_far = both;
    }
    for (int i = first; i < site->arg_count; i += step) TRY(call_site_cast(site, i, so_far, err));
    *common = so_far;
    return WEIR_OK;
}

weir_status call_site_refuse(const call_site *site, const char *wanted, weir_error *err)
{
    error_set(err, WEIR_INVALID, NO_PLACE, "%s cannot take (", site->function->name);
    for (int i = 0; i < MIN(site->arg_count, TYPES_SHOWN); i++)
        error_append(err, "%s%s", i ? ", " : "", type_name(site->env->arena, site->args[i]->type));
    error_append(err, "%s); it takes %s", site->arg_count > TYPES_SHOWN ? ", ..." : "", wanted);
    return WEIR_INVALID;
}

bool call_site_literal(const call_site *site, int index, value *out)
{
    if (index >= site->arg_count) return false;
    const expr *arg = site->args[index];
    if (arg->kind != EXPR_LITERAL || arg->literal.is_null) return false;
    *out = arg->literal;
    return true;
}

typedef struct folding {
    evaluator *ev;
    const expr **call;
} folding;

/* A call that fails is left to fail row by row, since its branch may never be taken. */
static weir_status fold(void *context, weir_error *err)
{
    (void)err;
    const folding *f = context;
    column result = expr_eval(f->ev, *f->call, &(batch){.size = 1}, selection_all(1));
    if (f->ev->failure_count == 0)
        *f->call = expr_literal(f->ev->arena, (*f->call)->type, column_get(&result, 0));
    return WEIR_OK;
}

weir_status call_site_finish(const call_site *site, const expr **out, weir_error *err)
{
    if (site->replacement) {
        *out = site->replacement;
        return WEIR_OK;
    }
    arena *a = site->env->arena;
    expr made = {.kind = EXPR_CALL,
                 .type = site->type,
                 .function = site->function,
                 .args = site->args,
                 .arg_count = site->arg_count,
                 .kernel = site->kernel,
                 .prepared = site->prepared,
                 .local_zone = site->env->local_zone};
    *out = arena_copy(a, &made, sizeof made);
    if (site->function->is_volatile || site->stays_a_call) return WEIR_OK;
    for (int i = 0; i < site->arg_count; i++)
        if (site->args[i]->kind != EXPR_LITERAL) return WEIR_OK;
    folding f = {evaluator_new(a->budget), out};
    f.ev->arena = a;
    weir_status status = memory_guard(fold, &f, err);
    evaluator_free(f.ev);
    return status;
}
