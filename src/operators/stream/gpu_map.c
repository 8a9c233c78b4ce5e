#include "operators/stream/gpu_map.h"

#include "gpu/conveyor.h"

const weir_gpu *weir_current_gpu(weir_call *call, const weir_gpus *gpus)
{
    stream_call *c = stream_call_of(call, __func__);
    if (!c) return NULL;
    weir_error err = {.message = "`gpus` is NULL"};
    if (gpus && gpus_check_workers(gpus, c->worker_count, &err) == WEIR_OK)
        return &gpus->items[gpu_index_of(gpus, c->worker_index)];
    call_refuse(c, "weir_current_gpu: %s", err.message);
    return NULL;
}

void gpu_map_batch(weir_call *call, const void *records, void *out, size_t count)
{
    weir_error err;
    if (conveyor_run(((stream_call *)call)->extension, records, out, count, &err) != WEIR_OK)
        memory_unwind(&err);
}

op *gpu_map_new(const op_env *env, const plan_node *node)
{
    const gpu_map_spec *spec = node->callback->spec;
    weir_error err;
    if (gpus_check_workers(spec->gpus, env->worker_count, &err) != WEIR_OK) memory_unwind(&err);
    op *self = stateless_new(env, node);
    for (int i = 0; i < env->worker_count; i++) {
        conveyor *own;
        const gpu_program *p = &spec->programs[gpu_index_of(spec->gpus, i)];
        if (conveyor_new(env->arena, p, &own, &err) != WEIR_OK) memory_unwind(&err);
        stateless_calls(self)[i].extension = own;
    }
    return self;
}
