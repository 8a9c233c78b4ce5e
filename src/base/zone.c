/* A zone is a list of spans, each with one offset, and an index that leads from any time to the
 * span at the start of its half year. A lookup is then a shift, a load and a step or two. */
#include "base/zone.h"

#include "base/calendar.h"
#include "glue/cctz.h"

#define BUCKET_SHIFT 34                         /* 199 days */
#define CALENDAR_CYCLE_MS (146097 * MS_PER_DAY) /* 400 years, after which yearly rules repeat */
#define YEAR_2300_MS INT64_C(10413792000000)    /* only a yearly rule has changes as late as this */
#define MAX_NAME_BYTES 64

struct zone {
    const char *name;
    const zone_span *spans; /* followed by one that starts at INT64_MAX */
    int span_count;
    int64_t first_change_ms, last_change_ms;
    const int *buckets;
};

static const zone UTC = {
    .name = "UTC",
    .spans = (const zone_span[]){{INT64_MIN, 0, "UTC"}, {INT64_MAX, 0, NULL}},
    .span_count = 1,
};

static size_t count_digits(str text, size_t at)
{
    size_t end = at;
    while (end < text.size && text.data[end] >= '0' && text.data[end] <= '9') end++;
    return end - at;
}

size_t zone_scan_offset(str text, int64_t *offset_ms)
{
    size_t digits = count_digits(text, 1);
    if (!digits || (text.data[0] != '+' && text.data[0] != '-')) return 0;
    size_t at = 1;
    int64_t hours = text.data[at++] - '0';
    if (digits != 1 && digits != 3) hours = hours * 10 + (text.data[at++] - '0');
    int64_t total_ms = hours * MS_PER_HOUR;
    bool colons = at < text.size && text.data[at] == ':';
    for (int64_t unit = MS_PER_MINUTE; unit >= MS_PER_SECOND; unit /= 60) {
        if (count_digits(text, at + colons) < 2 || (colons && text.data[at] != ':')) break;
        at += colons + 2;
        int count = (text.data[at - 2] - '0') * 10 + (text.data[at - 1] - '0');
        if (count > 59) return 0;
        total_ms += count * unit;
    }
    *offset_ms = text.data[0] == '-' ? -total_ms : total_ms;
    return total_ms <= 18 * MS_PER_HOUR ? at : 0;
}

bool zone_parse_fixed(str name, int64_t *offset_ms)
{
    *offset_ms = 0;
    if (!name.size) return false;
    if (str_starts_with(name, STR("UTC")) || str_starts_with(name, STR("GMT")))
        name = str_slice(name, 3, name.size);
    else if (str_starts_with(name, STR("UT")))
        name = str_slice(name, 2, name.size);
    else if (str_equal(name, STR("Z")))
        return true;
    return zone_scan_offset(name, offset_ms) == name.size;
}

/* With no dot, colon or leading slash, a name stays inside the database; with a capital first, it
 * is none of the database's other files. */
static bool could_be_region(const char *name)
{
    size_t size =
        strspn(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789/_+-");
    return name[0] >= 'A' && name[0] <= 'Z' && !name[size] && size <= MAX_NAME_BYTES &&
           !strstr(name, "//");
}

static void build_index(arena *a, zone *z)
{
    z->first_change_ms = z->spans[1].start_ms;
    z->last_change_ms = z->spans[z->span_count - 1].start_ms;
    int64_t count = ((z->last_change_ms - z->first_change_ms) >> BUCKET_SHIFT) + 1;
    int *buckets = ARENA_ARRAY(a, int, count);
    int span = 0;
    for (int64_t i = 0; i < count; i++) {
        while (z->spans[span + 1].start_ms <= z->first_change_ms + (i << BUCKET_SHIFT)) span++;
        buckets[i] = span;
    }
    z->buckets = buckets;
}

const zone *zone_load(arena *a, const char *name)
{
    if (name && strcmp(name, UTC.name) == 0) return &UTC;
    int64_t offset_ms;
    bool fixed = name && zone_parse_fixed(str_of(name), &offset_ms);
    if (name && !fixed && !could_be_region(name)) return NULL;
    int count = fixed ? 1 : cctz_list_spans(name, NULL, 0);
    if (count == CCTZ_NO_MEMORY) memory_exhausted();
    if (count == CCTZ_UNKNOWN_ZONE) return NULL;

    zone *z = ARENA_NEW(a, zone, 1);
    zone_span *spans = ARENA_ARRAY(a, zone_span, count + 1);
    z->name = name ? arena_cstring(a, str_of(name)) : "localtime";
    if (fixed)
        spans[0] = (zone_span){INT64_MIN, offset_ms, z->name};
    else if (cctz_list_spans(name, spans, count) != count)
        memory_exhausted();
    spans[count] = (zone_span){.start_ms = INT64_MAX};
    z->spans = spans;
    z->span_count = count;
    if (count > 1) build_index(a, z);
    return z;
}

const char *zone_name(const zone *z)
{
    return z->name;
}

bool zone_is_fixed(const zone *z, int64_t *offset_ms)
{
    *offset_ms = z->spans[0].offset_ms;
    return z->span_count == 1;
}

/* The ends of time, which watermarks use, stay where they are. */
static int64_t shift(int64_t ms, int64_t by_ms)
{
    return UNLIKELY(ms < INT64_MIN / 2 || ms > INT64_MAX / 2) ? ms : ms + by_ms;
}

/* A time at which the clocks do as they do at `ms`, with the spans around it all in the list. */
static int64_t fold_into_list(const zone *z, int64_t ms)
{
    int64_t limit = z->last_change_ms - 2 * MS_PER_DAY;
    if (LIKELY(ms < limit) || z->last_change_ms < YEAR_2300_MS) return ms;
    return limit - CALENDAR_CYCLE_MS + (ms - limit) % CALENDAR_CYCLE_MS;
}

static const zone_span *span_at(const zone *z, int64_t instant_ms)
{
    if (instant_ms < z->first_change_ms) return z->spans;
    if (instant_ms >= z->last_change_ms) return &z->spans[z->span_count - 1];
    const zone_span *span =
        &z->spans[z->buckets[(instant_ms - z->first_change_ms) >> BUCKET_SHIFT]];
    while (span[1].start_ms <= instant_ms) span++;
    return span;
}

const char *zone_abbreviation(const zone *z, int64_t instant_ms)
{
    return span_at(z, fold_into_list(z, instant_ms))->abbreviation;
}

int64_t zone_to_local(const zone *z, int64_t instant_ms)
{
    if (z->span_count == 1) return shift(instant_ms, z->spans->offset_ms);
    return shift(instant_ms, span_at(z, fold_into_list(z, instant_ms))->offset_ms);
}

int64_t zone_to_instant(const zone *z, int64_t local_ms)
{
    if (z->span_count == 1) return shift(local_ms, -z->spans->offset_ms);
    int64_t local = fold_into_list(z, local_ms);
    const zone_span *span = span_at(z, shift(local, -MS_PER_DAY));
    /* The old offset holds until the clock has passed the change by both offsets. */
    while (span[1].abbreviation &&
           local >= span[1].start_ms + MAX(span[0].offset_ms, span[1].offset_ms))
        span++;
    return shift(local_ms, -span->offset_ms);
}

int64_t zone_last_instant(const zone *z, int64_t local_ms)
{
    if (z->span_count == 1) return shift(local_ms, -z->spans->offset_ms);
    int64_t local = fold_into_list(z, local_ms);
    const zone_span *span = span_at(z, shift(local, MS_PER_DAY));
    while (span != z->spans && span->start_ms + span->offset_ms > local) span--;
    int64_t instant = shift(local, -span->offset_ms);
    if (span[1].abbreviation) instant = MIN(instant, span[1].start_ms - 1);
    return shift(local_ms, instant - local);
}
