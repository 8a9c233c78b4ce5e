/* The streaming join with no bound in time. It holds both sides, and each change to one meets the
 * rows of the other.
 *
 * The changes that a group is given are netted, and applied in the order: left and right
 * retractions, left and right additions. Whether a row comes out by itself is settled once, after
 * all four, so an update of its partner does not make a padded row flicker.
 *
 * A row that has outlived the TTL is forgotten without a word, as in Flink: no row meets it, and a
 * sweep of its heap every half TTL frees it. */
#include "operators/join/fold.h"
#include "operators/join/pairs.h"

typedef struct unsettled_row {
    ref row;
    position position;
} unsettled_row;

/* One `receive`. */
typedef struct visit {
    pairing pairing; /* first, as `notice` is given it */
    heap *heap;
    /* In the arena of `notes`, by side. */
    unsettled_row *unsettled[SIDE_COUNT];
    size_t unsettled_counts[SIDE_COUNT];
    arena *notes;
} visit;

typedef struct notebook {
    arena arena; /* the worker's own is rewound after each batch of pairs */
    char own_cache_line[CACHE_LINE_BYTES];
} notebook;

typedef struct regular {
    joiner joiner;
    notebook *notebooks; /* by worker */
} regular;

static bool side_updates(const joiner *j, int side)
{
    return j->op.node->inputs[side]->updating;
}

static weir_status push(op *self, int side, worker *w, const batch *rows, weir_error *err)
{
    joiner *j = (joiner *)self;
    keyed_rows keyed;
    TRY(joiner_key_rows(j, side, w, rows, rows->selected, &keyed, err));
    join_row *records[BATCH_MAX_ROWS];
    joiner_post(j, side, w, rows, keyed.matchable, keyed.keys, records);
    if (side_updates(j, side)) join_rows_hash(records, keyed.matchable.count);
    return joiner_pass_unmatched(j, side, w, rows, keyed.unmatchable, err);
}

/* ---- Rows that come out by themselves ---- */

static position position_of(const joiner *j, const join_row *row)
{
    return j->op.node->updating ? (position){0, key_hash(row->key)} : row->position;
}

static void unsettle(visit *v, int side, ref row, position at)
{
    held_row *held = HEAP_WRITE(v->heap, held_row, row);
    if (held->is_unsettled) return;
    held->is_unsettled = true;
    ARENA_PUSH(v->notes, v->unsettled[side], v->unsettled_counts[side], (unsettled_row){row, at});
}

static void count_matches(const visit *v, int side, ref row, int64_t change)
{
    const joiner *j = v->pairing.joiner;
    bool is_matched = change > 0;
    if (side_updates(j, !side) && !joiner_matches_by_key_alone(j)) {
        /* It can fall below zero only if what is taken back had expired. */
        int64_t *count = &HEAP_WRITE(v->heap, held_notes, held_notes_of(row))->match_count;
        *count = MAX(*count + change, 0);
        is_matched = *count > 0;
    }
    HEAP_WRITE(v->heap, held_row, row)->is_matched = is_matched;
}

/* A padded row is taken back before the pair that replaces it comes out. */
static weir_status notice_matches(const pairing *how, const pairs *found, weir_error *err)
{
    visit *v = (visit *)how;
    int side = !how->side;
    lone_rule rule = how->joiner->sides[side].lone;
    joined_rows replaced = joined_rows_lone(&how->worker->scratch, side, found->count);
    for (uint32_t i = 0; i < found->count; i++) {
        ref row = found->held[i];
        count_matches(v, side, row, row_kind_retracts(found->probes[i]->row->kind) ? -1 : 1);
        held_row *held = HEAP_WRITE(v->heap, held_row, row);
        if (held->is_shown == comes_out_alone(rule, held->is_matched)) continue;
        position at = pair_position(how->joiner, found->probes[i], row);
        if (held->is_shown && rule == LONE_UNMATCHED) {
            held->is_shown = false;
            joined_rows_add(&replaced, held_values(v->heap, row), at, ROW_DELETE);
        } else {
            unsettle(v, side, row, at);
        }
    }
    return joiner_emit(how->joiner, how->worker, &replaced, err);
}

/* Takes back, or else shows, those that are not as they should be. */
static weir_status settle(visit *v, int side, uint8_t kind, weir_error *err)
{
    if (!v->unsettled_counts[side]) return WEIR_OK;
    joiner *j = v->pairing.joiner;
    worker *w = v->pairing.worker;
    joined_rows lone = joined_rows_lone(&w->scratch, side, JOIN_CHUNK);
    for (size_t i = 0; i < v->unsettled_counts[side]; i++) {
        unsettled_row next = v->unsettled[side][i];
        held_row *held = HEAP_WRITE(v->heap, held_row, next.row);
        held->is_unsettled = false;
        bool is_wanted = comes_out_alone(j->sides[side].lone, held->is_matched);
        if (held->is_gone && kind == ROW_INSERT) {
            held_free(v->heap, &j->sides[side].holding, next.row);
        } else if (!held->is_gone && held->is_shown != is_wanted &&
                   is_wanted == (kind == ROW_INSERT)) {
            held->is_shown = is_wanted;
            joined_rows_add(&lone, held_values(v->heap, next.row), next.position, kind);
            if (lone.count == JOIN_CHUNK) TRY(joiner_emit(j, w, &lone, err));
        }
    }
    return joiner_emit(j, w, &lone, err);
}

/* ---- Changes ---- */

static bool has_live_rows(const visit *v, ref entry, const join_row *like)
{
    const joiner *j = v->pairing.joiner;
    join_row partner = {.side = !like->side, .arrival = like->arrival};
    const holding *how = &j->sides[like->side].holding;
    held_cursor cursor = held_begin(v->heap, how, entry, joiner_partner_times(j, &partner));
    return held_next(v->heap, how, &cursor);
}

static weir_status retract(visit *v, const join_row *const *rows, const ref *entries,
                           uint32_t count, weir_error *err)
{
    joiner *j = v->pairing.joiner;
    heap *h = v->heap;
    const int side = v->pairing.side;
    const join_side *own = &j->sides[side];
    joined_rows lone = joined_rows_lone(&v->pairing.worker->scratch, side, count);
    probe probes[JOIN_CHUNK];
    uint32_t probe_count = 0;
    for (uint32_t i = 0; i < count; i++) held_prefetch(h, &own->holding, entries[i]);
    for (uint32_t i = 0; i < count; i++) {
        ref row = held_take_equal(h, &own->holding, entries[i], rows[i]);
        /* The pairs of a row that has expired are still out there. */
        if (!row && !j->join->ttl_ms[side]) continue;
        if (row) {
            held_row *held = HEAP_WRITE(h, held_row, row);
            if (held->is_shown)
                joined_rows_add(&lone, join_row_values(rows[i]), position_of(j, rows[i]),
                                ROW_DELETE);
            held->is_gone = true;
            if (!held->is_unsettled) held_free(h, &own->holding, row);
        }
        if (own->lone != LONE_NEVER && !join_gives_pairs(j->join->kind)) continue;
        if (!joiner_matches_by_key_alone(j) || !has_live_rows(v, entries[i], rows[i]))
            probes[probe_count++] = (probe){rows[i], h, .entry = entries[i]};
    }
    TRY(joiner_emit(j, v->pairing.worker, &lone, err));
    TRY(pair_up(&v->pairing, probes, &probe_count, err));
    for (uint32_t i = 0; i < count; i++) {
        if (!held_is_empty(h, entries[i])) continue;
        /* An earlier row of this key may have removed the entry already. */
        ref entry = table_find(h, h->header.root, rows[i]->key);
        if (entry) table_remove(h, h->header.root, entry);
    }
    return WEIR_OK;
}

static weir_status add(visit *v, const join_row *const *rows, const ref *entries, uint32_t count,
                       weir_error *err)
{
    joiner *j = v->pairing.joiner;
    heap *h = v->heap;
    const int side = v->pairing.side;
    const lone_rule rule = j->sides[side].lone;
    const bool only_first_matters = joiner_matches_by_key_alone(j) && rule == LONE_NEVER;
    const bool may_leave = side_updates(j, side) || j->join->ttl_ms[side];
    probe probes[JOIN_CHUNK];
    ref added[JOIN_CHUNK] = {0};
    uint32_t probe_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        bool is_redundant = only_first_matters && has_live_rows(v, entries[i], rows[i]);
        if (is_redundant && !may_leave) continue;
        added[probe_count] = joiner_hold(j, h, entries[i], rows[i]);
        if (!is_redundant && (rule != LONE_NEVER || held_count(h, entries[i], !side)))
            probes[probe_count++] = (probe){rows[i], h, .entry = entries[i]};
    }
    TRY(pair_up(&v->pairing, probes, &probe_count, err));
    for (uint32_t i = 0; rule != LONE_NEVER && i < probe_count; i++) {
        count_matches(v, side, added[i], probes[i].match_count);
        if (comes_out_alone(rule, probes[i].match_count))
            unsettle(v, side, added[i], position_of(j, probes[i].row));
    }
    return WEIR_OK;
}

/* How many of the rows to take at once. */
static uint32_t fitting_count(const visit *v, const ref *entries, uint32_t count)
{
    if (!join_gives_pairs(v->pairing.joiner->join->kind)) return count;
    uint64_t candidates = 0;
    uint32_t fitting = 0;
    while (fitting < count && candidates < MOST_CANDIDATES_AT_ONCE)
        candidates += held_count(v->heap, entries[fitting++], !v->pairing.side);
    return fitting;
}

/* Rows of one side and one sign. */
static weir_status apply(visit *v, int side, const join_row *const *rows, size_t count,
                         weir_error *err)
{
    joiner *j = v->pairing.joiner;
    worker *w = v->pairing.worker;
    v->pairing.side = side;
    v->pairing.notice = j->sides[!side].lone == LONE_NEVER ? NULL : notice_matches;
    size_t done = 0;
    while (done < count && !w->has_yielded) {
        ref entries[JOIN_CHUNK];
        uint32_t size = (uint32_t)MIN(count - done, JOIN_CHUNK);
        joiner_upsert(v->heap, v->heap->header.root, rows + done, size, entries);
        size = fitting_count(v, entries, size);
        arena_mark mark = arena_save(&w->scratch);
        TRY((row_kind_retracts(rows[0]->kind) ? retract : add)(v, rows + done, entries, size, err));
        arena_rewind(&w->scratch, mark);
        done += size;
        w->has_yielded = worker_is_full(w);
    }
    exchange_put_back(j->op.exchange, (const void *const *)(rows + done), count - done);
    return WEIR_OK;
}

static void schedule_sweep(const joiner *j, heap *h, int64_t now_ms)
{
    h->header.due = INT64_MAX;
    for (int side = LEFT; side < SIDE_COUNT && table_count(h, h->header.root); side++)
        if (j->join->ttl_ms[side])
            h->header.due = MIN(h->header.due, now_ms + j->join->ttl_ms[side] / 2);
}

static weir_status receive(op *self, worker *w, heap *h, const char *const *records, size_t count,
                           weir_error *err)
{
    joiner *j = (joiner *)self;
    visit v = {{j, w, .probes_last = true}, h, .notes = &((regular *)j)->notebooks[w->index].arena};
    HEAP_WRITE(h, table, heap_root(h, sizeof(table)))->holds_keys = true;
    const join_row **runs[SIDE_COUNT];
    size_t counts[SIDE_COUNT], retracted[SIDE_COUNT] = {0};
    joiner_split_sides(&w->scratch, records, count, runs, counts);
    for (int side = LEFT; side < SIDE_COUNT; side++) {
        if (side_updates(j, side))
            counts[side] = join_rows_fold(&w->scratch, runs[side], counts[side], &retracted[side]);
        TRY(apply(&v, side, runs[side], retracted[side], err));
    }
    for (int side = LEFT; side < SIDE_COUNT; side++)
        TRY(apply(&v, side, runs[side] + retracted[side], counts[side] - retracted[side], err));
    for (int side = LEFT; side < SIDE_COUNT; side++) {
        TRY(settle(&v, side, ROW_DELETE, err));
        TRY(settle(&v, side, ROW_INSERT, err));
    }
    arena_reset(v.notes);
    if (h->header.due == INT64_MAX) schedule_sweep(j, h, w->ev->now_ms);
    return WEIR_OK;
}

static weir_status sweep(op *self, worker *w, heap *h, int64_t watermark, weir_error *err)
{
    (void)err;
    if (watermark == END_OF_TIME) return WEIR_OK;
    const joiner *j = (const joiner *)self;
    ref entry;
    for (table_cursor cursor = table_begin(h, h->header.root); table_next(h, &cursor, &entry, 1);) {
        for (int side = LEFT; side < SIDE_COUNT; side++)
            if (j->join->ttl_ms[side])
                held_drop(h, &j->sides[side].holding, entry,
                          w->ev->now_ms - j->join->ttl_ms[side] + 1);
        if (held_is_empty(h, entry)) table_remove(h, h->header.root, entry);
    }
    schedule_sweep(j, h, w->ev->now_ms);
    return WEIR_OK;
}

op *regular_join_new(const op_env *env, const plan_node *node)
{
    static const op_methods METHODS = {"the join", .receive = receive, .fire = sweep,
                                       .push_input = push};
    regular *self = op_alloc(env, node, &METHODS, sizeof *self);
    joiner *j = &self->joiner;
    joiner_init(j, env);
    j->op.follows_clock = j->op.keeps_state_at_end = true;
    j->op.fires_in_rounds = false;
    for (int side = LEFT; side < SIDE_COUNT; side++) {
        join_side *own = &j->sides[side];
        if (side_updates(j, side)) own->holding.form = LIST_BY_HASH;
        own->holding.is_for_good = !side_updates(j, side) && !j->join->ttl_ms[side];
        own->holding.has_notes =
            j->join->ttl_ms[side] || (own->lone != LONE_NEVER && side_updates(j, !side));
    }
    self->notebooks = ARENA_NEW(env->arena, notebook, env->worker_count);
    for (int i = 0; i < env->worker_count; i++) arena_adopt(env->arena, &self->notebooks[i].arena);
    return &j->op;
}
