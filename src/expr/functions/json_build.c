/* Functions that write JSON text: JSON_OBJECT, JSON_ARRAY, JSON_STRING, JSON_QUOTE and JSON. */
#include "expr/functions/json.h"

#include "base/utf8.h"
#include "data/json_rewrite.h"
#include "data/json_write.h"
#include "data/text_write.h"
#include "expr/functions/encoding.h"
#include "expr/functions/text_result.h"

static const json_style STYLE = {
    .iso_timestamps = true, .plain_decimals = true, .widens_floats = true};

/* ---- Arguments ---- */

typedef struct layout {
    bool *is_json; /* by argument: text that goes in as JSON, not as a string */
    int *keys;     /* of an object: their arguments in order, or NULL unless they are literals */
} layout;

static weir_status resolve_nesting(call_site *site, weir_error *err);
static weir_status resolve_object(call_site *site, weir_error *err);

/* Only a direct call counts, so that text from the input always stays a string. */
static bool gives_json(const expr *e)
{
    return e->kind == EXPR_CALL &&
           (e->function->resolve == resolve_nesting || e->function->resolve == resolve_object);
}

static layout *layout_new(call_site *site)
{
    layout *made = ARENA_NEW(site->env->arena, layout, 1);
    made->is_json = ARENA_ARRAY(site->env->arena, bool, site->arg_count);
    for (int i = 0; i < site->arg_count; i++) made->is_json[i] = gives_json(site->args[i]);
    site->prepared = made;
    return made;
}

/* Folded into a literal, a call could no longer be told from a string by the call around it. */
static weir_status resolve_nesting(call_site *site, weir_error *err)
{
    (void)err;
    layout_new(site);
    site->stays_a_call = true;
    return WEIR_OK;
}

static weir_status resolve_string(call_site *site, weir_error *err)
{
    (void)err;
    layout_new(site);
    return WEIR_OK;
}

static void write_argument(call *c, buffer *out, const value *args, int index)
{
    const layout *how = c->expr->prepared;
    const type *t = c->expr->args[index]->type;
    if (how->is_json[index] && !args[index].is_null) {
        buffer_append_str(out, args[index].as_text);
        return;
    }
    size_t start = out->size;
    json_write_value(out, t, args[index], &STYLE);
    /* The functions sort keys and spell exponents in their own way. */
    if (t->storage != STORAGE_NESTED && (!type_is_numeric(t) || type_is_integer(t))) return;
    const json_node *node = json_call_parse(c, str_slice(buffer_str(out), start, out->size), NULL);
    if (!node) return;
    out->size = start;
    json_call_write(c, out, node);
}

static bool is_absent(const value *args, int index)
{
    return args[index].is_null && json_keyword(args[0]) == 'A';
}

/* ---- Objects ---- */

/* The keys are the odd arguments. Equal ones stay in their order. */
static int *sort_keys(arena *a, const value *args, int key_count)
{
    int *order = ARENA_ARRAY(a, int, key_count);
    for (int i = 0; i < key_count; i++) {
        int at = i, key = 1 + 2 * i;
        for (; at > 0 && json_key_compare(args[order[at - 1]].as_text, args[key].as_text) > 0; at--)
            order[at] = order[at - 1];
        order[at] = key;
    }
    return order;
}

static weir_status resolve_object(call_site *site, weir_error *err)
{
    if (site->arg_count % 2 == 0) return call_site_refuse(site, "keys and their values", err);
    value *keys = ARENA_NEW(site->env->arena, value, site->arg_count);
    bool all_literal = true;
    for (int i = 1; i < site->arg_count; i += 2) {
        if (!type_is_text(site->args[i]->type))
            return refuse(err, NO_PLACE, "a key of JSON_OBJECT must be text, not %s",
                          type_name(site->env->arena, site->args[i]->type));
        all_literal &= call_site_literal(site, i, &keys[i]);
    }
    layout *how = layout_new(site);
    if (all_literal) how->keys = sort_keys(site->env->arena, keys, site->arg_count / 2);
    site->stays_a_call = true;
    return WEIR_OK;
}

static value build_object(call *c, const value *args)
{
    const layout *how = c->expr->prepared;
    int key_count = c->expr->arg_count / 2;
    const int *keys = how->keys ? how->keys : sort_keys(c->arena, args, key_count);
    buffer *out = call_scratch(c);
    buffer_append_char(out, '{');
    const value *last_key = NULL;
    size_t last_start = 0;
    for (int i = 0; i < key_count; i++) {
        const value *key = &args[keys[i]];
        if (key->is_null) return call_fail(c, "a key of JSON_OBJECT is NULL");
        if (is_absent(args, keys[i] + 1)) continue;
        if (last_key && str_equal(last_key->as_text, key->as_text)) out->size = last_start;
        last_key = key;
        last_start = out->size;
        text_write_json_string(out, key->as_text);
        buffer_append_char(out, ':');
        write_argument(c, out, args, keys[i] + 1);
        buffer_append_char(out, ',');
    }
    json_write_close(out, '}');
    return text_value_of(c, out);
}

/* ---- The others ---- */

static value build_array(call *c, const value *args)
{
    buffer *out = call_scratch(c);
    buffer_append_char(out, '[');
    for (int i = 1; i < c->expr->arg_count; i++) {
        if (is_absent(args, i)) continue;
        write_argument(c, out, args, i);
        buffer_append_char(out, ',');
    }
    json_write_close(out, ']');
    return text_value_of(c, out);
}

static value build_string(call *c, const value *args)
{
    buffer *out = call_scratch(c);
    write_argument(c, out, args, 0);
    return text_value_of(c, out);
}

static value reparse(call *c, const value *args)
{
    if (str_trim(args[0].as_text).size == 0) return NULL_VALUE;
    const char *why;
    const json_node *node = json_call_parse(c, args[0].as_text, &why);
    if (!node) return call_fail(c, "JSON: %s", why);
    buffer *out = call_scratch(c);
    json_call_write(c, out, node);
    return text_value_of(c, out);
}

static char *write_unit(char *out, int32_t unit)
{
    *out++ = '\\';
    *out++ = 'u';
    for (int shift = 12; shift >= 0; shift -= 4) *out++ = HEX_LOWER[unit >> shift & 15];
    return out;
}

/* Unlike the others, JSON_QUOTE also escapes slashes and all that is not ASCII. */
static value quote(call *c, const value *args)
{
    buffer *quoted = call_scratch(c);
    text_write_json_string(quoted, args[0].as_text);
    char *start = arena_bytes(c->arena, 3 * quoted->size), *out = start;
    for (size_t at = 0; at < quoted->size;) {
        if (quoted->data[at] == '/') *out++ = '\\';
        if ((unsigned char)quoted->data[at] < 0x80) {
            *out++ = quoted->data[at++];
            continue;
        }
        int32_t point = utf8_read(buffer_str(quoted), &at);
        if (point > 0xffff) out = write_unit(out, 0xd7c0 + (point >> 10));
        out = write_unit(out, point > 0xffff ? 0xdc00 + (point & 0x3ff) : point);
    }
    return text_value_up_to(c, start, out);
}

const function JSON_BUILD_FUNCTIONS[] = {
    {"JSON_OBJECT", "s|x*", TYPE_STRING, SEEING_NULLS(build_object), .resolve = resolve_object},
    {"JSON_ARRAY", "s|x*", TYPE_STRING, SEEING_NULLS(build_array), .resolve = resolve_nesting},
    {"JSON", "s", TYPE_STRING, PER_ROW(reparse), .resolve = resolve_nesting},
    {"JSON_STRING", "x", TYPE_STRING, PER_ROW(build_string), .resolve = resolve_string},
    {"JSON_QUOTE", "s", TYPE_STRING, PER_ROW(quote)},
    {0},
};
