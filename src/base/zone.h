/* Time zones, from the system's database. A zone is read-only, so threads may share it.
 * "Local" times are wall-clock times in milliseconds, counted as if they were UTC. */
#pragma once

#include "base/arena.h"

typedef struct zone zone;

/* Takes a region (Asia/Shanghai), UTC, GMT+08:00, +08:00 and the like; NULL for the machine's
 * own zone. Returns NULL for an unknown name. The zone lives as long as the arena. */
const zone *zone_load(arena *a, const char *name);

/* Whether the offset from UTC never changes, and if so what it is. */
bool zone_is_fixed(const zone *z, int64_t *offset_ms);

int64_t zone_to_local(const zone *z, int64_t instant_ms);

/* As Java resolves a local time: the earlier instant where the clock shows it twice, and moved on
 * by the length of the gap where it never does. */
int64_t zone_to_instant(const zone *z, int64_t local_ms);

/* The last instant at which the clock shows `local_ms` or anything earlier. */
int64_t zone_last_instant(const zone *z, int64_t local_ms);

/* What the zone is called at an instant: CET or CEST, say. A fixed one goes by its name. */
const char *zone_abbreviation(const zone *z, int64_t instant_ms);

/* The name that it was loaded by; for the machine's own zone, "localtime". */
const char *zone_name(const zone *z);

/* Reads a sign, then hours, then optionally minutes and seconds, with or without colons, from the
 * start of `text`. Returns how many bytes that took, or 0 unless it is within 18 hours. */
size_t zone_scan_offset(str text, int64_t *offset_ms);

/* Whether the whole name is a fixed offset: Z, UTC, GMT+8, +08:00 and the like. */
bool zone_parse_fixed(str name, int64_t *offset_ms);
