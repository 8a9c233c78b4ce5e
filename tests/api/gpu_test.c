/* On two of PoCL's devices, which are the CPU. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#include <cmocka.h>
#include <weir.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))
#define POCL .name = "portable", .takes_any_kind = true
#define WIDE 300

WEIR_ARRAY(numbers, INT, WIDE);
WEIR_RECORD(wide, (BIGINT, time), (INT, divisor), (numbers, x));
WEIR_ARRAY(three, BIGINT, 3);
WEIR_RECORD(summary, (three, sums), (BIGINT, untouched));

/* The division would trap on a record of zeros. */
static const char SOURCE[] =
    "typedef struct { long time; int divisor; int x[300]; } wide;\n"
    "typedef struct { long sums[3]; long untouched; } summary;\n"
    "kernel void sum(global const wide *in, global summary *out, global const int *weights,\n"
    "                constant long *offset) {\n"
    "    size_t r = get_global_id(0) / 3, part = get_global_id(0) % 3;\n"
    "    for (int i = part; i < 300; i += 3) out[r].sums[part] += in[r].x[i] * weights[i];\n"
    "    out[r].sums[part] = out[r].sums[part] / in[r].divisor + *offset;\n"
    "}\n"
    "kernel void square(global const long *in, global long *out) {\n"
    "    out[get_global_id(0)] = in[get_global_id(0)] * in[get_global_id(0)];\n"
    "}\n";

static const weir_kernel SQUARE = {SOURCE, "square"};

/* The driver, with its compiler, keeps memory until the process ends. */
const char *__asan_default_options(void); /* NOLINT(bugprone-reserved-identifier) */
WEIR_API const char *__asan_default_options(void)
{
    return "detect_leaks=0";
}

static void run(weir_job *job)
{
    weir_error err;
    if (weir_job_run(job, &err) != WEIR_OK) fail_msg("%s", err.message);
}

static void assert_refused(weir_job *job, const char *part)
{
    weir_error err;
    assert_int_equal(weir_job_run(job, &err), WEIR_INVALID);
    if (!strstr(err.message, part)) fail_msg("'%s' does not say '%s'", err.message, part);
    weir_job_free(job);
}

static weir_stream *one_number(weir_job *job)
{
    static const int64_t SEVEN = 7;
    return weir_from_array(job, WEIR_TYPE(BIGINT), &SEVEN, 1);
}

static summary summarize(const wide *record, const int32_t *weights, int64_t offset)
{
    summary s = {{0}};
    for (int i = 0; i < WIDE; i++) s.sums[i % 3] += (int64_t)record->x[i] * weights[i];
    for (int i = 0; i < 3; i++) s.sums[i] = s.sums[i] / record->divisor + offset;
    return s;
}

static void check_sums(size_t count, weir_job_options options, const char *step_size, unsigned seed)
{
    wide *records = calloc(count + 1, sizeof *records);
    int32_t weights[WIDE], copy[WIDE];
    int64_t offset = rand_r(&seed);
    for (int i = 0; i < WIDE; i++) copy[i] = weights[i] = rand_r(&seed) % 2001 - 1000;
    for (size_t r = 0; r < count; r++) {
        records[r] = (wide){(int64_t)r * 10, 1 + rand_r(&seed) % 9};
        for (int i = 0; i < WIDE; i++) records[r].x[i] = rand_r(&seed) % 2001 - 1000;
    }
    weir_job *job = weir_job_new(&options);
    weir_job_set(job, "weir.step.size", step_size);
    const weir_gpus *gpus = weir_job_use_gpus(job, &(weir_gpu_options){.workers_per_gpu = 2, POCL});
    weir_stream *input = weir_with_timestamps(weir_from_array(job, WEIR_TYPE(wide), records, count),
                                              &(weir_time){"time"});
    weir_kernel kernel = {SOURCE, "sum", .width = 3,
                          .constants = {{copy, sizeof copy}, {&offset, sizeof offset}}};
    const weir_results *out =
        weir_collect(weir_map_on_gpu(input, gpus, WEIR_TYPE(summary), &kernel));
    memset(copy, 0, sizeof copy);
    run(job);
    assert_int_equal(out->count, count);
    for (size_t r = 0; r < count; r++) {
        summary expected = summarize(&records[r], weights, offset);
        assert_memory_equal((const summary *)out->records + r, &expected, sizeof expected);
        assert_int_equal(out->timestamps_ms[r], records[r].time);
    }
    weir_job_free(job);
    free(records);
}

/* A slice is 128 of these records, and a batch 1,024. */
static void a_kernel_gives_what_plain_c_does(void **state)
{
    static const size_t COUNTS[] = {0, 1, 127, 129, 385, 1024, 6001};
    for (size_t i = 0; i < COUNT_OF(COUNTS); i++) {
        weir_job_options options = {.mode = i % 2 ? WEIR_STREAMING : WEIR_BATCH, .threads = i % 3};
        check_sums(COUNTS[i], options, "0", (unsigned)i);
    }
    check_sums(20, (weir_job_options){.mode = WEIR_STREAMING}, "1 b", 99);
}

static void a_job_resumes(void **state)
{
    char folder[] = "/tmp/weir-gpu-XXXXXX";
    assert_non_null(mkdtemp(folder));
    static const int64_t NUMBERS[] = {1, 2, 3, 4, 5};
    for (int is_second = 0; is_second < 2; is_second++) {
        weir_job *job = weir_job_new(&(weir_job_options){.checkpoint_folder = folder});
        weir_job_set(job, "weir.step.size", "1 b");
        weir_job_set(job, "weir.step.limit", "2");
        if (is_second)
            weir_job_set(job, "execution.checkpointing.externalized-checkpoint-retention",
                         "DELETE_ON_CANCELLATION");
        const weir_gpus *gpus = weir_job_use_gpus(job, &(weir_gpu_options){1 + is_second, POCL});
        weir_stream *input = weir_from_array(job, WEIR_TYPE(BIGINT), NUMBERS, COUNT_OF(NUMBERS));
        const weir_results *out = weir_collect(weir_map_on_gpu(input, gpus, NULL, &SQUARE));
        run(job);
        static const int64_t EXPECTED[][2] = {{1, 4}, {9, 16}};
        assert_int_equal(out->count, 2);
        assert_memory_equal(out->records, EXPECTED[is_second], sizeof *EXPECTED);
        weir_job_free(job);
    }
}

/* ---- Who gets which ---- */

typedef struct census {
    const weir_gpus *gpus;
    const weir_gpu *by_worker[8];
    int worker_count;
} census;

static void note_gpu(weir_call *call)
{
    census *c = weir_context(call);
    c->by_worker[weir_worker_index(call)] = weir_current_gpu(call, c->gpus);
    c->worker_count = weir_worker_count(call);
}

static bool keeps_all(weir_call *call, const void *record)
{
    return true;
}

static weir_job *take_census(int threads, weir_gpu_options request, census *c)
{
    weir_job *job = weir_job_new(&(weir_job_options){.threads = threads});
    *c = (census){weir_job_use_gpus(job, &request)};
    weir_stream *kept = weir_filter(one_number(job), keeps_all, c);
    weir_collect(weir_with_lifecycle(kept, &(weir_lifecycle){.open = note_gpu}));
    return job;
}

static void each_worker_gets_its_own(void **state)
{
    static const struct {
        int threads, count, workers_per_gpu, expected_gpus, expected_workers;
    } CASES[] = {{0, 0, 0, 2, 2}, {1, 0, 0, 1, 1}, {0, 1, 3, 1, 3}, {3, 0, 2, 2, 3}};
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        census c;
        weir_gpu_options request = {CASES[i].count, CASES[i].workers_per_gpu, POCL};
        weir_job *job = take_census(CASES[i].threads, request, &c);
        run(job);
        assert_int_equal(c.gpus->count, CASES[i].expected_gpus);
        assert_int_equal(c.worker_count, CASES[i].expected_workers);
        for (int w = 0; w < c.worker_count; w++) {
            assert_true(c.by_worker[w]->memory_bytes && *c.by_worker[w]->name);
            assert_int_equal(c.by_worker[w]->device == c.by_worker[0]->device,
                             w % c.gpus->count == 0);
        }
        weir_job_free(job);
    }
}

static void too_few_are_refused(void **state)
{
    census c;
    assert_refused(
        take_census(3, (weir_gpu_options){POCL}, &c),
        "weir_job_use_gpus: the job needs 3 GPUs named 'portable', but this machine has 2");
    assert_refused(take_census(0, (weir_gpu_options){.name = "portable"}, &c), "which is no GPU");
    assert_refused(take_census(2, (weir_gpu_options){1, POCL}, &c), "2 workers, but GPUs for 1");

    weir_job *job = take_census(0, (weir_gpu_options){POCL}, &c);
    weir_job_set(job, "weir.threads", "3");
    assert_refused(job, "weir_current_gpu: the job has 3 workers, but GPUs for 2");

    job = weir_job_new(NULL);
    const weir_gpus *gpus = weir_job_use_gpus(job, &(weir_gpu_options){POCL});
    weir_collect(weir_map_on_gpu(one_number(job), gpus, NULL, &SQUARE));
    weir_job_set(job, "weir.threads", "3");
    assert_refused(job, "the job has 3 workers, but GPUs for 2");
}

static void misuse_is_named(void **state)
{
    static const struct {
        weir_kernel kernel;
        const weir_type *gives;
        const char *message;
    } CASES[] = {
        {{"kernel void f() { oops; }", "f"}, NULL, "undeclared identifier 'oops'"},
        {{SOURCE, "cube"}, NULL, "no kernel named 'cube'"},
        {{SOURCE, "sum"}, NULL, "'sum' has 4 arguments, but is given 2"},
        {{SOURCE, "sum", .constants = {{"", 0}}}, NULL, "cannot be empty"},
        {{SOURCE}, NULL, "`kernel->name` is NULL"},
        {{SOURCE, "square"}, WEIR_TYPE(STRING), "weir_map_on_gpu: STRING holds text"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        weir_job *job = weir_job_new(NULL);
        const weir_gpus *gpus = weir_job_use_gpus(job, &(weir_gpu_options){1, POCL});
        assert_null(weir_map_on_gpu(one_number(job), gpus, CASES[i].gives, &CASES[i].kernel));
        assert_refused(job, CASES[i].message);
    }
}

int main(void)
{
    setenv("POCL_DEVICES", "pthread pthread", true);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_kernel_gives_what_plain_c_does),
        cmocka_unit_test(a_job_resumes),
        cmocka_unit_test(each_worker_gets_its_own),
        cmocka_unit_test(too_few_are_refused),
        cmocka_unit_test(misuse_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
