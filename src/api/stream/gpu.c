/* A job's GPUs, and the streams that they make. */
#include <inttypes.h>

#include "api/stream/graph.h"
#include "operators/stream/gpu_map.h"

/* So that a chunk of wide records still makes a full batch. */
#define CHUNK_BYTES (2 * MIB)
#define MOST_WIDTH ((size_t)1 << 20)

typedef struct job_gpus {
    weir_gpus given;
    const gpu_set *set;
    const weir_job *job;
} job_gpus;

static void fit_settings(weir_job *job, const weir_gpus *gpus)
{
    arena *a = &job->arena;
    const settings *chosen = &job->session.settings;
    settings usual;
    settings_init(&usual);
    if (chosen->chunk_bytes == usual.chunk_bytes)
        weir_job_set(job, "weir.step.chunk-size", arena_printf(a, "%" PRId64, CHUNK_BYTES));
    if (!chosen->threads)
        weir_job_set(job, "weir.threads",
                     arena_printf(a, "%" PRId64, (int64_t)gpus->count * gpus->workers_per_gpu));
}

const weir_gpus *weir_job_use_gpus(weir_job *job, const weir_gpu_options *options)
{
    BUILDING(job, NULL);
    weir_gpu_options wanted = options ? *options : (weir_gpu_options){0};
    if (wanted.count < 0 || wanted.workers_per_gpu < 0)
        job_refuse(job, "`count` and `workers_per_gpu` cannot be negative");
    wanted.workers_per_gpu = MAX(wanted.workers_per_gpu, 1);
    int threads = (int)MIN(job->session.settings.threads, MAX_WORKERS);
    if (!wanted.count && threads) wanted.count = (threads - 1) / wanted.workers_per_gpu + 1;

    gpu_set *set;
    weir_error err;
    if (gpu_set_open(&job->arena, wanted, &set, &err) != WEIR_OK ||
        gpus_check_workers(&set->chosen, threads, &err) != WEIR_OK)
        job_refuse(job, "%s", err.message);
    fit_settings(job, &set->chosen);
    return arena_copy(&job->arena, &(job_gpus){set->chosen, set, job}, sizeof(job_gpus));
}

static void refuse_pointers(weir_job *job, const layout *l)
{
    if (l->points_elsewhere)
        job_refuse(
            job,
            "%s holds text or a list, which a GPU cannot follow; see WEIR_ARRAY and WEIR_CHARS",
            l->described->name);
}

weir_stream *weir_map_on_gpu(weir_stream *input, const weir_gpus *gpus, const weir_type *gives,
                             const weir_kernel *kernel)
{
    BUILDING(job_of(input), NULL);
    weir_job *job = input->job;
    REQUIRE(job, gpus);
    REQUIRE(job, kernel);
    REQUIRE(job, kernel->source);
    REQUIRE(job, kernel->name);
    const job_gpus *own = (const job_gpus *)gpus;
    if (own->job != job) job_refuse(job, "the GPUs belong to another job");
    if (kernel->width > MOST_WIDTH) job_refuse(job, "`width` is limited to %zu", MOST_WIDTH);
    const layout *out = layout_or_same(gives, input);
    refuse_pointers(job, input->layout);
    refuse_pointers(job, out);

    arena *a = &job->arena;
    gpu_program *programs = ARENA_ARRAY(a, gpu_program, gpus->count);
    for (int i = 0; i < gpus->count; i++) {
        weir_error err;
        programs[i] = (gpu_program){&own->set->cl, &gpus->items[i], .in_bytes = input->layout->size,
                                    .out_bytes = out->size};
        if (gpu_program_build(a, &programs[i], kernel, &err) != WEIR_OK)
            job_refuse(job, "%s", err.message);
    }
    gpu_map_spec spec = {{.map_batch = gpu_map_batch}, gpus, programs};
    callback_node draft = {.make = gpu_map_new, .spec = arena_copy(a, &spec, sizeof spec)};
    return stream_new_callback(job, out, draft, &input, 1);
}
