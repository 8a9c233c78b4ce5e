/* JSON lines: each line is an object, or an array of objects that each become a row. */
#include "formats/format.h"

#include "data/json_tree.h"
#include "data/json_write.h"
#include "data/text_write.h"
#include "formats/json_lines.h"
#include "formats/json_reader.h"
#include "formats/lines.h"
#include "glue/utf8.h"

static_assert(JSON_PADDING_BYTES <= DECODE_PADDING_BYTES, "the scanner reads past a line");
static_assert(JSON_MAX_DEPTH == DECODE_MAX_DEPTH, "the scanner enforces the limit");

#define SHORT_RECORD_BYTES 16
#define BYTE_ORDER_MARK STR("\xef\xbb\xbf")

/* ---- Options ---- */

enum { TIMESTAMPS_SQL, TIMESTAMPS_ISO };
enum { NULL_KEYS_FAIL, NULL_KEYS_DROP, NULL_KEYS_LITERAL };

typedef struct json_config {
    const type *row;
    json_read_options reading;
    bool ignores_errors;
    int timestamps, null_keys;
    json_style style;
    const str *labels;
} json_config;

#define AT(member) offsetof(json_config, member)

static const option_spec OPTIONS[] = {
    {"json.fail-on-missing-field", OPTION_BOOL, AT(reading.fails_on_missing_field), "false",
     "Set aside a record that lacks a field, instead of reading NULL.", NULL},
    {"json.ignore-parse-errors", OPTION_BOOL, AT(ignores_errors), "false",
     "Skip a malformed line and read an unreadable value as NULL; both are counted.", NULL},
    {"json.timestamp-format.standard", OPTION_CHOICE, AT(timestamps), "SQL",
     "Write a space or a T between date and time. Both are always read.", "SQL|ISO-8601"},
    {"json.map-null-key.mode", OPTION_CHOICE, AT(null_keys), "LITERAL",
     "What to write for a map entry whose key is NULL. FAIL acts as LITERAL.", "FAIL|DROP|LITERAL"},
    {"json.map-null-key.literal", OPTION_TEXT, AT(style.null_key), "null",
     "The key that is written for NULL.", NULL},
    {"json.encode.decimal-as-plain-number", OPTION_BOOL, AT(style.plain_decimals), "false",
     "Write a DECIMAL as 100.00, not as 1E+2.", NULL},
    {"json.encode.ignore-null-fields", OPTION_BOOL, AT(style.drops_null_fields), "false",
     "Leave out the fields that are NULL.", NULL},
    {.key = "json.decode.json-parser.enabled", .kind = OPTION_IGNORED},
    {0},
};

static bool has_nested_keys(const type *t)
{
    bool is_map = t->kind == TYPE_MAP || t->kind == TYPE_MULTISET;
    if (is_map && t->fields[0].type->storage == STORAGE_NESTED) return true;
    for (int i = 0; i < t->field_count; i++)
        if (has_nested_keys(t->fields[i].type)) return true;
    return false;
}

static const void *configure(arena *a, const table_def *table, diagnostics *found)
{
    json_config *config = ARENA_NEW(a, json_config, 1);
    option_apply_all(OPTIONS, table->options, config, found);
    config->row = table->row;
    config->reading.local_zone = table->local_zone;
    config->style.iso_timestamps = config->timestamps == TIMESTAMPS_ISO;
    config->style.drops_null_keys = config->null_keys == NULL_KEYS_DROP;
    config->labels = json_lines_labels(a, table->row);

    if (config->ignores_errors && config->reading.fails_on_missing_field)
        diagnostics_refuse(found, option_find(table->options, "json.ignore-parse-errors")->key_at,
                           "json.ignore-parse-errors and json.fail-on-missing-field cannot both "
                           "be true");
    for (int i = 0; i < table->row->field_count; i++)
        if (has_nested_keys(table->row->fields[i].type))
            diagnostics_refuse(found, table->at,
                               "JSON cannot hold column %s, where a map has nested values as keys; "
                               "use an ARRAY of ROWs",
                               table->row->fields[i].name);
    return config;
}

/* ---- The start of a file ---- */

/* Whether the text opens as a document that was laid out over several lines does. */
static bool opens_block(str text)
{
    text = str_trim(text);
    if (text.size == 0 || !json_opens(text.data[0])) return false;
    const char *newline = memchr(text.data, '\n', text.size);
    if (newline) text = str_trim((str){text.data, (size_t)(newline - text.data)});
    char last = text.data[text.size - 1];
    return json_opens(last) || (text.data[0] == '[' && last == ',');
}

/* How the first line spells a key that is like `name` but for letter case, if none is `name`. */
static str find_other_case(str line, str name)
{
    str other = {0};
    for (size_t at = 1; at + name.size + 2 <= line.size; at++) {
        if (line.data[at - 1] != '"' || memcmp(line.data + at + name.size, "\":", 2) != 0) continue;
        str key = str_slice(line, at, at + name.size);
        if (str_equal(key, name)) return (str){0};
        if (str_equal_nocase(key, name)) other = key;
    }
    return other;
}

/* Such a key leaves its column NULL, which is seldom what the user meant. */
static const char *check_letter_case(arena *a, const type *row, str start)
{
    str line = str_slice(start, 0, lines_first_size(start));
    for (const field *f = row->fields; f < row->fields + row->field_count; f++) {
        str key = find_other_case(line, str_of(f->name));
        if (key.data)
            return arena_printf(
                a, "the key '%.*s' does not fill column '%s': letter case counts in JSON",
                STR_ARG(key), f->name);
    }
    return NULL;
}

static weir_status sniff(arena *a, const decode_request *request, str start, sniffed *out,
                         weir_error *err)
{
    *out = (sniffed){.notice = check_letter_case(a, request->row, start)};
    if (!opens_block(start)) return WEIR_OK;

    /* One line that was cut short is only a bad record. It is a document if the rest agrees. */
    const char *copy = json_line_copy(a, start);
    json_fault fault;
    const char *end = json_skip_value(json_skip_space(copy), 0, &fault);
    str rest = str_slice(start, (size_t)((end ? end : fault.at) - copy), start.size);
    if (str_trim(rest).size && !(end && opens_block(rest))) return WEIR_OK;
    return fail(err, WEIR_BAD_DATA,
                "the JSON is pretty-printed over several lines, but the json format reads one "
                "object on each line; convert it with jq -c '%s'",
                *json_skip_space(copy) == '[' ? ".[]" : ".");
}

/* ---- Decoding ---- */

/* One call of decode. */
typedef struct decoding {
    json_reader *reader;
    const decode_request *request;
    bool ignores_errors;
    arena *arena;
    buffer *out;
    const char *end; /* of the bytes */

    /* The batch being filled. */
    decoded open;
    uint32_t capacity;
    uint32_t *kept_rows, kept_count;
} decoding;

static void close_batch(decoding *d)
{
    batch *rows = &d->open.batch;
    if (rows->size == 0) return;
    rows->columns = json_reader_finish(d->reader, rows->size);
    rows->column_count = d->request->row->field_count;
    rows->selected = d->kept_count == rows->size ? selection_all(rows->size)
                                                 : (selection){d->kept_rows, d->kept_count};
    *BUFFER_PUSH(d->out, decoded) = d->open;
}

/* The batch is sized for the text that is left, so that a single line costs little. */
static void open_batch(decoding *d, const char *at)
{
    close_batch(d);
    d->capacity = (uint32_t)MIN((d->end - at) / SHORT_RECORD_BYTES + 16, BATCH_MAX_ROWS);
    d->open = (decoded){.records = ARENA_ARRAY(d->arena, str, d->capacity)};
    d->kept_rows = ARENA_ARRAY(d->arena, uint32_t, d->capacity);
    d->kept_count = 0;
    json_reader_begin(d->reader, d->arena, d->request->wanted, d->capacity);
}

/* The row for the record that starts at `at`. */
static inline uint32_t next_row(decoding *d, const char *at)
{
    if (UNLIKELY(d->open.batch.size == d->capacity)) open_batch(d, at);
    return d->open.batch.size;
}

static void add_failure(decoding *d, const char *message)
{
    ARENA_PUSH(d->arena, d->open.failures, d->open.failure_count,
               (decode_failure){d->open.batch.size, message, d->ignores_errors});
}

/* Completes the row that was just read. */
static inline void add_record(decoding *d, str text, const char *complaint)
{
    if (UNLIKELY(complaint)) add_failure(d, complaint);
    if (!complaint || d->ignores_errors) d->kept_rows[d->kept_count++] = d->open.batch.size;
    d->open.records[d->open.batch.size++] = text;
}

static void add_malformed(decoding *d, str text, const char *message)
{
    next_row(d, text.data);
    add_failure(d, message);
    d->open.records[d->open.batch.size++] = text;
}

/* The value at `at` is known to be well-formed. */
static void decode_value(decoding *d, const char *at, str text)
{
    if (*at != '{') {
        add_malformed(d, text, "the record is not a JSON object");
        return;
    }
    const char *complaint;
    json_reader_read(d->reader, at, next_row(d, text.data), &complaint);
    add_record(d, text, complaint);
}

/* Any line, without its end. `scanned` is the same text, or a copy that has a newline. */
static void decode_line(decoding *d, str line, const char *scanned)
{
    const char *at = scanned + (str_starts_with(line, BYTE_ORDER_MARK) ? BYTE_ORDER_MARK.size : 0);
    at = json_skip_space(at);
    json_fault fault;
    if (line.size > d->request->max_record_bytes) {
        const char *message = format_cut_long_record(d->arena, d->request, &line);
        add_malformed(d, line, message);
    } else if (*at == '\n') {
        return;
    } else if (!glue_utf8_valid(line.data, line.size)) {
        add_malformed(d, line, "the line is not UTF-8; set 'encoding'");
    } else if (!json_parse_line(at, NULL, &fault)) {
        add_malformed(d, line, json_fault_message(d->arena, scanned, fault));
    } else if (*at != '[') {
        decode_value(d, at, line);
    } else {
        for (at = json_skip_space(at + 1); *at != ']'; at = json_skip_space(at + (*at == ','))) {
            const char *end = json_skip_value(at, 1, &fault);
            decode_value(d, at, str_slice(line, (size_t)(at - scanned), (size_t)(end - scanned)));
            at = json_skip_space(end);
        }
    }
}

static str without_return(str line)
{
    return str_slice(line, 0, line.size - (line.size && line.data[line.size - 1] == '\r'));
}

/* Nearly every line is one sound object. This takes the first lines that open as one, of which
 * each makes exactly one row, and returns how many they are. */
static uint32_t decode_usual_lines(decoding *d, const str *lines, uint32_t count, bool is_utf8)
{
    if (*json_skip_space(lines[0].data) != '{') return 0;
    uint32_t first_row = next_row(d, lines[0].data), usual = 0;
    const char *places[JSON_SWEEP_OBJECTS];
    count = MIN(count, d->capacity - first_row);
    while (usual < count && *(places[usual] = json_skip_space(lines[usual].data)) == '{') usual++;
    json_reader_sweep(d->reader, places, usual, first_row);

    const size_t limit = d->request->max_record_bytes;
    for (uint32_t i = 0; i < usual; i++) {
        str line = without_return(lines[i]);
        if (LIKELY(places[i] && *json_skip_space(places[i]) == '\n' && line.size <= limit) &&
            (is_utf8 || glue_utf8_valid(line.data, line.size)))
            add_record(d, line, NULL);
        else
            decode_line(d, line, line.data);
    }
    return usual;
}

/* Decodes the first few whole lines of `text`, and returns the bytes that they take. */
static size_t decode_lines(decoding *d, str text)
{
    str lines[JSON_SWEEP_OBJECTS];
    uint32_t count = lines_split(text, lines, JSON_SWEEP_OBJECTS);
    if (!count) return 0;
    size_t size = (size_t)(lines[count - 1].data - text.data) + lines[count - 1].size + 1;
    bool is_utf8 = glue_utf8_valid(text.data, size);
    for (uint32_t i = 0; i < count;) {
        uint32_t usual = decode_usual_lines(d, lines + i, count - i, is_utf8);
        if (!usual) decode_line(d, without_return(lines[i]), lines[i].data);
        i += MAX(usual, 1);
    }
    return size;
}

static size_t decode(void *decoder, const decode_request *request, str bytes, bool at_end, arena *a,
                     buffer *out)
{
    if (bytes.size == 0) return 0;
    const json_config *config = request->config;
    decoding d = {decoder, request, config->ignores_errors, a, out, .end = bytes.data + bytes.size};
    size_t used = 0;
    for (size_t taken = 1; taken; used += taken)
        taken = decode_lines(&d, str_slice(bytes, used, bytes.size));
    if (at_end && used < bytes.size) {
        str line = without_return(str_slice(bytes, used, bytes.size));
        decode_line(&d, line, json_line_copy(a, line));
        used = bytes.size;
    }
    close_batch(&d);
    return used;
}

static void *decoder_new(arena *a, const void *opaque)
{
    const json_config *config = opaque;
    return json_reader_new(a, config->row, config->reading);
}

/* ---- Encoding ---- */

static void encode(const void *opaque, const batch *rows, buffer *out, size_t *ends)
{
    const json_config *config = opaque;
    FOR_EACH_ROW (row, rows->selected) {
        buffer_append_char(out, '{');
        json_lines_finish_row(out, config->labels, &config->style, rows, row);
        *ends++ = out->size;
    }
}

const format JSON_FORMAT = {
    .name = "json",
    .options = OPTIONS,
    .configure = configure,
    .sniff = sniff,
    .decoder_new = decoder_new,
    .decode = decode,
    .encode = encode,
};
