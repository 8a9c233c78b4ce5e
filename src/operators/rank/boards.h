/* Spares a Top-N the rows that cannot win. A row's first sort key becomes a score, which is higher
 * the better it ranks, and a board holds the N best scores that one worker has seen in one
 * partition. Boards are a cache: forgetting one only lets more rows through. */
#pragma once

#include "plan/plan.h"
#include "state/key.h"

typedef struct boards boards;

/* One set for each worker. */
boards **boards_new(arena *a, int worker_count, size_t leader_count);

/* A binary heap, so its first score is the bar to clear. `partition` is not long, and `hint` picks
 * the place in the cache. */
uint64_t *boards_find(boards *all, key partition, int64_t window_end, uint64_t hint);

bool board_holds(const boards *all, const uint64_t *board, uint64_t score);
void board_replace_lowest(const boards *all, uint64_t *board, uint64_t score);

/* Whether the score may be among the best, ties included. */
static inline bool board_offer(const boards *all, uint64_t *board, uint64_t score)
{
    if (LIKELY(score < board[0])) return false;
    if (score > board[0]) board_replace_lowest(all, board, score);
    return true;
}

/* Sets scores[i] for the i-th of `rows`. */
void board_scores(sort_key order, const column *values, selection rows, uint64_t *scores);
