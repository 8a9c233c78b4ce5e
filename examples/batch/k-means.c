/* K-means, from a CSV file of points "X,Y" and one of first centres "ID,X,Y". Prints the centres
 * and how many points each has; one that has none is dropped.
 *
 *     k-means POINTS CENTRES [ROUNDS] */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <weir.h>

WEIR_RECORD(point, (DOUBLE, x), (DOUBLE, y));
WEIR_RECORD(member, (BIGINT, id), (DOUBLE, x), (DOUBLE, y));
WEIR_RECORD(centre, (BIGINT, id), (DOUBLE, x), (DOUBLE, y), (BIGINT, size));

static const weir_tag CENTRES = {"centres", WEIR_TYPE(centre)};

static void join_nearest(weir_call *call, const void *records, void *out, size_t count)
{
    size_t centre_count;
    const centre *centres = weir_variable(call, &CENTRES, &centre_count);
    if (!centre_count) weir_fail_job(call, "there are no centres");
    for (size_t i = 0; centre_count && i < count; i++) {
        point p = ((const point *)records)[i];
        double least = INFINITY;
        size_t nearest = 0;
        for (size_t c = 0; c < centre_count; c++) {
            double dx = p.x - centres[c].x, dy = p.y - centres[c].y, distance = dx * dx + dy * dy;
            nearest = distance < least ? c : nearest;
            least = distance < least ? distance : least;
        }
        ((member *)out)[i] = (member){centres[nearest].id, p.x, p.y};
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
