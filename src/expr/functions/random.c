/* RAND, RAND_INTEGER and UUID. Numbers come from the generator that java.util.Random specifies, so
 * a seed gives Flink's sequence. Each thread runs through that sequence by itself. */
#include <stdlib.h>

#include "expr/functions/encoding.h"
#include "expr/functions/math.h"

#define MULTIPLIER UINT64_C(0x5DEECE66D)
#define UUID_BYTES 16
#define UUID_CHARACTERS 36

/* The state of one call on one thread. */
typedef struct generator {
    const expr *call;
    uint64_t state;
} generator;

typedef struct generators {
    arena *arena;
    generator *all;
    size_t count;
} generators;

static void *new_generators(arena *a)
{
    return arena_copy(a, &(generators){.arena = a}, sizeof(generators));
}

static bool has_seed(const expr *e)
{
    return e->arg_count > (e->type->kind == TYPE_INT);
}

/* What is prepared is the seed, if that is a constant. */
weir_status resolve_seed(call_site *site, weir_error *err)
{
    (void)err;
    value seed;
    if (site->arg_count > (site->type->kind == TYPE_INT) && call_site_literal(site, 0, &seed))
        site->prepared = arena_copy(site->env->arena, &seed.as_int, sizeof seed.as_int);
    return WEIR_OK;
}

static uint64_t *state_of(call *c)
{
    generators *own = evaluator_resource(c->ev, new_generators);
    for (size_t i = 0; i < own->count; i++)
        if (own->all[i].call == c->expr) return &own->all[i].state;
    uint64_t seed;
    if (c->expr->prepared)
        seed = *(const uint64_t *)c->expr->prepared;
    else
        arc4random_buf(&seed, sizeof seed);
    ARENA_PUSH(own->arena, own->all, own->count, (generator){c->expr, seed ^ MULTIPLIER});
    return &own->all[own->count - 1].state;
}

/* A seed that is not a constant starts the sequence anew in each row. */
static const int64_t *seeds_by_row(const call *c, const column *args)
{
    return has_seed(c->expr) && !c->expr->prepared ? args[0].ints : NULL;
}

/* Only the low 48 bits of the state count. */
static int64_t next_bits(uint64_t *state, int count)
{
    *state = *state * MULTIPLIER + 11;
    return (int64_t)(*state << 16 >> (64 - count));
}

static int64_t next_below(uint64_t *state, int64_t bound)
{
    int64_t drawn = next_bits(state, 31);
    if ((bound & (bound - 1)) == 0) return drawn * bound >> 31;
    while (drawn - drawn % bound + bound - 1 > INT32_MAX) drawn = next_bits(state, 31);
    return drawn % bound;
}

void random_doubles(call *c, const column *args, selection rows, column *out)
{
    uint64_t *state = state_of(c);
    const int64_t *seeds = seeds_by_row(c, args);
    FOR_EACH_ROW (row, rows) {
        if (seeds) *state = (uint64_t)seeds[row] ^ MULTIPLIER;
        int64_t high = next_bits(state, 26);
        out->floats[row] = (double)(high << 27 | next_bits(state, 27)) * 0x1p-53;
    }
}

void random_integers(call *c, const column *args, selection rows, column *out)
{
    uint64_t *state = state_of(c);
    const int64_t *seeds = seeds_by_row(c, args), *bounds = args[c->expr->arg_count - 1].ints;
    FOR_EACH_ROW (row, rows) {
        if (seeds) *state = (uint64_t)seeds[row] ^ MULTIPLIER;
        bool is_valid = bounds[row] > 0 && bounds[row] <= INT32_MAX;
        out->ints[row] = is_valid ? next_below(state, bounds[row]) : 0;
        if (!is_valid)
            call_fail_row(c, row, "the bound of RAND_INTEGER must be a positive INT, not %lld",
                          (long long)bounds[row]);
    }
}

/* Version 4 of RFC 4122, from the system's secure generator. */
void random_uuids(call *c, const column *args, selection rows, column *out)
{
    (void)args;
    uint8_t *bytes = ARENA_ARRAY(c->arena, uint8_t, UUID_BYTES * rows.count);
    arc4random_buf(bytes, UUID_BYTES * rows.count);
    FOR_EACH_ROW (row, rows) {
        bytes[6] = 0x40 | (bytes[6] & 0x0F);
        bytes[8] = 0x80 | (bytes[8] & 0x3F);
        char *at = arena_bytes(c->arena, UUID_CHARACTERS);
        out->texts[row] = (str){at, UUID_CHARACTERS};
        for (int i = 0; i < UUID_BYTES; i++, bytes++) {
            if (i == 4 || i == 6 || i == 8 || i == 10) *at++ = '-';
            at = hex_write(at, (str){(const char *)bytes, 1}, HEX_LOWER);
        }
    }
}
