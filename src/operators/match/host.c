/* A row on which a condition fails is set aside, and does not fit that variable. */
#include "operators/match/host.h"

#include "data/codec.h"
#include "expr/eval_row.h"
#include "operators/aggregate/aggregator.h"
#include "operators/outbox.h"

static const position NOWHERE[1];
static const lineage NO_LINEAGE = {.positions = NOWHERE, .watermark_cap = START_OF_TIME};

/* ---- DEFINE ---- */

/* All that is left of the record by now are the columns that the pattern reads. */
static reject_origin describe_row(const match_host *host)
{
    const row_layout *layout = &host->layout->row;
    const type *input = op_input_type(host->op);
    arena *scratch = &host->worker->scratch;
    batch one = {ARENA_NEW(scratch, column, input->field_count), input->field_count, 1,
                 selection_all(1), .lineage = &NO_LINEAGE};
    for (int i = 0; i < layout->count; i++) {
        const expr *read = layout->cells[i].value;
        value v;
        row_read(layout, host->row.bytes.data, i, scratch, &v);
        if (read->kind == EXPR_COLUMN && !v.is_null)
            one.columns[read->column] = column_repeat(scratch, read->type, v, 1);
    }
    return reject_origin_of(&host->worker->rejects, scratch, &one, input, 0);
}

static bool set_aside(match_host *host, const reject_origin *origin, const char *message)
{
    if (!host->is_set_aside) reject_add(&host->worker->rejects, origin, REJECT_FAILED, message);
    host->is_set_aside = true;
    return false;
}

static bool fail_condition(match_host *host, const char *message)
{
    reject_origin origin = describe_row(host);
    return set_aside(host, &origin, message);
}

static bool condition_holds(match_host *host, int variable, const char *trail)
{
    const match_variable *defined = &host->node->variables[variable];
    evaluator *ev = host->worker->ev;
    trail_view view = {host->layout, host->heap, trail, &host->row, variable, ev->arena};
    const aggregate_call *overflowing =
        trail_read(&view, host->layout->deciding[variable], defined->readings.count, host->values);
    if (UNLIKELY(overflowing))
        return fail_condition(host, aggregate_failure(ev->arena, overflowing, STR("")));
    const value *holds = row_expr_eval(ev, host->conditions[variable]);
    if (LIKELY(!ev->failure_count)) return !holds->is_null && holds->as_bool;
    const char *message = ev->failures[0].message;
    evaluator_clear_failures(ev);
    return fail_condition(host, message);
}

static bool fits(void *context, int variable, const char *trail)
{
    match_host *host = context;
    if (host->node->variables[variable].condition) {
        arena *scratch = host->worker->ev->arena;
        arena_mark mark = arena_save(scratch);
        bool holds = condition_holds(host, variable, trail);
        if (scratch->next != mark.next) arena_rewind(scratch, mark);
        if (!holds) return false;
    }
    const trouble *t = event_trouble(host->event);
    if (LIKELY(!t) || !(t->variables >> variable & 1)) return true;
    return set_aside(host, &(reject_origin){.input = {t->text, t->input_bytes}},
                     t->text + t->input_bytes);
}

/* ---- Trails ---- */

static void take(void *context, int variable, char *trail)
{
    match_host *host = context;
    trail_take(host->layout, host->heap, trail, variable, &host->row, &host->worker->scratch);
}

static void share(void *context, const char *trail)
{
    const match_host *host = context;
    trail_share(host->layout, host->heap, trail);
}

static void drop(void *context, const char *trail)
{
    const match_host *host = context;
    trail_drop(host->layout, host->heap, trail);
}

/* ---- MEASURES ---- */

static value measure(const match_host *host, int index, const char *trail, int64_t time, arena *a)
{
    const reader *r = &host->layout->measuring[index];
    const type *t = r->reading->type;
    if (r->reading->kind == READ_TIME) return (value){.as_int = time};
    if (r->reading->kind == READ_CLASSIFIER)
        return (value){.as_text =
                           str_of(host->node->variables[trail_last_variable(trail, r)].name)};
    column one = column_of_value(t, &host->values[index]);
    return value_detach(a, t, column_get(&one, 0)); /* a copy that outlasts the heap */
}

static weir_status matched(void *context, const char *trail, int64_t time, weir_error *err)
{
    const match_host *host = context;
    const match_node *node = host->node;
    outbox_rows out;
    TRY(outbox_add(host->op, host->worker, 1, &out, err));
    arena *scratch = &host->worker->scratch;
    arena_mark mark = arena_save(scratch);
    trail_view view = {host->layout, host->heap, trail, .arena = scratch};
    const aggregate_call *overflowing =
        trail_read(&view, host->layout->measuring, node->measured.count, host->values);
    if (overflowing) {
        error_set(err, WEIR_BAD_DATA, host->op->node->at, "%s",
                  aggregate_failure(scratch, overflowing, STR("")));
        return WEIR_BAD_DATA;
    }
    for (int i = 0; i < node->measured.count; i++)
        column_set(&out.columns[node->partition_count + i], 0,
                   measure(host, i, trail, time, out.arena));
    arena_rewind(scratch, mark);

    const key *partition = table_keys_to_columns(host->heap, &host->entry, 1, out.arena,
                                                 out.columns, node->partition_count);
    out.positions[0] = (position){MAX(time, host->earliest_ms), key_hash(*partition)};
    return WEIR_OK;
}

static row_expr *prepare_condition(arena *a, const match_variable *defined, value *values)
{
    readings read = defined->readings;
    batch one = {ARENA_ARRAY(a, column, read.count), read.count, 1, selection_all(1),
                 .lineage = &NO_LINEAGE};
    for (int i = 0; i < read.count; i++)
        one.columns[i] = column_of_value(read.items[i].type, &values[i]);
    return row_expr_new(a, defined->condition, arena_copy(a, &one, sizeof one));
}

void match_host_init(match_host *host, const op_env *env, op *owner, const trail_layout *layout)
{
    static const pattern_host METHODS = {fits, take, share, drop, .matched = matched};
    arena *a = env->arena;
    const match_node *node = owner->node->match;
    matcher_setup setup = {&node->pattern,
                           &METHODS,
                           layout->bytes,
                           layout->deciding_bytes,
                           env->plan->settings.max_partial_matches,
                           owner->node->at};
    *host = (match_host){owner, node, layout, .matcher = matcher_new(a, &setup, host)};

    int most = node->measured.count;
    for (int i = 0; i < node->variable_count; i++)
        most = MAX(most, node->variables[i].readings.count);
    host->values = arena_alloc_zeroed(a, (size_t)most * sizeof(value) + CACHE_LINE_BYTES);
    host->conditions = ARENA_NEW(a, row_expr *, node->variable_count);
    for (int i = 0; i < node->variable_count; i++)
        if (node->variables[i].condition)
            host->conditions[i] = prepare_condition(a, &node->variables[i], host->values);
}
