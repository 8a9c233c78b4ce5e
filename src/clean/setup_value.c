/* Gives the free values of a config their types, by the core schema of YAML 1.2. */
#include <errno.h>
#include <stdlib.h>

#include "clean/setup.h"
#include "data/json_scan.h"

static bool is_spelt_as(const config_node *node, const char *const *spellings)
{
    return config_index_in(spellings, node->text) >= 0;
}

/* 0x1F or 0o17, or else MISSING. */
static weir_json based_integer(setup *s, const config_node *node)
{
    bool is_hex = str_starts_with(node->text, STR("0x"));
    if (node->text.size < 3 || !(is_hex || str_starts_with(node->text, STR("0o"))))
        return JSON_MISSING;
    const char *digits = node->text.data + 2;
    if (digits[strspn(digits, is_hex ? "0123456789abcdefABCDEF" : "01234567")]) return JSON_MISSING;
    errno = 0;
    int64_t number = strtoll(digits, NULL, is_hex ? 16 : 8);
    if (errno) setup_refuse(s, node->at, "%s does not fit in 64 bits", node->text.data);
    return json_of_integer(number);
}

static weir_json plain_value(setup *s, const config_node *node)
{
    str text = node->text;
    if (config_is_null(node)) return JSON_NULL;
    if (is_spelt_as(node, PARAMS("true", "True", "TRUE", "false", "False", "FALSE")))
        return json_parse_bool(text);
    bool is_decimal = json_number_size(text) == text.size;
    /* Where JSON can spell it as it stands, the number keeps all its digits. */
    const char *line = json_line_copy(s->arena, text);
    if (is_decimal && json_skip_number(line) == line + text.size)
        return (weir_json){WEIR_JSON_DIGITS, (uint32_t)text.size, {.text = text.data}};
    weir_json number = is_decimal ? json_parse_number(text) : based_integer(s, node);
    if (number.kind != WEIR_JSON_MISSING) return number;
    if (is_decimal || is_spelt_as(node, PARAMS(".inf", ".Inf", ".INF", "+.inf", "+.Inf", "+.INF",
                                               "-.inf", "-.Inf", "-.INF", ".nan", ".NaN", ".NAN")))
        setup_refuse(s, node->at, "JSON has no number %s; put it in quotes", text.data);
    return json_of_string(text);
}

weir_json setup_value(setup *s, const config_node *node)
{
    if (node->kind == CONFIG_SCALAR)
        return node->is_plain ? plain_value(s, node) : json_of_string(node->text);
    if (node->kind == CONFIG_LIST) {
        weir_json *items = ARENA_ARRAY(s->arena, weir_json, node->count);
        for (int i = 0; i < node->count; i++) items[i] = setup_value(s, &node->items[i]);
        return json_of_array(items, (size_t)node->count);
    }
    weir_member *members = ARENA_ARRAY(s->arena, weir_member, node->count);
    for (int i = 0; i < node->count; i++) {
        members[i].key = key_of(s->keys, node->items[i].key->text);
        members[i].value = setup_value(s, &node->items[i]);
    }
    return json_of_object(members, (size_t)node->count);
}
