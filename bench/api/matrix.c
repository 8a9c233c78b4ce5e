/* Cases of bench/workloads/matrix/cases.toml as streams. Each gives the view `found`, with the
 * column x of its query, or else writes files.
 *
 *   api-matrix THREADS CASE STATEMENT     STATEMENT is SQL that reads `found` */
#include <string.h>

#include "program.h"

#define SECOND_MS INT64_C(1000)
#define EVENT_COLUMNS "id, ts, stray_ts, few, shop, many, hot, name, city, price, score, maybe, url"

WEIR_SCALAR(money, int64_t, "DECIMAL(10, 2)");
WEIR_NULLABLE(optional, BIGINT);
WEIR_RECORD(event, (BIGINT, id), (TIMESTAMP, ts), (TIMESTAMP, stray_ts), (BIGINT, few),
            (BIGINT, shop), (BIGINT, many), (BIGINT, hot), (STRING, name), (STRING, city),
            (money, price), (DOUBLE, score), (optional, maybe), (STRING, url));
WEIR_RECORD(parsed, (BIGINT, id), (TIMESTAMP, ts), (BIGINT, shop), (BIGINT, many), (STRING, name),
            (DOUBLE, score), (STRING, url));
WEIR_RECORD(numbers, (BIGINT, id), (BIGINT, few), (BIGINT, shop), (BIGINT, many));
WEIR_RECORD(timed, (BIGINT, id), (TIMESTAMP, ts), (BIGINT, few), (BIGINT, shop), (BIGINT, many));
WEIR_RECORD(visit, (TIMESTAMP, ts), (BIGINT, few), (BIGINT, many), (STRING, name));
WEIR_RECORD(sparse, (BIGINT, few), (BIGINT, shop), (BIGINT, many), (optional, maybe));
WEIR_RECORD(named, (BIGINT, id), (BIGINT, shop), (STRING, name));
WEIR_RECORD(linked, (BIGINT, shop), (STRING, name), (STRING, url));
WEIR_RECORD(located, (BIGINT, few), (BIGINT, shop), (STRING, city));
WEIR_RECORD(priced, (BIGINT, id), (BIGINT, shop), (money, price));
WEIR_RECORD(labelled, (BIGINT, shop), (STRING, label));
WEIR_RECORD(tally, (BIGINT, few), (BIGINT, total), (BIGINT, most), (BIGINT, n));
WEIR_RECORD(counted, (BIGINT, few), (BIGINT, shop), (STRING, city), (BIGINT, n));
WEIR_RECORD(peak, (BIGINT, most), (BIGINT, n));
WEIR_RECORD(found, (BIGINT, x));

/* ---- Formats ---- */

static weir_stream *read_csv(weir_job *job, const weir_type *type)
{
    return weir_read(job, type,
                     WEIR_WITH({"connector", "filesystem"}, {"path", "events.csv"},
                               {"format", "csv"}, {"columns", EVENT_COLUMNS}));
}

static void add_fields(weir_call *call, const void *record, void *out)
{
    const parsed *e = record;
    ((found *)out)->x = e->id + e->shop + e->many + (int64_t)(e->name.size + e->url.size) +
                        (int64_t)e->score + e->ts / SECOND_MS % 60;
}

static weir_stream *csv(weir_job *job)
{
    return weir_map(read_csv(job, WEIR_TYPE(parsed)), WEIR_TYPE(found), add_fields, NULL);
}

static weir_stream *json(weir_job *job)
{
    const weir_option *file =
        WEIR_WITH({"connector", "filesystem"}, {"path", "events.json"}, {"format", "json"});
    return weir_map(weir_read(job, WEIR_TYPE(parsed), file), WEIR_TYPE(found), add_fields, NULL);
}

static weir_stream *raw(weir_job *job)
{
    return weir_read_lines(job, "lines.txt");
}

static void pass_on(weir_call *call, const void *record)
{
    weir_emit(call, record);
}

static weir_stream *copy_to(weir_job *job, const char *path, const char *format)
{
    weir_write(weir_flat_map(read_csv(job, WEIR_TYPE(event)), NULL, pass_on, NULL),
               WEIR_WITH({"connector", "filesystem"}, {"path", path}, {"format", format},
                         {"overwrite", "true"}));
    return NULL;
}

static weir_stream *write_csv(weir_job *job)
{
    return copy_to(job, "out-events.csv", "csv");
}

static weir_stream *write_json(weir_job *job)
{
    return copy_to(job, "out-events.json", "json");
}

/* ---- Keys ---- */

static weir_stream *read_by(weir_job *job, const weir_type *type, const char *key)
{
    return weir_key_by(read_csv(job, type), key);
}

static void start_tally(weir_call *call, const void *record, void *out)
{
    const sparse *e = record;
    *(tally *)out = (tally){e->few, e->shop, e->many, !e->maybe.is_null};
}

static void add_tallies(weir_call *call, void *total, const void *record)
{
    tally *sum = total;
    const tally *more = record;
    sum->total += more->total;
    sum->n += more->n;
    if (more->most > sum->most) sum->most = more->most;
}

static weir_stream *few_keys(weir_job *job)
{
    weir_stream *events = read_csv(job, WEIR_TYPE(sparse));
    weir_stream *tallies = weir_map(events, WEIR_TYPE(tally), start_tally, NULL);
    return weir_reduce(weir_key_by(tallies, "few"), add_tallies, NULL);
}

static weir_stream *many_keys(weir_job *job)
{
    return weir_sum(read_by(job, WEIR_TYPE(numbers), "many"), "shop");
}

static void add_link(weir_call *call, void *total, const void *record)
{
    linked *sum = total;
    const linked *more = record;
    sum->shop += more->shop;
    bool is_longer = more->url.size > sum->url.size;
    int order = memcmp(more->url.data, sum->url.data, (is_longer ? sum : more)->url.size);
    if (order > 0 || (order == 0 && is_longer)) sum->url = more->url;
}

static weir_stream *string_keys(weir_job *job)
{
    return weir_reduce(read_by(job, WEIR_TYPE(linked), "name"), add_link, NULL);
}

static void count_one(weir_call *call, const void *record, void *out)
{
    const located *e = record;
    *(counted *)out = (counted){e->few, e->shop, e->city, 1};
}

static weir_stream *composite_keys(weir_job *job)
{
    weir_stream *events = read_csv(job, WEIR_TYPE(located));
    weir_stream *ones = weir_map(events, WEIR_TYPE(counted), count_one, NULL);
    return weir_sum(weir_key_by(ones, "city, shop, few"), "n");
}

/* ---- Windows ---- */

static weir_stream *read_in_time(weir_job *job, const weir_type *type, const char *key)
{
    weir_time time = {"ts", .out_of_orderness_ms = 5 * SECOND_MS};
    return weir_key_by(weir_with_timestamps(read_csv(job, type), &time), key);
}

static weir_stream *tumble(weir_job *job)
{
    weir_windows minutes = {WEIR_TUMBLING, .size_ms = MINUTE_MS};
    return weir_window_sum(read_in_time(job, WEIR_TYPE(visit), "name"), &minutes, "many");
}

static void merge_peaks(weir_call *call, void *total, const void *other)
{
    peak *sum = total;
    const peak *more = other;
    sum->n += more->n;
    if (more->most > sum->most) sum->most = more->most;
}

static void add_to_peak(weir_call *call, void *total, const void *record)
{
    merge_peaks(call, total, &(peak){((const timed *)record)->many, 1});
}

static weir_stream *hop(weir_job *job)
{
    weir_windows recent = {WEIR_SLIDING, .size_ms = 5 * MINUTE_MS, .slide_ms = MINUTE_MS};
    weir_aggregator peaks = {WEIR_TYPE(peak), .add = add_to_peak, .merge = merge_peaks};
    weir_stream *by_shop = read_in_time(job, WEIR_TYPE(timed), "shop");
    return weir_window_aggregate(by_shop, &recent, &peaks, NULL);
}

static weir_stream *session(weir_job *job)
{
    weir_windows visits = {WEIR_SESSION, .gap_ms = 20 * SECOND_MS};
    weir_stream *by_shop = read_in_time(job, WEIR_TYPE(timed), "shop");
    return weir_window_count(by_shop, &visits, WEIR_TYPE(found), "x");
}

/* ---- Joins ---- */

static void give_right(weir_call *call, const void *left, const void *right)
{
    weir_emit(call, right);
}

static weir_stream *join_small(weir_job *job)
{
    const weir_option *file =
        WEIR_WITH({"connector", "filesystem"}, {"path", "shops.csv"}, {"format", "csv"});
    weir_stream *shops = weir_key_by(weir_read(job, WEIR_TYPE(labelled), file), "shop");
    return weir_join(read_by(job, WEIR_TYPE(numbers), "shop"), shops, WEIR_INNER_JOIN,
                     WEIR_TYPE(labelled), give_right, NULL);
}

static weir_stream *self_join(weir_job *job, weir_join_kind kind, weir_pair_fn *on_pair)
{
    weir_stream *events = read_csv(job, WEIR_TYPE(numbers));
    return weir_join(weir_key_by(events, "many"), weir_key_by(events, "id"), kind, WEIR_TYPE(found),
                     on_pair, NULL);
}

static void add_inner(weir_call *call, const void *left, const void *right)
{
    const numbers *a = left, *b = right;
    weir_emit(call, &(found){a->shop + b->few});
}

static weir_stream *join_large(weir_job *job)
{
    return self_join(job, WEIR_INNER_JOIN, add_inner);
}

static void add_outer(weir_call *call, const void *left, const void *right)
{
    const numbers *a = left, *b = right;
    weir_emit(call, &(found){(b ? b->few : -1) + (a ? a->few : -2)});
}

static weir_stream *join_outer(weir_job *job)
{
    return self_join(job, WEIR_FULL_JOIN, add_outer);
}

static void keep_unmatched(weir_call *call, weir_records *lefts, weir_records *rights)
{
    if (weir_records_next(rights)) return;
    for (const numbers *e; (e = weir_records_next(lefts));) weir_emit(call, &(found){e->id});
}

static weir_stream *join_anti(weir_job *job)
{
    weir_stream *events = read_csv(job, WEIR_TYPE(numbers));
    return weir_co_group(weir_key_by(events, "id"), weir_key_by(events, "many"), NULL, NULL,
                         WEIR_TYPE(found), keep_unmatched, NULL);
}

static void add_visits(weir_call *call, const void *left, const void *right)
{
    const visit *a = left, *b = right;
    weir_emit(call, &(found){a->few + b->few});
}

static weir_stream *join_interval(weir_job *job)
{
    weir_stream *visits = read_in_time(job, WEIR_TYPE(visit), "name");
    weir_interval soon = {.upper_ms = 10 * SECOND_MS};
    return weir_interval_join(visits, visits, &soon, WEIR_TYPE(found), add_visits, NULL);
}

static weir_stream *join_window(weir_job *job)
{
    weir_stream *visits = read_in_time(job, WEIR_TYPE(visit), "name");
    weir_windows windows = {WEIR_TUMBLING, .size_ms = 10 * SECOND_MS};
    return weir_window_join(visits, visits, &windows, WEIR_TYPE(found), add_visits, NULL);
}

/* ---- Top-N and patterns ---- */

static weir_stream *top_n(weir_job *job)
{
    return weir_first(read_by(job, WEIR_TYPE(priced), "shop"), 10, "price DESC, id");
}

static weir_stream *deduplicate(weir_job *job)
{
    return weir_max_by(read_by(job, WEIR_TYPE(named), "name"), "id");
}

static bool is_low(weir_call *call, const void *record)
{
    return ((const timed *)record)->few == 0;
}

static bool is_middling(weir_call *call, const void *record)
{
    const timed *e = record;
    return e->few >= 1 && e->few <= 7;
}

static bool is_high(weir_call *call, const void *record)
{
    return ((const timed *)record)->few == 9;
}

static void give_distance(weir_call *call, const weir_match *match)
{
    const timed *low = weir_match_first(match, "low"), *high = weir_match_first(match, "high");
    weir_emit(call, &(found){high->id - low->id});
}

static weir_stream *pattern(weir_job *job)
{
    weir_pattern climb = {
        .steps = {{"low", .where = is_low},
                  {"between", WEIR_NEXT, is_middling, .most = WEIR_UNLIMITED,
                   .inner_link = WEIR_NEXT},
                  {"high", WEIR_NEXT, is_high}},
        .gives = WEIR_TYPE(found),
        .on_match = give_distance,
    };
    return weir_find_matches(read_in_time(job, WEIR_TYPE(timed), "shop"), &climb);
}

#define X_IS(expression) "CREATE VIEW found AS SELECT " expression " AS x FROM `result`"

static const struct {
    const char *name;
    weir_stream *(*build)(weir_job *job);
    const char *view;
} CASES[] = {
    {"csv", csv, X_IS("x")},
    {"json", json, X_IS("x")},
    {"raw", raw, X_IS("`value`")},
    {"write-csv", write_csv, NULL},
    {"write-json", write_json, NULL},
    {"few-keys", few_keys, X_IS("total + most + n")},
    {"many-keys", many_keys, X_IS("shop + id")},
    {"string-keys", string_keys, X_IS("shop + CHAR_LENGTH(url)")},
    {"composite-keys", composite_keys, X_IS("n * n * few")},
    {"tumble", tumble, X_IS("many")},
    {"hop", hop, X_IS("most + n")},
    {"session", session, X_IS("x")},
    {"join-small", join_small, X_IS("label")},
    {"join-large", join_large, X_IS("x")},
    {"join-outer", join_outer, X_IS("x")},
    {"join-anti", join_anti, X_IS("x")},
    {"join-interval", join_interval, X_IS("x")},
    {"join-window", join_window, X_IS("x")},
    {"top-n", top_n, X_IS("id")},
    {"deduplicate", deduplicate, X_IS("shop")},
    {"pattern", pattern, X_IS("x")},
};

int main(int argc, char **argv)
{
    for (size_t i = 0; argc == 4 && i < sizeof CASES / sizeof *CASES; i++) {
        if (strcmp(CASES[i].name, argv[2]) != 0) continue;
        weir_job *job = new_job(argv[1], WEIR_AUTOMATIC);
        weir_stream *result = CASES[i].build(job);
        if (CASES[i].view) {
            weir_to_view(result, "result", NULL);
            weir_job_add_sql(job, CASES[i].view);
            weir_job_add_sql(job, argv[3]);
        }
        return run_job(job);
    }
    fputs("usage: api-matrix THREADS CASE STATEMENT\n", stderr);
    return 2;
}
