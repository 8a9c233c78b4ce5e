/* A compiled time pattern, as the files that compile, read and write with it share it. */
#pragma once

#include "base/time_layout.h"

typedef enum time_style {
    STYLE_LITERAL,
    STYLE_NUMBER,
    STYLE_YEAR,       /* of its era, so that the year before 1 is 1 again */
    STYLE_SHORT_YEAR, /* two digits */
    STYLE_CLOCK_HOUR, /* 0 is shown as `wraps_at` */
    STYLE_FRACTION,
    STYLE_NAME,
    STYLE_OFFSET,
    STYLE_ZONE,
    STYLE_OPTIONAL, /* the next `width` elements */
} time_style;

typedef struct time_element {
    time_style style;
    time_field field;
    int width; /* the fewest digits; for names and offsets, the number of letters in the pattern */
    int max_width; /* the most digits to read */
    int reserved;  /* digits to leave for the numbers that follow directly */
    int padding;   /* the width that spaces bring it to, or 0 */
    int wraps_at;
    str text; /* a literal; for an offset, how zero is written, if not in digits */
} time_element;

struct time_pattern {
    time_element *elements;
    int count;
    bool is_lenient;
    uint64_t letters; /* a bit for each, from 'A' */
    size_t max_bytes; /* of what it writes, without names of zones */
    int zone_count;
    const time_layout *layout; /* or NULL */
};

#define TIME_NAME_FULL 4
#define TIME_NAME_NARROW 5

/* What a field's value is called, for a run of `width` letters; empty if it has no such value. */
str time_name(time_field field, int32_t number, int width);

/* A field that is known or follows from those that are. */
bool time_parts_derive(const time_parts *parts, time_field field, int32_t *out);
