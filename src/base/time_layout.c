/* Text is checked against the layout a chunk at a time, and its fields are read with no branches.
 */
#include "base/time_layout.h"

#include "base/chunk.h"
#include "base/time_element.h"

#define MAX_BYTES (2 * CHUNK_BYTES)
/* The place of a field that is absent: zeros to read, and room to write. */
#define NOWHERE MAX_BYTES
#define ROOM_BYTES (MAX_BYTES + CHUNK_BYTES)
#define NANO_DIGITS 9

static const char MONTHS[] = "JanFebMarAprMayJunJulAugSepOctNovDec";

struct time_layout {
    char text[ROOM_BYTES];
    size_t size;
    uint32_t digits, literals; /* a bit for each byte */
    uint32_t fields;
    uint8_t places[TIME_OFFSET + 1];
    uint8_t offset_minutes_place;
    int fraction_digits;
    bool names_month;
    bool names_zero_offset;
};

/* What the element looks like: '0' for a digit, and '?' for what is checked later. Or NULL. */
static const char *shape_of(const time_element *e)
{
    static const char ZEROS[] = "000000000";
    bool is_number = e->style == STYLE_NUMBER || e->style == STYLE_YEAR;
    if (e->padding || e->field > TIME_OFFSET) return NULL;
    if (e->style == STYLE_FRACTION) return ZEROS + NANO_DIGITS - e->width;
    if (e->style == STYLE_NAME) return e->width == 3 ? "???" : NULL;
    if (e->style == STYLE_OFFSET) return e->width == 2 ? "?0000" : e->width == 3 ? "?00:00" : NULL;
    if (!is_number || e->field == TIME_NANO || e->width != (e->field == TIME_YEAR ? 4 : 2))
        return NULL;
    return ZEROS + NANO_DIGITS - e->width;
}

static bool add_element(time_layout *l, const time_element *e)
{
    bool is_literal = e->style == STYLE_LITERAL;
    if (!is_literal && (!shape_of(e) || l->fields >> e->field & 1)) return false;
    str shape = is_literal ? e->text : str_of(shape_of(e));
    if (l->size + shape.size > MAX_BYTES) return false;
    if (!is_literal) {
        l->fields |= 1U << e->field;
        l->places[e->field] = (uint8_t)l->size;
    }
    for (size_t i = 0; i < shape.size; i++, l->size++) {
        l->text[l->size] = shape.data[i];
        l->digits |= (uint32_t)(!is_literal && shape.data[i] == '0') << l->size;
        l->literals |= (uint32_t)(is_literal || shape.data[i] == ':') << l->size;
    }
    l->names_month |= e->style == STYLE_NAME;
    if (e->style == STYLE_FRACTION) l->fraction_digits = e->width;
    if (e->style == STYLE_OFFSET) {
        l->offset_minutes_place = (uint8_t)(l->size - 2);
        l->names_zero_offset = e->text.size;
    }
    /* What follows an offset might be read as more of it. */
    return !(l->fields >> TIME_OFFSET & 1) || e->style == STYLE_OFFSET;
}

const time_layout *time_layout_of(arena *a, const time_pattern *pattern)
{
    time_layout l = {.offset_minutes_place = NOWHERE};
    memset(l.places, NOWHERE, sizeof l.places);
    for (int i = 0; i < pattern->count; i++)
        if (!add_element(&l, &pattern->elements[i])) return NULL;
    bool has_date = time_parts_has_date(&(time_parts){.known = l.fields});
    return has_date && !pattern->is_lenient ? arena_copy(a, &l, sizeof l) : NULL;
}

static inline int pair_at(const char *digits, size_t place)
{
    return digits[place] * 10 + digits[place + 1];
}

static int month_named(const char *name)
{
    for (int month = 0; month < 12; month++)
        if (memcmp(name, &MONTHS[3 * month], 3) == 0) return month + 1;
    return 0;
}

bool time_layout_parse(const time_layout *l, str text, time_parts *out)
{
    if (text.size != l->size) return false;
    char digits[ROOM_BYTES] = {0};
    uint32_t fits = 0;
    for (size_t at = 0; at < l->size; at += CHUNK_BYTES) {
        chunk bytes = chunk_load(text.data + at, l->size - at);
        fits |=
            (chunk_mask(chunk_between(bytes, '0', '9'), CHUNK_BYTES) << at & l->digits) |
            (chunk_mask(bytes == *(const chunk *)(l->text + at), CHUNK_BYTES) << at & l->literals);
        chunk_store(digits + at, bytes & 15);
    }
    if (fits != (l->digits | l->literals)) return false;

    const uint8_t *places = l->places;
    int year = pair_at(digits, places[TIME_YEAR]) * 100 + pair_at(digits, places[TIME_YEAR] + 2);
    int month = l->names_month ? month_named(text.data + places[TIME_MONTH])
                               : pair_at(digits, places[TIME_MONTH]);
    int day = pair_at(digits, places[TIME_DAY]), hour = pair_at(digits, places[TIME_HOUR]);
    int minute = pair_at(digits, places[TIME_MINUTE]),
        second = pair_at(digits, places[TIME_SECOND]);
    if (!year || month < 1 || month > 12 || !day || hour > 23 || minute > 59 || second > 59 ||
        (day > 28 && day > calendar_month_length(year, month)))
        return false;

    static const int32_t NANOS_PER_UNIT[] = {0,     100000000, 10000000, 1000000, 100000,
                                             10000, 1000,      100,      10,      1};
    int32_t fraction = 0, offset = 0;
    for (int i = 0; i < l->fraction_digits; i++)
        fraction = fraction * 10 + digits[places[TIME_NANO] + i];
    if (places[TIME_OFFSET] != NOWHERE) {
        char sign = text.data[places[TIME_OFFSET]];
        int hours = pair_at(digits, places[TIME_OFFSET] + 1),
            minutes = pair_at(digits, l->offset_minutes_place);
        if ((sign != '+' && sign != '-') || hours > 17 || minutes > 59) return false;
        offset = (hours * 60 + minutes) * (sign == '-' ? -60 : 60);
    }
    uint32_t implied = 1U << TIME_MINUTE | 1U << TIME_SECOND | 1U << TIME_NANO;
    out->known = l->fields | (places[TIME_HOUR] != NOWHERE ? implied : 0);
    out->zone = (str){0};
    int32_t values[] = {
        year,  month, day, hour, minute, second, fraction * NANOS_PER_UNIT[l->fraction_digits],
        offset};
    memcpy(out->values, values, sizeof values);
    return true;
}

static inline void put_pair(char *out, uint32_t number)
{
    out[0] = (char)('0' + number / 10);
    out[1] = (char)('0' + number % 10);
}

bool time_layout_format(const time_layout *l, const time_parts *parts, arena *a, str *out)
{
    const int32_t *values = parts->values;
    const uint8_t *places = l->places;
    if ((parts->known & l->fields) != l->fields || values[TIME_YEAR] < 1 ||
        values[TIME_YEAR] > 9999)
        return false;
    bool has_offset = places[TIME_OFFSET] != NOWHERE;
    if (has_offset && l->names_zero_offset && !values[TIME_OFFSET]) return false;

    char *text = memcpy(arena_bytes(a, ROOM_BYTES), l->text, MAX_BYTES);
    put_pair(text + places[TIME_YEAR], (uint32_t)values[TIME_YEAR] / 100);
    put_pair(text + places[TIME_YEAR] + 2, (uint32_t)values[TIME_YEAR] % 100);
    for (time_field field = TIME_MONTH; field <= TIME_SECOND; field++)
        if (places[field] != NOWHERE) put_pair(text + places[field], (uint32_t)values[field]);
    if (l->names_month) memcpy(text + places[TIME_MONTH], &MONTHS[3 * (values[TIME_MONTH] - 1)], 3);
    for (uint32_t i = 0, unit = 100000000; i < (uint32_t)l->fraction_digits; i++, unit /= 10)
        text[places[TIME_NANO] + i] = (char)('0' + (uint32_t)values[TIME_NANO] / unit % 10);
    if (has_offset) {
        uint32_t minutes =
            (uint32_t)(values[TIME_OFFSET] < 0 ? -values[TIME_OFFSET] : values[TIME_OFFSET]) / 60;
        text[places[TIME_OFFSET]] = values[TIME_OFFSET] < 0 ? '-' : '+';
        put_pair(text + places[TIME_OFFSET] + 1, minutes / 60);
        put_pair(text + l->offset_minutes_place, minutes % 60);
    }
    arena_trim(a, text + l->size);
    *out = (str){text, l->size};
    return true;
}
