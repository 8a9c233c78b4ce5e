/* The raw format: each line is the value of the table's one column. */
#include "formats/cells.h"
#include "formats/format.h"
#include "formats/lines.h"
#include "formats/serde.h"
#include "glue/utf8.h"

static const option_spec OPTIONS[] = {
    {"raw.charset", OPTION_IGNORED, 0, NULL, "Only UTF-8; see 'encoding'.", NULL},
    {"raw.endianness", OPTION_IGNORED, 0, NULL, NULL, NULL},
    {0},
};

static const void *configure(arena *a, const table_def *table, diagnostics *found)
{
    (void)a;
    const type *row = table->row;
    if (row->field_count != 1 || row->fields[0].type->storage != STORAGE_TEXT) {
        diagnostics_refuse(found, table->at,
                           "the raw format needs a table of one STRING or BYTES column");
    }
    const option *charset = option_find(table->options, "raw.charset");
    if (charset && strcasecmp(charset->value, "UTF-8") != 0 &&
        strcasecmp(charset->value, "UTF8") != 0) {
        diagnostics_refuse(
            found, charset->value_at,
            "'raw.charset' takes only UTF-8; to read other text, use 'encoding' = '%s'",
            charset->value);
    }
    return table;
}

static void *decoder_new(arena *a, const void *config)
{
    (void)a;
    return (void *)config; /* there is no state */
}

static void set_aside_bad_lines(const decode_request *request, bool checks_text, arena *a,
                                decoded *d)
{
    uint32_t *rows = ARENA_ARRAY(a, uint32_t, d->batch.size), kept = 0;
    for (uint32_t row = 0; row < d->batch.size; row++) {
        str *line = &d->records[row];
        const char *message = NULL;
        if (line->size > request->max_record_bytes)
            message = format_cut_long_record(a, request, line);
        else if (checks_text && !glue_utf8_valid(line->data, line->size))
            message = "the line is not UTF-8; set 'encoding', or read it as BYTES";
        if (message)
            ARENA_PUSH(a, d->failures, d->failure_count, (decode_failure){row, message, false});
        else
            rows[kept++] = row;
    }
    d->batch.selected = (selection){rows, kept};
}

/* Returns the bytes that it used, which are none if there is no whole line. */
static size_t decode_batch(const decode_request *request, str bytes, bool at_end, arena *a,
                           buffer *out)
{
    str *lines = ARENA_ARRAY(a, str, MIN(bytes.size, BATCH_MAX_ROWS));
    str rest = bytes;
    const uint32_t count = lines_take(&rest, at_end, lines, BATCH_MAX_ROWS);
    if (!count) return 0;
    const size_t used = bytes.size - rest.size;
    arena_trim(a, (char *)(lines + count));

    size_t longest = 0;
    for (uint32_t i = 0; i < count; i++) longest = MAX(longest, lines[i].size);
    column *only = ARENA_ARRAY(a, column, 1);
    *only = (column){.type = request->row->fields[0].type, .texts = lines};
    decoded d = {{only, 1, count, .selected = selection_all(count)}, .records = lines};
    bool checks_text =
        request->wanted[0] && type_is_text(only->type) && !glue_utf8_valid(bytes.data, used);
    if (checks_text || longest > request->max_record_bytes)
        set_aside_bad_lines(request, checks_text, a, &d);
    *BUFFER_PUSH(out, decoded) = d;
    return used;
}

static size_t decode(void *decoder, const decode_request *request, str bytes, bool at_end, arena *a,
                     buffer *out)
{
    (void)decoder;
    size_t at = 0;
    for (size_t used = 1; used && at < bytes.size; at += used)
        used = decode_batch(request, str_slice(bytes, at, bytes.size), at_end, a, out);
    return at;
}

static void encode(const void *config, const batch *rows, buffer *out, size_t *ends)
{
    (void)config;
    FOR_EACH_ROW (row, rows->selected) {
        if (!column_is_null(rows->columns, row)) cell_append_bytes(out, rows->columns->texts[row]);
        buffer_append_char(out, '\n');
        *ends++ = out->size;
    }
}

const format RAW_FORMAT = {
    .name = "raw",
    .options = OPTIONS,
    .configure = configure,
    .decoder_new = decoder_new,
    .decode = decode,
    .encode = encode,
    .messages = &RAW_MESSAGES,
};
