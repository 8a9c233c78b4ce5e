/* Plans tables, and writes what they decode as text that tests can compare. */
#pragma once

#include "support.h"

#include "connectors/connector.h"

/* A table with a column for each letter of `columns` (i INT, l BIGINT, d DOUBLE, s STRING), named
 * c0, c1 and so on. `options` is keys and values in turn, and ends in NULL. */
const table_def *test_table(arena *a, const char *columns, const char *const *options);

/* A line for each row: its line number, then its values, or its failure and text. */
void describe_piece(buffer *out, const chunk_piece *piece);

/* Appends seeded CSV for columns "isl", in which about `odd_percent` of the records are strange:
 * malformed, long, blank, or quoted in some unusual way. */
void random_csv(buffer *out, uint64_t *seed, int record_count, int odd_percent);

/* Fails, showing where the two first differ, unless they are equal. */
void assert_same_text(str actual, str expected, uint64_t seed);
