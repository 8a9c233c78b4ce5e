/* Generators of random values and of sequences, for every type. */
#include "connectors/datagen/generator.h"

#include <float.h>
#include <math.h>

#include "data/decimal.h"
#include "data/text_parse.h"
#include "data/text_write.h"

#define DEFAULT_TEXT_LENGTH 100
#define DEFAULT_ELEMENT_COUNT 3
/* Keeps the elements of a batch, and so the time that it takes, within reason. */
#define MOST_LENGTH (1 << 20)
#define MOST_ELEMENTS (1 << 16)

struct generator {
    const type *type;
    bool is_sequence;
    int64_t start;
    value low, high; /* of a random number */
    int64_t max_past_ms;
    int64_t length;
    bool varies_length;
    double null_rate;
    const generator **parts;
};

/* ---- Planning ---- */

typedef struct field_options {
    generator_planner *planner;
    const char *prefix;
    diagnostics *found;
} field_options;

static const option *find(const field_options *f, const char *name)
{
    generator_planner *planner = f->planner;
    arena *a = planner->request->arena;
    const char *key = arena_printf(a, "%s.%s", f->prefix, name);
    ARENA_PUSH(a, planner->known_keys, planner->known_count, key);
    return connector_option(planner->request, key);
}

/* Each of these two leaves `*out` alone unless the option is given, and returns the option. */
static const option *read_option(const field_options *f, const char *name, option_kind kind,
                                 const char *choices, void *out)
{
    const option *given = find(f, name);
    weir_error err;
    if (given &&
        option_apply(&(option_spec){.kind = kind, .choices = choices}, given, out, &err) != WEIR_OK)
        diagnostics_add(f->found, &err);
    return given;
}

static const option *read_number(const field_options *f, const char *name, const type *t,
                                 value *out)
{
    const option *given = find(f, name);
    if (!given) return NULL;
    str text = str_trim(str_of(given->value));
    value number;
    if (text_parse_value(t, text, NULL, &number) &&
        (t->storage != STORAGE_FLOAT || isfinite(number.as_float))) {
        *out = number;
    } else {
        diagnostics_refuse(f->found, given->value_at, "'%s' takes a number of type %s, not '%s'",
                           given->key, type_name(f->planner->request->arena, t), given->value);
    }
    return given;
}

static void plan_range(const field_options *f, generator *g)
{
    const type *t = g->type;
    if (t->kind == TYPE_DECIMAL) {
        g->high.as_wide = decimal_power_of_ten(t->precision) - 1;
    } else if (t->storage == STORAGE_FLOAT) {
        g->high.as_float = t->kind == TYPE_FLOAT ? FLT_MAX : DBL_MAX;
    } else {
        if (!type_is_integer(t)) t = type_simple(TYPE_INT); /* an interval */
        if (type_is_integer(g->type)) g->low.as_int = type_min(t);
        g->high.as_int = type_max(t);
        if (g->type->kind == TYPE_INTERVAL_MS) t = type_simple(TYPE_BIGINT);
    }
    const option *min = read_number(f, "min", t, &g->low),
                 *max = read_number(f, "max", t, &g->high);
    const option *given = max ? max : min;
    if (given && value_compare(t, g->low, g->high) > 0)
        diagnostics_refuse(f->found, given->value_at, "'%s.min' is greater than '%s.max'",
                           f->prefix, f->prefix);
}

static void plan_length(const field_options *f, generator *g)
{
    const type *t = g->type;
    bool is_text = t->storage == STORAGE_TEXT,
         is_limited = is_text && t->precision != LENGTH_UNLIMITED;
    int64_t most = is_limited ? MIN(t->precision, MOST_LENGTH)
                   : is_text  ? MOST_LENGTH
                              : MOST_ELEMENTS;
    g->length = is_limited ? most : is_text ? DEFAULT_TEXT_LENGTH : DEFAULT_ELEMENT_COUNT;
    if (t->kind == TYPE_CHAR) return;
    const option *length = read_option(f, "length", OPTION_INT, NULL, &g->length);
    if (length && g->length > most)
        diagnostics_refuse(f->found, length->value_at, "'%s' can be at most %d", length->key,
                           (int)most);
    if (is_text) read_option(f, "var-len", OPTION_BOOL, NULL, &g->varies_length);
}

static void plan_parts(const field_options *f, generator *g)
{
    const type *t = g->type;
    arena *a = f->planner->request->arena;
    g->parts = ARENA_ARRAY(a, const generator *, t->field_count);
    for (int i = 0; i < t->field_count; i++) {
        const char *name = t->kind == TYPE_ROW   ? t->fields[i].name
                           : t->kind != TYPE_MAP ? "element"
                           : i                   ? "value"
                                                 : "key";
        if (t->kind == TYPE_MULTISET && i) { /* each element is there once */
            generator once = {t->fields[i].type, .low.as_int = 1, .high.as_int = 1};
            g->parts[i] = arena_copy(a, &once, sizeof once);
        } else {
            g->parts[i] = generator_plan(f->planner, arena_printf(a, "%s.%s", f->prefix, name),
                                         t->fields[i].type);
        }
    }
}

static void plan_random(const field_options *f, generator *g)
{
    const type *t = g->type;
    value rate = {.as_float = 0};
    const option *given = read_number(f, "null-rate", type_simple(TYPE_DOUBLE), &rate);
    g->null_rate = t->kind == TYPE_NULL ? 1 : rate.as_float;
    if (given && (g->null_rate < 0 || g->null_rate > 1))
        diagnostics_refuse(f->found, given->value_at, "'%s' takes 0 to 1, not '%s'", given->key,
                           given->value);

    if (type_is_numeric(t) || t->kind == TYPE_INTERVAL_MONTHS || t->kind == TYPE_INTERVAL_MS)
        plan_range(f, g);
    if (t->storage >= STORAGE_TEXT && t->kind != TYPE_ROW) plan_length(f, g);
    if (t->storage == STORAGE_NESTED) plan_parts(f, g);
    given = type_is_timestamp(t)
                ? read_option(f, "max-past", OPTION_DURATION, NULL, &g->max_past_ms)
                : NULL;
    if (given && g->max_past_ms > -EARLIEST_MS)
        diagnostics_refuse(f->found, given->value_at, "'%s' reaches back before the year 0",
                           given->key);
}

static void plan_sequence(const field_options *f, generator *g, place at)
{
    const type *t = g->type;
    if (!type_is_numeric(t) && t->storage != STORAGE_TEXT)
        diagnostics_refuse(f->found, at, "a sequence needs a number, text or bytes, not %s",
                           type_name(f->planner->request->arena, t));
    const type *bound = type_is_integer(t) ? t : type_simple(TYPE_BIGINT);
    value start = {.as_int = 0}, end = {.as_int = INT64_MAX};
    const option *first = read_number(f, "start", bound, &start),
                 *last = read_number(f, "end", bound, &end);
    int128 count = (int128)end.as_int - start.as_int + 1;
    if (!first || !last)
        diagnostics_refuse(f->found, at, "a sequence needs '%s.start' and '%s.end'", f->prefix,
                           f->prefix);
    else if (count < 1)
        diagnostics_refuse(f->found, last->value_at, "'%s' is less than '%s'", last->key,
                           first->key);
    else if (t->kind == TYPE_DECIMAL && !(decimal_fits(start.as_int, t->precision - t->scale) &&
                                          decimal_fits(end.as_int, t->precision - t->scale)))
        diagnostics_refuse(f->found, last->value_at, "the sequence does not fit %s",
                           type_name(f->planner->request->arena, t));
    g->is_sequence = true;
    g->start = start.as_int;
    f->planner->row_limit = (int64_t)MIN(MIN(count, INT64_MAX - 1), f->planner->row_limit);
}

const generator *generator_plan(generator_planner *planner, const char *prefix, const type *t)
{
    field_options f = {planner, prefix, planner->request->found};
    generator *g = ARENA_NEW(planner->request->arena, generator, 1);
    g->type = t;
    int is_sequence = false;
    const option *kind = read_option(&f, "kind", OPTION_CHOICE, "random|sequence", &is_sequence);
    if (kind && is_sequence)
        plan_sequence(&f, g, kind->value_at);
    else
        plan_random(&f, g);
    return g;
}

/* ---- Generating ---- */

/* SplitMix64. */
static uint64_t draw(generation *from)
{
    uint64_t bits = from->random += UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
    return bits ^ bits >> 31;
}

/* From 0 to `most`, both included. */
static uint64_t draw_up_to(generation *from, uint64_t most)
{
    return (uint64_t)(draw(from) * ((uint128)most + 1) >> 64);
}

static double draw_fraction(generation *from)
{
    return (double)(draw(from) >> 11) * 0x1p-53;
}

static str draw_text(const generator *g, generation *from)
{
    size_t size = (size_t)g->length;
    if (g->varies_length && size) size = 1 + draw_up_to(from, size - 1);
    char *text = arena_bytes(from->arena, size + 8);
    for (size_t at = 0; at < size; at += 8) {
        uint64_t bytes = draw(from);
        if (g->type->kind != TYPE_BYTES) { /* eight hexadecimal digits at once */
            const uint64_t each = UINT64_C(0x0101010101010101), digits = bytes & 15 * each;
            bytes = digits + '0' * each + ((digits + 6 * each) >> 4 & each) * ('a' - '0' - 10);
        }
        memcpy(text + at, &bytes, sizeof bytes);
    }
    return (str){text, size};
}

static value draw_value(const generator *g, generation *from)
{
    const type *t = g->type;
    switch (t->kind) {
    case TYPE_NULL:
    case TYPE_BOOLEAN: return (value){.as_bool = draw(from) & 1};
    case TYPE_DECIMAL: {
        uint128 bits = draw(from), span = (uint128)g->high.as_wide - (uint128)g->low.as_wide + 1;
        return (value){.as_wide =
                           (int128)((uint128)g->low.as_wide + (bits << 64 | draw(from)) % span)};
    }
    case TYPE_FLOAT:
    case TYPE_DOUBLE: {
        double part = draw_fraction(from), low = g->low.as_float, high = g->high.as_float;
        double number = fmin(fmax(low * (1 - part) + high * part, low), high);
        return (value){.as_float = t->kind == TYPE_FLOAT ? (float)number : number};
    }
    case TYPE_CHAR:
    case TYPE_STRING:
    case TYPE_BYTES: return (value){.as_text = draw_text(g, from)};
    case TYPE_DATE: return (value){.as_int = floor_div(from->local_now_ms, MS_PER_DAY)};
    case TYPE_TIME:
        return value_from_moment(type_temporal(TYPE_TIMESTAMP, MIN(t->precision, 3)),
                                 (moment){floor_mod(from->local_now_ms, MS_PER_DAY), 0});
    case TYPE_TIMESTAMP:
    case TYPE_TIMESTAMP_LTZ: {
        int64_t now_ms = t->kind == TYPE_TIMESTAMP ? from->local_now_ms : from->now_ms;
        return value_from_moment(
            t, (moment){now_ms - (int64_t)draw_up_to(from, (uint64_t)g->max_past_ms), 0});
    }
    default: {
        uint64_t low = (uint64_t)g->low.as_int;
        return (value){.as_int = (int64_t)(low + draw_up_to(from, (uint64_t)g->high.as_int - low))};
    }
    }
}

static value sequence_value(const type *t, int64_t number, arena *a)
{
    if (t->kind == TYPE_DECIMAL) return (value){.as_wide = number * decimal_power_of_ten(t->scale)};
    if (t->kind == TYPE_FLOAT) return (value){.as_float = (float)number};
    if (t->kind == TYPE_DOUBLE) return (value){.as_float = (double)number};
    if (t->storage != STORAGE_TEXT) return (value){.as_int = number};
    char text[TEXT_MAX_SCALAR_BYTES], *end = text;
    if (t->kind != TYPE_BYTES) end = text_write_int(text, number);
    for (int shift = 56; t->kind == TYPE_BYTES && shift >= 0; shift -= 8)
        *end++ = (char)(number >> shift);
    return (value){.as_text = arena_str(a, (str){text, (size_t)(end - text)})};
}

/* A key that is drawn twice is there once. */
static uint32_t drop_repeated_keys(column *parts, uint32_t count)
{
    uint32_t kept = 0;
    for (uint32_t i = 0, seen; i < count; i++) {
        value key = column_get(&parts[0], i);
        for (seen = 0;
             seen < kept && value_compare(parts[0].type, key, column_get(&parts[0], seen));)
            seen++;
        if (seen < kept) continue;
        column_set(&parts[0], kept, key);
        column_set(&parts[1], kept++, column_get(&parts[1], i));
    }
    return kept;
}

static column generate(const generator *g, generation *from, uint32_t size, int64_t row, int step);

static value draw_nested(const generator *g, generation *from, int64_t row)
{
    const type *t = g->type;
    uint32_t count = t->kind == TYPE_ROW ? 1 : (uint32_t)g->length;
    column *parts = ARENA_ARRAY(from->arena, column, t->field_count);
    for (int i = 0; i < t->field_count; i++) parts[i] = generate(g->parts[i], from, count, row, 0);
    if (t->kind == TYPE_MAP || t->kind == TYPE_MULTISET) count = drop_repeated_keys(parts, count);
    return (value){.as_nested = {parts, 0, count}};
}

/* Value i belongs to the table's row `row + i * step`. */
static column generate(const generator *g, generation *from, uint32_t size, int64_t row, int step)
{
    const type *t = g->type;
    column made = g->null_rate > 0 ? column_new_nullable(from->arena, t, size)
                                   : column_new(from->arena, t, size);
    if (type_is_integer(t) && !made.nulls) { /* the commonest case, without a value's detours */
        for (uint32_t i = 0; i < size; i++, row += step) {
            uint64_t low = (uint64_t)g->low.as_int;
            made.ints[i] = g->is_sequence
                               ? g->start + row
                               : (int64_t)(low + draw_up_to(from, (uint64_t)g->high.as_int - low));
        }
        return made;
    }
    for (uint32_t i = 0; i < size; i++, row += step) {
        if (g->is_sequence)
            column_set(&made, i, sequence_value(t, g->start + row, from->arena));
        else if (made.nulls && draw_fraction(from) < g->null_rate)
            column_set(&made, i, NULL_VALUE);
        else
            column_set(&made, i,
                       t->storage == STORAGE_NESTED ? draw_nested(g, from, row)
                                                    : draw_value(g, from));
    }
    return made;
}

column generator_run(const generator *g, generation *from, uint32_t size)
{
    from->random = draw(from); /* so that seeds which are close give unrelated values */
    return generate(g, from, size, from->first_row, 1);
}

size_t generator_value_bytes(const generator *g)
{
    size_t each = g->type->storage == STORAGE_TEXT;
    for (int i = 0; i < g->type->field_count; i++) each += generator_value_bytes(g->parts[i]);
    return MIN(type_width(g->type) + each * (size_t)MAX(g->length, 1), (size_t)GIB);
}
