/* Cuts a job's graph where a stream must be whole before another begins. */
#include "api/stream/tasks.h"

#include "operators/stream/stateless.h"
#include "optimizer/optimizer.h"
#include "plan/join.h"

typedef struct kept_stream {
    bool is_visited[2]; /* by whether the way to it led through another task */
    dataset **outputs;  /* once its task is planned */
    loop_task *loop;    /* for the input of a loop */
} kept_stream;

/* ---- Which streams are kept ---- */

static void visit(agenda *g, const weir_stream *s, bool is_aside)
{
    if (!s || g->streams[s->number].is_visited[is_aside]) return;
    g->streams[s->number].is_visited[is_aside] = true;
    for (int i = 0; i < s->input_count; i++)
        visit(g, s->inputs[i], is_aside || s->inputs[i]->loop != s->loop);
    for (int i = 0; i < s->variable_count; i++) visit(g, s->variables[i].set, true);
    const weir_loop *closed = s->closes;
    if (!closed) return;
    const weir_stream *ends[] = {closed->initial, closed->initial_solution, closed->next,
                                 closed->unsettled, closed->changes};
    for (size_t i = 0; i < COUNT_OF(ends); i++) visit(g, ends[i], !ends[i] || !ends[i]->loop);
}

agenda *agenda_new(weir_job *job)
{
    agenda *g = ARENA_NEW(&job->arena, agenda, 1);
    *g = (agenda){
        {agenda_run}, job, .streams = ARENA_NEW(&job->arena, kept_stream, job->stream_count + 1)};
    for (int i = 0; i < job->sink_count; i++) visit(g, job->sinks[i], false);
    return g;
}

static bool must_be_kept(const lowering *l, const weir_stream *s)
{
    if (s->closes) return true;
    if (s->is_view) return false;
    if (s->loop != l->loop || (s->loop && s == s->loop->input)) return true;
    /* A streaming job reads the source again, for its watermarks and its checkpoints. */
    return !l->plan->streaming && s->reader_count > 1 &&
           l->agenda->streams[s->number].is_visited[true];
}

/* ---- Nodes ---- */

static plan_node *scan_dataset(lowering *l, const dataset *d)
{
    table_def *table = ARENA_NEW(l->arena, table_def, 1);
    *table = (table_def){d->name, .row = stream_row(l->arena, d->layout, d->has_time),
                         .local_zone = l->env.local_zone};
    dataset_source *source =
        dataset_source_new(l->arena, d, table, &l->agenda->dataset_record_count);
    source->is_in_loop = l->loop;
    l->agenda->is_read_by_job |= !l->task;
    return lower_scan(l, &source->base);
}

/* A node that takes the records of `input`, and gives nothing. */
static void add_root(lowering *l, plan_node *input, callback_node taker, callback_input taken)
{
    arena *a = l->arena;
    taker.inputs = arena_copy(a, &taken, sizeof taken);
    taker.outputs =
        arena_copy(a, &(callback_output){.layout = taken.layout}, sizeof(callback_output));
    taker.output_count = 1;
    plan_node *node = plan_node_new(a, NODE_CALLBACK, input, taken.layout->row, NO_PLACE);
    node->callback = arena_copy(a, &taker, sizeof taker);
    ARENA_PUSH(a, l->plan->sinks, l->plan->sink_count, lower_dead_end(l, node));
}

/* ---- Tasks ---- */

static dataset *dataset_new(agenda *g, const weir_stream *s, const layout *records, bool has_time)
{
    arena *a = &g->job->arena;
    dataset *d = ARENA_NEW(a, dataset, 1);
    *d = (dataset){s->name ? s->name : s->made_by, g->dataset_count + 1, records, has_time,
                   .is_constant = !s->loop};
    ARENA_PUSH(a, g->datasets, g->dataset_count, d);
    return d;
}

/* The lowering of a task that runs in each round of `loop`, or else once. */
static lowering begin_task(const lowering *outer, weir_loop *loop)
{
    lowering l = *outer;
    l.loop = loop;
    l.task = ARENA_NEW(l.arena, task, 1);
    l.plan = l.task->plan = ARENA_NEW(l.arena, plan, 1);
    l.plan->settings = outer->plan->settings;
    return l;
}

static void fill(lowering *l, dataset *d, plan_node *input, bool input_has_time)
{
    add_root(
        l, input,
        (callback_node){"a dataset", .number = d->number, .make = dataset_writer_new, .spec = d},
        (callback_input){d->layout, input_has_time, NULL});
    ARENA_PUSH(l->arena, l->task->filled, l->task->filled_count, d);
}

static void fill_from(lowering *l, dataset *d, const weir_stream *s)
{
    fill(l, d, lower_stream(l, s), s->has_time);
}

static bool computes_key(const plan_node *node)
{
    return node->kind == NODE_CALLBACK && node->callback->make == stateless_new &&
           ((const stateless_spec *)node->callback->spec)->key_of;
}

/* Whether the node is a scan of a constant, or only picks from one, for a single reader. */
static bool is_constant(const plan_node *node)
{
    while (node->kind == NODE_PROJECT || node->kind == NODE_FILTER || computes_key(node))
        node = node->inputs[0];
    const dataset_source *source = dataset_source_of(node);
    return source && source->dataset->is_constant;
}

static void find_lasting_joins(arena *a, task *t, const plan_node *node)
{
    for (int i = 0; i < node->input_count; i++) find_lasting_joins(a, t, node->inputs[i]);
    if (node->kind != NODE_JOIN || !node->first_input_is_read_first ||
        !is_constant(node->inputs[LEFT]) || join_lone_rule(node->join->kind, LEFT) != LONE_NEVER)
        return;
    for (int i = 0; i < t->lasting_count; i++)
        if (t->lasting[i].node == node) return;
    ARENA_PUSH(a, t->lasting, t->lasting_count, (lasting_store){.node = node});
}

static task *finish_plan(const lowering *l)
{
    plan_optimize(l->arena, l->plan);
    for (int i = 0; l->loop && i < l->plan->sink_count; i++)
        find_lasting_joins(l->arena, l->task, l->plan->sinks[i]);
    return l->task;
}

static void add_task(const lowering *l, task *t)
{
    task_list *list =
        l->loop ? &l->agenda->streams[l->loop->input->number].loop->round : &l->agenda->tasks;
    ARENA_PUSH(l->arena, list->items, list->count, t);
}

static task *plan_changes(const lowering *outer, const loop_task *t)
{
    lowering l = begin_task(outer, NULL);
    const weir_stream *keyed = t->loop->initial_solution;
    callback_input taken = {keyed->layout, false, NULL};
    weir_stream untimed = *keyed;
    untimed.has_time = false;
    plan_node *input = lower_key(&l, &untimed, scan_dataset(&l, t->changes), &taken.keys);
    add_root(&l, input,
             (callback_node){"the solution of a delta loop", .make = solution_writer_new,
                             .spec = &t->loop->solution, .keeps_state = true,
                             .key = keyed->key.layout},
             taken);
    return finish_plan(&l);
}

static dataset *plan_loop(const lowering *outer, weir_loop *loop)
{
    agenda *g = outer->agenda;
    const weir_stream *input = loop->input;
    loop_task *t = ARENA_NEW(outer->arena, loop_task, 1);
    *t = (loop_task){loop, .input = dataset_new(g, input, input->layout, false),
                     .next = dataset_new(g, input, input->layout, false),
                     .result = dataset_new(g, loop->result, loop->result->layout, false)};
    g->streams[input->number].loop = t;
    g->streams[input->number].outputs = &t->input;

    lowering start = begin_task(outer, NULL);
    fill_from(&start, t->input, loop->initial);
    if (loop->changes) {
        t->changes = dataset_new(g, input, loop->changes->layout, false);
        fill_from(&start, t->changes, loop->initial_solution);
        t->apply = plan_changes(outer, t);
    }
    add_task(&start, finish_plan(&start));

    lowering round = begin_task(outer, loop);
    fill_from(&round, t->next, loop->next);
    if (loop->changes) fill_from(&round, t->changes, loop->changes);
    if (loop->unsettled) {
        t->unsettled = dataset_new(g, input, loop->unsettled->layout, false);
        fill_from(&round, t->unsettled, loop->unsettled);
    }
    add_task(&round, finish_plan(&round));
    add_task(&start, arena_copy(outer->arena, &(task){.loop = t}, sizeof(task)));
    return t->result;
}

/* A dataset for each output of the stream's operator. */
static dataset **keep(lowering *outer, const weir_stream *s)
{
    agenda *g = outer->agenda;
    kept_stream *kept = &g->streams[s->number];
    if (kept->outputs) return kept->outputs;
    if (s->is_view) return keep(outer, s->inputs[0]);
    int count = s->callback ? s->callback->output_count : 1;
    dataset **outputs = ARENA_ARRAY(outer->arena, dataset *, count);
    if (s->closes) {
        outputs[0] = plan_loop(outer, s->closes);
        return kept->outputs = outputs;
    }
    lowering l = begin_task(outer, s->loop);
    for (int i = 0; i < count; i++) {
        outputs[i] = dataset_new(g, s, i ? s->callback->outputs[i].layout : s->layout, s->has_time);
        fill(&l, outputs[i], lower_afresh(&l, s, i), s->has_time);
    }
    add_task(&l, finish_plan(&l));
    return kept->outputs = outputs;
}

plan_node *lower_if_kept(lowering *l, const weir_stream *s, int output)
{
    if (s->loop && s->loop != l->loop)
        job_refuse(l->job,
                   "its stream is part of a loop, and can leave that only through weir_loop_close");
    return must_be_kept(l, s) ? scan_dataset(l, keep(l, s)[output]) : NULL;
}

const dataset *lower_variable(lowering *l, const weir_stream *set)
{
    dataset *d = *keep(l, set);
    d->is_variable = true;
    return d;
}
