/* Lists that belong to workers, across restores on other thread counts. */
#include "ways.h"

#define RECORD_COUNT 300

static triple records[RECORD_COUNT];
static triples got, expected;

static void describe(weir_job *job, void *processor)
{
    for (int i = 0; i < RECORD_COUNT; i++) records[i].a = i + 1;
    weir_stream *all = weir_from_array(job, WEIR_TYPE(triple), records, RECORD_COUNT);
    weir_stream *out =
        weir_with_lifecycle(weir_process(all, processor), &(weir_lifecycle){sizeof(int64_t)});
    weir_for_each(out, gather_triple, &got);
}

/* ---- A buffer that needs no callbacks but the last ---- */

static const weir_state WAITING = {"waiting", WEIR_TYPE(C_STRING), WEIR_SPLIT_LIST_STATE};

static void release(weir_call *call)
{
    size_t count;
    const char **waiting = weir_state_items(call, &WAITING, &count);
    for (size_t i = 0; i < count; i++) weir_emit(call, &(triple){strtol(waiting[i], NULL, 10)});
    weir_state_clear(call, &WAITING);
}

static void keep_back(weir_call *call, const void *record)
{
    char digits[32];
    snprintf(digits, sizeof digits, "%ld", ((const triple *)record)->a);
    weir_state_add(call, &WAITING, &(const char *){digits});
    if (weir_state_count(call, &WAITING) >= 17) release(call);
}

static void no_item_of_a_split_list_is_lost_or_doubled(void **unused)
{
    weir_processor buffer = {.on_record = keep_back, .on_end = release, .states = {&WAITING}};
    for (expected.count = 0; expected.count < RECORD_COUNT;)
        add_triple(&expected, (triple){(int64_t)expected.count + 1});
    for (size_t i = 0; i <= COUNT_OF(STREAMING_WAYS); i++) {
        got.count = 0;
        run_in(i < COUNT_OF(STREAMING_WAYS) ? STREAMING_WAYS[i]
                                            : (way){{.mode = WEIR_BATCH}, "1", "40"},
               describe, &buffer);
        assert_same_in_any_order(&got, &expected);
    }
}

/* ---- A sum in each worker's own bytes ---- */

static const weir_state PARTS = {"parts", WEIR_TYPE(BIGINT), WEIR_UNION_LIST_STATE};
static int64_t saved_total;
static int restore_count;

static void add_locally(weir_call *call, const void *record)
{
    *(int64_t *)weir_local(call) += ((const triple *)record)->a;
}

static void save_part(weir_call *call)
{
    if (weir_worker_index(call) == 0) saved_total = 0;
    saved_total += *(int64_t *)weir_local(call);
    weir_state_set_items(call, &PARTS, weir_local(call), 1);
}

/* Every worker sees all the parts, and the last takes them over. */
static void take_parts(weir_call *call)
{
    size_t count;
    const int64_t *parts = weir_state_items(call, &PARTS, &count);
    int64_t total = 0;
    for (size_t i = 0; i < count; i++) total += parts[i];
    if (total != saved_total) weir_fail(call, "%ld of %ld", total, saved_total);
    if (weir_worker_index(call) == weir_worker_count(call) - 1)
        *(int64_t *)weir_local(call) = total;
    restore_count++;
}

static void emit_part(weir_call *call)
{
    weir_emit(call, &(triple){*(int64_t *)weir_local(call)});
}

static void every_worker_gets_all_of_a_union_list(void **unused)
{
    weir_processor sum = {.on_record = add_locally,
                          .on_snapshot = save_part,
                          .on_restore = take_parts,
                          .on_end = emit_part,
                          .states = {&PARTS}};
    got.count = 0;
    run_in((way){{.mode = WEIR_STREAMING, .threads = 1}, "1", "70"}, describe, &sum);
    int64_t total = 0;
    for (size_t i = 0; i < got.count; i++) total += got.items[i].a;
    assert_int_equal(total, RECORD_COUNT * (RECORD_COUNT + 1) / 2);
    assert_int_equal(restore_count, 2 + 3 + 4 + 1);
}

static void a_snapshot_cannot_emit(void **unused)
{
    char folder[] = "/tmp/weir-test-XXXXXX";
    weir_job *job = quiet_job((weir_job_options){.checkpoint_folder = mkdtemp(folder)});
    describe(job, &(weir_processor){.on_record = add_locally, .on_snapshot = emit_part});
    assert_job_fails(job, WEIR_INVALID, "weir_emit: this callback cannot emit");
    remove_tree(folder);
}

static const weir_tag BASE = {"base", WEIR_TYPE(BIGINT)};

static void note_base(weir_call *call)
{
    *(int64_t *)weir_local(call) = *(const int64_t *)weir_variable(call, &BASE, NULL);
}

static void pass_over(weir_call *call, const void *record)
{
}

static void emit_local(weir_call *call)
{
    weir_emit(call, weir_local(call));
}

static void a_worker_with_no_records_is_opened_before_its_end(void **unused)
{
    static const int64_t SEVEN = 7;
    weir_job *job = weir_job_new(&(weir_job_options){.threads = 3});
    weir_stream *ends =
        weir_process(weir_from_array(job, WEIR_TYPE(BIGINT), &SEVEN, 1),
                     &(weir_processor){.on_record = pass_over, .on_end = emit_local});
    weir_with_lifecycle(ends, &(weir_lifecycle){sizeof SEVEN, note_base});
    weir_with_variable(ends, &BASE, weir_from_array(job, WEIR_TYPE(BIGINT), &SEVEN, 1));
    const weir_results *results = weir_collect(ends);
    run_job(job);
    assert_int_equal(results->count, 3);
    assert_memory_equal(results->records, ((int64_t[]){7, 7, 7}), 3 * sizeof SEVEN);
    weir_job_free(job);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_item_of_a_split_list_is_lost_or_doubled),
        cmocka_unit_test(every_worker_gets_all_of_a_union_list),
        cmocka_unit_test(a_snapshot_cannot_emit),
        cmocka_unit_test(a_worker_with_no_records_is_opened_before_its_end),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
