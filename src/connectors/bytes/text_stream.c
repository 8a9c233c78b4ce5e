/* Reads, decompresses and transcodes an input, each as far as the bytes that have arrived allow. */
#include "connectors/bytes/text_stream.h"

#include <errno.h>
#include <fcntl.h>
#include <isa-l/igzip_lib.h>
#include <poll.h>
#include <unistd.h>
#include <zstd.h>

#include "base/file.h"
#include "formats/format.h"

#define LEAST_READ_BYTES ((size_t)16 << 10)
#define MOST_READ_BYTES ((size_t)1 << 20)
#define PACKED_READ_BYTES ((size_t)32 << 10)
#define UNKNOWN_SIZE INT64_MAX

static str queue_peek(const byte_queue *q)
{
    return q->bytes.data ? str_slice(buffer_str(&q->bytes), q->taken, q->bytes.size) : STR("");
}

/* Where `size` more bytes go. Commit them to `q->bytes`. */
static char *queue_reserve(byte_queue *q, size_t size)
{
    str left = queue_peek(q);
    if (q->taken && q->taken >= left.size) {
        memcpy(q->bytes.data, left.data, left.size);
        q->bytes.size = left.size;
        q->taken = 0;
    }
    return buffer_reserve(&q->bytes, size + DECODE_PADDING_BYTES);
}

static void queue_move(byte_queue *from, byte_queue *to)
{
    str moved = queue_peek(from);
    if (!moved.size) return;
    if (queue_peek(to).size) {
        buffer_commit(&to->bytes, mempcpy(queue_reserve(to, moved.size), moved.data, moved.size));
        from->taken += moved.size;
    } else {
        byte_queue emptied = *to;
        *to = *from;
        *from = emptied;
    }
}

/* ---- Reading ---- */

int input_open(const char *path)
{
    return open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
}

bool descriptor_is_ready(int fd)
{
    return poll(&(struct pollfd){.fd = fd, .events = POLLIN}, 1, 0) > 0;
}

weir_status file_read_range(int fd, void *into, size_t size, int64_t offset, const char *name,
                            weir_error *err)
{
    size_t got;
    TRY(file_read_at(fd, into, size, offset, &got, name, err));
    return got == size ? WEIR_OK : fail(err, WEIR_IO, "%s shrank while it was being read", name);
}

static weir_status read_more(text_stream *s, int fd, size_t size, size_t *got, weir_error *err)
{
    *got = 0;
    if (!s->is_file) {
        if (!descriptor_is_ready(fd)) return WEIR_OK;
        ssize_t count = read(fd, queue_reserve(&s->packed, size), size);
        if (count < 0 && errno != EAGAIN && errno != EINTR)
            return fail_errno(err, "cannot read %s", s->name);
        *got = (size_t)MAX(count, 0);
        s->is_read = count == 0;
    } else if (s->is_growing) {
        size = MIN(size, (size_t)(s->size - s->offset));
        TRY(file_read_at(fd, queue_reserve(&s->packed, size), size, s->offset, got, s->name, err));
    } else if (s->size == UNKNOWN_SIZE) {
        TRY(file_read_at(fd, queue_reserve(&s->packed, size), size, s->offset, got, s->name, err));
        s->is_read = *got < size;
    } else {
        *got = MIN(size, (size_t)(s->size - s->offset));
        TRY(file_read_range(fd, queue_reserve(&s->packed, *got), *got, s->offset, s->name, err));
        s->is_read = s->offset + (int64_t)*got == s->size;
    }
    s->offset += (int64_t)*got;
    s->packed.bytes.size += *got;
    return WEIR_OK;
}

/* ---- Decompressing ---- */

size_t path_unpacked_size(const char *path)
{
    const char *dot = strrchr(basename(path), '.');
    bool is_packed = dot && (strcmp(dot, ".gz") == 0 || strcmp(dot, ".zst") == 0);
    return is_packed ? (size_t)(dot - path) : strlen(path);
}

/* The header is read apart, since isa-l forgets the flags of one that arrives in pieces. */
typedef struct gzip_reader {
    struct inflate_state state;
    struct isal_gzip_header header;
    bool is_past_header;
} gzip_reader;

/* Whether `start` is too short to tell if it begins with `magic`. */
static bool may_become(str start, str magic)
{
    return start.size < magic.size && str_starts_with(magic, start);
}

static void detect_packing(text_stream *s)
{
    const struct {
        str magic;
        packing packing;
    } signs[] = {
        {STR("\x1f\x8b"), PACKING_GZIP},
        {STR("\x28\xb5\x2f\xfd"), PACKING_ZSTD},
        {STR("\x50\x2a\x4d\x18"), PACKING_ZSTD}, /* the skippable frame that pzstd begins with */
    };
    str start = queue_peek(&s->packed);
    packing found = PACKING_NONE;
    for (size_t i = 0; i < COUNT_OF(signs); i++) {
        if (!s->is_read && may_become(start, signs[i].magic)) return;
        if (str_starts_with(start, signs[i].magic)) found = signs[i].packing;
    }
    if (found == PACKING_GZIP) {
        s->gzip = memory_alloc_zeroed(s->text.bytes.budget, sizeof *s->gzip);
    } else if (found == PACKING_ZSTD) {
        s->zstd = ZSTD_createDCtx();
        if (!s->zstd) memory_exhausted();
    }
    s->packing = found;
}

/* Each of these two moves the positions on, and returns NULL or what is wrong. */
static const char *unpack_gzip(text_stream *s, ZSTD_inBuffer *in, ZSTD_outBuffer *out)
{
    uint8_t *bytes = (uint8_t *)in->src;
    gzip_reader *gzip = s->gzip;
    struct inflate_state *z = &gzip->state;
    if (!s->is_inside_frame) {
        while (in->pos < in->size && !bytes[in->pos]) in->pos++; /* padding */
        if (in->pos == in->size) return NULL;
        isal_inflate_init(z);
        isal_gzip_header_init(&gzip->header);
        z->crc_flag = ISAL_GZIP_NO_HDR_VER;
        gzip->is_past_header = false;
    }
    z->next_in = bytes + in->pos;
    z->avail_in = (uint32_t)(in->size - in->pos);
    z->next_out = out->dst;
    z->avail_out = (uint32_t)out->size;
    int result = gzip->is_past_header ? ISAL_DECOMP_OK : isal_read_gzip_header(z, &gzip->header);
    gzip->is_past_header = result == ISAL_DECOMP_OK;
    if (gzip->is_past_header) result = isal_inflate(z);
    if (result == ISAL_INCORRECT_CHECKSUM) return "its checksum is wrong";
    if (result < 0) return gzip->is_past_header ? "it is damaged" : "a part of it is not gzip";
    in->pos = in->size - z->avail_in;
    out->pos = out->size - z->avail_out;
    s->is_inside_frame = z->block_state != ISAL_BLOCK_FINISH;
    return NULL;
}

static const char *unpack_zstd(text_stream *s, ZSTD_inBuffer *in, ZSTD_outBuffer *out)
{
    if (!s->is_inside_frame && !in->size) return NULL;
    size_t result = ZSTD_decompressStream(s->zstd, out, in);
    if (ZSTD_isError(result)) return ZSTD_getErrorName(result);
    s->is_inside_frame = result != 0;
    return NULL;
}

static weir_status unpack(text_stream *s, size_t size, bool *advanced, weir_error *err)
{
    if (s->packing == PACKING_UNKNOWN) detect_packing(s);
    str packed = queue_peek(&s->packed);
    *advanced = s->packing == PACKING_NONE && packed.size;
    if (*advanced) queue_move(&s->packed, &s->encoded);
    if (s->packing <= PACKING_NONE) return WEIR_OK;

    ZSTD_inBuffer in = {packed.data, packed.size, 0};
    ZSTD_outBuffer out = {queue_reserve(&s->encoded, size), size, 0};
    const char *problem =
        s->packing == PACKING_GZIP ? unpack_gzip(s, &in, &out) : unpack_zstd(s, &in, &out);
    s->packed.taken += in.pos;
    s->encoded.bytes.size += out.pos;
    *advanced = in.pos || out.pos;
    if (!problem && !*advanced && s->is_read && s->is_inside_frame) problem = "it is cut short";
    return problem ? fail(err, WEIR_BAD_DATA, "cannot decompress %s: %s", s->name, problem)
                   : WEIR_OK;
}

/* ---- Transcoding ---- */

static weir_status read_byte_order_mark(text_stream *s, weir_error *err)
{
    str start = queue_peek(&s->encoded);
    for (; s->is_log && !s->encoding && start.size && !*start.data; s->encoded.taken++)
        start = str_slice(start, 1, start.size);
    byte_order_mark mark = byte_order_mark_of(start);
    if (mark.may_follow && !s->is_ended) return WEIR_OK;
    /* UTF-32's mark begins as UTF-16's does. */
    if (mark.size && !(s->encoding && strstr(s->encoding, "32"))) {
        s->encoding = mark.charset;
        s->encoded.taken += mark.size;
    }
    s->is_past_mark = true;
    if (!s->encoding || charset_is_utf8(s->encoding)) return WEIR_OK;
    s->converter = charset_open(s->encoding);
    return s->converter ? WEIR_OK : fail_errno(err, "cannot read %s as %s", s->name, s->encoding);
}

/* What is not valid in the encoding becomes a byte that is not valid in UTF-8 either, so that it
 * costs its own record and no more. */
static void convert(text_stream *s)
{
    size_t unit = strncasecmp(s->encoding, "UTF", 3) != 0 ? 1
                  : strstr(s->encoding, "16")             ? 2
                  : strstr(s->encoding, "32")             ? 4
                                                          : 1;
    for (str left; (left = queue_peek(&s->encoded)).size;) {
        size_t in_size = left.size, room = 2 * left.size + 16;
        char *in = (char *)left.data, *out = queue_reserve(&s->text, room + 1);
        int cause = iconv(s->converter, &in, &in_size, &out, &room) == (size_t)-1 ? errno : 0;
        bool is_invalid = cause == EILSEQ || (cause == EINVAL && s->is_ended);
        if (is_invalid) {
            *out++ = '\xff';
            in_size -= MIN(unit, in_size);
        }
        s->encoded.taken += left.size - in_size;
        buffer_commit(&s->text.bytes, out);
        if (cause == EINVAL && !is_invalid) return; /* the rest of a character is yet to come */
    }
}

static void turn_returns(text_stream *s, size_t from)
{
    for (size_t at = s->text.taken + from; at < s->text.bytes.size; at++)
        if (s->text.bytes.data[at] == '\r') s->text.bytes.data[at] = '\n';
}

static void drop_skipped(text_stream *s)
{
    int64_t dropped = MIN(s->skip_bytes, (int64_t)queue_peek(&s->text).size);
    s->text.taken += (size_t)dropped;
    s->skip_bytes -= dropped;
}

static weir_status transcode(text_stream *s, weir_error *err)
{
    if (!s->is_past_mark) TRY(read_byte_order_mark(s, err));
    size_t before = queue_peek(&s->text).size;
    if (s->converter)
        convert(s);
    else if (s->is_past_mark)
        queue_move(&s->encoded, &s->text);
    if (s->turns_returns) turn_returns(s, before);
    drop_skipped(s);
    return WEIR_OK;
}

/* ---- The stream ---- */

void text_stream_init(text_stream *s, memory *budget, const char *name, const char *encoding)
{
    byte_queue empty = {{.budget = budget}, 0};
    *s = (text_stream){name, encoding, .packed = empty, .encoded = empty, .text = empty};
}

void text_stream_set_file(text_stream *s, int64_t offset, int64_t size)
{
    s->is_file = true;
    s->offset = offset;
    /* Files that the kernel makes up as they are read claim to be empty. */
    s->size = size ? MAX(size, offset) : UNKNOWN_SIZE;
}

void text_stream_set_log(text_stream *s, int fd, int64_t size)
{
    int64_t data_offset = s->encoding ? 0 : lseek(fd, 0, SEEK_DATA);
    s->is_file = s->is_log = s->is_growing = true;
    s->offset = MIN(MAX(data_offset, 0), size);
    s->size = size;
}

void text_stream_end_log(text_stream *s)
{
    s->is_growing = false;
    s->size = s->offset;
}

static void release_stages(text_stream *s)
{
    memory_free(s->text.bytes.budget, s->gzip, sizeof *s->gzip);
    ZSTD_freeDCtx(s->zstd);
    s->gzip = NULL;
    s->zstd = NULL;
    buffer_deinit(&s->packed.bytes);
    buffer_deinit(&s->encoded.bytes);
}

void text_stream_deinit(text_stream *s)
{
    release_stages(s);
    if (s->converter) iconv_close(s->converter);
    s->converter = NULL;
    buffer_deinit(&s->text.bytes);
}

weir_status text_stream_fill(text_stream *s, int fd, size_t wanted_bytes, weir_error *err)
{
    for (size_t held; !s->is_ended && (held = queue_peek(&s->text).size) < wanted_bytes;) {
        size_t size = MIN(MAX(wanted_bytes - held, LEAST_READ_BYTES), MOST_READ_BYTES), got;
        bool advanced;
        TRY(unpack(s, size, &advanced, err));
        if (advanced || s->is_read) {
            s->is_ended = !advanced;
            TRY(transcode(s, err));
            if (s->is_ended) release_stages(s);
        } else {
            TRY(read_more(s, fd, s->packing > PACKING_NONE ? PACKED_READ_BYTES : size, &got, err));
            if (!got && !s->is_read) break;
        }
    }
    return WEIR_OK;
}

str text_stream_peek(text_stream *s)
{
    buffer_reserve(&s->text.bytes, DECODE_PADDING_BYTES);
    return queue_peek(&s->text);
}

void text_stream_skip(text_stream *s, int64_t size)
{
    s->skip_bytes = size;
    drop_skipped(s);
    if (text_stream_file_offset(s) < 0) return;
    int64_t leap = MIN(s->skip_bytes, s->size - s->offset);
    s->offset += leap;
    s->skip_bytes -= leap;
}

void text_stream_turn_returns(text_stream *s)
{
    s->turns_returns = true;
    turn_returns(s, 0);
}

int64_t text_stream_file_offset(const text_stream *s)
{
    bool is_plain =
        s->packing == PACKING_NONE && s->is_past_mark && !s->converter && !s->turns_returns;
    if (!s->is_file || s->size == UNKNOWN_SIZE || !is_plain) return -1;
    return s->offset - (int64_t)queue_peek(&s->text).size;
}
