/* Kind `cep`. A step's context is its description, and the pattern's is the list of those. */
#include "kinds.h"

static bool compare(weir_call *call, const char *member, const event *e)
{
    const json *condition = json_get(weir_context(call), member);
    const char *comparison = json_at(condition, 0)->text;
    int64_t number = json_as_number(json_at(condition, 1));
    if (strcmp(comparison, "!=") == 0) return e->value != number;
    return strchr(comparison, e->value < number ? '<' : e->value > number ? '>' : '=');
}

static bool fits_where(weir_call *call, const void *record)
{
    return compare(call, "where", record);
}

static bool fits_until(weir_call *call, const void *record)
{
    return compare(call, "until", record);
}

static bool has_condition(test_case *c, const json *step, const char *member)
{
    static const char *const COMPARISONS[] = {"==", "!=", "<", "<=", ">", ">="};
    if (!json_get(step, member)) return false;
    const json *comparison = json_at(json_get(step, member), 0);
    case_choose(c, comparison && comparison->text ? comparison->text : "", COMPARISONS,
                sizeof COMPARISONS / sizeof *COMPARISONS);
    return true;
}

static weir_step step_of(test_case *c, const json *spec)
{
    static const char *const LINKS[] = {
        [WEIR_FOLLOWED_BY] = "followed-by",         [WEIR_NEXT] = "next",
        [WEIR_FOLLOWED_BY_ANY] = "followed-by-any", [WEIR_NOT_NEXT] = "not-next",
        [WEIR_NOT_FOLLOWED_BY] = "not-followed-by",
    };
    weir_step step = {.name = json_text(spec, "name"),
                      .where = has_condition(c, spec, "where") ? fits_where : NULL,
                      .until = has_condition(c, spec, "until") ? fits_until : NULL,
                      .is_optional = json_flag(spec, "optional"),
                      .is_greedy = json_flag(spec, "greedy"),
                      .context = (void *)spec};
    if (json_get(spec, "link")) step.link = CHOOSE(c, spec, "link", LINKS);
    if (json_flag(spec, "consecutive")) step.inner_link = WEIR_NEXT;
    if (json_flag(spec, "combinations")) step.inner_link = WEIR_FOLLOWED_BY_ANY;
    const json *times = json_get(spec, "times");
    if (times) {
        int32_t most = (int32_t)json_as_number(json_at(times, 1));
        step.least = (int32_t)json_as_number(json_at(times, 0));
        step.most = most ? most : WEIR_UNLIMITED;
    }
    return step;
}

static line describe(weir_call *call, const weir_match *match)
{
    const char *steps = "";
    const json *step;
    for (size_t i = 0; (step = json_at(weir_context(call), i)); i++) {
        size_t count;
        const char *name = json_text(step, "name");
        const event *events = weir_match_records(match, name, &count);
        if (count)
            steps = TEXT_PRINTF(call, "%s%s\"%s\":%s", steps, *steps ? "," : "", name,
                                rows_text(call, events, count));
    }
    return (line){*(const weir_text *)weir_current_key(call),
                  weir_printf(call, "\"match\":{%s}", steps).text};
}

static void report_match(weir_call *call, const weir_match *match)
{
    line described = describe(call, match);
    weir_emit(call, &described);
}

static void report_timeout(weir_call *call, const weir_match *match)
{
    line described = describe(call, match);
    weir_emit_to(call, &TIMEOUT, &described);
}

weir_stream *cep_job(case_job *job)
{
    static const char *const SKIPS[] = {
        [WEIR_NO_SKIP] = "none",
        [WEIR_SKIP_TO_NEXT] = "to-next",
        [WEIR_SKIP_PAST_LAST] = "past-last",
        [WEIR_SKIP_TO_FIRST] = "to-first",
        [WEIR_SKIP_TO_LAST] = "to-last",
    };
    const json *steps = json_get(job->spec, "pattern");
    weir_pattern pattern = {.within_ms = json_number(job->spec, "within_ms"),
                            .late = &LATE,
                            .gives = WEIR_TYPE(line),
                            .on_match = report_match,
                            .context = (void *)steps};
    if (pattern.within_ms) pattern.on_timeout = report_timeout;
    if (json_get(job->spec, "skip")) pattern.skip = CHOOSE(job->c, job->spec, "skip", SKIPS);
    if (pattern.skip >= WEIR_SKIP_TO_FIRST) pattern.skip_step = json_text(job->spec, "skip_step");
    for (size_t i = 0; i < WEIR_MAX_STEPS && json_at(steps, i); i++)
        pattern.steps[i] = step_of(job->c, json_at(steps, i));
    return job->source_of_late = job->source_of_timeouts = weir_find_matches(job->input, &pattern);
}
