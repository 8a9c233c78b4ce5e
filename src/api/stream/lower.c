/* Turns a job's streams into a plan. */
#include "api/stream/tasks.h"

#include "checkpoint/start.h"
#include "operators/stream/accumulators.h"
#include "operators/stream/stateless.h"
#include "optimizer/optimizer.h"

/* A stream is lowered once for each way from it to a sink, and forks that meet again multiply
 * those. */
#define MAX_LOWERED_NODES 100000

plan_node *lower_afresh(lowering *l, const weir_stream *s, int output)
{
    if (++l->job->lowered_count > MAX_LOWERED_NODES)
        job_refuse(l->job, "the job has too many ways from its sources to its sinks");
    const char *caller = l->job->calling;
    l->job->calling = s->made_by;
    plan_node *node = s->lower(l, s);
    l->job->calling = caller;
    assert(!output || node->kind == NODE_SIDE);
    return output ? lower_output(l, node->inputs[0], output) : node;
}

plan_node *lower_stream(lowering *l, const weir_stream *s)
{
    plan_node *kept = lower_if_kept(l, s, 0);
    return kept ? kept : lower_afresh(l, s, 0);
}

static plan_node *lower_computed_key(lowering *l, const weir_stream *s, plan_node *input)
{
    arena *a = l->arena;
    callback_node *own = ARENA_NEW(a, callback_node, 1);
    *own = (callback_node){
        "weir_key_by_function",
        .number = s->key.number,
        .make = stateless_new,
        .spec = arena_copy(a, &(stateless_spec){.key_of = s->key.compute}, sizeof(stateless_spec)),
        .inputs =
            arena_copy(a, &(callback_input){s->layout, s->has_time, NULL}, sizeof(callback_input)),
        .outputs =
            arena_copy(a, &(callback_output){.layout = s->key.layout}, sizeof(callback_output)),
        .output_count = 1,
        .context = s->key.context,
        .accumulators = l->job->accumulators};
    const type *row = row_joined(a, input->row, s->key.layout->row);
    plan_node *node = plan_node_new(a, NODE_CALLBACK, input, row, NO_PLACE);
    node->callback = own;
    return node;
}

plan_node *lower_key(lowering *l, const weir_stream *s, plan_node *node, const expr ***keys)
{
    int first_added = node->row->field_count;
    if (s->key.compute) node = lower_computed_key(l, s, node);
    *keys = ARENA_ARRAY(l->arena, const expr *, s->key.layout->member_count);
    for (int i = 0; i < s->key.layout->member_count; i++)
        (*keys)[i] = s->key.compute ? expr_column(l->arena, first_added + i,
                                                  node->row->fields[first_added + i].type)
                                    : s->key.fields[i].value;
    return node;
}

plan_node *lower_keyed_stream(lowering *l, const weir_stream *s, const expr ***keys)
{
    return lower_key(l, s, lower_stream(l, s), keys);
}

plan_node *lower_callback_node(lowering *l, const weir_stream *s)
{
    arena *a = l->arena;
    callback_node *own = arena_copy(a, s->callback, sizeof *own);
    own->outputs = arena_copy(a, own->outputs, sizeof(callback_output) * (size_t)own->output_count);
    own->round = l->loop ? &l->loop->round : NULL;
    for (const stream_variable *v = s->variables; v < s->variables + s->variable_count; v++)
        ARENA_PUSH(a, own->variables, own->variable_count,
                   (callback_variable){v->tag, lower_variable(l, v->set)});
    const type *row = type_row(a, NULL, 0);
    for (callback_output *o = own->outputs; o < own->outputs + own->output_count; o++) {
        o->has_time = s->has_time;
        o->first_column = row->field_count;
        row = row_joined(a, row, stream_row(a, o->layout, o->has_time));
    }
    plan_node *node = plan_node_new(a, NODE_CALLBACK, NULL, row, NO_PLACE);
    node->callback = own;
    node->input_count = s->input_count;
    node->inputs = ARENA_ARRAY(a, plan_node *, s->input_count);
    own->inputs = ARENA_NEW(a, callback_input, s->input_count);
    for (int i = 0; i < s->input_count; i++) {
        const weir_stream *input = s->inputs[i];
        own->inputs[i] = (callback_input){input->layout, input->has_time, NULL};
        node->inputs[i] = own->key && input->key.layout
                              ? lower_keyed_stream(l, input, &own->inputs[i].keys)
                              : lower_stream(l, input);
    }
    return node;
}

plan_node *lower_output(lowering *l, plan_node *whole, int output)
{
    if (whole->callback->output_count == 1) return whole;
    const callback_output *o = &whole->callback->outputs[output];
    plan_node *node = plan_node_new(l->arena, NODE_SIDE, whole,
                                    stream_row(l->arena, o->layout, o->has_time), NO_PLACE);
    node->first_column = o->first_column;
    return node;
}

plan_node *lower_callback(lowering *l, const weir_stream *s)
{
    return lower_output(l, lower_callback_node(l, s), 0);
}

static bool is_streaming(weir_job *job, int mode)
{
    bool is_bounded = true;
    for (int i = 0; i < job->sink_count; i++) is_bounded &= job->sinks[i]->is_bounded;
    if (mode == MODE_BATCH && !is_bounded)
        job_refuse(job, "the job has an unbounded source, so it cannot run in batch mode");
    return mode == MODE_STREAMING || !is_bounded;
}

static plan_node *lower_accumulators(lowering *l)
{
    table_def *table = ARENA_NEW(l->arena, table_def, 1);
    *table = (table_def){"accumulators",
                         .row = type_row(l->arena, &(field){"none", type_simple(TYPE_BOOLEAN)}, 1),
                         .local_zone = l->env.local_zone};
    return lower_dead_end(
        l, lower_scan(l, accumulators_source(l->arena, l->job->accumulators, table)));
}

/* Where a scan had got to in a dataset would mean nothing once that has been made again. */
static void forgo_checkpoints(weir_job *job, plan *p)
{
    if (!plan_is_bounded(p))
        job_refuse(
            job,
            "an unbounded job can use a loop's result only as a variable: see weir_with_variable");
    if (p->settings.checkpoints.start_from)
        job_refuse(job, "a job that has a loop takes no checkpoints, and cannot start from one");
    if (checkpoint_need_of(p) > NEED_IF_OTHERS_DO)
        notify(&job->env.notifier,
               "this job keeps records for a loop or a variable, so it takes no checkpoints");
    p->settings.checkpoints.backend = BACKEND_MEMORY;
}

plan *job_plan(weir_job *job)
{
    arena *a = &job->arena;
    if (!job->sink_count) job_refuse(job, "the job has no sink, so there is nothing to run");
    plan *p = ARENA_NEW(a, plan, 1);
    *p = (plan){ARENA_ARRAY(a, plan_node *, job->sink_count + 1), job->sink_count,
                .settings = job->session.settings};
    p->streaming = is_streaming(job, p->settings.runtime_mode);
    lowering l = {job, a, p, .env = {a, job->session.zone}, agenda_new(job)};
    job->lowered_count = 0;
    for (int i = 0; i < job->sink_count; i++) p->sinks[i] = lower_stream(&l, job->sinks[i]);
    if (job->accumulators->count) p->sinks[p->sink_count++] = lower_accumulators(&l);
    if (l.agenda->tasks.count) p->prelude = &l.agenda->prelude;
    if (l.agenda->is_read_by_job) forgo_checkpoints(job, p);
    job_check_found(job);
    plan_optimize(a, p);
    job_place_watermarks(job, p);
    return p;
}
