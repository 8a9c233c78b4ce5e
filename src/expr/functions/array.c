/* The kernels of the ARRAY functions. Among elements, NULL equals NULL. Positions count from 1. */
#include <stdlib.h>

#include "expr/functions/collection.h"
#include "expr/functions/text_result.h"
#include "expr/value_set.h"

static const type *element_type(const call *c)
{
    return c->expr->args[0]->type->fields[0].type;
}

static value element(nested array, uint32_t index)
{
    return nested_get(array, 0, index);
}

static void push(nested *array, value v)
{
    column_set(array->parts, array->count++, v);
}

static void push_all(nested *array, nested more)
{
    for (uint32_t i = 0; i < more.count; i++) push(array, element(more, i));
}

static value array_from(call *c, const value *elements, uint32_t count)
{
    nested made = collection_new(c, count);
    for (uint32_t i = 0; i < count; i++) push(&made, elements[i]);
    return (value){.as_nested = made};
}

value array_of(call *c, const value *args)
{
    return array_from(c, args, (uint32_t)c->expr->arg_count);
}

/* ---- Looking in ---- */

value array_item(call *c, const value *args)
{
    (void)c;
    nested array = args[0].as_nested;
    int64_t position = args[1].as_int;
    return position >= 1 && position <= array.count ? element(array, (uint32_t)position - 1)
                                                    : NULL_VALUE;
}

value array_element(call *c, const value *args)
{
    nested array = args[0].as_nested;
    if (array.count > 1)
        return call_fail(c, "ELEMENT takes an array of at most one element, not %s",
                         call_show(c, c->expr->args[0]->type, args[0]));
    return array.count ? element(array, 0) : NULL_VALUE;
}

value array_contains(call *c, const value *args)
{
    if (args[0].is_null) return NULL_VALUE;
    nested array = args[0].as_nested;
    return (value){.as_bool = collection_find(array, element_type(c), args[1]) < array.count};
}

value array_position(call *c, const value *args)
{
    uint32_t index = collection_find(args[0].as_nested, element_type(c), args[1]);
    return (value){.as_int = index < args[0].as_nested.count ? index + 1 : 0};
}

static value extreme(call *c, nested array, int sign)
{
    value best = NULL_VALUE;
    for (uint32_t i = 0; i < array.count; i++) {
        value next = element(array, i);
        if (!next.is_null && (best.is_null || sign * value_compare(c->expr->type, next, best) > 0))
            best = next;
    }
    return best;
}

value array_max(call *c, const value *args)
{
    return extreme(c, args[0].as_nested, 1);
}

value array_min(call *c, const value *args)
{
    return extreme(c, args[0].as_nested, -1);
}

value array_join(call *c, const value *args)
{
    buffer *text = call_scratch(c);
    bool is_first = true;
    for (uint32_t i = 0; i < args[0].as_nested.count; i++) {
        value next = element(args[0].as_nested, i);
        if (next.is_null && c->expr->arg_count < 3) continue;
        if (!is_first) buffer_append_str(text, args[1].as_text);
        buffer_append_str(text, next.is_null ? args[2].as_text : next.as_text);
        if (text->size > MAX_TEXT_BYTES) return fail_too_long(c);
        is_first = false;
    }
    return text_value_of(c, text);
}

/* ---- Rearranging ---- */

static value extended(call *c, const value *args, bool at_front)
{
    if (args[0].is_null) return NULL_VALUE;
    nested made = collection_new(c, args[0].as_nested.count + 1);
    if (at_front) push(&made, args[1]);
    push_all(&made, args[0].as_nested);
    if (!at_front) push(&made, args[1]);
    return (value){.as_nested = made};
}

value array_append(call *c, const value *args)
{
    return extended(c, args, false);
}

value array_prepend(call *c, const value *args)
{
    return extended(c, args, true);
}

value array_remove(call *c, const value *args)
{
    if (args[0].is_null) return NULL_VALUE;
    nested array = args[0].as_nested, made = collection_new(c, array.count);
    for (uint32_t i = 0; i < array.count; i++)
        if (value_compare(element_type(c), element(array, i), args[1]))
            push(&made, element(array, i));
    return (value){.as_nested = made};
}

value array_reverse(call *c, const value *args)
{
    nested array = args[0].as_nested, made = collection_new(c, array.count);
    for (uint32_t i = array.count; i > 0; i--) push(&made, element(array, i - 1));
    return (value){.as_nested = made};
}

/* A negative position counts from the end, and 0 means the first. */
value array_slice(call *c, const value *args)
{
    nested array = args[0].as_nested;
    int64_t count = array.count, first = args[1].as_int;
    int64_t last = c->expr->arg_count > 2 ? args[2].as_int : count;
    if (first < 0) first += count + 1;
    if (last < 0) last += count + 1;
    first = MAX(first, 1);
    last = MIN(last ? last : 1, count);
    if (last < first) return (value){.as_nested = {array.parts, 0, 0}};
    return (value){.as_nested = {array.parts, array.offset + (uint32_t)first - 1,
                                 (uint32_t)(last - first + 1)}};
}

static uint32_t total_count(const call *c, const value *arrays)
{
    uint64_t count = 0;
    for (int i = 0; i < c->expr->arg_count; i++) count += arrays[i].as_nested.count;
    if (count > INT32_MAX) memory_exhausted();
    return (uint32_t)count;
}

value array_concat(call *c, const value *args)
{
    nested made = collection_new(c, total_count(c, args));
    for (int i = 0; i < c->expr->arg_count; i++) push_all(&made, args[i].as_nested);
    return (value){.as_nested = made};
}

typedef struct sort_order {
    const type *type;
    bool ascending, nulls_first;
} sort_order;

static int compare_elements(const void *left, const void *right, void *context)
{
    const sort_order *order = context;
    const value *a = left, *b = right;
    bool forward = a->is_null || b->is_null ? order->nulls_first : order->ascending;
    return forward ? value_compare(order->type, *a, *b) : value_compare(order->type, *b, *a);
}

value array_sort(call *c, const value *args)
{
    int count = c->expr->arg_count;
    sort_order order = {element_type(c), count < 2 || args[1].as_bool,
                        count < 2 || args[count - 1].as_bool};
    nested array = args[0].as_nested;
    value *elements = ARENA_ARRAY(c->arena, value, array.count);
    for (uint32_t i = 0; i < array.count; i++) elements[i] = element(array, i);
    qsort_r(elements, array.count, sizeof *elements, compare_elements, &order);
    return array_from(c, elements, array.count);
}

/* ---- As sets: each element once, where it first came ---- */

static void add_all(value_set *set, nested array)
{
    for (uint32_t i = 0; i < array.count; i++) value_set_add(set, element(array, i));
}

value array_union(call *c, const value *args)
{
    value_set set = value_set_new(c->arena, element_type(c), total_count(c, args));
    for (int i = 0; i < c->expr->arg_count; i++) add_all(&set, args[i].as_nested);
    return array_from(c, set.members, set.count);
}

static value filtered_by_second(call *c, const value *args, bool if_present)
{
    nested array = args[0].as_nested;
    value_set second = value_set_new(c->arena, element_type(c), args[1].as_nested.count);
    value_set kept = value_set_new(c->arena, element_type(c), array.count);
    add_all(&second, args[1].as_nested);
    for (uint32_t i = 0; i < array.count; i++)
        if ((value_set_find(&second, element(array, i)) != NOT_A_MEMBER) == if_present)
            value_set_add(&kept, element(array, i));
    return array_from(c, kept.members, kept.count);
}

value array_except(call *c, const value *args)
{
    return filtered_by_second(c, args, false);
}

value array_intersect(call *c, const value *args)
{
    return filtered_by_second(c, args, true);
}
