/* Between bytes and text: hexadecimal, Base64 and character sets. */
#include "expr/functions/encoding.h"

#include <errno.h>
#include <iconv.h>

#include "base/base64.h"
#include "base/utf8.h"
#include "expr/functions/compiled_args.h"
#include "expr/functions/text_result.h"

/* ---- Hexadecimal ---- */

static int hex_digit(unsigned char digit)
{
    unsigned number = digit - '0', letter = (digit | 0x20) - 'a';
    return number < 10 ? (int)number : letter < 6 ? (int)letter + 10 : -256;
}

int hex_read(char high, char low)
{
    return hex_digit((unsigned char)high) * 16 + hex_digit((unsigned char)low);
}

/* A negative number shows all 64 bits of its two's complement. */
static value hex_of_integer(call *c, const value *args)
{
    uint64_t bits = (uint64_t)args[0].as_int;
    size_t size = (size_t)(64 - __builtin_clzll(bits | 1) + 3) / 4;
    char *digits = arena_bytes(c->arena, size);
    for (size_t i = size; i--; bits >>= 4) digits[i] = HEX_UPPER[bits & 15];
    return text_value((str){digits, size});
}

static value hex_of_bytes(call *c, const value *args)
{
    char *start = arena_bytes(c->arena, 2 * args[0].as_text.size);
    return text_value_up_to(c, start, hex_write(start, args[0].as_text, HEX_UPPER));
}

/* As Flink documents it, the first of an odd number of digits gives a byte of 0. */
static value unhex(call *c, const value *args)
{
    str text = args[0].as_text;
    char *start = arena_bytes(c->arena, text.size / 2 + 1), *out = start;
    if (text.size % 2) {
        if (hex_read('0', text.data[0]) < 0) return NULL_VALUE;
        *out++ = 0;
    }
    for (size_t at = text.size % 2; at < text.size; at += 2) {
        int byte = hex_read(text.data[at], text.data[at + 1]);
        if (byte < 0) return NULL_VALUE;
        *out++ = (char)byte;
    }
    return text_value_up_to(c, start, out);
}

/* ---- Base64 ---- */

static value to_base64(call *c, const value *args)
{
    char *start = arena_bytes(c->arena, base64_encoded_size(args[0].as_text.size));
    return text_value_up_to(c, start, base64_encode(start, args[0].as_text));
}

static value from_base64(call *c, const value *args)
{
    char *start = arena_bytes(c->arena, args[0].as_text.size);
    char *end = base64_decode(start, args[0].as_text);
    if (!end)
        return call_fail(c, "%s is not Base64", call_show(c, c->expr->args[0]->type, args[0]));
    value bytes = text_value_up_to(c, start, end);
    return type_is_text(c->expr->type) ? text_value(utf8_repair(c->arena, bytes.as_text)) : bytes;
}

static weir_status resolve_from_base64(call_site *site, weir_error *err)
{
    (void)err;
    site->stays_a_call = true;
    return WEIR_OK;
}

const expr *expr_with_raw_bytes(arena *a, const expr *e)
{
    if (e->kind != EXPR_CALL || e->kernel->per_row != from_base64) return e;
    expr *raw = arena_copy(a, e, sizeof *e);
    raw->type = type_simple(TYPE_BYTES);
    return raw;
}

/* ---- Character sets ---- */

#define BIG_ENDIAN_MARK STR("\xfe\xff")
#define LITTLE_ENDIAN_MARK STR("\xff\xfe")
#define ICONV_FAILED ((size_t)-1)

/* Converters have state, so each thread compiles its own, even for a literal. */
typedef struct charset {
    iconv_t encoder, decoder; /* both NULL for UTF-8 */
    size_t unit_bytes;
    bool is_marked; /* Java's UTF-16, which is big-endian after a byte order mark */
} charset;

static void close_converter(void *converter)
{
    iconv_close(converter);
}

static iconv_t open_converter(arena *a, const char *to, const char *from)
{
    iconv_t converter = iconv_open(to, from);
    if ((size_t)converter == ICONV_FAILED) return NULL;
    arena_defer(a, close_converter, converter);
    return converter;
}

static weir_status compile_charset(arena *a, str source, const void **out, weir_error *err)
{
    charset *set = ARENA_NEW(a, charset, 1);
    *out = set;
    if (str_equal_nocase(source, STR("UTF-8"))) return WEIR_OK;
    set->is_marked = str_equal_nocase(source, STR("UTF-16"));
    const char *name = set->is_marked ? "UTF-16BE" : arena_cstring(a, source);
    set->unit_bytes = strncasecmp(name, "UTF-16", 6) == 0 ? 2 : 1;
    /* To iconv, no name means the locale's, and a slash starts an option. */
    if (source.size && strcspn(name, "/") >= source.size) {
        set->encoder = open_converter(a, name, "UTF-8");
        set->decoder = open_converter(a, "UTF-8", name);
    }
    if (set->encoder && set->decoder) return WEIR_OK;
    return refuse(err, NO_PLACE, "write one like UTF-8 or ISO-8859-1; iconv --list shows them all");
}

static const compiler CHARSET = {"character set", compile_charset};

/* Converts up to the first bytes that cannot be, and returns the text from there on. */
static str convert_some(iconv_t converter, str text, buffer *out)
{
    for (bool is_full = true; is_full;) {
        size_t room = 4 * text.size + 16;
        char *next = buffer_reserve(out, room), *in = (char *)text.data;
        is_full = iconv(converter, &in, &text.size, &next, &room) == ICONV_FAILED && errno == E2BIG;
        text.data = in;
        buffer_commit(out, next);
    }
    return text;
}

/* Converting no text ends a shift sequence, and leaves the converter as new. */
static str finish_converting(call *c, iconv_t converter, buffer *out)
{
    convert_some(converter, (str){0}, out);
    return arena_str(c->arena, buffer_str(out));
}

static value encode(call *c, const value *args)
{
    str text = args[0].as_text;
    const charset *set = call_compile(c, &CHARSET, args[1].as_text, true);
    if (!set || !set->encoder || !text.size) return set ? args[0] : NULL_VALUE;
    buffer *out = call_scratch(c);
    if (set->is_marked) buffer_append_str(out, BIG_ENDIAN_MARK);
    while ((text = convert_some(set->encoder, text, out)).size) {
        convert_some(set->encoder, STR("?"), out);
        text = str_slice(text, utf8_char_size(text.data[0]), text.size);
    }
    return text_value(finish_converting(c, set->encoder, out));
}

static value decode(call *c, const value *args)
{
    str bytes = args[0].as_text;
    const charset *set = call_compile(c, &CHARSET, args[1].as_text, true);
    if (!set) return NULL_VALUE;
    if (!set->decoder) return text_value(utf8_repair(c->arena, bytes));
    bool is_little = str_starts_with(bytes, LITTLE_ENDIAN_MARK);
    if (set->is_marked && (is_little || str_starts_with(bytes, BIG_ENDIAN_MARK))) {
        bytes = str_slice(bytes, 2, bytes.size);
        if (is_little && !(set = call_compile(c, &CHARSET, STR("UTF-16LE"), true)))
            return NULL_VALUE;
    }
    buffer *out = call_scratch(c);
    while ((bytes = convert_some(set->decoder, bytes, out)).size) {
        bool is_cut_short = errno == EINVAL;
        buffer_append_str(out, STR("\xef\xbf\xbd"));
        bytes = str_slice(bytes, is_cut_short ? bytes.size : set->unit_bytes, bytes.size);
    }
    return text_value(utf8_repair(c->arena, finish_converting(c, set->decoder, out)));
}

static weir_status resolve_charset(call_site *site, weir_error *err)
{
    return call_site_compile(site, 1, &CHARSET, err);
}

const function ENCODING_FUNCTIONS[] = {
    {"HEX", "i", TYPE_STRING, PER_ROW(hex_of_integer)},
    {"HEX", "y", TYPE_STRING, PER_ROW(hex_of_bytes)},
    {"UNHEX", "s", TYPE_BYTES, PER_ROW(unhex)},
    {"TO_BASE64", "y", TYPE_STRING, PER_ROW(to_base64)},
    {"FROM_BASE64", "s", TYPE_STRING, PER_ROW(from_base64), resolve_from_base64},
    {"FROM_BASE64", "y", TYPE_STRING, PER_ROW(from_base64), resolve_from_base64},
    {"ENCODE", "ss", TYPE_BYTES, PER_ROW(encode), resolve_charset},
    {"DECODE", "ys", TYPE_STRING, PER_ROW(decode), resolve_charset},
    {0},
};
