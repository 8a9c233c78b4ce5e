/* Converts one CSV field to a value of any type. */
#include "base/base64.h"
#include "data/text_parse.h"
#include "formats/csv/csv.h"
#include "glue/utf8.h"

/* Programs that hold every number as a float write 7.0 or 7.00. But 7.000 may be seven thousand. */
static str without_zero_fraction(str text)
{
    for (size_t size = 2; size <= 3 && size < text.size; size++)
        if (memcmp(text.data + text.size - size, ".00", size) == 0)
            return str_slice(text, 0, text.size - size);
    return text;
}

static const char *convert_scalar(arena *a, const csv_config *config, const type *t, str text,
                                  value *out)
{
    if (type_is_text(t)) {
        if (!glue_utf8_valid(text.data, text.size)) return "the text is not UTF-8; set 'encoding'";
        *out = (value){.as_text = text};
        return NULL;
    }
    text = str_trim(text);
    if (t->kind == TYPE_BYTES) {
        char *bytes = arena_bytes(a, text.size), *end = base64_decode(bytes, text);
        if (!end) return "the text is not base64";
        *out = (value){.as_text = {bytes, (size_t)(end - bytes)}};
        return NULL;
    }
    if (!text.size || t->kind == TYPE_NULL) return NULL;
    /* An interval is written as its number of months or milliseconds. */
    if (t->kind == TYPE_INTERVAL_MONTHS) t = type_simple(TYPE_INT);
    if (t->kind == TYPE_INTERVAL_MS) t = type_simple(TYPE_BIGINT);
    if (type_is_integer(t) && !config->ignores_errors) text = without_zero_fraction(text);
    value parsed = {0};
    if (!text_parse_value(t, text, config->local_zone, &parsed))
        return text_parse_failure(a, t, text);
    *out = parsed;
    return NULL;
}

/* Removes the first element from `rest`, whose data is NULL after the last. */
static str take_element(str *rest, str separator)
{
    str all = *rest;
    const char *end = memmem(all.data, all.size, separator.data, separator.size);
    size_t size = end ? (size_t)(end - all.data) : all.size;
    *rest = end ? str_slice(all, size + separator.size, all.size) : (str){0};
    return str_slice(all, 0, size);
}

static const char *convert_nested(arena *a, const csv_config *config, const type *t, str text,
                                  value *out)
{
    bool is_row = t->kind == TYPE_ROW;
    if (is_row && !text.size) return NULL;
    uint32_t count = 0;
    for (str rest = text; text.size && rest.data; count++)
        take_element(&rest, config->element_separator);

    const char *problem = NULL;
    uint32_t slots = is_row ? (uint32_t)t->field_count : count;
    if (count != slots)
        problem = arena_printf(a, "expected %u elements but found %u", slots, count);
    column *parts = column_new_parts(a, t, is_row ? 1 : count);
    for (uint32_t i = 0; i < slots; i++) {
        const column *part = &parts[is_row ? i : 0];
        value element = NULL_VALUE;
        if (text.data) {
            const char *cause = csv_convert(
                a, config, part->type, take_element(&text, config->element_separator), &element);
            if (!problem) problem = cause;
        }
        column_set(part, is_row ? 0 : i, element);
    }
    *out = (value){.as_nested = {parts, 0, is_row ? 1 : count}};
    return problem;
}

const char *csv_convert(arena *a, const csv_config *config, const type *t, str text, value *out)
{
    *out = NULL_VALUE;
    bool is_null = config->null_literal.data && str_equal(text, config->null_literal);
    if (t->storage != STORAGE_NESTED)
        return is_null ? NULL : convert_scalar(a, config, t, text, out);

    /* Flink takes the null literal for a first element. It is a NULL ROW where that would fail. */
    const char *problem = convert_nested(a, config, t, text, out);
    if (!problem || !is_null || config->ignores_errors) return problem;
    *out = NULL_VALUE;
    return NULL;
}
