/* The selection of every row, which all dense batches share. */
#include "data/batch.h"

#define RUN_4(n) (n), (n) + 1, (n) + 2, (n) + 3
#define RUN_16(n) RUN_4(n), RUN_4((n) + 4), RUN_4((n) + 8), RUN_4((n) + 12)
#define RUN_64(n) RUN_16(n), RUN_16((n) + 16), RUN_16((n) + 32), RUN_16((n) + 48)
#define RUN_256(n) RUN_64(n), RUN_64((n) + 64), RUN_64((n) + 128), RUN_64((n) + 192)

static const uint32_t EVERY_ROW[] = {RUN_256(0), RUN_256(256), RUN_256(512), RUN_256(768)};
static_assert(COUNT_OF(EVERY_ROW) == BATCH_MAX_ROWS, "one entry for each row of a full batch");

selection selection_all(uint32_t count)
{
    assert(count <= BATCH_MAX_ROWS);
    return (selection){EVERY_ROW, count};
}
