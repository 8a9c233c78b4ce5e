/* Cuts JSON into lines, and makes batches of what the reader finds in them. */
#include "data/json_tree.h"
#include "formats/json/json.h"
#include "formats/lines.h"
#include "glue/utf8.h"

static_assert(JSON_PADDING_BYTES <= DECODE_PADDING_BYTES, "the scanner reads past a line");
static_assert(JSON_MAX_DEPTH == DECODE_MAX_DEPTH, "the scanner enforces the limit");

#define SHORT_RECORD_BYTES 16
#define BYTE_ORDER_MARK STR("\xef\xbb\xbf")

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

size_t json_decode(void *decoder, const decode_request *request, str bytes, bool at_end, arena *a,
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
