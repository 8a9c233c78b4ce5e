/* Where tables keep their rows, to tell whether two jobs can affect each other. In doubt, two
 * places overlap. */
#pragma once

#include "base/name_index.h"
#include "plan/table_def.h"

/* Each is written as a path that ends in a slash, and takes in all that lies under it. */
typedef name_index table_places;

void table_places_add(arena *a, table_places *to, const table_def *table, bool is_written);
void table_places_add_all(arena *a, table_places *to, table_places added);

bool table_places_overlap(table_places x, table_places y);
