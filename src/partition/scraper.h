/* Asks one broker's metrics agent, again and again, and tells the partitioner. Each has a thread of
 * its own, so an agent that hangs holds up neither the sender nor the other agents. */
#pragma once

#include "base/notifier.h"
#include "partition/partitioner.h"

typedef struct scraper_setup {
    partitioner *partitioner;
    const partitioner_config *config;
    notifier notifier; /* is told when the metrics go missing, and when they are back */
    int32_t broker_id;
    const char *host;
} scraper_setup;

/* It runs until the arena is released, which cuts a request short. The arena is its alone. */
weir_status scraper_start(arena *a, const scraper_setup *setup, weir_error *err);

/* ---- For a host that asks by means of its own, one thread at a time ---- */

typedef struct scraper scraper;

/* It has no thread, and lives as long as the arena. NULL if the broker has no URL. */
scraper *scraper_new(arena *a, const scraper_setup *setup);

http_request scraper_request(const scraper *s);

/* Takes the reply to a request that began at `began_nanos`, or else why there is none. Returns the
 * milliseconds until the next is due. */
int64_t scraper_take(scraper *s, str reply, const char *failure, int64_t began_nanos);
