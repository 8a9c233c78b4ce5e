/* The text of a file or a pipe, unpacked and transcoded as a table's would be. */
#pragma once

#include "connectors/bytes/text_stream.h"

/* As a job has it by default. */
#define TEXT_FILE_MAX_RECORD_BYTES (16 * MIB)

typedef struct text_file {
    text_stream stream;
    int fd;
    bool is_regular;
    str text;      /* what has been read and not taken */
    bool is_ended; /* and there is no more */
    int64_t line;  /* where `text` starts */
} text_file;

/* "-" is standard input. Reads the start. It is closed with the arena. `encoding` may be NULL. */
weir_status text_file_open(arena *a, const char *path, const char *encoding, text_file **out,
                           weir_error *err);

/* Drops `size` bytes of the text, and waits for more than is left, or for the end. */
weir_status text_file_advance(text_file *f, size_t size, weir_error *err);

typedef weir_status line_taker(void *context, str line, int64_t number, weir_error *err);

/* Gives each line that is not blank, without the space around it. */
weir_status text_file_read_lines(text_file *f, line_taker *take, void *context, weir_error *err);
