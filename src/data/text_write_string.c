/* Writes text that must come out as valid UTF-8, plainly or as a JSON string. */
#include "data/text_write.h"

#include <utf8proc.h>

#include "base/chunk.h"
#include "glue/utf8.h"

#define REPLACEMENT_CHARACTER STR("\xef\xbf\xbd")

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

static void write_escape(buffer *out, char c)
{
    static const char LETTERS[] = {['\b'] = 'b', ['\t'] = 't', ['\n'] = 'n', ['\f'] = 'f',
                                   ['\r'] = 'r', ['"'] = '"',  ['\\'] = '\\'};
    static const char HEX[] = "0123456789ABCDEF";
    char letter = LETTERS[(unsigned char)c];
    char escape[] = {'\\', letter ? letter : 'u', '0', '0', HEX[c >> 4], HEX[c & 15]};
    char *start = memcpy(buffer_reserve(out, sizeof escape), escape, sizeof escape);
    buffer_commit(out, start + (letter ? 2 : sizeof escape));
}

/* Copies text up to the first byte that needs an escape or, if it `stops_outside_ascii`, a check.
 * Returns how many bytes that is. There must be room for a chunk more than the text. */
static inline size_t copy_plain(char *out, str text, bool stops_outside_ascii)
{
    for (size_t at = 0; at < text.size; at += CHUNK_BYTES) {
        chunk bytes = chunk_load(text.data + at, text.size - at);
        chunk_store(out + at, bytes);
        chunk stops = chunk_between(bytes, stops_outside_ascii ? INT8_MIN : 0, ' ' - 1);
        unsigned found = chunk_mask(stops | (bytes == '"') | (bytes == '\\'), text.size - at);
        if (found) return at + (size_t)__builtin_ctz(found);
    }
    return text.size;
}

/* Kept out of line, so that plain text does not pay for its registers. */
__attribute__((noinline)) static void write_rest_of_string(buffer *out, str text)
{
    bool is_valid = false, is_broken = false;
    while (text.size) {
        size_t taken = 1;
        if ((unsigned char)text.data[0] < 0x80)
            write_escape(out, text.data[0]);
        else if (!is_broken && (is_valid = glue_utf8_valid(text.data, text.size)))
            taken = 0;
        else {
            is_broken = true;
            taken = write_character(out, text);
        }
        text = str_slice(text, taken, text.size);
        taken = copy_plain(buffer_reserve(out, text.size + CHUNK_BYTES), text, !is_valid);
        out->size += taken;
        text = str_slice(text, taken, text.size);
    }
    buffer_append_char(out, '"');
}

void text_write_json_string(buffer *out, str text)
{
    char *start = buffer_reserve(out, text.size + CHUNK_BYTES + 2);
    *start++ = '"';
    size_t plain = copy_plain(start, text, true);
    start[plain] = '"';
    buffer_commit(out, start + plain + (plain == text.size));
    if (UNLIKELY(plain < text.size)) write_rest_of_string(out, str_slice(text, plain, text.size));
}
