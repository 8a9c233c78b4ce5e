/* Parses the subset of JavaScript that eval takes, by precedence climbing. */
#include <math.h>

#include "base/suggest.h"
#include "base/utf8.h"
#include "clean/eval/tree.h"
#include "clean/scanner.h"

#define MAX_HEIGHT (5 * SCANNER_MAX_DEPTH)

/* Longer symbols come before those that they start with. */
static const struct binary_operator {
    const char *symbol;
    script_kind kind;
    int precedence;
} OPERATORS[] = {
    {"||", SCRIPT_OR, 1},        {"&&", SCRIPT_AND, 2},      {"===", SCRIPT_SAME, 3},
    {"!==", SCRIPT_NOT_SAME, 3}, {"==", SCRIPT_EQUAL, 3},    {"!=", SCRIPT_UNEQUAL, 3},
    {"<=", SCRIPT_AT_MOST, 4},   {">=", SCRIPT_AT_LEAST, 4}, {"<", SCRIPT_BELOW, 4},
    {">", SCRIPT_ABOVE, 4},      {"+", SCRIPT_ADD, 5},       {"-", SCRIPT_SUBTRACT, 5},
    {"*", SCRIPT_MULTIPLY, 6},   {"/", SCRIPT_DIVIDE, 6},    {"%", SCRIPT_REMAINDER, 6},
};

static script literal(weir_json v)
{
    return (script){SCRIPT_LITERAL, .literal = v};
}

static void add_operand(scanner *sc, script *parent, script operand)
{
    ARENA_PUSH(sc->setup->arena, parent->operands, parent->operand_count, operand);
    int step = parent->kind == SCRIPT_CALL ? 2 : 1; /* a call takes twice the stack */
    parent->height = MAX(parent->height, operand.height + step);
    if (parent->height > MAX_HEIGHT) scanner_refuse(sc, "it chains over %d operators", MAX_HEIGHT);
}

static script applied(scanner *sc, script_kind kind, script operand)
{
    script made = {.kind = kind};
    add_operand(sc, &made, operand);
    return made;
}

static script parse_expression(scanner *sc);

/* ---- Literals ---- */

static int32_t take_hex(scanner *sc, const char **at, size_t digits)
{
    size_t size;
    double unit = script_leading_integer((str){*at, strnlen(*at, digits)}, 16, &size);
    *at += size;
    if (size == digits) return (int32_t)unit;
    scanner_refuse(sc, "a hexadecimal escape is cut short in the text");
    return 0;
}

/* Writes what the escape after a backslash stands for. */
static char *take_escape(scanner *sc, const char **at, char *out)
{
    static const char LETTERS[] = "bfnrtv0", MEANINGS[] = "\b\f\n\r\t\v\0";
    char letter = *(*at)++;
    if (letter != 'x' && letter != 'u') {
        const char *known = strchr(LETTERS, letter);
        *out = *(known ? &MEANINGS[known - LETTERS] : &letter);
        return out + 1;
    }
    int32_t unit = take_hex(sc, at, letter == 'x' ? 2 : 4);
    if (unit >> 11 != 0xD800 >> 11) return utf8_write(out, unit);
    int32_t low = 0;
    if (unit < 0xDC00 && strncmp(*at, "\\u", 2) == 0) {
        *at += 2;
        low = take_hex(sc, at, 4);
    }
    if (low >> 10 != 0xDC00 >> 10) scanner_refuse(sc, "half a surrogate pair is in the text");
    return utf8_write(out, 0x10000 + ((unit & 0x3FF) << 10) + (low & 0x3FF));
}

static script parse_string(scanner *sc)
{
    const char quote = *sc->at, *at = sc->at + 1;
    size_t size = 0;
    while (at[size] && at[size] != quote) size += 1 + (at[size] == '\\' && at[size + 1]);
    char *text = arena_bytes(sc->setup->arena, size + UTF8_MAX_BYTES), *end = text;
    while (*at && *at != quote) {
        if (*at++ == '\\' && *at)
            end = take_escape(sc, &at, end);
        else
            *end++ = at[-1];
    }
    if (!*at) scanner_refuse(sc, "the quote is not closed");
    scanner_move(sc, at + 1);
    return literal(json_of_string((str){text, (size_t)(end - text)}));
}

static script parse_number(scanner *sc)
{
    size_t prefix = strncasecmp(sc->at, "0x", 2) == 0 ? 2 : 0, size;
    str rest = str_of(sc->at + prefix);
    double number =
        prefix ? script_leading_integer(rest, 16, &size) : script_leading_decimal(rest, &size);
    if (!size) scanner_refuse(sc, "expected a number");
    if (sc->at[0] == '0' && is_digit(sc->at[1]))
        scanner_refuse(sc, "a leading 0 would make the number octal");
    scanner_move(sc, rest.data + size);
    return literal(json_of_float(number));
}

/* ---- Names and calls ---- */

/* Reads what follows the '('. `call` holds a method's string. */
static script parse_call(scanner *sc, const script_function *table, const char *name, script call)
{
    suggestion nearest = {.wanted = name};
    for (call.function = table; call.function->name && strcmp(call.function->name, name) != 0;)
        suggestion_offer(&nearest, call.function++->name);
    if (!call.function->name) {
        weir_error err;
        error_set(&err, WEIR_INVALID, NO_PLACE, "%s() is not supported", name);
        suggestion_append(&nearest, &err);
        setup_refuse(sc->setup, sc->source->at, "%s", err.message);
    }
    int count = 0;
    for (; !sc->has_failed && !scanner_take(sc, ")"); count++) {
        if (count) scanner_expect(sc, ",");
        add_operand(sc, &call, parse_expression(sc));
    }
    if (call.function->name && !sc->has_failed &&
        (count < call.function->least || count > call.function->most))
        setup_refuse(sc->setup, sc->source->at, "%s() cannot take %d argument%s", name, count,
                     count == 1 ? "" : "s");
    return call;
}

static const char *const KEYWORDS[] = {"var",   "function", "return",    "if",   "for",
                                       "while", "new",      "typeof",    "void", "delete",
                                       "this",  "throw",    "undefined", NULL};

static script parse_name(scanner *sc)
{
    arena *a = sc->setup->arena;
    const char *name = arena_cstring(a, scanner_take_name(sc, "$"));
    if (!*name) scanner_refuse(sc, "expected a value");
    if (config_index_in(KEYWORDS, str_of(name)) >= 0)
        scanner_refuse(sc, "eval takes one expression, without '%s',", name);
    if (strcmp(name, "null") == 0) return literal(JSON_NULL);
    if (strcmp(name, "true") == 0 || strcmp(name, "false") == 0)
        return literal(json_of_bool(*name == 't'));
    bool is_math = strcmp(name, "Math") == 0 && scanner_take(sc, ".");
    if (is_math) name = arena_printf(a, "Math.%s", arena_cstring(a, scanner_take_name(sc, "$")));
    if (scanner_take(sc, "("))
        return parse_call(sc, SCRIPT_FUNCTIONS, name, (script){.kind = SCRIPT_CALL});
    if (!is_math) return (script){SCRIPT_FIELD, .field = key_of(sc->setup->keys, str_of(name))};
    if (strcmp(name, "Math.PI") != 0 && strcmp(name, "Math.E") != 0)
        scanner_refuse(sc, "%s is not a constant that eval has,", name);
    return literal(json_of_float(strcmp(name, "Math.E") == 0 ? M_E : M_PI));
}

/* ---- Operators ---- */

static script parse_primary(scanner *sc)
{
    if (*sc->at == '\'' || *sc->at == '"') return parse_string(sc);
    if (is_digit(*sc->at) || *sc->at == '.') return parse_number(sc);
    if (!scanner_take(sc, "(")) return parse_name(sc);
    script inner = parse_expression(sc);
    scanner_expect(sc, ")");
    return inner;
}

static script parse_postfix(scanner *sc)
{
    for (script s = parse_primary(sc);;) {
        if (scanner_take(sc, "[")) {
            s = applied(sc, SCRIPT_MEMBER, s);
            add_operand(sc, &s, parse_expression(sc));
            scanner_expect(sc, "]");
        } else if (scanner_take(sc, ".")) {
            const char *name = arena_cstring(sc->setup->arena, scanner_take_name(sc, "$"));
            if (!*name) scanner_refuse(sc, "expected a name");
            s = applied(sc, scanner_take(sc, "(") ? SCRIPT_CALL : SCRIPT_MEMBER, s);
            if (s.kind == SCRIPT_CALL)
                s = parse_call(sc, SCRIPT_METHODS, arena_printf(sc->setup->arena, ".%s", name), s);
            else
                add_operand(sc, &s, literal(json_of_string(str_of(name))));
        } else {
            return s;
        }
    }
}

static bool take_sign(scanner *sc, const char *symbol)
{
    bool is_doubled = (*sc->at == '+' || *sc->at == '-') && sc->at[1] == sc->at[0];
    if (is_doubled) scanner_refuse(sc, "an expression cannot change a field");
    return scanner_take(sc, symbol);
}

static script parse_unary(scanner *sc)
{
    script s = literal(JSON_NULL);
    if (!scanner_enter(sc)) return s;
    if (take_sign(sc, "!"))
        s = applied(sc, SCRIPT_NOT, parse_unary(sc));
    else if (take_sign(sc, "-"))
        s = applied(sc, SCRIPT_NEGATE, parse_unary(sc));
    else if (take_sign(sc, "+"))
        s = applied(sc, SCRIPT_PLUS, parse_unary(sc));
    else
        s = parse_postfix(sc);
    sc->depth--;
    return s;
}

static script parse_binary(scanner *sc, int least_precedence)
{
    for (script s = parse_unary(sc);;) {
        const struct binary_operator *op = OPERATORS, *end = op + COUNT_OF(OPERATORS);
        while (op < end && !(op->precedence >= least_precedence && take_sign(sc, op->symbol))) op++;
        if (op == end) return s;
        s = applied(sc, op->kind, s);
        add_operand(sc, &s, parse_binary(sc, op->precedence + 1));
    }
}

static script parse_expression(scanner *sc)
{
    script s = parse_binary(sc, 0);
    if (!scanner_take(sc, "?") || !scanner_enter(sc)) return s;
    s = applied(sc, SCRIPT_CHOICE, s);
    add_operand(sc, &s, parse_expression(sc));
    scanner_expect(sc, ":");
    add_operand(sc, &s, parse_expression(sc));
    sc->depth--;
    return s;
}

const script *script_compile(setup *s, const config_node *source)
{
    if (!source) return NULL;
    scanner sc = scanner_of(s, source);
    script parsed = parse_expression(&sc);
    scanner_take(&sc, ";");
    if (*sc.at) scanner_refuse(&sc, "expected an operator");
    return arena_copy(s->arena, &parsed, sizeof parsed);
}
