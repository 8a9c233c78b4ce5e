/* Checks a weir_pattern, and turns it into the automaton's. */
#include <inttypes.h>

#include "api/stream/graph.h"
#include "operators/stream/cep/cep.h"

static bool is_negative(const weir_step *s)
{
    return s->link == WEIR_NOT_NEXT || s->link == WEIR_NOT_FOLLOWED_BY;
}

static void check_link(weir_job *job, const weir_step *s, const weir_step *before)
{
    if ((unsigned)s->link > WEIR_NOT_FOLLOWED_BY || (unsigned)s->inner_link > WEIR_FOLLOWED_BY_ANY)
        job_refuse(job, "step '%s' has a `link` or an `inner_link` that it cannot have", s->name);
    if (s->is_optional && before && before->is_greedy)
        job_refuse(job, "step '%s' cannot be optional, as '%s' is greedy", s->name, before->name);
    if (!is_negative(s)) return;
    if (!before) job_refuse(job, "step '%s' takes no record, so it cannot be the first", s->name);
    if (s->least > 1 || s->most > 1 || s->is_optional)
        job_refuse(job, "step '%s' takes no record, so it cannot repeat or be optional", s->name);
    if (before->is_optional)
        job_refuse(job,
                   "step '%s' forbids a record after '%s', which is optional; write two patterns",
                   s->name, before->name);
}

static pattern_step convert_step(weir_job *job, const weir_step *s, int number)
{
    static const step_link LINKS[] = {
        [WEIR_FOLLOWED_BY] = LINK_FOLLOWED_BY,         [WEIR_NEXT] = LINK_NEXT,
        [WEIR_FOLLOWED_BY_ANY] = LINK_FOLLOWED_BY_ANY, [WEIR_NOT_NEXT] = LINK_NOT_NEXT,
        [WEIR_NOT_FOLLOWED_BY] = LINK_NOT_FOLLOWED_BY,
    };
    int32_t least = s->least ? s->least : 1, most = s->most ? s->most : least;
    if (least < 0 || most < least || least == WEIR_UNLIMITED)
        job_refuse(job, "step '%s' cannot take from %d to %d records", s->name, least, most);
    bool has_until = s->until || s->until_so_far;
    if (has_until && most != WEIR_UNLIMITED)
        job_refuse(job, "step '%s' has an `until`, so its `most` must be WEIR_UNLIMITED", s->name);
    if (s->is_greedy && most == 1)
        job_refuse(job, "step '%s' is greedy, but takes one record at most", s->name);
    return (pattern_step){.label = number,
                          .condition = WHERE_CONDITION(number),
                          .until = has_until ? UNTIL_CONDITION(number) : NO_CONDITION,
                          .link = LINKS[s->link],
                          .inner_link = LINKS[s->inner_link],
                          .least = least,
                          .most = most,
                          .is_optional = s->is_optional,
                          .is_greedy = s->is_greedy};
}

static void convert_steps(weir_job *job, cep_spec *spec)
{
    pattern *p = &spec->pattern;
    for (int i = 0; i < WEIR_MAX_STEPS; i++) {
        weir_step *s = &spec->given.steps[i];
        if (!s->name && !s->where && !s->where_so_far) continue;
        if (!s->name || i > p->step_count) job_refuse(job, "steps[%d] has no name", p->step_count);
        if (cep_find_step(spec, s->name) >= 0)
            job_refuse(job, "two steps are called '%s'", s->name);
        s->name = arena_cstring(&job->arena, str_of(s->name));
        if (!s->context) s->context = spec->given.context;
        check_link(job, s, i ? s - 1 : NULL);
        ARENA_PUSH(&job->arena, p->steps, p->step_count, convert_step(job, s, i));
    }
    if (!p->step_count) job_refuse(job, "the pattern has no steps");
    p->steps[p->step_count - 1].is_greedy = false; /* there is no next step to keep records from */
}

static void convert_time(weir_job *job, cep_spec *spec)
{
    const weir_pattern *given = &spec->given;
    const weir_step *last = &given->steps[spec->pattern.step_count - 1];
    if ((unsigned)given->clock > WEIR_PROCESSING_TIME) job_refuse(job, "`clock` is no weir_clock");
    if (given->within_ms < 0 || given->within_ms > END_OF_TIME)
        job_refuse(job, "`within_ms` is %" PRId64 "; 0 stands for no limit", given->within_ms);
    if (!given->within_ms && given->on_timeout) job_refuse(job, "`on_timeout` needs `within_ms`");
    if (!given->within_ms && last->link == WEIR_NOT_FOLLOWED_BY)
        job_refuse(job, "a pattern that ends in WEIR_NOT_FOLLOWED_BY needs `within_ms`");
    spec->pattern.within_ms = given->within_ms;
}

static void convert_skip(weir_job *job, cep_spec *spec)
{
    static const skip_kind SKIPS[] = {
        [WEIR_NO_SKIP] = SKIP_NONE,
        [WEIR_SKIP_TO_NEXT] = SKIP_TO_NEXT,
        [WEIR_SKIP_PAST_LAST] = SKIP_PAST_LAST,
        [WEIR_SKIP_TO_FIRST] = SKIP_TO_FIRST,
        [WEIR_SKIP_TO_LAST] = SKIP_TO_LAST,
    };
    const weir_pattern *given = &spec->given;
    if ((unsigned)given->skip > WEIR_SKIP_TO_LAST) job_refuse(job, "`skip` is no weir_skip");
    if ((given->skip >= WEIR_SKIP_TO_FIRST) != (given->skip_step != NULL))
        job_refuse(job,
                   "WEIR_SKIP_TO_FIRST and WEIR_SKIP_TO_LAST, and only they, have a `skip_step`");
    spec->pattern.skip = SKIPS[given->skip];
    spec->pattern.skip_label = cep_find_step(spec, given->skip_step);
    if (given->skip_step && spec->pattern.skip_label < 0)
        job_refuse(job, "`skip_step` is '%s', and there is no such step", given->skip_step);
}

static const char *properties_of(arena *a, const cep_spec *spec, const layout *record)
{
    const pattern *p = &spec->pattern;
    const char *steps = "";
    for (int i = 0; i < p->step_count; i++) {
        const pattern_step *s = &p->steps[i];
        steps = arena_printf(a, "%s %s{%d,%d}%s%s/%d%d", steps, spec->given.steps[i].name, s->least,
                             s->most, s->is_optional ? "?" : "", s->is_greedy ? "+" : "",
                             (int)s->link, (int)s->inner_link);
    }
    return arena_printf(a, "record: %s\nsteps:%s\nwithin: %" PRId64 " ms\nskip: %d/%d\nclock: %s\n",
                        layout_signature(a, record), steps, p->within_ms, (int)p->skip,
                        p->skip_label,
                        spec->given.clock == WEIR_EVENT_TIME ? "event time" : "processing time");
}

weir_stream *weir_find_matches(weir_stream *input, const weir_pattern *pattern)
{
    weir_job *job = job_of(input);
    BUILDING(job, NULL);
    REQUIRE(job, pattern);
    REQUIRE(job, pattern->on_match);
    cep_spec *spec = ARENA_NEW(&job->arena, cep_spec, 1);
    spec->given = *pattern;
    convert_steps(job, spec);
    convert_time(job, spec);
    convert_skip(job, spec);
    if (pattern->clock == WEIR_EVENT_TIME) stream_require_time(input, "a pattern in event time");
    weir_stream *keyed = keyed_or_whole(input);
    callback_node draft = {.make = cep_new,
                           .spec = spec,
                           .properties = properties_of(&job->arena, spec, input->layout),
                           .keeps_state = true,
                           .key = keyed->key.layout,
                           .context = pattern->context};
    weir_stream *s =
        stream_new_callback(job, layout_or_same(pattern->gives, input), draft, &keyed, 1);
    stream_add_late_tag(s, pattern->late, input);
    return s;
}
