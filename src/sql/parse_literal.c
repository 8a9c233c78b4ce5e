/* Literals, with the types that Flink gives them. */
#include "sql/parser.h"

#include <ctype.h>
#include <math.h>
#include <utf8proc.h>

#include "base/utf8.h"
#include "data/text_parse.h"

const ast_expr *make_literal(parser *p, place at, const type *t, value v)
{
    ast_expr *e = MAKE_LEAF(p, AST_LITERAL, at, NULL);
    e->literal = expr_literal(p->arena, t, v);
    return e;
}

const ast_expr *make_text(parser *p, place at, str text)
{
    int length = (int)utf8_length(text);
    return make_literal(p, at, type_sized(p->arena, TYPE_CHAR, length), (value){.as_text = text});
}

const ast_expr *refuse_literal(parser *p, place at, const char *problem)
{
    parser_refuse(p, at, "%s", problem);
    return MAKE_LEAF(p, AST_INVALID, at, NULL);
}

/* ---- Text and bytes ---- */

int64_t take_digits(const char **at, int base, int least, int most)
{
    int64_t number = 0;
    int count = 0;
    for (; count < most && isxdigit((unsigned char)**at); count++, ++*at) {
        int digit = isdigit(**at) ? **at - '0' : tolower(**at) - 'a' + 10;
        if (digit >= base) break;
        number = number * base + digit;
    }
    return count < least ? -1 : number;
}

/* These two begin after the escape character, and give a code point, a UTF-16 half, or -1. */
static int64_t take_unicode_escape(const char **at, char escape)
{
    if (**at == escape) return *(*at)++;
    if (**at != '+') return take_digits(at, 16, 4, 4);
    ++*at;
    return take_digits(at, 16, 6, 6);
}

static int64_t take_c_escape(const char **at, char escape)
{
    if (**at >= '0' && **at <= '7') return take_digits(at, 8, 1, 3);
    if (!**at || !isascii(**at)) return escape;
    char letter = *(*at)++;
    switch (letter) {
    case 'b': return '\b';
    case 'f': return '\f';
    case 'n': return '\n';
    case 'r': return '\r';
    case 't': return '\t';
    case 'x': return take_digits(at, 16, 1, 2);
    case 'u': return take_digits(at, 16, 4, 4);
    case 'U': return take_digits(at, 16, 8, 8);
    default: return letter;
    }
}

static str unescape(parser *p, place where, str text, char escape,
                    int64_t (*take_escape)(const char **at, char escape))
{
    char *out = arena_bytes(p->arena, text.size + 1);
    size_t size = 0;
    for (const char *at = text.data; *at;) {
        if (*at++ != escape) {
            out[size++] = at[-1];
            continue;
        }
        int64_t code = take_escape(&at, escape);
        if (code >= 0xd800 && code < 0xdc00 && *at == escape) {
            at++;
            int64_t low = take_escape(&at, escape) - 0xdc00;
            if (low >= 0 && low < 0x400) code = 0x10000 + (code - 0xd800) * 0x400 + low;
        }
        if (code > INT32_MAX || !utf8proc_codepoint_valid((int32_t)code))
            parser_fail(p, where, "this text has an escape that is no Unicode character");
        size += (size_t)utf8proc_encode_char((int32_t)code, (uint8_t *)out + size);
    }
    out[size] = '\0';
    return (str){out, size};
}

/* Quoted pieces that follow one another are one literal. */
static str take_pieces(parser *p)
{
    const token *first = parser_take(p);
    size_t room = first->text.size;
    for (; p->next->kind == TOKEN_STRING && p->next->at.line > p->next[-1].at.line; p->next++)
        room += p->next->text.size;
    if (p->next == first + 1) return token_content(p->arena, first);
    char *joined = arena_bytes(p->arena, room), *end = joined;
    for (const token *t = first; t != p->next; t++)
        end = stpcpy(end, token_content(p->arena, t).data);
    return (str){joined, (size_t)(end - joined)};
}

str parse_string(parser *p, const char *what)
{
    const token *first = p->next;
    if (!token_is_string(first)) parser_fail_expecting(p, what);
    str text = take_pieces(p);
    if (first->kind == TOKEN_STRING) return text;
    if (first->kind == TOKEN_ESCAPED_STRING)
        return unescape(p, first->at, text, '\\', take_c_escape);
    char escape = '\\';
    if (parser_accept(p, "UESCAPE")) {
        if (p->next->kind != TOKEN_STRING || p->next->text.size != 3)
            parser_fail_expecting(p, "one character in quotes");
        escape = parser_take(p)->text.data[1];
    }
    return unescape(p, first->at, text, escape, take_unicode_escape);
}

static const ast_expr *parse_bytes(parser *p)
{
    place where = p->next->at;
    str digits = take_pieces(p);
    char *bytes = arena_bytes(p->arena, digits.size / 2);
    size_t size = 0;
    for (const char *at = digits.data; *at;) {
        int64_t byte = take_digits(&at, 16, 2, 2);
        if (byte < 0) return refuse_literal(p, where, "X'...' takes pairs of hexadecimal digits");
        bytes[size++] = (char)byte;
    }
    return make_literal(p, where, type_sized(p->arena, TYPE_BYTES, (int)size),
                        (value){.as_text = {bytes, size}});
}

/* ---- Numbers ---- */

static const ast_expr *parse_number(parser *p)
{
    place at = p->next->at;
    bool is_negative = parser_accept(p, "-");
    str digits = parser_take(p)->text;
    if (digits.data[digits.size - 1] == '.') digits.size--;
    str text = str_of(arena_printf(p->arena, "%s%.*s", is_negative ? "-" : "", STR_ARG(digits)));
    value v = {.as_wide = 0};
    if (strpbrk(text.data, "eE")) {
        if (!text_parse_double(text, &v.as_float) || isinf(v.as_float))
            return refuse_literal(p, at, "this number is too large for a DOUBLE");
        return make_literal(p, at, type_simple(TYPE_DOUBLE), v);
    }
    const char *point = strchr(text.data, '.');
    if (!point && text_parse_int(text, &v.as_int)) {
        bool is_small = v.as_int >= INT32_MIN && v.as_int <= INT32_MAX;
        return make_literal(p, at, type_simple(is_small ? TYPE_INT : TYPE_BIGINT), v);
    }
    /* Every digit that is written counts, so 0.5 is a DECIMAL(2, 1). */
    int scale = point ? (int)strlen(point + 1) : 0;
    int precision = (int)MIN(digits.size - (point != NULL), DECIMAL_MAX_PRECISION);
    if (scale > precision || !text_parse_decimal(text, precision, scale, &v.as_wide))
        return refuse_literal(p, at, "this number has more than 38 digits; for a DOUBLE, add E0");
    return make_literal(p, at, type_decimal(p->arena, precision, scale), v);
}

/* ---- Times ---- */

static const ast_expr *parse_temporal(parser *p, place at, type_kind kind)
{
    str text = parse_string(p, "a time in single quotes");
    const char *point = strchr(text.data, '.');
    int precision = point ? (int)MIN(strspn(point + 1, "0123456789"), 9) : 0;
    type_kind written = kind == TYPE_TIMESTAMP_LTZ ? TYPE_TIMESTAMP : kind;
    const type *t = kind == TYPE_DATE ? type_simple(kind) : type_temporal(written, precision);
    value v = {.as_wide = 0};
    if (!text_parse_value(t, str_trim(text), zone_load(p->arena, "UTC"), &v))
        return refuse_literal(p, at, text_parse_failure(p->arena, t, text));
    const ast_expr *literal = make_literal(p, at, t, v);
    if (kind == written) return literal;
    /* The zone is the one in force where the literal is used. */
    ast_expr *cast = make_expr(p, AST_CAST, at, NULL, EXPRS(p, literal));
    cast->type = type_temporal(kind, precision);
    return cast;
}

const ast_expr *parse_literal(parser *p)
{
    const token *t = p->next;
    if (t[token_begins(t, "-")].kind == TOKEN_NUMBER) return parse_number(p);
    if (token_is_string(t)) return make_text(p, t->at, parse_string(p, "text"));
    if (t->kind == TOKEN_HEX_STRING) return parse_bytes(p);
    if (t->kind != TOKEN_WORD) return NULL;

    const type *boolean = type_simple(TYPE_BOOLEAN);
    if (parser_accept(p, "NULL")) return make_literal(p, t->at, type_simple(TYPE_NULL), NULL_VALUE);
    if (parser_accept(p, "UNKNOWN")) return make_literal(p, t->at, boolean, NULL_VALUE);
    int truth = parser_accept_any(p, PHRASES("FALSE", "TRUE"));
    if (truth >= 0) return make_literal(p, t->at, boolean, (value){.as_bool = truth});
    if (token_begins(t, "INTERVAL")) return parse_interval(p);
    if (parser_accept(p, "TIMESTAMP WITH LOCAL TIME ZONE"))
        return parse_temporal(p, t->at, TYPE_TIMESTAMP_LTZ);
    if (!token_is_string(t + 1)) return NULL;
    int kind = parser_accept_any(p, PHRASES("DATE", "TIME", "TIMESTAMP", "TIMESTAMP_LTZ"));
    return kind < 0 ? NULL : parse_temporal(p, t->at, (type_kind)(TYPE_DATE + kind));
}
