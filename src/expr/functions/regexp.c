/* The REGEXP functions. As in Flink, a regex that comes from a row and is not valid gives NULL. */
#include "base/utf8.h"
#include "expr/functions/regex_call.h"
#include "expr/functions/text_result.h"

static weir_status compile_regex(arena *a, str source, const void **out, weir_error *err)
{
    const regex *re = NULL;
    TRY(regex_compile(a, source, REGEX_JAVA, &re, err));
    *out = re;
    return WEIR_OK;
}

const compiler REGEX_COMPILER = {"regex", compile_regex};

static void *new_matcher(arena *a)
{
    return regex_matcher_new(a);
}

regex_matcher *call_matcher(call *c)
{
    return evaluator_resource(c->ev, new_matcher);
}

bool call_found(call *c, regex_outcome outcome)
{
    if (UNLIKELY(outcome == REGEX_GAVE_UP))
        call_fail_row(c, c->row,
                      "%s gave up: the pattern backtracks too much on this text; try possessive "
                      "quantifiers, such as a++",
                      c->expr->function->name);
    return outcome == REGEX_FOUND;
}

static const regex *regex_of(call *c, str source)
{
    return call_compiled_arg(c, 1, &REGEX_COMPILER, source, false);
}

static uint32_t regexp(call *c, const column *args, selection rows, uint32_t *kept)
{
    regex_matcher *m = call_matcher(c);
    uint32_t count = 0;
    FOR_EACH_ROW (row, rows) {
        c->row = kept[count] = row;
        const regex *re = args[1].texts[row].size ? regex_of(c, args[1].texts[row]) : NULL;
        count += re && call_found(c, regex_find(m, re, args[0].texts[row]));
    }
    return count;
}

static bool has_group(const regex *re, int64_t number)
{
    return re && number >= 0 && number <= regex_group_count(re);
}

static value group_value(const regex_matcher *m, int64_t number)
{
    str group;
    return regex_group(m, (int)number, &group) ? text_value(group) : NULL_VALUE;
}

static value regexp_extract(call *c, const value *args)
{
    const regex *re = regex_of(c, args[1].as_text);
    int64_t group = c->expr->arg_count > 2 ? args[2].as_int : 0;
    regex_matcher *m = call_matcher(c);
    if (!has_group(re, group) || !call_found(c, regex_find(m, re, args[0].as_text)))
        return NULL_VALUE;
    return group_value(m, group);
}

static value regexp_extract_all(call *c, const value *args)
{
    const regex *re = regex_of(c, args[1].as_text);
    int64_t group = c->expr->arg_count > 2 ? args[2].as_int : 1;
    if (!has_group(re, group)) return NULL_VALUE;
    regex_matcher *m = call_matcher(c);
    buffer *found = call_scratch(c);
    for (regex_outcome outcome = regex_find(m, re, args[0].as_text); call_found(c, outcome);
         outcome = regex_find_next(m))
        *BUFFER_PUSH(found, value) = group_value(m, group);
    uint32_t count = (uint32_t)BUFFER_COUNT(found, value);
    column *elements = column_new_parts(c->arena, c->expr->type, count);
    for (uint32_t i = 0; i < count; i++) column_set(elements, i, BUFFER_ITEMS(found, value)[i]);
    return (value){.as_nested = {elements, 0, count}};
}

static value regexp_count(call *c, const value *args)
{
    const regex *re = regex_of(c, args[1].as_text);
    if (!re) return NULL_VALUE;
    regex_matcher *m = call_matcher(c);
    int64_t count = 0;
    for (regex_outcome outcome = regex_find(m, re, args[0].as_text); call_found(c, outcome);
         outcome = regex_find_next(m))
        count++;
    return int_value(count);
}

static value regexp_instr(call *c, const value *args)
{
    const regex *re = regex_of(c, args[1].as_text);
    if (!re) return NULL_VALUE;
    regex_matcher *m = call_matcher(c);
    str text = args[0].as_text;
    if (!call_found(c, regex_find(m, re, text))) return int_value(0);
    if (text.size) text.size = (size_t)(regex_match(m).data - text.data);
    return int_value((int64_t)utf8_length(text) + 1);
}

/* Text whose $ names no group is taken as it is, and so is text without one. */
static const regex_replacement *replacement_of(arena *a, const regex *re, str source)
{
    const regex_replacement *replacement;
    weir_error ignored;
    if (source.size && memchr(source.data, '$', source.size) &&
        regex_replacement_compile(a, re, source, &replacement, &ignored) == WEIR_OK)
        return replacement;
    return regex_replacement_literal(a, source);
}

static value regexp_replace(call *c, const value *args)
{
    const regex *re = regex_of(c, args[1].as_text);
    if (!re) return NULL_VALUE;
    const regex_replacement *replacement = ((const compiled_args *)c->expr->prepared)->literals[2];
    if (!replacement) replacement = replacement_of(c->arena, re, args[2].as_text);
    buffer *out = call_scratch(c);
    size_t limit = MAX(MAX_TEXT_BYTES, args[0].as_text.size);
    if (regex_replace_all(call_matcher(c), re, args[0].as_text, replacement, limit, out))
        return text_value_of(c, out);
    if (out->size > limit) return fail_too_long(c);
    call_found(c, REGEX_GAVE_UP);
    return NULL_VALUE;
}

static weir_status resolve_regex(call_site *site, weir_error *err)
{
    return call_site_compile(site, 1, &REGEX_COMPILER, err);
}

static weir_status resolve_extract_all(call_site *site, weir_error *err)
{
    site->type = type_array(site->env->arena, type_simple(TYPE_STRING));
    return resolve_regex(site, err);
}

static weir_status resolve_replace(call_site *site, weir_error *err)
{
    TRY(resolve_regex(site, err));
    const void **literals = call_site_compiled_args(site)->literals;
    value source;
    if (literals[1] && call_site_literal(site, 2, &source))
        literals[2] = replacement_of(site->env->arena, literals[1], source.as_text);
    return WEIR_OK;
}

const function REGEXP_FUNCTIONS[] = {
    {"REGEXP", "ss", TYPE_BOOLEAN, WITH_KERNEL(.keep = regexp), resolve_regex},
    {"REGEXP_COUNT", "ss", TYPE_INT, PER_ROW(regexp_count), resolve_regex},
    {"REGEXP_EXTRACT", "ss|i", TYPE_STRING, PER_ROW(regexp_extract), resolve_regex},
    {"REGEXP_EXTRACT_ALL", "ss|i", PER_ROW(regexp_extract_all), resolve_extract_all},
    {"REGEXP_INSTR", "ss", TYPE_INT, PER_ROW(regexp_instr), resolve_regex},
    {"REGEXP_REPLACE", "sss", TYPE_STRING, PER_ROW(regexp_replace), resolve_replace},
    {"REGEXP_SUBSTR", "ss", TYPE_STRING, PER_ROW(regexp_extract), resolve_regex},
    {0},
};
