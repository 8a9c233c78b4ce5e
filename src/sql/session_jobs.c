/* Binds statements into jobs, and decides which jobs run as one, and when.
 *
 * Flink starts all of a script's INSERTs at once. Here jobs run in turn, so that one can read what
 * another wrote, with three exceptions among INSERTs that follow each other:
 *
 * - Bounded ones that read the same input run as one, if neither touches what the other writes.
 * - Unbounded ones run as one, as the first may never end.
 * - A bounded one goes before an unbounded one, if neither reads what the other writes. */
#include "sql/session.h"
#include "sql/table_place.h"

#include "connectors/connector.h"

/* Each INSERT is compared with all that it joins. */
#define MAX_JOINED_SINKS 256

typedef struct planned_job {
    plan plan;
    place at;
    bool inserts, is_unbounded;
    option_list chosen; /* the settings that the script had changed */
    table_places read, written;
    const table_source **single_use_sources;
    int single_use_count;
} planned_job;

/* ---- Binding ---- */

static void bind_all(binder *b, const ast_statement *const *statements, int count, plan *p)
{
    p->sinks = NULL;
    p->sink_count = 0;
    for (int i = 0; i < count; i++) {
        b->statement_at = statements[i]->at;
        plan_node *root = bind_sink(b, statements[i]);
        ARENA_PUSH(b->arena, p->sinks, p->sink_count, root);
    }
    p->streaming = b->streaming;
}

static void note_tables(arena *a, const binder *b, planned_job *job)
{
    for (int i = 0; i < b->read_table_count; i++)
        table_places_add(a, &job->read, b->read_tables[i], false);
    for (int i = 0; i < job->plan.sink_count; i++)
        table_places_add(a, &job->written, job->plan.sinks[i]->sink.table, true);
    job->is_unbounded = b->unbounded_table;
    job->single_use_sources = b->single_use_sources;
    job->single_use_count = b->single_use_count;
}

/* The mode may depend on the sources, and only binding finds those. So an automatic job is bound
 * for batch mode, and once more if that meets an unbounded source. */
void session_plan(session *s, const ast_statement *const *statements, int count, bool explains)
{
    if (s->take_job) {
        s->take_job(s, statements, count, explains);
        return;
    }
    for (; s->stand_ins && count > 1; count--) session_plan(s, statements++, 1, explains);
    planned_job job = {
        {.settings = s->settings, .explain_only = explains},
        statements[0]->at,
        .inserts = statements[0]->sink.name.text && !explains,
        .chosen = options_merge(s->arena, s->chosen, s->overrides),
    };
    diagnostics problems = {.arena = s->scratch};
    binder b = session_binder(s, s->arena, &problems, job.at);
    b.streaming = s->settings.runtime_mode == MODE_STREAMING;
    bind_all(&b, statements, count, &job.plan);
    if (b.unbounded_table && s->settings.runtime_mode == MODE_AUTOMATIC) {
        const char *unbounded_table = b.unbounded_table;
        problems = (diagnostics){.arena = s->scratch};
        b = session_binder(s, s->arena, &problems, job.at);
        b.streaming = true;
        b.unbounded_table = unbounded_table;
        bind_all(&b, statements, count, &job.plan);
    }
    for (int i = 0; i < problems.count; i++) diagnostics_add(s->found, &problems.items[i]);
    if (s->found->error_count) return;
    note_tables(s->arena, &b, &job);
    ARENA_PUSH(s->arena, s->jobs, s->job_count, job);
}

void session_plan_listing(session *s, binder *b, const relation *rows)
{
    plan_node *root = bind_result(b, rows, b->statement_at);
    planned_job job = {{arena_copy(s->arena, &root, sizeof(plan_node *)), 1,
                        .settings = s->settings, .is_listing = true},
                       .at = b->statement_at};
    job.plan.settings.checkpoints = (checkpoint_settings){.backend = BACKEND_MEMORY};
    ARENA_PUSH(s->arena, s->jobs, s->job_count, job);
}

/* ---- Scheduling ---- */

/* The first setting of `x` that `y` does not share, or NULL. Plans hold their time zone already. */
static const char *setting_of_its_own(option_list x, option_list y)
{
    for (int i = 0; i < x.count; i++) {
        const option *own = &x.items[i], *other = option_find(y, own->key);
        if (strcmp(own->key, "table.local-time-zone") == 0) continue;
        if (!other || strcmp(other->value, own->value) != 0) return own->key;
    }
    return NULL;
}

static const char *differing_setting(const planned_job *x, const planned_job *y)
{
    const char *key = setting_of_its_own(x->chosen, y->chosen);
    return key ? key : setting_of_its_own(y->chosen, x->chosen);
}

static bool one_feeds_other(const planned_job *x, const planned_job *y)
{
    return table_places_overlap(x->written, y->read) || table_places_overlap(y->written, x->read);
}

static bool are_independent(const planned_job *x, const planned_job *y)
{
    return !one_feeds_other(x, y) && !table_places_overlap(x->written, y->written);
}

static bool contend_for_source(const planned_job *x, const planned_job *y)
{
    for (int i = 0; i < x->single_use_count; i++)
        for (int k = 0; k < y->single_use_count; k++)
            if (sources_contend(x->single_use_sources[i], y->single_use_sources[k])) return true;
    return false;
}

static bool can_join(const planned_job *x, const planned_job *y)
{
    if (x->is_unbounded != y->is_unbounded || x->plan.streaming != y->plan.streaming ||
        differing_setting(x, y) || contend_for_source(x, y))
        return false;
    if (x->is_unbounded) return true;
    return x->plan.sink_count < MAX_JOINED_SINKS && table_places_overlap(x->read, y->read) &&
           are_independent(x, y);
}

static void join(arena *a, planned_job *into, const planned_job *added)
{
    plan *p = &into->plan;
    for (int i = 0; i < added->plan.sink_count; i++)
        ARENA_PUSH(a, p->sinks, p->sink_count, added->plan.sinks[i]);
    table_places_add_all(a, &into->read, added->read);
    table_places_add_all(a, &into->written, added->written);
    for (int i = 0; i < added->single_use_count; i++)
        ARENA_PUSH(a, into->single_use_sources, into->single_use_count,
                   added->single_use_sources[i]);
}

static void warn_of_waiting(session *s, const planned_job *unbounded, const planned_job *next)
{
    const char *key = differing_setting(unbounded, next);
    const char *cause = !next->is_unbounded ? "one reads what the other writes"
                        : key               ? arena_printf(s->arena, "they differ in '%s'", key)
                                            : "they declare one input in two ways";
    diagnostics_warn(s->found, next->at,
                     "this waits for the unbounded INSERT on line %d to end, as %s; a STATEMENT "
                     "SET runs INSERTs together",
                     unbounded->at.line, cause);
}

/* Puts the job among the first `*count`. */
static void schedule(session *s, int *count, planned_job next)
{
    planned_job *jobs = s->jobs;
    int slot = *count, last = slot - 1;
    bool follows_insert = !s->stand_ins && last >= 0 && jobs[last].inserts && next.inserts;
    if (follows_insert && can_join(&jobs[last], &next)) {
        join(s->arena, &jobs[last], &next);
        return;
    }
    if (follows_insert && jobs[last].is_unbounded) {
        if (next.is_unbounded || one_feeds_other(&jobs[last], &next))
            warn_of_waiting(s, &jobs[last], &next);
        else
            jobs[slot--] = jobs[last];
    }
    jobs[slot] = next;
    ++*count;
}

sql_script session_schedule(session *s)
{
    int count = 0;
    for (int i = 0; i < s->job_count; i++) schedule(s, &count, s->jobs[i]);
    sql_script script = {ARENA_ARRAY(s->arena, plan, count), count};
    for (int i = 0; i < count; i++) script.plans[i] = s->jobs[i].plan;
    return script;
}
