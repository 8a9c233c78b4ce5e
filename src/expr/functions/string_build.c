/* Functions that make new text: joining, changing case, padding and replacing. */
#include "base/chunk.h"
#include "base/utf8.h"
#include "expr/functions/text_result.h"

static void concat(call *c, const column *args, selection rows, column *out)
{
    const column *end = args + c->expr->arg_count;
    FOR_EACH_ROW (row, rows) {
        size_t size = 0;
        for (const column *arg = args; arg < end; arg++) size += arg->texts[row].size;
        char *next = arena_bytes(c->arena, size + CHUNK_BYTES);
        out->texts[row] = (str){next, size};
        for (const column *arg = args; arg < end; arg++) next = chunk_copy(next, arg->texts[row]);
        arena_trim(c->arena, next);
    }
}

static void concat_ws(call *c, const column *args, selection rows, column *out)
{
    const column *end = args + c->expr->arg_count;
    FOR_EACH_ROW (row, rows) {
        str separator = args[0].texts[row];
        size_t size = CHUNK_BYTES;
        for (const column *arg = args + 1; arg < end; arg++)
            size += arg->texts[row].size + separator.size;
        char *start = arena_bytes(c->arena, size), *next = start, *last = start;
        for (const column *arg = args + 1; arg < end; arg++) {
            if (column_is_null(arg, row)) continue;
            last = chunk_copy(next, arg->texts[row]);
            next = chunk_copy(last, separator);
        }
        out->nulls[row] = column_is_null(&args[0], row);
        out->texts[row] = text_value_up_to(c, start, out->nulls[row] ? start : last).as_text;
    }
}

/* Most text is short ASCII that is in the wanted case already, and that takes no call. */
ALWAYS_INLINE void change_case(arena *a, const str *texts, selection rows, str *out, bool upper)
{
    FOR_EACH_ROW (row, rows) {
        str text = texts[row];
        chunk bytes = chunk_load(text.data, text.size);
        chunk letters = upper ? chunk_between(bytes, 'a', 'z') : chunk_between(bytes, 'A', 'Z');
        if (UNLIKELY(text.size > CHUNK_BYTES || chunk_mask(bytes, text.size))) {
            text = upper ? utf8_upper(a, text) : utf8_lower(a, text);
        } else if (chunk_mask(letters, text.size)) {
            char *changed = arena_bytes(a, CHUNK_BYTES);
            chunk_store(changed, bytes ^ (letters & 0x20));
            arena_trim(a, changed + text.size);
            text.data = changed;
        }
        out[row] = text;
    }
}

static void upper(call *c, const column *args, selection rows, column *out)
{
    change_case(c->arena, args[0].texts, rows, out->texts, true);
}

static void lower(call *c, const column *args, selection rows, column *out)
{
    change_case(c->arena, args[0].texts, rows, out->texts, false);
}

/* As in Flink, a word is a run of ASCII letters and digits. */
static value initcap(call *c, const value *args)
{
    str text = args[0].as_text;
    char *out = arena_bytes(c->arena, text.size);
    unsigned in_word = 0;
    for (size_t i = 0; i < text.size; i++) {
        unsigned byte = (unsigned char)text.data[i], is_letter = (byte | 0x20) - 'a' < 26;
        out[i] = (char)((byte & ~(is_letter << 5)) | (is_letter & in_word) << 5);
        in_word = is_letter | (byte - '0' < 10);
    }
    return text_value((str){out, text.size});
}

/* Writes `size` bytes of `unit` over and over. */
static char *fill(char *out, str unit, size_t size)
{
    size_t done = MIN(unit.size, size);
    text_append(out, (str){unit.data, done});
    for (; done < size; done *= 2) memcpy(out + done, out, MIN(done, size - done));
    return out + size;
}

static value repeat(call *c, const value *args)
{
    str text = args[0].as_text;
    size_t count = (size_t)MAX(args[1].as_int, 0);
    if (text.size && count > MAX_TEXT_BYTES / text.size) return fail_too_long(c);
    char *start = arena_bytes(c->arena, text.size * count);
    return text_value_up_to(c, start, fill(start, text, text.size * count));
}

static value pad(call *c, const value *args, bool on_left)
{
    str text = args[0].as_text, padding = args[2].as_text;
    if (args[1].as_int < 0 || !padding.size) return NULL_VALUE;
    size_t wanted = (size_t)args[1].as_int, length = utf8_length(text);
    if (wanted <= length) return text_value((str){text.data, utf8_head_size(text, wanted)});
    if (wanted > MAX_TEXT_BYTES) return fail_too_long(c);
    size_t missing = wanted - length, period = utf8_length(padding);
    size_t added = missing / period * padding.size + utf8_head_size(padding, missing % period);
    if (text.size + added > MAX_TEXT_BYTES) return fail_too_long(c);
    char *start = arena_bytes(c->arena, text.size + added);
    return text_value_up_to(c, start,
                            on_left ? text_append(fill(start, padding, added), text)
                                    : fill(text_append(start, text), padding, added));
}

static value lpad(call *c, const value *args)
{
    return pad(c, args, true);
}

static value rpad(call *c, const value *args)
{
    return pad(c, args, false);
}

static value reverse(call *c, const value *args)
{
    str text = args[0].as_text;
    char *out = arena_bytes(c->arena, text.size);
    for (size_t at = 0; at < text.size;) {
        str character = utf8_char_at(text, at);
        at += character.size;
        for (size_t i = 0; i < character.size; i++) out[text.size - at + i] = character.data[i];
    }
    return text_value((str){out, text.size});
}

static value replace_byte(call *c, str text, char old, char new)
{
    char *start = arena_bytes(c->arena, text.size + CHUNK_BYTES);
    for (size_t at = 0; at < text.size; at += CHUNK_BYTES) {
        chunk bytes = chunk_load(text.data + at, text.size - at);
        chunk_store(start + at, bytes ^ ((bytes == (signed char)old) & (signed char)(old ^ new)));
    }
    return text_value_up_to(c, start, start + text.size);
}

/* Empty text is found before each character and at the end. */
static value replace(call *c, const value *args)
{
    str text = args[0].as_text, old = args[1].as_text, new = args[2].as_text;
    if (old.size == 1 && new.size == 1) return replace_byte(c, text, old.data[0], new.data[0]);
    size_t at = chunk_find(text, old, 0), copied = 0;
    if (at == SIZE_MAX) return args[0];
    buffer *out = call_scratch(c);
    size_t limit = MAX(MAX_TEXT_BYTES, text.size);
    while (at != SIZE_MAX && out->size <= limit) {
        char *next = buffer_reserve(out, at - copied + new.size + CHUNK_BYTES);
        buffer_commit(out, chunk_copy(chunk_copy(next, str_slice(text, copied, at)), new));
        copied = at + old.size;
        if (copied == text.size) break;
        at = old.size ? chunk_find(text, old, copied) : at + utf8_char_size(text.data[at]);
    }
    buffer_append_str(out, str_slice(text, copied, text.size));
    return out->size > limit ? fail_too_long(c) : text_value_of(c, out);
}

static value translate(call *c, const value *args)
{
    str text = args[0].as_text, from = args[1].as_text;
    str to = args[2].is_null ? (str){0} : args[2].as_text;
    if (args[0].is_null || args[1].is_null) return args[0];
    char *start = arena_bytes(c->arena, text.size * UTF8_MAX_BYTES), *out = start;
    for (size_t at = 0; at < text.size;) {
        str character = utf8_char_at(text, at);
        at += character.size;
        size_t found = chunk_find(from, character, 0);
        if (found != SIZE_MAX) {
            size_t partner = utf8_head_size(to, utf8_length((str){from.data, found}));
            character = partner < to.size ? utf8_char_at(to, partner) : (str){0};
        }
        out = text_append(out, character);
    }
    return text_value_up_to(c, start, out);
}

/* What each byte becomes, where the characters of a TRANSLATE are ASCII literals. */
typedef struct byte_map {
    char partners[256];
    bool is_kept[256];
} byte_map;

static value translate_bytes(call *c, const value *args)
{
    const byte_map *map = c->expr->prepared;
    str text = args[0].as_text;
    char *start = arena_bytes(c->arena, text.size), *out = start;
    for (size_t at = 0; at < text.size; at++) {
        unsigned char byte = (unsigned char)text.data[at];
        *out = map->partners[byte];
        out += map->is_kept[byte];
    }
    return text_value_up_to(c, start, out);
}

static weir_status resolve_translate(call_site *site, weir_error *err)
{
    (void)err;
    static const kernel BY_BYTE = {.per_row = translate_bytes};
    value from, to;
    if (!call_site_literal(site, 1, &from) || !chunk_all_ascii(from.as_text) ||
        !call_site_literal(site, 2, &to) || !chunk_all_ascii(to.as_text))
        return WEIR_OK;
    byte_map *map = ARENA_ARRAY(site->env->arena, byte_map, 1);
    for (int byte = 0; byte < 256; byte++) {
        size_t found = chunk_find(from.as_text, (str){&(char){(char)byte}, 1}, 0);
        map->partners[byte] = (char)(found < to.as_text.size ? to.as_text.data[found] : byte);
        map->is_kept[byte] = found < to.as_text.size || found == SIZE_MAX;
    }
    site->kernel = &BY_BYTE;
    site->prepared = map;
    return WEIR_OK;
}

static value chr(call *c, const value *args)
{
    char *start = arena_bytes(c->arena, UTF8_MAX_BYTES);
    int64_t code = args[0].as_int;
    return text_value_up_to(c, start, code < 0 ? start : utf8_write(start, (int32_t)(code & 0xFF)));
}

const function STRING_BUILD_FUNCTIONS[] = {
    {"||", "ss", TYPE_STRING, PER_BATCH(concat)},
    {"||", "yy", TYPE_BYTES, PER_BATCH(concat)},
    {"CONCAT", "s*", TYPE_STRING, PER_BATCH(concat)},
    {"CONCAT_WS", "s*", TYPE_STRING, WITH_KERNEL(.per_batch = concat_ws, .sees_nulls = true)},
    {"UPPER", "s", TYPE_STRING, PER_BATCH(upper)},
    {"LOWER", "s", TYPE_STRING, PER_BATCH(lower)},
    {"INITCAP", "s", TYPE_STRING, PER_ROW(initcap)},
    {"REPEAT", "si", TYPE_STRING, PER_ROW(repeat)},
    {"LPAD", "sis", TYPE_STRING, PER_ROW(lpad)},
    {"RPAD", "sis", TYPE_STRING, PER_ROW(rpad)},
    {"REVERSE", "s", TYPE_STRING, PER_ROW(reverse)},
    {"REPLACE", "sss", TYPE_STRING, PER_ROW(replace)},
    {"TRANSLATE", "sss", TYPE_STRING, SEEING_NULLS(translate), resolve_translate},
    {"CHR", "i", TYPE_STRING, PER_ROW(chr)},
    {0},
};
