/* A scan in a checkpoint: each partition's watermark and counts, beside the source's positions. */
#pragma once

#include "checkpoint/summary.h"
#include "runtime/scan.h"

/* The bytes live as long as the arena. */
void scan_save(scan *s, arena *a, job_part *out);

/* For a scan whose source has been opened with the saved positions. */
void scan_restore(scan *s, const job_part *saved);
