/* Checks the descriptions of states, and lays them out. */
#include "api/stream/state.h"

#include "operators/stream/state/scope.h"

static state_owner state_owner_of(const weir_state *state)
{
    if (state->kind == WEIR_SPLIT_LIST_STATE || state->kind == WEIR_UNION_LIST_STATE)
        return OWNED_BY_WORKER;
    return state->kind == WEIR_BROADCAST_STATE ? OWNED_BY_ALL : OWNED_BY_KEY;
}

const layout *aggregator_check(weir_job *job, const weir_aggregator *aggregator)
{
    REQUIRE(job, aggregator);
    REQUIRE(job, aggregator->accumulator);
    REQUIRE(job, aggregator->add);
    const layout *accumulator = layout_of(job, aggregator->accumulator);
    const layout *gives = aggregator->gives ? layout_of(job, aggregator->gives) : accumulator;
    if (!aggregator->result && !layout_equal(gives, accumulator))
        job_refuse(job,
                   "an aggregator that gives another type than its accumulator needs a `result`");
    return gives;
}

/* A member that one kind needs, and that the others must not have. */
static void check_member(weir_job *job, const weir_state *state, const char *name, bool is_given,
                         bool is_needed)
{
    if (is_given == is_needed) return;
    job_refuse(job, "the %s state '%s' %s `%s`%s", state_kind_name(state->kind), state->name,
               is_needed ? "needs its" : "takes no", name, is_needed ? "" : "; is its `kind` set?");
}

static void check_description(weir_job *job, const weir_state *state)
{
    if (!state->name || !*state->name || strchr(state->name, '\n'))
        job_refuse(job, "each state needs a `name`, of one line");
    if (!state_kind_name(state->kind))
        job_refuse(job, "the state '%s' has no known `kind`", state->name);
    bool aggregates = state->kind == WEIR_AGGREGATING_STATE;
    check_member(job, state, "aggregator", state->aggregator, aggregates);
    check_member(job, state, "type", state->type, !aggregates);
    check_member(job, state, "key", state->key,
                 state->kind == WEIR_MAP_STATE || state->kind == WEIR_BROADCAST_STATE);
    check_member(job, state, "reduce", state->reduce, state->kind == WEIR_REDUCING_STATE);
    if (state->kind == WEIR_LIST_STATE || state_owner_of(state) == OWNED_BY_WORKER)
        check_member(job, state, "initial", state->initial, false);
    if (state_owner_of(state) != OWNED_BY_KEY)
        check_member(job, state, "ttl", state->ttl.ms, false);
    const weir_ttl *ttl = &state->ttl;
    if (ttl->ms < 0 || (!ttl->ms && (ttl->renews_on_read || ttl->returns_expired)))
        job_refuse(job, "the TTL of the state '%s' needs an `ms` above 0", state->name);
}

static kept_state keep(weir_job *job, const weir_state *state)
{
    check_description(job, state);
    const weir_aggregator *aggregator = state->aggregator;
    const layout *gives = aggregator ? aggregator_check(job, aggregator) : NULL;
    return (kept_state){
        .described = state,
        .layout = layout_of(job, aggregator ? aggregator->accumulator : state->type),
        .key = state->key ? layout_of(job, state->key) : NULL,
        .result = aggregator && aggregator->result ? gives : NULL,
    };
}

/* By name, so that saved state still fits if they are listed in another order. */
static void insert(weir_job *job, state_set *set, kept_state added)
{
    int at = set->count++;
    for (; at > 0; at--) {
        int order = strcmp(set->states[at - 1].described->name, added.described->name);
        if (order == 0) job_refuse(job, "two states are called '%s'", added.described->name);
        if (order < 0) break;
        set->states[at] = set->states[at - 1];
    }
    set->states[at] = added;
}

static const char *describe(arena *a, const kept_state *k)
{
    const weir_state *state = k->described;
    const char *key = k->key ? arena_printf(a, " by %s", layout_signature(a, k->key)) : "";
    return arena_printf(a, "'%s', %s of %s%s%s", state->name, state_kind_name(state->kind),
                        layout_signature(a, k->layout), key, state->ttl.ms ? ", with a TTL" : "");
}

const state_set *state_set_owned(weir_job *job, const weir_state *const listed[WEIR_MAX_STATES],
                                 state_owner owner, const char *label)
{
    arena *a = &job->arena;
    state_set *set = ARENA_NEW(a, state_set, 1);
    for (int i = 0; i < WEIR_MAX_STATES; i++)
        if (listed[i] && state_owner_of(listed[i]) == owner) insert(job, set, keep(job, listed[i]));
    set->properties = "";
    for (kept_state *k = set->states; k < set->states + set->count; k++) {
        k->offset_words = (uint32_t)(set->bytes / WORD_BYTES);
        set->bytes += kept_state_bytes(k);
        int64_t ttl_ms = MIN(k->described->ttl.ms, LATEST_MS);
        if (ttl_ms && (!set->lifetime_ms || ttl_ms < set->lifetime_ms)) set->lifetime_ms = ttl_ms;
        set->properties = arena_printf(a, "%s%s: %s\n", set->properties, label, describe(a, k));
    }
    return set;
}

void states_refuse_owned(weir_job *job, const weir_state *const listed[WEIR_MAX_STATES],
                         state_owner owner)
{
    static const char *const NEEDS[] = {
        [OWNED_BY_KEY] = "needs a keyed stream; call weir_key_by first",
        [OWNED_BY_WORKER] = "is for weir_process or weir_connect on streams that are not keyed",
        [OWNED_BY_ALL] = "is for weir_connect_broadcast",
    };
    const state_set *found = state_set_owned(job, listed, owner, "");
    if (!found->count) return;
    const weir_state *first = found->states->described;
    job_refuse(job, "the %s state '%s' %s", state_kind_name(first->kind), first->name,
               NEEDS[owner]);
}

const state_set *state_set_of(weir_job *job, const weir_state *const listed[WEIR_MAX_STATES],
                              const char *label)
{
    states_refuse_owned(job, listed, OWNED_BY_WORKER);
    states_refuse_owned(job, listed, OWNED_BY_ALL);
    return state_set_owned(job, listed, OWNED_BY_KEY, label);
}
