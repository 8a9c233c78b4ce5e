/* Records to columns, a field at a time. A value that does not fit its type becomes a zero. */
#include "record/misfit.h"

#include "expr/user/call.h"
#include "glue/utf8.h"

/* One field of an array of records. */
typedef struct source_values {
    const char *first;
    size_t stride;
    uint32_t count;
    const bool *nulls; /* those that must not be looked at; or NULL */
} source_values;

static column store(const converter *c, const layout *l, source_values from);

static bool is_absent(source_values from, uint32_t i)
{
    return from.nulls && from.nulls[i];
}

#define STORE_EACH(T, values)                                                                  \
    for (uint32_t i = 0; i < from.count; i++)                                                  \
        (values)[i] =                                                                          \
            is_absent(from, i) ? 0 : *(const T *)(const void *)(from.first + i * from.stride); \
    break

/* The most usual case. */
static void store_words(source_values from, int64_t *to)
{
#pragma GCC unroll 4
    for (uint32_t i = 0; i < from.count; i++)
        memcpy(&to[i], from.first + i * from.stride, sizeof *to);
}

static void store_numbers(const layout *l, source_values from, column to)
{
    if (!from.nulls && l->size == sizeof(int64_t) && l->type->storage != STORAGE_WIDE) {
        store_words(from, to.ints);
        return;
    }
    switch (l->type->storage * 32 + (int)l->size) {
    case STORAGE_BOOL * 32 + 1: STORE_EACH(uint8_t, to.bools);
    case STORAGE_INT * 32 + 1:
        STORE_EACH(int8_t, to.ints); /* NOLINT(bugprone-signed-char-misuse) */
    case STORAGE_INT * 32 + 2: STORE_EACH(int16_t, to.ints);
    case STORAGE_INT * 32 + 4: STORE_EACH(int32_t, to.ints);
    case STORAGE_INT * 32 + 8: STORE_EACH(int64_t, to.ints);
    case STORAGE_FLOAT * 32 + 4: STORE_EACH(float, to.floats);
    case STORAGE_FLOAT * 32 + 8: STORE_EACH(double, to.floats);
    case STORAGE_WIDE * 32 + 8: STORE_EACH(int64_t, to.wides);
    default: STORE_EACH(int128, to.wides);
    }
}

/* Whether every value of the C type is one of the SQL type. */
static bool always_fits(const layout *l)
{
    if (type_is_integer(l->type)) return l->size == (size_t)1 << (l->type->kind - TYPE_TINYINT);
    return !user_result_needs_check(l->type) || l->type->kind == TYPE_FLOAT;
}

static void check_ranges(const converter *c, column to, uint32_t count)
{
    const type *t = to.type;
    bool has_spare_digits = type_is_timestamp(t) && t->precision != 3 && t->precision != 9;
    for (uint32_t i = 0; i < count; i++) {
        value v = column_get(&to, i);
        if (UNLIKELY(!value_is_in_range(t, v))) {
            note_misfit(c, i, arena_printf(c->arena, "overflows %s", type_name(c->arena, t)));
            column_set(&to, i, (value){.as_wide = 0});
        } else if (has_spare_digits && !v.is_null) {
            column_set(&to, i, value_from_moment(t, value_to_moment(t, v)));
        }
    }
}

static inline bool is_utf8(str text)
{
    char seen = 0;
    if (text.size > 24) return glue_utf8_valid(text.data, text.size);
    for (size_t i = 0; i < text.size; i++) seen |= text.data[i];
    return !(seen & 0x80) || glue_utf8_valid(text.data, text.size);
}

static void store_texts(const converter *c, const layout *l, source_values from, column *to)
{
    bool must_be_utf8 = type_is_text(l->type) && !c->trusts_text;
    str *texts = to->texts;
    for (uint32_t i = 0; i < from.count; i++) {
        str text = is_absent(from, i) ? (str){0} : record_text(l, from.first + i * from.stride);
        if (UNLIKELY(!text.data)) {
            if (!to->nulls) to->nulls = ARENA_NEW(c->arena, bool, from.count);
            to->nulls[i] = true;
            text = STR("");
        } else if (must_be_utf8 && UNLIKELY(!is_utf8(text))) {
            note_misfit(c, i, "is not UTF-8; declare it as BYTES");
            text = STR("");
        }
        texts[i] = text;
    }
}

static column *store_members(const converter *c, const layout *row, source_values from)
{
    column *parts = ARENA_ARRAY(c->arena, column, row->member_count);
    for (int i = 0; i < row->member_count; i++) {
        source_values part = from;
        part.first += row->members[i].offset;
        parts[i] = store(c, row->members[i].layout, part);
    }
    return parts;
}

static nested store_elements(const converter *outer, uint32_t index, const layout *l,
                             const char *at)
{
    const converter c = converter_within(outer, index);
    listed list = l->kind == WEIR_KIND_ARRAY ? (listed){at, l->size / l->element->size}
                                             : *(const listed *)(const void *)at;
    if (list.count > INT32_MAX || (list.count && !list.items)) {
        note_misfit(&c, index, "is a list whose count cannot be right");
        list.count = 0;
    }
    source_values from = {list.count ? list.items : at, l->element->size, (uint32_t)list.count,
                          NULL};
    if (l->kind == WEIR_KIND_MAP)
        return (nested){store_members(&c, l->element, from), 0, from.count};
    column elements = lies_as_in_column(l->element)
                          ? (column){l->element->type, .values = (void *)from.first}
                          : store(&c, l->element, from);
    return (nested){arena_copy(c.arena, &elements, sizeof elements), 0, from.count};
}

static column store(const converter *c, const layout *l, source_values from)
{
    if (l->kind == WEIR_KIND_NULLABLE) {
        bool *nulls = ARENA_ARRAY(c->arena, bool, from.count);
        for (uint32_t i = 0; i < from.count; i++)
            nulls[i] = is_absent(from, i) || from.first[i * from.stride + l->element->size];
        from.nulls = nulls;
        l = l->element;
    }
    column to = column_new(c->arena, l->type, from.count);
    if (from.nulls) to.nulls = arena_copy(c->arena, from.nulls, from.count);
    if (l->type->storage < STORAGE_TEXT) {
        store_numbers(l, from, to);
        if (!always_fits(l)) check_ranges(c, to, from.count);
    } else if (l->type->storage == STORAGE_TEXT) {
        store_texts(c, l, from, &to);
    } else {
        const column *parts = l->kind == WEIR_KIND_ROW ? store_members(c, l, from) : NULL;
        for (uint32_t i = 0; i < from.count; i++)
            to.nesteds[i] = is_absent(from, i) ? (nested){0}
                            : parts            ? (nested){parts, i, 1}
                                    : store_elements(c, i, l, from.first + i * from.stride);
    }
    return to;
}

static void store_records(converter c, const layout *l, const char *records, column *columns)
{
    for (int i = 0; i < l->member_count; i++) {
        const member *m = &l->members[i];
        c.field = m->name;
        columns[i] =
            store(&c, m->layout, (source_values){records + m->offset, l->size, c.count, NULL});
    }
}

void records_to_columns(const layout *l, const void *records, uint32_t count, arena *a,
                        column *columns, const char ***failures)
{
    store_records((converter){a, count, failures, .owner = -1}, l, records, columns);
}

void checked_records_to_columns(const layout *l, const void *records, uint32_t count, arena *a,
                                column *columns, const char ***failures)
{
    store_records((converter){a, count, failures, .owner = -1, .trusts_text = true}, l, records,
                  columns);
}
