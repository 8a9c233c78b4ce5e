#include "connectors/kafka/partitions.h"

#include <inttypes.h>

#include "base/wire.h"

#define DISCOVERY_NANOS (2 * NANOS_PER_MS * MS_PER_SECOND)

static fetched_partition *add_partition(kafka_source *s, kafka_position start, int64_t end)
{
    arena *a = s->env.arena;
    start.topic = arena_cstring(a, str_of(start.topic));
    fetched_partition added = {
        start, end, .name = arena_printf(a, "%s/%" PRId32, start.topic, start.partition)};
    ARENA_PUSH(a, s->partitions, s->base.partition_count, arena_copy(a, &added, sizeof added));
    return s->partitions[s->base.partition_count - 1];
}

/* The latest, if it has been taken out of the table and put back. */
static fetched_partition *find_partition(const kafka_source *s, kafka_position wanted)
{
    for (int i = s->base.partition_count - 1; i >= 0; i--) {
        kafka_position known = s->partitions[i]->next;
        if (known.partition == wanted.partition && strcmp(known.topic, wanted.topic) == 0)
            return s->partitions[i];
    }
    return NULL;
}

/* Work that asks the brokers, with memory of its own. */
typedef struct inquiry {
    kafka_source *source;
    fetched_partition *partition;
    arena scratch;
} inquiry;

static weir_status inquire(kafka_source *s, fetched_partition *p, guarded_fn *work, weir_error *err)
{
    inquiry q = {s, p, {.budget = s->env.arena->budget}};
    weir_status status = memory_guard(work, &q, err);
    arena_deinit(&q.scratch);
    return status;
}

/* All of the table's, whichever slot reads them. */
static weir_status list_partitions(inquiry *q, kafka_position **found, int *count, weir_error *err)
{
    buffer *list = buffer_new_in(&q->scratch);
    TRY(kafka_list_partitions(&q->scratch, q->source->admin, &q->source->plan->range.topics, list,
                              err));
    *found = BUFFER_ITEMS(list, kafka_position);
    *count = (int)BUFFER_COUNT(list, kafka_position);
    return WEIR_OK;
}

static int keep_own(const kafka_source *s, kafka_position *found, int count)
{
    const job_context *job = &s->env.job;
    int kept = 0;
    for (int i = 0; i < count; i++)
        if (!job->slot_count || found[i].partition % job->slot_count == job->slot)
            found[kept++] = found[i];
    return kept;
}

static weir_status begin_afresh(void *context, weir_error *err)
{
    inquiry *q = context;
    kafka_source *s = q->source;
    const source_range *range = &s->plan->range;
    kafka_position *starts;
    int count;
    TRY(list_partitions(q, &starts, &count, err));
    if (!count && (s->plan->base.bounded || !s->plan->discovery_ms))
        return fail(err, WEIR_IO, "no topic matches '%s'", range->topics.text);
    if (!count) {
        notify(&s->env.notifier, "no topic matches '%s' yet", range->topics.text);
        return WEIR_OK;
    }
    count = keep_own(s, starts, count);
    kafka_position *ends = arena_copy(&q->scratch, starts, sizeof *starts * (size_t)count);
    TRY(kafka_find_starts(&q->scratch, s->admin, range, s->env.job.start, starts, count, err));
    TRY(kafka_find_ends(&q->scratch, s->admin, range, ends, count, err));
    for (int i = 0; i < count; i++) add_partition(s, starts[i], ends[i].offset);
    return WEIR_OK;
}

/* It would hold the watermark back for ever, and no offsets could be committed beside its own. */
static weir_status leave_if_deleted(const kafka_source *s, fetched_partition *p,
                                    const kafka_position *found, int count, weir_error *err)
{
    if (p->is_left || !s->plan->range.topics.pattern) return WEIR_OK;
    for (int i = 0; i < count; i++)
        if (strcmp(found[i].topic, p->next.topic) == 0) return WEIR_OK;
    if (p->next.offset < p->end && p->end < INT64_MAX && !s->plan->skips_lost_offsets)
        return fail(err, WEIR_IO,
                    "%s is gone, with offsets %" PRId64 " to %" PRId64
                    " unread; 'scan.skip-lost-offsets' goes on without them",
                    p->name, p->next.offset, p->end - 1);
    notify(&s->env.notifier, "%s is gone; it was read up to offset %" PRId64, p->name,
           p->next.offset);
    fetcher_leave(p);
    return WEIR_OK;
}

/* Those that are new are read from their beginning, and those that had an end from there. */
static weir_status discover(void *context, weir_error *err)
{
    inquiry *q = context;
    kafka_position *found;
    int count, new_count = 0;
    TRY(list_partitions(q, &found, &count, err));
    count = keep_own(q->source, found, count);
    for (int i = 0; i < q->source->base.partition_count; i++)
        TRY(leave_if_deleted(q->source, q->source->partitions[i], found, count, err));
    for (int i = 0; i < count; i++) {
        const fetched_partition *known = find_partition(q->source, found[i]);
        if (!known) found[new_count++] = found[i];
        if (known && known->is_left) add_partition(q->source, known->next, INT64_MAX);
    }
    const table_source *planned = &q->source->plan->base;
    if (new_count && planned->keyed_by_count && q->source->env.job.slot_count > 1)
        return refuse(err, planned->table->at,
                      "%s/%" PRId32 " is new, so keys have moved, and the 'scan.keyed-by' of '%s' "
                      "holds no longer; go on under another --group",
                      found->topic, found->partition, planned->table->name);
    TRY(kafka_find_offsets(&q->scratch, q->source->admin, RD_KAFKA_OFFSET_BEGINNING, found,
                           new_count, err));
    for (int i = 0; i < new_count; i++) add_partition(q->source, found[i], INT64_MAX);
    return WEIR_OK;
}

/* For a bounded source that resumes: whether its ends would be the same if it began now. After an
 * edit, it may have topics, or ends, that it did not have. */
static weir_status compare_ends(void *context, weir_error *err)
{
    inquiry *q = context;
    kafka_source *s = q->source;
    kafka_position *ends;
    int count;
    TRY(list_partitions(q, &ends, &count, err));
    count = keep_own(s, ends, count);
    TRY(kafka_find_ends(&q->scratch, s->admin, &s->plan->range, ends, count, err));
    for (int i = 0; i < s->base.partition_count; i++)
        TRY(leave_if_deleted(s, s->partitions[i], ends, count, err));
    s->base.is_as_saved = true;
    for (int i = 0; i < count; i++) {
        fetched_partition *known = find_partition(s, ends[i]);
        s->base.is_as_saved &= known && known->end == ends[i].offset;
        if (known && known->end == INT64_MAX) known->end = ends[i].offset;
        if (known) continue;
        kafka_position first = ends[i];
        TRY(kafka_find_offsets(&q->scratch, s->admin, RD_KAFKA_OFFSET_BEGINNING, &first, 1, err));
        add_partition(s, first, ends[i].offset);
    }
    return WEIR_OK;
}

static weir_status meet_lost_offsets(void *context, weir_error *err)
{
    inquiry *q = context;
    kafka_source *s = q->source;
    fetched_partition *p = q->partition;
    kafka_position first = p->next, end = p->next;
    TRY(kafka_find_offsets(&q->scratch, s->admin, RD_KAFKA_OFFSET_BEGINNING, &first, 1, err));
    TRY(kafka_find_offsets(&q->scratch, s->admin, RD_KAFKA_OFFSET_END, &end, 1, err));
    if (p->next.offset < first.offset)
        error_set(err, WEIR_IO, NO_PLACE,
                  "%s: offsets %" PRId64 " to %" PRId64 " were deleted before they were read",
                  p->name, p->next.offset, first.offset - 1);
    else if (p->next.offset <= end.offset)
        error_set(err, WEIR_IO, NO_PLACE,
                  "%s: the message before offset %" PRId64
                  " is not the one that the job read, so the topic has been made anew",
                  p->name, p->next.offset);
    else
        error_set(err, WEIR_IO, NO_PLACE,
                  "%s: the job is at offset %" PRId64 ", but the partition ends at %" PRId64
                  ", so it has been cut short or made anew",
                  p->name, p->next.offset, end.offset);
    if (!s->plan->skips_lost_offsets) {
        error_append(err, "; 'scan.skip-lost-offsets' goes on from its first message");
        return WEIR_IO;
    }
    notify(&s->env.notifier, "%s; going on from offset %" PRId64, err->message, first.offset);
    p->next.offset = first.offset;
    fetcher_restart(&s->fetcher, p);
    return WEIR_OK;
}

weir_status kafka_partition_meet_loss(kafka_source *s, fetched_partition *p, weir_error *err)
{
    return inquire(s, p, meet_lost_offsets, err);
}

weir_status kafka_partitions_discover(kafka_source *s, buffer *begun, weir_error *err)
{
    int known_count = s->base.partition_count;
    s->admin->give_up_nanos = monotonic_nanos() + DISCOVERY_NANOS;
    weir_status status = inquire(s, NULL, discover, err);
    s->admin->give_up_nanos = 0;
    /* The fetcher says so if the brokers are away, and there will be another look. */
    if (status == WEIR_NOMEM || status == WEIR_INVALID) return status;
    for (int i = known_count; i < s->base.partition_count; i++) {
        TRY(fetcher_start(s->env.arena, &s->fetcher, s->partitions[i], err));
        *BUFFER_PUSH(begun, int) = i;
    }
    return WEIR_OK;
}

/* ---- Checkpoints ---- */

void kafka_partitions_save(const source *base, buffer *out)
{
    const kafka_source *s = (const kafka_source *)base;
    wire_put_text(out, str_of(s->cluster_id));
    wire_put_int(out, s->base.partition_count);
    for (int i = 0; i < s->base.partition_count; i++) {
        const fetched_partition *p = s->partitions[i];
        wire_put_text(out, str_of(p->next.topic));
        wire_put_int(out, p->next.partition);
        wire_put_int(out, p->next.offset);
        wire_put_int(out, p->end);
        wire_put_int(out, p->last.back);
        wire_put_int(out, p->last.time_ms);
    }
}

static weir_status resume(kafka_source *s, weir_error *err)
{
    wire in = {.rest = s->env.saved};
    s->cluster_id = arena_cstring(s->env.arena, wire_text(&in));
    regex_matcher *matcher = regex_matcher_new(s->env.arena);
    for (int left = wire_count(&in); left > 0; left--) {
        kafka_position next = {.topic = arena_cstring(s->env.arena, wire_text(&in))};
        next.partition = (int32_t)wire_int(&in);
        next.offset = wire_int(&in);
        int64_t end = wire_int(&in);
        bool is_bounded = s->plan->base.bounded;
        fetched_partition *p = add_partition(s, next, is_bounded ? end : INT64_MAX);
        p->last.back = wire_int(&in);
        p->last.time_ms = wire_int(&in);
        /* One that the table no longer reads keeps its number, as does one that has ended. */
        if (!kafka_topic_is_chosen(&s->plan->range.topics, matcher, next.topic) ||
            (!is_bounded && next.offset >= end))
            fetcher_leave(p);
    }
    return inquire(s, NULL, s->plan->base.bounded ? compare_ends : discover, err);
}

weir_status kafka_partitions_open(kafka_source *s, weir_error *err)
{
    return s->env.saved.size ? resume(s, err) : inquire(s, NULL, begin_afresh, err);
}
