/* A file of a log is known by how its text begins, which renaming, copying and packing all keep. */
#pragma once

#include "base/memory.h"
#include "connectors/bytes/file_mark.h"

/* Long enough to get past a wide header, which every generation has. */
#define HEAD_BYTES (16 << 10)

typedef struct head {
    int64_t inode;
    file_stamp stamp; /* from before the text was read, so that covers all of a short file */
    bool is_packed;
    size_t size;
    char text[HEAD_BYTES];
} head;

weir_status head_read(memory *budget, int fd, const char *name, const char *encoding, head *out,
                      weir_error *err);

/* What is remembered of a head. */
typedef struct head_print {
    int64_t size, hash;
    int64_t line_hash; /* of its first line alone */
} head_print;

head_print head_print_of(const head *h);

/* Whether the head begins with all the text that the print was taken of. */
bool head_extends(const head *h, head_print print);
