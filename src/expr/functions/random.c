/* RAND, RAND_INTEGER and UUID. Numbers come from the generator that java.util.Random specifies, so
 * a seed gives Flink's sequence. A row's place in it follows from the number of its record, so it
 * does not depend on threads or restarts. */
#include <stdlib.h>
#include <xxhash.h>

#include "expr/functions/encoding.h"
#include "expr/functions/math.h"

#define MULTIPLIER UINT64_C(0x5DEECE66D)
#define ADDEND 11
#define UUID_BYTES 16
#define UUID_CHARACTERS 36

/* Where one call stands in the sequence, within a batch. */
typedef struct generator {
    const call *call;
    const int64_t *seeds; /* by row: a seed that is not a constant starts the sequence anew */
    uint64_t state;
    uint64_t draws_per_row;
    uint64_t at_record, at_state; /* the record before, and the state at its start */
    uint64_t repeat_count;
    bool has_begun;
} generator;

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

static generator start(const call *c, const column *args, uint64_t draws_per_row)
{
    generator g = {c, has_seed(c->expr) && !c->expr->prepared ? args[0].ints : NULL,
                   .draws_per_row = draws_per_row};
    if (c->expr->prepared)
        g.at_state = *(const uint64_t *)c->expr->prepared ^ MULTIPLIER;
    else if (!g.seeds)
        arc4random_buf(&g.state, sizeof g.state);
    return g;
}

/* The state after `count` more draws, by squaring the step. */
static uint64_t skip(uint64_t state, uint64_t count)
{
    for (uint64_t factor = MULTIPLIER, addend = ADDEND; count; count /= 2) {
        if (count % 2) state = state * factor + addend;
        addend *= factor + 1;
        factor *= factor;
    }
    return state;
}

/* A state that is far from every row's own. */
static uint64_t branch(uint64_t state, uint64_t which)
{
    return XXH3_64bits_withSeed(&state, sizeof state, which);
}

static void move_to(generator *g, uint32_t row)
{
    const call *c = g->call;
    if (g->seeds) g->state = (uint64_t)g->seeds[row] ^ MULTIPLIER;
    if (!c->expr->prepared) return;
    uint64_t record = c->ev->record_of && c->input->lineage ? c->ev->record_of(c->input, row) : 0;
    /* UNNEST and HOP make several rows of one record. */
    g->repeat_count = g->has_begun && record == g->at_record ? g->repeat_count + 1 : 0;
    g->at_state = skip(g->at_state, (record - g->at_record) * g->draws_per_row);
    g->at_record = record;
    g->has_begun = true;
    g->state = g->repeat_count ? branch(g->at_state, g->repeat_count) : g->at_state;
}

/* Only the low 48 bits of the state count. */
static int64_t next_bits(uint64_t *state, int count)
{
    *state = *state * MULTIPLIER + ADDEND;
    return (int64_t)(*state << 16 >> (64 - count));
}

static int64_t next_below(generator *g, int64_t bound)
{
    int64_t drawn = next_bits(&g->state, 31);
    if ((bound & (bound - 1)) == 0) return drawn * bound >> 31;
    while (drawn - drawn % bound + bound - 1 > INT32_MAX) {
        if (g->call->expr->prepared)
            g->state = branch(g->state, 0); /* the next draw is the next row's */
        drawn = next_bits(&g->state, 31);
    }
    return drawn % bound;
}

void random_doubles(call *c, const column *args, selection rows, column *out)
{
    generator g = start(c, args, 2);
    FOR_EACH_ROW (row, rows) {
        move_to(&g, row);
        int64_t high = next_bits(&g.state, 26);
        out->floats[row] = (double)(high << 27 | next_bits(&g.state, 27)) * 0x1p-53;
    }
}

void random_integers(call *c, const column *args, selection rows, column *out)
{
    generator g = start(c, args, 1);
    const int64_t *bounds = args[c->expr->arg_count - 1].ints;
    FOR_EACH_ROW (row, rows) {
        move_to(&g, row);
        bool is_valid = bounds[row] > 0 && bounds[row] <= INT32_MAX;
        out->ints[row] = is_valid ? next_below(&g, bounds[row]) : 0;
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
