/* Literals, with the types that Flink gives them. */
#include "sql/parser.h"

#include <ctype.h>
#include <math.h>
#include <utf8proc.h>

#include "data/text_parse.h"

const ast_expr *make_literal(parser *p, place at, const type *t, value v)
{
    ast_expr *e = MAKE_LEAF(p, AST_LITERAL, at, NULL);
    e->literal = expr_literal(p->arena, t, v);
    return e;
}

const ast_expr *make_text(parser *p, place at, str text)
{
    int length = 0;
    for (size_t i = 0; i < text.size; i++) length += (text.data[i] & 0xc0) != 0x80;
    return make_literal(p, at, type_sized(p->arena, TYPE_CHAR, length), (value){.as_text = text});
}

static const ast_expr *refuse_literal(parser *p, place at, const char *problem)
{
    parser_refuse(p, at, "%s", problem);
    return MAKE_LEAF(p, AST_INVALID, at, NULL);
}

/* ---- Text and bytes ---- */

/* Takes `least` to `most` digits; -1 if there are too few. */
static int64_t take_digits(const char **at, int base, int least, int most)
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

typedef struct time_unit {
    const char *name;
    int64_t size; /* in months or milliseconds; 0 if no interval is counted in it */
    bool in_months;
    char separator; /* what comes before it as a later field of an interval */
} time_unit;

static const time_unit UNITS[] = {
    {"QUARTER", 3, true, 0},
    {"YEAR", 12, true, 0},
    {"MONTH", 1, true, '-'},
    {"WEEK", 7 * MS_PER_DAY, false, 0},
    {"DAY", MS_PER_DAY, false, 0},
    {"HOUR", MS_PER_HOUR, false, ' '},
    {"MINUTE", MS_PER_MINUTE, false, ':'},
    {"SECOND", MS_PER_SECOND, false, ':'},
    {"MILLISECOND", 1, false, 0},
    {.name = "MICROSECOND"},
    {.name = "NANOSECOND"},
    {.name = "MILLENNIUM"},
    {.name = "CENTURY"},
    {.name = "DECADE"},
    {.name = "ISOYEAR"},
    {.name = "DOY"},
    {.name = "DOW"},
    {.name = "ISODOW"},
    {.name = "EPOCH"},
};

static const time_unit *find_unit(const token *t)
{
    if (t->kind != TOKEN_WORD) return NULL;
    str word = t->text;
    if (word.size > 8 && str_equal_nocase(str_slice(word, 0, 8), STR("SQL_TSI_")))
        word = str_slice(word, 8, word.size);
    if (toupper((unsigned char)word.data[word.size - 1]) == 'S') word.size--;
    for (size_t i = 0; i < COUNT_OF(UNITS); i++)
        if (str_equal_nocase(word, str_of(UNITS[i].name))) return &UNITS[i];
    return NULL;
}

const char *time_unit_of(const token *t)
{
    const time_unit *unit = find_unit(t);
    return unit ? unit->name : NULL;
}

/* A precision is skipped: any value that fits is taken, whatever was declared. */
static const time_unit *parse_interval_unit(parser *p)
{
    const time_unit *unit = find_unit(p->next);
    if (!unit || !unit->size) {
        for (size_t i = 0; UNITS[i].size; i++) parser_sees(p, UNITS[i].name);
        parser_fail_expecting(p, "a unit from YEAR to MILLISECOND");
    }
    parser_take(p);
    if (parser_accept(p, "(")) parser_skip_to_close(p);
    return unit;
}

static bool read_interval(const char *at, const time_unit *first, const time_unit *last,
                          int64_t *out)
{
    bool is_negative = *at == '-';
    if (*at == '-' || *at == '+') at++;
    int128 total = 0;
    for (const time_unit *unit = first; unit <= last; unit++) {
        if (unit != first && *at++ != unit->separator) return false;
        int64_t amount = take_digits(&at, 10, 1, 18);
        if (amount < 0 || (unit != first && amount >= unit[-1].size / unit->size)) return false;
        total += (int128)amount * unit->size;
    }
    if (*at == '.' && last->size == MS_PER_SECOND) {
        at++;
        for (int ms = 100; isdigit((unsigned char)*at); ms /= 10) total += (*at++ - '0') * ms;
    }
    if (*at || total > (first->in_months ? INT32_MAX : INT64_MAX)) return false;
    *out = (int64_t)(is_negative ? -total : total);
    return true;
}

static const ast_expr *make_interval(parser *p, place at, const time_unit *unit, int64_t amount)
{
    const type *t = type_simple(unit->in_months ? TYPE_INTERVAL_MONTHS : TYPE_INTERVAL_MS);
    return make_literal(p, at, t, (value){.as_int = amount});
}

static const ast_expr *parse_interval_literal(parser *p, place at)
{
    bool is_negated = parser_accept_any(p, PHRASES("-", "+")) == 0;
    str text = p->next->kind == TOKEN_NUMBER ? parser_take(p)->text : parse_string(p, "an amount");
    const char *amount = arena_cstring(p->arena, str_trim(text));
    const time_unit *first = parse_interval_unit(p), *last = first;
    const char *units = first->name;
    if (parser_accept(p, "TO")) {
        last = parse_interval_unit(p);
        units = arena_printf(p->arena, "%s TO %s", first->name, last->name);
    }
    bool units_adjoin = first <= last;
    for (const time_unit *unit = first + 1; unit <= last; unit++) units_adjoin &= !!unit->separator;
    int64_t total;
    if (units_adjoin && read_interval(amount, first, last, &total))
        return make_interval(p, at, first, is_negated ? -total : total);
    return refuse_literal(p, at,
                          arena_printf(p->arena, "'%s' is not an INTERVAL %s", amount, units));
}

/* NULL if `interval` is the name of a column here. */
static const ast_expr *parse_interval(parser *p)
{
    const token *amount = p->next + 1;
    bool is_signed = token_begins(amount, "-") || token_begins(amount, "+");
    amount += is_signed;
    if (token_is_string(amount) || (amount->kind == TOKEN_NUMBER && find_unit(amount + 1)))
        return parse_interval_literal(p, parser_take(p)->at);
    bool is_computed =
        token_begins(amount, "(") ||
        (token_is_name(amount) && !token_is_reserved(amount) && find_unit(amount + 1));
    if (is_signed || !is_computed) return NULL;
    place at = parser_take(p)->at;
    bool is_enclosed = parser_accept(p, "(");
    const ast_expr *count = parse_sum(p);
    if (is_enclosed) parser_expect(p, ")");
    const time_unit *unit = parse_interval_unit(p);
    const ast_expr *one = make_interval(p, at, unit, unit->size);
    return MAKE_CALL(p, at, "*", count, one);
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
