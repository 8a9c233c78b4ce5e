/* Between day numbers and dates. The arithmetic starts each year in March, which puts the leap
 * day last, and starts time itself long ago, which keeps every number positive. */
#include "base/calendar.h"

#define DAYS_PER_400_YEARS 146097
#define DAYS_PER_4_YEARS 1461
#define YEARS_BEFORE_ZERO INT64_C(400000000) /* further back than 64 bits of milliseconds reach */
#define DAYS_BEFORE_1970 (YEARS_BEFORE_ZERO / 400 * DAYS_PER_400_YEARS + 719468)

/* From March on, every five months have 153 days. */
static unsigned days_before_month(unsigned months_since_march)
{
    return (153 * months_since_march + 2) / 5;
}

int64_t calendar_days(civil_date date)
{
    bool before_march = date.month < 3;
    uint64_t years = (uint64_t)(date.year + YEARS_BEFORE_ZERO - before_march);
    uint64_t days = years * 365 + years / 4 - years / 100 + years / 400 +
                    days_before_month((unsigned)(date.month + (before_march ? 9 : -3)));
    return (int64_t)days + date.day - 1 - DAYS_BEFORE_1970;
}

civil_date calendar_date(int64_t days)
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

int calendar_month_length(int year, int month)
{
    static const uint8_t LENGTHS[] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    assert(month >= 1 && month <= 12);
    return LENGTHS[month - 1] +
           (month == 2 && year % 4 == 0 && (year % 100 != 0 || year % 400 == 0));
}

int calendar_day_of_year(int64_t days)
{
    return (int)(days - calendar_days((civil_date){calendar_date(days).year, 1, 1})) + 1;
}

iso_week calendar_iso_week(int64_t days)
{
    int64_t thursday = days + 4 - calendar_weekday(days);
    return (iso_week){calendar_date(thursday).year, (calendar_day_of_year(thursday) + 6) / 7};
}

int64_t calendar_add_months(int64_t days, int64_t months)
{
    civil_date date = calendar_date(days);
    months += (int64_t)date.year * 12 + date.month - 1;
    date.year = (int)floor_div(months, 12);
    date.month = (int)floor_mod(months, 12) + 1;
    date.day = MIN(date.day, calendar_month_length(date.year, date.month));
    return calendar_days(date);
}
