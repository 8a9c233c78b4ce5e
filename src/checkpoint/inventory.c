#include "checkpoint/inventory.h"

#include <inttypes.h>
#include <stdlib.h>
#include <xxhash.h>

#define HEADING "weir inventory 1 "
#define CHECKSUM_LINE_BYTES (16 + 1)
#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyz0123456789.-"

void inventory_write(const buffer *pieces, buffer *out)
{
    buffer_printf(out, HEADING "%08x%08x\n", arc4random(), arc4random());
    for (size_t i = 0; i < BUFFER_COUNT(pieces, piece); i++) {
        const piece *p = BUFFER_ITEMS(pieces, piece) + i;
        buffer_printf(out, "%s %s %" PRId64 "\n", p->file, p->object, p->size);
    }
    buffer_printf(out, "%016" PRIx64 "\n", XXH3_64bits(out->data, out->size));
}

/* It names a local file, so it may not lead out of the folder. */
static bool read_name(const char **at, char name[PIECE_NAME_BYTES])
{
    size_t size = strspn(*at, NAME_CHARACTERS);
    if (!size || size >= PIECE_NAME_BYTES || **at == '.' || (*at)[size] != ' ') return false;
    memcpy(name, *at, size);
    *at += size + 1;
    return true;
}

bool inventory_read(str text, buffer *pieces)
{
    if (!str_starts_with(text, STR(HEADING)) || text.size < strlen(HEADING) + CHECKSUM_LINE_BYTES)
        return false;
    const char *end = text.data + text.size - CHECKSUM_LINE_BYTES;
    if (strtoull(end, NULL, 16) != XXH3_64bits(text.data, (size_t)(end - text.data))) return false;
    for (const char *at = strchrnul(text.data, '\n') + 1; at < end;) {
        piece p = {0};
        if (!read_name(&at, p.file) || !read_name(&at, p.object)) return false;
        char *rest;
        p.size = strtoll(at, &rest, 10);
        if (p.size < 0 || *rest != '\n') return false;
        *BUFFER_PUSH(pieces, piece) = p;
        at = rest + 1;
    }
    return true;
}
