/* Counts words from memory into memory: here, the program's own arguments. */
#include <inttypes.h>
#include <stdio.h>
#include <weir.h>

WEIR_RECORD(tally, (C_STRING, word), (BIGINT, count));

static void count_group(weir_call *call, weir_records *words)
{
    const char *const *word = weir_current_key(call);
    tally total = {*word, 0};
    while (weir_records_next(words)) total.count++;
    weir_emit(call, &total);
}

int main(int argc, char **argv)
{
    weir_job *job = weir_job_new(NULL);
    weir_stream *words = weir_from_array(job, WEIR_TYPE(C_STRING), argv + 1, (size_t)argc - 1);
    weir_stream *totals =
        weir_group_reduce(weir_key_by(words, "*"), NULL, WEIR_TYPE(tally), count_group, NULL);
    const weir_results *results = weir_collect(weir_sort(totals, "word"));

    weir_error err;
    if (weir_job_run(job, &err) != WEIR_OK) fprintf(stderr, "%s\n", err.message);
    const tally *tallies = results->records;
    for (size_t i = 0; i < results->count; i++)
        printf("%s %" PRId64 "\n", tallies[i].word, tallies[i].count);
    weir_job_free(job);
    return err.code != WEIR_OK;
}
