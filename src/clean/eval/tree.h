/* A parsed expression, and what the files that run it share. */
#pragma once

#include "clean/eval/script.h"

#define SCRIPT_MAX_ARGUMENTS 16
#define SCRIPT_FAILED JSON_MISSING

typedef enum script_kind {
    SCRIPT_LITERAL,
    SCRIPT_FIELD,
    SCRIPT_MEMBER, /* of the first operand, named by the second */
    SCRIPT_CALL,   /* a method's first operand is its string */
    SCRIPT_CHOICE,
    SCRIPT_OR,
    SCRIPT_AND,
    SCRIPT_NOT,
    SCRIPT_NEGATE,
    SCRIPT_PLUS,
    /* Each of the rest evaluates both of its operands. */
    SCRIPT_ADD,
    SCRIPT_SUBTRACT,
    SCRIPT_MULTIPLY,
    SCRIPT_DIVIDE,
    SCRIPT_REMAINDER,
    SCRIPT_BELOW,
    SCRIPT_AT_MOST,
    SCRIPT_ABOVE,
    SCRIPT_AT_LEAST,
    SCRIPT_EQUAL,
    SCRIPT_UNEQUAL,
    SCRIPT_SAME,
    SCRIPT_NOT_SAME,
} script_kind;

typedef struct script_call {
    const struct script_function *function;
    record *record;
    str self; /* of a method */
    const weir_json *arguments;
    int count;
} script_call;

typedef struct script_function {
    const char *name; /* a method's starts with a dot */
    int least, most;  /* arguments */
    weir_json (*run)(const script_call *call);
    double (*of_one)(double a);
    double (*of_two)(double a, double b);
} script_function;

struct script {
    script_kind kind;
    weir_key field;
    weir_json literal;
    const script_function *function;
    script *operands;
    int operand_count;
    int height;
};

/* Both end in a NULL name. */
extern const script_function SCRIPT_FUNCTIONS[], SCRIPT_METHODS[];

/* ---- Coercions (coerce.c). Those that return bool have failed the record if it is false. ---- */

weir_json script_fail(record *r, weir_json v, const char *complaint);

bool script_other_number(record *r, weir_json v, double *out);

static inline bool script_number(record *r, weir_json v, double *out)
{
    *out = v.real;
    return v.kind == WEIR_JSON_FLOAT || script_other_number(r, v, out);
}

bool script_text(record *r, weir_json v, str *out);
bool script_is_true(weir_json v);

/* Without JavaScript's white space at either end. */
str script_trim(str text);

/* The number that text starts with, in decimal; `*size` is 0 and the result NaN if there is none.
 */
double script_leading_decimal(str text, size_t *size);
double script_leading_integer(str text, int radix, size_t *size);

/* ---- Strings, which JavaScript measures in UTF-16 units (string.c) ---- */

size_t script_length(str text);

/* Fails the record if that would cut a character in half. */
weir_json script_substring(record *r, str text, size_t from, size_t to);
