/* C parses a log of "SECOND SENSOR CELSIUS" lines, SQL averages each sensor's minutes, and C
 * reports the minutes that are five degrees off the one before. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <weir.h>

WEIR_RECORD(reading, (BIGINT, second), (STRING, sensor), (DOUBLE, celsius));
WEIR_RECORD(average, (STRING, sensor), (TIMESTAMP, start), (DOUBLE, celsius));

static const weir_state LAST = {.name = "last", .type = WEIR_TYPE(DOUBLE)};

static void parse(weir_call *call, const void *record, void *out)
{
    const char *line =
        weir_printf(call, "%.*s", WEIR_TEXT_ARGS(*(const weir_text *)record)).text.data;
    reading *parsed = out;
    char *name, *end;
    parsed->second = strtoll(line, &name, 10);
    name += strspn(name, " ");
    parsed->sensor = (weir_text){name, strcspn(name, " ")};
    parsed->celsius = strtod(name + parsed->sensor.size, &end);
    if (name == line || end == name + parsed->sensor.size) weir_fail(call, "it is no reading");
}

static void report_jumps(weir_call *call, const void *record)
{
    const average *now = record;
    const double *last = weir_state_get(call, &LAST);
    if (last && fabs(now->celsius - *last) >= 5) weir_emit(call, now);
    weir_state_set(call, &LAST, &now->celsius);
}

int main(int argc, char **argv)
{
    weir_job *job = weir_job_new(NULL);
    weir_stream *lines = weir_read_lines(job, argc > 1 ? argv[1] : "-");
    weir_stream *readings = weir_with_timestamps(
        weir_map(lines, WEIR_TYPE(reading), parse, NULL),
        &(weir_time){.field = "second", .unit_ms = 1000, .out_of_orderness_ms = 5000});
    weir_to_view(readings, "readings", &(weir_table){.event_time = "at"});

    weir_stream *averages = weir_from_query(
        job, WEIR_TYPE(average),
        "SELECT sensor, window_start AS `start`, window_time, AVG(celsius) AS celsius "
        "FROM TUMBLE(TABLE readings, DESCRIPTOR(`at`), INTERVAL '1' MINUTE) "
        "GROUP BY sensor, window_start, window_end, window_time",
        NULL);
    weir_print(weir_process(weir_key_by(averages, "sensor"),
                            &(weir_processor){.on_record = report_jumps, .states = {&LAST}}));

    weir_error err;
    if (weir_job_run(job, &err) != WEIR_OK) fprintf(stderr, "%s\n", err.message);
    weir_job_free(job);
    return err.code != WEIR_OK;
}
