/* Connectors, arrays, and SQL beside streams. */
#include <fcntl.h>
#include <glob.h>

#include "support.h"

WEIR_RECORD(sale, (C_STRING, shop), (INT, amount), (BIGINT, time));
WEIR_RECORD(total, (INT, change), (C_STRING, shop), (BIGINT, amount));

static const sale SALES[] = {{"a", 1, 1000}, {"b", 2, 2000}, {"a", 4, 11000}, {"a", 8, 3000}};

static weir_stream *sales_of(weir_job *job)
{
    return weir_from_array(job, WEIR_TYPE(sale), SALES, COUNT_OF(SALES));
}

/* All that the files hold. It lasts until the next call. */
static const char *read_files(const char *pattern)
{
    static char text[4096];
    size_t size = 0;
    glob_t found;
    assert_int_equal(glob(pattern, 0, NULL, &found), 0);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        FILE *file = fopen(found.gl_pathv[i], "r");
        assert_non_null(file);
        size += fread(text + size, 1, sizeof text - 1 - size, file);
        fclose(file);
    }
    globfree(&found);
    text[size] = '\0';
    return text;
}

/* Runs and frees the job. */
static void assert_prints(weir_job *job, const char *expected)
{
    fflush(stdout);
    int kept = dup(STDOUT_FILENO), file = creat("printed", 0600);
    assert_true(kept >= 0 && file >= 0);
    dup2(file, STDOUT_FILENO);
    weir_error err;
    weir_job_run(job, &err);
    dup2(kept, STDOUT_FILENO);
    close(kept);
    close(file);
    weir_job_free(job);
    if (err.code != WEIR_SET_ASIDE) assert_string_equal(err.message, "");
    assert_string_equal(read_files("printed"), expected);
}

static weir_job *row_by_row_job(void)
{
    weir_job *job = streaming_job(1);
    weir_job_set(job, "weir.step.size", "1");
    return job;
}

/* ---- Arrays ---- */

static void arrays_are_told_apart_and_misfits_are_set_aside(void **state)
{
    weir_job *job = weir_job_new(NULL);
    const char *first[] = {"x", "\xff", NULL}, *second[] = {"y"};
    weir_print(weir_union(weir_from_array(job, WEIR_TYPE(C_STRING), first, 3),
                          weir_from_array(job, WEIR_TYPE(C_STRING), second, 1)));
    assert_prints(job, "x\nnull\ny\n");
    assert_non_null(strstr(read_files("*.rejects.jsonl"), "UTF-8"));
}

static void a_finished_job_runs_again_only_on_other_records(void **state)
{
    const int32_t runs[][2] = {{1, 2}, {1, 2}, {1, 3}};
    for (size_t i = 0; i < COUNT_OF(runs); i++) {
        weir_job *job = weir_job_new(&(weir_job_options){.checkpoint_folder = "state"});
        weir_write(weir_from_array(job, WEIR_TYPE(INT), runs[i], 2),
                   WEIR_WITH({"connector", "filesystem"}, {"path", "out"}, {"format", "csv"}));
        run_job(job);
        assert_int_equal(weir_job_report(job)->had_finished, i == 1);
        weir_job_free(job);
    }
    assert_int_equal(strlen(read_files("out/*")), strlen("1\n2\n1\n3\n"));
}

/* ---- Connectors ---- */

static void only_the_fields_of_the_type_are_read(void **state)
{
    write_file("it's \"a\" file.csv", "5,junk,a,1\n6,\"x,y\",b,two\n7,,c,3\n");
    weir_job *job = weir_job_new(NULL);
    weir_print(weir_read(job, WEIR_TYPE(sale),
                         WEIR_WITH({"connector", "filesystem"}, {"path", "it's \"a\" file.csv"},
                                   {"format", "csv"}, {"columns", "time, other, shop, amount"},
                                   {"csv.null-literal", NULL})));
    assert_non_null(strstr(weir_job_explain(job), "reads: time, shop, amount\n"));
    assert_prints(job, "(a,1,5)\n(c,3,7)\n");

    write_file("headed.csv", "Amount;other;shop;time\n1;x;a;5\n");
    job = weir_job_new(NULL);
    weir_print(weir_read(
        job, WEIR_TYPE(sale),
        WEIR_WITH({"connector", "filesystem"}, {"path", "headed.csv"}, {"format", "csv"})));
    assert_prints(job, "(a,1,5)\n");
}

WEIR_RECORD(located, (C_STRING, shop), (C_STRING, file));

static void tables_have_partitions_and_metadata(void **state)
{
    for (int run = 0; run < 2; run++) {
        weir_job *job = weir_job_new(NULL);
        weir_write(sales_of(job),
                   WEIR_WITH({"connector", "filesystem"}, {"path", "out"}, {"format", "json"},
                             {"partitioned-by", "shop"}, {"columns", "time, shop, amount"},
                             {"overwrite", "true"}));
        assert_prints(job, "");
    }
    assert_string_equal(read_files("out/shop=b/*"), "{\"time\":2000,\"amount\":2}\n");

    write_file("shops.json", "{\"shop\": \"a\", \"size\": 3}\n");
    weir_job *job = weir_job_new(NULL);
    weir_print(weir_read(job, WEIR_TYPE(located),
                         WEIR_WITH({"connector", "filesystem"}, {"path", "shops.json"},
                                   {"format", "json"}, {"metadata.file", "file.name"})));
    assert_prints(job, "(a,shops.json)\n");
}

static void changes_are_written_and_read(void **state)
{
    const total changes[] = {{WEIR_INSERT, "a", 1}, {WEIR_INSERT, "b", 2}, {WEIR_DELETE, "a", 1}};
    const weir_option *options = WEIR_WITH({"connector", "filesystem"}, {"path", "log"},
                                           {"format", "debezium-json"}, {"change-field", "change"});
    weir_job *job = streaming_job(1);
    weir_write(weir_from_array(job, WEIR_TYPE(total), changes, COUNT_OF(changes)), options);
    assert_prints(job, "");
    job = streaming_job(1);
    weir_print(weir_read(job, WEIR_TYPE(total), options));
    assert_prints(job, "(0,a,1)\n(0,b,2)\n(3,a,1)\n");
    job = weir_job_new(NULL);
    weir_print(weir_read(job, WEIR_TYPE(total), options));
    assert_prints(job, "(0,b,2)\n");
}

static void emit_bytes(weir_call *call, const void *record)
{
    weir_text value = ((const weir_message *)record)->value;
    for (size_t i = 0; i < value.size; i++) weir_emit(call, &(int32_t){(uint8_t)value.data[i]});
    if (value.size > 2) weir_fail(call, "too long");
}

static void a_deserializer_takes_any_bytes(void **state)
{
    write_file("in", "\xff\x01\nabc\nd");
    weir_job *job = weir_job_new(NULL);
    weir_print(weir_deserialize(job, WEIR_TYPE(INT),
                                WEIR_WITH({"connector", "filesystem"}, {"path", "in"}), emit_bytes,
                                NULL));
    assert_prints(job, "255\n1\n100\n");
    assert_non_null(strstr(read_files("*.rejects.jsonl"), "weir_deserialize: too long"));
}

/* ---- SQL ---- */

static void event_time_passes_through_sql(void **state)
{
    for (weir_mode mode = WEIR_STREAMING; mode <= WEIR_BATCH; mode++) {
        weir_job *job = weir_job_new(&(weir_job_options){.mode = mode});
        weir_to_view(weir_with_timestamps(sales_of(job), &(weir_time){"time"}), "sales",
                     &(weir_table){"time"});
        const weir_results *sums = weir_collect(weir_from_query(
            job, WEIR_TYPE(total),
            "SELECT window_time, SUM(amount) AS amount, shop, 0 AS change "
            "FROM TUMBLE(TABLE sales, DESCRIPTOR(`time`), INTERVAL '10' SECOND) WHERE shop = 'a' "
            "GROUP BY shop, window_start, window_end, window_time",
            NULL));
        run_job(job);
        const total *rows = sums->records;
        assert_int_equal(sums->count, 2);
        assert_int_equal(rows[0].amount, mode == WEIR_BATCH ? 9 : 1);
        assert_int_equal(rows[1].amount, 4);
        assert_memory_equal(sums->timestamps_ms, ((int64_t[]){9999, 19999}), 2 * sizeof(int64_t));
        assert_int_equal(weir_job_report(job)->late_count, mode == WEIR_STREAMING);
        weir_job_free(job);
    }
}

static weir_stream *totals_of(weir_job *job, const char *key)
{
    weir_to_view(sales_of(job), "sales", NULL);
    return weir_from_query(job, WEIR_TYPE(total),
                           "SELECT shop, SUM(amount) FROM sales GROUP BY shop",
                           &(weir_table){.change_field = "change", .primary_key = key});
}

static void a_query_retracts_or_upserts(void **state)
{
    weir_job *job = row_by_row_job();
    weir_print(totals_of(job, NULL));
    assert_prints(job, "(0,a,1)\n(0,b,2)\n(1,a,1)\n(2,a,5)\n(1,a,5)\n(2,a,13)\n");
    job = row_by_row_job();
    weir_print(totals_of(job, "shop"));
    assert_prints(job, "(0,a,1)\n(0,b,2)\n(2,a,5)\n(2,a,13)\n");
}

static void a_view_applies_retractions_or_upserts(void **state)
{
    for (int way = 0; way < 4; way++) {
        weir_job *job = way < 2 ? row_by_row_job() : weir_job_new(NULL);
        const char *key = way % 2 ? "shop" : NULL;
        weir_to_view(totals_of(job, key), "totals",
                     &(weir_table){.change_field = "change", .primary_key = key});
        const weir_results *seen = weir_collect(
            weir_from_query(job, WEIR_TYPE(total), "SELECT MIN(shop), SUM(amount) FROM totals",
                            &(weir_table){.change_field = "change"}));
        run_job(job);
        assert_int_equal(((const total *)seen->records)[seen->count - 1].amount, 15);
        weir_job_free(job);
    }
    const total upserts[] = {{WEIR_UPDATE_AFTER, "a", 1},
                             {WEIR_INSERT, "b", 2},
                             {WEIR_INSERT, "b", 3},
                             {WEIR_DELETE, "a"}};
    weir_job *job = weir_job_new(NULL);
    weir_to_view(weir_from_array(job, WEIR_TYPE(total), upserts, COUNT_OF(upserts)), "t",
                 &(weir_table){.change_field = "change", .primary_key = "shop"});
    weir_job_add_sql(job, "SELECT * FROM t");
    assert_prints(job, "{\"shop\":\"b\",\"amount\":3}\n");
}

static weir_value twice(weir_call *call, const weir_value *args)
{
    return weir_integer(2 * args[0].integer);
}

static void statements_run_in_the_job_with_its_functions(void **state)
{
    weir_job *job = weir_job_new(NULL);
    weir_to_view(sales_of(job), "sales", &(weir_table){.processing_time = "now"});
    weir_job_add_function(job, "twice",
                          &(weir_function){.takes = "BIGINT", .gives = "BIGINT", .scalar = twice});
    weir_job_add_sql(
        job,
        "CREATE VIEW large AS SELECT shop, TWICE(amount) AS doubled FROM sales WHERE amount > 2 "
        "AND `now` IS NOT NULL;"
        "CREATE TABLE copied WITH ('connector' = 'filesystem', 'path' = 'out', 'format' = 'csv')"
        "  AS SELECT * FROM large;");
    weir_print(weir_from_query(job, WEIR_TYPE(BIGINT), "SELECT SUM(doubled) FROM large;", NULL));
    weir_job_add_sql(job, "DROP VIEW large; DROP TEMPORARY VIEW sales");
    assert_prints(job, "24\n");
    assert_string_equal(read_files("out/*"), "a,8\na,16\n");
}

static void an_unbounded_view_makes_the_job_stream(void **state)
{
    weir_job *job = weir_job_new(NULL);
    weir_to_view(weir_from_inbox(weir_inbox_new(job, WEIR_TYPE(sale), 0)), "sales", NULL);
    weir_print(weir_from_query(job, WEIR_TYPE(BIGINT), "SELECT COUNT(*) FROM sales", NULL));
    assert_job_fails(job, WEIR_INVALID, "weir_from_query: this updates rows");
}

/* ---- Misuse ---- */

static void errors_in_sql_have_their_place(void **state)
{
    weir_job *job = weir_job_new(NULL);
    weir_to_view(sales_of(job), "sales", NULL);
    weir_job_add_sql(job, "SELECT 1;\nSELECT shoq FROM sales");
    weir_error err;
    assert_int_equal(weir_job_run(job, &err), WEIR_INVALID);
    assert_true(err.line == 2 && err.column == 8 && strstr(err.message, "did you mean 'shop'"));
    weir_job_free(job);
}

static void wrong_queries_are_refused(void **state)
{
    const char *const cases[][2] = {
        {"SELECT shop, amount FROM sales", "no column 'time', and has 2 columns for 3 fields"},
        {"SELECT amount, shop, 5 FROM sales", "has 'shop' in another place"},
        {"SELECT shop, shop AS amount, `time` FROM sales", "for the field 'amount'"},
        {"SELECT * FROM sales; SELECT 1", "one statement"},
        {"DROP VIEW sales", "it takes a query"},
        {"", "it takes a query"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        weir_job *job = weir_job_new(NULL);
        weir_to_view(sales_of(job), "sales", NULL);
        weir_print(weir_from_query(job, WEIR_TYPE(sale), cases[i][0], NULL));
        assert_job_fails(job, WEIR_INVALID, cases[i][1]);
    }
    const char *const statements[][2] = {{"DESCRIBE sales", "no SHOW or DESCRIBE"},
                                         {"EXPLAIN SELECT 1", "weir_job_explain"},
                                         {"INSERT INTO sales SELECT * FROM sales", "is a view"}};
    for (size_t i = 0; i < COUNT_OF(statements); i++) {
        weir_job *job = weir_job_new(NULL);
        weir_to_view(sales_of(job), "sales", NULL);
        weir_job_add_sql(job, statements[i][0]);
        assert_job_fails(job, WEIR_INVALID, statements[i][1]);
    }
}

static void wrong_views_are_refused(void **state)
{
    const struct {
        weir_table table;
        weir_status code;
        const char *message;
    } cases[] = {
        {{"time"}, WEIR_INVALID, "weir_to_view: an `event_time` column needs timestamps"},
        {{.change_field = "shop"}, WEIR_INVALID, "must be an integer"},
        {{.primary_key = "shop"}, WEIR_INVALID, "needs a `change_field`"},
        {{.change_field = "amount"}, WEIR_BAD_DATA, "'amount' is 4, which is no weir_change"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        weir_job *job = weir_job_new(NULL);
        weir_to_view(sales_of(job), "sales", &cases[i].table);
        weir_job_add_sql(job, "SELECT * FROM sales");
        assert_job_fails(job, cases[i].code, cases[i].message);
    }
}

static void wrong_options_are_refused(void **state)
{
    const char *const cases[][3] = {
        {"pth", "x", "weir_read: unknown option 'pth'"},
        {"columns", "shop, amount", "'time' is not among the 'columns'"},
        {"primary-key", "shops", "'shops'"},
        {"metadata.size", "file.size", "no field 'size'"},
        {"metadata.shop", "colour", "colour"},
        {"overwrite", "perhaps", "overwrite"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        weir_job *job = weir_job_new(NULL);
        weir_print(weir_read(job, WEIR_TYPE(sale),
                             WEIR_WITH({"connector", "filesystem"}, {"path", "in"},
                                       {"format", "csv"}, {cases[i][0], cases[i][1]})));
        assert_job_fails(job, WEIR_INVALID, cases[i][2]);
    }
    weir_job *job = weir_job_new(NULL);
    weir_print(weir_read_lines(job, "-"));
    weir_print(weir_deserialize(job, WEIR_TYPE(INT),
                                WEIR_WITH({"connector", "filesystem"}, {"path", "-"}), emit_bytes,
                                NULL));
    assert_job_fails(job, WEIR_INVALID, "can be read only once");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(arrays_are_told_apart_and_misfits_are_set_aside),
        TEST(a_finished_job_runs_again_only_on_other_records),
        TEST(only_the_fields_of_the_type_are_read),
        TEST(tables_have_partitions_and_metadata),
        TEST(changes_are_written_and_read),
        TEST(a_deserializer_takes_any_bytes),
        TEST(event_time_passes_through_sql),
        TEST(a_query_retracts_or_upserts),
        TEST(a_view_applies_retractions_or_upserts),
        TEST(statements_run_in_the_job_with_its_functions),
        TEST(an_unbounded_view_makes_the_job_stream),
        TEST(errors_in_sql_have_their_place),
        TEST(wrong_queries_are_refused),
        TEST(wrong_views_are_refused),
        TEST(wrong_options_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
