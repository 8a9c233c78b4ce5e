/* The byte source gives the same records, lines and failures however its input is cut. */
#include "table_io.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>
#include <zstd.h>

#include "base/file.h"

#define READER_COUNT 3

/* A source over one file or pipe, which is read as the runtime reads it. */
typedef struct harness {
    arena arena;
    source *source;
    void *readers[READER_COUNT];
    buffer described;
    bool is_done;
    weir_error err;
} harness;

typedef struct layout {
    const char *columns;
    const char *options[7];
} layout;

static const layout CSV = {"isl", {"format", "csv"}}, RAW = {"s", {"format", "raw"}};

static void harness_open(harness *h, memory *budget, const layout *l, int fd,
                         size_t max_record_bytes)
{
    static const bool WANTED[] = {true, true, true};
    *h = (harness){.arena.budget = budget, .described.budget = budget};
    arena *a = &h->arena;
    const char *options[4 + COUNT_OF(l->options)] = {"connector", "filesystem", "path",
                                                     arena_printf(a, "/dev/fd/%d", fd)};
    memcpy(options + 4, l->options, sizeof l->options);
    const table_source *planned =
        connector_plan_source(a, test_table(a, l->columns, options), &(diagnostics){.arena = a});
    assert_non_null(planned);
    source_env env = {a, WANTED, .max_record_bytes = max_record_bytes};
    assert_int_equal(planned->open(planned, &env, &h->source, &h->err), WEIR_OK);
    for (int i = 0; i < READER_COUNT; i++)
        h->readers[i] = h->source->methods->reader_new(h->source, a);
}

/* Returns what was read, in `a`. */
static str harness_close(harness *h, arena *a)
{
    str described = arena_str(a, buffer_str(&h->described));
    buffer_deinit(&h->described);
    arena_deinit(&h->arena);
    return described;
}

/* Takes steps, with chunks of up to `most_bytes` if there is a seed, until nothing has arrived. */
static weir_status drain(harness *h, uint64_t *seed, size_t most_bytes)
{
    const source_methods *m = h->source->methods;
    for (claim got = {.taken = true}; got.taken && !h->is_done;) {
        int count = 0;
        while (count < READER_COUNT && got.taken && !h->is_done) {
            size_t size = seed ? 1 + random_below(seed, most_bytes) : most_bytes;
            TRY(m->claim(h->source, h->readers[count], 0, size, &got, &h->err));
            count += got.taken;
            h->is_done = got.is_last;
        }
        for (int i = count - 1; i >= 0; i--) TRY(m->load(h->source, h->readers[i], &h->err));
        source_chunk chunks[READER_COUNT];
        for (int i = 0; i < count; i++)
            TRY(m->settle(h->source, h->readers[i], &chunks[i], &h->err));
        for (int i = 0; i < count; i++)
            for (int p = 0; p < chunks[i].piece_count; p++)
                describe_piece(&h->described, &chunks[i].pieces[p]);
    }
    return WEIR_OK;
}

static void put(int fd, str bytes)
{
    weir_error err;
    assert_int_equal(file_write(fd, bytes, "the input", &err), WEIR_OK);
}

static int file_of(str bytes)
{
    int fd = memfd_create("input", MFD_CLOEXEC);
    put(fd, bytes);
    return fd;
}

static str read_file(arena *a, const layout *l, str bytes, size_t max_record_bytes, uint64_t *seed,
                     size_t most_bytes)
{
    harness h;
    int fd = file_of(bytes);
    harness_open(&h, a->budget, l, fd, max_record_bytes);
    assert_int_equal(drain(&h, seed, most_bytes), WEIR_OK);
    assert_true(h.is_done);
    close(fd);
    return harness_close(&h, a);
}

static str read_pipe(arena *a, const layout *l, str bytes, size_t max_record_bytes, uint64_t *seed,
                     size_t most_bytes)
{
    harness h;
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    harness_open(&h, a->budget, l, ends[0], max_record_bytes);
    for (size_t at = 0, size; at < bytes.size; at += size) {
        size = 1 + random_below(seed, MIN(bytes.size - at, MIN(4 * most_bytes, 4096)));
        put(ends[1], str_slice(bytes, at, at + size));
        assert_int_equal(drain(&h, seed, most_bytes), WEIR_OK);
    }
    close(ends[1]);
    assert_int_equal(drain(&h, seed, most_bytes), WEIR_OK);
    assert_true(h.is_done);
    close(ends[0]);
    return harness_close(&h, a);
}

static str compressed(arena *a, str text)
{
    size_t room = ZSTD_compressBound(text.size);
    char *bytes = arena_bytes(a, room);
    return (str){bytes, ZSTD_compress(bytes, room, text.data, text.size, 1)};
}

static void any_cuts_give_the_same_records(void **state)
{
    static const layout ESCAPED = {
        "isl", {"format", "csv", "csv.escape-character", "\\", "csv.allow-comments", "true"}};
    static const layout WIDE = {"s", {"format", "csv", "csv.field-delimiter", "§"}};
    static const layout *const LAYOUTS[] = {&CSV, &CSV, &ESCAPED, &WIDE, &RAW};
    static const size_t LIMITS[] = {24, 100, 6000, MIB}, CHUNKS[] = {1, 7, 100, 3000};
    static const char *const STARTS[] = {"0,a,0\n",
                                         "\xef\xbb\xbf"
                                         "0,a,0\n",
                                         "Title\n\nC2,c1,c0\n"};
    const char *rounds = getenv("WEIR_TEST_ROUNDS");
    for (uint64_t first_seed = 1; first_seed <= (rounds ? strtoull(rounds, NULL, 10) : 200);
         first_seed++) {
        uint64_t seed = first_seed;
        arena a = {.budget = ((arena *)*state)->budget};
        buffer file = {.budget = a.budget};
        buffer_append_str(&file, str_of(STARTS[random_below(&seed, COUNT_OF(STARTS))]));
        random_csv(&file, &seed, (int)random_below(&seed, 200), (int)random_below(&seed, 4) * 20);
        /* Only a file that is larger than what sniffing reads is cut into ranges. */
        while (first_seed % 3 == 0 && file.size < 17 * KIB) random_csv(&file, &seed, 50, 20);
        const layout *l = LAYOUTS[random_below(&seed, COUNT_OF(LAYOUTS))];
        size_t limit = LIMITS[random_below(&seed, COUNT_OF(LIMITS))],
               most = CHUNKS[random_below(&seed, COUNT_OF(CHUNKS))];

        str text = buffer_str(&file), expected = read_file(&a, l, text, limit, NULL, GIB);
        assert_true(expected.size || text.size < 40);
        assert_same_text(read_file(&a, l, text, limit, &seed, most), expected, first_seed);
        assert_same_text(read_file(&a, l, compressed(&a, text), limit, &seed, most), expected,
                         first_seed);
        assert_same_text(
            read_pipe(&a, l, first_seed % 4 ? text : compressed(&a, text), limit, &seed, most),
            expected, first_seed);
        buffer_deinit(&file);
        arena_deinit(&a);
    }
}

static void a_line_is_delivered_when_it_ends(void **state)
{
    static const char *const STEPS[][2] = {
        {"Title\n", ""},
        {"c2;c1;c0\n1;a", ""},
        {";2\n", "3:<2><a><1>\n"},
        {"3;\"b\n", ""},
        {"c\";4\n5", "4:<4><b\nc><3>\n"},
    };
    harness h;
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    harness_open(&h, ((arena *)*state)->budget, &CSV, ends[0], MIB);
    for (size_t i = 0; i < COUNT_OF(STEPS); i++) {
        put(ends[1], str_of(STEPS[i][0]));
        assert_int_equal(drain(&h, NULL, 1000), WEIR_OK);
        assert_str_equal(buffer_str(&h.described), STEPS[i][1]);
        h.described.size = 0;
    }
    harness_close(&h, *state);
    close(ends[0]);
    close(ends[1]);
}

typedef struct long_line {
    memory budget;
    int fd;
    str described;
    arena *arena;
} long_line;

static weir_status read_long_line(void *context, weir_error *err)
{
    (void)err;
    long_line *test = context;
    harness h;
    harness_open(&h, &test->budget, &RAW, test->fd, 4);
    TRY(drain(&h, NULL, 64 * KIB));
    test->described = harness_close(&h, test->arena);
    return WEIR_OK;
}

static void a_long_record_is_not_held(void **state)
{
    long_line test = {
        .budget.limit_bytes = 2 * MIB, .fd = file_of(STR("a\nlong")), .arena = *state};
    lseek(test.fd, 32 * MIB, SEEK_SET);
    put(test.fd, STR("\nb\n"));
    weir_error err;
    assert_int_equal(memory_guard(read_long_line, &test, &err), WEIR_OK);
    assert_str_equal(test.described, "1:<a>\n2: the record is longer than 4 bytes (see "
                                     "'weir.limit.record-size'): long\n3:<b>\n");
    close(test.fd);
}

static void a_file_that_shrinks_is_an_error(void **state)
{
    harness h;
    int fd = file_of(STR("a\nb\nc\n"));
    assert_int_equal(ftruncate(fd, MIB), 0);
    harness_open(&h, ((arena *)*state)->budget, &RAW, fd, MIB);
    claim got;
    assert_int_equal(h.source->methods->claim(h.source, h.readers[0], 0, 100, &got, &h.err),
                     WEIR_OK);
    assert_int_equal(ftruncate(fd, 3), 0);
    assert_int_equal(h.source->methods->load(h.source, h.readers[0], &h.err), WEIR_IO);
    assert_non_null(strstr(h.err.message, "shrank"));
    harness_close(&h, *state);
    close(fd);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(any_cuts_give_the_same_records),
        ARENA_TEST(a_line_is_delivered_when_it_ends),
        ARENA_TEST(a_long_record_is_not_held),
        ARENA_TEST(a_file_that_shrinks_is_an_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
