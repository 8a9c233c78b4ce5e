/* Reads a time by a compiled pattern: first each field as written, then what they mean together. */
#include <ctype.h>

#include "base/time_element.h"
#include "base/zone.h"

typedef struct reader {
    str rest;
    bool is_lenient;
} reader;

static void advance(reader *r, size_t size)
{
    r->rest = str_slice(r->rest, size, r->rest.size);
}

static bool take(reader *r, str text, bool any_case)
{
    if (text.size > r->rest.size || !text.size) return false;
    str next = {r->rest.data, text.size};
    bool found = any_case         ? str_equal_nocase(next, text)
                 : text.size == 1 ? next.data[0] == text.data[0]
                                  : str_equal(next, text);
    if (found) advance(r, text.size);
    return found;
}

static bool read_number(reader *r, const time_element *element, int32_t *out)
{
    int digits = 0, most = (int)MIN(r->rest.size, (size_t)(element->max_width + element->reserved));
    while (digits < most && (unsigned)(r->rest.data[digits] - '0') < 10) digits++;
    digits -= element->reserved;
    if (digits < (r->is_lenient ? 1 : element->width)) return false;
    int32_t number = 0;
    for (int i = 0; i < digits; i++) number = number * 10 + (r->rest.data[i] - '0');
    advance(r, (size_t)digits);

    if (element->style == STYLE_FRACTION) {
        for (; digits < 9; digits++) number *= 10;
    } else if (element->style == STYLE_CLOCK_HOUR) {
        if (number == element->wraps_at) number = 0;
    } else if (element->field == TIME_YEAR && digits == 2 && element->width <= 2) {
        if (r->is_lenient || element->style == STYLE_SHORT_YEAR)
            number += r->is_lenient && number >= 50 ? 1900 : 2000;
    }
    *out = number;
    return number || element->style != STYLE_YEAR;
}

static bool read_name(reader *r, time_field field, int width, int32_t *out)
{
    for (int32_t number = 1;; number++) {
        str name = time_name(field, number, width);
        if (!name.size) return false;
        *out = number;
        if (take(r, name, r->is_lenient)) return true;
    }
}

/* Whether an offset of `size` bytes is written as so many pattern letters ask. */
static bool has_offset_shape(str offset, int width)
{
    bool colons = offset.size > 3 && offset.data[3] == ':';
    if (colons != (width == 3 || width == 5)) return false;
    size_t unit = colons ? 3 : 2;
    return offset.size == 3 + unit || (width == 1 && offset.size == 3) ||
           (width > 3 && offset.size == 3 + 2 * unit);
}

static bool read_offset(reader *r, const time_element *element, int32_t *out)
{
    *out = 0;
    if (take(r, element->text, false)) return true;
    bool named = r->is_lenient && (take(r, STR("GMT"), true) || take(r, STR("UTC"), true));
    int64_t offset_ms = 0;
    size_t size = zone_scan_offset(r->rest, &offset_ms);
    if (!size) return named;
    if (!r->is_lenient && !has_offset_shape((str){r->rest.data, size}, element->width))
        return false;
    advance(r, size);
    *out = (int32_t)(offset_ms / MS_PER_SECOND);
    return true;
}

/* A name, an offset, or a name and then an offset. */
static bool read_zone(reader *r, str *out)
{
    str text = r->rest;
    size_t size = 0;
    for (bool is_region = false; size < text.size; size++) {
        unsigned char next = (unsigned char)text.data[size];
        is_region |= size && next == '/';
        if (!isalpha(next) && !(is_region && (isdigit(next) || char_is_one_of((char)next, "/_+-"))))
            break;
    }
    advance(r, size);
    advance(r, zone_scan_offset(r->rest, &(int64_t){0}));
    *out = (str){text.data, text.size - r->rest.size};
    return out->size;
}

/* False if the field already has another value. */
static bool record(time_parts *parts, time_field field, int32_t number)
{
    if (time_parts_has(parts, field) && parts->values[field] != number) return false;
    time_parts_set(parts, field, number);
    return true;
}

static bool read_field(reader *r, const time_element *element, time_parts *parts)
{
    if (!r->rest.size) return false;
    if (r->is_lenient || element->padding)
        while (r->rest.size && r->rest.data[0] == ' ') advance(r, 1);
    int32_t number = 0;
    bool found;
    switch (element->style) {
    case STYLE_NAME:
        found = r->is_lenient ? read_name(r, element->field, TIME_NAME_FULL, &number) ||
                                    read_name(r, element->field, 3, &number)
                              : read_name(r, element->field, element->width, &number);
        break;
    case STYLE_OFFSET: found = read_offset(r, element, &number); break;
    case STYLE_ZONE: found = read_zone(r, &parts->zone); break;
    default: found = read_number(r, element, &number);
    }
    return found && record(parts, element->field, number);
}

static bool read_padded_field(reader *r, const time_element *element, time_parts *parts)
{
    size_t width = (size_t)element->padding;
    if (width > r->rest.size) return false;
    reader inside = {.rest = {r->rest.data, width}};
    advance(r, width);
    return read_field(&inside, element, parts) && !inside.rest.size;
}

static bool read_elements(reader *r, const time_element *element, int count, time_parts *parts)
{
    for (const time_element *end = element + count; element < end; element++) {
        if (element->style == STYLE_LITERAL) {
            if (!take(r, element->text, false)) return false;
        } else if (element->style == STYLE_OPTIONAL) {
            reader before = *r;
            uint32_t known = parts->known;
            if (!read_elements(r, element + 1, element->width, parts)) {
                *r = before;
                parts->known = known;
            }
            element += element->width;
        } else if (!(element->padding ? read_padded_field : read_field)(r, element, parts)) {
            return false;
        }
    }
    return true;
}

static bool within(const time_parts *parts, time_field field, int32_t low, int32_t high)
{
    return !time_parts_has(parts, field) ||
           (parts->values[field] >= low && parts->values[field] <= high);
}

static bool resolve_date(time_parts *parts)
{
    const int32_t *values = parts->values;
    if (!within(parts, TIME_YEAR, 0, 9999) || !within(parts, TIME_MONTH, 1, 12) ||
        !within(parts, TIME_DAY_OF_YEAR, 1, 366) || !within(parts, TIME_WEEKDAY, 1, 7) ||
        !within(parts, TIME_QUARTER, 1, 4))
        return false;
    bool has_year = time_parts_has(parts, TIME_YEAR);
    if (has_year && time_parts_has(parts, TIME_DAY_OF_YEAR)) {
        civil_date date = calendar_date(calendar_days((civil_date){values[TIME_YEAR], 1, 1}) +
                                        values[TIME_DAY_OF_YEAR] - 1);
        return date.year == values[TIME_YEAR] && record(parts, TIME_MONTH, date.month) &&
               record(parts, TIME_DAY, date.day);
    }
    int month = time_parts_has(parts, TIME_MONTH) ? values[TIME_MONTH] : 1;
    return within(parts, TIME_DAY, 1,
                  calendar_month_length(has_year ? values[TIME_YEAR] : 2000, month));
}

static bool resolve_clock(time_parts *parts, bool lenient)
{
    const int32_t *values = parts->values;
    bool has_half = time_parts_has(parts, TIME_HALF_DAY);
    /* SimpleDateFormat takes 17 for an hh that stands alone, and many patterns rely on it. */
    if (!within(parts, TIME_HOUR_OF_HALF_DAY, 0, lenient && !has_half ? 23 : 11)) return false;
    if (time_parts_has(parts, TIME_HOUR_OF_HALF_DAY) && (has_half || lenient)) {
        int32_t hour =
            values[TIME_HOUR_OF_HALF_DAY] + (has_half ? values[TIME_HALF_DAY] - 1 : 0) * 12;
        parts->known &= ~(1U << TIME_HOUR_OF_HALF_DAY);
        if (!record(parts, TIME_HOUR, hour)) return false;
    }
    bool is_midnight = false;
    if (time_parts_has(parts, TIME_HOUR)) {
        is_midnight = values[TIME_HOUR] == 24;
        for (time_field field = TIME_MINUTE; field <= TIME_NANO; field++) {
            if (!time_parts_has(parts, field)) time_parts_set(parts, field, 0);
            is_midnight &= !values[field];
        }
    }
    return within(parts, TIME_HOUR, 0, is_midnight ? 24 : 23) &&
           within(parts, TIME_MINUTE, 0, 59) && within(parts, TIME_SECOND, 0, 59);
}

/* Checks each field that follows from others against them, and forgets it. */
static bool check_derived(time_parts *parts)
{
    for (time_field field = TIME_DAY_OF_YEAR; parts->known >> field; field++) {
        if (!time_parts_has(parts, field)) continue;
        int32_t expected;
        parts->known &= ~(1U << field);
        if (!time_parts_derive(parts, field, &expected))
            parts->known |= 1U << field;
        else if (expected != parts->values[field])
            return false;
    }
    return true;
}

static void move_past_midnight(time_parts *parts)
{
    if (time_parts_has_date(parts)) {
        civil_date next = calendar_date(time_parts_wall(parts).ms / MS_PER_DAY);
        parts->values[TIME_YEAR] = next.year;
        parts->values[TIME_MONTH] = next.month;
        parts->values[TIME_DAY] = next.day;
    }
    parts->values[TIME_HOUR] = 0;
}

bool time_pattern_parse(const time_pattern *pattern, str text, time_parts *out)
{
    if (pattern->layout && time_layout_parse(pattern->layout, text, out)) return true;
    reader r = {text, pattern->is_lenient};
    out->known = 0;
    out->zone = (str){0};
    if (!read_elements(&r, pattern->elements, pattern->count, out)) return false;
    if (r.rest.size && !r.is_lenient) return false;
    if (!resolve_date(out) || !resolve_clock(out, r.is_lenient) || !check_derived(out))
        return false;
    if (time_parts_has(out, TIME_HOUR) && out->values[TIME_HOUR] == 24) move_past_midnight(out);
    return true;
}
