/* The date filter reads a time in one of several notations and writes it in another. Nothing is
 * assumed: a year or a zone that the text lacks must be given in the config. */
#include "base/clock.h"
#include "base/zone.h"
#include "clean/filters/date_notation.h"

#define REMEMBERED_BYTES 48
#define AUTO_YEAR (-1)
/* With `year: auto`, a date may lie this far ahead before it is taken for last year's. */
#define MOST_DAYS_AHEAD 31

typedef struct dating {
    weir_key field;
    date_notation *sources, target;
    int source_count;
    const zone *source_zone, *target_zone; /* or NULL */
    int year;                              /* or 0, or AUTO_YEAR */
    const char *mismatch;                  /* the complaint when no source fits */
} dating;

typedef struct date_local {
    /* Neighbouring lines of a log mostly have the same time. */
    char input[REMEMBERED_BYTES], output[REMEMBERED_BYTES];
    size_t input_size;
    weir_json result;
} date_local;

static const zone *load_zone(setup *s, const char *name)
{
    const config_node *node = setup_optional(s, name, CONFIG_SCALAR);
    const zone *z = node ? zone_load(s->arena, node->text.data) : NULL;
    if (node && !z)
        setup_refuse(s, node->at, "unknown time zone '%s'; write one like Europe/Berlin or +08:00",
                     node->text.data);
    return z;
}

static void *init(setup *s)
{
    dating *d = ARENA_NEW(s->arena, dating, 1);
    d->field = setup_field(s, "field");
    const config_node *sources = setup_one_or_more(s, "source", true);
    d->mismatch = "which is no time in the form";
    FOR_EACH_ITEM (source, sources) {
        d->mismatch = arena_printf(s->arena, "%s%s %s", d->mismatch, d->source_count ? " or" : "",
                                   source->text.data);
        ARENA_PUSH(s->arena, d->sources, d->source_count, date_notation_load(s, source));
    }
    const config_node *target = setup_required(s, "target", CONFIG_SCALAR);
    if (target) d->target = date_notation_load(s, target);
    d->source_zone = load_zone(s, "source_zone");
    d->target_zone = load_zone(s, "target_zone");
    const config_node *year = config_find(s->params, "year");
    d->year = year && str_equal(year->text, STR("auto"))
                  ? AUTO_YEAR
                  : (int)setup_integer(s, "year", 1, 9999, 0);
    return d;
}

/* False if that year has no such day. */
static bool supply_year(int year, time_parts *parts)
{
    if (!time_parts_has(parts, TIME_MONTH) || !time_parts_has(parts, TIME_DAY)) return true;
    civil_date date = {year, parts->values[TIME_MONTH], parts->values[TIME_DAY]};
    if (year == AUTO_YEAR) {
        int64_t latest = wall_clock_now_ms(&(wall_clock){0}) / MS_PER_DAY + MOST_DAYS_AHEAD;
        date.year = calendar_latest_year(date.month, date.day, latest);
    }
    time_parts_set(parts, TIME_YEAR, date.year);
    return date.day <= calendar_month_length(date.year, date.month) &&
           (!time_parts_has(parts, TIME_WEEKDAY) ||
            parts->values[TIME_WEEKDAY] == calendar_weekday(calendar_days(date)));
}

/* The offset that the zone has at this wall time. If the text names its zone, that must be this
 * one, and tells apart the two readings of an hour that the clock shows twice. */
static bool find_offset(const zone *z, const time_parts *parts, int64_t *offset_ms)
{
    int64_t wall_ms = time_parts_wall(parts).ms;
    int64_t readings[] = {zone_to_instant(z, wall_ms), zone_last_instant(z, wall_ms)};
    for (size_t i = 0; i < COUNT_OF(readings); i++) {
        *offset_ms = wall_ms - readings[i];
        if (!parts->zone.size || str_equal(parts->zone, str_of(zone_name(z))) ||
            str_equal(parts->zone, str_of(zone_abbreviation(z, readings[i]))))
            return true;
    }
    return false;
}

static void set_zone(time_parts *parts, const zone *z, int64_t instant_ms, bool wants_id)
{
    time_parts_set(parts, TIME_OFFSET,
                   (int32_t)((zone_to_local(z, instant_ms) - instant_ms) / MS_PER_SECOND));
    time_parts_set(parts, TIME_ZONE, 0);
    parts->zone = str_of(wants_id ? zone_name(z) : zone_abbreviation(z, instant_ms));
}

/* Gives the time its offset, and moves it to the target zone. Returns a complaint, or NULL. */
static const char *place_in_zones(const dating *d, time_parts *parts)
{
    if (!time_parts_has_date(parts))
        return "which lacks the date that a time zone needs; a year may be given as 'year'";
    int64_t offset_ms;
    if (time_parts_has(parts, TIME_OFFSET))
        offset_ms = parts->values[TIME_OFFSET] * MS_PER_SECOND;
    else if (!zone_parse_fixed(parts->zone, &offset_ms) &&
             !(d->source_zone && find_offset(d->source_zone, parts, &offset_ms)))
        return d->source_zone ? "whose zone is not source_zone"
                              : "which has no offset; set source_zone";

    moment wall = time_parts_wall(parts);
    int64_t instant_ms = wall.ms - offset_ms;
    if (d->target_zone) {
        wall.ms = zone_to_local(d->target_zone, instant_ms);
        if (!calendar_holds(wall.ms)) return "which is outside the years 0 to 9999";
        time_parts_init(parts, wall);
        set_zone(parts, d->target_zone, instant_ms, d->target.has_zone_id);
    } else if (d->source_zone && !time_parts_has(parts, TIME_OFFSET) && !parts->zone.size) {
        set_zone(parts, d->source_zone, instant_ms, d->target.has_zone_id);
    }
    if (!d->target_zone) time_parts_set(parts, TIME_OFFSET, (int32_t)(offset_ms / MS_PER_SECOND));
    return NULL;
}

/* Returns a complaint, or NULL. */
static const char *convert(const dating *d, str text, arena *a, weir_json *out)
{
    time_parts parts;
    const date_notation *source = d->sources;
    while (!date_notation_read(source, text, &parts))
        if (++source == d->sources + d->source_count) return d->mismatch;
    if (d->year && !time_parts_has(&parts, TIME_YEAR) && !supply_year(d->year, &parts))
        return "which is no day of the year that it is given";
    if (d->source_zone || d->target_zone || date_notation_is_instant(&d->target)) {
        const char *complaint = place_in_zones(d, &parts);
        if (complaint) return complaint;
    }
    return date_notation_write(&d->target, &parts, a, out)
               ? NULL
               : "which lacks a part that the target needs";
}

static void remember(date_local *own, str input, weir_json result)
{
    if (!input.size || input.size > REMEMBERED_BYTES || result.size > REMEMBERED_BYTES) return;
    own->input_size = input.size;
    memcpy(own->input, input.data, input.size);
    own->result = result;
    if (result.kind == WEIR_JSON_STRING)
        own->result.text = memcpy(own->output, result.text, result.size);
}

static weir_outcome filter(const void *state, void *local, record *r)
{
    const dating *d = state;
    date_local *own = local;
    str text;
    weir_outcome outcome;
    if (!record_text(r, d->field, &text, &outcome)) return outcome;
    weir_json result = own->result;
    if (!text.size || !str_equal(text, (str){own->input, own->input_size})) {
        const char *complaint = convert(d, text, &r->scratch, &result);
        if (complaint) return record_fail_field(r, d->field, complaint);
        remember(own, text, result);
    }
    record_set(r, d->field, result);
    return WEIR_RECORD_OK;
}

const weir_plugin DATE_FILTER = {
    BUILT_IN("date", "field", "source", "target", "source_zone", "target_zone", "year"), init,
    .filter = filter, .local_bytes = sizeof(date_local)};
