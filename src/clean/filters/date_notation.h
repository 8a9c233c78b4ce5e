/* The ways in which the date filter reads and writes a time: a Java pattern, or one with a name. */
#pragma once

#include "base/time_pattern.h"
#include "clean/setup.h"

typedef enum date_style { DATE_PATTERN, DATE_UNIX, DATE_UNIX_MS, DATE_ISO8601 } date_style;

typedef struct date_notation {
    date_style style;
    const time_pattern *pattern; /* ISO 8601 has one for writing */
    bool has_zone_id;
} date_notation;

date_notation date_notation_load(setup *s, const config_node *source);

/* Whether it counts from 1970, so that only a time with an offset can be written in it. */
static inline bool date_notation_is_instant(const date_notation *n)
{
    return n->style == DATE_UNIX || n->style == DATE_UNIX_MS;
}

bool date_notation_read(const date_notation *n, str text, time_parts *out);

/* False if the time lacks a part that is needed. */
bool date_notation_write(const date_notation *n, const time_parts *parts, arena *a, weir_json *out);
