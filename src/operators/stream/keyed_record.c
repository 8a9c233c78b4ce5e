#include "operators/stream/keyed_record.h"

#include <limits.h>

#include "state/sorter.h"

/* Of each key group. With more, the sorter would take too few records of a run at a time. */
#define BUNDLE_COUNT 32
#define PREFETCHED_AHEAD 8

/* The body of a held record's packed_row. What comes before `input` sorts it, so is big-endian. */
typedef struct __attribute__((packed)) held_record {
    uint8_t mark, bundle;
    uint64_t time, major, minor;
    uint32_t sequence;
    uint16_t input;
    key key;      /* of a long one, `low` is the size */
    char bytes[]; /* those of a long key, to a whole word, and then the frozen record */
} held_record;

size_t keyed_record_bytes(const plan_node *node)
{
    size_t size = 0, alignment = WORD_BYTES;
    for (int i = 0; i < node->input_count; i++) {
        const layout *l = node->callback->inputs[i].layout;
        size = MAX(size, l->size);
        alignment = MAX(alignment, l->alignment);
    }
    return round_up(sizeof(keyed_record) + size + (node->input_count > 1), alignment);
}

static void set_input(const op *self, keyed_record *r, int input)
{
    if (input) ((char *)r)[self->exchange->record_bytes - 1] = (char)input;
}

static const key *keys_of(const op *self, int input, routing how, worker *w, const batch *rows,
                          selection selected)
{
    if (how == BY_KEY) return input_keys(self, input, w, rows, selected);
    key *keys = ARENA_ARRAY(&w->scratch, key, selected.count);
    /* Runs of records stay together, so that few groups have any between two barriers. */
    for (uint32_t i = 0; i < selected.count; i++) {
        position at = batch_position(rows, selected.rows[i]);
        keys[i] = (key){
            how == SPREAD_OUT ? (at.minor ? at.minor : (uint64_t)at.major) / BATCH_MAX_ROWS : 0, 0};
    }
    return keys;
}

void keyed_records_post(const op *self, int input, exchange *to, routing how, worker *w,
                        const batch *rows)
{
    const callback_input *from = &self->node->callback->inputs[input];
    const layout *l = from->layout;
    selection selected = rows->selected;
    void *records = call_take_records(self, input, w, rows, &selected);
    char *posted[BATCH_MAX_ROWS];
    exchange_post(to, w, keys_of(self, input, how, w, rows, selected), selected.count, posted);

    arena *contents = exchange_arena(to, w);
    size_t held_before = contents->held_bytes;
    for (uint32_t i = 0; i < selected.count; i++) {
        uint32_t row = selected.rows[i];
        keyed_record *r = (keyed_record *)(void *)posted[i];
        position at = batch_position(rows, row);
        r->watermark = batch_watermark(rows, row);
        /* One with no `minor` counts records. */
        r->order.position = at.minor ? at : (position){r->watermark, (uint64_t)at.major + 1};
        r->time = input_time(from, rows, row);
        record_copy(l, r->bytes, (const char *)records + i * l->size);
        record_detach(l, r->bytes, contents);
        set_input(self, r, input);
    }
    w->pending_bytes += contents->held_bytes - held_before;
}

weir_status push_by_key(op *self, int input, worker *w, const batch *rows, weir_error *err)
{
    (void)err;
    keyed_records_post(self, input, self->exchange, BY_KEY, w, rows);
    return WEIR_OK;
}

/* ---- Holding ---- */

/* From bits of the hash that neither key groups nor tables use. It is the high byte of a row's
 * priority. */
static uint8_t bundle_of(key k)
{
    return (uint8_t)(key_hash(k) >> 40 & (BUNDLE_COUNT - 1));
}

static const packed_row *pack(const keyed_op *self, const keyed_record *r, uint32_t sequence,
                              arena *a)
{
    int input = keyed_record_input(self, r);
    const layout *l = self->op.node->callback->inputs[input].layout;
    key k = r->order.key;
    str long_key = key_is_long(k) ? key_bytes(&k) : STR("");
    size_t frozen_at = round_up(long_key.size, WORD_BYTES);
    size_t size = sizeof(packed_row) + sizeof(held_record) + frozen_at +
                  round_up(record_frozen_size(l, r->bytes), WORD_BYTES);
    if (size > UINT32_MAX) memory_exhausted();
    packed_row *row = arena_alloc(a, size);
    memset((char *)row + size - WORD_BYTES, 0, WORD_BYTES);
    *row = (packed_row){.size = (uint32_t)size};
    held_record *held = (held_record *)row->body;
    *held = (held_record){SORTABLE_VALUE,
                          bundle_of(k),
                          __builtin_bswap64(sortable_int(r->time)),
                          __builtin_bswap64(sortable_int(r->order.position.major)),
                          __builtin_bswap64(r->order.position.minor),
                          __builtin_bswap32(sequence),
                          (uint16_t)input,
                          key_is_long(k) ? key_located_at((key){long_key.size, 0}, 0) : k};
    if (frozen_at) memcpy(memset(held->bytes, 0, frozen_at), long_key.data, long_key.size);
    if (l->points_elsewhere)
        record_freeze(l, r->bytes, held->bytes + frozen_at);
    else
        record_copy(l, held->bytes + frozen_at, r->bytes);
    return row;
}

void keyed_records_hold(const keyed_op *self, heap *h, ref sorter,
                        const keyed_record *const *records, size_t count, arena *scratch)
{
    sort_item *items = ARENA_ARRAY(scratch, sort_item, count);
    uint32_t sequence = 0;
    for (size_t i = 0; i < count; i++) {
        keyed_record_prefetch(self, records[MIN(i + PREFETCHED_AHEAD, count - 1)]);
        /* Those that stem from one record stay in order. */
        bool ties =
            i && !position_compare(records[i - 1]->order.position, records[i]->order.position);
        sequence = ties ? sequence + 1 : 0;
        items[i].row = pack(self, records[i], sequence, scratch);
    }
    sorter_add(h, sorter, items, count, scratch);
}

static const keyed_record *unpack(const keyed_op *self, const packed_row *row, arena *a)
{
    const held_record *held = (const held_record *)row->body;
    const layout *l = self->op.node->callback->inputs[held->input].layout;
    key k = held->key;
    const char *frozen = held->bytes;
    if (key_is_long(k)) {
        frozen += round_up(k.low, WORD_BYTES);
        k = key_of_bytes(a, (str){held->bytes, k.low});
    }
    keyed_record *r = arena_alloc(a, self->op.exchange->record_bytes);
    memset((char *)r + self->op.exchange->record_bytes - WORD_BYTES, 0, WORD_BYTES);
    r->order = (ordered_record){k, {START_OF_TIME, __builtin_bswap64(held->minor)}};
    r->watermark = START_OF_TIME;
    r->time = int_of_sortable(__builtin_bswap64(held->time));
    if (l->points_elsewhere)
        frozen = record_thaw(l, (str){frozen, (size_t)((const char *)row + row->size - frozen)}, a);
    record_copy(l, r->bytes, frozen);
    set_input(&self->op, r, held->input);
    return r;
}

uint32_t keyed_records_take(const keyed_op *self, heap *h, ref sorter, arena *a,
                            const keyed_record **records, bool *ends_bundle)
{
    const int64_t last_of_bundle =
        int_of_sortable(sortable_int(sorter_due(h, sorter)) | UINT64_MAX >> CHAR_BIT);
    const packed_row *rows[HANDFUL];
    uint32_t count = sorter_take_due(h, sorter, last_of_bundle, a, rows, HANDFUL);
    for (uint32_t i = 0; i < count; i++) records[i] = unpack(self, rows[i], a);
    *ends_bundle = sorter_due(h, sorter) > last_of_bundle;
    return count;
}
