/* Labels each vertex with the least one that it is connected to, from a file with an edge "A B" on
 * each line. Only vertices whose label has just changed do any work in the next round.
 *
 *     connected-components EDGES [MAX_ROUNDS] */
#include <stdio.h>
#include <stdlib.h>
#include <weir.h>

WEIR_LIST(vertex_list, BIGINT);
WEIR_RECORD(edge, (BIGINT, vertex), (BIGINT, other));
WEIR_RECORD(adjacency, (BIGINT, vertex), (vertex_list, others));
WEIR_RECORD(labelled, (BIGINT, vertex), (BIGINT, label));

static void both_ways(weir_call *call, const void *record)
{
    const edge *e = record;
    weir_emit(call, e);
    weir_emit(call, &(edge){e->other, e->vertex});
}

static void list_neighbours(weir_call *call, weir_records *edges)
{
    size_t count;
    const edge *all = weir_records_take_all(edges, &count);
    int64_t *others = weir_alloc(call, count * sizeof *others);
    for (size_t i = 0; i < count; i++) others[i] = all[i].other;
    weir_emit(call, &(adjacency){all->vertex, {others, count}});
}

static void label_with_itself(weir_call *call, const void *record, void *out)
{
    int64_t vertex = ((const adjacency *)record)->vertex;
    *(labelled *)out = (labelled){vertex, vertex};
}

static void offer_label(weir_call *call, const void *left, const void *right)
{
    const vertex_list *others = &((const adjacency *)right)->others;
    int64_t label = ((const labelled *)left)->label;
    for (size_t i = 0; i < others->count; i++)
        if (label < others->items[i]) weir_emit(call, &(labelled){others->items[i], label});
}

static void keep_if_lower(weir_call *call, const void *offered, const void *solved)
{
    if (((const labelled *)offered)->label < ((const labelled *)solved)->label)
        weir_emit(call, offered);
}

int main(int argc, char **argv)
{
    weir_job *job = weir_job_new(NULL);
    weir_stream *edges =
        weir_read(job, WEIR_TYPE(edge),
                  WEIR_WITH({"connector", "filesystem"}, {"path", argc > 1 ? argv[1] : "edges.txt"},
                            {"format", "csv"}, {"csv.field-delimiter", " "}));
    edges = weir_key_by(weir_flat_map(edges, NULL, both_ways, NULL), "vertex");
    weir_stream *graph =
        weir_group_reduce(edges, NULL, WEIR_TYPE(adjacency), list_neighbours, NULL);
    weir_stream *labels = weir_map(graph, WEIR_TYPE(labelled), label_with_itself, NULL);

    weir_loop *loop =
        weir_iterate_delta(weir_key_by(labels, "vertex"), labels, argc > 2 ? atoi(argv[2]) : 1000);
    weir_stream *changed = weir_key_by(weir_loop_input(loop), "vertex");
    weir_stream *offers =
        weir_join(changed, weir_key_by(graph, "vertex"), WEIR_INNER_JOIN, NULL, offer_label, NULL);
    weir_stream *best = weir_key_by(weir_min(weir_key_by(offers, "vertex"), "label"), "vertex");
    weir_stream *changes = weir_loop_join_solution(loop, best, NULL, keep_if_lower, NULL);
    weir_print(weir_loop_close_delta(loop, changes, changes));

    weir_error err;
    if (weir_job_run(job, &err) != WEIR_OK) fprintf(stderr, "%s\n", err.message);
    weir_convergence outcome = weir_loop_report(loop);
    if (!outcome.has_converged)
        fprintf(stderr, "not converged after %d rounds\n", outcome.round_count);
    weir_job_free(job);
    return err.code != WEIR_OK;
}
