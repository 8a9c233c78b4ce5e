/* Raises an alert when a card is tried with small payments and then, within ten minutes, charged a
 * hundred times as much. Reads a CSV file of card, cents and time. */
#include <stdio.h>
#include <weir.h>

WEIR_RECORD(payment, (STRING, card), (BIGINT, cents), (TIMESTAMP, time));
WEIR_RECORD(alert, (STRING, card), (BIGINT, probes), (BIGINT, cents), (TIMESTAMP, time));

static bool is_small(weir_call *call, const void *record)
{
    return ((const payment *)record)->cents < 200;
}

static bool dwarfs_the_probe(weir_call *call, const void *record, const weir_match *so_far)
{
    const payment *next = record, *probe = weir_match_last(so_far, "probes");
    return !is_small(call, next) && next->cents >= 100 * probe->cents;
}

static void raise_alert(weir_call *call, const weir_match *match)
{
    const payment *haul = weir_match_first(match, "haul");
    int64_t probes = (int64_t)weir_match_count(match, "probes");
    weir_emit(call, &(alert){haul->card, probes, haul->cents, haul->time});
}

int main(int argc, char **argv)
{
    const char *path = argc > 1 ? argv[1] : "payments.csv";
    weir_job *job = weir_job_new(NULL);
    weir_stream *payments =
        weir_read(job, WEIR_TYPE(payment),
                  WEIR_WITH({"connector", "filesystem"}, {"path", path}, {"format", "csv"}));
    payments =
        weir_with_timestamps(payments, &(weir_time){.field = "time", .out_of_orderness_ms = 5000});

    weir_pattern theft = {
        .steps =
            {{.name = "probes", .where = is_small, .most = WEIR_UNLIMITED, .inner_link = WEIR_NEXT},
             {.name = "haul", .link = WEIR_NEXT, .where_so_far = dwarfs_the_probe}},
        .within_ms = 600000,
        .skip = WEIR_SKIP_PAST_LAST,
        .gives = WEIR_TYPE(alert),
        .on_match = raise_alert,
    };
    weir_print(weir_find_matches(weir_key_by(payments, "card"), &theft));

    weir_error err;
    if (weir_job_run(job, &err) != WEIR_OK) fprintf(stderr, "%s\n", err.message);
    weir_job_free(job);
    return err.code != WEIR_OK;
}
