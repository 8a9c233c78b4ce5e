/* A case's assigner, trigger and evictor. */
#include <stdlib.h>

#include "kinds.h"

static double distance(weir_call *call, const void *earlier, const void *later)
{
    return (double)llabs(((const event *)earlier)->value - ((const event *)later)->value);
}

static int64_t gap_of(weir_call *call, const void *record)
{
    return ((const event *)record)->value;
}

static weir_trigger trigger_of(test_case *c, const json *spec)
{
    static const char *const TYPES[] = {
        [WEIR_EVENT_TIME_TRIGGER] = "event-time",
        [WEIR_CONTINUOUS_EVENT_TIME_TRIGGER] = "continuous-event-time",
        [WEIR_COUNT_TRIGGER] = "count",
        [WEIR_DELTA_TRIGGER] = "delta",
    };
    if (!spec) return (weir_trigger){0};
    weir_trigger_kind kind = CHOOSE(c, spec, "type", TYPES);
    return (weir_trigger){.kind = kind,
                          .purges = json_flag(spec, "purge"),
                          .interval_ms = json_number(spec, "interval_ms"),
                          .count = json_number(spec, "count"),
                          .threshold = (double)json_number(spec, "threshold"),
                          .delta = kind == WEIR_DELTA_TRIGGER ? distance : NULL};
}

static weir_evictor evictor_of(test_case *c, const json *spec)
{
    static const char *const TYPES[] = {
        [WEIR_COUNT_EVICTOR] = "count",
        [WEIR_TIME_EVICTOR] = "time",
        [WEIR_DELTA_EVICTOR] = "delta",
    };
    if (!spec) return (weir_evictor){0};
    weir_evictor_kind kind = CHOOSE(c, spec, "type", TYPES);
    return (weir_evictor){.kind = kind,
                          .evicts_after = json_flag(spec, "after"),
                          .count = json_number(spec, "count"),
                          .size_ms = json_number(spec, "size_ms"),
                          .threshold = (double)json_number(spec, "threshold"),
                          .delta = kind == WEIR_DELTA_EVICTOR ? distance : NULL};
}

weir_windows windows_of(case_job *job)
{
    static const char *const TYPES[] = {
        [WEIR_TUMBLING] = "tumbling", [WEIR_SLIDING] = "sliding", [WEIR_SESSION] = "session",
        [WEIR_GLOBAL] = "global",     [WEIR_COUNTED] = "count",
    };
    const json *spec = json_get(job->spec, "assigner");
    bool is_dynamic = json_is(spec, "type", "dynamic-session");
    return (weir_windows){.kind = is_dynamic ? WEIR_SESSION : CHOOSE(job->c, spec, "type", TYPES),
                          .size_ms = json_number(spec, "size_ms"),
                          .slide_ms = json_number(spec, "slide_ms"),
                          .offset_ms = json_number(spec, "offset_ms"),
                          .gap_ms = json_number(spec, "gap_ms"),
                          .gap_of = is_dynamic ? gap_of : NULL,
                          .count = json_number(spec, "size"),
                          .slide_count = json_number(spec, "slide"),
                          .trigger = trigger_of(job->c, json_get(job->spec, "trigger")),
                          .evictor = evictor_of(job->c, json_get(job->spec, "evictor")),
                          .allowed_lateness_ms = json_number(job->spec, "allowed_lateness_ms")};
}
