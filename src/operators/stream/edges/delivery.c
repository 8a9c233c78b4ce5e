#include "operators/stream/edges/delivery.h"

#include "operators/stream/call.h"

#define RECORD_ALIGNMENT 16

/* The frozen record follows. */
typedef struct parcel {
    _Alignas(RECORD_ALIGNMENT) size_t size; /* of both */
    int64_t time, watermark;
} parcel;

static weir_status push(op *self, worker *w, const batch *rows, weir_error *err)
{
    const callback_input *input = self->node->callback->inputs;
    column columns[2] = {column_new(&w->scratch, type_simple(TYPE_BYTES), rows->size)};
    if (input->has_time) columns[1] = rows->columns[callback_time_column(input)];
    batch out = *rows;
    out.columns = columns;
    out.column_count = 1 + input->has_time;
    void *records = call_take_records(self, 0, w, rows, &out.selected);
    str record = {records, input->layout->size};
    FOR_EACH_ROW (row, out.selected) {
        columns->texts[row] = record;
        record.data += record.size;
    }
    return op_push(self->next, w, &out, err);
}

op *delivery_op_new(const op_env *env, const plan_node *node)
{
    static const op_methods METHODS = {"a sink", .push = push};
    return op_alloc(env, node, &METHODS, sizeof(op));
}

delivered delivered_row(const batch *rows, uint32_t row)
{
    return (delivered){(void *)rows->columns->texts[row].data,
                       rows->column_count > 1 ? rows->columns[1].ints[row] : WEIR_NO_TIME,
                       batch_watermark(rows, row)};
}

void record_sink_encode(const sink *s, const batch *rows, buffer *out, size_t *ends)
{
    const layout *l = ((const record_sink *)s)->layout;
    FOR_EACH_ROW (row, rows->selected) {
        delivered given = delivered_row(rows, row);
        size_t size =
            sizeof(parcel) + round_up(record_frozen_size(l, given.record), RECORD_ALIGNMENT);
        parcel *p = buffer_extend(out, size);
        *p = (parcel){size, given.time, given.watermark};
        record_freeze(l, given.record, p + 1);
        *ends++ = out->size;
    }
}

delivered record_sink_take(const record_sink *s, str *bytes)
{
    /* Nothing else reads these bytes again. */
    parcel *p = (parcel *)(void *)bytes->data;
    *bytes = str_slice(*bytes, p->size, bytes->size);
    record_thaw_in_place(s->layout, p + 1);
    return (delivered){p + 1, p->time, p->watermark};
}
