/* Decodes CSV a batch at a time: finds the batch's records, and has columns.c convert them. */
#include "formats/csv/draft.h"

/* A batch ends early when it has this many fields, which keeps a wide table's marks in cache. */
#define MARKS_PER_BATCH 32768

void *csv_decoder_new(arena *a, const void *config)
{
    (void)config;
    csv_decoder *decoder = ARENA_ARRAY(a, csv_decoder, 1);
    buffer_init_in(&decoder->marks, a);
    return decoder;
}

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

/* Scanned lines that are being turned into rows. */
typedef struct line_reader {
    const uint32_t *line_ends, *past_line_ends;
    uint32_t *marks;    /* of the scan */
    uint32_t mark_base; /* where those are in the draft's marks */
    uint32_t first;     /* the next line's first mark */
} line_reader;

/* Takes lines for as long as each has its number of fields, with or without a last separator, and
 * is neither blank nor too long. `is_bare` says that there are no returns, and several fields. */
ALWAYS_INLINE void take_full_lines(draft *d, line_reader *lines, bool ends_in_separator,
                                   bool is_bare)
{
    const char *text = d->text.data, separator = d->dialect->syntax.separator.data[0];
    const uint32_t separators = d->dialect->field_count - !ends_in_separator;
    const size_t shortest = MAX(separators + (d->dialect->has_header || ends_in_separator), 1);
    if (shortest > d->request->max_record_bytes) return;
    const size_t spread = d->request->max_record_bytes - shortest;
    const uint32_t *line_end = lines->line_ends, *past = lines->past_line_ends,
                   base = lines->mark_base;
    uint32_t *marks = lines->marks, *first_mark = d->decoder->first_marks + d->size;
    str *record = d->records + d->size;
    size_t at = d->at;
    uint32_t first = lines->first;
    for (; line_end < past && *line_end == first + separators; line_end++) {
        size_t newline = marks[first + separators], end = newline;
        if (!is_bare) end -= end > at && text[end - 1] == '\r';
        if (UNLIKELY(end - at - shortest > spread)) break;
        if (ends_in_separator && text[end - 1] != separator) break;
        if (!is_bare && !separators && (unsigned char)text[at] <= ' ') break; /* it may be blank */
        if (!is_bare) marks[first + separators] = (uint32_t)end;
        *first_mark++ = base + first;
        *record++ = (str){text + at, end - at};
        at = newline + 1;
        first += separators + 1;
    }
    d->at = (uint32_t)at;
    d->size = (uint32_t)(record - d->records);
    lines->line_ends = line_end;
    lines->first = first;
}

/* This runs for nearly every row, and is on its own to have the registers. */
__attribute__((noinline)) static void take_bare_lines(draft *d, line_reader *lines)
{
    take_full_lines(d, lines, false, true);
}

static void skip_empty_lines(draft *d, line_reader *lines)
{
    for (; lines->line_ends < lines->past_line_ends; lines->line_ends++, lines->first++) {
        uint32_t newline = d->at + (d->text.data[d->at] == '\r');
        if (d->text.data[newline] != '\n') return;
        d->at = newline + 1;
    }
}

/* Takes the regular records that come next. Returns false if one that is not regular follows. */
static bool take_regular_records(draft *d, uint32_t line_limit)
{
    csv_scan scan = {d->marks + d->mark_count, MARKS_PER_BATCH - d->mark_count,
                     d->decoder->line_ends, .line_limit = line_limit};
    uint32_t line_count = d->config->scanner(&d->dialect->syntax, d->text, d->at, &scan);
    d->has_quotes |= scan.saw_quote;
    d->has_escapes |= scan.saw_doubled_quote;

    line_reader lines = {scan.line_ends, scan.line_ends + line_count, scan.marks, d->mark_count, 0};
    for (const uint32_t *before = NULL; before != lines.line_ends;) {
        before = lines.line_ends;
        if (!scan.saw_return && d->dialect->field_count > 1)
            take_bare_lines(d, &lines);
        else
            take_full_lines(d, &lines, false, false);
        take_full_lines(d, &lines, true, false);
        skip_empty_lines(d, &lines);
    }
    d->mark_count += lines.first;
    return lines.line_ends == scan.line_ends + line_limit;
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
            decoded made = csv_convert_records(&d);
            *BUFFER_PUSH(out, decoded) = made;
        }
        if (d.size < BATCH_MAX_ROWS && d.mark_count < MARKS_PER_BATCH) break;
    }
    return used;
}
