/* A batch of CSV on its way from decode.c, which finds its records, to columns.c. */
#pragma once

#include "formats/csv/csv.h"
#include "formats/csv/digits.h"

/* Why a row fails. */
typedef struct verdict {
    const char *message;
    bool keeps_row;       /* errors are ignored, and the fields that it has can be read */
    uint32_t short_count; /* if it is kept with too few fields, how many */
} verdict;

typedef struct csv_decoder {
    buffer marks; /* uint32_t */
    uint32_t line_ends[BATCH_MAX_ROWS + CSV_SCAN_SLACK];
    uint32_t first_marks[BATCH_MAX_ROWS]; /* by row: the index of the end of its first field */
    verdict verdicts[BATCH_MAX_ROWS];     /* cleared by a batch's first failure */
    span fields[BATCH_MAX_ROWS];          /* of the column that is being converted */
    uint32_t missed[BATCH_MAX_ROWS];      /* the rows of it that a shortcut left */
} csv_decoder;

/* One batch in the making. */
typedef struct draft {
    csv_decoder *decoder;
    const decode_request *request;
    const csv_config *config;
    const csv_dialect *dialect;
    arena *arena;
    str text; /* from the batch's first record on */
    uint32_t at;
    uint32_t *marks, mark_count;
    str *records;
    uint32_t size;
    bool has_quotes;  /* some field may be quoted */
    bool has_escapes; /* some field may need more than its first and last byte removed */
    bool has_failures;
} draft;

/* A row's first failure is the one that is reported. */
static inline void fail_row(draft *d, uint32_t row, verdict why)
{
    if (!d->has_failures) memset(d->decoder->verdicts, 0, sizeof d->decoder->verdicts);
    d->has_failures = true;
    if (!d->decoder->verdicts[row].message) d->decoder->verdicts[row] = why;
}

/* Converts the wanted columns of the records that were found. */
decoded csv_convert_records(draft *d);
