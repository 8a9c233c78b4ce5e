/* A shortcut for patterns in which every field has a fixed place, as in dd/MMM/yyyy:HH:mm:ss Z. It
 * declines whatever is out of the ordinary, and the pattern's elements then decide. */
#pragma once

#include "base/time_pattern.h"

typedef struct time_layout time_layout;

/* NULL if the pattern has none. */
const time_layout *time_layout_of(arena *a, const time_pattern *pattern);

bool time_layout_parse(const time_layout *layout, str text, time_parts *out);
bool time_layout_format(const time_layout *layout, const time_parts *parts, arena *a, str *out);
