/* What cannot be converted fails the record; nothing becomes 0 or false by default. */
#include "clean/conversion.h"

#include "clean/record_json.h"

const char *const CONVERSION_NAMES[] = {"string", "int",    "long",    "short", "byte",
                                        "float",  "double", "boolean", NULL};

conversion conversion_at(int index)
{
    static const conversion MEANINGS[] = {TO_STRING,  TO_INTEGER, TO_INTEGER, TO_INTEGER,
                                          TO_INTEGER, TO_FLOAT,   TO_FLOAT,   TO_BOOLEAN};
    return MEANINGS[index];
}

static weir_json to_string(record *r, weir_json v)
{
    if (!json_is_nested(v)) return json_of_string(json_scalar_text(&r->scratch, v));
    r->text.size = 0;
    json_write_tree(&r->keys, v, &r->text);
    return json_of_string(arena_str(&r->scratch, buffer_str(&r->text)));
}

static weir_json to_boolean(weir_json v)
{
    weir_json number = weir_json_number(v);
    if (number.kind == WEIR_JSON_INTEGER && (number.integer == 0 || number.integer == 1))
        return json_of_bool(number.integer);
    return v.kind == WEIR_JSON_STRING ? json_parse_bool(json_str(v))
           : v.kind == WEIR_JSON_BOOL ? v
                                      : JSON_MISSING;
}

static weir_json to_number(conversion to, weir_json v)
{
    if (v.kind == WEIR_JSON_BOOL) v = json_of_integer(v.boolean);
    if (to == TO_INTEGER) return json_whole_part(v);
    v = json_number(v);
    return v.kind == WEIR_JSON_MISSING ? v : json_of_float(json_double(v));
}

weir_outcome conversion_apply(conversion to, record *r, weir_key field, weir_json *v)
{
    static const char *const WANTED[] = {
        [TO_INTEGER] = "an integer of 64 bits", "a number", "true or false"};
    weir_json made = to == TO_STRING    ? to_string(r, *v)
                     : to == TO_BOOLEAN ? to_boolean(*v)
                                        : to_number(to, *v);
    if (made.kind == WEIR_JSON_MISSING)
        return weir_record_fail(r, "%s is %s, not %s", key_name(&r->keys, field).data,
                                json_describe(&r->scratch, *v), WANTED[to]);
    *v = made;
    return WEIR_RECORD_OK;
}
