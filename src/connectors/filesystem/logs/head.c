/* The hashes are stored in checkpoints: see docs/connector-state.md. */
#include "connectors/filesystem/logs/head.h"

#include <xxhash.h>

#include "connectors/bytes/text_stream.h"
#include "formats/lines.h"

typedef struct reading {
    text_stream stream;
    int fd;
    head *out;
} reading;

static weir_status read_text(void *context, weir_error *err)
{
    reading *r = context;
    TRY(text_stream_fill(&r->stream, r->fd, HEAD_BYTES, err));
    str text = text_stream_peek(&r->stream);
    r->out->is_packed = r->stream.packing > PACKING_NONE;
    r->out->size = MIN(text.size, HEAD_BYTES);
    memcpy(r->out->text, text.data, r->out->size);
    return WEIR_OK;
}

weir_status head_read(memory *budget, int fd, const char *name, const char *encoding, head *out,
                      weir_error *err)
{
    struct stat status;
    if (fstat(fd, &status) != 0) return fail_errno(err, "cannot read %s", name);
    out->inode = (int64_t)status.st_ino;
    out->stamp = file_stamp_of(&status);
    reading r = {.fd = fd, .out = out};
    text_stream_init(&r.stream, budget, name, encoding);
    text_stream_set_log(&r.stream, fd, status.st_size);
    weir_status outcome = memory_guard(read_text, &r, err);
    text_stream_deinit(&r.stream);
    return outcome;
}

static int64_t hash_of(const head *h, size_t size)
{
    return (int64_t)XXH3_64bits(h->text, size);
}

head_print head_print_of(const head *h)
{
    return (head_print){(int64_t)h->size, hash_of(h, h->size),
                        hash_of(h, lines_first_size((str){h->text, h->size}))};
}

bool head_extends(const head *h, head_print print)
{
    return (size_t)print.size <= h->size && hash_of(h, (size_t)print.size) == print.hash;
}
