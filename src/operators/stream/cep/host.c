/* A record is frozen into the heap only once an attempt takes it, and thawed only when a callback
 * is to see it. */
#include "operators/stream/cep/host.h"

/* In place of the label of a path's last link, which nothing reads here. */
#define TIMED_OUT NO_LABEL

ref cep_keep(const cep_host *host, const void *record)
{
    heap *h = host->keyed->heap;
    const layout *l = host->layout;
    if (!l->points_elsewhere) return kept_row_new(h, (str){record, l->size});
    size_t size = record_frozen_size(l, record);
    char *frozen = arena_alloc(host->keyed->call->base.arena, size);
    record_freeze(l, record, frozen);
    return kept_row_new(h, (str){frozen, size});
}

const void *cep_thaw(const cep_host *host, ref kept)
{
    const heap *h = host->keyed->heap;
    str frozen = {kept_row_bytes(h, kept), HEAP_READ(h, kept_row, kept)->size};
    return record_thaw(host->layout, frozen, host->keyed->call->base.arena);
}

static const cep_trail *trail_of(const char *bytes)
{
    return (const void *)bytes;
}

static bool fits(void *context, int condition, const char *trail)
{
    cep_host *host = context;
    if (host->is_set_aside) return false;
    stream_call *c = host->keyed->call;
    const weir_step *step = &host->spec->given.steps[condition / 2];
    weir_so_far_fn *holds_for = condition % 2 ? step->until_so_far : step->where_so_far;
    if (!host->record) host->record = cep_thaw(host, host->kept);
    c->record = host->record;
    c->context = step->context;
    c->is_mute = true;
    bool holds = holds_for(&c->base, host->record, &(weir_match){host, trail_of(trail)});
    c->is_mute = false;
    if (LIKELY(!c->base.failure)) return holds;
    host->is_set_aside = true;
    host->status = call_settle(c, host->err);
    return false;
}

static void take(void *context, int label, char *bytes)
{
    cep_host *host = context;
    cep_trail *trail = (void *)bytes;
    if (!host->kept) host->kept = cep_keep(host, host->record);
    step_run *run = &trail->steps[label];
    run->last = trail->path = path_extend(host->keyed->heap, trail->path, label, host->kept);
    if (!run->count++) run->first = run->last;
}

static void share(void *context, const char *trail)
{
    kept_share(((cep_host *)context)->keyed->heap, trail_of(trail)->path);
}

static void drop(void *context, const char *trail)
{
    path_drop(((cep_host *)context)->keyed->heap, trail_of(trail)->path);
}

static weir_status report(cep_host *host, weir_match_fn *to, const char *trail, int64_t time,
                          weir_error *err)
{
    TRY(host->status);
    keyed_call *k = host->keyed;
    stream_call *c = k->call;
    const cause before = c->cause;
    const void *key = k->key;
    arena_mark mark = arena_save(c->base.arena);
    c->cause.time = time;
    c->context = host->spec->given.context;
    to(&c->base, &(weir_match){host, trail_of(trail)});
    if (c->base.failure) c->record = cep_record_at(host, trail_of(trail)->path);
    TRY(call_settle(c, err));
    arena_rewind(c->base.arena, mark); /* one record can complete any number of matches */
    k->key = key;
    c->cause.time = before.time;
    return WEIR_OK;
}

static weir_status matched(void *context, const char *trail, int64_t time, weir_error *err)
{
    cep_host *host = context;
    return report(host, host->spec->given.on_match, trail, time, err);
}

static weir_status timed_out(void *context, const char *trail, int64_t time, weir_error *err)
{
    cep_host *host = context;
    weir_match_fn *on_timeout = host->spec->given.on_timeout;
    if (!on_timeout) return WEIR_OK;
    /* Attempts that wait at different steps with the same records are one partial match. */
    path_link *last = HEAP_WRITE(host->keyed->heap, path_link, trail_of(trail)->path);
    if (last->label == TIMED_OUT) return WEIR_OK;
    last->label = TIMED_OUT;
    return report(host, on_timeout, trail, time, err);
}

/* Whether two attempts that stand alike can still be told apart before they complete. */
static bool reads_trails(const cep_spec *spec)
{
    for (int i = 0; i < spec->pattern.step_count; i++)
        if (spec->given.steps[i].where_so_far || spec->given.steps[i].until_so_far) return true;
    return spec->given.on_timeout;
}

void cep_host_init(cep_host *host, const op_env *env, const plan_node *node, keyed_call *keyed)
{
    static const pattern_host METHODS = {fits, take, share, drop, matched, timed_out};
    const cep_spec *spec = node->callback->spec;
    size_t bytes = sizeof(cep_trail) + (size_t)spec->pattern.step_count * sizeof(step_run);
    bytes = round_up(bytes, WORD_BYTES);
    matcher_setup setup = {&spec->pattern,
                           &METHODS,
                           bytes,
                           reads_trails(spec) ? bytes : 0,
                           env->plan->settings.max_partial_matches,
                           node->at};
    *host = (cep_host){spec, node->callback->inputs->layout, matcher_new(env->arena, &setup, host),
                       .keyed = keyed};
}
