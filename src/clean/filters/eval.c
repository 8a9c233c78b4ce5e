/* The eval filter stores the value of a JavaScript expression. */
#include "clean/eval/script.h"

typedef struct evaluation {
    weir_key field;
    const script *script;
} evaluation;

static void *init(setup *s)
{
    evaluation made = {setup_field(s, "field"),
                       script_compile(s, setup_required(s, "expr", CONFIG_SCALAR))};
    return arena_copy(s->arena, &made, sizeof made);
}

static weir_outcome filter(const void *state, void *local, record *r)
{
    (void)local;
    const evaluation *e = state;
    weir_json result = script_run(e->script, r);
    if (result.kind == WEIR_JSON_MISSING) return WEIR_RECORD_FAILED;
    record_set(r, e->field, result);
    return WEIR_RECORD_OK;
}

const weir_plugin EVAL_FILTER = {BUILT_IN("eval", "field", "expr"), init, .filter = filter};
