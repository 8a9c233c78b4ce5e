/* Finds the OpenCL devices that a job asks for. */
#pragma once

#include "base/arena.h"
#include "gpu/opencl.h"
#include "weir/gpu.h"

typedef struct gpu_set {
    weir_gpus chosen;
    opencl cl;
} gpu_set;

/* Takes `request.count` of them, or all if that is 0. Refuses if there are too few, or none. They
 * are released with the arena. */
weir_status gpu_set_open(arena *a, weir_gpu_options request, gpu_set **out, weir_error *err);

/* Refuses if some of the workers would have no GPU. */
weir_status gpus_check_workers(const weir_gpus *gpus, int64_t worker_count, weir_error *err);

static inline int gpu_index_of(const weir_gpus *gpus, int worker)
{
    return worker % gpus->count;
}
