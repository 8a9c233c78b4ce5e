/* Counting and case mapping. ASCII goes sixteen bytes at a time, and the rest through utf8proc. */
#include "base/utf8.h"

#include <utf8proc.h>

#include "base/chunk.h"

#define CAPITAL_DOTTED_I 0x130
#define COMBINING_DOT 0x307
#define CAPITAL_SIGMA 0x3A3
#define FINAL_SIGMA 0x3C2
#define REPLACEMENT_CHARACTER 0xFFFD
#define MAX_GROWTH 3 /* of text in another case, or repaired */

int32_t utf8_read(str text, size_t *at)
{
    const uint8_t *start = (const uint8_t *)text.data + *at;
    int32_t code_point = *start;
    utf8proc_ssize_t size =
        *start < 0x80 ? 1
                      : utf8proc_iterate(start, (utf8proc_ssize_t)(text.size - *at), &code_point);
    *at += size > 0 ? (size_t)size : 1;
    return size > 0 ? code_point : REPLACEMENT_CHARACTER;
}

char *utf8_write(char *out, int32_t code_point)
{
    return out + utf8proc_encode_char(code_point, (uint8_t *)out);
}

size_t utf8_length(str text)
{
    size_t length = text.size;
    for (size_t at = 0; at < text.size; at += CHUNK_BYTES) {
        unsigned continuations =
            chunk_mask(chunk_load(text.data + at, text.size - at) < -64, text.size - at);
        if (continuations) length -= (size_t)__builtin_popcount(continuations);
    }
    return length;
}

size_t utf8_head_size(str text, size_t count)
{
    if (count >= text.size) return text.size;
    if (chunk_all_ascii((str){text.data, count})) return count;
    size_t at = 0;
    for (; count && at < text.size; count--) at += utf8_char_size(text.data[at]);
    return at;
}

size_t utf8_tail_size(str text, size_t count)
{
    if (count >= text.size) return text.size;
    if (chunk_all_ascii(str_slice(text, text.size - count, text.size))) return count;
    size_t at = text.size;
    while (count && at) count -= !utf8_is_continuation(text.data[--at]);
    return text.size - at;
}

bool utf8_is_letter(int32_t code_point)
{
    utf8proc_category_t category = utf8proc_category(code_point);
    return category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_LO;
}

bool utf8_is_digit(int32_t code_point)
{
    return utf8proc_category(code_point) == UTF8PROC_CATEGORY_ND;
}

/* A letter whose capital is several letters also folds to several. */
static char *write_upper(char *out, int32_t letter)
{
    int32_t folded[4];
    utf8proc_ssize_t count = 1;
    if (utf8proc_category(letter) != UTF8PROC_CATEGORY_LU)
        count = utf8proc_decompose_char(letter, folded, COUNT_OF(folded), UTF8PROC_CASEFOLD, NULL);
    if (count < 2) return utf8_write(out, utf8proc_toupper(letter));
    for (int i = 0; i < count; i++) out = utf8_write(out, utf8proc_toupper(folded[i]));
    return out;
}

static bool has_case(int32_t code_point)
{
    utf8proc_category_t category = utf8proc_category(code_point);
    return category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_LT;
}

static char *write_lower(char *out, int32_t letter, int32_t previous, str rest)
{
    if (letter == CAPITAL_DOTTED_I) return utf8_write(utf8_write(out, 'i'), COMBINING_DOT);
    if (letter == CAPITAL_SIGMA && has_case(previous) &&
        !(rest.size && has_case(utf8_read(rest, &(size_t){0}))))
        return utf8_write(out, FINAL_SIGMA);
    return utf8_write(out, utf8proc_tolower(letter));
}

static str keep_if_changed(arena *a, str text, char *start, char *end)
{
    str changed = {start, (size_t)(end - start)};
    bool same = str_equal(text, changed);
    arena_trim(a, same ? start : end);
    return same ? text : changed;
}

static str change_case_of_any(arena *a, str text, bool upper)
{
    char *start = arena_bytes(a, text.size * MAX_GROWTH), *out = start;
    int32_t previous = 0;
    for (size_t at = 0; at < text.size;) {
        int32_t letter = utf8_read(text, &at);
        if (letter < 0x80)
            *out++ = (char)((unsigned)(letter - (upper ? 'a' : 'A')) < 26 ? letter ^ 0x20 : letter);
        else if (upper)
            out = write_upper(out, letter);
        else
            out = write_lower(out, letter, previous, str_slice(text, at, text.size));
        if (letter < 0x300 || utf8proc_category(letter) != UTF8PROC_CATEGORY_MN) previous = letter;
    }
    return keep_if_changed(a, text, start, out);
}

static str change_case(arena *a, str text, bool upper)
{
    signed char first = upper ? 'a' : 'A';
    char *out = arena_bytes(a, text.size + CHUNK_BYTES);
    unsigned changed = 0;
    for (size_t at = 0; at < text.size; at += CHUNK_BYTES) {
        chunk bytes = chunk_load(text.data + at, text.size - at);
        if (UNLIKELY(chunk_mask(bytes, text.size - at))) {
            arena_trim(a, out);
            return change_case_of_any(a, text, upper);
        }
        chunk letters = chunk_between(bytes, first, (signed char)(first + 25));
        changed |= chunk_mask(letters, text.size - at);
        chunk_store(out + at, bytes ^ (letters & 0x20));
    }
    arena_trim(a, out + (changed ? text.size : 0));
    return changed ? (str){out, text.size} : text;
}

str utf8_upper(arena *a, str text)
{
    return change_case(a, text, true);
}

str utf8_lower(arena *a, str text)
{
    return change_case(a, text, false);
}

str utf8_repair(arena *a, str bytes)
{
    if (chunk_all_ascii(bytes)) return bytes;
    char *start = arena_bytes(a, bytes.size * MAX_GROWTH), *out = start;
    for (size_t at = 0; at < bytes.size;) {
        size_t from = at;
        out = utf8_write(out, utf8_read(bytes, &at));
        /* A character that is cut short counts once, as in Java. */
        unsigned char lead = (unsigned char)bytes.data[from];
        size_t end = lead >= 0xE0 && lead <= 0xF4 ? from + utf8_char_size((char)lead) : at;
        while (at < MIN(end, bytes.size) && utf8_is_continuation(bytes.data[at])) at++;
    }
    return keep_if_changed(a, bytes, start, out);
}
