/* Arrow's batches, in and out. */
#include <errno.h>

#include "support.h"

/* ---- A stream of batches that are at hand ---- */

typedef struct shelf {
    struct ArrowSchema schema;
    struct ArrowArray batches[64];
    int count, next;
    bool fails_at_end, is_released;
} shelf;

static int get_schema(struct ArrowArrayStream *stream, struct ArrowSchema *out)
{
    shelf *s = stream->private_data;
    *out = s->schema;
    s->schema.release = NULL;
    return 0;
}

static int get_next(struct ArrowArrayStream *stream, struct ArrowArray *out)
{
    shelf *s = stream->private_data;
    if (s->next == s->count && s->fails_at_end) return EIO;
    *out = s->batches[s->next++];
    return 0;
}

static const char *get_last_error(struct ArrowArrayStream *stream)
{
    return "the shelf has fallen";
}

static void release_shelf(struct ArrowArrayStream *stream)
{
    ((shelf *)stream->private_data)->is_released = true;
    stream->release = NULL;
}

static weir_stream *read_shelf(weir_job *job, const weir_type *type, shelf *s)
{
    struct ArrowArrayStream stream = {get_schema, get_next, get_last_error, release_shelf, s};
    weir_stream *records = weir_from_arrow(job, type, &stream);
    assert_null(stream.release);
    return records;
}

static void put_on_shelf(weir_call *call, struct ArrowArray *batch)
{
    shelf *s = weir_context(call);
    s->batches[s->count++] = *batch;
    batch->release = NULL;
}

/* ---- There and back ---- */

WEIR_SCALAR(money, int64_t, "DECIMAL(15, 2)");
WEIR_SCALAR(micros, weir_wide, "TIMESTAMP_LTZ(6)");
WEIR_RECORD(point, (FLOAT, x), (C_STRING, name));
WEIR_NULLABLE(maybe_point, point);
WEIR_LIST(points, maybe_point);
WEIR_MAP(tally, C_STRING, SMALLINT);
WEIR_RECORD(everything, (BOOLEAN, flag), (TINYINT, tiny), (DOUBLE, real), (DATE, day), (TIME, time),
            (money, price), (micros, at), (BYTES, bytes), (maybe_point, origin), (points, path),
            (tally, counts));

static void every_type_comes_back_as_it_was(void **state)
{
    static const maybe_point PATH[] = {{{1.5F, "a"}}, {.is_null = true}, {{-2, NULL}}, {{0, ""}}};
    static const tally_entry COUNTS[] = {{"x", -1}, {"y", 300}};
    static everything given[2500];
    static shelf s;
    uint64_t seed = 1;
    for (int i = 0; i < (int)COUNT_OF(given); i++)
        given[i] = (everything){draw(&seed, 2),
                                (int8_t)i,
                                i / 8.0,
                                -i,
                                i,
                                -1001 * (int64_t)i,
                                (micros)i * -7000,
                                {i % 5 ? "\xff\0z" : NULL, draw(&seed, 4)},
                                PATH[draw(&seed, 4)],
                                {PATH + i % 2, draw(&seed, 4)},
                                {COUNTS, draw(&seed, 3)}};
    weir_job *job = weir_job_new(NULL);
    weir_stream *records = weir_from_array(job, WEIR_TYPE(everything), given, COUNT_OF(given));
    weir_stream_arrow_schema(records, &s.schema);
    weir_to_arrow(records, put_on_shelf, &s);
    run_job(job);
    weir_job_free(job);
    const char *const FORMATS[] = {"b",       "c", "g",  "tdD", "ttm", "d:15,2",
                                   "tsu:UTC", "z", "+s", "+l",  "+m"};
    for (size_t i = 0; i < COUNT_OF(FORMATS); i++)
        assert_string_equal(s.schema.children[i]->format, FORMATS[i]);
    assert_int_equal(((const int64_t *)s.batches->children[6]->buffers[1])[2], -14);

    job = weir_job_new(&(weir_job_options){.threads = 4});
    weir_job_set(job, "weir.step.chunk-size", "20 kb");
    weir_to_view(read_shelf(job, WEIR_TYPE(everything), &s), "back", NULL);
    weir_to_view(weir_from_array(job, WEIR_TYPE(everything), given, COUNT_OF(given)), "given",
                 NULL);
    const char *query = "SELECT CAST(ROW(flag, tiny, `real`, `day`, `time`, price, `at`, "
                        "TO_BASE64(`bytes`), origin, "
                        "path, counts) AS STRING) FROM ";
    const weir_results *seen[2];
    for (int i = 0; i < 2; i++) {
        char text[256];
        snprintf(text, sizeof text, "%s%s", query, i ? "back" : "given");
        seen[i] = weir_collect(weir_from_query(job, WEIR_TYPE(C_STRING), text, NULL));
    }
    run_job(job);
    assert_int_equal(seen[1]->count, COUNT_OF(given));
    for (size_t i = 0; i < COUNT_OF(given); i++)
        assert_string_equal(((const char *const *)seen[1]->records)[i],
                            ((const char *const *)seen[0]->records)[i]);
    weir_job_free(job);
    assert_true(s.is_released);
}

/* ---- Batches as others make them ---- */

static void forget_schema(struct ArrowSchema *schema)
{
    schema->release = NULL;
}

static void forget_array(struct ArrowArray *array)
{
    array->release = NULL;
}

/* The last two of three rows: (NULL, 4000000000, ...) and ("red", 7, ...). */
static shelf foreign_shelf(void)
{
    static struct ArrowSchema names = {"U"}, colour = {"c", "colour", .dictionary = &names},
                              size = {"I", "size"}, half = {"e", "half"},
                              *fields[] = {&colour, &size, &half};
    static const int64_t OFFSETS[] = {0, 4, 7};
    static const int8_t INDICES[] = {0, 99, 1};
    static const uint32_t SIZES[] = {1, 2, 4000000000, 7};
    static const void *name_buffers[] = {NULL, OFFSETS, "bluered"},
                      *colour_buffers[] = {"\x05", INDICES}, *size_buffers[] = {NULL, SIZES},
                      *no_buffers[] = {NULL};
    static struct ArrowArray dictionary = {2, .n_buffers = 3, .buffers = name_buffers},
                             colours = {3, -1, .n_buffers = 2, .buffers = colour_buffers,
                                        .dictionary = &dictionary},
                             sizes = {3, .offset = 1, .n_buffers = 2, .buffers = size_buffers},
                             *children[] = {&colours, &sizes, &sizes};
    struct ArrowArray batch = {2, 0, 1, 1, 3, no_buffers, children, .release = forget_array},
                      empty = batch;
    empty.length = 0;
    return (shelf){
        {"+s", .n_children = 3, .children = fields, .release = forget_schema}, {empty, batch}, 2};
}

WEIR_RECORD(shirt, (DOUBLE, size), (C_STRING, colour));

static void columns_are_found_by_name_and_converted(void **state)
{
    shelf s = foreign_shelf();
    weir_job *job = weir_job_new(NULL);
    const weir_results *seen = weir_collect(read_shelf(job, WEIR_TYPE(shirt), &s));
    run_job(job);
    const shirt *shirts = seen->records;
    assert_int_equal(seen->count, 2);
    assert_true(shirts[0].size == 4e9 && !shirts[0].colour && shirts[1].size == 7);
    assert_string_equal(shirts[1].colour, "red");
    weir_job_free(job);
}

WEIR_RECORD(with_half, (FLOAT, half));
WEIR_RECORD(with_number, (INT, colour));

static void what_does_not_fit_is_refused_and_released(void **state)
{
    const struct {
        const weir_type *type;
        weir_status code;
        const char *message;
    } cases[] = {
        {WEIR_TYPE(point), WEIR_INVALID, "weir_from_arrow: the batches have no column 'x'"},
        {WEIR_TYPE(with_half), WEIR_INVALID, "'half', whose format is 'e'"},
        {WEIR_TYPE(with_number), WEIR_INVALID, "for the field 'colour'"},
        {WEIR_TYPE(shirt), WEIR_IO, "the shelf has fallen"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        shelf s = foreign_shelf();
        s.fails_at_end = true;
        weir_job *job = weir_job_new(NULL);
        weir_collect(read_shelf(job, cases[i].type, &s));
        assert_job_fails(job, cases[i].code, cases[i].message);
        assert_true(s.is_released);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(every_type_comes_back_as_it_was),
        TEST(columns_are_found_by_name_and_converted),
        TEST(what_does_not_fit_is_refused_and_released),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
