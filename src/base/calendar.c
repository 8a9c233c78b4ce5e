/* Months and weeks. */
#include "base/calendar.h"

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

int calendar_latest_year(int month, int day, int64_t days)
{
    int year = calendar_date(days).year;
    while (day > calendar_month_length(year, month) ||
           calendar_days((civil_date){year, month, day}) > days)
        year--;
    return year;
}
