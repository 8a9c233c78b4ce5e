/* The calls of weir_function.h, and the checks on what a function gives. */
#include "expr/user/call.h"

#include <stdio.h>

#include "data/decimal.h"
#include "glue/utf8.h"

#define SAME_PLACE(ours, our_field, theirs, their_field)                          \
    static_assert(sizeof(ours) == sizeof(theirs) &&                               \
                      offsetof(ours, our_field) == offsetof(theirs, their_field), \
                  "a change of layout needs a new WEIR_FUNCTION_VERSION")
SAME_PLACE(value, is_null, weir_value, is_null);
SAME_PLACE(str, size, weir_text, size);
SAME_PLACE(nested, count, weir_nested, count);
SAME_PLACE(column, values, weir_column, integers);
SAME_PLACE(column, nulls, weir_column, nulls);

static weir_value for_user(value v)
{
    weir_value given;
    memcpy(&given, &v, sizeof given);
    return given;
}

static const column *part_of(weir_nested n, int part)
{
    return (const column *)(const void *)n.parts + part;
}

/* ---- Text and memory ---- */

str call_print(arena *a, const char *format, va_list args)
{
    va_list again;
    va_copy(again, args);
    char small[256];
    int printed = vsnprintf(small, sizeof small, format, args);
    size_t size = (size_t)MAX(printed, 0);
    char *text = arena_bytes(a, size + 1);
    if (size < sizeof small)
        *(char *)mempcpy(text, small, size) = '\0';
    else
        vsnprintf(text, size + 1, format, again);
    va_end(again);
    return (str){text, size};
}

void *weir_alloc(weir_call *c, size_t size_bytes)
{
    if (size_bytes > SIZE_MAX / 2) memory_exhausted();
    return arena_alloc(c->arena, size_bytes);
}

weir_value weir_copy(weir_call *c, const char *data, size_t size)
{
    return for_user((value){.as_text = arena_str(c->arena, (str){data, size})});
}

weir_value weir_printf(weir_call *c, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    str text = call_print(c->arena, format, args);
    va_end(args);
    return for_user((value){.as_text = text});
}

/* ---- Failing ---- */

weir_value weir_fail(weir_call *c, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    if (!c->failure) c->failure = call_print(c->arena, format, args).data;
    va_end(args);
    return weir_null();
}

void weir_fail_row(weir_call *c, uint32_t row, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    const char *reason = call_print(c->arena, format, args).data;
    va_end(args);
    if (c->methods)
        c->methods->fail_row(c, row, reason);
    else if (c->function->definition->batch && row < c->site->input->size)
        call_fail_row(c->site, row, "%s: %s", c->function->base.name, reason);
    else
        weir_fail(c, "%s", reason);
}

/* ---- Nested values and rows ---- */

weir_value weir_nested_get(weir_nested from, int part, uint32_t index)
{
    if (index >= from.count) return weir_null();
    return for_user(column_get(part_of(from, part), from.offset + index));
}

void weir_nested_set(weir_nested into, int part, uint32_t index, weir_value given)
{
    if (index < into.count)
        column_set(part_of(into, part), into.offset + index, value_from_user(given));
}

static weir_value new_nested(weir_call *c, const type *t, uint32_t count)
{
    if (t->storage != STORAGE_NESTED)
        return weir_fail(c, "it makes a nested value where its type is %s", type_name(c->arena, t));
    if (t->kind == TYPE_ROW) count = 1;
    column *parts = column_new_parts(c->arena, t, count);
    for (int part = 0; part < t->field_count; part++)
        for (uint32_t i = 0; i < count; i++) column_set(&parts[part], i, NULL_VALUE);
    return for_user((value){.as_nested = {parts, 0, count}});
}

weir_value weir_nested_new(weir_call *c, uint32_t count)
{
    if (!c->function) return weir_fail(c, "weir_nested_new is for SQL functions");
    return new_nested(c, c->function->gives, count);
}

weir_value weir_nested_new_column(weir_call *c, int index, uint32_t count)
{
    if (!c->function) return weir_fail(c, "weir_nested_new_column is for SQL functions");
    const type *row = c->function->gives;
    if (index < 0 || index >= row->field_count) return weir_fail(c, "it has no column %d", index);
    return new_nested(c, row->fields[index].type, count);
}

weir_value weir_nested_set_new(weir_call *c, weir_nested into, int part, uint32_t index,
                               uint32_t count)
{
    if (index >= into.count) return weir_fail(c, "it sets an element that is not there");
    weir_value made = new_nested(c, part_of(into, part)->type, count);
    weir_nested_set(into, part, index, made);
    return made;
}

void weir_emit(weir_call *c, const void *record)
{
    if (c->methods) {
        c->methods->emit(c, record);
        return;
    }
    if (!c->emitted) {
        weir_fail(c, "only a table function emits rows");
        return;
    }
    const weir_value *row = record;
    const type *t = c->function->gives;
    value *kept = buffer_extend(c->emitted, sizeof(value) * (size_t)t->field_count);
    for (int i = 0; i < t->field_count; i++)
        kept[i] = user_result_checked(c, t->fields[i].type, value_from_user(row[i]));
}

/* ---- Each thread's own memory ---- */

typedef struct local {
    const weir_function *owner;
    void *bytes;
} local;

typedef struct locals {
    arena *arena;
    local *items;
    int count;
} locals;

static void *new_locals(arena *a)
{
    return arena_copy(a, &(locals){.arena = a}, sizeof(locals));
}

void *weir_local(weir_call *c)
{
    if (!c->site) return c->local;
    const weir_function *owner = c->function->definition;
    locals *all = evaluator_resource(c->site->ev, new_locals);
    for (int i = 0; i < all->count; i++)
        if (all->items[i].owner == owner) return all->items[i].bytes;
    void *bytes = arena_alloc_zeroed(all->arena, owner->local_bytes);
    if (owner->release_local) arena_defer(all->arena, owner->release_local, bytes);
    ARENA_PUSH(all->arena, all->items, all->count, (local){owner, bytes});
    return bytes;
}

/* ---- Results ---- */

bool user_result_needs_check(const type *t)
{
    return t->kind != TYPE_BOOLEAN && t->kind != TYPE_BIGINT && t->kind != TYPE_DOUBLE &&
           t->kind != TYPE_BYTES && t->kind != TYPE_INTERVAL_MS;
}

static bool is_between(int128 number, int128 least, int128 most)
{
    return number >= least && number <= most;
}

bool value_is_in_range(const type *t, value v)
{
    switch (t->kind) {
    case TYPE_TINYINT:
    case TYPE_SMALLINT:
    case TYPE_INT: return is_between(v.as_int, type_min(t), type_max(t));
    case TYPE_INTERVAL_MONTHS: return is_between(v.as_int, INT32_MIN, INT32_MAX);
    case TYPE_DECIMAL: return decimal_fits(v.as_wide, t->precision);
    case TYPE_DATE: return is_between((int128)v.as_int * MS_PER_DAY, EARLIEST_MS, LATEST_MS);
    case TYPE_TIME: return is_between(v.as_int, 0, MS_PER_DAY - 1);
    case TYPE_TIMESTAMP:
    case TYPE_TIMESTAMP_LTZ:
        return t->storage == STORAGE_INT ? is_between(v.as_int, EARLIEST_MS, LATEST_MS)
                                         : is_between(v.as_wide, (int128)EARLIEST_MS * NANOS_PER_MS,
                                                      (int128)(LATEST_MS + 1) * NANOS_PER_MS - 1);
    default: return true;
    }
}

/* Copied, as the parts may be an argument's, which are read-only. */
static value nested_checked(weir_call *c, const type *t, nested given)
{
    if (t->kind == TYPE_ROW && given.count != 1)
        return value_from_user(weir_fail(c, "its result is no ROW"));
    column *parts = column_new_parts(c->arena, t, given.count);
    for (int part = 0; part < t->field_count; part++) {
        const type *inner = t->fields[part].type;
        if (given.count && !type_equal(given.parts[part].type, inner))
            return value_from_user(weir_fail(c, "its result is no %s", type_name(c->arena, t)));
        for (uint32_t i = 0; i < given.count; i++)
            column_set(&parts[part], i, user_result_checked(c, inner, nested_get(given, part, i)));
    }
    return (value){.as_nested = {parts, 0, given.count}};
}

value user_result_checked(weir_call *c, const type *t, value given)
{
    if (given.is_null) return NULL_VALUE;
    if (t->storage == STORAGE_NESTED) return nested_checked(c, t, given.as_nested);
    if (t->storage == STORAGE_TEXT && !given.as_text.size) return (value){.as_text = STR("")};
    if (type_is_text(t) && !glue_utf8_valid(given.as_text.data, given.as_text.size))
        return value_from_user(weir_fail(c, "its result is not UTF-8; declare it as BYTES"));
    if (!value_is_in_range(t, given))
        return value_from_user(weir_fail(c, "its result overflows %s", type_name(c->arena, t)));
    if (t->kind == TYPE_FLOAT) return (value){.as_float = (float)given.as_float};
    return type_is_timestamp(t) ? value_from_moment(t, value_to_moment(t, given)) : given;
}
