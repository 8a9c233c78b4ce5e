/* Writes a time by a compiled pattern, and works out the fields that follow from others. */
#include "base/time_element.h"

#define DATE_FIELDS (1U << TIME_YEAR | 1U << TIME_MONTH | 1U << TIME_DAY)
#define CLOCK_FIELDS (1U << TIME_HOUR | 1U << TIME_MINUTE | 1U << TIME_SECOND | 1U << TIME_NANO)

void time_parts_init(time_parts *parts, moment wall)
{
    int64_t days = floor_div(wall.ms, MS_PER_DAY);
    uint32_t ms = (uint32_t)(wall.ms - days * MS_PER_DAY), seconds = ms / 1000;
    civil_date date = calendar_date(days);
    parts->known = DATE_FIELDS | CLOCK_FIELDS;
    parts->values[TIME_YEAR] = date.year;
    parts->values[TIME_MONTH] = date.month;
    parts->values[TIME_DAY] = date.day;
    parts->values[TIME_HOUR] = (int32_t)(seconds / 3600);
    parts->values[TIME_MINUTE] = (int32_t)(seconds / 60 % 60);
    parts->values[TIME_SECOND] = (int32_t)(seconds % 60);
    parts->values[TIME_NANO] = (int32_t)(ms % 1000 * NANOS_PER_MS) + wall.nanos;
    parts->zone = (str){0};
}

static int32_t known_or(const time_parts *parts, time_field field, int32_t otherwise)
{
    return time_parts_has(parts, field) ? parts->values[field] : otherwise;
}

moment time_parts_wall(const time_parts *parts)
{
    int64_t days =
        calendar_days((civil_date){known_or(parts, TIME_YEAR, 1970), known_or(parts, TIME_MONTH, 1),
                                   known_or(parts, TIME_DAY, 1)});
    int32_t nanos = known_or(parts, TIME_NANO, 0);
    return (moment){days * MS_PER_DAY + known_or(parts, TIME_HOUR, 0) * MS_PER_HOUR +
                        known_or(parts, TIME_MINUTE, 0) * MS_PER_MINUTE +
                        known_or(parts, TIME_SECOND, 0) * MS_PER_SECOND + nanos / NANOS_PER_MS,
                    (int32_t)(nanos % NANOS_PER_MS)};
}

static int32_t derive_from_date(civil_date date, time_field field)
{
    int64_t days = calendar_days(date);
    int since_sunday = calendar_weekday(days) % 7;
    int64_t saturday = days + 6 - since_sunday;
    switch (field) {
    case TIME_DAY_OF_YEAR: return calendar_day_of_year(days);
    case TIME_WEEKDAY: return calendar_weekday(days);
    case TIME_QUARTER: return (date.month + 2) / 3;
    case TIME_ERA: return date.year > 0 ? 2 : 1;
    case TIME_WEEK_YEAR: return calendar_date(saturday).year;
    case TIME_WEEK: return (calendar_day_of_year(saturday) + 6) / 7;
    case TIME_WEEK_OF_MONTH: return (date.day + 12 - since_sunday) / 7;
    case TIME_WEEKDAY_FROM_SUNDAY: return since_sunday + 1;
    default: return (date.day + 6) / 7;
    }
}

bool time_parts_derive(const time_parts *parts, time_field field, int32_t *out)
{
    const int32_t *values = parts->values;
    if (time_parts_has(parts, field)) {
        *out = values[field];
    } else if (field < TIME_DAY_OF_YEAR) {
        return false;
    } else if (field == TIME_HALF_DAY || field == TIME_HOUR_OF_HALF_DAY ||
               field == TIME_MS_OF_DAY) {
        if (!time_parts_has(parts, TIME_HOUR)) return false;
        *out = field == TIME_HALF_DAY    ? values[TIME_HOUR] / 12 + 1
               : field == TIME_MS_OF_DAY ? (int32_t)floor_mod(time_parts_wall(parts).ms, MS_PER_DAY)
                                         : values[TIME_HOUR] % 12;
    } else {
        if ((parts->known & DATE_FIELDS) != DATE_FIELDS) return false;
        *out = derive_from_date(
            (civil_date){values[TIME_YEAR], values[TIME_MONTH], values[TIME_DAY]}, field);
    }
    return true;
}

str time_name(time_field field, int32_t number, int width)
{
    static const char *const NAMES[TIME_FIELD_COUNT][13] = {
        [TIME_MONTH] = {"January", "February", "March", "April", "May", "June", "July", "August",
                        "September", "October", "November", "December"},
        [TIME_WEEKDAY] = {"Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday",
                          "Sunday"},
        [TIME_HALF_DAY] = {"AM", "PM"},
        [TIME_QUARTER] = {"1st quarter", "2nd quarter", "3rd quarter", "4th quarter"},
        [TIME_ERA] = {"Before Christ", "Anno Domini"},
    };
    static const char *const SHORT_NAMES[TIME_FIELD_COUNT][4] = {
        [TIME_QUARTER] = {"Q1", "Q2", "Q3", "Q4"},
        [TIME_ERA] = {"BC", "AD"},
    };
    if (!NAMES[field][number - 1]) return (str){0};
    str name = str_of(NAMES[field][number - 1]);
    if (width == TIME_NAME_FULL) return name;
    if (width == TIME_NAME_NARROW) return (str){name.data, 1};
    if (SHORT_NAMES[field][0]) return str_of(SHORT_NAMES[field][number - 1]);
    return (str){name.data, MIN(name.size, 3)};
}

static inline char *write_digits(char *out, uint32_t number, int width)
{
    if (width == 2 && number < 100) {
        out[0] = (char)('0' + number / 10);
        out[1] = (char)('0' + number % 10);
        return out + 2;
    }
    int digits = 1;
    for (uint64_t limit = 10; number >= limit; limit *= 10) digits++;
    digits = MAX(digits, width);
    for (int i = digits - 1; i >= 0; i--, number /= 10) out[i] = (char)('0' + number % 10);
    return out + digits;
}

static char *write_text(char *out, str text)
{
    return text.size ? mempcpy(out, text.data, text.size) : out;
}

static char *write_offset(char *out, const time_element *element, int32_t offset_seconds)
{
    if (!offset_seconds && element->text.size) return write_text(out, element->text);
    *out++ = offset_seconds < 0 ? '-' : '+';
    uint32_t total = (uint32_t)(offset_seconds < 0 ? -offset_seconds : offset_seconds);
    uint32_t units[] = {total / 3600, total / 60 % 60, total % 60};
    int count = element->width == 1 && !units[1] ? 1 : element->width > 3 && units[2] ? 3 : 2;
    for (int i = 0; i < count; i++) {
        if (i && (element->width == 3 || element->width == 5)) *out++ = ':';
        out = write_digits(out, units[i], 2);
    }
    return out;
}

static char *write_field(char *out, const time_element *element, int32_t number, str zone)
{
    switch (element->style) {
    case STYLE_YEAR: number = number > 0 ? number : 1 - number; break;
    case STYLE_SHORT_YEAR: number = (number > 0 ? number : 1 - number) % 100; break;
    case STYLE_CLOCK_HOUR: number = number ? number : element->wraps_at; break;
    case STYLE_FRACTION: return write_digits(out, (uint32_t)number, 9) - 9 + element->width;
    case STYLE_NAME: return write_text(out, time_name(element->field, number, element->width));
    case STYLE_OFFSET: return write_offset(out, element, number);
    case STYLE_ZONE: return write_text(out, zone);
    default:
        if (number < 0) *out++ = '-';
        number = number < 0 ? -number : number;
    }
    return write_digits(out, (uint32_t)number, element->width);
}

static char *pad(char *start, const char *end, size_t width)
{
    size_t size = (size_t)(end - start);
    if (size > width) return NULL;
    memmove(start + width - size, start, size);
    memset(start, ' ', width - size);
    return start + width;
}

/* Returns the end, or NULL. */
static char *write_elements(char *out, const time_element *element, int count,
                            const time_parts *parts)
{
    for (const time_element *end = element + count; out && element < end; element++) {
        if (element->style == STYLE_LITERAL) {
            *out = element->text.data[0];
            out = element->text.size == 1 ? out + 1 : write_text(out, element->text);
        } else if (UNLIKELY(element->style == STYLE_OPTIONAL)) {
            char *after = write_elements(out, element + 1, element->width, parts);
            out = after ? after : out;
            element += element->width;
        } else {
            int32_t number;
            if (!time_parts_derive(parts, element->field, &number)) return NULL;
            char *after = write_field(out, element, number, parts->zone);
            out = element->padding ? pad(out, after, (size_t)element->padding) : after;
        }
    }
    return out;
}

bool time_pattern_format(const time_pattern *pattern, const time_parts *parts, arena *a, str *out)
{
    if (pattern->layout && time_layout_format(pattern->layout, parts, a, out)) return true;
    char *start =
        arena_bytes(a, pattern->max_bytes + (size_t)pattern->zone_count * parts->zone.size);
    char *end = write_elements(start, pattern->elements, pattern->count, parts);
    arena_trim(a, end ? end : start);
    *out = (str){start, end ? (size_t)(end - start) : 0};
    return end;
}
