/* The proleptic Gregorian calendar, counted in days from 1970-01-01. */
#pragma once

#include "base/common.h"

#define MS_PER_SECOND INT64_C(1000)
#define MS_PER_MINUTE INT64_C(60000)
#define MS_PER_HOUR INT64_C(3600000)
#define MS_PER_DAY INT64_C(86400000)
#define NANOS_PER_MS INT64_C(1000000)

/* Dates and timestamps lie in the years 0000 to 9999; what would leave them is an overflow. */
#define EARLIEST_MS INT64_C(-62167219200000)
#define LATEST_MS INT64_C(253402300799999)

typedef struct civil_date {
    int year, month, day; /* the month and day count from 1 */
} civil_date;

/* A point on a timeline: an instant, or a wall-clock time counted as if it were UTC. */
typedef struct moment {
    int64_t ms;
    int32_t nanos; /* within the millisecond: 0 to 999,999 */
} moment;

int64_t calendar_days(civil_date date);
civil_date calendar_date(int64_t days);
int calendar_month_length(int year, int month);

/* 1 for Monday to 7 for Sunday. */
static inline int calendar_weekday(int64_t days)
{
    return (int)floor_mod(days + 3, 7) + 1;
}

/* Counts from 1. */
int calendar_day_of_year(int64_t days);

/* ISO 8601: weeks start on Monday, and belong to the year that has their Thursday. */
typedef struct iso_week {
    int year, week;
} iso_week;

iso_week calendar_iso_week(int64_t days);

/* A day that the new month lacks becomes its last. At most a million years either way. */
int64_t calendar_add_months(int64_t days, int64_t months);

static inline bool calendar_holds(int64_t ms)
{
    return ms >= EARLIEST_MS && ms <= LATEST_MS;
}
