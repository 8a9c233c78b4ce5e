/* The cleaner format: each line, or each run of lines under `multiline`, goes through a Cleaner. A
 * table's columns are read from the record's JSON, just as the json format would read them. */
#include "clean/cleaner.h"

#include "base/folder.h"
#include "base/utf8.h"
#include "clean/record_json.h"
#include "data/json_scan.h"
#include "formats/format.h"
#include "formats/json/reader.h"
#include "formats/lines.h"
#include "formats/messages.h"
#include "glue/utf8.h"

static_assert(CLEANER_PADDING_BYTES <= DECODE_PADDING_BYTES, "stages read past a line");

static const option_spec OPTIONS[] = {
    {.key = "cleaner.config",
     .kind = OPTION_IGNORED,
     .description = "The Cleaner's YAML or JSON file."},
    {0},
};

typedef struct cleaner_table {
    const table_def *table;
    const cleaner *cleaner;
} cleaner_table;

static const cleaner *load_config(arena *a, const option *given, diagnostics *found)
{
    str text;
    weir_error err;
    if (config_read_file(a, given->value, &text, &err) != WEIR_OK) {
        diagnostics_refuse(found, given->value_at, "%s", err.message);
        return NULL;
    }
    diagnostics own = {.arena = a};
    const cleaner *loaded = cleaner_load(
        a, (cleaner_config){config_parse(a, text, &own), .folder = path_parent(a, given->value)},
        &own);
    for (const weir_error *e = own.items; own.count--; e++) {
        error_set(&err, e->code, given->value_at, "%s:%d:%d: %s", given->value, e->line, e->column,
                  e->message);
        diagnostics_add(found, &err);
    }
    return loaded;
}

static const void *configure(arena *a, const table_def *table, diagnostics *found)
{
    cleaner_table made = {table, table->cleaner};
    const option *given = option_find(table->options, "cleaner.config");
    if (!made.cleaner && given)
        made.cleaner = load_config(a, given, found);
    else if (!made.cleaner)
        diagnostics_refuse(found, table->at, "table '%s' needs the option 'cleaner.config'",
                           table->name);
    return arena_copy(a, &made, sizeof made);
}

typedef struct decoder {
    cleaner_worker *worker;
    record *record;
    bool joins_lines;
    json_reader *reader; /* NULL if the one column is the record's JSON */
    buffer *trace;       /* or NULL */
} decoder;

static void *decoder_new(arena *a, const void *config)
{
    const cleaner_table *t = config;
    decoder *d = ARENA_NEW(a, decoder, 1);
    *d = (decoder){cleaner_worker_new(a, t->cleaner),
                   .trace = t->table->traces ? buffer_new_in(a) : NULL};
    d->record = cleaner_record(d->worker);
    d->joins_lines = cleaner_multiline_wait_ms(t->cleaner);
    if (!t->table->cleaner)
        d->reader = json_reader_new(a, t->table->row,
                                    (json_read_options){.local_zone = t->table->local_zone});
    return d;
}

/* ---- Cutting the input into records ---- */

static str without_line_ends(str text)
{
    text.size -= text.size && text.data[text.size - 1] == '\n';
    text.size -= text.size && text.data[text.size - 1] == '\r';
    return text;
}

static bool starts_record(decoder *d, str line, bool is_utf8)
{
    line = without_line_ends(line);
    if (!is_utf8) {
        record_restart(d->record);
        line = utf8_repair(&d->record->scratch, line);
    }
    return line.size && cleaner_starts_record(d->worker, line);
}

static int64_t quiet_ms(const void *config)
{
    return cleaner_multiline_wait_ms(((const cleaner_table *)config)->cleaner);
}

static size_t find_start(void *object, str lines)
{
    for (size_t at = 0, whole = lines_whole_size(lines); at < whole;) {
        str line = {lines.data + at, lines_first_size(str_slice(lines, at, whole))};
        if (starts_record(object, line, false)) return at;
        at += line.size;
    }
    return lines.size;
}

/* One call of decode. */
typedef struct decoding {
    decoder *decoder;
    const decode_request *request;
    arena *arena;
    str rest;
    bool at_end, is_utf8;
    bool has_odd_records; /* that are empty, or of several lines */
} decoding;

/* The size of the next record with its line ends, or 0 if more of it may come. A line that would
 * take it past the size limit starts another. */
static size_t measure_joined(const decoding *c)
{
    for (size_t size = 0;;) {
        str line = {c->rest.data + size, lines_first_size(str_slice(c->rest, size, c->rest.size))};
        if (size && size + without_line_ends(line).size > c->request->max_record_bytes) return size;
        if (!line.size || (line.data[line.size - 1] != '\n' && !c->at_end))
            return c->at_end ? size : 0;
        if (size && starts_record(c->decoder, line, c->is_utf8)) return size;
        size += line.size;
    }
}

static uint32_t take_joined(decoding *c, str *records, uint32_t limit)
{
    uint32_t count = 0;
    for (size_t size; count < limit && (size = measure_joined(c));) {
        str text = str_slice(c->rest, 0, size);
        c->rest = str_slice(c->rest, size, c->rest.size);
        while (text.size && char_is_one_of(text.data[text.size - 1], "\r\n")) text.size--;
        while (text.size && char_is_one_of(text.data[0], "\r\n"))
            text = str_slice(text, 1, text.size);
        if (text.size) records[count++] = text;
    }
    return count;
}

static uint32_t take_lines(decoding *c, str *records, uint32_t limit)
{
    uint32_t found = lines_take(&c->rest, c->at_end, records, limit), count = 0;
    for (uint32_t i = 0; i < found; i++) {
        records[count] = records[i];
        count += records[count].size > 0;
    }
    return count;
}

/* The lines of a record are joined by a newline alone. */
static str without_returns(arena *a, str text)
{
    if (!memchr(text.data, '\r', text.size)) return text;
    char *start = arena_bytes(a, text.size), *end = start;
    for (size_t i = 0; i < text.size; i++)
        if (!str_starts_with(str_slice(text, i, text.size), STR("\r\n"))) *end++ = text.data[i];
    return (str){start, (size_t)(end - start)};
}

/* ---- Cleaning a batch ---- */

static void set_aside(const decoding *c, decoded *d, uint32_t row, const char *message)
{
    ARENA_PUSH(c->arena, d->failures, d->failure_count, (decode_failure){row, message, false});
}

/* Why the record cannot even be tried, or NULL. */
static const char *find_flaw(const decoding *c, str *input)
{
    if (input->size > c->request->max_record_bytes)
        return format_cut_long_record(c->arena, c->request, input);
    return c->is_utf8 || glue_utf8_valid(input->data, input->size) ? NULL : "the line is not UTF-8";
}

/* How many records from `row` on are lines that cleaner_run_lines can take. */
static uint32_t count_usual(const decoding *c, const decoded *d, uint32_t row)
{
    if (c->decoder->joins_lines || c->decoder->trace || c->has_odd_records) return 0;
    const char *end = c->rest.data + c->rest.size;
    uint32_t count = 0;
    for (str *line = d->records + row; row + count < d->batch.size; line++, count++) {
        bool may_be_last = end - (line->data + line->size) < 2;
        if (may_be_last || find_flaw(c, &(str){line->data, line->size})) break;
    }
    return count;
}

/* What a row holds: the JSON if the record is OK, after the trace if there is one. */
static str text_of(const decoding *c, weir_outcome outcome)
{
    decoder *d = c->decoder;
    if (LIKELY(!d->trace))
        return outcome == WEIR_RECORD_OK ? record_json_in(d->record, c->arena) : (str){0};
    if (outcome == WEIR_RECORD_OK) record_write_json(d->record, d->trace);
    str text = without_line_ends(buffer_str(d->trace));
    d->trace->size = 0;
    return arena_str(c->arena, text);
}

/* Returns why the record fails, or NULL. */
static inline const char *clean(const decoding *c, str *input, uint32_t usual_count, str *out)
{
    decoder *d = c->decoder;
    weir_outcome outcome;
    if (LIKELY(usual_count)) {
        outcome = cleaner_run_lines(d->worker, input, usual_count);
    } else {
        if (!input->size) return NULL;
        const char *flaw = find_flaw(c, input);
        if (flaw) return flaw;
        str text = d->joins_lines ? without_returns(c->arena, *input) : *input;
        outcome =
            d->trace ? cleaner_trace(d->worker, text, d->trace) : cleaner_run(d->worker, text);
    }
    *out = text_of(c, outcome);
    return outcome == WEIR_RECORD_FAILED ? arena_cstring(c->arena, d->record->failure) : NULL;
}

static void decode_batch(const decoding *c, decoded *d)
{
    json_reader *reader = c->decoder->reader;
    batch *rows = &d->batch;
    uint32_t *kept = ARENA_ARRAY(c->arena, uint32_t, rows->size), kept_count = 0;
    str *texts = ARENA_NEW(c->arena, str, rows->size);
    if (reader) json_reader_begin(reader, c->arena, c->request->wanted, rows->size);
    for (uint32_t row = 0, usual_count = 0; row < rows->size; row++) {
        usual_count = usual_count > 1 ? usual_count - 1 : count_usual(c, d, row);
        const char *failure = clean(c, &d->records[row], usual_count, &texts[row]);
        if (reader && texts[row].size)
            json_reader_read(reader, json_line_copy(c->arena, texts[row]), row, &failure);
        if (UNLIKELY(failure)) set_aside(c, d, row, failure);
        kept[kept_count] = row;
        kept_count += texts[row].size && !(reader && failure);
    }
    column only = {.type = c->request->row->fields[0].type, .texts = texts};
    rows->columns =
        reader ? json_reader_finish(reader, rows->size) : arena_copy(c->arena, &only, sizeof only);
    rows->selected = (selection){kept, kept_count};
}

static size_t decode(void *object, const decode_request *request, str bytes, bool at_end, arena *a,
                     buffer *out)
{
    decoding c = {
        object,
        request,
        a,
        bytes,
        at_end,
        .is_utf8 = glue_utf8_valid(bytes.data, at_end ? bytes.size : lines_whole_size(bytes))};
    for (size_t left = SIZE_MAX; c.rest.size && c.rest.size < left;) {
        left = c.rest.size;
        uint32_t limit = (uint32_t)MIN(left + 1, BATCH_MAX_ROWS);
        decoded d = {.batch.column_count = request->row->field_count,
                     .records = ARENA_ARRAY(a, str, limit)};
        d.batch.size = (c.decoder->joins_lines ? take_joined : take_lines)(&c, d.records, limit);
        arena_trim(a, (char *)(d.records + d.batch.size));
        if (!d.batch.size) continue;
        decode_batch(&c, &d);
        *BUFFER_PUSH(out, decoded) = d;
    }
    return bytes.size - c.rest.size;
}

/* A message is one record, whatever lines it has. */
static weir_status decode_messages(void *object, const decode_request *request, str *messages,
                                   uint32_t count, arena *a, decoded *out, weir_error *err)
{
    (void)err;
    decoding c = {object, request, a, .at_end = true,
                  .is_utf8 = messages_are_utf8(messages, count)};
    for (str *m = messages; m < messages + count; m++) {
        *m = m->data ? without_line_ends(*m) : STR("");
        c.has_odd_records |= !m->size || memchr(m->data, '\n', m->size);
    }
    c.rest = (str){messages[count - 1].data + messages[count - 1].size, 0};
    decode_batch(&c, out);
    return WEIR_OK;
}

static const message_methods MESSAGES = {.decode = decode_messages};

const format CLEANER_FORMAT = {
    .name = "cleaner",
    .options = OPTIONS,
    .configure = configure,
    .quiet_ms = quiet_ms,
    .find_start = find_start,
    .decoder_new = decoder_new,
    .decode = decode,
    .messages = &MESSAGES,
};
