/* Functions that read JSON text: IS JSON, JSON_EXISTS, JSON_VALUE, JSON_QUERY and JSON_UNQUOTE. */
#include "expr/functions/json.h"

#include "data/json_rewrite.h"
#include "data/text_parse.h"
#include "expr/functions/json_path.h"
#include "expr/functions/text_result.h"

static void *make_nodes(arena *a)
{
    return buffer_new_in(a);
}

const json_node *json_call_parse(call *c, str text, const char **why)
{
    buffer *nodes = evaluator_resource(c->ev, make_nodes);
    const char *line = json_line_copy(c->arena, text);
    json_fault fault;
    if (json_parse_line(line, nodes, &fault)) return BUFFER_ITEMS(nodes, json_node);
    if (why) *why = json_fault_message(c->arena, line, fault);
    return NULL;
}

void json_call_write(call *c, buffer *out, const json_node *node)
{
    json_rewrite(&(json_rewriter){out, c->arena, JSON_NUMBERS_AS_DECIMALS, true}, node);
}

/* A string without its quotes, and anything else as JSON. */
static value node_as_text(call *c, const json_node *node)
{
    if (*node->start == '"') return text_value(json_node_text(c->arena, node));
    buffer *out = call_scratch(c);
    json_call_write(c, out, node);
    return text_value_of(c, out);
}

static value is_json(call *c, const value *args)
{
    if (args[0].is_null) return bool_value(false);
    arena_mark mark = arena_save(c->arena);
    const char *line = json_line_copy(c->arena, args[0].as_text);
    json_fault ignored;
    bool holds = json_parse_line(line, NULL, &ignored);
    char first = *json_skip_space(line);
    arena_rewind(c->arena, mark);
    switch (json_keyword(args[1])) {
    case 'S': return bool_value(holds && !json_opens(first));
    case 'A': return bool_value(holds && first == '[');
    case 'O': return bool_value(holds && first == '{');
    default: return bool_value(holds);
    }
}

static value unquote(call *c, const value *args)
{
    str text = args[0].as_text;
    if (text.size < 2 || text.data[0] != '"' || text.data[text.size - 1] != '"') return args[0];
    const json_node *node = json_call_parse(c, text, NULL);
    return node ? text_value(json_node_text(c->arena, node)) : args[0];
}

/* ---- Looking up a path ---- */

/* An error, or else the matches. For a path that is not plural, none means that it is empty. */
typedef struct outcome {
    const char *error;
    const json_path *path;
    json_matches matches;
} outcome;

static bool is_empty(const outcome *found)
{
    return !found->path->is_plural && found->matches.count == 0;
}

/* The document and the path are the first two arguments. */
static outcome look_up(call *c, const value *args, bool explains)
{
    outcome found = {.path = c->expr->prepared, .error = "malformed JSON"};
    if (!found.path) found.path = json_path_compile(c->arena, args[1].as_text, &found.error);
    if (!found.path) return found;
    const json_node *root = json_call_parse(c, args[0].as_text, explains ? &found.error : NULL);
    if (!root) return found;

    found.matches = json_path_find(c->arena, found.path, root);
    if (!found.path->is_plural && found.matches.count && json_node_is_null(found.matches.nodes[0]))
        found.matches.count = 0;
    bool is_missing = found.matches.went_astray || is_empty(&found);
    found.error = is_missing && !found.path->is_lax ? "there is no value at the path" : NULL;
    return found;
}

/* A value of the wrong kind is an error in strict mode, and counts as none in lax mode. */
static void reject_match(outcome *found, const char *cause)
{
    if (!found->path->is_lax) found->error = cause;
}

static value fail_at_path(call *c, const value *args, const char *cause)
{
    return call_fail(c, "%s at %s: %s", c->expr->function->name,
                     call_show(c, c->expr->args[1]->type, args[1]),
                     cause ? cause : "the result is empty");
}

static weir_status resolve_path(call_site *site, weir_error *err)
{
    value text;
    const char *why;
    if (!call_site_literal(site, 1, &text)) return WEIR_OK;
    site->prepared = json_path_compile(site->env->arena, text.as_text, &why);
    return site->prepared ? WEIR_OK : refuse(err, NO_PLACE, "%s", why);
}

static value exists(call *c, const value *args)
{
    char on_error = json_keyword(args[2]);
    outcome found = look_up(c, args, on_error == 'E');
    if (!found.error) return bool_value(!is_empty(&found));
    if (on_error == 'E') return fail_at_path(c, args, found.error);
    return on_error == 'U' ? NULL_VALUE : bool_value(on_error == 'T');
}

/* ---- JSON_VALUE ---- */

enum {
    VALUE_TYPE = 2,
    VALUE_ON_EMPTY = 3,
    VALUE_ON_ERROR = 5
}; /* each "on" precedes its default */

static value convert_scalar(call *c, const value *args, const json_node *node)
{
    const type *t = c->expr->type;
    if (type_is_text(t)) return node_as_text(c, node);
    str text = str_trim(json_node_text(c->arena, node));
    value converted;
    if (text_parse_value(t, text, NULL, &converted)) return converted;
    /* NULL ON ERROR is the default, and must not hide a number that does not fit. */
    if (json_keyword(args[VALUE_ON_ERROR]) == 'D') return args[VALUE_ON_ERROR + 1];
    return fail_at_path(c, args, text_parse_failure(c->arena, t, text));
}

static value scalar_at_path(call *c, const value *args)
{
    if (args[0].is_null || args[1].is_null) return NULL_VALUE;
    outcome found = look_up(c, args, json_keyword(args[VALUE_ON_ERROR]) == 'E');
    if (!found.error && !is_empty(&found)) {
        if (!found.path->is_plural && !json_opens(*found.matches.nodes[0]->start))
            return convert_scalar(c, args, found.matches.nodes[0]);
        reject_match(&found, "the value is an object or an array; use JSON_QUERY");
    }
    const value *behavior = &args[found.error ? VALUE_ON_ERROR : VALUE_ON_EMPTY];
    if (json_keyword(*behavior) == 'E') return fail_at_path(c, args, found.error);
    return json_keyword(*behavior) == 'D' ? behavior[1] : NULL_VALUE;
}

static weir_status resolve_value(call_site *site, weir_error *err)
{
    const type *t = site->args[VALUE_TYPE]->type;
    if (t->kind == TYPE_NULL || type_is_text(t)) t = type_simple(TYPE_STRING);
    if (t->kind > TYPE_STRING)
        return refuse(err, NO_PLACE,
                      "JSON_VALUE returns text, a number or a BOOLEAN; CAST its result to %s",
                      type_name(site->env->arena, t));
    site->type = t;
    TRY(call_site_cast(site, VALUE_ON_EMPTY + 1, t, err));
    TRY(call_site_cast(site, VALUE_ON_ERROR + 1, t, err));
    return resolve_path(site, err);
}

/* ---- JSON_QUERY ---- */

enum { QUERY_TYPE = 2, QUERY_WRAPPER, QUERY_ON_EMPTY, QUERY_ON_ERROR };

static void write_list(call *c, buffer *out, json_matches items)
{
    buffer_append_char(out, '[');
    for (size_t i = 0; i < items.count; i++) {
        if (i) buffer_append_char(out, ',');
        json_call_write(c, out, items.nodes[i]);
    }
    buffer_append_char(out, ']');
}

static str write_result(call *c, const outcome *found, bool wraps)
{
    buffer *out = call_scratch(c);
    if (wraps) buffer_append_char(out, '[');
    if (found->path->is_plural)
        write_list(c, out, found->matches);
    else
        json_call_write(c, out, found->matches.nodes[0]);
    if (wraps) buffer_append_char(out, ']');
    return arena_str(c->arena, buffer_str(out));
}

static value strings_of_array(call *c, const json_node *array)
{
    uint32_t count = 0;
    column *parts = column_new_parts(c->arena, c->expr->type, array->extent - 1);
    for (const json_node *child = array + 1; child < json_after(array); child = json_after(child))
        column_set(parts, count++, json_node_is_null(child) ? NULL_VALUE : node_as_text(c, child));
    return (value){.as_nested = {parts, 0, count}};
}

static value container_at_path(call *c, const value *args)
{
    if (args[0].is_null || args[1].is_null) return NULL_VALUE;
    bool returns_text = type_is_text(c->expr->type);
    outcome found = look_up(c, args, json_keyword(args[QUERY_ON_ERROR]) == 'E');
    if (!found.error && !is_empty(&found)) {
        char first = found.path->is_plural ? '[' : *found.matches.nodes[0]->start;
        char wrapper = json_keyword(args[QUERY_WRAPPER]);
        bool wraps = wrapper == 'U' || (wrapper == 'C' && first != '[');
        if (!wraps && !json_opens(first))
            reject_match(&found, "the value is a scalar; use JSON_VALUE");
        else if (returns_text)
            return text_value(write_result(c, &found, wraps));
        else if (wraps || first == '[')
            return strings_of_array(c, json_call_parse(c, write_result(c, &found, wraps), NULL));
        else
            found.error = "the value is an object, not an array";
    }
    switch (json_keyword(args[found.error ? QUERY_ON_ERROR : QUERY_ON_EMPTY])) {
    case 'E': return fail_at_path(c, args, found.error);
    case 'A': return returns_text ? text_value(STR("[]")) : (value){.as_wide = 0};
    case 'O': return text_value(STR("{}"));
    default: return NULL_VALUE;
    }
}

static weir_status resolve_query(call_site *site, weir_error *err)
{
    const type *t = site->args[QUERY_TYPE]->type;
    if (t->kind == TYPE_ARRAY && type_is_text(t->fields[0].type)) {
        site->type = type_array(site->env->arena, type_simple(TYPE_STRING));
        for (int i = QUERY_ON_EMPTY; i <= QUERY_ON_ERROR; i++)
            if (json_keyword(site->args[i]->literal) == 'O')
                return refuse(err, NO_PLACE, "JSON_QUERY cannot return EMPTY OBJECT as an ARRAY");
    } else if (t->kind != TYPE_NULL && !type_is_text(t)) {
        return refuse(err, NO_PLACE, "JSON_QUERY returns STRING or ARRAY<STRING>");
    }
    return resolve_path(site, err);
}

const function JSON_QUERY_FUNCTIONS[] = {
    {"IS JSON", "ss", TYPE_BOOLEAN, SEEING_NULLS(is_json)},
    {"JSON_EXISTS", "sss", TYPE_BOOLEAN, PER_ROW(exists), .resolve = resolve_path},
    {"JSON_VALUE", "ssxsxsx", TYPE_NULL, SEEING_NULLS(scalar_at_path), .resolve = resolve_value},
    {"JSON_QUERY", "ssxsss", TYPE_STRING, SEEING_NULLS(container_at_path),
     .resolve = resolve_query},
    {"JSON_UNQUOTE", "s", TYPE_STRING, PER_ROW(unquote)},
    {0},
};
