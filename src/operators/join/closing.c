/* Goes through a closed slice key by key, and probes the right rows with the left ones. */
#include "operators/join/closing.h"

static void set_due(const joiner *j, heap *h)
{
    h->header.due = slices_next_due(h, h->header.root, &j->join->windows[LEFT]);
}

/* They go under keys that no row of the other side has. */
void closing_post_unmatched(joiner *j, int side, worker *w, const batch *rows, selection selected)
{
    if (j->sides[side].lone != LONE_UNMATCHED) return;
    key *keys = ARENA_ARRAY(&w->scratch, key, selected.count);
    for (uint32_t i = 0; i < selected.count; i++) {
        uint64_t spread = (uint64_t)batch_position(rows, selected.rows[i]).major % 4096;
        keys[i] = (key){1 + 2 * spread + (uint64_t)side, (uint64_t)KEY_TAG_NULL << KEY_TAG_SHIFT};
    }
    join_row *records[BATCH_MAX_ROWS];
    joiner_post(j, side, w, rows, selected, keys, records);
}

void closing_hold(const joiner *j, heap *h, const join_row *const *rows, uint32_t count)
{
    if (!count) return;
    key keys[JOIN_CHUNK];
    span spans[JOIN_CHUNK];
    ref entries[JOIN_CHUNK];
    for (uint32_t i = 0; i < count; i++) {
        keys[i] = rows[i]->key;
        spans[i] = (span){rows[i]->time, rows[i]->time};
        join_row_prefetch(rows[i]);
    }
    slices_upsert(h, h->header.root, sizeof(join_entry), j->op.streaming ? spans : NULL, keys,
                  count, entries);
    for (uint32_t i = 0; j->join->bounds.times[LEFT] && i < count; i++)
        held_prefetch(h, &j->sides[rows[i]->side].holding, entries[i]);
    for (uint32_t i = 0; i < count; i++) {
        int side = rows[i]->side;
        bool one_is_enough = joiner_matches_by_key_alone(j) && j->sides[side].lone == LONE_NEVER;
        if (!one_is_enough || !held_count(h, entries[i], side))
            joiner_hold(j, h, entries[i], rows[i]);
    }
    set_due(j, h);
}

/* ---- Emitting ---- */

/* Left rows of one or more keys, and the keys that have no left row after them. */
typedef struct stretch {
    join_row rows[JOIN_CHUNK];
    probe probes[JOIN_CHUNK];
    uint32_t count;
    ref finished[JOIN_CHUNK];
    uint32_t finished_count;
} stretch;

static position position_of(const joiner *j, const closing_progress *at, const held_row *held)
{
    /* pair_position adds the right row's order to `minor`. */
    return j->op.streaming ? (position){at->due, (uint64_t)held->order << 32}
                           : (position){held->order, 0};
}

static void take_stretch(const joiner *j, heap *h, closing_progress *at, stretch *out)
{
    const holding *left = &j->sides[LEFT].holding;
    uint64_t candidates = 0;
    out->count = out->finished_count = 0;
    while (MAX(out->count, out->finished_count) < JOIN_CHUNK &&
           candidates < MOST_CANDIDATES_AT_ONCE) {
        if (!at->entry) {
            if (!table_next(h, &at->keys, &at->entry, 1)) return;
            at->left = held_begin(h, left, at->entry, ALL_TIME);
        }
        uint32_t right_count = held_count(h, at->entry, RIGHT);
        ref row = right_count || j->sides[LEFT].lone ? held_next(h, left, &at->left) : 0;
        if (!row) {
            out->finished[out->finished_count++] = at->entry;
            at->entry = 0;
            continue;
        }
        const held_row *held = HEAP_READ(h, held_row, row);
        if (held->is_shown) continue;
        str values = held_values(h, row);
        join_row *own = &out->rows[out->count];
        *own = (join_row){.position = position_of(j, at, held),
                          .values = values.data,
                          .size = (uint32_t)values.size,
                          .time = at->left.time,
                          .arrival = at->left.time};
        out->probes[out->count++] = (probe){own, h, at->entry, held->is_matched};
        if (join_gives_pairs(j->join->kind)) candidates += right_count;
    }
}

static weir_status emit_lone_right_rows(joiner *j, worker *w, const heap *h,
                                        const closing_progress *at, const stretch *s,
                                        weir_error *err)
{
    const join_side *right = &j->sides[RIGHT];
    if (right->lone != LONE_UNMATCHED) return WEIR_OK;
    joined_rows lone = joined_rows_lone(&w->scratch, RIGHT, JOIN_CHUNK);
    for (const ref *entry = s->finished; entry < s->finished + s->finished_count; entry++) {
        held_cursor cursor = held_begin(h, &right->holding, *entry, ALL_TIME);
        for (ref row; (row = held_next(h, &right->holding, &cursor));) {
            const held_row *held = HEAP_READ(h, held_row, row);
            if (held->is_matched) continue;
            joined_rows_add(&lone, held_values(h, row), position_of(j, at, held), ROW_INSERT);
            if (lone.count == JOIN_CHUNK) TRY(joiner_emit(j, w, &lone, err));
        }
    }
    return joiner_emit(j, w, &lone, err);
}

/* Sets `at->slice` to 0 if it has reached the end. */
static weir_status emit_stretch(joiner *j, worker *w, heap *h, closing_progress *at,
                                weir_error *err)
{
    stretch *s = ARENA_ARRAY(&w->scratch, stretch, 1);
    take_stretch(j, h, at, s);
    pairing how = {j, w, LEFT, .marks_held = j->sides[RIGHT].lone != LONE_NEVER};
    TRY(pair_up(&how, s->probes, &s->count, err));
    TRY(emit_lone_probes(&how, s->probes, s->count, err));
    TRY(emit_lone_right_rows(j, w, h, at, s, err));

    /* At the end of time the whole heap goes. */
    bool frees = at->due < END_OF_TIME;
    for (uint32_t i = 0; frees && i < s->finished_count; i++)
        for (int side = LEFT; side < SIDE_COUNT; side++)
            held_drop(h, &j->sides[side].holding, s->finished[i], INT64_MAX);
    if (s->count || s->finished_count) return WEIR_OK;
    if (frees) slices_drop(h, h->header.root, at->slice);
    at->slice = 0;
    set_due(j, h);
    return WEIR_OK;
}

weir_status closing_fire(op *self, worker *w, heap *h, int64_t watermark, weir_error *err)
{
    const ref saved = FIELD_REF(h->header.root, closing_root, progress);
    closing_progress at = *HEAP_READ(h, closing_progress, saved);
    const size_t first_bytes = h->charged_bytes;
    while (h->header.due <= watermark && !w->has_yielded) {
        if (!at.slice) {
            ref closed = slices_take_next(h, h->header.root);
            at = (closing_progress){closed, .due = h->header.due, .keys = table_begin(h, closed)};
        }
        arena_mark mark = arena_save(&w->scratch);
        TRY(emit_stretch((joiner *)self, w, h, &at, err));
        arena_rewind(&w->scratch, mark);
        yield_if_full(w, h, first_bytes);
    }
    *HEAP_WRITE(h, closing_progress, saved) = at;
    return WEIR_OK;
}
