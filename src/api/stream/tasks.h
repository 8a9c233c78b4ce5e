/* What a job computes before its own plan runs. A task fills datasets, by a plan or by a loop of
 * other tasks. They are made as streams are lowered, so each comes after those that it reads. */
#pragma once

#include "api/stream/graph.h"
#include "operators/stream/loop/solution.h"
#include "runtime/prelude.h"

typedef struct task {
    plan *plan;
    dataset **filled;
    int filled_count;
    lasting_store *lasting; /* of the joins that index what a loop does not change */
    int lasting_count;
    struct loop_task *loop; /* in place of all those */
} task;

typedef struct task_list {
    task **items;
    int count;
} task_list;

typedef struct loop_task {
    weir_loop *loop;
    task_list round;
    dataset *input, *next, *unsettled, *result; /* `unsettled` may be NULL */
    /* For a delta loop: `apply` puts the changes into the solution. */
    dataset *changes;
    task *apply;
} loop_task;

struct weir_loop {
    weir_stream *initial, *input, *result;
    weir_stream *next, *unsettled;
    weir_stream *initial_solution, *changes; /* of a delta loop */
    int max_rounds, round;
    solution solution;
    bool has_converged;
};

/* All that one lowering of a job has planned beside its plan. */
typedef struct agenda {
    prelude prelude;
    weir_job *job;
    task_list tasks;
    dataset **datasets;
    int dataset_count;
    struct kept_stream *streams;  /* by their numbers */
    bool is_read_by_job;          /* its own plan scans a dataset */
    int64_t record_count;         /* that the tasks have read */
    int64_t dataset_record_count; /* that any plan has read from datasets */
} agenda;

/* ---- plan_tasks.c ---- */

/* Finds the streams that must be kept, since more than one plan may read them. */
agenda *agenda_new(weir_job *job);

/* A scan of the dataset that keeps this output of the stream's operator; or NULL if none does. */
plan_node *lower_if_kept(lowering *l, const weir_stream *s, int output);

/* The dataset of a stream that is a broadcast variable. */
const dataset *lower_variable(lowering *l, const weir_stream *set);

/* ---- run_tasks.c ---- */

weir_status agenda_run(prelude *base, running_job *j, weir_error *err);

/* ---- explain_tasks.c ---- */

void agenda_explain(buffer *out, arena *a, const agenda *g);
