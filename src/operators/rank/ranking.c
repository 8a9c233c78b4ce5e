/* Picks the operator of a NODE_RANK, and packs its rows on the way in. */
#include "operators/rank/ranking.h"

#include "operators/window/assign.h"

/* With more, sorting all rows costs less than keeping the best. */
#define MOST_LEADERS ((int64_t)1 << 17)
/* With more, clearing a board for each partition, or searching it, would cost more than it could
 * save. */
#define MOST_LEADERS_OF_PARTITIONS 128

/* The bits of a position's minor part that are kept when it is folded into one word. */
#define KEPT_MINOR_BITS 20

op *rank_new(const op_env *env, const plan_node *node)
{
    const rank_node *rank = &node->rank;
    bool keeps_few =
        !rank->call_count && rank->numbering == OVER_ROW_NUMBER && rank->last <= MOST_LEADERS;
    if (!env->plan->streaming || rank->window.kind != WINDOW_NONE)
        return keeps_few ? leaders_new(env, node) : closing_new(env, node);
    if (!node->updating) return in_order_new(env, node);
    if (rank->call_count) return revising_new(env, node);
    return rank_keeps_latest(rank) && !node->inputs[0]->updating ? latest_new(env, node)
                                                                 : top_new(env, node);
}

ranking *ranking_new(const op_env *env, const plan_node *node, const ranking_kind *kind)
{
    ranking *self = op_alloc(env, node, &kind->methods, MAX(kind->size, sizeof *self));
    op_make_keyed(&self->op, env, kind->record_bytes ? kind->record_bytes : sizeof(rank_record),
                  kind->is_ordered || ranking_stamps_arrivals(node) ||
                      ranking_emits_versions(node));
    if (ranking_emits_versions(node)) outbox_pass_watermarks(&self->op, env);
    self->kind = kind;
    self->packing = packing_new(env->arena, node->inputs[0]->row);
    self->plan = &node->rank;
    self->op.follows_clock = node->rank.window.is_processing_time;
    if (env->plan->streaming && node->rank.window.kind == WINDOW_NONE)
        self->lifetime_ms = settings_ttl_ms(&env->plan->settings);
    bool is_sort = !node->rank.partition_count && !node->rank.call_count;
    over_layout_init(&self->layout, env->arena, self->plan, kind->sorts && !is_sort);
    self->senders = senders_new(env);
    self->leads_with_hash =
        kind->sorts && node->rank.partition_count &&
        (node->rank.partition_count > 1 ||
         node->inputs[0]->row->fields[*node->rank.partition].type->storage > STORAGE_FLOAT);
    return self;
}

void ranking_use_boards(ranking *self, const op_env *env)
{
    const rank_node *rank = self->plan;
    int64_t most = rank->partition_count || rank->numbering == OVER_DENSE_RANK
                       ? MOST_LEADERS_OF_PARTITIONS
                       : MOST_LEADERS;
    if ((rank->numbering == OVER_ROW_NUMBER || rank->peer_count > 0) && rank->last > 0 &&
        rank->last <= most && !self->lifetime_ms && !self->op.node->inputs[0]->updating)
        self->boards = boards_new(env->arena, env->worker_count, (size_t)rank->last);
}

/* ---- Packing ---- */

/* The window's end is left out, as the row's time holds it, and most keys are then short. */
static bool is_window_end(const rank_node *rank, int index)
{
    const expr *end = rank->window.kind == WINDOW_ATTACHED ? rank->window.time : NULL;
    return end && end->kind == EXPR_COLUMN && end->column == index;
}

key *ranking_keys(const ranking *self, worker *w, const batch *rows, selection selected)
{
    const rank_node *rank = self->plan;
    column *partition = ARENA_ARRAY(&w->scratch, column, rank->partition_count);
    int count = 0;
    for (const int *by = rank->partition; by < rank->partition + rank->partition_count; by++)
        if (!is_window_end(rank, *by)) partition[count++] = rows->columns[*by];
    key *keys = ARENA_ARRAY(&w->scratch, key, selected.count);
    keys_from_columns(&w->scratch, partition, count, selected, keys);
    return keys;
}

/* Leaves the header's room and all that the row is sorted by in the sender's bytes. */
static void pack_keys(const ranking *self, sender *own, const batch *rows, uint32_t row,
                      const int64_t *due, key partition, packed_row *header)
{
    const rank_node *rank = self->plan;
    buffer *out = &own->bytes;
    out->size = 0;
    buffer_extend(out, sizeof(packed_row));
    if (due)
        write_word(out, sortable_int(*due));
    else if (self->leads_with_hash)
        write_word(out, key_hash(partition));
    for (int i = 0; self->kind->sorts && i < rank->partition_count; i++)
        write_key(out, rows, row, (sort_key){.column = rank->partition[i]});
    header->group_end = header->peers_end = body_size(out);
    for (int i = 0; i < rank->order_count; i++) {
        write_key(out, rows, row, rank->order[i]);
        if (i < rank->peer_count) header->peers_end = body_size(out);
    }
    if (!self->op.node->inputs[0]->updating)
        write_position(own, batch_position(rows, row), rank->ties_to_later);
    else if (rank->ends_with_arrival)
        write_word(out, 0);
    else if (!body_size(out))
        buffer_append_char(out, SORTABLE_VALUE);
    header->values_at = body_size(out);
    header->retracts = rows->kinds && row_kind_retracts(rows->kinds[row]);
}

static packed_row *pack(ranking *self, worker *w, const batch *rows, uint32_t row, str values,
                        const int64_t *due, key partition, const over_arguments *arguments)
{
    sender *own = &self->senders[w->index];
    packed_row header = {0};
    pack_keys(self, own, rows, row, due, partition, &header);
    const size_t values_end = own->bytes.size + values.size;
    const bool has_calls = self->layout.call_count;
    size_t used = values_end + (has_calls ? over_arguments_size(&self->layout, arguments, row) : 0);
    size_t operands_at = round_up(MAX(used, sizeof header + LEAD_BYTES), WORD_BYTES);
    if (operands_at >= GIB) memory_exhausted();
    header.size = (uint32_t)(operands_at + self->layout.operand_bytes);

    char *bytes = arena_alloc(exchange_arena(self->op.exchange, w), header.size);
    memset(bytes + operands_at - 2 * WORD_BYTES, 0, 2 * WORD_BYTES);
    memcpy(mempcpy(bytes, own->bytes.data, own->bytes.size), values.data, values.size);
    packed_row *packed = memcpy(bytes, &header, sizeof header);
    if (has_calls) {
        memset(bytes + operands_at, 0, self->layout.operand_bytes);
        over_pack_arguments(&self->layout, arguments, row, packed, values_end - sizeof header);
    }
    w->pending_bytes += header.size;
    return packed;
}

/* Narrows the selection and the keys to the rows that may win, and gives their former places. */
static const uint32_t *keep_leaders(const ranking *self, worker *w, const batch *rows,
                                    selection *selected, key *keys, const int64_t *ends)
{
    const rank_node *rank = self->plan;
    boards *own = self->boards[w->index];
    uint64_t scores[BATCH_MAX_ROWS];
    if (rank->order_count)
        board_scores(rank->order[0], &rows->columns[rank->order[0].column], *selected, scores);
    for (uint32_t i = 0; !rank->order_count && i < selected->count; i++)
        scores[i] = sortable_int(batch_position(rows, selected->rows[i]).major) ^
                    (rank->ties_to_later ? 0 : UINT64_MAX);
    uint32_t *kept = ARENA_ARRAY(&w->scratch, uint32_t, selected->count), count = 0;
    uint32_t *places = ARENA_ARRAY(&w->scratch, uint32_t, selected->count);
    for (uint32_t i = 0; i < selected->count; i++) {
        int64_t end = ends ? ends[i] : END_OF_TIME;
        if (!key_is_long(keys[i])) {
            uint64_t *board = boards_find(own, keys[i], end, key_hash(keys[i]));
            /* Equal scores take one place in a dense rank. */
            bool ties = rank->numbering == OVER_DENSE_RANK && board_holds(own, board, scores[i]);
            if (!ties && !board_offer(own, board, scores[i])) continue;
        }
        keys[count] = keys[i];
        places[count] = i;
        kept[count++] = selected->rows[i];
    }
    *selected = (selection){kept, count};
    return places;
}

/* One word that keeps the order of rows which leave at one time. */
static uint64_t fold_position(position at, int64_t time)
{
    if (at.major == time) return at.minor;
    return (uint64_t)at.major << KEPT_MINOR_BITS | at.minor % (1 << KEPT_MINOR_BITS);
}

weir_status ranking_post(ranking *self, worker *w, const batch *rows, selection selected,
                         const int64_t *times, const int64_t *dues, weir_error *err)
{
    over_arguments arguments = over_evaluate(&self->layout, w, rows, selected);
    const uint32_t *places = selection_all(selected.count).rows;
    if (UNLIKELY(w->ev->failure_count)) {
        selection all = selected;
        TRY(op_set_aside_failures(&self->op, w, rows, &selected, err));
        uint32_t *kept = ARENA_ARRAY(&w->scratch, uint32_t, selected.count);
        for (uint32_t i = 0, count = 0; count < selected.count; i++)
            if (all.rows[i] == selected.rows[count]) kept[count++] = i;
        places = kept;
    }
    key *keys = ranking_keys(self, w, rows, selected);
    /* Only a node without calls has boards, so no row has failed. */
    if (self->boards) places = keep_leaders(self, w, rows, &selected, keys, times);

    char *posted[BATCH_MAX_ROWS];
    packed_row *by_row[BATCH_MAX_ROWS];
    str *values = ARENA_ARRAY(&w->scratch, str, selected.count);
    pack_rows(&self->packing, rows->columns, selected, &w->scratch, &w->scratch, values);
    exchange_post(self->op.exchange, w, keys, selected.count, posted);
    for (uint32_t i = 0; i < selected.count; i++) {
        uint32_t row = selected.rows[i];
        const int64_t *due = dues ? &dues[places[i]] : NULL;
        rank_record *record = (void *)posted[i];
        record->position = batch_position(rows, row);
        record->time = times ? times[places[i]] : batch_watermark(rows, row);
        record->row = by_row[row] = pack(self, w, rows, row, values[i], due, keys[i], &arguments);
        if (self->layout.keeps_origin)
            *(uint64_t *)over_operand(&self->layout, by_row[row], self->layout.origin_at) =
                fold_position(record->position, due ? *due : END_OF_TIME);
    }
    if (self->layout.call_count) over_pack_flat(&self->layout, &arguments, w, selected, by_row);
    return WEIR_OK;
}

weir_status ranking_push(op *base, worker *w, const batch *rows, weir_error *err)
{
    return ranking_post((ranking *)base, w, rows, rows->selected, NULL, NULL, err);
}

position ranking_position(const visit *v, const packed_row *row, int64_t time, int64_t number)
{
    const over_layout *layout = &v->self->layout;
    if (!layout->keeps_origin) return (position){time, (uint64_t)number};
    return (position){time, *(const uint64_t *)over_operand(layout, row, layout->origin_at)};
}
