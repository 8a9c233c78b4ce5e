/* Writes parsed JSON in its compact form. */
#include "data/json_rewrite.h"

#include <stdlib.h>

#include "data/json_write.h"
#include "data/text_parse.h"
#include "data/text_write.h"

/* A double holds any number of this many digits. */
#define DOUBLE_DIGITS 15

static char *respell_as_double(char *out, str text, size_t digit_count, bool is_zero)
{
    double number;
    if (digit_count > DOUBLE_DIGITS || !text_parse_double(text, &number) ||
        !(is_zero || __builtin_isnormal(number)))
        return NULL;
    return text_write_double(out, number);
}

static char *respell_as_decimal(char *out, str mantissa, str exponent_text)
{
    const char *point = memchr(mantissa.data, '.', mantissa.size);
    size_t scale = point ? (size_t)(mantissa.data + mantissa.size - point - 1) : 0;
    int64_t exponent = 0;
    int128 unscaled;
    if (scale > DECIMAL_MAX_PRECISION ||
        (exponent_text.size && !text_parse_int(exponent_text, &exponent)) || exponent > INT16_MAX ||
        exponent < INT16_MIN ||
        !text_parse_decimal(mantissa, DECIMAL_MAX_PRECISION, (int)scale, &unscaled))
        return NULL;
    return text_write_big_decimal(out, unscaled, (int)scale - (int)exponent);
}

/* Returns NULL for a number that stays as it is. */
static char *respell_number(char *out, str text, json_numbers numbers)
{
    if (str_equal(text, STR("-0"))) return text_write_int(out, 0);
    size_t mark = 0, digit_count = 0, significant = 0;
    bool has_point = false;
    for (; mark < text.size && (text.data[mark] | 0x20) != 'e'; mark++) {
        char c = text.data[mark];
        has_point |= c == '.';
        digit_count += is_digit(c) && (digit_count || c != '0');
        if (is_digit(c) && c != '0') significant = digit_count;
    }
    if (!has_point && mark == text.size) return NULL;
    if (numbers == JSON_NUMBERS_AS_DOUBLES)
        return respell_as_double(out, text, significant, significant == 0);
    return respell_as_decimal(out, str_slice(text, 0, mark),
                              str_slice(text, MIN(mark + 1, text.size), text.size));
}

static void rewrite_scalar(const json_rewriter *w, const json_node *node)
{
    str text = {node->start, node->size};
    char *end = NULL;
    if (w->numbers != JSON_NUMBERS_AS_WRITTEN && (text.data[0] == '-' || is_digit(text.data[0])))
        end = respell_number(buffer_reserve(w->out, TEXT_MAX_SCALAR_BYTES), text, w->numbers);
    if (end)
        buffer_commit(w->out, end);
    else if (node->has_escapes)
        text_write_json_string(w->out, json_node_text(w->scratch, node));
    else
        buffer_append_str(w->out, text);
}

static void rewrite_member(const json_rewriter *w, const json_node *node)
{
    if (node->key_has_escapes)
        text_write_json_string(w->out, json_node_key(w->scratch, node));
    else
        buffer_append(w->out, node->key_start, node->key_size);
    if (node->key_start) buffer_append_char(w->out, ':');
    json_rewrite(w, node);
    buffer_append_char(w->out, ',');
}

int json_key_compare(str a, str b)
{
    size_t at = 0;
    while (at < a.size && at < b.size && a.data[at] == b.data[at]) at++;
    if (at == a.size || at == b.size) return (a.size > b.size) - (a.size < b.size);
    int x = (uint8_t)a.data[at], y = (uint8_t)b.data[at];
    /* In UTF-16, characters past U+FFFF come before those from U+E000. */
    return MIN(x, y) >= 0xee && (x >= 0xf0) != (y >= 0xf0) ? y - x : x - y;
}

typedef struct member {
    str key;
    const json_node *node;
} member;

static int compare_members(const void *first, const void *second)
{
    const member *a = first, *b = second;
    int order = json_key_compare(a->key, b->key);
    return order ? order : (a->node > b->node) - (a->node < b->node);
}

static void rewrite_sorted_members(const json_rewriter *w, const json_node *object)
{
    member *members = NULL;
    size_t count = 0;
    for (const json_node *child = object + 1; child < json_after(object); child = json_after(child))
        ARENA_PUSH(w->scratch, members, count, (member){json_node_key(w->scratch, child), child});
    if (count > 1) qsort(members, count, sizeof *members, compare_members);
    for (size_t i = 0; i < count; i++)
        if (i + 1 == count || !str_equal(members[i].key, members[i + 1].key))
            rewrite_member(w, members[i].node);
}

void json_rewrite(const json_rewriter *w, const json_node *node)
{
    char first = *node->start;
    if (!json_opens(first)) {
        rewrite_scalar(w, node);
        return;
    }
    buffer_append_char(w->out, first);
    if (first == '{' && w->sorts_keys)
        rewrite_sorted_members(w, node);
    else
        for (const json_node *child = node + 1; child < json_after(node); child = json_after(child))
            rewrite_member(w, child);
    json_write_close(w->out, first == '{' ? '}' : ']');
}
