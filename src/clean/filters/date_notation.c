/* Reads and writes times in each notation. */
#include "clean/filters/date_notation.h"

#include "data/text_parse.h"

#define PATTERN_LETTERS "yuMdDEHkKhamsSXxZzV"
#define ISO8601_PATTERN STR("uuuu-MM-dd['T'HH:mm:ss.SSS][XXX]")
#define TIME_DIGITS 22 /* of nanoseconds since 1970 */

static weir_status compile(arena *a, str source, const time_pattern **out, weir_error *err)
{
    TRY(time_pattern_compile(a, source, TIME_FORMATTER, out, err));
    if (time_pattern_uses(*out, 'Y')) return time_pattern_check_readable(*out, err);
    for (int letter = 'A'; letter <= 'z'; letter++)
        if (time_pattern_uses(*out, (char)letter) && !strchr(PATTERN_LETTERS, letter))
            return refuse(err, NO_PLACE, "the letter %c is not supported; put text in quotes",
                          letter);
    return WEIR_OK;
}

date_notation date_notation_load(setup *s, const config_node *source)
{
    static const char *const NAMES[] = {[DATE_UNIX] = "UNIX", "UNIX_MS", "ISO8601"};
    date_notation made = {.style = DATE_ISO8601};
    while (made.style != DATE_PATTERN && strcmp(source->text.data, NAMES[made.style]) != 0)
        made.style--;
    if (date_notation_is_instant(&made)) return made;
    weir_error err;
    if (compile(s->arena, made.style == DATE_PATTERN ? source->text : ISO8601_PATTERN,
                &made.pattern, &err) != WEIR_OK)
        setup_refuse(s, source->at, "in the date pattern, %s", err.message);
    else
        made.has_zone_id = time_pattern_uses(made.pattern, 'V');
    return made;
}

static bool read_count(str text, int nanos_scale, time_parts *out)
{
    int128 nanos;
    if (!text_parse_decimal(text, TIME_DIGITS, nanos_scale, &nanos)) return false;
    int128 ms = nanos / NANOS_PER_MS - (nanos % NANOS_PER_MS < 0);
    if (!calendar_holds((int64_t)ms)) return false;
    time_parts_init(out, (moment){(int64_t)ms, (int32_t)(nanos - ms * NANOS_PER_MS)});
    time_parts_set(out, TIME_OFFSET, 0);
    return true;
}

static bool read_iso(str text, time_parts *out)
{
    parsed_timestamp parsed;
    if (!text_parse_timestamp(text, &parsed)) return false;
    time_parts_init(out, parsed.wall);
    if (parsed.has_offset)
        time_parts_set(out, TIME_OFFSET, (int32_t)(parsed.offset_ms / MS_PER_SECOND));
    return true;
}

bool date_notation_read(const date_notation *n, str text, time_parts *out)
{
    if (n->style == DATE_PATTERN) return time_pattern_parse(n->pattern, text, out);
    return n->style == DATE_ISO8601 ? read_iso(text, out)
                                    : read_count(text, n->style == DATE_UNIX ? 9 : 6, out);
}

bool date_notation_write(const date_notation *n, const time_parts *parts, arena *a, weir_json *out)
{
    if (date_notation_is_instant(n)) {
        int64_t ms = time_parts_wall(parts).ms - parts->values[TIME_OFFSET] * MS_PER_SECOND;
        *out = json_of_integer(n->style == DATE_UNIX ? floor_div(ms, MS_PER_SECOND) : ms);
        return true;
    }
    str text;
    if (!time_pattern_format(n->pattern, parts, a, &text)) return false;
    *out = json_of_string(text);
    return true;
}
