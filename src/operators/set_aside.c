/* Takes the rows that an operator cannot use out of its selection, and makes rejects of them. */
#include "expr/rows.h"
#include "operators/operator.h"

void worker_set_aside_failures(worker *w, const batch *rows, const type *row_type,
                               selection *selected)
{
    evaluator *ev = w->ev;
    if (LIKELY(!ev->failure_count)) return;
    for (const eval_failure *f = ev->failures; f < ev->failures + ev->failure_count; f++)
        reject_row(&w->rejects, rows, row_type, f->row, REJECT_FAILED, f->message);

    *selected = rows_where(ev->arena, *selected, ev->failed, false);
    evaluator_clear_failures(ev);
}

void worker_set_aside_nulls(worker *w, const batch *rows, const type *row_type,
                            const column *values, const char *message, selection *selected)
{
    if (LIKELY(!values->nulls)) return;
    FOR_EACH_ROW (row, *selected)
        if (values->nulls[row])
            reject_row(&w->rejects, rows, row_type, row, REJECT_FAILED, message);
    *selected = rows_where(&w->scratch, *selected, values->nulls, false);
}

weir_status worker_set_aside_or_fail(worker *w, const batch *rows, const type *row_type,
                                     bool is_changelog, selection *selected, weir_error *err)
{
    if (UNLIKELY(w->ev->failure_ends_job && w->ev->failure_count))
        return fail(err, WEIR_BAD_DATA, "%s", w->ev->failures[w->ev->failure_count - 1].message);
    if (UNLIKELY(w->ev->failure_count && is_changelog)) {
        eval_failure first = w->ev->failures[0];
        reject_origin origin =
            reject_origin_of(&w->rejects, &w->scratch, rows, row_type, first.row);
        return fail(
            err, WEIR_BAD_DATA,
            "%s, in the changelog row %.*s; setting an update aside would leave a stale row",
            first.message, (int)MIN(origin.input.size, 200), origin.input.data);
    }
    worker_set_aside_failures(w, rows, row_type, selected);
    return WEIR_OK;
}

weir_status op_set_aside_input_failures(const op *self, int input, worker *w, const batch *rows,
                                        selection *selected, weir_error *err)
{
    const plan_node *from = self->node->inputs[input];
    return worker_set_aside_or_fail(w, rows, from->row, from->updating, selected, err);
}

weir_status op_set_aside_failures(const op *self, worker *w, const batch *rows, selection *selected,
                                  weir_error *err)
{
    return op_set_aside_input_failures(self, 0, w, rows, selected, err);
}
