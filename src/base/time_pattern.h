/* Java's date and time patterns, such as yyyy-MM-dd HH:mm:ss, in the US locale. A pattern is
 * compiled once and is then read-only, so threads may share it. */
#pragma once

#include "base/arena.h"
#include "base/calendar.h"

typedef enum time_field {
    TIME_YEAR,
    TIME_MONTH,
    TIME_DAY,
    TIME_HOUR,
    TIME_MINUTE,
    TIME_SECOND,
    TIME_NANO,
    TIME_OFFSET, /* seconds east of UTC */
    TIME_ZONE,   /* has no number: see `zone` */
    /* These follow from the ones above, where those are known. */
    TIME_DAY_OF_YEAR,
    TIME_WEEKDAY,  /* 1 for Monday */
    TIME_HALF_DAY, /* 1 for AM and 2 for PM */
    TIME_HOUR_OF_HALF_DAY,
    TIME_QUARTER,
    TIME_ERA,
    /* And these can be written but not read. Weeks start on Sunday; the first has 1 January. */
    TIME_WEEK_YEAR,
    TIME_WEEK,
    TIME_WEEK_OF_MONTH,
    TIME_WEEKDAY_FROM_SUNDAY,
    TIME_WEEKDAY_IN_MONTH,
    TIME_MS_OF_DAY,
    TIME_FIELD_COUNT,
} time_field;

/* As much of a wall-clock time as is known. */
typedef struct time_parts {
    uint32_t known; /* a bit for each field */
    int32_t values[TIME_FIELD_COUNT];
    str zone;
} time_parts;

static inline bool time_parts_has(const time_parts *parts, time_field field)
{
    return parts->known >> field & 1;
}

static inline bool time_parts_has_date(const time_parts *parts)
{
    return time_parts_has(parts, TIME_YEAR) && time_parts_has(parts, TIME_MONTH) &&
           time_parts_has(parts, TIME_DAY);
}

static inline void time_parts_set(time_parts *parts, time_field field, int32_t number)
{
    parts->known |= 1U << field;
    parts->values[field] = number;
}

/* Knows the date and time, and no offset or zone. */
void time_parts_init(time_parts *parts, moment wall);

/* Takes what is not known from 1970-01-01 00:00, and ignores the offset and zone. */
moment time_parts_wall(const time_parts *parts);

typedef enum time_dialect {
    TIME_FORMATTER, /* java.time.format.DateTimeFormatter */
    /* java.text.SimpleDateFormat, which reads numbers of any width and names in any case, and
     * ignores text that is left over. Its two-digit years are 1950 to 2049, not 2000 to 2099. */
    TIME_SIMPLE_FORMAT,
} time_dialect;

typedef struct time_pattern time_pattern;

/* A refusal says only what is wrong, as in "a quote is not closed". */
weir_status time_pattern_compile(arena *a, str source, time_dialect dialect,
                                 const time_pattern **out, weir_error *err);

/* Whether the pattern has this letter outside quotes. */
bool time_pattern_uses(const time_pattern *pattern, char letter);

/* Whether it has the name or abbreviation of a zone. */
bool time_pattern_uses_zone(const time_pattern *pattern);

/* Refuses a pattern with a field that cannot be read, such as the week-based year. */
weir_status time_pattern_check_readable(const time_pattern *pattern, weir_error *err);

/* False if the text does not fit the pattern, or its fields are out of range or contradict each
 * other. An hour implies zero for the smaller units, and 24:00 is the start of the next day. */
bool time_pattern_parse(const time_pattern *pattern, str text, time_parts *out);

/* False if the pattern needs a field that is not known, or one is wider than its padding. */
bool time_pattern_format(const time_pattern *pattern, const time_parts *parts, arena *a, str *out);
