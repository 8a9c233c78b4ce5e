/* A new board is all zero, which any score equals or beats. */
#include "operators/rank/boards.h"

#include "base/buffer.h"

#include "data/sortable.h"

#define FIRST_BOARD_COUNT 256
#define MOST_BOARD_COUNT 65536
/* The share of the budget that all workers' boards may take. */
#define BUDGET_SHARE 64
#define MOST_BYTES (8 * MIB)

typedef struct slot {
    key partition;
    int64_t window_end;
    bool is_used;
    uint64_t scores[];
} slot;

struct boards {
    size_t size;  /* of each, in scores */
    size_t count; /* a power of two; 0 before the first use */
    size_t most_bytes;
    size_t ousted_count; /* of boards that were taken from a partition of the same window */
    buffer bytes;
    char own_cache_line[CACHE_LINE_BYTES];
};

boards **boards_new(arena *a, int worker_count, size_t leader_count)
{
    const size_t share = a->budget->limit_bytes / BUDGET_SHARE / (size_t)worker_count;
    boards **by_worker = ARENA_ARRAY(a, boards *, worker_count);
    for (int i = 0; i < worker_count; i++) {
        boards *own = by_worker[i] = ARENA_NEW(a, boards, 1);
        *own = (boards){leader_count, .most_bytes = MIN(share, MOST_BYTES)};
        buffer_init_in(&own->bytes, a);
    }
    return by_worker;
}

static size_t board_bytes(const boards *all)
{
    return sizeof(slot) + all->size * sizeof(uint64_t);
}

/* Makes more of them, if there is room, and forgets them all. */
static void grow(boards *all)
{
    size_t count = all->count ? MIN(4 * all->count, MOST_BOARD_COUNT) : FIRST_BOARD_COUNT;
    while (count > 1 && count * board_bytes(all) > all->most_bytes) count /= 2;
    all->ousted_count = 0;
    if (count == all->count) return;
    buffer_deinit(&all->bytes);
    memset(buffer_extend(&all->bytes, count * board_bytes(all)), 0, count * board_bytes(all));
    all->count = count;
}

uint64_t *boards_find(boards *all, key partition, int64_t window_end, uint64_t hint)
{
    if (UNLIKELY(all->ousted_count >= 2 * all->count)) grow(all);
    slot *found = (void *)(all->bytes.data + (hint & (all->count - 1)) * board_bytes(all));
    const bool has_window = found->is_used && found->window_end == window_end;
    if (has_window && found->partition.low == partition.low &&
        found->partition.high == partition.high)
        return found->scores;
    all->ousted_count += has_window;
    *found = (slot){partition, window_end, true};
    return memset(found->scores, 0, all->size * sizeof(uint64_t));
}

bool board_holds(const boards *all, const uint64_t *board, uint64_t score)
{
    bool is_there = false;
    for (size_t i = 0; score >= board[0] && i < all->size; i++) is_there |= board[i] == score;
    return is_there;
}

void board_replace_lowest(const boards *all, uint64_t *board, uint64_t score)
{
    size_t at = 0;
    for (size_t child = 1; child < all->size; at = child, child = 2 * at + 1) {
        child += child + 1 < all->size && board[child + 1] < board[child];
        if (board[child] >= score) break;
        board[at] = board[child];
    }
    board[at] = score;
}

void board_scores(sort_key order, const column *values, selection rows, uint64_t *scores)
{
    const uint64_t flip = order.descending ? 0 : UINT64_MAX;
    if (values->type->storage == STORAGE_INT) {
        const int64_t *ints = values->ints;
        for (uint32_t i = 0; i < rows.count; i++)
            scores[i] = sortable_int(ints[rows.rows[i]]) ^ flip;
    } else {
        for (uint32_t i = 0; i < rows.count; i++)
            scores[i] =
                sortable_word(values->type->storage, column_get(values, rows.rows[i])) ^ flip;
    }
    if (!values->nulls || !rows.count ||
        !memchr(values->nulls, true, rows.rows[rows.count - 1] + 1))
        return;
    for (uint32_t i = 0; i < rows.count; i++)
        if (values->nulls[rows.rows[i]]) scores[i] = order.nulls_first ? UINT64_MAX : 0;
}
