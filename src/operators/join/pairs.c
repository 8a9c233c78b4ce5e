/* Gathers candidate pairs, tests them and emits them. */
#include "operators/join/pairs.h"

/* How many candidates a row that needs only one match tries at first. */
#define FIRST_TRIES 8

/* How far the probes have got. */
typedef struct walk {
    probe *next, *end;
    probe *current; /* whose candidates the cursor is on, or NULL */
    held_cursor cursor;
    uint32_t tries;
    bool one_is_enough; /* for a probe */
    bool skips_matched; /* a held row that has a match needs no other */
} walk;

static walk start_walk(const pairing *how, probe *probes, uint32_t count)
{
    const joiner *j = how->joiner;
    const plan_node *node = j->op.node;
    walk s = {.next = probes, .end = probes + count};
    if (join_gives_pairs(j->join->kind)) return s;
    if (j->sides[how->side].lone != LONE_NEVER) {
        s.one_is_enough = !j->rest || !node->inputs[!how->side]->updating;
    } else {
        s.skips_matched = !node->inputs[how->side]->updating;
    }
    return s;
}

static void gather(const pairing *how, walk *s, pairs *out)
{
    const joiner *j = how->joiner;
    const holding other = j->sides[!how->side].holding;
    const bool is_timed = other.form == LIST_BY_TIME || other.has_notes;
    const size_t most_bytes = large_batch_bytes(how->worker);
    size_t bytes = 0;
    uint32_t count = 0;
    held_cursor cursor = s->cursor;
    probe *p = s->current;
    if (p && s->one_is_enough && p->match_count) p = NULL;
    while (count < BATCH_MAX_ROWS && bytes <= most_bytes) {
        if (!p) {
            if (s->next == s->end) break;
            p = s->next++;
            if (!held_count(p->heap, p->entry, other.side)) {
                p = NULL;
                continue;
            }
            cursor = held_begin(p->heap, &other, p->entry,
                                is_timed ? joiner_partner_times(j, p->row) : ALL_TIME);
            s->tries = 0;
        }
        ref held = held_next(p->heap, &other, &cursor);
        if (!held) {
            p = NULL;
            continue;
        }
        const held_row *row = HEAP_READ(p->heap, held_row, held);
        if (s->skips_matched && row->is_matched) {
            /* Or every probe of a busy key would have to pass over it. */
            if (other.form == LIST_CHAIN && other.is_for_good)
                held_unlink(p->heap, &other, p->entry, &cursor);
            continue;
        }
        held_prefetch_values(p->heap, held, row->words);
        bytes += (size_t)row->words * WORD_BYTES + p->row->size;
        out->probes[count] = p;
        out->held[count++] = held;
        if (s->one_is_enough && !j->rest) p = NULL;
        /* Tests what it has at 8 tries, at 16 and so on. */
        if (s->one_is_enough && ++s->tries >= FIRST_TRIES && !(s->tries & (s->tries - 1))) break;
    }
    s->current = p;
    s->cursor = cursor;
    out->count = count;
}

position pair_position(const joiner *j, const probe *p, ref held)
{
    /* The changes of one key must stay in the order in which they are made. */
    if (j->op.node->updating) return (position){0, key_hash(p->row->key)};
    position own = p->row->position;
    int64_t other = HEAP_READ(p->heap, held_row, held)->order;
    /* In batch mode the right row leads, as it does when it probes. */
    if (!j->op.streaming && p->row->side == LEFT) return (position){other, (uint64_t)own.major};
    if (!joiner_emits_on_arrival(j)) return (position){own.major, own.minor + (uint64_t)other};
    return (position){MAX(own.major, other), own.minor + (uint64_t)MIN(own.major, other)};
}

static joined_rows describe(const pairing *how, const pairs *found)
{
    arena *a = &how->worker->scratch;
    const joiner *j = how->joiner;
    str *own = ARENA_ARRAY(a, str, found->count), *other = ARENA_ARRAY(a, str, found->count);
    joined_rows rows = {found->count, .positions = ARENA_ARRAY(a, position, found->count),
                        .kinds = ARENA_ARRAY(a, uint8_t, found->count)};
    rows.values[how->side] = own;
    rows.values[!how->side] = other;
    rows.is_lasting[how->side] = how->probes_last;
    rows.is_lasting[!how->side] = how->held_rows_last;
    /* A padded row may come between the two halves of an update, which is then none. */
    bool keeps_updates = j->join->kind == JOIN_INNER;
    for (uint32_t i = 0; i < found->count; i++) {
        const probe *p = found->probes[i];
        own[i] = join_row_values(p->row);
        other[i] = held_values(p->heap, found->held[i]);
        rows.positions[i] = pair_position(j, p, found->held[i]);
        uint8_t kind = p->row->kind;
        rows.kinds[i] = keeps_updates ? kind : row_kind_retracts(kind) ? ROW_DELETE : ROW_INSERT;
    }
    return rows;
}

static weir_status apply_rest(const pairing *how, pairs *found, joined_rows *rows, weir_error *err)
{
    const joiner *j = how->joiner;
    worker *w = how->worker;
    batch tested = {column_new_parts(&w->scratch, j->rest_row, found->count),
                    j->rest_row->field_count, found->count, selection_all(found->count),
                    .lineage = &(lineage){.positions = rows->positions}};
    for (int i = 0; i < tested.column_count; i++) {
        packed_column from = j->rest_columns[i];
        column *c = &tested.columns[i];
        unpack_column(&j->sides[from.side].packing, from.index, rows->values[from.side],
                      tested.size, &w->scratch, c);
        column_shed_nulls(c, tested.size);
    }
    selection kept = expr_select(w->ev, j->rest, &tested, tested.selected);
    const plan_node *node = j->op.node;
    bool is_changelog = node->inputs[LEFT]->updating || node->inputs[RIGHT]->updating;
    TRY(worker_set_aside_or_fail(w, &tested, j->rest_row, is_changelog, &kept, err));

    for (uint32_t i = 0; kept.count < found->count && i < kept.count; i++) {
        uint32_t from = kept.rows[i];
        found->probes[i] = found->probes[from];
        found->held[i] = found->held[from];
        rows->values[LEFT][i] = rows->values[LEFT][from];
        rows->values[RIGHT][i] = rows->values[RIGHT][from];
        rows->positions[i] = rows->positions[from];
        rows->kinds[i] = rows->kinds[from];
    }
    found->count = rows->count = kept.count;
    return WEIR_OK;
}

/* The held rows of a semi join come out at their first match. */
static weir_status mark_held(const pairing *how, const pairs *found, weir_error *err)
{
    const int side = !how->side;
    joined_rows lone = joined_rows_lone(&how->worker->scratch, side, found->count);
    for (uint32_t i = 0; i < found->count; i++) {
        heap *h = found->probes[i]->heap;
        if (HEAP_READ(h, held_row, found->held[i])->is_matched) continue;
        held_row *held = HEAP_WRITE(h, held_row, found->held[i]);
        held->is_matched = true;
        held->is_shown = how->joiner->sides[side].lone == LONE_MATCHED;
        if (held->is_shown)
            joined_rows_add(&lone, held_values(h, found->held[i]), (position){held->order, 0},
                            ROW_INSERT);
    }
    return joiner_emit(how->joiner, how->worker, &lone, err);
}

static weir_status deal_with(const pairing *how, pairs *found, weir_error *err)
{
    joiner *j = how->joiner;
    joined_rows rows = describe(how, found);
    if (j->rest) TRY(apply_rest(how, found, &rows, err));
    for (uint32_t i = 0; i < found->count; i++) found->probes[i]->match_count++;
    if (how->marks_held) TRY(mark_held(how, found, err));
    if (how->notice) TRY(how->notice(how, found, err));
    return join_gives_pairs(j->join->kind) ? joiner_emit(j, how->worker, &rows, err) : WEIR_OK;
}

weir_status pair_up(const pairing *how, probe *probes, uint32_t *count, weir_error *err)
{
    for (const probe *p = probes; p < probes + *count; p++)
        held_prefetch(p->heap, &how->joiner->sides[!how->side].holding, p->entry);
    worker *w = how->worker;
    walk s = start_walk(how, probes, *count);
    paused_probe *pause = how->pause;
    if (pause && pause->is_paused) {
        s.current = s.next++;
        s.current->match_count = pause->match_count;
        s.cursor = pause->cursor;
        pause->is_paused = false;
    }
    const size_t first_bytes = pause ? probes->heap->charged_bytes : 0;
    pairs found;
    while (s.current || s.next < s.end) {
        arena_mark mark = arena_save(&w->scratch);
        gather(how, &s, &found);
        if (found.count) TRY(deal_with(how, &found, err));
        arena_rewind(&w->scratch, mark);
        if (how->may_yield && worker_is_full(w)) s.end = s.next;
        if (!pause || !s.current) continue;
        yield_if_full(w, probes->heap, first_bytes);
        if (!w->has_yielded) continue;
        *pause = (paused_probe){true, s.cursor, s.current->match_count};
        s.end = s.current;
        break;
    }
    *count = (uint32_t)(s.end - probes);
    return WEIR_OK;
}

weir_status emit_lone_probes(const pairing *how, const probe *probes, uint32_t count,
                             weir_error *err)
{
    lone_rule rule = how->joiner->sides[how->side].lone;
    if (rule == LONE_NEVER) return WEIR_OK;
    joined_rows lone = joined_rows_lone(&how->worker->scratch, how->side, count);
    lone.is_lasting[how->side] = how->probes_last;
    for (const probe *p = probes; p < probes + count; p++)
        if (comes_out_alone(rule, p->match_count))
            joined_rows_add(&lone, join_row_values(p->row), p->row->position, ROW_INSERT);
    return joiner_emit(how->joiner, how->worker, &lone, err);
}
