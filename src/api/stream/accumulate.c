/* Accumulators, before a job runs and after. */
#include "api/stream/graph.h"
#include "operators/stream/accumulators.h"

void weir_job_add_accumulator(weir_job *job, const weir_accumulator *accumulator)
{
    BUILDING(job);
    REQUIRE(job, accumulator);
    REQUIRE(job, accumulator->name);
    const char *name = accumulator->name;
    accumulators *all = job->accumulators;
    if (job->has_run) job_refuse(job, "the job has run already");
    if (accumulator->kind > WEIR_CUSTOM_ACCUMULATOR)
        job_refuse(job, "'%s' has no known kind", name);
    if ((accumulator->kind == WEIR_CUSTOM_ACCUMULATOR) !=
        (accumulator->size_bytes && accumulator->merge))
        job_refuse(job,
                   "'%s' needs the kind WEIR_CUSTOM_ACCUMULATOR, `size_bytes` and `merge`, or none "
                   "of them",
                   name);
    for (int i = 0; i < all->count; i++) {
        if (all->listed[i] == accumulator) return;
        if (strcmp(all->listed[i]->name, name) == 0)
            job_refuse(job, "another accumulator is called '%s'", name);
    }
    ARENA_PUSH(&job->arena, all->listed, all->count, accumulator);
}

static const void *result_of(const weir_job *job, const weir_accumulator *wanted,
                             weir_accumulator_kind kind, size_t *size)
{
    int index = job ? accumulators_find(job->accumulators, wanted, kind) : -1;
    str result =
        index >= 0 && job->accumulators->results ? job->accumulators->results[index] : (str){0};
    if (size) *size = result.size;
    return result.data;
}

int64_t weir_counter_value(const weir_job *job, const weir_accumulator *counter)
{
    const int128 *sum = result_of(job, counter, WEIR_COUNTER, NULL);
    return sum ? (int64_t)*sum : 0;
}

double weir_total_value(const weir_job *job, const weir_accumulator *total)
{
    const double *sum = result_of(job, total, WEIR_TOTAL, NULL);
    return sum ? *sum : 0;
}

const weir_bucket *weir_histogram_value(const weir_job *job, const weir_accumulator *histogram,
                                        size_t *count)
{
    const weir_bucket *buckets = result_of(job, histogram, WEIR_HISTOGRAM, count);
    if (count) *count /= sizeof *buckets;
    return buckets;
}

const void *weir_accumulator_value(const weir_job *job, const weir_accumulator *custom)
{
    return result_of(job, custom, WEIR_CUSTOM_ACCUMULATOR, NULL);
}
