/* Decodes CSV a batch at a time: finds the batch's records, then converts each wanted column. */
#include "formats/csv/csv.h"
#include "formats/csv/digits.h"
#include "glue/utf8.h"

/* A batch ends early when it has this many fields, which keeps a wide table's marks in cache. */
#define MARKS_PER_BATCH 32768

/* Why a row fails. */
typedef struct verdict {
    const char *message;
    bool keeps_row;       /* errors are ignored, and the fields that it has can be read */
    uint32_t short_count; /* if it is kept with too few fields, how many */
} verdict;

typedef struct csv_decoder {
    buffer marks; /* uint32_t */
    uint32_t line_ends[BATCH_MAX_ROWS + CSV_SCAN_SLACK];
    uint32_t first_marks[BATCH_MAX_ROWS]; /* by row: the index of the end of its first field */
    verdict verdicts[BATCH_MAX_ROWS];     /* cleared by a batch's first failure */
} csv_decoder;

/* One batch in the making. */
typedef struct draft {
    csv_decoder *decoder;
    const decode_request *request;
    const csv_config *config;
    const csv_dialect *dialect;
    arena *arena;
    str text; /* from the batch's first record on */
    uint32_t at;
    uint32_t *marks, mark_count;
    str *records;
    uint32_t size;
    bool has_quotes;  /* some field may be quoted */
    bool has_escapes; /* some field may need more than its first and last byte removed */
    bool has_failures;
} draft;

static void decoder_free(void *object)
{
    buffer_deinit(&((csv_decoder *)object)->marks);
}

void *csv_decoder_new(arena *a, const void *config)
{
    (void)config;
    csv_decoder *decoder = ARENA_ARRAY(a, csv_decoder, 1);
    decoder->marks = (buffer){.budget = a->budget};
    arena_defer(a, decoder_free, decoder);
    return decoder;
}

/* A row's first failure is the one that is reported. */
static void fail_row(draft *d, uint32_t row, verdict why)
{
    if (!d->has_failures) memset(d->decoder->verdicts, 0, sizeof d->decoder->verdicts);
    d->has_failures = true;
    if (!d->decoder->verdicts[row].message) d->decoder->verdicts[row] = why;
}

/* ---- Finding records ---- */

static const char *field_label(const draft *d, uint32_t index)
{
    const type *row = d->request->row;
    for (int i = 0; i < row->field_count; i++)
        if (d->dialect->field_of_column[i] == index)
            return arena_printf(d->arena, "column '%s'", row->fields[i].name);
    return arena_printf(d->arena, "field %u", index + 1);
}

static void judge_field_count(draft *d, uint32_t row, const csv_record *record,
                              const uint32_t *marks)
{
    uint32_t expected = d->dialect->field_count, found = record->field_count;
    if (found == expected) return;
    bool ends_in_separator =
        found == expected + 1 &&
        marks[expected] == marks[expected - 1] + d->dialect->syntax.separator.size;
    if (ends_in_separator) return;
    const char *message = arena_printf(d->arena, "expected %u field%s but found %u", expected,
                                       expected == 1 ? "" : "s", found);
    if (found < expected)
        message = arena_printf(d->arena, "%s: %s is missing", message, field_label(d, found));
    fail_row(d, row, (verdict){message, found < expected && d->config->ignores_errors, found});
}

/* Spreadsheets save an empty row as its separators. Without a header, it is a row of NULLs. */
static bool is_empty_row(const draft *d, const csv_record *record)
{
    return d->dialect->has_header && record->shape == CSV_FIELDS &&
           record->text.size == (record->field_count - 1) * d->dialect->syntax.separator.size;
}

/* Takes one record of any shape. Returns false if it is incomplete. */
static bool take_any_record(draft *d, bool at_end)
{
    uint32_t *marks = d->marks + d->mark_count, row = d->size;
    csv_record record = csv_split(&d->dialect->syntax, d->text, d->at, at_end,
                                  d->request->max_record_bytes, marks, d->dialect->field_count + 1);
    if (record.shape == CSV_INCOMPLETE) return false;
    d->at = record.next;
    if (record.shape == CSV_NO_RECORD || is_empty_row(d, &record)) return true;

    d->has_quotes = d->has_escapes = true;
    d->records[d->size++] = record.text;
    d->decoder->first_marks[row] = d->mark_count;
    d->mark_count += d->dialect->field_count;
    if (record.shape == CSV_FIELDS) {
        judge_field_count(d, row, &record, marks);
    } else if (record.shape == CSV_TOO_LONG) {
        fail_row(
            d, row,
            (verdict){.message = format_cut_long_record(d->arena, d->request, &d->records[row])});
    } else {
        const char *cause = record.shape == CSV_UNCLOSED_QUOTE ? "the quote is not closed"
                                                               : "text follows the closing quote";
        fail_row(d, row,
                 (verdict){.message = arena_printf(d->arena, "%s: %s",
                                                   field_label(d, record.field_count), cause)});
    }
    return true;
}

/* Takes the regular records that come next. Returns false if one that is not regular follows. */
static bool take_regular_records(draft *d, uint32_t line_limit)
{
    uint32_t *marks = d->marks + d->mark_count;
    csv_scan scan = {
        marks, MARKS_PER_BATCH - d->mark_count, d->decoder->line_ends, line_limit, false, false};
    uint32_t line_count = d->config->scanner(&d->dialect->syntax, d->text, d->at, &scan);
    d->has_quotes |= scan.saw_quote;
    d->has_escapes |= scan.saw_doubled_quote;

    const char *text = d->text.data;
    const uint32_t field_count = d->dialect->field_count, mark_base = d->mark_count;
    const size_t shortest = d->dialect->has_header ? field_count : field_count - 1;
    const size_t longest = d->request->max_record_bytes;
    const char separator = d->dialect->syntax.separator.data[0];
    uint32_t *first_marks = d->decoder->first_marks, at = d->at, row = d->size, first = 0, line = 0;
    str *records = d->records;
    for (; line < line_count; line++) {
        uint32_t last = scan.line_ends[line], newline = marks[last];
        uint32_t end = newline - (newline > at && text[newline - 1] == '\r');
        size_t size = end - at;
        marks[last] = end;
        if (LIKELY(size)) {
            if (UNLIKELY(last - first + 1 != field_count) &&
                !(last - first == field_count && text[end - 1] == separator && size > field_count))
                break;
            if (UNLIKELY(size < shortest || size > longest)) break;
            if (UNLIKELY(field_count == 1) && (unsigned char)text[at] <= ' ') break; /* blank? */
            first_marks[row] = mark_base + first;
            records[row++] = (str){text + at, size};
        }
        at = newline + 1;
        first = last + 1;
    }
    d->at = at;
    d->size = row;
    d->mark_count += first;
    return line == line_limit;
}

static void find_records(draft *d, bool at_end)
{
    /* What is scanned beyond a record with the wrong field count is wasted, so after one the
     * scans start short and grow. */
    uint32_t reach = BATCH_MAX_ROWS;
    bool is_regular = d->config->scanner;
    while (d->at < d->text.size && d->size < BATCH_MAX_ROWS && d->mark_count < MARKS_PER_BATCH) {
        if (is_regular) {
            is_regular = take_regular_records(d, MIN(reach, BATCH_MAX_ROWS - d->size));
            reach = is_regular ? MIN(reach * 4, BATCH_MAX_ROWS) : 2;
        } else {
            if (!take_any_record(d, at_end)) return;
            is_regular = d->config->scanner;
        }
    }
}

/* ---- Converting columns ---- */

static str written_field(const draft *d, uint32_t row, uint32_t index)
{
    return csv_field(d->text.data, d->records[row].data, d->marks + d->decoder->first_marks[row],
                     index, d->dialect->syntax.separator.size);
}

static void store(draft *d, column *c, uint32_t row, value v)
{
    if (v.is_null && !c->nulls) c->nulls = ARENA_NEW(d->arena, bool, d->size);
    column_set(c, row, v);
}

/* The general way, which the loops below leave all but the plainest fields to. */
__attribute__((noinline)) static void convert_field(draft *d, int column_index, column *c,
                                                    uint32_t row)
{
    str written = written_field(d, row, d->dialect->field_of_column[column_index]);
    if (d->has_quotes) written = csv_unquote(d->arena, &d->dialect->syntax, written);
    value converted;
    const char *cause = csv_convert(d->arena, d->config, c->type, written, &converted);
    store(d, c, row, converted);
    if (!cause) return;
    const char *name = d->request->row->fields[column_index].name;
    fail_row(d, row,
             (verdict){arena_printf(d->arena, "column '%s': %s", name, cause),
                       d->config->ignores_errors, 0});
}

/* What the loops need, in a struct of their own so that it stays in registers. */
typedef struct field_finder {
    const char *text;
    const str *records;
    const uint32_t *marks, *first_marks;
    size_t separator_size;
    uint32_t index;
    char quote;
} field_finder;

static field_finder finder_of(const draft *d, int column_index)
{
    const csv_dialect *dialect = d->dialect;
    return (field_finder){d->text.data,
                          d->records,
                          d->marks,
                          d->decoder->first_marks,
                          dialect->syntax.separator.size,
                          dialect->field_of_column[column_index],
                          (char)dialect->syntax.quote};
}

/* The field, less its first and last byte if it is quoted. */
ALWAYS_INLINE str find_field(const field_finder *f, uint32_t row, bool has_quotes)
{
    str written = csv_field(f->text, f->records[row].data, f->marks + f->first_marks[row], f->index,
                            f->separator_size);
    size_t quoted = has_quotes && (written.size != 0) & (written.data[0] == f->quote);
    return str_slice(written, quoted, written.size - quoted);
}

ALWAYS_INLINE void convert_integers(draft *d, int column_index, column *c, selection rows,
                                    bool has_quotes)
{
    const field_finder finder = finder_of(d, column_index);
    const int64_t largest = type_max(c->type);
    int64_t *ints = c->ints, number;
    uint32_t done = 0;
    /* Most columns have no signs, and are read faster by a loop that expects none. */
    for (; done < rows.count; done++) {
        uint32_t row = rows.rows[done];
        if (!digits_parse(find_field(&finder, row, has_quotes), &number) || number > largest) break;
        ints[row] = number;
    }
    for (; done < rows.count; done++) {
        uint32_t row = rows.rows[done];
        if (digits_parse_signed(find_field(&finder, row, has_quotes), &number) &&
            number <= largest && number >= -largest)
            ints[row] = number;
        else
            convert_field(d, column_index, c, row);
    }
}

ALWAYS_INLINE void convert_texts(draft *d, int column_index, column *c, selection rows,
                                 bool has_quotes)
{
    const field_finder finder = finder_of(d, column_index);
    str *texts = c->texts;
    FOR_EACH_ROW (row, rows) texts[row] = find_field(&finder, row, has_quotes);
}

static void convert_column(draft *d, int column_index, column *c, selection rows, bool is_utf8)
{
    const csv_syntax *syntax = &d->dialect->syntax;
    const char *null_literal = d->config->null_literal;
    bool strips_quotes = d->has_quotes && syntax->quote != CSV_NO_BYTE;
    bool null_looks_numeric = null_literal && strpbrk(null_literal, "0123456789");
    if (type_is_integer(c->type) && !null_looks_numeric) {
        if (strips_quotes)
            convert_integers(d, column_index, c, rows, true);
        else
            convert_integers(d, column_index, c, rows, false);
    } else if (type_is_text(c->type) && is_utf8) {
        if (d->has_escapes) {
            uint32_t index = d->dialect->field_of_column[column_index];
            FOR_EACH_ROW (row, rows)
                c->texts[row] = csv_unquote(d->arena, syntax, written_field(d, row, index));
        } else if (strips_quotes) {
            convert_texts(d, column_index, c, rows, true);
        } else {
            convert_texts(d, column_index, c, rows, false);
        }
        if (!null_literal) return;
        str null_text = str_of(null_literal);
        FOR_EACH_ROW (row, rows) {
            if (str_equal(c->texts[row], null_text)) store(d, c, row, NULL_VALUE);
        }
    } else {
        FOR_EACH_ROW (row, rows) convert_field(d, column_index, c, row);
    }
}

/* Converts what there is of the rows that are kept with too few fields. */
static void convert_short_rows(draft *d, int column_index, column *c)
{
    for (uint32_t row = 0; row < d->size; row++) {
        const verdict *v = &d->decoder->verdicts[row];
        if (!v->keeps_row || !v->short_count) continue;
        if (d->dialect->field_of_column[column_index] < v->short_count)
            convert_field(d, column_index, c, row);
        else
            store(d, c, row, NULL_VALUE);
    }
}

/* The rows that have not failed so far, with or without those that are kept all the same. */
static selection select_rows(const draft *d, bool with_kept)
{
    if (!d->has_failures) return selection_all(d->size);
    uint32_t *rows = ARENA_ARRAY(d->arena, uint32_t, d->size), count = 0;
    for (uint32_t row = 0; row < d->size; row++) {
        const verdict *v = &d->decoder->verdicts[row];
        if (!v->message || (with_kept && v->keeps_row)) rows[count++] = row;
    }
    return (selection){rows, count};
}

static bool wants_text(const decode_request *request)
{
    for (int i = 0; i < request->row->field_count; i++)
        if (request->wanted[i] && type_is_text(request->row->fields[i].type)) return true;
    return false;
}

static decoded convert_records(draft *d)
{
    const type *row_type = d->request->row;
    column *columns = ARENA_ARRAY(d->arena, column, row_type->field_count);
    selection whole_rows = select_rows(d, false);
    bool is_utf8 = wants_text(d->request) && glue_utf8_valid(d->text.data, d->at);
    for (int i = 0; i < row_type->field_count; i++) {
        columns[i] = (column){.type = row_type->fields[i].type};
        if (!d->request->wanted[i]) continue;
        columns[i] = column_new(d->arena, columns[i].type, d->size);
        convert_column(d, i, &columns[i], whole_rows, is_utf8);
        if (whole_rows.count < d->size) convert_short_rows(d, i, &columns[i]);
    }
    decoded made = {{columns, row_type->field_count, d->size, .selected = select_rows(d, true)},
                    .records = d->records};
    for (uint32_t row = 0; d->has_failures && row < d->size; row++) {
        decode_failure failure = {row, d->decoder->verdicts[row].message,
                                  d->config->ignores_errors};
        if (failure.message) ARENA_PUSH(d->arena, made.failures, made.failure_count, failure);
    }
    return made;
}

size_t csv_decode(void *decoder, const decode_request *request, str bytes, bool at_end, arena *a,
                  buffer *out)
{
    assert(bytes.size < UINT32_MAX - DECODE_PADDING_BYTES);
    draft empty = {decoder, request, request->config, csv_dialect_of(request), .arena = a};
    size_t mark_room = MARKS_PER_BATCH + CSV_SCAN_SLACK + empty.dialect->field_count + 1;
    empty.marks = (void *)buffer_reserve(&empty.decoder->marks, mark_room * sizeof(uint32_t));

    size_t used = 0;
    while (used < bytes.size) {
        draft d = empty;
        d.text = str_slice(bytes, used, bytes.size);
        d.records = ARENA_ARRAY(a, str, MIN(d.text.size, BATCH_MAX_ROWS));
        find_records(&d, at_end);
        used += d.at;
        if (d.size) {
            decoded made = convert_records(&d);
            *BUFFER_PUSH(out, decoded) = made;
        }
        if (d.size < BATCH_MAX_ROWS && d.mark_count < MARKS_PER_BATCH) break;
    }
    return used;
}
