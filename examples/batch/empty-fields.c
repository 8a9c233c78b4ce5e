/* Prints the rows of a CSV file of three columns in which none is empty, and counts the empty
 * fields of each column with a custom accumulator.
 *
 *     empty-fields FILE */
#include <inttypes.h>
#include <stdio.h>
#include <weir.h>

#define COLUMNS 3

WEIR_TUPLE(row, STRING, STRING, STRING);

static void add_counts(void *total, const void *other)
{
    for (int i = 0; i < COLUMNS; i++) ((int64_t *)total)[i] += ((const int64_t *)other)[i];
}

static const weir_accumulator EMPTY = {"empty", WEIR_CUSTOM_ACCUMULATOR, sizeof(int64_t[COLUMNS]),
                                       .merge = add_counts};

static bool is_complete(weir_call *call, const void *record)
{
    const row *r = record;
    const weir_text fields[COLUMNS] = {r->f0, r->f1, r->f2};
    int64_t *counts = weir_accumulator_edit(call, &EMPTY);
    for (int i = 0; i < COLUMNS; i++) counts[i] += !fields[i].size;
    return r->f0.size && r->f1.size && r->f2.size;
}

int main(int argc, char **argv)
{
    weir_job *job = weir_job_new(NULL);
    weir_job_add_accumulator(job, &EMPTY);
    weir_stream *rows =
        weir_read(job, WEIR_TYPE(row),
                  WEIR_WITH({"connector", "filesystem"}, {"path", argc > 1 ? argv[1] : "rows.csv"},
                            {"format", "csv"}));
    weir_print(weir_filter(rows, is_complete, NULL));

    weir_error err;
    if (weir_job_run(job, &err) != WEIR_OK) fprintf(stderr, "%s\n", err.message);
    const int64_t *counts = weir_accumulator_value(job, &EMPTY);
    for (int i = 0; counts && i < COLUMNS; i++)
        fprintf(stderr, "column %d: %" PRId64 " empty\n", i + 1, counts[i]);
    weir_job_free(job);
    return err.code != WEIR_OK;
}
