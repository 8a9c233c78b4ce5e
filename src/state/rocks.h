/* RocksDB as the backing of a job's stores. The library is loaded only when a job asks for it. */
#pragma once

#include "state/backing.h"

typedef struct rocks rocks;

/* Opens an empty database in `folder`, and takes a share of the arena's budget for it. It is
 * destroyed with the arena, which must release the stores first. */
weir_status rocks_open(arena *a, const char *folder, rocks **out, weir_error *err);

/* For one store. */
backing *rocks_backing_new(arena *a, rocks *database);
