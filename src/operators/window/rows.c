/* TUMBLE, HOP or CUMULATE with no aggregate to fuse with: each row once for each of its windows. */
#include "operators/window/assign.h"

typedef struct expansion {
    uint32_t picked[BATCH_MAX_ROWS];
    int64_t ends[BATCH_MAX_ROWS];
    uint32_t count;
} expansion;

static weir_status emit(op *self, worker *w, const batch *rows, expansion *e, weir_error *err)
{
    const window_spec *window = &self->node->window.window;
    arena_mark mark = arena_save(&w->scratch);
    batch out = op_repeat_rows(self, w, rows, e->picked, e->count);
    column *added = out.columns + rows->column_count;
    for (int i = 0; i < WINDOW_COLUMN_COUNT; i++)
        added[i] = column_new(&w->scratch, window_field(window, i).type, e->count);
    for (uint32_t row = 0, same; row < e->count; row += same) {
        int64_t end = e->ends[row];
        for (same = 1; row + same < e->count && e->ends[row + same] == end;) same++;
        window_set_columns(window, window_start(window, end), end, added, row, same);
    }
    TRY(op_push(self->next, w, &out, err));
    arena_rewind(&w->scratch, mark);
    e->count = 0;
    return WEIR_OK;
}

static weir_status push(op *self, worker *w, const batch *rows, weir_error *err)
{
    const window_node *node = &self->node->window;
    selection selected = rows->selected;
    span *spans;
    TRY(window_assign(self, &node->window, node->drops_late, w, rows, &selected, &spans, err));

    expansion *e = ARENA_ARRAY(&w->scratch, expansion, 1);
    e->count = 0;
    for (uint32_t i = 0; i < selected.count; i++) {
        for (int64_t end = spans[i].first; end <= spans[i].last; end += node->window.slide_ms) {
            e->picked[e->count] = selected.rows[i];
            e->ends[e->count++] = end;
            if (e->count == BATCH_MAX_ROWS) TRY(emit(self, w, rows, e, err));
        }
    }
    return emit(self, w, rows, e, err);
}

op *window_rows_new(const op_env *env, const plan_node *node)
{
    static const op_methods METHODS = {"the window function", .push = push};
    return op_alloc(env, node, &METHODS, sizeof(op));
}
