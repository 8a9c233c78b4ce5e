/* Writes text that must come out as valid UTF-8, plainly or as a JSON string. */
#include "data/text_write.h"

#include <utf8proc.h>

#include "data/json_escape.h"
#include "glue/utf8.h"

#define REPLACEMENT_CHARACTER STR("\xef\xbf\xbd")
#define PIECE_BYTES 4096 /* room is made for the worst case of this much at a time */

/* Writes the character at the start of `text`, and returns how many bytes it took. As in Java, a
 * sequence that is cut short becomes one replacement. */
static size_t write_character(buffer *out, str text)
{
    const uint8_t *bytes = (const uint8_t *)text.data;
    int32_t code_point;
    ssize_t size = utf8proc_iterate(bytes, (ssize_t)text.size, &code_point);
    if (size > 0) {
        buffer_append(out, bytes, (size_t)size);
        return (size_t)size;
    }
    buffer_append_str(out, REPLACEMENT_CHARACTER);
    size_t whole = MIN((size_t)utf8proc_utf8class[bytes[0]], text.size), taken = 1;
    while (taken < whole && (bytes[taken] & 0xc0) == 0x80) taken++;
    return taken;
}

void text_write_utf8(buffer *out, str bytes)
{
    if (glue_utf8_valid(bytes.data, bytes.size)) {
        buffer_append_str(out, bytes);
        return;
    }
    for (size_t at = 0; at < bytes.size;)
        at += write_character(out, str_slice(bytes, at, bytes.size));
}

SIMD_WIDEST_TARGET static char *escape_widest(char *out, str text)
{
    return json_escape_widest(out, text);
}

static void write_escaped(buffer *out, str text)
{
    for (size_t at = 0; at < text.size; at += PIECE_BYTES) {
        str piece = str_slice(text, at, MIN(at + PIECE_BYTES, text.size));
        char *room = buffer_reserve(out, JSON_ESCAPE_GROWTH * piece.size + SIMD_BLOCK_BYTES);
        bool is_widest = piece.size > CHUNK_BYTES && simd_best_level() == SIMD_WIDEST;
        buffer_commit(out, is_widest ? escape_widest(room, piece) : json_escape(room, piece));
    }
}

void text_write_json_string(buffer *out, str text)
{
    buffer_append_char(out, '"');
    if (LIKELY(chunk_all_ascii(text) || glue_utf8_valid(text.data, text.size))) {
        write_escaped(out, text);
    } else {
        for (size_t at = 0; at < text.size;) {
            if ((unsigned char)text.data[at] < 0x80)
                write_escaped(out, (str){text.data + at++, 1});
            else
                at += write_character(out, str_slice(text, at, text.size));
        }
    }
    buffer_append_char(out, '"');
}
