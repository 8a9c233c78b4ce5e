/* Units of time, and the literals and types of intervals. */
#include <ctype.h>

#include "sql/parser.h"

const time_unit *token_time_unit(const token *t)
{
    return t->kind == TOKEN_WORD ? time_unit_find(t->text) : NULL;
}

/* In the months or milliseconds that its intervals are stored in. */
static int64_t length_of(const time_unit *unit)
{
    return unit->months ? unit->months : unit->nanos / NANOS_PER_MS;
}

static const type *type_of(const time_unit *unit)
{
    return type_simple(unit->months ? TYPE_INTERVAL_MONTHS : TYPE_INTERVAL_MS);
}

/* A precision is skipped: any value that fits is taken, whatever was declared. */
static const time_unit *parse_interval_unit(parser *p)
{
    const time_unit *unit = token_time_unit(p->next);
    if (!unit || unit->kind < UNIT_YEAR || unit->kind > UNIT_MILLISECOND) {
        for (unit_kind kind = UNIT_YEAR; kind <= UNIT_MILLISECOND; kind++)
            parser_sees(p, TIME_UNITS[kind].name);
        parser_fail_expecting(p, "a unit from YEAR to MILLISECOND");
    }
    parser_take(p);
    if (parser_accept(p, "(")) parser_skip_to_close(p);
    return unit;
}

const type *parse_interval_type(parser *p)
{
    const type *t = type_of(parse_interval_unit(p));
    if (parser_accept(p, "TO")) parse_interval_unit(p);
    return t;
}

/* The field that comes after this one in the text of an interval, and the sign between the two. */
static const struct following_field {
    unit_kind unit;
    char separator; /* 0 if none does */
} FOLLOWING_FIELDS[UNIT_MILLISECOND + 1] = {
    [UNIT_YEAR] = {UNIT_MONTH, '-'},
    [UNIT_DAY] = {UNIT_HOUR, ' '},
    [UNIT_HOUR] = {UNIT_MINUTE, ':'},
    [UNIT_MINUTE] = {UNIT_SECOND, ':'},
};

static bool read_interval(const char *at, const time_unit *first, const time_unit *last,
                          int64_t *out)
{
    bool is_negative = *at == '-';
    if (*at == '-' || *at == '+') at++;
    int128 total = 0;
    int64_t most = INT64_MAX;
    for (const time_unit *unit = first;;) {
        int64_t amount = take_digits(&at, 10, 1, 18);
        if (amount < 0 || amount > most) return false;
        total += (int128)amount * length_of(unit);
        if (unit == last) break;
        struct following_field next = FOLLOWING_FIELDS[unit->kind];
        if (!next.separator || *at++ != next.separator) return false;
        most = length_of(unit) / length_of(&TIME_UNITS[next.unit]) - 1;
        unit = &TIME_UNITS[next.unit];
    }
    if (*at == '.' && last->kind == UNIT_SECOND) {
        at++;
        for (int ms = 100; isdigit((unsigned char)*at); ms /= 10) total += (*at++ - '0') * ms;
    }
    if (*at || total > (first->months ? INT32_MAX : INT64_MAX)) return false;
    *out = (int64_t)(is_negative ? -total : total);
    return true;
}

static const ast_expr *make_interval(parser *p, place at, const time_unit *unit, int64_t amount)
{
    return make_literal(p, at, type_of(unit), (value){.as_int = amount});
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
    int64_t total;
    if (read_interval(amount, first, last, &total))
        return make_interval(p, at, first, is_negated ? -total : total);
    return refuse_literal(p, at,
                          arena_printf(p->arena, "'%s' is not an INTERVAL %s", amount, units));
}

const ast_expr *parse_interval(parser *p)
{
    const token *amount = p->next + 1;
    bool is_signed = token_begins(amount, "-") || token_begins(amount, "+");
    amount += is_signed;
    if (token_is_string(amount) || (amount->kind == TOKEN_NUMBER && token_time_unit(amount + 1)))
        return parse_interval_literal(p, parser_take(p)->at);
    bool is_computed =
        token_begins(amount, "(") ||
        (token_is_name(amount) && !token_is_reserved(amount) && token_time_unit(amount + 1));
    if (is_signed || !is_computed) return NULL;
    place at = parser_take(p)->at;
    bool is_enclosed = parser_accept(p, "(");
    const ast_expr *count = parse_sum(p);
    if (is_enclosed) parser_expect(p, ")");
    const time_unit *unit = parse_interval_unit(p);
    const ast_expr *one = make_interval(p, at, unit, length_of(unit));
    return MAKE_CALL(p, at, "*", count, one);
}
