/* The bool filter keeps the records for which a condition is true. */
#include "clean/condition.h"

static void *init(setup *s)
{
    return condition_compile(s, setup_required(s, "conditions", CONFIG_SCALAR));
}

static weir_outcome filter(const void *state, void *local, record *r)
{
    (void)local;
    return condition_test(state, r);
}

const weir_plugin BOOL_FILTER = {BUILT_IN("bool", "conditions"), init, .filter = filter};
