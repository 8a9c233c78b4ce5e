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

/* The arithmetic starts each year in March, which puts the leap day last, and starts time itself
 * long ago, which keeps every number positive. */
#define DAYS_PER_400_YEARS 146097
#define DAYS_PER_4_YEARS 1461
#define YEARS_BEFORE_ZERO INT64_C(400000000) /* further back than 64 bits of milliseconds reach */
#define DAYS_BEFORE_1970 (YEARS_BEFORE_ZERO / 400 * DAYS_PER_400_YEARS + 719468)

/* From March on, every five months have 153 days. */
static inline unsigned days_before_month(unsigned months_since_march)
{
    return (153 * months_since_march + 2) / 5;
}

static inline int64_t calendar_days(civil_date date)
{
    bool before_march = date.month < 3;
    uint64_t years = (uint64_t)(date.year + YEARS_BEFORE_ZERO - before_march);
    uint64_t days = years * 365 + years / 4 - years / 100 + years / 400 +
                    days_before_month((unsigned)(date.month + (before_march ? 9 : -3)));
    return (int64_t)days + date.day - 1 - DAYS_BEFORE_1970;
}

static inline civil_date calendar_date(int64_t days)
{
    uint64_t quarter_days = 4 * (uint64_t)(days + DAYS_BEFORE_1970) + 3;
    int64_t centuries = (int64_t)(quarter_days / DAYS_PER_400_YEARS);
    unsigned in_century = (unsigned)(quarter_days % DAYS_PER_400_YEARS) | 3;
    unsigned in_year = in_century % DAYS_PER_4_YEARS / 4;
    unsigned months = (5 * in_year + 2) / 153;
    bool before_march = months >= 10;
    return (civil_date){
        .year = (int)(centuries * 100 + in_century / DAYS_PER_4_YEARS + before_march -
                      YEARS_BEFORE_ZERO),
        .month = (int)months + (before_march ? -9 : 3),
        .day = (int)(in_year - days_before_month(months)) + 1,
    };
}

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

/* The latest year that has this month and day on or before `days`. Some year must have them. */
int calendar_latest_year(int month, int day, int64_t days);

/* A day that the new month lacks becomes its last. At most a million years either way. */
int64_t calendar_add_months(int64_t days, int64_t months);

static inline bool calendar_holds(int64_t ms)
{
    return ms >= EARLIEST_MS && ms <= LATEST_MS;
}
