/* What the tests of formats and connectors share. */
#include "table_io.h"

#include "data/text_write.h"

const table_def *test_table(arena *a, const char *columns, const char *const *options)
{
    static const type_kind KINDS[] = {
        ['i'] = TYPE_INT, ['l'] = TYPE_BIGINT, ['d'] = TYPE_DOUBLE, ['s'] = TYPE_STRING};
    field *fields = NULL;
    int count = 0;
    while (columns[count]) {
        field next = {arena_printf(a, "c%d", count), type_simple(KINDS[(int)columns[count]])};
        ARENA_PUSH(a, fields, count, next);
    }
    table_def table = {"t", .row = type_row(a, fields, count), .local_zone = zone_load(a, "UTC")};
    for (; *options; options += 2)
        ARENA_PUSH(a, table.options.items, table.options.count,
                   (option){.key = options[0], .value = options[1]});
    return arena_copy(a, &table, sizeof table);
}

void describe_piece(buffer *out, const chunk_piece *piece)
{
    const char *counted = piece->text;
    long long line = piece->first_line;
    for (const decoded *d = piece->batches; d < piece->batches + piece->batch_count; d++) {
        uint32_t selected = 0, failed = 0;
        for (uint32_t row = 0; row < d->batch.size; row++) {
            for (; counted < d->records[row].data; counted++) line += *counted == '\n';
            buffer_printf(out, "%lld:", line);
            bool is_selected =
                selected < d->batch.selected.count && d->batch.selected.rows[selected] == row;
            selected += is_selected;
            for (int i = 0; is_selected && i < d->batch.column_count; i++) {
                buffer_append_char(out, '<');
                text_write_printed(out, d->batch.columns[i].type,
                                   column_get(&d->batch.columns[i], row));
                buffer_append_char(out, '>');
            }
            if (failed < d->failure_count && d->failures[failed].row == row)
                buffer_printf(out, " %s: %.*s", d->failures[failed++].message,
                              STR_ARG(d->records[row]));
            else
                assert_true(is_selected);
            buffer_append_char(out, '\n');
        }
        assert_int_equal(failed, d->failure_count);
    }
}

static void append_one_of(buffer *out, uint64_t *seed, const char *const *texts, size_t count,
                          uint64_t most)
{
    for (uint64_t left = random_below(seed, most + 1); left; left--)
        buffer_append_str(out, str_of(texts[random_below(seed, count)]));
}

static void append_good_record(buffer *out, uint64_t *seed, uint64_t most_pieces)
{
    static const char *const PLAIN[] = {"a", "word", " ", "é", "7"};
    static const char *const QUOTED[] = {"a", "word", ",", "\n", "\"\"", "\r\n", "\n1,x,2\n"};
    const char *quote = random_below(seed, 8) ? "" : "\"";
    buffer_printf(out, "%s%d%s,", quote, (int)random_below(seed, 2000) - 100, quote);
    if (random_below(seed, 3)) {
        append_one_of(out, seed, PLAIN, COUNT_OF(PLAIN), most_pieces);
    } else {
        buffer_append_char(out, '"');
        append_one_of(out, seed, QUOTED, COUNT_OF(QUOTED), most_pieces);
        buffer_append_char(out, '"');
    }
    long long number = (long long)random_below(seed, UINT64_C(1) << random_below(seed, 63));
    buffer_printf(out, ",%s%lld%s%s", quote, number, quote, random_below(seed, 5) ? "\n" : "\r\n");
}

void random_csv(buffer *out, uint64_t *seed, int record_count, int odd_percent)
{
    static const char *const ANY[] = {"\"", "\"", ",", ",", ",", "\n",   "\r", "\\",
                                      "#",  " ",  "1", "-", "x", "\xff", "§",  "\"\""};
    for (int i = 0; i < record_count; i++) {
        if ((int)random_below(seed, 100) >= odd_percent) {
            append_good_record(out, seed, 5);
        } else if (random_below(seed, 8)) {
            append_one_of(out, seed, ANY, COUNT_OF(ANY), 9);
            buffer_append_char(out, '\n');
        } else {
            append_good_record(out, seed, random_below(seed, 20) ? 100 : 5000);
        }
    }
    out->size -= out->size ? random_below(seed, 2) : 0;
}

void assert_same_text(str actual, str expected, uint64_t seed)
{
    if (str_equal(actual, expected)) return;
    size_t at = 0;
    while (at < MIN(actual.size, expected.size) && actual.data[at] == expected.data[at]) at++;
    size_t from = at - MIN(at, 100);
    fail_msg("seed %llu gave\n%.*s\ninstead of\n%.*s", (unsigned long long)seed,
             STR_ARG(str_slice(actual, from, MIN(actual.size, at + 200))),
             STR_ARG(str_slice(expected, from, MIN(expected.size, at + 200))));
}
