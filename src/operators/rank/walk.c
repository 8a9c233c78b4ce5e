/* Finds each row's frames and ranks. */
#include "operators/rank/walk.h"

#include "operators/aggregate/aggregator.h"

/* ROW_NUMBER alone needs no rows, and its whole state is their count. */
static bool only_counts(const over_layout *layout)
{
    return !layout->call_count && !layout->needs_peers;
}

size_t walk_state_bytes(const over_layout *layout)
{
    return only_counts(layout) ? sizeof(int64_t) : sizeof(walk_header) + layout->frames_bytes;
}

walk walk_open(visit *v, ref state)
{
    const walk_header *header = HEAP_READ(v->h, walk_header, state);
    framing rows = {&v->self->layout, v->h, &v->w->scratch, header->ring,
                    state + (ref)(sizeof *header / WORD_BYTES)};
    return (walk){rows, v, state, header->next, header->ranks, .outlook = MORE_MAY_TIE};
}

static void walk_save(const walk *k)
{
    *HEAP_WRITE(k->rows.h, walk_header, k->state) = (walk_header){k->rows.ring, k->next, k->ranks};
}

static void drop_rows(framing *f, int64_t until)
{
    for (; f->ring.first < until; f->ring.first++)
        packed_free(f->h, ring_get(f, f->ring.first).row);
}

void walk_end(walk *k)
{
    framing *f = &k->rows;
    for (const framed_call *c = f->layout->calls; c < f->layout->calls_end; c++)
        frame_release(f, c);
    drop_rows(f, f->ring.end);
    heap_free(f->h, f->ring.slots, f->ring.size * sizeof(ring_slot));
    size_t size = walk_state_bytes(f->layout);
    memset(heap_write(f->h, k->state, size), 0, size);
}

static void ring_set(heap *h, const row_ring *ring, int64_t index, ring_slot slot)
{
    *HEAP_WRITE(h, ring_slot, ring->slots + ((ref)index & (ring->size - 1))) = slot;
}

static void grow_ring(framing *f)
{
    row_ring grown = f->ring;
    grown.size = MAX(2 * grown.size, 2);
    grown.slots = heap_alloc(f->h, grown.size * sizeof(ring_slot));
    for (int64_t i = grown.first; i < grown.end; i++) ring_set(f->h, &grown, i, ring_get(f, i));
    heap_free(f->h, f->ring.slots, f->ring.size * sizeof(ring_slot));
    f->ring = grown;
}

void walk_append(walk *k, const packed_row *row)
{
    framing *f = &k->rows;
    row_ring *ring = &f->ring;
    bool ties = f->layout->needs_peers && ring->first < ring->end &&
                packed_are_peers(ring_row(f, ring->end - 1), row);
    if (ring->end - ring->first == ring->size) grow_ring(f);
    ring_set(f->h, ring, ring->end++, (ring_slot){packed_store(f->h, row), !ties});
}

/* ---- Frames ---- */

/* The row's measure, moved to the edge, as a number that rises with it. */
static int128 level_of(const framing *f, int64_t index, const frame_edge *edge)
{
    int128 level;
    memcpy(&level, over_operand(f->layout, ring_row(f, index), f->layout->measure_at),
           sizeof level);
    if (level >= NULL_MEASURE - 1 || level <= 1 - NULL_MEASURE) return level;
    if (f->layout->plan->measure->type->storage == STORAGE_FLOAT) {
        double moved = (value){.as_int = (int64_t)level}.as_float + edge->float_distance;
        return sortable_word(STORAGE_FLOAT, (value){.as_float = moved});
    }
    if (!__builtin_add_overflow(level, edge->distance, &level)) return level;
    return edge->distance > 0 ? NULL_MEASURE - 2 : 2 - NULL_MEASURE;
}

static const frame_edge NO_DISTANCE = {0};

static int64_t end_of_peers(const walk *k, int64_t known)
{
    int64_t end = MAX(known, k->next + 1);
    while (end < k->rows.ring.end && !ring_get(&k->rows, end).starts_peers) end++;
    return end;
}

/* Moves the frame's `reach` toward the end of the next row's frame, and says if it is there. */
static bool find_end(const walk *k, const framed_call *c)
{
    const framing *f = &k->rows;
    const frame_edge *edge = &c->call->end;
    const int64_t end = f->ring.end;
    int64_t *reach = &HEAP_WRITE(f->h, frame, frame_of(f, c))->reach;
    switch (edge->kind) {
    case EDGE_UNBOUNDED:
        *reach = end;
        /* Now, while the rows are at hand, and not once they have been evicted. */
        if (c->method != FRAME_UNUSED)
            frame_move(f, c, HEAP_READ(f->h, frame, frame_of(f, c))->low, end);
        return k->outlook == NO_MORE;
    case EDGE_ROWS:
        *reach = (int64_t)MAX(MIN(k->next + edge->distance + 1, end), 0);
        return k->next + edge->distance < end || k->outlook == NO_MORE;
    case EDGE_PEERS:
        *reach = end_of_peers(k, *reach);
        return *reach < end || k->outlook != MORE_MAY_TIE;
    case EDGE_RANGE: break;
    }
    int128 limit = level_of(f, k->next, edge);
    while (*reach < end && level_of(f, *reach, &NO_DISTANCE) <= limit) ++*reach;
    return *reach < end || k->outlook == NO_MORE ||
           (k->outlook == MORE_ARE_LATER && limit <= k->time);
}

bool walk_is_ready(walk *k)
{
    if (k->next == k->rows.ring.end) return false;
    bool is_ready = true;
    for (const framed_call *c = k->rows.layout->calls; c < k->rows.layout->calls_end; c++)
        is_ready &= find_end(k, c);
    return is_ready;
}

/* Those of the next row. */
static walk_ranks next_ranks(const walk *k)
{
    if (!ring_get(&k->rows, k->next).starts_peers) return k->ranks;
    return (walk_ranks){k->next, k->ranks.dense_rank + 1};
}

static int64_t find_start(const walk *k, const frame_edge *edge, frame own)
{
    switch (edge->kind) {
    case EDGE_UNBOUNDED: return 0;
    case EDGE_ROWS: return (int64_t)MAX(MIN(k->next + edge->distance, own.reach), 0);
    case EDGE_PEERS: return MIN(next_ranks(k).peers_start, own.reach);
    case EDGE_RANGE: break;
    }
    int128 limit = level_of(&k->rows, k->next, edge);
    while (own.low < own.reach && level_of(&k->rows, own.low, &NO_DISTANCE) < limit) own.low++;
    return own.low;
}

/* ---- Results ---- */

static int64_t number_of(const walk *k, over_function function)
{
    if (function == OVER_ROW_NUMBER) return k->next + 1;
    return function == OVER_RANK ? next_ranks(k).peers_start + 1 : next_ranks(k).dense_rank;
}

/* The first tiles take one row more than the others. */
static int64_t tile_of(int64_t index, int64_t count, int64_t tile_count)
{
    int64_t size = count / tile_count, larger = count % tile_count;
    return 1 + (index < larger * (size + 1) ? index / (size + 1) : (index - larger) / size);
}

static value rank_of(const walk *k, const framed_call *c)
{
    const int64_t count = k->rows.ring.end;
    switch (c->call->function) {
    case OVER_PERCENT_RANK:
        return (value){.as_float = (double)next_ranks(k).peers_start / (double)MAX(count - 1, 1)};
    case OVER_CUME_DIST: {
        frame *peers = HEAP_WRITE(k->rows.h, frame, frame_of(&k->rows, c));
        peers->high = end_of_peers(k, peers->high);
        return (value){.as_float = (double)peers->high / (double)count};
    }
    case OVER_NTILE: return (value){.as_int = tile_of(k->next, count, c->call->number)};
    default: return (value){.as_int = number_of(k, c->call->function)};
    }
}

static weir_status fail_on_result(const walk *k, const framed_call *c, weir_error *err)
{
    const op *base = &k->v->self->op;
    const rank_node *plan = k->rows.layout->plan;
    const type *input = op_input_type(base);
    arena *a = k->rows.scratch;
    str values = ranking_values(k->v->self, ring_row(&k->rows, k->next));
    field *fields = ARENA_ARRAY(a, field, plan->partition_count);
    column *keys = ARENA_ARRAY(a, column, plan->partition_count);
    for (int i = 0; i < plan->partition_count; i++) {
        fields[i] = input->fields[plan->partition[i]];
        keys[i] = column_new_nullable(a, fields[i].type, 1);
        unpack_column(&k->v->self->packing, plan->partition[i], &values, 1, a, &keys[i]);
    }
    return aggregate_fail(&c->call->aggregate, base->node->at, fields, keys, plan->partition_count,
                          a, err);
}

weir_status walk_results(walk *k, const column *out, uint32_t row, arena *a, weir_error *err)
{
    const framing *f = &k->rows;
    for (const framed_call *c = f->layout->calls; c < f->layout->calls_end; c++) {
        const column *whole = &out[c - f->layout->calls];
        const column *result =
            &(column){whole->type, .values = (char *)whole->values + row * type_width(whole->type),
                      whole->nulls + row};
        if (c->method == FRAME_UNUSED) {
            column_set(result, 0, rank_of(k, c));
            continue;
        }
        frame own = *HEAP_READ(f->h, frame, frame_of(f, c));
        frame_move(f, c, find_start(k, &c->call->start, own), own.reach);
        if (!frame_result(f, c, k->next, result, a)) return fail_on_result(k, c, err);
    }
    return WEIR_OK;
}

int64_t walk_pass(walk *k)
{
    framing *f = &k->rows;
    k->ranks = next_ranks(k);
    int64_t needed = k->next++, held = MIN(k->next, f->ring.end - f->layout->needs_peers);
    for (const framed_call *c = f->layout->calls; c < f->layout->calls_end; c++) {
        const frame *own = HEAP_READ(f->h, frame, frame_of(f, c));
        int64_t first = c->method == FRAME_GROWS ? own->high : own->low;
        if (c->method == FRAME_UNUSED) continue;
        needed = MIN(needed, first);
        held = MIN(held, first);
    }
    drop_rows(f, held);
    return needed;
}

/* ---- Feeding ---- */

/* In stages, as each thing says where the next is: a state, its ring, and its end rows. */
void walk_prefetch(const visit *v, const ref *states, uint32_t count)
{
    const uint32_t stage_rows = 3, oldest_rows = 4;
    const over_layout *layout = &v->self->layout;
    const heap *h = v->h;
    if (only_counts(layout) || count <= 3 * stage_rows || states[stage_rows] == states[0]) return;
    heap_prefetch_bytes(h, states[3 * stage_rows], walk_state_bytes(layout));
    const row_ring *ring = &HEAP_READ(h, walk_header, states[2 * stage_rows])->ring;
    heap_prefetch(h, ring->slots + ((ref)ring->first & (ring->size - 1)));
    heap_prefetch(h, ring->slots + ((ref)ring->end & (ring->size - 1)));
    framing f = {.h = v->h, .ring = HEAP_READ(h, walk_header, states[stage_rows])->ring};
    for (int64_t i = f.ring.first; i < MIN(f.ring.first + oldest_rows, f.ring.end); i++)
        heap_prefetch_bytes(h, ring_get(&f, i).row, CACHE_LINE_BYTES + layout->operand_bytes);
    if (layout->needs_peers && f.ring.first < f.ring.end)
        heap_prefetch_bytes(h, ring_get(&f, f.ring.end - 1).row, CACHE_LINE_BYTES);
}

static weir_status emit(visit *v, const packed_row *row, int64_t number, emitted *out,
                        weir_error *err)
{
    if (v->self->kind->sorts) v->at = ranking_position(v, row, v->at.major, number);
    return ranking_emit(v, ranking_values(v->self, row), ROW_INSERT, number, out, err);
}

static weir_status count_row(visit *v, ref state, const packed_row *row, outlook known,
                             weir_error *err)
{
    int64_t *count = HEAP_WRITE(v->h, int64_t, state), number = *count + (row != NULL);
    *count = known == NO_MORE ? 0 : number;
    emitted out;
    return row && ranking_shows(v->self, number) ? emit(v, row, number, &out, err) : WEIR_OK;
}

weir_status walk_feed(visit *v, ref state, const packed_row *row, outlook known, int64_t time,
                      weir_error *err)
{
    const ranking *self = v->self;
    if (only_counts(&self->layout)) return count_row(v, state, row, known, err);
    walk k = walk_open(v, state);
    k.outlook = known;
    k.time = time;
    if (row) walk_append(&k, row);
    for (; walk_is_ready(&k); walk_pass(&k)) {
        if (v->may_yield && visit_yields(v)) break;
        v->read_bytes += ring_row(&k.rows, k.next)->size;
        int64_t number = number_of(&k, self->plan->numbering);
        if (!ranking_shows(self, number)) continue;
        arena_mark mark = arena_save(k.rows.scratch);
        emitted out;
        TRY(emit(v, ring_row(&k.rows, k.next), number, &out, err));
        TRY(walk_results(&k, out.all->columns + self->packing.row->field_count, out.row,
                         out.all->arena, err));
        arena_rewind(k.rows.scratch, mark);
    }
    if (known == NO_MORE && !v->w->has_yielded)
        walk_end(&k);
    else
        walk_save(&k);
    return WEIR_OK;
}
