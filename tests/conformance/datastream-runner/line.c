/* The pieces of an output line. */
#include <stdio.h>
#include <stdlib.h>

#include "kinds.h"

#define NUMBER_BYTES 21

const weir_tag LATE = {"late", WEIR_TYPE(event)}, TIMEOUT = {"timeout", WEIR_TYPE(line)};

const char *time_text(weir_call *call, int64_t time_ms)
{
    if (time_ms == INT64_MIN) return "\"min\"";
    return time_ms == INT64_MAX ? "\"max\"" : TEXT_PRINTF(call, "%" PRId64, time_ms);
}

const char *rows_text(weir_call *call, const event *events, size_t count)
{
    char *text = weir_alloc(call, count * NUMBER_BYTES + sizeof "[]"), *end = stpcpy(text, "[");
    for (size_t i = 0; i < count; i++)
        end += sprintf(end, "%s%" PRId64, i ? "," : "", events[i].row);
    stpcpy(end, "]");
    return text;
}

static int compare_rows(const void *first, const void *second)
{
    const event *a = first, *b = second;
    return (a->row > b->row) - (a->row < b->row);
}

void sort_by_row(event *events, size_t count)
{
    if (count) qsort(events, count, sizeof *events, compare_rows);
}

void line_of_row(weir_call *call, const void *record, void *out)
{
    const event *e = record;
    *(line *)out = (line){e->key, weir_printf(call, "\"row\":%" PRId64, e->row).text};
}
