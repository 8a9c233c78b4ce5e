/* Walks an expression once for each batch, and hands each kernel the rows that it should see. */
#include <stdarg.h>
#include <stdio.h>

#include "base/utf8.h"
#include "data/text_write.h"
#include "expr/function.h"
#include "expr/rows.h"

#define SHOWN_MAX_BYTES 80
#define MESSAGE_MAX_BYTES 512

/* An evaluator keeps full columns of this many literals, in a table that is at most half full. */
#define LITERALS_KEPT 256
#define LITERAL_SLOT_BITS 9
/* In a batch this small, a literal is repeated faster than it is looked up. */
#define FEW_ROWS 4

typedef struct resource {
    void *(*make)(arena *a);
    void *instance;
} resource;

typedef struct eval_resources {
    arena arena;
    resource *made;
    size_t made_count;
    buffer scratch;
} eval_resources;

evaluator *evaluator_new(memory *budget)
{
    struct {
        evaluator ev;
        eval_resources resources;
    } *both = memory_alloc_zeroed(budget, sizeof *both);
    both->resources = (eval_resources){.arena.budget = budget, .scratch.budget = budget};
    both->ev.resources = &both->resources;
    return &both->ev;
}

void evaluator_free(evaluator *ev)
{
    if (!ev) return;
    memory *budget = ev->resources->arena.budget;
    arena_deinit(&ev->resources->arena);
    buffer_deinit(&ev->resources->scratch);
    memory_free(budget, ev, sizeof(evaluator) + sizeof(eval_resources));
}

void *evaluator_resource(evaluator *ev, void *(*make)(arena *a))
{
    eval_resources *own = ev->resources;
    for (size_t i = 0; i < own->made_count; i++)
        if (own->made[i].make == make) return own->made[i].instance;
    void *instance = make(&own->arena);
    ARENA_PUSH(&own->arena, own->made, own->made_count, (resource){make, instance});
    return instance;
}

buffer *call_scratch(call *c)
{
    buffer *scratch = &c->ev->resources->scratch;
    scratch->size = 0;
    return scratch;
}

/* ---- Failures ---- */

void evaluator_clear_failures(evaluator *ev)
{
    for (uint32_t i = 0; i < ev->failure_count; i++) ev->failed[ev->failures[i].row] = false;
    ev->failure_count = 0;
    ev->failure_ends_job = false;
}

void call_fail_row(call *c, uint32_t row, const char *format, ...)
{
    evaluator *ev = c->ev;
    if (ev->failed[row]) return;
    char message[MESSAGE_MAX_BYTES];
    va_list args;
    va_start(args, format);
    vsnprintf(message, sizeof message, format, args);
    va_end(args);
    ev->failures[ev->failure_count] = (eval_failure){row, arena_cstring(c->arena, str_of(message))};
    ev->failure_count++;
    ev->failed[row] = true;
}

const char *call_show(call *c, const type *t, value v)
{
    if (v.is_null) return "NULL";
    buffer *text = call_scratch(c);
    text_write_printed(text, t, v);
    size_t size = MIN(text->size, SHOWN_MAX_BYTES);
    while (size < text->size && utf8_is_continuation(text->data[size])) size++;
    const char *quote = type_is_text(t) ? "'" : "";
    return arena_printf(c->arena, "%s%.*s%s%s", quote, (int)size, size ? text->data : "",
                        size < text->size ? "..." : "", quote);
}

/* ---- Literals ---- */

/* Found by their bits, not their expression, so an entry holds whatever becomes of the plan. */
typedef struct literal_columns {
    struct literal_slot {
        uint128 bits;
        size_t shape; /* the width, doubled, plus 1 for NULL; 0 in an empty slot */
        column column;
    } slots[1 << LITERAL_SLOT_BITS];
    int count;
} literal_columns;

static void *new_literal_columns(arena *a)
{
    return ARENA_NEW(a, literal_columns, 1);
}

static column eval_literal(evaluator *ev, const expr *e, uint32_t size)
{
    if (size <= FEW_ROWS) return column_repeat(ev->arena, e->type, e->literal, size);
    size_t width = type_width(e->type), shape = 2 * width + e->literal.is_null;
    uint128 bits = width == 1   ? e->literal.as_bool
                   : width == 8 ? (uint64_t)e->literal.as_int
                                : (uint128)e->literal.as_wide;
    literal_columns *kept = evaluator_resource(ev, new_literal_columns);
    size_t at = (uint64_t)(bits ^ bits >> 64) * 0x9E3779B97F4A7C15 >> (64 - LITERAL_SLOT_BITS);
    while (kept->slots[at].shape &&
           (kept->slots[at].shape != shape || kept->slots[at].bits != bits))
        at = (at + 1) % COUNT_OF(kept->slots);
    struct literal_slot *slot = &kept->slots[at];
    if (!slot->shape) {
        if (kept->count == LITERALS_KEPT)
            return column_repeat(ev->arena, e->type, e->literal, size);
        column full = column_repeat(&ev->resources->arena, e->type, e->literal, BATCH_MAX_ROWS);
        *slot = (struct literal_slot){bits, shape, full};
        kept->count++;
    }
    column found = slot->column;
    found.type = e->type;
    return found;
}

/* ---- Calls ---- */

/* Evaluates the arguments, and narrows `rows` to those that the kernel is to be given. */
static const column *eval_args(call *c, const batch *input, selection *rows)
{
    const expr *e = c->expr;
    column *args = ARENA_ARRAY(c->arena, column, e->arg_count);
    for (int i = 0; i < e->arg_count; i++) args[i] = expr_eval(c->ev, e->args[i], input, *rows);
    if (!e->kernel->sees_nulls) *rows = rows_not_null(c->arena, *rows, args, e->arg_count);
    return args;
}

static void run_per_row(call *c, const column *args, selection rows, column out)
{
    int count = c->expr->arg_count;
    value (*per_row)(call *, const value *) = c->expr->kernel->per_row;
    value *values = ARENA_ARRAY(c->arena, value, count);
    FOR_EACH_ROW (row, rows) {
        for (int i = 0; i < count; i++) values[i] = column_get(&args[i], row);
        c->row = row;
        column_set(&out, row, per_row(c, values));
    }
}

static selection run_keep(call *c, const column *args, selection rows)
{
    uint32_t *kept = ARENA_ARRAY(c->arena, uint32_t, rows.count);
    return (selection){kept, c->expr->kernel->keep(c, args, rows, kept)};
}

static column eval_call(call *c, const batch *input, selection rows)
{
    const kernel *k = c->expr->kernel;
    if (k->lazy) return k->lazy(c, input, rows);
    selection given = rows;
    const column *args = eval_args(c, input, &given);
    column out = column_new(c->arena, c->expr->type, input->size);
    bool some_skipped = given.count < rows.count;
    if (some_skipped || k->keep) memset(out.values, 0, input->size * type_width(out.type));
    if (some_skipped || k->per_row || k->makes_nulls || k->sees_nulls) {
        out.nulls = memset(ARENA_ARRAY(c->arena, bool, input->size), some_skipped, input->size);
        if (some_skipped)
            FOR_EACH_ROW (row, given) out.nulls[row] = false;
    }
    if (k->per_row) {
        run_per_row(c, args, given, out);
    } else if (k->per_batch) {
        k->per_batch(c, args, given, &out);
    } else {
        selection kept = run_keep(c, args, given);
        FOR_EACH_ROW (row, kept) out.bools[row] = true;
    }
    if (!rows_may_be_null(&out, rows)) out.nulls = NULL;
    return out;
}

column expr_eval(evaluator *ev, const expr *e, const batch *input, selection rows)
{
    if (e->kind == EXPR_COLUMN) return input->columns[e->column];
    if (e->kind == EXPR_LITERAL) return eval_literal(ev, e, input->size);
    return eval_call(&(call){.ev = ev, .arena = ev->arena, .expr = e, .input = input}, input, rows);
}

selection expr_select(evaluator *ev, const expr *condition, const batch *input, selection rows)
{
    if (rows.count == 0) return rows;
    call c = {.ev = ev, .arena = ev->arena, .expr = condition, .input = input};
    if (condition->kind == EXPR_CALL && condition->kernel->lazy_keep) {
        rows = condition->kernel->lazy_keep(&c, input, rows);
    } else if (condition->kind == EXPR_CALL && condition->kernel->keep) {
        const column *args = eval_args(&c, input, &rows);
        rows = run_keep(&c, args, rows);
    } else {
        column holds = expr_eval(ev, condition, input, rows);
        rows = rows_where(c.arena, rows_not_null(c.arena, rows, &holds, 1), holds.bools, true);
    }
    return ev->failure_count ? rows_where(c.arena, rows, ev->failed, false) : rows;
}
