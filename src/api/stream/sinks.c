/* The sinks that are no connector of SQL's. */
#include "api/stream/edges.h"

#include "connectors/program/print.h"
#include "operators/stream/edges/custom_sink.h"

static plan_node *lower_sink(lowering *l, const weir_stream *s)
{
    const table_sink *planned = s->spec;
    const type *row = planned->table->row;
    plan_node *input = lower_stream(l, s->inputs[0]);
    if (input->row->field_count > row->field_count) {
        input = plan_node_new(l->arena, NODE_PROJECT, input, row, NO_PLACE);
        input->projection = node_references(l->arena, input, 0);
    }
    plan_node *node = plan_node_new(l->arena, NODE_SINK, input, row, NO_PLACE);
    node->sink = (sink_node){planned->table, planned};
    return node;
}

static const table_def *table_of(weir_job *job, const type *row)
{
    table_def table = {job->calling, .row = row, .local_zone = job->session.zone};
    return arena_copy(&job->arena, &table, sizeof table);
}

/* The sink is given the columns that its table has. */
static void stream_add_sink(weir_stream *input, const table_sink *planned)
{
    weir_stream *root = stream_new(input->job, input->layout, lower_sink, &input, 1);
    root->spec = (void *)planned;
    job_add_sink(root);
}

/* What a record_sink takes of the stream, and the table for that sink. */
static weir_stream *stream_deliver(weir_stream *input, const table_def **table)
{
    weir_job *job = input->job;
    weir_stream *s = stream_new_callback(job, layout_of(job, WEIR_TYPE(BYTES)),
                                         (callback_node){.make = delivery_op_new}, &input, 1);
    *table = table_of(job, stream_row(&job->arena, s->layout, s->has_time));
    return s;
}

void weir_print(weir_stream *stream)
{
    weir_job *job = job_of(stream);
    BUILDING(job);
    stream_add_sink(stream, record_print_plan(&job->arena, table_of(job, stream->layout->row),
                                              stream->layout->kind == WEIR_KIND_ROW));
}

const weir_results *weir_collect(weir_stream *stream)
{
    static const weir_results NONE = {0};
    weir_job *job = job_of(stream);
    BUILDING(job, &NONE);
    weir_results *results = ARENA_NEW(&job->arena, weir_results, 1);
    const table_def *table;
    weir_stream *records = stream_deliver(stream, &table);
    stream_add_sink(records, collect_plan(&job->arena, table, stream->layout, results));
    return results;
}

static void add_custom_sink(weir_stream *stream, weir_sink given)
{
    weir_job *job = stream->job;
    given.name = job_unique_name(job, given.name ? given.name : job->calling);
    const table_def *table;
    weir_stream *records = stream_deliver(stream, &table);
    stream_add_sink(records, custom_sink_plan(&job->arena, table, stream->layout, job->calling,
                                              &given, job->accumulators));
}

void weir_for_each(weir_stream *stream, weir_record_fn *take, void *context)
{
    BUILDING(job_of(stream));
    REQUIRE(stream->job, take);
    add_custom_sink(stream, (weir_sink){.write = take, .context = context});
}

void weir_to_sink(weir_stream *stream, const weir_sink *sink)
{
    weir_job *job = job_of(stream);
    BUILDING(job);
    REQUIRE(job, sink);
    if (!sink->write == !sink->write_batch)
        job_refuse(job, "it needs either `write` or `write_batch`");
    checked_parallelism(job, sink->parallelism);
    if (sink->begin || sink->prepare || sink->commit || sink->abort || sink->transaction_bytes) {
        REQUIRE(job, sink->prepare);
        REQUIRE(job, sink->commit);
        REQUIRE(job, sink->abort);
    }
    add_custom_sink(stream, *sink);
}
