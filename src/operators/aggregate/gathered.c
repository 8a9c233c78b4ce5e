/* The aggregates whose result is made from all of a group's values at once. */
#include <math.h>
#include <stdlib.h>

#include "data/json_rewrite.h"
#include "operators/aggregate/user.h"

/* Values of one position were copied out in the order of their arrival. */
static int by_position(const void *left, const void *right)
{
    const boxed_value *a = left, *b = right;
    int order = position_compare(a->position, b->position);
    uintptr_t a_at = (uintptr_t)a->encoded.data, b_at = (uintptr_t)b->encoded.data;
    return order ? order : (a_at > b_at) - (a_at < b_at);
}

/* ---- Text ---- */

/* `brackets` is an opening and a closing character, or NULL. */
static value join(const str *texts, size_t count, str separator, const char *brackets, arena *a)
{
    size_t size = 2 + count * separator.size;
    for (size_t i = 0; i < count; i++) size += texts[i].size;
    char *joined = arena_bytes(a, size), *end = joined;
    if (brackets) *end++ = brackets[0];
    for (size_t i = 0; i < count; i++) {
        if (i && separator.size) end = mempcpy(end, separator.data, separator.size);
        end = mempcpy(end, texts[i].data, texts[i].size);
    }
    if (brackets) *end++ = brackets[1];
    return (value){.as_text = {joined, (size_t)(end - joined)}};
}

/* Makes one of arrays, or of objects, that each hold one item or none. */
static value join_json(str *texts, size_t count, const char *brackets, arena *a)
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (texts[i].size > 2) texts[kept++] = str_slice(texts[i], 1, texts[i].size - 1);
    return join(texts, kept, STR(","), brackets, a);
}

typedef struct member {
    str key, object;
} member;

static int by_key(const void *left, const void *right)
{
    return json_key_compare(((const member *)left)->key, ((const member *)right)->key);
}

static bool join_members(const aggregate_call *call, const boxed_value *values, size_t count,
                         arena *a, value *out)
{
    member *members = ARENA_ARRAY(a, member, count);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        nested row = boxed_decode(call, values[i].encoded, a).as_nested;
        members[kept] = (member){nested_get(row, 0, 0).as_text, nested_get(row, 1, 0).as_text};
        kept += !str_equal(members[kept].object, STR("{}"));
    }
    qsort(members, kept, sizeof *members, by_key);
    str *objects = ARENA_ARRAY(a, str, kept);
    for (size_t i = 0; i < kept; i++) {
        if (i && str_equal(members[i - 1].key, members[i].key)) return false;
        objects[i] = members[i].object;
    }
    *out = join_json(objects, kept, "{}", a);
    return true;
}

/* ---- PERCENTILE ---- */

typedef struct sample {
    double number;
    double weight; /* its frequency; once sorted, that of it and all before it */
} sample;

static int by_number(const void *left, const void *right)
{
    double x = ((const sample *)left)->number, y = ((const sample *)right)->number;
    return isunordered(x, y) ? !!isnan(x) - !!isnan(y) : (x > y) - (x < y);
}

static sample sample_of(const aggregate_call *call, boxed_value boxed, arena *a)
{
    value given = boxed_decode(call, boxed.encoded, a);
    if (call->argument->type->kind != TYPE_ROW) return (sample){given.as_float, 1};
    value number = nested_get(given.as_nested, 0, 0), frequency = nested_get(given.as_nested, 1, 0);
    if (number.is_null || frequency.is_null) return (sample){0, 0};
    return (sample){number.as_float, (double)frequency.as_int};
}

typedef struct sample_list {
    const sample *sorted;
    size_t count;
} sample_list;

static double sample_at(const void *context, double rank)
{
    const sample_list *list = context;
    const sample *sorted = list->sorted;
    size_t low = 0, high = list->count - 1;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (sorted[middle].weight < rank)
            low = middle + 1;
        else
            high = middle;
    }
    return sorted[low].number;
}

static double interpolate(number_at_fn *number_at, const void *numbers, double count,
                          double fraction)
{
    double rank = fraction * (count - 1) + 1;
    double below = number_at(numbers, floor(rank)), above = number_at(numbers, ceil(rank));
    if (below == above) return below;
    return (ceil(rank) - rank) * below + (rank - floor(rank)) * above;
}

value percentile_result(const aggregate_call *call, double count, number_at_fn *number_at,
                        const void *numbers, arena *a)
{
    value wanted = call->parameter->literal;
    if (call->type->kind != TYPE_ARRAY)
        return (value){.as_float = interpolate(number_at, numbers, count, wanted.as_float)};
    column *parts = column_new_parts(a, call->type, wanted.as_nested.count);
    for (uint32_t i = 0; i < wanted.as_nested.count; i++)
        parts->floats[i] =
            interpolate(number_at, numbers, count, nested_get(wanted.as_nested, 0, i).as_float);
    return (value){.as_nested = {parts, 0, wanted.as_nested.count}};
}

static value percentiles(const aggregate_call *call, const boxed_value *values, size_t value_count,
                         arena *a)
{
    sample *samples = ARENA_ARRAY(a, sample, value_count);
    size_t count = 0;
    for (size_t i = 0; i < value_count; i++) {
        samples[count] = sample_of(call, values[i], a);
        count += samples[count].weight > 0;
    }
    if (!count) return NULL_VALUE;
    qsort(samples, count, sizeof *samples, by_number);
    for (size_t i = 1; i < count; i++) samples[i].weight += samples[i - 1].weight;
    return percentile_result(call, samples[count - 1].weight, sample_at,
                             &(sample_list){samples, count}, a);
}

/* ---- Those that keep the order of the rows ---- */

static value in_order(const aggregate_call *call, boxed_value *values, size_t count, arena *a)
{
    size_t sorted = 1;
    while (sorted < count && by_position(&values[sorted - 1], &values[sorted]) <= 0) sorted++;
    if (sorted < count) qsort(values, count, sizeof *values, by_position);
    if (call->user) return user_result_of_values(call, values, count, a);
    column *parts = column_new_parts(a, type_multiset(a, call->argument->type), (uint32_t)count);
    for (uint32_t i = 0; i < count; i++) {
        column_set(&parts[0], i, boxed_decode(call, values[i].encoded, a));
        parts[1].ints[i] = call->distinct ? 1 : values[i].times;
    }
    if (call->kind == AGGREGATE_JSON_ARRAYAGG) return join_json(parts->texts, count, "[]", a);
    if (!count && call->kind != AGGREGATE_COLLECT) return NULL_VALUE;
    if (call->kind != AGGREGATE_LISTAGG) return (value){.as_nested = {parts, 0, (uint32_t)count}};
    str separator = call->parameter ? call->parameter->literal.as_text : STR(",");
    return join(parts->texts, count, separator, NULL, a);
}

bool gathered_result(const aggregate_call *call, boxed_value *values, size_t count, arena *a,
                     value *out)
{
    if (call->kind == AGGREGATE_JSON_OBJECTAGG) return join_members(call, values, count, a, out);
    *out = call->kind == AGGREGATE_PERCENTILE ? percentiles(call, values, count, a)
                                              : in_order(call, values, count, a);
    return true;
}
