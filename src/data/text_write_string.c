/* Writes text that must come out as valid UTF-8, plainly or as a JSON string. */
#include "data/text_write.h"

#include <utf8proc.h>

#include "data/swar.h"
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
    buffer_append(out, escape, letter ? 2 : 6);
}

/* Copies text up to the first byte that needs an escape or has a bit of `also`, and returns how
 * many bytes that is. There must be room for eight more than the text. */
static inline size_t copy_plain(char *out, str text, uint64_t also)
{
    for (size_t at = 0; at < text.size; at += 8) {
        size_t left = text.size - at;
        /* The zeros after a short word look like control characters, and so stop the copy. */
        uint64_t word =
            left >= 8 ? swar_load(text.data + at) : swar_load_short(text.data + at, left);
        memcpy(out + at, &word, 8);
        uint64_t stops =
            swar_below(word, ' ') | swar_equal(word, '"') | swar_equal(word, '\\') | (word & also);
        if (stops) return at + swar_first(stops);
    }
    return text.size;
}

void text_write_json_string(buffer *out, str text)
{
    buffer_append_char(out, '"');
    uint64_t unchecked = EACH_BYTE(0x80);
    bool is_broken = false;
    while (text.size) {
        size_t taken = copy_plain(buffer_reserve(out, text.size + 8), text, unchecked);
        out->size += taken;
        if (taken == text.size) break;
        text = str_slice(text, taken, text.size);
        if ((unsigned char)text.data[0] < 0x80) {
            write_escape(out, text.data[0]);
            text = str_slice(text, 1, text.size);
        } else if (!is_broken && glue_utf8_valid(text.data, text.size)) {
            unchecked = 0;
        } else {
            is_broken = true;
            text = str_slice(text, write_character(out, text), text.size);
        }
    }
    buffer_append_char(out, '"');
}
