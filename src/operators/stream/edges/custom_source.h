/* The source of weir_from_source. */
#pragma once

#include "connectors/connector.h"
#include "operators/stream/edges/poller.h"

/* The table has the columns of a record and then, if the source gives timestamps, two BIGINTs: the
 * timestamp, and the watermark that follows the record. */
const table_source *custom_source_plan(arena *a, const table_def *table, const source_spec *spec);
