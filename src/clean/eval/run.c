/* Evaluates an expression. */
#include <math.h>

#include "clean/eval/tree.h"
#include "data/text_parse.h"

#define HAS_FAILED(v) UNLIKELY((v).kind == WEIR_JSON_MISSING)

static weir_json evaluate_operator(const script *s, record *r);

ALWAYS_INLINE weir_json evaluate(const script *s, record *r)
{
    if (s->kind == SCRIPT_LITERAL) return s->literal;
    if (s->kind != SCRIPT_FIELD) return evaluate_operator(s, r);
    weir_json v = record_get(r, s->field);
    if (HAS_FAILED(v)) weir_record_fail(r, "%s is missing", key_name(&r->keys, s->field).data);
    return v;
}

/* ---- Members and calls ---- */

static weir_json member_of(record *r, weir_json whole, str name)
{
    bool is_string = whole.kind == WEIR_JSON_STRING;
    if (whole.kind == WEIR_JSON_OBJECT) {
        for (const weir_member *m = whole.members; m < whole.members + whole.size; m++)
            if (chunk_equal(key_name(&r->keys, m->key), name)) return m->value;
    } else if (is_string || whole.kind == WEIR_JSON_ARRAY) {
        int64_t length = (int64_t)(is_string ? script_length(json_str(whole)) : whole.size), index;
        if (str_equal(name, STR("length"))) return json_of_integer(length);
        if (text_parse_int(name, &index) && (name.data[0] > '0' || name.size == 1) &&
            index < length)
            return is_string
                       ? script_substring(r, json_str(whole), (size_t)index, (size_t)index + 1)
                       : whole.items[index];
    }
    return script_fail(r, whole,
                       arena_printf(&r->scratch, "has no member %s",
                                    json_describe(&r->scratch, json_of_string(name))));
}

static weir_json evaluate_member(const script *s, record *r)
{
    weir_json whole = evaluate(&s->operands[0], r);
    if (HAS_FAILED(whole)) return whole;
    weir_json member = evaluate(&s->operands[1], r);
    str name;
    return !HAS_FAILED(member) && script_text(r, member, &name) ? member_of(r, whole, name)
                                                                : SCRIPT_FAILED;
}

static weir_json evaluate_call(const script *s, record *r)
{
    weir_json values[SCRIPT_MAX_ARGUMENTS];
    values[0] = SCRIPT_FAILED;
    for (int i = 0; i < s->operand_count; i++) {
        values[i] = evaluate(&s->operands[i], r);
        if (HAS_FAILED(values[i])) return SCRIPT_FAILED;
    }
    script_call call = {s->function, r, .arguments = values, .count = s->operand_count};
    if (s->function->name[0] == '.' && call.count--) {
        weir_json self = *call.arguments++;
        if (self.kind != WEIR_JSON_STRING)
            return script_fail(r, self,
                               arena_printf(&r->scratch, "is not a string, so it has no %s()",
                                            s->function->name + 1));
        call.self = json_str(self);
    }
    return s->function->run(&call);
}

/* ---- Operators with two operands ---- */

static bool is_primitive(weir_json v)
{
    return !json_is_absent(v) && !json_is_nested(v);
}

static weir_json concatenate(record *r, weir_json a, weir_json b)
{
    if (!is_primitive(a) || !is_primitive(b))
        return script_fail(r, is_primitive(a) ? b : a, "cannot be added to text");
    str left, right;
    if (!script_text(r, a, &left) || !script_text(r, b, &right)) return SCRIPT_FAILED;
    size_t size = left.size + right.size;
    if (size > JSON_MAX_TEXT_BYTES) {
        record_fail_too_long(r);
        return SCRIPT_FAILED;
    }
    char *joined = arena_bytes(&r->scratch, size + CHUNK_BYTES);
    chunk_copy(chunk_copy(joined, left), right);
    return json_of_string((str){joined, size});
}

/* In UTF-16, the characters from U+E000 to U+FFFF come after all the higher ones. */
static int compare_strings(str a, str b)
{
    size_t at = 0;
    while (at < a.size && at < b.size && a.data[at] == b.data[at]) at++;
    if (at == a.size || at == b.size) return (a.size > b.size) - (a.size < b.size);
    int x = (unsigned char)a.data[at], y = (unsigned char)b.data[at];
    return (x >> 1 == 0xEE >> 1 ? x + 0x10 : x) - (y >> 1 == 0xEE >> 1 ? y + 0x10 : y);
}

static bool is_number(weir_json v)
{
    return v.kind >= WEIR_JSON_INTEGER && v.kind <= WEIR_JSON_DIGITS;
}

static weir_json are_equal(record *r, weir_json a, weir_json b, bool is_strict)
{
    bool is_same_type = a.kind == b.kind || (is_number(a) && is_number(b));
    if (a.kind == WEIR_JSON_NULL || b.kind == WEIR_JSON_NULL || (is_strict && !is_same_type))
        return json_of_bool(is_same_type);
    if (json_is_nested(a) && json_is_nested(b))
        return json_of_bool(is_same_type && a.text == b.text);
    if (json_is_nested(a) || json_is_nested(b)) {
        str text;
        if (!script_text(r, json_is_nested(a) ? a : b, &text)) return SCRIPT_FAILED;
        return are_equal(r, json_of_string(text), json_is_nested(a) ? b : a, false);
    }
    if (is_same_type && a.kind == WEIR_JSON_STRING)
        return json_of_bool(chunk_equal(json_str(a), json_str(b)));
    double x, y;
    return script_number(r, a, &x) && script_number(r, b, &y) ? json_of_bool(x == y)
                                                              : SCRIPT_FAILED;
}

static weir_json evaluate_binary(const script *s, record *r)
{
    weir_json a = evaluate(&s->operands[0], r);
    if (HAS_FAILED(a)) return a;
    weir_json b = evaluate(&s->operands[1], r);
    if (HAS_FAILED(b)) return b;
    if (s->kind >= SCRIPT_EQUAL) {
        weir_json equal = are_equal(r, a, b, s->kind >= SCRIPT_SAME);
        bool is_negated = s->kind == SCRIPT_UNEQUAL || s->kind == SCRIPT_NOT_SAME;
        return HAS_FAILED(equal) ? equal : json_of_bool(equal.boolean != is_negated);
    }
    int strings = (a.kind == WEIR_JSON_STRING) + (b.kind == WEIR_JSON_STRING);
    if (strings && s->kind == SCRIPT_ADD) return concatenate(r, a, b);
    double x, y = 0;
    if (strings == 2 && s->kind >= SCRIPT_BELOW)
        x = compare_strings(json_str(a), json_str(b));
    else if (!script_number(r, a, &x) || !script_number(r, b, &y))
        return SCRIPT_FAILED;
    switch (s->kind) {
    case SCRIPT_ADD: return json_of_float(x + y);
    case SCRIPT_SUBTRACT: return json_of_float(x - y);
    case SCRIPT_MULTIPLY: return json_of_float(x * y);
    case SCRIPT_DIVIDE: return json_of_float(x / y);
    case SCRIPT_REMAINDER: return json_of_float(fmod(x, y));
    case SCRIPT_BELOW: return json_of_bool(x < y);
    case SCRIPT_AT_MOST: return json_of_bool(x <= y);
    case SCRIPT_ABOVE: return json_of_bool(x > y);
    default: return json_of_bool(x >= y);
    }
}

static weir_json evaluate_operator(const script *s, record *r)
{
    if (s->kind >= SCRIPT_ADD) return evaluate_binary(s, r);
    if (s->kind == SCRIPT_MEMBER) return evaluate_member(s, r);
    if (s->kind == SCRIPT_CALL) return evaluate_call(s, r);
    weir_json first = evaluate(&s->operands[0], r);
    if (HAS_FAILED(first)) return first;
    double number;
    switch (s->kind) {
    case SCRIPT_CHOICE: return evaluate(&s->operands[script_is_true(first) ? 1 : 2], r);
    case SCRIPT_NOT: return json_of_bool(!script_is_true(first));
    case SCRIPT_OR:
    case SCRIPT_AND:
        return script_is_true(first) == (s->kind == SCRIPT_OR) ? first
                                                               : evaluate(&s->operands[1], r);
    default:
        if (!script_number(r, first, &number)) return SCRIPT_FAILED;
        return json_of_float(s->kind == SCRIPT_NEGATE ? -number : number);
    }
}

weir_json script_run(const script *s, record *r)
{
    weir_json v = evaluate(s, r);
    if (v.kind != WEIR_JSON_FLOAT) return v;
    if (fabs(v.real) <= 0x1p53 && (double)(int64_t)v.real == v.real)
        return json_of_integer((int64_t)v.real);
    if (isfinite(v.real)) return v;
    weir_record_fail(r, "the result is %s", isnan(v.real) ? "not a number (NaN)" : "infinite");
    return SCRIPT_FAILED;
}
