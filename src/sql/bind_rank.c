/* Calls with OVER, ORDER BY and LIMIT, which all become a NODE_RANK. Calls that partition and order
 * alike share one. */
#include "sql/bind_rank.h"

#include "optimizer/rules.h"
#include "plan/rank.h"

static void check_sortable(binder *b, const type *t, place at)
{
    if (!type_has_order(t))
        binder_refuse(b, at, "%s has no order to sort by", type_name(b->arena, t));
}

/* Processing time is the order of arrival, in which nothing ties, so it is the last key and needs
 * no column. Returns false if the keys end with it. */
static bool set_order(const relation *input, rank_node *rank, sort_key *order, int count)
{
    rank->order = order;
    rank->order_count = rank->peer_count = 0;
    rank->is_by_event_time = count && input->columns[order->column].time == TIME_EVENT &&
                             relation_type(input, order->column)->storage == STORAGE_INT;
    for (const sort_key *key = order; key < order + count; key++) {
        if (input->columns[key->column].time == TIME_PROCESSING) {
            rank->ends_with_arrival = true;
            rank->ties_to_later = key->descending;
            return false;
        }
        rank->peer_count = ++rank->order_count;
    }
    return true;
}

/* Rows keep their times unless they wait: for a window, or for rows that follow. */
static relation *add_rank(binder *b, const relation *input, rank_node rank,
                          const window_spec *origin, place at)
{
    int added_count = MAX(rank.call_count, 1);
    field *added = ARENA_ARRAY(b->arena, field, added_count);
    added[0] = (field){NULL, type_simple(TYPE_BIGINT)};
    for (int i = 0; i < rank.call_count; i++)
        added[i] = (field){NULL, rank.calls[i].aggregate.type};
    relation *r = relation_extend(b, NODE_RANK, input, added, added_count, at);
    r->node->rank = rank;
    r->node->updating = b->streaming && rank_updates(r->node);
    relation_keep_only_window(r, origin);
    bool waits = b->streaming && !r->node->updating && rank_looks_ahead(&rank);
    for (int i = 0; !origin && i < input->count; i++)
        if (!waits || input->columns[i].time == TIME_PROCESSING)
            r->columns[i].time = input->columns[i].time;
    for (int i = 0; i < input->count; i++)
        r->node->rank.passes_event_time |= r->columns[i].time == TIME_EVENT;
    return r;
}

void relation_bound_rank(binder *b, relation *filter)
{
    plan_node *below = filter->node;
    while (below->kind == NODE_FILTER || below->kind == NODE_PROJECT) below = below->inputs[0];
    if (below->kind != NODE_RANK || !b->streaming) return;
    limit_rank_below(b->arena, filter->node);
    below->updating = rank_updates(below);
    for (plan_node *node = filter->node; node != below; node = node->inputs[0])
        node->updating = below->updating;
}

/* ---- OVER ---- */

/* With what it takes from a named window among the first `known_count`. False if that fails. */
static bool resolve(binder *b, const ast_select *select, int known_count, ast_over *over)
{
    if (!over->base.text) return true;
    int found = name_index_find(&select->window_names, str_of(over->base.text));
    if (found == NO_NAME || found >= known_count) {
        binder_refuse(b, over->base.at, "unknown window '%s'", over->base.text);
        return false;
    }
    ast_over base = select->windows[found];
    if (!resolve(b, select, found, &base)) return false;
    if (over->partition.count || (over->order.count && base.order.count) ||
        (over->frame && base.frame)) {
        binder_refuse(b, over->base.at, "only an ORDER BY or a frame that '%s' lacks can be added",
                      over->base.text);
        return false;
    }
    over->partition = base.partition;
    if (!over->order.count) over->order = base.order;
    if (!over->frame) over->frame = base.frame;
    return true;
}

static bool sorts_alike(const relation *names, const ast_over *x, const ast_over *y)
{
    if (x->partition.count != y->partition.count || x->order.count != y->order.count) return false;
    for (int i = 0; i < x->partition.count; i++)
        if (!same_form(names, x->partition.items[i], y->partition.items[i])) return false;
    for (int i = 0; i < x->order.count; i++) {
        const ast_order *v = &x->order.items[i], *w = &y->order.items[i];
        if (v->descending != w->descending || v->nulls_first != w->nulls_first ||
            !same_form(names, v->key, w->key))
            return false;
    }
    return true;
}

/* Replaces each key that is not a column with one that a projection adds. */
static relation *project_keys(binder *b, relation *input, const expr **keys, int key_count,
                              place at)
{
    output_column *outputs = relation_outputs(b, input, input->count, key_count);
    int count = input->count;
    for (int i = 0; i < key_count; i++) {
        if (keys[i]->kind == EXPR_COLUMN) continue;
        outputs[count] = (output_column){.value = keys[i], .at = at};
        keys[i] = expr_column(b->arena, count++, keys[i]->type);
    }
    return count == input->count ? input : relation_project(b, input, outputs, count);
}

/* The partition keys, then the sort keys; NULL if any fails. */
static const expr **bind_over_keys(binder *b, const scope *s, const ast_over *over)
{
    ast_exprs given = {0};
    for (int i = 0; i < over->partition.count; i++)
        ARENA_PUSH(b->arena, given.items, given.count, over->partition.items[i]);
    for (int i = 0; i < over->order.count; i++)
        ARENA_PUSH(b->arena, given.items, given.count, over->order.items[i].key);
    scope inside = *s;
    inside.clause = "another OVER";
    return bind_exprs(b, &inside, given);
}

/* A node in the making. */
typedef struct ranking_draft {
    rank_node rank;
    const expr **keys;
    window_order order;
    const window_spec *origin;
    int stage;
    place at;
    known_exprs results; /* by the number of their call */
} ranking_draft;

/* Works out what depends on the traits of the input's columns. */
static void fit_to_input(const relation *input, ranking_draft *d)
{
    rank_node *rank = &d->rank;
    d->order.has_peers = set_order(input, rank, rank->order, d->order.key_count);
    rank->window = (window_spec){.kind = WINDOW_NONE};
    d->origin = NULL;
    if (input->node->updating) return;
    rank->window = relation_attached_window(input, d->keys, rank->partition_count, &d->origin);
    /* Flink would update these ranks row by row, and end with the same ones. */
    if (!d->origin)
        rank->window = relation_closed_window(input, d->keys, rank->partition_count, &d->origin);
}

static bool bind_ordering(binder *b, scope *s, const ast_over *over, ranking_draft *d)
{
    const expr **keys = d->keys = bind_over_keys(b, s, over);
    if (!keys) return false;
    const int key_count = over->partition.count;
    s->row = project_keys(b, s->row, keys, key_count + over->order.count, d->at);
    rank_node *rank = &d->rank;
    for (int i = 0; i < key_count; i++)
        ARENA_PUSH(b->arena, rank->partition, rank->partition_count, keys[i]->column);
    sort_key *order = rank->order = ARENA_ARRAY(b->arena, sort_key, over->order.count);
    for (int i = 0; i < over->order.count; i++) {
        const ast_order *given = &over->order.items[i];
        check_sortable(b, keys[key_count + i]->type, given->key->at);
        order[i] = (sort_key){keys[key_count + i]->column, given->descending, given->nulls_first};
    }
    d->order =
        (window_order){over->order.count, .measure = over->order.count ? keys[key_count] : NULL};
    fit_to_input(s->row, d);
    return true;
}

static void add_call(binder *b, const scope *s, const ast_expr *e, const ast_frame *frame,
                     ranking_draft *d)
{
    rank_node *rank = &d->rank;
    over_call call;
    known_expr result = {e, NO_COLUMN};
    if (bind_over_call(b, s, e, frame, d->order, &call)) {
        if (!d->order.has_peers && over_numbers_rows(call.function))
            call.function = OVER_ROW_NUMBER;
        if (call.start.kind == EDGE_RANGE || call.end.kind == EDGE_RANGE)
            rank->measure = d->order.measure;
        /* The same number twice, as in the list and in QUALIFY, is one that a Top-N can bound. */
        result.column = over_numbers_rows(call.function) ? 0 : rank->call_count;
        while (result.column < rank->call_count &&
               rank->calls[result.column].function != call.function)
            result.column++;
        if (result.column == rank->call_count)
            ARENA_PUSH(b->arena, rank->calls, rank->call_count, call);
    }
    known_add_identity(b, &d->results, result);
}

static void finish(binder *b, scope *s, ranking_draft *d)
{
    rank_node *rank = &d->rank;
    const int first = s->row->count;
    for (known_expr *known = d->results.items; known < d->results.items + d->results.count; known++)
        known_add_identity(b, &s->calls,
                           (known_expr){known->source, known->column == NO_COLUMN
                                                           ? NO_COLUMN
                                                           : first + known->column});
    if (!rank->call_count) return;
    fit_to_input(s->row, d);
    if (rank->call_count == 1 && over_numbers_rows(rank->calls->function)) {
        rank->numbering = rank->calls->function;
        rank->call_count = 0;
    }
    s->row = add_rank(b, s->row, *rank, d->origin, d->at);
}

/* Nodes that take away what others need (times, windows, the order of arrival) come after them. */
enum { STAGE_PROMPT, STAGE_WAITING, STAGE_WINDOWED, STAGE_UPDATING_BY_ARRIVAL, STAGE_UPDATING };

static int stage_of(relation *input, const ranking_draft *d)
{
    if (d->origin) return STAGE_WINDOWED;
    if (rank_updates(&(plan_node){.inputs = &input->node, .rank = d->rank}))
        return d->order.has_peers ? STAGE_UPDATING : STAGE_UPDATING_BY_ARRIVAL;
    return rank_looks_ahead(&d->rank) ? STAGE_WAITING : STAGE_PROMPT;
}

void bind_overs(binder *b, scope *s, const ast_select *select, ast_exprs calls)
{
    ast_over *overs = ARENA_ARRAY(b->arena, ast_over, calls.count);
    bool *is_open = ARENA_ARRAY(b->arena, bool, calls.count);
    for (int i = 0; i < calls.count; i++) {
        overs[i] = *calls.items[i]->over;
        is_open[i] = resolve(b, select, select->window_count, &overs[i]);
    }
    ranking_draft *drafts = ARENA_ARRAY(b->arena, ranking_draft, calls.count), *end = drafts;
    for (int i = 0; i < calls.count; i++) {
        if (!is_open[i] || !binder_count_terms(b, calls.count)) continue;
        *end = (ranking_draft){.rank = {.first = 1, .last = INT64_MAX}, .at = calls.items[i]->at};
        bool is_ordered = bind_ordering(b, s, &overs[i], end);
        for (int k = i; k < calls.count; k++) {
            if (!is_open[k] || (k > i && !sorts_alike(s->names, &overs[i], &overs[k]))) continue;
            is_open[k] = false;
            if (is_ordered) add_call(b, s, calls.items[k], overs[k].frame, end);
        }
        end->stage = stage_of(s->row, end);
        end++;
    }
    for (int stage = STAGE_PROMPT; stage <= STAGE_UPDATING; stage++)
        for (ranking_draft *d = drafts; d < end && !b->gave_up; d++)
            if (d->stage == stage) finish(b, s, d);
    /* What is not known by now has failed. */
    for (int i = 0; i < calls.count; i++)
        known_add_identity(b, &s->calls, (known_expr){calls.items[i], NO_COLUMN});
}

/* ---- ORDER BY and LIMIT ---- */

static int64_t add_saturating(int64_t x, int64_t y)
{
    return x > INT64_MAX - y ? INT64_MAX : x + y;
}

relation *bind_sort(binder *b, relation *input, sort_key *order, const ast_select *select,
                    int kept_count)
{
    for (int i = 0; i < select->order.count; i++) {
        if (order[i].column == NO_COLUMN) return NULL;
        check_sortable(b, relation_type(input, order[i].column), select->order.items[i].key->at);
    }
    rank_node rank = {.first = add_saturating(select->offset, 1),
                      .last = add_saturating(select->offset, select->limit),
                      .is_limit = true};
    set_order(input, &rank, order, select->order.count);
    relation *sorted = add_rank(b, input, rank, NULL, select->sort_at);
    /* A changelog has no order, and nor has a table that another query reads. */
    if (sorted->node->updating && rank.first == 1 && rank.last == INT64_MAX) {
        if (select == b->outermost_select && !b->only_checks && select->order.count)
            binder_refuse(b, select->sort_at,
                          "in streaming mode, ORDER BY must begin with a time attribute in rising "
                          "order, of rows that are never updated; add a LIMIT, %s",
                          binder_batch_advice(b));
        sorted = input;
    }
    return relation_project(b, sorted, relation_outputs(b, sorted, kept_count, 0), kept_count);
}
