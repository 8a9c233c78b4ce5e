/* GPUs, through OpenCL, which is loaded when a job first asks for one. */
#ifndef WEIR_GPU_H
#define WEIR_GPU_H

#include "stream.h"

WEIR_BEGIN_DECLARATIONS

/* All zero for every GPU, with one worker each. */
typedef struct weir_gpu_options {
    int count;           /* by default, as many as the job's `threads` need, if it sets those */
    int workers_per_gpu; /* 1, by default */
    const char *name;    /* only those that have this in their name or their platform's */
    bool takes_any_kind; /* accelerators and CPUs count too, after the GPUs */
} weir_gpu_options;

typedef struct weir_gpu {
    const char *name, *platform;
    uint64_t memory_bytes;
    /* For the program's own OpenCL calls: a cl_device_id, and a cl_context that has just that. */
    struct _cl_device_id *device; /* NOLINT(bugprone-reserved-identifier) */
    struct _cl_context *context;  /* NOLINT(bugprone-reserved-identifier) */
} weir_gpu;

typedef struct weir_gpus {
    const weir_gpu *items;
    int count, workers_per_gpu;
} weir_gpus;

/* Finds the devices, which the job owns. If there are too few, the job has an error that lists what
 * there is. A job that does not set its `threads` gets as many workers as they serve. `options` may
 * be NULL. */
WEIR_API const weir_gpus *weir_job_use_gpus(weir_job *job, const weir_gpu_options *options);

/* Within any callback, `open` too: this worker's. NULL, and the job fails, if it has none. */
WEIR_API const weir_gpu *weir_current_gpu(weir_call *call, const weir_gpus *gpus);

#define WEIR_MAX_CONSTANTS 8

typedef struct weir_constant {
    const void *data;
    size_t size_bytes;
} weir_constant;

/* A function in OpenCL C, as in
 *
 *     kernel void NAME(global const IN *records, global OUT *out, global const T *constant, ...)
 *
 * Work item i works on record i / width. `out` begins zeroed. Copies of a record may be added to
 * fill a work group, and what is made of those is dropped. */
typedef struct weir_kernel {
    const char *source, *name;
    const char *options; /* for the compiler, as in "-D SIZE=128" */
    size_t width;        /* 1, by default */
    /* Each is copied to each GPU, once, by the call that takes the kernel. */
    weir_constant constants[WEIR_MAX_CONSTANTS];
} weir_kernel;

/* As weir_map, for types that hold no pointer. Each worker gives its GPU a batch at a time, in
 * slices, so that some are on their way there or back while the kernel works on another. */
WEIR_API weir_stream *weir_map_on_gpu(weir_stream *input, const weir_gpus *gpus,
                                      const weir_type *gives, const weir_kernel *kernel);

WEIR_END_DECLARATIONS

#endif
