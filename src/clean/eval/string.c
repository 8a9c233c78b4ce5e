/* The methods of strings. Text stays UTF-8, and only positions are in UTF-16 units. */
#include <math.h>

#include "base/utf8.h"
#include "clean/eval/tree.h"

static size_t units_of(char first)
{
    return utf8_char_size(first) == UTF8_MAX_BYTES ? 2 : 1;
}

size_t script_length(str text)
{
    if (chunk_all_ascii(text)) return text.size;
    size_t units = 0;
    for (size_t at = 0; at < text.size; at += utf8_char_size(text.data[at]))
        units += units_of(text.data[at]);
    return units;
}

/* The offset of a position. One inside a character moves on to the next, and sets *is_inside. */
static size_t offset_of(str text, size_t position, bool *is_inside)
{
    size_t at = 0, units = 0;
    for (; at < text.size && units < position; at += utf8_char_size(text.data[at]))
        units += units_of(text.data[at]);
    *is_inside |= units > position;
    return at;
}

weir_json script_substring(record *r, str text, size_t from, size_t to)
{
    bool is_inside = false;
    str part = str_slice(text, offset_of(text, from, &is_inside), offset_of(text, to, &is_inside));
    return is_inside && from < to
               ? script_fail(r, json_of_string(text), "would be cut inside a character")
               : json_of_string(part);
}

/* An argument as a position within the string. */
static bool read_position(const script_call *c, int index, size_t fallback, size_t *out)
{
    double number = (double)fallback;
    if (index < c->count && !script_number(c->record, c->arguments[index], &number)) return false;
    *out = number > 0 ? (size_t)fmin(number, (double)c->self.size) : 0;
    return true;
}

/* The first argument as text, and the second as an offset. */
static bool read_search(const script_call *c, size_t fallback, str *needle, size_t *offset)
{
    if (!script_text(c->record, c->arguments[0], needle) || !read_position(c, 1, fallback, offset))
        return false;
    if (c->count > 1) *offset = offset_of(c->self, *offset, &(bool){false});
    return true;
}

static weir_json trim(const script_call *c)
{
    return json_of_string(script_trim(c->self));
}

static weir_json to_upper_case(const script_call *c)
{
    return json_of_string(utf8_upper(&c->record->scratch, c->self));
}

static weir_json to_lower_case(const script_call *c)
{
    return json_of_string(utf8_lower(&c->record->scratch, c->self));
}

static weir_json substring(const script_call *c)
{
    size_t from, to;
    if (!read_position(c, 0, 0, &from) || !read_position(c, 1, c->self.size, &to))
        return SCRIPT_FAILED;
    return script_substring(c->record, c->self, MIN(from, to), MAX(from, to));
}

static weir_json char_at(const script_call *c)
{
    double number = 0;
    if (c->count && !script_number(c->record, c->arguments[0], &number)) return SCRIPT_FAILED;
    if (number <= -1 || number >= (double)c->self.size) return json_of_string(STR(""));
    size_t at = number > 0 ? (size_t)number : 0;
    return script_substring(c->record, c->self, at, at + 1);
}

static weir_json index_of(const script_call *c)
{
    str needle;
    size_t from;
    if (!read_search(c, 0, &needle, &from)) return SCRIPT_FAILED;
    size_t at = chunk_find(c->self, needle, from);
    return json_of_integer(at == SIZE_MAX ? -1 : (int64_t)script_length(str_slice(c->self, 0, at)));
}

static weir_json starts_with(const script_call *c)
{
    str needle;
    size_t from;
    if (!read_search(c, 0, &needle, &from)) return SCRIPT_FAILED;
    return json_of_bool(str_starts_with(str_slice(c->self, from, c->self.size), needle));
}

static weir_json ends_with(const script_call *c)
{
    str needle;
    size_t end;
    if (!read_search(c, c->self.size, &needle, &end)) return SCRIPT_FAILED;
    return json_of_bool(end >= needle.size &&
                        str_equal(str_slice(c->self, end - needle.size, end), needle));
}

static weir_json split(const script_call *c)
{
    record *r = c->record;
    str text = c->self, separator;
    double limit = -1;
    if (!c->count)
        return json_of_array(
            arena_copy(&r->scratch, (weir_json[]){json_of_string(text)}, sizeof(weir_json)), 1);
    if (!script_text(r, c->arguments[0], &separator) ||
        (c->count > 1 && !script_number(r, c->arguments[1], &limit)))
        return SCRIPT_FAILED;
    if (!separator.size && script_length(text) != utf8_length(text))
        return script_fail(r, json_of_string(text), "would be cut inside a character");
    for (size_t at = 0;
         at < text.size + (separator.size > 0) && (limit <= -1 || r->staged + 1 <= limit);) {
        size_t end =
            separator.size ? chunk_find(text, separator, at) : at + utf8_char_size(text.data[at]);
        end = MIN(end, text.size);
        record_stage(r, NO_KEY, json_of_string(str_slice(text, at, end)));
        at = end + separator.size;
    }
    return record_take_array(r, 0);
}

const script_function SCRIPT_METHODS[] = {
    {".trim", 0, 0, .run = trim},
    {".toUpperCase", 0, 0, .run = to_upper_case},
    {".toLowerCase", 0, 0, .run = to_lower_case},
    {".substring", 0, 2, .run = substring},
    {".charAt", 0, 1, .run = char_at},
    {".indexOf", 1, 2, .run = index_of},
    {".startsWith", 1, 2, .run = starts_with},
    {".endsWith", 1, 2, .run = ends_with},
    {".split", 0, 2, .run = split},
    {0},
};
