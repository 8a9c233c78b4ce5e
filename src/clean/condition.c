/* Parses and tests conditions, in SQL's three-valued logic. */
#include "clean/condition.h"

#include "clean/scanner.h"

typedef enum condition_kind { ANY_OF, ALL_OF, IS_NULL, IS_NOT_NULL, COMPARISON } condition_kind;

typedef enum truth { TRUTH_FALSE, TRUTH_UNKNOWN, TRUTH_TRUE, TRUTH_FAILED } truth;

enum { BELOW = 1, EQUAL = 2, ABOVE = 4 };

struct condition {
    condition_kind kind;
    weir_key field;
    int accepted; /* of BELOW, EQUAL and ABOVE */
    weir_json literal;
    condition *parts;
    int part_count;
};

/* ---- Parsing ---- */

static bool take_keyword(scanner *sc, const char *keyword)
{
    const char *before = sc->at;
    if (str_equal_nocase(scanner_take_name(sc, "."), str_of(keyword))) return true;
    scanner_move(sc, before);
    return false;
}

/* The quote that the scanner is at closes the text too, unless it is doubled. */
static str take_quoted(scanner *sc)
{
    char quote = *sc->at, *text = NULL;
    size_t size = 0;
    const char *at = sc->at + 1;
    for (; *at && (*at != quote || at[1] == quote); at += 1 + (*at == quote))
        ARENA_PUSH(sc->setup->arena, text, size, *at);
    if (*at)
        scanner_move(sc, at + 1);
    else
        scanner_refuse(sc, "the quote is not closed");
    return (str){text, size};
}

static weir_json take_literal(scanner *sc)
{
    if (*sc->at == '\'') return json_of_string(take_quoted(sc));
    str digits = {sc->at, json_number_size(str_of(sc->at))};
    weir_json number = json_parse_number(digits);
    if (number.kind == WEIR_JSON_MISSING)
        scanner_refuse(sc, "expected a number, or text in single quotes,");
    scanner_move(sc, digits.data + digits.size);
    return number;
}

static int take_operator(scanner *sc)
{
    static const struct {
        const char *symbol;
        int accepted;
    } OPERATORS[] = {{"!=", BELOW | ABOVE}, {"<>", BELOW | ABOVE}, {"<=", BELOW | EQUAL},
                     {">=", ABOVE | EQUAL}, {"=", EQUAL},          {"<", BELOW},
                     {">", ABOVE}};
    for (size_t i = 0; i < COUNT_OF(OPERATORS); i++)
        if (scanner_take(sc, OPERATORS[i].symbol)) return OPERATORS[i].accepted;
    scanner_refuse(sc, "expected =, !=, <, <=, >, >= or IS");
    return 0;
}

static condition parse_group(scanner *sc, condition_kind kind);

static condition parse_test(scanner *sc)
{
    condition c = {0};
    if (scanner_take(sc, "(")) {
        if (scanner_enter(sc)) c = parse_group(sc, ANY_OF);
        sc->depth--;
        scanner_expect(sc, ")");
        return c;
    }
    bool is_quoted = *sc->at == '`' || *sc->at == '"';
    str name = is_quoted ? take_quoted(sc) : scanner_take_name(sc, ".");
    if (!name.size && !is_quoted) scanner_refuse(sc, "expected the name of a field");
    c.field = key_of(sc->setup->keys, name);
    if (take_keyword(sc, "is")) {
        c.kind = take_keyword(sc, "not") ? IS_NOT_NULL : IS_NULL;
        if (!take_keyword(sc, "null")) scanner_refuse(sc, "expected NULL");
    } else {
        c.kind = COMPARISON;
        c.accepted = take_operator(sc);
        c.literal = take_literal(sc);
    }
    return c;
}

static condition parse_group(scanner *sc, condition_kind kind)
{
    condition group = {.kind = kind};
    do {
        condition part = kind == ANY_OF ? parse_group(sc, ALL_OF) : parse_test(sc);
        ARENA_PUSH(sc->setup->arena, group.parts, group.part_count, part);
    } while (take_keyword(sc, kind == ANY_OF ? "or" : "and"));
    return group.part_count == 1 ? group.parts[0] : group;
}

condition *condition_compile(setup *s, const config_node *source)
{
    if (!source) return NULL;
    scanner sc = scanner_of(s, source);
    condition c = parse_group(&sc, ANY_OF);
    if (*sc.at) scanner_refuse(&sc, "expected AND or OR");
    return arena_copy(s->arena, &c, sizeof c);
}

/* ---- Testing ---- */

#define ORDER_OF(a, b) ((a) < (b) ? BELOW : (a) > (b) ? ABOVE : EQUAL)

/* These two give 0 after failing the record. */
static int order_as_text(const condition *c, record *r)
{
    str text, literal = json_str(c->literal);
    if (!record_text(r, c->field, &text, &(weir_outcome){0})) return 0;
    if (c->accepted == EQUAL || c->accepted == (BELOW | ABOVE))
        return chunk_equal(text, literal) ? EQUAL : BELOW;
    int order = str_compare(text, literal);
    return ORDER_OF(order, 0);
}

static int order_as_number(const condition *c, record *r, weir_json v)
{
    weir_json number = json_number(v);
    if (number.kind == WEIR_JSON_MISSING) {
        record_fail_field(r, c->field, "not a number");
        return 0;
    }
    if (number.kind == WEIR_JSON_INTEGER && c->literal.kind == WEIR_JSON_INTEGER)
        return ORDER_OF(number.integer, c->literal.integer);
    return ORDER_OF(json_double(number), json_double(c->literal));
}

static truth test_group(const condition *c, record *r);

ALWAYS_INLINE truth test(const condition *c, record *r)
{
    if (c->kind <= ALL_OF) return test_group(c, r);
    weir_json v = record_get(r, c->field);
    if (c->kind != COMPARISON)
        return json_is_absent(v) == (c->kind == IS_NULL) ? TRUTH_TRUE : TRUTH_FALSE;
    if (json_is_absent(v)) return TRUTH_UNKNOWN;
    int order =
        c->literal.kind == WEIR_JSON_STRING ? order_as_text(c, r) : order_as_number(c, r, v);
    return !order ? TRUTH_FAILED : order & c->accepted ? TRUTH_TRUE : TRUTH_FALSE;
}

static truth test_group(const condition *c, record *r)
{
    truth decisive = c->kind == ANY_OF ? TRUTH_TRUE : TRUTH_FALSE;
    truth otherwise = c->kind == ANY_OF ? TRUTH_FALSE : TRUTH_TRUE;
    for (const condition *part = c->parts; part < c->parts + c->part_count; part++) {
        truth found = test(part, r);
        if (found == decisive || found == TRUTH_FAILED) return found;
        if (found == TRUTH_UNKNOWN) otherwise = found;
    }
    return otherwise;
}

weir_outcome condition_test(const condition *c, record *r)
{
    truth found = test(c, r);
    return found == TRUTH_TRUE     ? WEIR_RECORD_OK
           : found == TRUTH_FAILED ? WEIR_RECORD_FAILED
                                   : WEIR_RECORD_DROPPED;
}
