/* Fits y = intercept + slope * x to a CSV file of "X,Y" by gradient descent, which takes few rounds
 * if x is about 0 on average and 1 in size.
 *
 *     linear-regression SAMPLES [MAX_ROUNDS [RATE]] */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <weir.h>

#define TOLERANCE 1e-10

WEIR_RECORD(sample, (DOUBLE, x), (DOUBLE, y));
WEIR_RECORD(line, (DOUBLE, intercept), (DOUBLE, slope));
WEIR_RECORD(gradient, (line, sum), (BIGINT, count));

static const weir_tag LINE = {"line", WEIR_TYPE(line)};

static void measure_errors(weir_call *call, const void *records, size_t count)
{
    const line *fit = weir_variable(call, &LINE, NULL);
    gradient part = {.count = (int64_t)count};
    for (const sample *s = records; count--; s++) {
        double error = fit->intercept + fit->slope * s->x - s->y;
        part.sum.intercept += error;
        part.sum.slope += error * s->x;
    }
    weir_emit(call, &part);
}

static void add(weir_call *call, void *total, const void *record)
{
    gradient *so_far = total;
    const gradient *part = record;
    so_far->sum.intercept += part->sum.intercept;
    so_far->sum.slope += part->sum.slope;
    so_far->count += part->count;
}

static void descend(weir_call *call, const void *record, void *out)
{
    const line *fit = weir_variable(call, &LINE, NULL);
    const gradient *g = record;
    double step = *(const double *)weir_context(call) / (double)g->count;
    line next = {fit->intercept - step * g->sum.intercept, fit->slope - step * g->sum.slope};
    if (!isfinite(next.intercept + next.slope)) weir_fail_job(call, "it diverges; lower the rate");
    *(line *)out = next;
}

static bool is_steep(weir_call *call, const void *record)
{
    const gradient *g = record;
    return hypot(g->sum.intercept, g->sum.slope) > TOLERANCE * (double)g->count;
}

int main(int argc, char **argv)
{
    static const line FLAT = {0, 0};
    double rate = argc > 3 ? strtod(argv[3], NULL) : 0.5;
    weir_job *job = weir_job_new(NULL);
    weir_stream *samples =
        weir_read(job, WEIR_TYPE(sample),
                  WEIR_WITH({"connector", "filesystem"},
                            {"path", argc > 1 ? argv[1] : "samples.csv"}, {"format", "csv"}));

    weir_loop *loop = weir_iterate(weir_from_array(job, WEIR_TYPE(line), &FLAT, 1),
                                   argc > 2 ? atoi(argv[2]) : 1000);
    weir_stream *fit = weir_loop_input(loop);
    weir_stream *parts =
        weir_process(samples, &(weir_processor){WEIR_TYPE(gradient), .on_batch = measure_errors});
    weir_stream *whole =
        weir_reduce(weir_key_by(weir_with_variable(parts, &LINE, fit), ""), add, NULL);
    weir_stream *next =
        weir_with_variable(weir_map(whole, WEIR_TYPE(line), descend, &rate), &LINE, fit);
    weir_print(weir_loop_close(loop, next, weir_filter(whole, is_steep, NULL)));

    weir_error err;
    if (weir_job_run(job, &err) != WEIR_OK) fprintf(stderr, "%s\n", err.message);
    weir_convergence outcome = weir_loop_report(loop);
    if (!outcome.has_converged)
        fprintf(stderr, "not converged after %d rounds\n", outcome.round_count);
    weir_job_free(job);
    return err.code != WEIR_OK;
}
