/* K-means, from a CSV file of points "X,Y" and one of first centres "ID,X,Y". Prints the centres
 * and how many points each has; one that has none is dropped.
 *
 *     k-means POINTS CENTRES [ROUNDS] */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <weir.h>

WEIR_RECORD(point, (DOUBLE, x), (DOUBLE, y));
WEIR_RECORD(member, (BIGINT, id), (DOUBLE, x), (DOUBLE, y));
WEIR_RECORD(centre, (BIGINT, id), (DOUBLE, x), (DOUBLE, y), (BIGINT, size));

static const weir_tag CENTRES = {"centres", WEIR_TYPE(centre)};

/* Points are measured side by side, in plain loops that the compiler turns into vector code. */
#define LANES 32

#if defined(__x86_64__) && !defined(__SANITIZE_THREAD__) /* which cannot start with clones */
__attribute__((target_clones("avx512f", "avx2", "default")))
#endif
static void
find_nearest(const point *points, const centre *centres, size_t centre_count, int64_t *ids)
{
    double x[LANES], y[LANES], least[LANES];
    int64_t nearest[LANES];
    for (int i = 0; i < LANES; i++) {
        x[i] = points[i].x;
        y[i] = points[i].y;
        least[i] = INFINITY;
        nearest[i] = centres->id;
    }
    for (const centre *c = centres; c < centres + centre_count; c++) {
        const centre own = *c;
#pragma GCC unroll 4
        for (int i = 0; i < LANES; i++) {
            double dx = x[i] - own.x, dy = y[i] - own.y, distance = dx * dx + dy * dy;
            int64_t is_nearer = -(int64_t)(distance < least[i]); /* a mask, so there is no branch */
            nearest[i] = (own.id & is_nearer) | (nearest[i] & ~is_nearer);
            least[i] = distance < least[i] ? distance : least[i];
        }
    }
    memcpy(ids, nearest, sizeof nearest);
}

static void join_nearest(weir_call *call, const void *records, void *out, size_t count)
{
    size_t centre_count;
    const centre *centres = weir_variable(call, &CENTRES, &centre_count);
    if (!centre_count) weir_fail_job(call, "there are no centres");
    point padded[LANES] = {0};
    for (size_t first = 0; centre_count && first < count; first += LANES) {
        const point *points = (const point *)records + first;
        size_t size = count - first < LANES ? count - first : LANES;
        if (size < LANES) points = memcpy(padded, points, size * sizeof *points);
        int64_t ids[LANES];
        find_nearest(points, centres, centre_count, ids);
        for (size_t i = 0; i < size; i++)
            ((member *)out)[first + i] = (member){ids[i], points[i].x, points[i].y};
    }
}

static weir_stream *read_csv(weir_job *job, const weir_type *type, const char *path)
{
    return weir_read(job, type,
                     WEIR_WITH({"connector", "filesystem"}, {"path", path}, {"format", "csv"}));
}

static void as_centre(weir_call *call, const void *record, void *out)
{
    const member *first = record;
    *(centre *)out = (centre){first->id, first->x, first->y, 0};
}

int main(int argc, char **argv)
{
    weir_job *job = weir_job_new(NULL);
    weir_stream *points = read_csv(job, WEIR_TYPE(point), argc > 1 ? argv[1] : "points.csv");
    weir_stream *first = read_csv(job, WEIR_TYPE(member), argc > 2 ? argv[2] : "centres.csv");

    weir_loop *loop = weir_iterate(weir_map(first, WEIR_TYPE(centre), as_centre, NULL),
                                   argc > 3 ? atoi(argv[3]) : 10);
    weir_stream *members = weir_map_batch(points, WEIR_TYPE(member), join_nearest, NULL);
    weir_to_view(weir_with_variable(members, &CENTRES, weir_loop_input(loop)), "members", NULL);
    weir_stream *means =
        weir_from_query(job, WEIR_TYPE(centre),
                        "SELECT id, AVG(x), AVG(y), COUNT(*) FROM members GROUP BY id", NULL);
    weir_print(weir_sort(weir_loop_close(loop, means, NULL), "id"));

    weir_error err;
    if (weir_job_run(job, &err) != WEIR_OK) fprintf(stderr, "%s\n", err.message);
    weir_job_free(job);
    return err.code != WEIR_OK;
}
