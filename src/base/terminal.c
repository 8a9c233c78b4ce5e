#include "base/terminal.h"

#include <stdio.h>
#include <unistd.h>
#include <utf8proc.h>

#include "base/file.h"
#include "base/utf8.h"

#define PIECE_BYTES 4096

static bool is_command(int32_t c)
{
    return utf8proc_category(c) == UTF8PROC_CATEGORY_CC || (c >= 0x202a && c <= 0x202e) ||
           (c >= 0x2066 && c <= 0x2069);
}

char *terminal_escape(char *out, str text, const char *spared)
{
    while (text.size) {
        int32_t c;
        ssize_t size = utf8proc_iterate((const uint8_t *)text.data, (ssize_t)text.size, &c);
        if (size > 0 && (!is_command(c) || char_is_one_of(c, spared)))
            out = mempcpy(out, text.data, (size_t)size);
        else if (size > 0 && c > ' ') /* JSON may hold these as they are, and so stays JSON */
            out += sprintf(out, "\\u%04x", c);
        else if (char_is_one_of(text.data[0], "\n\r\t"))
            out = stpcpy(out, c == '\n' ? "\\n" : c == '\r' ? "\\r" : "\\t");
        else
            out += sprintf(out, "\\x%02x", (unsigned char)text.data[0]);
        text = str_slice(text, (size_t)MAX(size, 1), text.size);
    }
    return out;
}

weir_status terminal_write(int fd, str lines, const char *name, weir_error *err)
{
    if (!isatty(fd)) return file_write(fd, lines, name, err);
    char escaped[TERMINAL_MAX_GROWTH * (PIECE_BYTES + UTF8_MAX_BYTES)];
    while (lines.size) {
        size_t size = MIN(lines.size, PIECE_BYTES);
        while (size < MIN(lines.size, PIECE_BYTES + UTF8_MAX_BYTES - 1) &&
               utf8_is_continuation(lines.data[size]))
            size++;
        const char *end = terminal_escape(escaped, str_slice(lines, 0, size), "\n\t");
        TRY(file_write(fd, (str){escaped, (size_t)(end - escaped)}, name, err));
        lines = str_slice(lines, size, lines.size);
    }
    return WEIR_OK;
}
