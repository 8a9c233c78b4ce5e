/* The text of a file, pipe or socket, in order and without waiting:
 *
 *   descriptor -> packed -> (gzip, zstd) -> encoded -> (iconv, byte order mark) -> text */
#pragma once

#include "base/buffer.h"
#include "base/charset.h"

/* Bytes that are added at the end and taken from the front. */
typedef struct byte_queue {
    buffer bytes;
    size_t taken;
} byte_queue;

typedef enum packing { PACKING_UNKNOWN, PACKING_NONE, PACKING_GZIP, PACKING_ZSTD } packing;

typedef struct text_stream {
    const char *name;
    const char *encoding; /* NULL for UTF-8, or what a byte order mark says */
    bool is_file;
    bool is_log, is_growing; /* see text_stream_set_log */
    int64_t offset, size;    /* of a file: where the next read starts, and where it ends */

    byte_queue packed, encoded, text;
    int64_t skip_bytes; /* of text that is yet to come */
    packing packing;
    struct gzip_reader *gzip;
    struct ZSTD_DCtx_s *zstd;
    bool is_inside_frame;
    iconv_t converter;  /* or NULL */
    bool is_past_mark;  /* the start has been checked for a byte order mark */
    bool turns_returns; /* each carriage return becomes a newline */
    bool is_read;       /* the descriptor has no more */
    bool is_ended;      /* and all of it is in `text` */
} text_stream;

void text_stream_init(text_stream *s, memory *budget, const char *name, const char *encoding);
/* The descriptor is a regular file, to be read from `offset` up to `size`. */
void text_stream_set_file(text_stream *s, int64_t offset, int64_t size);
/* The descriptor is a file that does not end at `size`, which may be raised, but only with
 * text_stream_end_log. Zeros at its start are no text: they are what a truncated file gets from a
 * writer that goes on at its old offset. */
void text_stream_set_log(text_stream *s, int fd, int64_t size);
void text_stream_end_log(text_stream *s);
/* May be called twice, or on a zeroed stream. */
void text_stream_deinit(text_stream *s);

/* Reads until `wanted_bytes` of text are there, nothing more has arrived, or the input ends. */
weir_status text_stream_fill(text_stream *s, int fd, size_t wanted_bytes, weir_error *err);

/* The text that has not been taken. It is followed by DECODE_PADDING_BYTES. */
str text_stream_peek(text_stream *s);

static inline void text_stream_take(text_stream *s, size_t size)
{
    s->text.taken += size;
}

/* Takes `size` bytes, which need not have been read yet. */
void text_stream_skip(text_stream *s, int64_t size);

/* From now on, and in the text that has not been taken, a carriage return is a newline. */
void text_stream_turn_returns(text_stream *s);

/* Where in the file the text that has not been taken starts, or -1 if it cannot be read there. */
int64_t text_stream_file_offset(const text_stream *s);

/* Opens a file of any kind for reading, and does not wait for a pipe's writer. As open() does. */
int input_open(const char *path);

/* The size of the path without any .gz or .zst. */
size_t path_unpacked_size(const char *path);

/* Reads exactly `size` bytes of a file that is known to have had them. */
weir_status file_read_range(int fd, void *into, size_t size, int64_t offset, const char *name,
                            weir_error *err);

/* Whether a read would not wait. */
bool descriptor_is_ready(int fd);
