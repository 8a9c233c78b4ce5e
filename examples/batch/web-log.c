/* Finds the well-ranked pages about a topic that nobody visited in a year: a join, and then an
 * anti-join by co-group.
 *
 *     web-log WORD LEAST_RANK YEAR
 *
 * It reads pages.csv (url, text), ranks.csv (url, rank) and visits.csv (url, day). */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <weir.h>

#define SECONDS_PER_DAY 86400

WEIR_RECORD(page, (STRING, url), (C_STRING, text));
WEIR_RECORD(ranking, (STRING, url), (INT, rank));
WEIR_RECORD(visit, (STRING, url), (DATE, day));

typedef struct question {
    const char *word;
    long least_rank, year;
} question;

static bool is_on_topic(weir_call *call, const void *record)
{
    const question *asked = weir_context(call);
    const page *p = record;
    return p->text && strstr(p->text, asked->word);
}

static bool ranks_well(weir_call *call, const void *record)
{
    const question *asked = weir_context(call);
    return ((const ranking *)record)->rank >= asked->least_rank;
}

static bool is_in_year(weir_call *call, const void *record)
{
    const question *asked = weir_context(call);
    time_t midnight = (time_t)((const visit *)record)->day * SECONDS_PER_DAY;
    struct tm date;
    return gmtime_r(&midnight, &date) && date.tm_year + 1900 == asked->year;
}

static void keep_unvisited(weir_call *call, weir_records *rankings, weir_records *visits)
{
    if (weir_records_next(visits)) return;
    for (const ranking *r; (r = weir_records_next(rankings));) weir_emit(call, r);
}

static weir_stream *read_by_url(weir_job *job, const weir_type *type, const char *path,
                                weir_filter_fn *keeps, question *asked)
{
    weir_stream *all = weir_read(
        job, type, WEIR_WITH({"connector", "filesystem"}, {"path", path}, {"format", "csv"}));
    return weir_key_by(weir_filter(all, keeps, asked), "url");
}

int main(int argc, char **argv)
{
    if (argc != 4) {
        fputs("usage: web-log WORD LEAST_RANK YEAR\n", stderr);
        return 2;
    }
    question asked = {argv[1], strtol(argv[2], NULL, 10), strtol(argv[3], NULL, 10)};
    weir_job *job = weir_job_new(NULL);
    weir_stream *pages = read_by_url(job, WEIR_TYPE(page), "pages.csv", is_on_topic, &asked);
    weir_stream *ranks = read_by_url(job, WEIR_TYPE(ranking), "ranks.csv", ranks_well, &asked);
    weir_stream *visits = read_by_url(job, WEIR_TYPE(visit), "visits.csv", is_in_year, &asked);

    weir_stream *good = weir_join(pages, ranks, WEIR_INNER_JOIN, WEIR_TYPE(ranking), NULL, NULL);
    weir_print(weir_co_group(weir_key_by(good, "url"), visits, NULL, NULL, WEIR_TYPE(ranking),
                             keep_unvisited, NULL));

    weir_error err;
    if (weir_job_run(job, &err) != WEIR_OK) fprintf(stderr, "%s\n", err.message);
    weir_job_free(job);
    return err.code != WEIR_OK;
}
