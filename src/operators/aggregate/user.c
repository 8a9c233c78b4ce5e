#include "operators/aggregate/user.h"

#include "data/codec.h"
#include "expr/user/call.h"

/* Several arguments travel as one ROW. */
static const weir_value *spread(const user_function *f, value given, value *out)
{
    out[0] = given;
    for (int i = 0; f->take_count > 1 && i < f->take_count; i++)
        out[i] = nested_get(given.as_nested, i, 0);
    return values_for_user(out);
}

static void finish(const weir_call *c, arena *released)
{
    weir_error err;
    if (c->failure)
        error_set(&err, WEIR_BAD_DATA, NO_PLACE, "%s: %s", c->function->base.name, c->failure);
    if (released) arena_deinit(released);
    if (c->failure) memory_unwind(&err);
}

static value result_of(weir_call *c, const void *state)
{
    value given = value_from_user(c->function->definition->result(c, state));
    if (!c->failure) given = user_result_checked(c, c->function->gives, given);
    finish(c, NULL);
    return given;
}

/* ---- As a flat accumulator ---- */

static void add(const accumulator *acc, char *const *states, const column *values, selection rows,
                const uint8_t *kinds)
{
    const user_function *f = acc->call->user;
    memory unlimited = {0};
    arena own = {.budget = &unlimited};
    weir_call c = {.function = f, .arena = &own};
    value args[USER_MAX_ARGUMENTS];
    FOR_EACH_ROW (row, rows) {
        bool retracts = kinds && row_kind_retracts(kinds[row]);
        (retracts ? f->definition->retract : f->definition->add)(
            &c, states[row] + acc->offset, spread(f, column_get(values, row), args));
    }
    finish(&c, &own);
}

static void merge(const accumulator *acc, char *const *into, const char *const *from,
                  uint32_t count, int sign)
{
    assert(sign > 0);
    (void)sign;
    memory unlimited = {0};
    arena own = {.budget = &unlimited};
    weir_call c = {.function = acc->call->user, .arena = &own};
    for (uint32_t i = 0; i < count; i++)
        c.function->definition->merge(&c, into[i] + acc->offset, from[i] + acc->offset);
    finish(&c, &own);
}

static uint32_t result(const accumulator *acc, const char *const *states, uint32_t count,
                       const column *out, arena *a)
{
    weir_call c = {.function = acc->call->user, .arena = a};
    /* A result may point into the state, which is about to move or go. */
    for (uint32_t i = 0; i < count; i++)
        column_set(out, i, value_detach(a, out->type, result_of(&c, states[i] + acc->offset)));
    return count;
}

const flat_methods *user_flat_methods(const aggregate_call *call)
{
#define SIZED(bytes)                     \
    {                                    \
        bytes, add, merge, result, false \
    }
#define SIZED_FROM(bytes) \
    SIZED(bytes), SIZED((bytes)*5 / 4), SIZED((bytes)*6 / 4), SIZED((bytes)*7 / 4)
    static const flat_methods BY_SIZE[] = {
        SIZED(8),
        SIZED(16),
        SIZED(24),
        SIZED_FROM(32),
        SIZED_FROM(64),
        SIZED_FROM(128),
        SIZED_FROM(256),
        SIZED_FROM(512),
        SIZED_FROM(1024),
        SIZED_FROM(2048),
        SIZED(USER_MAX_STATE_BYTES),
    };
    const weir_function *d = call->user->definition;
    if (!d->merge || call->distinct) return NULL;
    const flat_methods *fitting = BY_SIZE;
    while (fitting->size < d->state_bytes) fitting++;
    return fitting;
}

/* ---- From values that were kept ---- */

value user_result_of_values(const aggregate_call *call, const boxed_value *values, size_t count,
                            arena *a)
{
    const user_function *f = call->user;
    weir_call c = {.function = f, .arena = a};
    void *state = arena_alloc_zeroed(a, f->definition->state_bytes);
    value args[USER_MAX_ARGUMENTS];
    for (const boxed_value *kept = values; kept < values + count && !c.failure; kept++) {
        spread(f, boxed_decode(call, kept->encoded, a), args);
        for (int64_t times = call->distinct ? 1 : kept->times; times > 0; times--)
            f->definition->add(&c, state, values_for_user(args));
    }
    finish(&c, NULL);
    return result_of(&c, state);
}
