/* The aggregates whose result is made from all of a group's values at once. */
#include <stdlib.h>

#include "data/codec.h"
#include "operators/aggregate/accumulator.h"

/* Values of one position were copied out in the order of their arrival. */
static int by_position(const void *left, const void *right)
{
    const boxed_value *a = left, *b = right;
    int order = position_compare(a->position, b->position);
    uintptr_t a_at = (uintptr_t)a->encoded.data, b_at = (uintptr_t)b->encoded.data;
    return order ? order : (a_at > b_at) - (a_at < b_at);
}

static int by_number(const void *left, const void *right)
{
    return value_compare(type_simple(TYPE_DOUBLE), (value){.as_float = *(const double *)left},
                         (value){.as_float = *(const double *)right});
}

static value join_texts(const aggregate_call *call, const column *texts, size_t count, arena *a)
{
    str separator = call->parameter ? call->parameter->literal.as_text : STR(",");
    size_t size = (count - 1) * separator.size;
    for (size_t i = 0; i < count; i++) size += texts->texts[i].size;
    char *joined = arena_bytes(a, size), *end = joined;
    for (size_t i = 0; i < count; i++) {
        if (i && separator.size) end = mempcpy(end, separator.data, separator.size);
        end = mempcpy(end, texts->texts[i].data, texts->texts[i].size);
    }
    return (value){.as_text = {joined, size}};
}

static double interpolate(const double *sorted, size_t count, double fraction)
{
    double place_in_order = fraction * (double)(count - 1);
    size_t below = (size_t)place_in_order;
    double beyond = place_in_order - (double)below;
    if (beyond == 0 || sorted[below] == sorted[below + 1]) return sorted[below];
    return ((double)below + 1 - place_in_order) * sorted[below] + beyond * sorted[below + 1];
}

static value percentiles(const aggregate_call *call, double *numbers, size_t count, arena *a)
{
    qsort(numbers, count, sizeof *numbers, by_number);
    value wanted = call->parameter->literal;
    if (call->type->kind != TYPE_ARRAY)
        return (value){.as_float = interpolate(numbers, count, wanted.as_float)};
    column *parts = column_new_parts(a, call->type, wanted.as_nested.count);
    for (uint32_t i = 0; i < wanted.as_nested.count; i++)
        parts->floats[i] = interpolate(numbers, count, nested_get(wanted.as_nested, 0, i).as_float);
    return (value){.as_nested = {parts, 0, wanted.as_nested.count}};
}

value gathered_result(const aggregate_call *call, boxed_value *values, size_t count, arena *a)
{
    if (!count && call->kind != AGGREGATE_COLLECT) return NULL_VALUE;
    if (call->kind != AGGREGATE_PERCENTILE) qsort(values, count, sizeof *values, by_position);

    column *parts = column_new_parts(a, type_multiset(a, call->argument->type), (uint32_t)count);
    for (uint32_t i = 0; i < count; i++) {
        column_set(&parts[0], i, codec_decode(a, parts[0].type, values[i].encoded.data));
        parts[1].ints[i] = call->distinct ? 1 : values[i].times;
    }
    if (call->kind == AGGREGATE_LISTAGG) return join_texts(call, &parts[0], count, a);
    if (call->kind == AGGREGATE_PERCENTILE) return percentiles(call, parts[0].floats, count, a);
    return (value){.as_nested = {parts, 0, (uint32_t)count}};
}
