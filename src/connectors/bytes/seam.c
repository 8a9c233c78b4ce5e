/* Joins blocks at their seams. The records that come out do not depend on where the cuts fall. */
#include "connectors/bytes/seam.h"

#include "formats/lines.h"

/* A tail up to this size is cheap enough to decode again with every block. */
#define SHORT_TAIL_BYTES 4096

void block_init(block *b, memory *budget, const format *f, void *decoder, decode_request request)
{
    buffer empty = {.budget = budget};
    *b = (block){f,
                 decoder,
                 request,
                 f->quiet_ms ? f->quiet_ms(request.config) : 0,
                 empty,
                 .decoded_memory = {.budget = budget},
                 .joined = empty,
                 .seam_batches = empty,
                 .body_batches = empty};
}

void block_deinit(block *b)
{
    buffer_deinit(&b->bytes);
    buffer_deinit(&b->joined);
    buffer_deinit(&b->seam_batches);
    buffer_deinit(&b->body_batches);
    arena_deinit(&b->decoded_memory);
}

void block_reset(block *b)
{
    if (b->joined.capacity > MAX(2 * b->bytes.capacity, (size_t)MIB)) buffer_deinit(&b->joined);
    b->bytes.size = b->joined.size = b->seam_batches.size = b->body_batches.size = 0;
    arena_reset(&b->decoded_memory);
}

static str padded(buffer *text)
{
    memset(buffer_reserve(text, DECODE_PADDING_BYTES), 0, DECODE_PADDING_BYTES);
    return buffer_str(text);
}

static size_t decode(block *b, str text, bool at_end, buffer *batches)
{
    if (!text.size) return 0;
    return b->format->decode(b->decoder, &b->request, text, at_end, &b->decoded_memory, batches);
}

void block_decode(block *b)
{
    str text = padded(&b->bytes);
    b->newline_count = lines_count(text);
    if (b->starts_line)
        b->body_start = 0;
    else if (b->format->guess_start && b->newline_count)
        b->body_start = b->format->guess_start(&b->request, text);
    else
        b->body_start = lines_first_size(text);
    if (b->quiet_ms)
        b->body_start +=
            b->format->find_start(b->decoder, str_slice(text, b->body_start, text.size));
    b->body_end = b->body_start + decode(b, str_slice(text, b->body_start, text.size), b->is_last,
                                         &b->body_batches);
}

static void add_piece(source_chunk *out, const buffer *batches, const char *text,
                      int64_t first_line)
{
    int count = (int)BUFFER_COUNT(batches, decoded);
    if (count)
        out->pieces[out->piece_count++] =
            (chunk_piece){BUFFER_ITEMS(batches, decoded), count, text, first_line};
}

/* A record that has this much without an end is over the limit, even if a CRLF comes next. */
static size_t tail_limit(const block *b)
{
    return b->request.max_record_bytes + strlen("\r\n");
}

/* Of a record that is over the limit, just enough is kept for its format to say so. */
static void keep_tail(seam *s, const block *b, str left)
{
    s->is_dropping = left.size >= tail_limit(b);
    left.size = MIN(left.size, tail_limit(b));
    if (b->is_last || (s->tail.capacity > SHORT_TAIL_BYTES && left.size < SHORT_TAIL_BYTES))
        buffer_deinit(&s->tail);
    s->tail.size = 0;
    buffer_append_str(&s->tail, left);
    s->retry_bytes = left.size > SHORT_TAIL_BYTES ? 2 * left.size : 0;
    s->has_new_lines = false;
}

static bool is_worth_decoding(const seam *s, const block *b, size_t joined_size)
{
    if (b->is_last || b->is_pause || joined_size >= tail_limit(b)) return true;
    return s->has_new_lines && (b->is_urgent || joined_size >= s->retry_bytes);
}

/* Decodes the tail followed by `more`, and returns what is left unfinished. */
static str decode_joined(const seam *s, block *b, str more, bool at_end)
{
    b->joined.size = b->seam_batches.size = 0;
    buffer_append_str(&b->joined, buffer_str(&s->tail));
    buffer_append_str(&b->joined, more);
    str text = padded(&b->joined);
    str whole = b->is_pause ? str_slice(text, 0, lines_whole_size(text)) : text;
    return str_slice(text, decode(b, whole, at_end || b->is_pause, &b->seam_batches), text.size);
}

void seam_drop_unfinished_line(seam *s)
{
    s->tail.size = lines_whole_size(buffer_str(&s->tail));
}

void seam_settle(seam *s, block *b, source_chunk *out)
{
    *out = (source_chunk){0};
    str text = buffer_str(&b->bytes);
    int64_t block_line = s->next_line;
    s->next_line += (int64_t)b->newline_count;
    s->has_new_lines |= b->newline_count > 0;

    size_t from = 0;
    if (s->is_dropping) {
        if (!b->newline_count && !b->is_last) return;
        from = b->newline_count ? lines_first_size(text) - 1 : text.size;
    }
    if (!is_worth_decoding(s, b, s->tail.size + text.size - from)) {
        buffer_append_str(&s->tail, text);
        return;
    }

    int64_t tail_line = block_line - (int64_t)(s->tail.size ? lines_count(padded(&s->tail)) : 0);
    bool has_body = b->body_start >= from && b->body_start < text.size;
    if (has_body && !decode_joined(s, b, str_slice(text, from, b->body_start), b->quiet_ms).size) {
        add_piece(out, &b->seam_batches, b->joined.data, tail_line);
        add_piece(out, &b->body_batches, text.data + b->body_start,
                  block_line + (int64_t)lines_count(str_slice(text, 0, b->body_start)));
        keep_tail(s, b, str_slice(text, b->body_end, text.size));
    } else {
        keep_tail(s, b, decode_joined(s, b, str_slice(text, from, text.size), b->is_last));
        add_piece(out, &b->seam_batches, b->joined.data, tail_line);
    }
}
