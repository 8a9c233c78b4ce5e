/* The types of the functions on ARRAY, MAP and ROW. Most kernels are in array.c and map.c. */
#include "expr/functions/collection.h"

#include "expr/short_text.h"

uint32_t collection_find(nested n, const type *t, value wanted)
{
    uint32_t i = 0;
    if (t->storage == STORAGE_TEXT && !wanted.is_null) {
        for (; i < n.count; i++)
            if (text_equal(n.parts->texts[n.offset + i], wanted.as_text) &&
                !column_is_null(n.parts, n.offset + i))
                break;
        return i;
    }
    while (i < n.count && value_compare(t, nested_get(n, 0, i), wanted)) i++;
    return i;
}

static const type *part_type(const call_site *site, int arg, int part)
{
    return site->args[arg]->type->fields[part].type;
}

/* ---- Constructors ---- */

/* The arguments' own columns are the parts. */
static void row_of(call *c, const column *args, selection rows, column *out)
{
    (void)c;
    FOR_EACH_ROW (row, rows) out->nesteds[row] = (nested){args, row, 1};
}

static weir_status resolve_row(call_site *site, weir_error *err)
{
    (void)err;
    arena *a = site->env->arena;
    field *fields = ARENA_ARRAY(a, field, site->arg_count);
    for (int i = 0; i < site->arg_count; i++)
        fields[i] = (field){arena_printf(a, "EXPR$%d", i), site->args[i]->type};
    site->type = type_row(a, fields, site->arg_count);
    return WEIR_OK;
}

static weir_status resolve_array(call_site *site, weir_error *err)
{
    const type *element;
    TRY(call_site_unify(site, 0, 1, &element, err));
    site->type = type_array(site->env->arena, element);
    return WEIR_OK;
}

static weir_status resolve_map(call_site *site, weir_error *err)
{
    if (site->arg_count % 2) return call_site_refuse(site, "pairs of a key and a value", err);
    const type *key, *held;
    TRY(call_site_unify(site, 0, 2, &key, err));
    TRY(call_site_unify(site, 1, 2, &held, err));
    site->type = type_map(site->env->arena, key, held);
    return WEIR_OK;
}

static weir_status resolve_map_from_arrays(call_site *site, weir_error *err)
{
    (void)err;
    site->type = type_map(site->env->arena, part_type(site, 0, 0), part_type(site, 1, 0));
    return WEIR_OK;
}

/* ---- Functions of one or more collections ---- */

static weir_status resolve_alike(call_site *site, weir_error *err)
{
    return call_site_unify(site, 0, 1, &site->type, err);
}

static weir_status resolve_as_first(call_site *site, weir_error *err)
{
    (void)err;
    site->type = site->args[0]->type;
    return WEIR_OK;
}

static weir_status resolve_element(call_site *site, weir_error *err)
{
    (void)err;
    site->type = part_type(site, 0, 0);
    return WEIR_OK;
}

static weir_status resolve_join(call_site *site, weir_error *err)
{
    if (type_is_text(part_type(site, 0, 0))) return WEIR_OK;
    return call_site_cast(site, 0, type_array(site->env->arena, type_simple(TYPE_STRING)), err);
}

static weir_status resolve_listing(call_site *site, weir_error *err)
{
    (void)err;
    arena *a = site->env->arena;
    const type *listed = site->kernel->per_row == map_entries
                             ? type_row(a, site->args[0]->type->fields, 2)
                             : part_type(site, 0, site->kernel->per_row == map_values);
    site->type = type_array(a, listed);
    return WEIR_OK;
}

static void count_elements(call *c, const column *args, selection rows, column *out)
{
    bool is_multiset = c->expr->args[0]->type->kind == TYPE_MULTISET;
    FOR_EACH_ROW (row, rows) {
        nested n = args[0].nesteds[row];
        int64_t count = is_multiset ? 0 : n.count;
        for (uint32_t i = 0; is_multiset && i < n.count; i++) count += nested_get(n, 1, i).as_int;
        if (count > INT32_MAX)
            call_fail_row(c, row, "a CARDINALITY of %lld overflows INT", (long long)count);
        out->ints[row] = MIN(count, INT32_MAX);
    }
}

static weir_status resolve_cardinality(call_site *site, weir_error *err)
{
    type_kind kind = site->args[0]->type->kind;
    if (kind == TYPE_NULL || (kind >= TYPE_ARRAY && kind <= TYPE_MULTISET)) return WEIR_OK;
    return call_site_refuse(site, "an ARRAY, a MAP or a MULTISET", err);
}

/* ---- Functions of a collection and an element or key ---- */

/* Gives the second argument and the first part of the first one type. */
static weir_status resolve_with_element(call_site *site, weir_error *err)
{
    arena *a = site->env->arena;
    const type *whole = site->args[0]->type, *own = whole->fields[0].type,
               *given = site->args[1]->type;
    bool narrows = own->kind == TYPE_FLOAT && given->kind == TYPE_DECIMAL;
    const type *common = narrows ? own : type_common(a, own, given);
    if (!common)
        return refuse(err, NO_PLACE, "%s cannot hold %s; CAST one of them", type_name(a, whole),
                      type_name(a, given));
    TRY(call_site_cast(site, 1, common, err));
    whole = whole->kind == TYPE_ARRAY ? type_array(a, common)
            : whole->kind == TYPE_MAP ? type_map(a, common, whole->fields[1].type)
                                      : type_multiset(a, common);
    if (site->type->kind == TYPE_NULL) site->type = whole;
    return call_site_cast(site, 0, whole, err);
}

static weir_status resolve_array_item(call_site *site, weir_error *err)
{
    value position;
    if (call_site_literal(site, 1, &position) && position.as_int < 1)
        return refuse(err, NO_PLACE, "array positions start at 1, so there is none at %lld",
                      (long long)position.as_int);
    return resolve_element(site, err);
}

static weir_status resolve_item(call_site *site, weir_error *err)
{
    const type *t = site->args[0]->type;
    if (t->kind == TYPE_MAP || t->kind == TYPE_MULTISET) {
        TRY(resolve_with_element(site, err));
        site->type = t->fields[1].type;
        return WEIR_OK;
    }
    const type *by = site->args[1]->type;
    value wanted;
    if (t->kind == TYPE_ROW && call_site_literal(site, 1, &wanted)) {
        for (int i = 0; i < t->field_count; i++)
            if (type_is_text(by) ? str_equal(wanted.as_text, str_of(t->fields[i].name))
                                 : type_is_integer(by) && wanted.as_int == i + 1)
                site->replacement = expr_field(site->env->arena, site->args[0], i);
    }
    if (site->replacement) return WEIR_OK;
    return call_site_refuse(
        site, "an ARRAY and a position, a MAP and a key, or a ROW and a constant name or position",
        err);
}

const function COLLECTION_FUNCTIONS[] = {
    {"ROW", "x*", WITH_KERNEL(.per_batch = row_of, .sees_nulls = true), .resolve = resolve_row},
    {"ARRAY", "|x*", SEEING_NULLS(array_of), .resolve = resolve_array},
    {"MAP", "|x*", SEEING_NULLS(map_of), .resolve = resolve_map},
    {"ITEM", "ai", PER_ROW(array_item), .resolve = resolve_array_item},
    {"ITEM", "xx", PER_ROW(map_item), .resolve = resolve_item},
    {"CARDINALITY", "x", TYPE_INT, PER_BATCH(count_elements), .resolve = resolve_cardinality},
    {"ELEMENT", "a", PER_ROW(array_element), .resolve = resolve_element},

    {"ARRAY_APPEND", "ax", SEEING_NULLS(array_append), .resolve = resolve_with_element},
    {"ARRAY_CONCAT", "a*", PER_ROW(array_concat), .resolve = resolve_alike},
    {"ARRAY_CONTAINS", "ax", TYPE_BOOLEAN, SEEING_NULLS(array_contains),
     .resolve = resolve_with_element},
    {"ARRAY_DISTINCT", "a", PER_ROW(array_union), .resolve = resolve_as_first},
    {"ARRAY_EXCEPT", "aa", PER_ROW(array_except), .resolve = resolve_alike},
    {"ARRAY_INTERSECT", "aa", PER_ROW(array_intersect), .resolve = resolve_alike},
    {"ARRAY_JOIN", "as|s", TYPE_STRING, PER_ROW(array_join), .resolve = resolve_join},
    {"ARRAY_MAX", "a", PER_ROW(array_max), .resolve = resolve_element},
    {"ARRAY_MIN", "a", PER_ROW(array_min), .resolve = resolve_element},
    {"ARRAY_POSITION", "ax", TYPE_INT, PER_ROW(array_position), .resolve = resolve_with_element},
    {"ARRAY_PREPEND", "ax", SEEING_NULLS(array_prepend), .resolve = resolve_with_element},
    {"ARRAY_REMOVE", "ax", SEEING_NULLS(array_remove), .resolve = resolve_with_element},
    {"ARRAY_REVERSE", "a", PER_ROW(array_reverse), .resolve = resolve_as_first},
    {"ARRAY_SLICE", "ai|i", PER_ROW(array_slice), .resolve = resolve_as_first},
    {"ARRAY_SORT", "a|bb", PER_ROW(array_sort), .resolve = resolve_as_first},
    {"ARRAY_UNION", "aa", PER_ROW(array_union), .resolve = resolve_alike},

    {"MAP_ENTRIES", "m", PER_ROW(map_entries), .resolve = resolve_listing},
    {"MAP_FROM_ARRAYS", "aa", PER_ROW(map_from_arrays), .resolve = resolve_map_from_arrays},
    {"MAP_KEYS", "m", PER_ROW(map_keys), .resolve = resolve_listing},
    {"MAP_UNION", "m*", PER_ROW(map_union), .resolve = resolve_alike},
    {"MAP_VALUES", "m", PER_ROW(map_values), .resolve = resolve_listing},
    {0},
};
