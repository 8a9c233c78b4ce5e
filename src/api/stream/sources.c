/* The sources that are no connector of SQL's. */
#include "api/stream/edges.h"

#include "connectors/program/records.h"
#include "operators/stream/accumulators.h"
#include "operators/stream/edges/custom_source.h"
#include "operators/stream/edges/inbox.h"

#define MAX_PARALLELISM 1024
#define USUAL_INBOX_CAPACITY 16384

const char *job_unique_name(weir_job *job, const char *name)
{
    arena *a = &job->arena;
    int namesakes = 0;
    for (int i = 0; i < job->edge_count; i++) namesakes += strcmp(job->edge_names[i], name) == 0;
    name = arena_cstring(a, str_of(name));
    ARENA_PUSH(a, job->edge_names, job->edge_count, name);
    return namesakes ? arena_printf(a, "%s #%d", name, namesakes + 1) : name;
}

const table_def *source_table(weir_job *job, const char *name, const type *row)
{
    table_def table = {job_unique_name(job, name), .row = row, .local_zone = job->session.zone};
    return arena_copy(&job->arena, &table, sizeof table);
}

static plan_node *lower_source(lowering *l, const weir_stream *s)
{
    plan_node *node = lower_scan(l, s->spec);
    const expr **stored = node->scan.columns;
    node->row = stream_row(l->arena, s->layout, s->has_time);
    node->scan.trusts_time = true;
    if (s->has_time && l->plan->streaming) {
        node->scan.event_time = stored[s->layout->member_count];
        node->scan.watermark = stored[s->layout->member_count + 1];
    }
    return node;
}

/* A stream of the table's first columns. */
static weir_stream *stream_of_source(weir_job *job, const layout *gives,
                                     const table_source *planned)
{
    weir_stream *s = stream_new(job, gives, lower_source, NULL, 0);
    s->spec = (void *)planned;
    s->is_bounded = planned->bounded;
    return s;
}

weir_stream *weir_from_array(weir_job *job, const weir_type *type, const void *records,
                             size_t count)
{
    BUILDING(job, NULL);
    if (count) REQUIRE(job, records);
    const layout *l = layout_of(job, type);
    return stream_of_source(
        job, l,
        array_source_plan(&job->arena, source_table(job, "array", l->row), l, records, count));
}

int checked_parallelism(weir_job *job, int parallelism)
{
    if (parallelism < 0 || parallelism > MAX_PARALLELISM)
        job_refuse(job, "the `parallelism` must be from 1 to %d", MAX_PARALLELISM);
    return MAX(parallelism, 1);
}

static const type *row_with_times(arena *a, const layout *l)
{
    return row_with_bigint(a, stream_row(a, l, true), "$watermark");
}

weir_stream *weir_from_source(weir_job *job, const weir_source *source)
{
    BUILDING(job, NULL);
    REQUIRE(job, source);
    REQUIRE(job, source->gives);
    REQUIRE(job, source->poll);
    arena *a = &job->arena;
    source_spec spec = {*source, job->calling, .gives = layout_of(job, source->gives)};
    if (source->item || source->snapshot || source->restore || source->is_union) {
        REQUIRE(job, source->item);
        REQUIRE(job, source->snapshot);
        REQUIRE(job, source->restore);
        spec.item = layout_of(job, source->item);
    }
    spec.given.parallelism = checked_parallelism(job, source->parallelism);
    spec.accumulated = accumulators_add_owners(job->accumulators, a, spec.given.parallelism);
    if (source->name) spec.given.name = arena_cstring(a, str_of(source->name));
    const table_def *table =
        source_table(job, source->name ? source->name : job->calling,
                     source->gives_timestamps ? row_with_times(a, spec.gives) : spec.gives->row);
    weir_stream *s = stream_of_source(job, spec.gives, custom_source_plan(a, table, &spec));
    s->has_time = source->gives_timestamps;
    return s;
}

weir_inbox *weir_inbox_new(weir_job *job, const weir_type *type, size_t capacity)
{
    BUILDING(job, NULL);
    weir_inbox *inbox;
    weir_error err;
    if (inbox_new(&job->arena, layout_of(job, type), capacity ? capacity : USUAL_INBOX_CAPACITY,
                  &inbox, &err) != WEIR_OK)
        memory_unwind(&err);
    ARENA_PUSH(&job->arena, job->inboxes, job->inbox_count, inbox);
    weir_source source = inbox_source(inbox);
    ((inbox_head *)inbox)->stream = weir_from_source(job, &source);
    return inbox;
}

weir_stream *weir_from_inbox(weir_inbox *inbox)
{
    return inbox ? ((inbox_head *)inbox)->stream : NULL;
}
