/* Builds the tree of streams, and follows watermarks through it. */
#include "runtime/pipeline.h"

#include "runtime/scan_state.h"

typedef struct building {
    const op_env *env;
    const job_env *job;
    saved_parts saved;
    pipeline *pipeline;
} building;

static weir_status build(const building *b, stream *s, op *next, weir_error *err)
{
    arena *a = b->env->arena;
    pipeline *p = b->pipeline;
    const plan_node *node = s->node;
    if (!node->input_count) {
        const job_part *saved = b->saved.find(b->saved.context, node);
        TRY(scan_open(b->env, b->job, node, saved ? saved->positions : STR(""), next, &s->scan,
                      err));
        if (saved) scan_restore(s->scan, saved);
        ARENA_PUSH(a, p->stateful, p->stateful_count, s);
        ARENA_PUSH(a, p->scans, p->scan_count, s->scan);
        return WEIR_OK;
    }
    if (node->kind != NODE_UNION) s->op = op_new(b->env, node, next);
    bool is_keyed = s->op && s->op->store;
    s->inputs = ARENA_NEW(a, stream, node->input_count);
    for (int i = 0; i < node->input_count; i++) {
        stream *input = &s->inputs[i];
        *input = (stream){node->inputs[i], .next_keyed = is_keyed ? s : s->next_keyed};
        if (!s->op) input->union_input = op_new(b->env, node, next);
        TRY(build(b, input, s->op ? s->op : input->union_input, err));
    }
    if (is_keyed) ARENA_PUSH(a, p->keyed, p->keyed_count, s);
    if (is_keyed) ARENA_PUSH(a, p->stateful, p->stateful_count, s);
    if (!s->op) ARENA_PUSH(a, p->unions, p->union_count, s);
    return WEIR_OK;
}

weir_status pipeline_open(const op_env *env, const job_env *job, saved_parts saved, op *output,
                          pipeline *out, weir_error *err)
{
    *out = (pipeline){.root.node = env->plan->root->inputs[0]};
    return build(&(building){env, job, saved, out}, &out->root, output, err);
}

const stream *pipeline_find(const pipeline *p, const plan_node *node)
{
    stream *const *s = p->stateful;
    while ((*s)->node != node) s++;
    return *s;
}

progress stream_progress(const stream *s)
{
    if (s->scan) return s->scan->progress;
    const op *own = s->op;
    if (own && own->store && own->watermark == END_OF_TIME) return PROGRESS_ENDED;
    progress p = PROGRESS_ENDED;
    for (int i = 0; i < s->node->input_count; i++)
        p = progress_merge(p, stream_progress(&s->inputs[i]));
    if (!own || !own->store) return p;

    /* Batch mode lets a window use any column as its time, so no watermark says anything there. */
    int64_t clock = own->streaming && p.clock < END_OF_TIME ? p.clock : START_OF_TIME;
    return (progress){p.liveness == STREAM_IDLE ? STREAM_IDLE : STREAM_ACTIVE,
                      own->streaming && !own->follows_clock ? own->watermark : START_OF_TIME,
                      own->follows_clock ? own->watermark : clock, p.live_watermark};
}

void pipeline_reopen(const pipeline *p)
{
    for (stream **s = p->keyed; s < p->keyed + p->keyed_count; s++)
        if ((*s)->op->watermark == END_OF_TIME &&
            stream_progress((*s)->inputs).liveness != STREAM_ENDED)
            (*s)->op->watermark = START_OF_TIME;
}

void pipeline_level_unions(const pipeline *p)
{
    for (int i = 0; i < p->union_count; i++) {
        const stream *first = p->unions[i]->inputs, *end = first + p->unions[i]->node->input_count;
        lowest_two live = LOWEST_OF_NONE;
        for (const stream *s = first; s < end; s++) {
            s->union_input->watermark_cap = stream_progress(s).live_watermark;
            lowest_two_add(&live, s->union_input->watermark_cap);
        }
        for (const stream *s = first; s < end; s++)
            s->union_input->watermark_cap = lowest_besides(live, s->union_input->watermark_cap);
    }
}
