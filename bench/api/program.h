/* What the programs of `bench/run api` share. Each is run as: PROGRAM THREADS [streaming] */
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <weir.h>

#define MINUTE_MS INT64_C(60000)
#define HOUR_MS (60 * MINUTE_MS)

/* The columns of behavior.csv. A program's type has those that it reads, and always `ts`. */
#define CLICK_COLUMNS "user_id, item_id, category_id, behavior, ts"

static inline weir_stream *read_clicks(weir_job *job, const weir_type *type)
{
    weir_stream *clicks = weir_read(job, type,
                                    WEIR_WITH({"connector", "filesystem"}, {"path", "behavior.csv"},
                                              {"format", "csv"}, {"columns", CLICK_COLUMNS}));
    return weir_with_timestamps(clicks,
                                &(weir_time){"ts", .unit_ms = 1000, .out_of_orderness_ms = 5000});
}

static inline weir_job *new_job(const char *threads, weir_mode mode)
{
    return weir_job_new(
        &(weir_job_options){.threads = (int)strtol(threads, NULL, 10), .mode = mode});
}

/* Frees the job, and gives the exit status. */
static inline int run_job(weir_job *job)
{
    weir_error err;
    if (weir_job_run(job, &err) != WEIR_OK) fprintf(stderr, "%s\n", err.message);
    weir_job_free(job);
    return err.code != WEIR_OK;
}

/* Prints the stream that `build` gives. */
static inline int run_program(int argc, char **argv, weir_stream *(*build)(weir_job *job))
{
    weir_job *job = new_job(argc > 1 ? argv[1] : "0", argc > 2 ? WEIR_STREAMING : WEIR_AUTOMATIC);
    weir_write(build(job), WEIR_WITH({"connector", "print"}));
    return run_job(job);
}
