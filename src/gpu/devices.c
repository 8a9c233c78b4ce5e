#include "gpu/devices.h"

#include <inttypes.h>
#include <pthread.h>

#define MOST_PLATFORMS 16
#define MOST_DEVICES 128 /* of one platform */
#define MOST_NAME_BYTES 1024

typedef struct found_device {
    weir_gpu gpu;
    cl_platform_id platform;
    bool is_gpu;
} found_device;

typedef struct search {
    arena *arena;
    const opencl *cl;
    found_device *devices;
    int count;
} search;

static void add_device(search *s, cl_platform_id platform, cl_device_id id)
{
    const opencl *cl = s->cl;
    cl_bool is_available = CL_FALSE;
    cl_device_type kind = 0;
    cl_ulong memory_bytes = 0;
    char name[MOST_NAME_BYTES] = "", platform_name[MOST_NAME_BYTES] = "";
    cl->GetDeviceInfo(id, CL_DEVICE_AVAILABLE, sizeof is_available, &is_available, NULL);
    cl->GetDeviceInfo(id, CL_DEVICE_TYPE, sizeof kind, &kind, NULL);
    cl->GetDeviceInfo(id, CL_DEVICE_GLOBAL_MEM_SIZE, sizeof memory_bytes, &memory_bytes, NULL);
    cl->GetDeviceInfo(id, CL_DEVICE_NAME, sizeof name, name, NULL);
    cl->GetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof platform_name, platform_name, NULL);
    if (!is_available) return;
    weir_gpu gpu = {arena_cstring(s->arena, str_trim(str_of(name))),
                    arena_cstring(s->arena, str_of(platform_name)), memory_bytes, .device = id};
    ARENA_PUSH(s->arena, s->devices, s->count,
               (found_device){gpu, platform, kind & CL_DEVICE_TYPE_GPU});
}

/* OpenCL reports having no platform, or no device, as an error. A broken driver hides no other. */
static weir_status find_devices(void *context, weir_error *err)
{
    (void)err;
    search *s = context;
    cl_platform_id platforms[MOST_PLATFORMS];
    cl_device_id ids[MOST_DEVICES];
    cl_uint platform_count, count;
    if (s->cl->GetPlatformIDs(MOST_PLATFORMS, platforms, &platform_count) != CL_SUCCESS)
        return WEIR_OK;
    for (cl_uint p = 0; p < MIN(platform_count, MOST_PLATFORMS); p++) {
        if (s->cl->GetDeviceIDs(platforms[p], CL_DEVICE_TYPE_ALL, MOST_DEVICES, ids, &count))
            continue;
        for (cl_uint i = 0; i < MIN(count, MOST_DEVICES); i++) add_device(s, platforms[p], ids[i]);
    }
    return WEIR_OK;
}

/* Drivers set themselves up in these calls, and PoCL hides its devices from others meanwhile. */
static weir_status find_devices_alone(search *s, weir_error *err)
{
    static pthread_mutex_t finding = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&finding);
    weir_status status = memory_guard(find_devices, s, err);
    pthread_mutex_unlock(&finding);
    return status;
}

static bool has_name(const found_device *d, const char *name)
{
    return !name || strcasestr(d->gpu.name, name) || strcasestr(d->gpu.platform, name);
}

static weir_status refuse_too_few(const search *s, weir_gpu_options request, int fitting_count,
                                  weir_error *err)
{
    int wanted = MAX(request.count, 1);
    error_set(err, WEIR_INVALID, NO_PLACE, "the job needs %d GPU%s", wanted,
              wanted == 1 ? "" : "s");
    if (request.name) error_append(err, " named '%s'", request.name);
    error_append(err, ", but this machine has %d", fitting_count);
    if (fitting_count) error_append(err, " (see `threads` and `workers_per_gpu`)");
    if (!s->count) error_append(err, ": OpenCL finds no device, so a driver may be missing");
    for (int i = 0; i < s->count; i++) {
        const found_device *d = &s->devices[i];
        bool is_of_wrong_kind = !d->is_gpu && !request.takes_any_kind;
        error_append(err, "%s%s%s", i ? "; " : ". OpenCL finds ", d->gpu.name,
                     is_of_wrong_kind ? ", which is no GPU (see `takes_any_kind`)" : "");
    }
    return WEIR_INVALID;
}

static void release(void *object)
{
    const gpu_set *set = object;
    for (int i = 0; i < set->chosen.count; i++)
        set->cl.ReleaseContext(set->chosen.items[i].context);
}

static weir_status take(gpu_set *set, const found_device *d, weir_gpu *out, weir_error *err)
{
    cl_int code;
    cl_context_properties properties[] = {CL_CONTEXT_PLATFORM, (cl_context_properties)d->platform,
                                          0};
    *out = d->gpu;
    out->context = set->cl.CreateContext(properties, 1, &out->device, NULL, NULL, &code);
    TRY(opencl_check(code, out->name, "be opened", err));
    set->chosen.count++;
    return WEIR_OK;
}

weir_status gpu_set_open(arena *a, weir_gpu_options request, gpu_set **out, weir_error *err)
{
    gpu_set *set = *out = ARENA_NEW(a, gpu_set, 1);
    search s = {a, .cl = &set->cl};
    TRY(opencl_load(&set->cl, err));
    TRY(find_devices_alone(&s, err));

    const found_device **fitting = NULL;
    int count = 0;
    for (int wants_gpu = 1; wants_gpu >= !request.takes_any_kind; wants_gpu--)
        for (int i = 0; i < s.count; i++)
            if (s.devices[i].is_gpu == wants_gpu && has_name(&s.devices[i], request.name))
                ARENA_PUSH(a, fitting, count, &s.devices[i]);
    if (!count || count < request.count) return refuse_too_few(&s, request, count, err);

    if (request.count) count = request.count;
    weir_gpu *taken = ARENA_NEW(a, weir_gpu, count);
    set->chosen = (weir_gpus){taken, 0, request.workers_per_gpu};
    arena_defer(a, release, set);
    for (int i = 0; i < count; i++) TRY(take(set, fitting[i], &taken[i], err));
    return WEIR_OK;
}

weir_status gpus_check_workers(const weir_gpus *gpus, int64_t worker_count, weir_error *err)
{
    int64_t served = (int64_t)gpus->count * gpus->workers_per_gpu;
    if (worker_count <= served) return WEIR_OK;
    return refuse(err, NO_PLACE,
                  "the job has %" PRId64 " workers, but GPUs for %" PRId64
                  "; lower its `threads`, or raise `count` or `workers_per_gpu`",
                  worker_count, served);
}
