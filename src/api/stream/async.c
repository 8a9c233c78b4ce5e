/* Builds an async operator. */
#include "operators/stream/async/async.h"

#include "api/stream/graph.h"

#define USUAL_CAPACITY 100
#define MAX_CAPACITY 1000000
#define USUAL_TIMEOUT_MS (3 * MS_PER_MINUTE)

static weir_async_options with_defaults(weir_job *job, weir_async_options o)
{
    weir_retries *r = &o.retries;
    if (o.capacity < 0 || o.capacity > MAX_CAPACITY)
        job_refuse(job, "`capacity` is %d, and must be from 1 to %d", o.capacity, MAX_CAPACITY);
    if (o.timeout_ms < 0 || r->count < 0 || r->delay_ms < 0 || r->max_delay_ms < 0)
        job_refuse(job, "`timeout_ms` and the numbers in `retries` must not be negative");
    if (r->multiplier != 0 && !(r->multiplier >= 1))
        job_refuse(job, "`retries.multiplier` must be at least 1");
    if (!r->count && (r->delay_ms || r->if_empty)) job_refuse(job, "`retries` needs a `count`");
    if (!o.capacity) o.capacity = USUAL_CAPACITY;
    if (!o.timeout_ms) o.timeout_ms = USUAL_TIMEOUT_MS;
    if (r->multiplier == 0) r->multiplier = 1;
    if (!r->max_delay_ms || r->max_delay_ms > LATEST_MS) r->max_delay_ms = LATEST_MS;
    return o;
}

weir_stream *weir_async(weir_stream *input, const weir_async_options *options)
{
    weir_job *job = job_of(input);
    BUILDING(job, NULL);
    REQUIRE(job, options);
    REQUIRE(job, options->on_request);
    const layout *gives = layout_or_same(options->gives, input);
    async_spec *spec = ARENA_NEW(&job->arena, async_spec, 1);
    spec->options = with_defaults(job, *options);
    spec->mailbox = mailbox_new(&job->arena, gives, (uint32_t)spec->options.capacity);
    callback_node draft = {
        .properties = arena_printf(&job->arena, "asks about: %s\n",
                                   layout_signature(&job->arena, input->layout)),
        .make = async_new,
        .spec = spec,
        .keeps_state = true,
        .stays_in_slot = true,
        .context = options->context,
    };
    return stream_new_callback(job, gives, draft, &input, 1);
}
