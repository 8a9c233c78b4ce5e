/* The global functions, and those of Math. */
#include <math.h>

#include "clean/eval/tree.h"

static weir_json to_number(const script_call *c)
{
    double number;
    return script_number(c->record, c->arguments[0], &number) ? json_of_float(number)
                                                              : SCRIPT_FAILED;
}

static weir_json to_string(const script_call *c)
{
    str text;
    return script_text(c->record, c->arguments[0], &text) ? json_of_string(text) : SCRIPT_FAILED;
}

static weir_json parse_float(const script_call *c)
{
    str text;
    if (!script_text(c->record, c->arguments[0], &text)) return SCRIPT_FAILED;
    return json_of_float(script_leading_decimal(script_trim(text), &(size_t){0}));
}

static weir_json parse_int(const script_call *c)
{
    str text;
    double radix = 0;
    if (!script_text(c->record, c->arguments[0], &text) ||
        (c->count > 1 && !script_number(c->record, c->arguments[1], &radix)))
        return SCRIPT_FAILED;
    radix = isfinite(radix) ? trunc(radix) : 0;
    text = script_trim(text);
    bool is_negative = str_starts_with(text, STR("-"));
    text = str_slice(text, is_negative || str_starts_with(text, STR("+")), text.size);
    if ((radix == 0 || radix == 16) && text.size >= 2 && strncasecmp(text.data, "0x", 2) == 0) {
        text = str_slice(text, 2, text.size);
        radix = 16;
    }
    if (radix == 0) radix = 10;
    double number =
        radix >= 2 && radix <= 36 ? script_leading_integer(text, (int)radix, &(size_t){0}) : NAN;
    return json_of_float(is_negative ? -number : number);
}

/* A function of two numbers is folded over any more. */
static weir_json calculate(const script_call *c)
{
    double result = 0, next;
    for (int i = 0; i < c->count; i++) {
        if (!script_number(c->record, c->arguments[i], &next)) return SCRIPT_FAILED;
        result = i ? c->function->of_two(result, next) : next;
    }
    return json_of_float(c->function->of_one ? c->function->of_one(result) : result);
}

static double power(double base, double exponent)
{
    return fabs(base) == 1 && !isfinite(exponent) ? NAN : pow(base, exponent);
}

const script_function SCRIPT_FUNCTIONS[] = {
    {"Number", 1, 1, .run = to_number},
    {"String", 1, 1, .run = to_string},
    {"parseFloat", 1, 1, .run = parse_float},
    {"parseInt", 1, 2, .run = parse_int},
    {"Math.abs", 1, 1, calculate, .of_one = fabs},
    {"Math.ceil", 1, 1, calculate, .of_one = ceil},
    {"Math.floor", 1, 1, calculate, .of_one = floor},
    {"Math.round", 1, 1, calculate, .of_one = number_round},
    {"Math.min", 1, SCRIPT_MAX_ARGUMENTS, calculate, .of_two = number_min},
    {"Math.max", 1, SCRIPT_MAX_ARGUMENTS, calculate, .of_two = number_max},
    {"Math.pow", 2, 2, calculate, .of_two = power},
    {"Math.sqrt", 1, 1, calculate, .of_one = sqrt},
    {"Math.exp", 1, 1, calculate, .of_one = exp},
    {"Math.log", 1, 1, calculate, .of_one = log},
    {"Math.sin", 1, 1, calculate, .of_one = sin},
    {"Math.cos", 1, 1, calculate, .of_one = cos},
    {"Math.tan", 1, 1, calculate, .of_one = tan},
    {0},
};
