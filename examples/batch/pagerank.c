/* PageRank, from a file with a link "FROM TO" on each line. The rank of pages that link nowhere is
 * spread over all.
 *
 *     pagerank LINKS [MAX_ROUNDS [TOLERANCE]] */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <weir.h>

#define DAMPING 0.85

WEIR_LIST(page_list, BIGINT);
WEIR_RECORD(link, (BIGINT, page), (BIGINT, target));
WEIR_RECORD(page_links, (BIGINT, page), (page_list, targets));
WEIR_RECORD(ranked, (BIGINT, page), (DOUBLE, rank));
WEIR_RECORD(totals, (DOUBLE, pages), (DOUBLE, rank));

static const weir_tag TOTALS = {"totals", WEIR_TYPE(totals)};

static void list_targets(weir_call *call, weir_records *links)
{
    size_t count;
    const link *all = weir_records_take_all(links, &count);
    int64_t *targets = weir_alloc(call, count * sizeof *targets);
    for (size_t i = 0; i < count; i++) targets[i] = all[i].target;
    weir_emit(call, &(page_links){all->page, {targets, count}});
}

static void name_pages(weir_call *call, const void *record)
{
    const page_links *links = record;
    weir_emit(call, &(ranked){links->page, 0});
    for (size_t i = 0; i < links->targets.count; i++)
        weir_emit(call, &(ranked){links->targets.items[i], 0});
}

static void share_rank(weir_call *call, const void *left, const void *right)
{
    const ranked *own = left;
    const page_links *links = right;
    weir_emit(call, &(ranked){own->page, 0});
    for (size_t i = 0; links && i < links->targets.count; i++)
        weir_emit(call,
                  &(ranked){links->targets.items[i], own->rank / (double)links->targets.count});
}

static void add_up(weir_call *call, const void *records, size_t count)
{
    totals sum = {(double)count, 0};
    for (size_t i = 0; i < count; i++) sum.rank += ((const ranked *)records)[i].rank;
    weir_emit(call, &sum);
}

static void merge_totals(weir_call *call, void *total, const void *record)
{
    ((totals *)total)->pages += ((const totals *)record)->pages;
    ((totals *)total)->rank += ((const totals *)record)->rank;
}

/* All that was not handed on along a link is spread evenly. */
static void damp(weir_call *call, const void *record, void *out)
{
    const totals *all = weir_variable(call, &TOTALS, NULL);
    const ranked *got = record;
    *(ranked *)out =
        (ranked){got->page, DAMPING * got->rank + (1 - DAMPING * all->rank) / all->pages};
}

static weir_stream *rank_by(weir_stream *shares)
{
    weir_stream *sums = weir_sum(weir_key_by(shares, "page"), "rank");
    weir_stream *parts =
        weir_process(sums, &(weir_processor){WEIR_TYPE(totals), .on_batch = add_up});
    weir_stream *all = weir_reduce(weir_key_by(parts, ""), merge_totals, NULL);
    return weir_key_by(weir_with_variable(weir_map(sums, NULL, damp, NULL), &TOTALS, all), "page");
}

static void emit_if_moved(weir_call *call, const void *before, const void *after)
{
    double moved = fabs(((const ranked *)after)->rank - ((const ranked *)before)->rank);
    if (moved > *(const double *)weir_context(call)) weir_emit(call, after);
}

int main(int argc, char **argv)
{
    double tolerance = argc > 3 ? strtod(argv[3], NULL) : 1e-9;
    weir_job *job = weir_job_new(NULL);
    weir_stream *links =
        weir_read(job, WEIR_TYPE(link),
                  WEIR_WITH({"connector", "filesystem"}, {"path", argc > 1 ? argv[1] : "links.txt"},
                            {"format", "csv"}, {"csv.field-delimiter", " "}));
    weir_stream *pages = weir_group_reduce(weir_key_by(links, "page"), NULL, WEIR_TYPE(page_links),
                                           list_targets, NULL);

    weir_stream *even = rank_by(weir_flat_map(pages, WEIR_TYPE(ranked), name_pages, NULL));
    weir_loop *loop = weir_iterate(even, argc > 2 ? atoi(argv[2]) : 100);
    weir_stream *ranks = weir_key_by(weir_loop_input(loop), "page");
    weir_stream *next = rank_by(
        weir_join(ranks, weir_key_by(pages, "page"), WEIR_LEFT_JOIN, NULL, share_rank, NULL));
    weir_stream *moved = weir_join(ranks, next, WEIR_INNER_JOIN, NULL, emit_if_moved, &tolerance);
    weir_print(weir_loop_close(loop, next, moved));

    weir_error err;
    if (weir_job_run(job, &err) != WEIR_OK) fprintf(stderr, "%s\n", err.message);
    weir_convergence outcome = weir_loop_report(loop);
    fprintf(stderr, "%s after %d rounds\n", outcome.has_converged ? "converged" : "not converged",
            outcome.round_count);
    weir_job_free(job);
    return err.code != WEIR_OK;
}
