/* A result becomes a score that is higher the better it ranks. A board is a binary heap of the best
 * scores, so its first is the bar to clear. Forgetting a board only lets more groups through. */
#include "operators/aggregate/leaders.h"

#include "data/sortable.h"

#define MAX_BOARDS 1024
#define MAX_SCORES_PER_WORKER 65536

typedef struct board {
    int64_t end;
    uint64_t *scores; /* all 0 at first, which any score equals or beats */
} board;

struct leaders {
    const aggregator *aggregator;
    size_t board_size;
    int boards_per_worker;
    board *boards;
};

leaders *leaders_new(const op_env *env, const aggregator *g)
{
    leaders *l = ARENA_NEW(env->arena, leaders, 1);
    l->aggregator = g;
    l->board_size = (size_t)g->node->aggregate.leader_count;
    l->boards_per_worker = (int)MAX(1, MIN(MAX_BOARDS, MAX_SCORES_PER_WORKER / l->board_size));
    l->boards = ARENA_NEW(env->arena, board, l->boards_per_worker * env->worker_count);
    for (int i = 0; i < l->boards_per_worker * env->worker_count; i++)
        l->boards[i].scores = ARENA_NEW(env->arena, uint64_t, l->board_size);
    return l;
}

static uint64_t *scores_for(leaders *l, const worker *w, int64_t end)
{
    int64_t slide = MAX(l->aggregator->node->aggregate.window.slide_ms, 1);
    board *b = &l->boards[w->index * l->boards_per_worker +
                          floor_mod(floor_div(end, slide), l->boards_per_worker)];
    if (b->end != end) memset(b->scores, 0, l->board_size * sizeof *b->scores);
    b->end = end;
    return b->scores;
}

static void replace_lowest(uint64_t *scores, size_t size, uint64_t score)
{
    size_t at = 0;
    for (size_t child = 1; child < size; at = child, child = 2 * at + 1) {
        child += child + 1 < size && scores[child + 1] < scores[child];
        if (scores[child] >= score) break;
        scores[at] = scores[child];
    }
    scores[at] = score;
}

static void score_all(sort_key order, const column *results, uint32_t count, uint64_t *scores)
{
    uint64_t flip = order.descending ? 0 : UINT64_MAX;
    if (results->type->storage == STORAGE_INT) {
        for (uint32_t i = 0; i < count; i++) scores[i] = sortable_int(results->ints[i]) ^ flip;
    } else {
        for (uint32_t i = 0; i < count; i++)
            scores[i] = sortable_word(results->type->storage, column_get(results, i)) ^ flip;
    }
    if (!memchr(results->nulls, true, count)) return;
    for (uint32_t i = 0; i < count; i++)
        if (results->nulls[i]) scores[i] = order.nulls_first ? UINT64_MAX : 0;
}

weir_status leaders_keep(leaders *l, worker *w, const heap *h, int64_t end, ref *entries,
                         uint32_t *count, weir_error *err)
{
    const plan_node *node = l->aggregator->node;
    sort_key order = node->aggregate.leader_order;
    arena_mark mark = arena_save(&w->scratch);
    column results = column_new_nullable(&w->scratch, node->row->fields[order.column].type, *count);
    TRY(aggregator_result(l->aggregator, order.column - node->aggregate.key_count, h, entries,
                          entries, *count, &results, &w->scratch, err));
    uint64_t scores[AGGREGATE_CHUNK], *best = scores_for(l, w, end);
    score_all(order, &results, *count, scores);
    arena_rewind(&w->scratch, mark);

    uint32_t candidates = 0, kept = 0;
    uint64_t bar = best[0];
    for (uint32_t i = 0; i < *count; i++) {
        if (LIKELY(scores[i] < bar)) continue;
        if (scores[i] > bar) replace_lowest(best, l->board_size, scores[i]);
        bar = best[0];
        scores[candidates] = scores[i];
        entries[candidates++] = entries[i];
    }
    for (uint32_t i = 0; i < candidates; i++)
        if (scores[i] >= bar) entries[kept++] = entries[i];
    *count = kept;
    return WEIR_OK;
}
