#include "connectors/bytes/sniff.h"

#include "formats/lines.h"

/* Sniffing looks at this much, and at more while the format asks for it. */
#define FIRST_SNIFF_BYTES ((size_t)16 << 10)
#define MOST_SNIFF_BYTES ((size_t)1 << 20)

/* As old Macintosh programs, and Excel's format of that name, save text. */
static bool lines_end_in_returns(str start)
{
    if (lines_whole_size(start)) return false;
    bool is_quoted = false;
    for (size_t i = 0; i + 1 < start.size; i++) {
        if (start.data[i] == '\r' && !is_quoted) return true;
        is_quoted ^= start.data[i] == '"';
    }
    return false;
}

/* Files that would otherwise be set aside line by line, with no word of what they are. */
static weir_status refuse_other_kinds(str start, const char *name, weir_error *err)
{
    const struct {
        str magic;
        const char *kind;
    } signs[] = {
        {STR("PK\3\4"), "a zip archive or a spreadsheet; unpack it or save it as CSV"},
        {STR("\320\317\021\340"), "a spreadsheet; save it as CSV"},
        {STR("PAR1\025"), "Parquet, which weir does not read"},
        {STR("\3757zXZ"), "packed with xz; unpack it, or use gzip or zstd"},
        {STR("BZh91AY&SY"), "packed with bzip2; unpack it, or use gzip or zstd"},
    };
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        if (str_starts_with(start, signs[i].magic))
            return fail(err, WEIR_BAD_DATA, "%s is %s", name, signs[i].kind);
    return WEIR_OK;
}

weir_status sniff_stream(arena *a, text_stream *stream, int fd, const format *f,
                         const decode_request *request, sniffed *out, weir_error *err)
{
    for (size_t size = FIRST_SNIFF_BYTES;; size *= 4) {
        TRY(text_stream_fill(stream, fd, size + 1, err));
        str start = text_stream_peek(stream);
        TRY(refuse_other_kinds(start, stream->name, err));
        bool is_all = stream->is_ended && start.size <= size, is_full = start.size > size;
        start.size = MIN(start.size, size);
        if ((is_all || is_full) && lines_end_in_returns(start)) text_stream_turn_returns(stream);
        if (!is_all) start.size = lines_whole_size(start);

        arena_reset(a);
        *out = (sniffed){.wants_more = !start.size};
        weir_error cause;
        weir_status status =
            start.size && f->sniff ? f->sniff(a, request, start, out, &cause) : WEIR_OK;
        if (status != WEIR_OK) return fail(err, status, "%s: %s", stream->name, cause.message);
        if (is_all || (is_full && size >= MOST_SNIFF_BYTES)) out->wants_more = false;
        if (!out->wants_more || !is_full) return WEIR_OK;
    }
}
