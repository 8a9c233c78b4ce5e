/* Reads dates, times and timestamps in any spelling. */
#include "data/text_parse.h"

#include "data/text_parse_plain.h"

/* Each `take` moves `rest` past what it reads. */

static bool take_char(str *rest, char c)
{
    if (rest->size == 0 || rest->data[0] != c) return false;
    *rest = str_slice(*rest, 1, rest->size);
    return true;
}

static bool take_word(str *rest, str word)
{
    if (rest->size < word.size || !str_equal_nocase((str){rest->data, word.size}, word))
        return false;
    *rest = str_slice(*rest, word.size, rest->size);
    return true;
}

static bool take_number(str *rest, size_t min_digits, size_t max_digits, int *out)
{
    size_t size = 0;
    for (*out = 0; size < MIN(max_digits, rest->size) && is_digit(rest->data[size]); size++)
        *out = *out * 10 + (rest->data[size] - '0');
    if (size < min_digits) return false;
    *rest = str_slice(*rest, size, rest->size);
    return true;
}

/* `compact` is ISO 8601's basic form, 20240131. */
static bool take_date(str *rest, civil_date *date, bool *compact)
{
    if (!take_number(rest, 4, 4, &date->year) || rest->size == 0) return false;
    char separator = rest->data[0];
    *compact = separator != '-' && separator != '/' && separator != '.';
    if (*compact)
        return take_number(rest, 2, 2, &date->month) && take_number(rest, 2, 2, &date->day);
    return take_char(rest, separator) && take_number(rest, 1, 2, &date->month) &&
           take_char(rest, separator) && take_number(rest, 1, 2, &date->day);
}

/* Digits past the ninth are dropped. */
static int take_nanos(str *rest)
{
    int nanos = 0, digit;
    for (int i = 0; i < 9; i++) nanos = nanos * 10 + (take_number(rest, 1, 1, &digit) ? digit : 0);
    while (take_number(rest, 1, 1, &digit)) continue;
    return nanos;
}

/* Reads AM or PM if it is there, and returns false if the hour cannot go with it. */
static bool take_half_of_day(str *rest, int *hour)
{
    str ahead = *rest;
    take_char(&ahead, ' ');
    bool afternoon = take_word(&ahead, STR("PM"));
    if (!afternoon && !take_word(&ahead, STR("AM"))) return true;
    if (*hour < 1 || *hour > 12) return false;
    *hour = *hour % 12 + (afternoon ? 12 : 0);
    *rest = ahead;
    return true;
}

static bool take_time(str *rest, bool compact, moment *out)
{
    int hour, minute, second = 0, nanos = 0;
    if (!take_number(rest, 1, 2, &hour)) return false;
    bool colons = take_char(rest, ':');
    if (!(colons || compact) || !take_number(rest, colons ? 1 : 2, 2, &minute)) return false;
    if (colons ? take_char(rest, ':') : rest->size && is_digit(rest->data[0])) {
        if (!take_number(rest, colons ? 1 : 2, 2, &second)) return false;
        if (take_char(rest, '.') || take_char(rest, ',')) nanos = take_nanos(rest);
    }
    if (!take_half_of_day(rest, &hour) || hour > 23 || minute > 59 || second > 59) return false;
    *out = (moment){hour * MS_PER_HOUR + minute * MS_PER_MINUTE + second * MS_PER_SECOND +
                        nanos / NANOS_PER_MS,
                    (int32_t)(nanos % NANOS_PER_MS)};
    return true;
}

/* Z, UTC or GMT, an offset such as +08, +0800 or +08:00, or a name and then an offset. */
static bool parse_zone(str rest, int64_t *offset_ms)
{
    take_char(&rest, ' ');
    if (take_word(&rest, STR("Z"))) return rest.size == 0;
    if ((take_word(&rest, STR("UTC")) || take_word(&rest, STR("GMT"))) && rest.size == 0)
        return true;
    bool negative = take_char(&rest, '-');
    int hours, minutes = 0;
    if (!(negative || take_char(&rest, '+')) || !take_number(&rest, 1, 2, &hours)) return false;
    if ((take_char(&rest, ':') || rest.size) && !take_number(&rest, 2, 2, &minutes)) return false;
    *offset_ms = (hours * MS_PER_HOUR + minutes * MS_PER_MINUTE) * (negative ? -1 : 1);
    return rest.size == 0 && hours <= 18 && minutes <= 59;
}

bool text_parse_timestamp(str text, parsed_timestamp *out)
{
    *out = (parsed_timestamp){0};
    if (text_parse_plain_timestamp(text, NULL, &out->wall.ms)) return true;
    if (text.size && text.data[text.size - 1] == 'Z' &&
        text_parse_plain_timestamp(str_slice(text, 0, text.size - 1), NULL, &out->wall.ms)) {
        out->has_offset = true;
        return true;
    }

    civil_date date;
    bool compact;
    if (!take_date(&text, &date, &compact) || !date_exists(date)) return false;
    if (take_char(&text, ' ') || take_char(&text, 'T') || take_char(&text, 't')) {
        if (!take_time(&text, compact, &out->wall)) return false;
    } else if (text.size) {
        return false;
    }
    out->wall.ms += calendar_days(date) * MS_PER_DAY;
    out->has_offset = text.size > 0;
    return !out->has_offset || parse_zone(text, &out->offset_ms);
}

bool text_parse_time(str text, int64_t *ms_of_day)
{
    moment time;
    if (!take_time(&text, false, &time) || text.size) return false;
    *ms_of_day = time.ms;
    return true;
}
