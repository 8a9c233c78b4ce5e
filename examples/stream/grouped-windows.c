/* Four instances of a source make readings as fast as they can. Every half second, each of
 * ten sensors reports the sum of its last two and a half seconds. */
#include <stdio.h>
#include <stdlib.h>
#include <weir.h>

WEIR_RECORD(reading, (BIGINT, sensor), (BIGINT, amount));

static weir_polled generate(weir_call *call, void *state)
{
    const int64_t *each = weir_context(call);
    int64_t *made = state;
    for (int i = 0; i < 1000 && *made < *each; i++) weir_emit(call, &(reading){(*made)++ % 10, 1});
    return *made < *each ? WEIR_HAS_MORE : WEIR_FINISHED;
}

int main(int argc, char **argv)
{
    int64_t each = argc > 1 ? strtoll(argv[1], NULL, 10) : 20000000;
    weir_job *job = weir_job_new(NULL);
    weir_source sensors = {.gives = WEIR_TYPE(reading),
                           .parallelism = 4,
                           .poll = generate,
                           .state_bytes = sizeof(int64_t),
                           .context = &each};
    weir_stream *by_sensor = weir_key_by(weir_from_source(job, &sensors), "sensor");

    weir_windows recent = {
        .kind = WEIR_SLIDING, .clock = WEIR_PROCESSING_TIME, .size_ms = 2500, .slide_ms = 500};
    weir_print(weir_window_sum(by_sensor, &recent, "amount"));

    weir_error err;
    if (weir_job_run(job, &err) != WEIR_OK) fprintf(stderr, "%s\n", err.message);
    weir_job_free(job);
    return err.code != WEIR_OK;
}
