/* Computes equal sub-plans once, within a query and across the INSERTs of a plan.
 *
 * Each node is given the number of its class: what it does, and the classes of its inputs. In batch
 * mode a join's first input is read before its second, so the plan is read in stages, and only
 * sub-plans of one stage can be one. A join keeps both sides instead, where its stages would repeat
 * what is costly or must happen only once. */
#include "base/name_index.h"
#include "connectors/connector.h"
#include "optimizer/explain.h"
#include "optimizer/kinds/kinds.h"

typedef struct node_class {
    int number;
    bool keeps_state; /* it, or anything upstream */
    int round, stage; /* where it was last seen, if it may run only once */
    bool spans_stages;
    const struct subplan *last_seen; /* among the first inputs of this join */
    struct instance *instances;
} node_class;

/* The one node that stands for a class at a stage. */
typedef struct instance {
    int stage;
    plan_node **first_use;
    struct instance *next;
} instance;

typedef struct subplan {
    plan_node *node;
    node_class *class;
    struct subplan *inputs;
    int input_count;
    /* It leaves out the windows that an operator downstream has closed, so it has only that one. */
    bool is_tied_to_reader;
} subplan;

typedef struct sharing {
    arena *arena;
    plan *plan;
    buffer *text;
    name_index descriptions; /* of the classes */
    node_class **classes;
    int class_count;
} sharing;

/* ---- Classes ---- */

/* Names neither tell columns apart nor change what a node does. */
static plan_node *without_names(arena *a, const plan_node *node)
{
    plan_node *copy = arena_copy(a, node, sizeof *node);
    int width = node->row->field_count;
    field *fields = ARENA_ARRAY(a, field, width);
    for (int i = 0; i < width; i++)
        fields[i] = (field){arena_printf(a, "$%d", i), node->row->fields[i].type};
    copy->row = type_row(a, fields, width);
    return copy;
}

static str describe(const sharing *s, const plan_node *node, const subplan *inputs)
{
    arena *a = s->arena;
    plan_node *bare = without_names(a, node);
    bare->inputs = ARENA_ARRAY(a, plan_node *, node->input_count);
    s->text->size = 0;
    for (int i = 0; i < node->input_count; i++) {
        bare->inputs[i] = without_names(a, node->inputs[i]);
        buffer_printf(s->text, "%d ", inputs[i].class->number);
    }
    explain_fully(s->text, a, bare);
    buffer_append_str(s->text, str_of(type_name(a, bare->row)));
    return buffer_str(s->text);
}

static node_class *class_of(sharing *s, str description)
{
    int known = name_index_find(&s->descriptions, description);
    if (known != NO_NAME) return s->classes[known];
    node_class *added = ARENA_NEW(s->arena, node_class, 1);
    added->number = s->class_count;
    ARENA_PUSH(s->arena, s->classes, s->class_count, added);
    name_index_add(s->arena, &s->descriptions, arena_str(s->arena, description));
    return added;
}

static subplan classify(sharing *s, plan_node *node)
{
    subplan own = {node, .inputs = ARENA_ARRAY(s->arena, subplan, node->input_count),
                   .input_count = node->input_count,
                   .is_tied_to_reader = node->kind == NODE_WINDOW && node->window.drops_late};
    bool is_keyed = node_state_name(node);
    bool keeps_state = is_keyed;
    for (int i = 0; i < node->input_count; i++) {
        own.inputs[i] = classify(s, node->inputs[i]);
        own.is_tied_to_reader |= own.inputs[i].is_tied_to_reader && !is_keyed;
        keeps_state |= own.inputs[i].class->keeps_state;
    }
    own.class = class_of(s, describe(s, node, own.inputs));
    own.class->keeps_state = keeps_state;
    return own;
}

/* ---- Stages ---- */

static void note_classes(const subplan *part, const subplan *join)
{
    part->class->last_seen = join;
    for (int i = 0; i < part->input_count; i++) note_classes(&part->inputs[i], join);
}

/* Reading a file twice is cheaper than keeping it, but not so working out an aggregate twice. */
static bool repeats_work(const subplan *part, const subplan *join)
{
    if (!part->class->keeps_state) return false;
    bool does = part->class->last_seen == join;
    for (int i = 0; i < part->input_count && !does; i++)
        does = repeats_work(&part->inputs[i], join);
    return does;
}

static void unstage_repeated_work(const subplan *part)
{
    if (part->node->first_input_is_read_first) {
        note_classes(&part->inputs[0], part);
        part->node->first_input_is_read_first = !repeats_work(&part->inputs[1], part);
    }
    for (int i = 0; i < part->input_count; i++) unstage_repeated_work(&part->inputs[i]);
}

/* A pipe, say; or the program's callbacks, which may count or call a service. */
static bool may_run_only_once(const plan_node *node)
{
    return node->kind == NODE_CALLBACK ||
           (node->kind == NODE_SCAN && node->scan.source->single_use);
}

static void note_stages(const subplan *part, int stage, int round)
{
    node_class *own = part->class;
    if (may_run_only_once(part->node)) {
        own->spans_stages |= own->round == round && own->stage != stage;
        own->round = round;
        own->stage = stage;
    }
    for (int i = 0; i < part->input_count; i++)
        note_stages(&part->inputs[i], plan_stage_of_input(part->node, i, stage), round);
}

/* Moves what spans stages to the last one, and says whether the part has any of that. */
static bool unstage_spanning(const subplan *part, bool *has_changed)
{
    bool spans = part->class->spans_stages;
    for (int i = 0; i < part->input_count; i++) {
        if (!unstage_spanning(&part->inputs[i], has_changed)) continue;
        spans = true;
        if (i > 0 || !part->node->first_input_is_read_first) continue;
        part->node->first_input_is_read_first = false;
        *has_changed = true;
    }
    return spans;
}

/* What moves takes its neighbours along, which may then span stages themselves. */
static void settle_stages(const subplan *sinks, int count)
{
    for (int i = 0; i < count; i++) unstage_repeated_work(&sinks[i]);
    bool has_changed = true;
    for (int round = 1; has_changed; round++) {
        has_changed = false;
        for (int i = 0; i < count; i++) note_stages(&sinks[i], 0, round);
        for (int i = 0; i < count; i++) unstage_spanning(&sinks[i], &has_changed);
    }
}

/* ---- Sharing ---- */

static void read_too(const sharing *s, plan_node **first_use, plan_node **use)
{
    if ((*first_use)->kind != NODE_SHARE) {
        plan_node *source = *first_use;
        *first_use = plan_node_new(s->arena, NODE_SHARE, source, source->row, source->at);
        (*first_use)->share = (share_node){++s->plan->share_count, .reader_count = 1};
    }
    (*first_use)->share.reader_count++;
    *use = *first_use;
}

static void share(const sharing *s, plan_node **use, const subplan *own, int stage)
{
    plan_node *node = *use;
    if (node->kind != NODE_SINK && !own->is_tied_to_reader) {
        instance *known = own->class->instances;
        while (known && known->stage != stage) known = known->next;
        if (known) {
            read_too(s, known->first_use, use);
            return;
        }
        instance first = {stage, use, own->class->instances};
        own->class->instances = arena_copy(s->arena, &first, sizeof first);
    }
    for (int i = 0; i < node->input_count; i++)
        share(s, &node->inputs[i], &own->inputs[i], plan_stage_of_input(node, i, stage));
}

void share_subplans(const rewriter *r, plan *p)
{
    sharing *s = &(sharing){r->arena, p, .text = buffer_new_in(r->arena)};
    subplan *sinks = ARENA_ARRAY(r->arena, subplan, p->sink_count);
    for (int i = 0; i < p->sink_count; i++) sinks[i] = classify(s, p->sinks[i]);
    settle_stages(sinks, p->sink_count);
    for (int i = 0; i < p->sink_count; i++) share(s, &p->sinks[i], &sinks[i], 0);
}
