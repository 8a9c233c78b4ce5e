/* Reads groups, references, anchors and repetitions. A reference is parsed anew at each use, under
 * the flags that hold there. */
#include <ctype.h>

#include "base/utf8.h"
#include "clean/grok/syntax.h"

#define MAX_NODES 200000
#define MAX_REPETITIONS 8 /* of one item, as in x{2}{3} */
#define WORD "[[:word:]]"
#define PCRE_WORD "[\\p{Alphabetic}\\p{M}\\p{Nd}\\p{Pc}]"

/* What is written in terms of the rest, with a quicker spelling for PCRE2 where it has one. */
static const struct shorthand {
    const char *symbol, *meaning, *pcre;
} SHORTHANDS[] = {
    {"^", "\\A|(?<=\\n)(?=.)", "^"},
    {"$", "(?![^\\n])", "$"},
    {"\\A", "(?<!.)", "\\A"},
    {"\\G", "\\A", NULL},
    {"\\z", "(?!.)", "\\z"},
    {"\\Z", "\\z|(?=\\n\\z)", "\\Z"},
    {"\\b", "(?<=" WORD ")(?!" WORD ")|(?<!" WORD ")(?=" WORD ")",
     "(?(?<=" PCRE_WORD ")(?!" PCRE_WORD ")|(?=" PCRE_WORD "))"},
    {"\\B", "(?<=" WORD ")(?=" WORD ")|(?<!" WORD ")(?!" WORD ")", NULL},
    {"\\R", "(?>\\r\\n|[\\n-\\r\\u0085\\u2028\\u2029])", NULL},
    {"\\X", NULL, "\\X"},
    {"\\K", "", NULL}, /* it moves only the start of the whole match, which is not kept */
};

static grok_node *node_new(parser *p, grok_kind kind, grok_node *child)
{
    grok_node *node = ARENA_NEW(p->whole->arena, grok_node, 1);
    node->kind = kind;
    if (child) ARENA_PUSH(p->whole->arena, node->children, node->count, child);
    p->whole->node_count++;
    return node;
}

static weir_status parse_choice(parser *p, grok_node **out);

static weir_status parse_definition(const parser *outer, const grok_definition *definition,
                                    unsigned flags, grok_node **out)
{
    parser p = {outer->whole, outer, definition, definition->source, .flags = flags};
    TRY(parse_choice(&p, out));
    return p.rest.size ? syntax_refuse(&p, "a ) closes no group") : WEIR_OK;
}

/* ---- Captures ---- */

static bool is_field_name(str name)
{
    for (size_t at = 0; at < name.size;) {
        int32_t c = utf8_read(name, &at);
        if (!utf8_is_letter(c) && !utf8_is_digit(c) && !char_is_one_of(c, "_.-@[]")) return false;
    }
    return name.size;
}

/* Gives the group its number from "field" or "field:type". */
static weir_status add_capture(parser *p, str text, grok_node *group)
{
    size_t size = 0;
    while (size < text.size && text.data[size] != ':' && text.data[size] != ';') size++;
    grok_capture made = {str_slice(text, 0, size), .is_typed = size < text.size};
    if (!is_field_name(made.name))
        return syntax_refuse(p, "'%.*s' is no field name, which has letters, digits and _ . - @",
                             STR_ARG(made.name));
    if (made.is_typed) {
        str type = str_slice(text, size + 1, text.size);
        int index = config_index_in(CONVERSION_NAMES, type);
        if (index < 0)
            return syntax_refuse(p, "'%.*s' is no type; there are int, float, boolean and string",
                                 STR_ARG(type));
        made.to = conversion_at(index);
    }
    if (str_equal(made.name, STR("UNWANTED"))) return WEIR_OK;
    grok_tree *tree = p->whole->tree;
    ARENA_PUSH(p->whole->arena, tree->captures, tree->capture_count, made);
    group->number = tree->capture_count;
    return WEIR_OK;
}

/* Not %{2}, which repeats a percent sign. */
static bool sees_reference(const parser *p)
{
    parser after = *p;
    if (!syntax_take(&after, "%{")) return false;
    syntax_take_number(&after, 10, 0, 9);
    return grok_name_size(after.rest);
}

static weir_status parse_reference(parser *p, grok_node **out)
{
    syntax_advance(p, strlen("%{"));
    str name = syntax_advance(p, grok_name_size(p->rest)), field;
    grok_node *group = *out = node_new(p, GROK_GROUP, NULL), *body;
    group->is_reference = true;
    if (syntax_take(p, ":")) {
        TRY(syntax_take_until(p, '}', &field));
        TRY(add_capture(p, field, group));
    } else if (!syntax_take(p, "}")) {
        return syntax_refuse(p, "%%{%.*s needs a } or a :field after it", STR_ARG(name));
    }
    weir_error unknown;
    const grok_definition *definition =
        grok_library_find(p->whole->library, p->whole->arena, name, &unknown);
    if (!definition) return syntax_refuse(p, "%s", unknown.message);
    for (const parser *user = p; user; user = user->outer)
        if (user->definition == definition)
            return syntax_refuse(p, "%.*s comes to refer to itself", STR_ARG(name));
    TRY(parse_definition(p, definition, p->flags, &body));
    ARENA_PUSH(p->whole->arena, group->children, group->count, body);
    return WEIR_OK;
}

/* Reads what follows "\k<". Of the groups with that name, the latest is tried first. */
static weir_status parse_back_reference(parser *p, grok_node **out)
{
    str name;
    TRY(syntax_take_until(p, '>', &name));
    const grok_tree *tree = p->whole->tree;
    *out = node_new(p, GROK_CHOICE, NULL);
    for (int number = tree->capture_count; number > 0; number--) {
        if (!str_equal(tree->captures[number - 1].name, name)) continue;
        grok_node *reference = node_new(p, GROK_OPAQUE, NULL);
        reference->pcre = arena_printf(p->whole->arena, "(?%s:\\g{%d})",
                                       p->flags & FLAG_ANY_CASE ? "i" : "", number);
        ARENA_PUSH(p->whole->arena, (*out)->children, (*out)->count, reference);
    }
    return (*out)->count ? WEIR_OK
                         : syntax_refuse(p, "no earlier group is named %.*s", STR_ARG(name));
}

/* ---- Groups ---- */

static void take_flags(parser *p)
{
    static const char LETTERS[] = "imsx-";
    static const unsigned MEANINGS[] = {FLAG_ANY_CASE, FLAG_DOT_ALL, FLAG_DOT_ALL, FLAG_EXTENDED,
                                        0};
    for (bool is_on = true; syntax_peek(p) > 0 && strchr(LETTERS, syntax_peek(p));) {
        unsigned flag = MEANINGS[strchr(LETTERS, *syntax_advance(p, 1).data) - LETTERS];
        is_on &= flag != 0;
        p->flags = is_on ? p->flags | flag : p->flags & ~flag;
    }
}

/* Reads what follows "(?". Bare flags, as in (?i), open a group that ends with the one around it.
 */
static weir_status parse_opening(parser *p, grok_node *group, bool *is_closed)
{
    str name;
    if (syntax_take(p, ">")) {
        group->kind = GROK_ATOMIC;
    } else if (syntax_sees(p, "=") || syntax_sees(p, "!") || syntax_sees(p, "<=") ||
               syntax_sees(p, "<!")) {
        group->kind = syntax_take(p, "<") ? GROK_BEHIND : GROK_AHEAD;
        group->is_negated = *syntax_advance(p, 1).data == '!';
    } else if (syntax_take(p, "<") || syntax_take(p, "P<") || syntax_take(p, "'")) {
        TRY(syntax_take_until(p, p->rest.data[-1] == '<' ? '>' : '\'', &name));
        return add_capture(p, name, group);
    } else {
        take_flags(p);
        *is_closed = !syntax_take(p, ")");
        if (*is_closed && !syntax_take(p, ":"))
            return syntax_refuse(p, "a (? starts no kind of group that grok has");
    }
    return WEIR_OK;
}

/* Reads what follows a '('. */
static weir_status parse_group(parser *p, grok_node **out)
{
    unsigned outer_flags = p->flags;
    grok_node *group = *out = node_new(p, GROK_GROUP, NULL), *body;
    bool is_closed = true;
    if (syntax_take(p, "?")) TRY(parse_opening(p, group, &is_closed));
    TRY(parse_choice(p, &body));
    ARENA_PUSH(p->whole->arena, group->children, group->count, body);
    p->flags = outer_flags;
    return !is_closed || syntax_take(p, ")") ? WEIR_OK : syntax_refuse(p, "a ( is not closed");
}

/* ---- Sequences ---- */

static weir_status parse_shorthand(parser *p, const struct shorthand *s, grok_node **out)
{
    grok_node *meaning = node_new(p, GROK_OPAQUE, NULL);
    if (s->meaning)
        TRY(parse_definition(p, &(grok_definition){STR(""), .source = str_of(s->meaning)},
                             FLAG_DOT_ALL, &meaning));
    *out = node_new(p, GROK_GROUP, meaning);
    (*out)->pcre = s->pcre;
    return WEIR_OK;
}

static weir_status parse_atom(parser *p, grok_node **out)
{
    if (!p->is_quoting) {
        if (sees_reference(p)) return parse_reference(p, out);
        if (syntax_take(p, "(")) return parse_group(p, out);
        if (syntax_take(p, "\\k<")) return parse_back_reference(p, out);
        for (const struct shorthand *s = SHORTHANDS; s < SHORTHANDS + COUNT_OF(SHORTHANDS); s++)
            if (syntax_take(p, s->symbol)) return parse_shorthand(p, s, out);
        if (char_is_one_of(syntax_peek(p), "*+?"))
            return syntax_refuse(p, "a %c has nothing to repeat", syntax_peek(p));
        if (syntax_sees(p, "\\g<"))
            return syntax_refuse(p, "\\g is not supported; define a pattern and use %%{NAME}");
        if (p->rest.size > 1 && p->rest.data[0] == '\\' &&
            char_is_one_of(p->rest.data[1], "123456789") &&
            !(p->rest.size > 2 && isdigit((unsigned char)p->rest.data[2])))
            return syntax_refuse(p, "only named groups capture, so refer back with \\k<name>");
    }
    *out = node_new(p, GROK_SET, NULL);
    return syntax_take_set(p, &(*out)->set);
}

static void pass_ignored(parser *p)
{
    for (;;) {
        syntax_pass_quoting(p);
        bool is_extended = p->flags & FLAG_EXTENDED;
        if (p->is_quoting) return;
        if (is_extended && isspace(syntax_peek(p))) {
            syntax_advance(p, 1);
        } else if ((is_extended && syntax_sees(p, "#")) || syntax_sees(p, "(?#")) {
            char end = syntax_sees(p, "#") ? '\n' : ')';
            while (p->rest.size && *syntax_advance(p, 1).data != end) continue;
        } else {
            return;
        }
    }
}

/* A '{' that starts no count is a plain character. After a count, '+' repeats again, and so does
 * '?' unless the count is a range. */
static bool take_repetition(parser *p, grok_node *out)
{
    parser after = *p;
    int symbol = syntax_peek(p);
    if (p->is_quoting || !char_is_one_of(symbol, "*+?{")) return false;
    syntax_advance(&after, 1);
    *out = (grok_node){.least = symbol == '+', .most = symbol == '?' ? 1 : GROK_UNBOUNDED};
    bool is_range = true;
    if (symbol == '{') {
        int least = syntax_take_number(&after, 10, 1, 9);
        is_range = syntax_take(&after, ",");
        int most = is_range ? syntax_take_number(&after, 10, 1, 9) : least;
        if ((least < 0 && most < 0) || !syntax_take(&after, "}")) return false;
        *out = (grok_node){.least = MAX(least, 0), .most = most < 0 ? GROK_UNBOUNDED : most};
    }
    if (is_range && syntax_take(&after, "?"))
        out->greed = LAZY;
    else if (symbol != '{' && syntax_take(&after, "+"))
        out->greed = POSSESSIVE;
    *p = after;
    return true;
}

static bool is_plain_loop(const grok_node *node)
{
    return node->kind == GROK_REPEAT && node->greed == GREEDY && node->least <= 1 &&
           node->most == GROK_UNBOUNDED;
}

/* As in Onigmo, (x+)+ is x+. Logstash's own patterns have it, and would backtrack without end. */
static grok_node *repeated(parser *p, grok_node *body, grok_node counts)
{
    grok_node *inner = body, *made = node_new(p, GROK_REPEAT, body);
    made->least = counts.least;
    made->most = counts.most;
    made->greed = counts.greed;
    while (inner->kind == GROK_GROUP && !inner->number && !inner->pcre) inner = inner->children[0];
    if (!is_plain_loop(made) || !is_plain_loop(inner)) return made;
    inner->least *= made->least;
    return body;
}

static weir_status parse_item(parser *p, grok_node **out)
{
    const char *start = p->rest.data;
    TRY(parse_atom(p, out));
    grok_node counts;
    for (int depth = 0;; depth++) {
        (*out)->source = (str){start, (size_t)(p->rest.data - start)};
        pass_ignored(p);
        if (!take_repetition(p, &counts)) return WEIR_OK;
        if (counts.least > counts.most)
            return syntax_refuse(p, "the counts of a repetition run backwards");
        if (depth == MAX_REPETITIONS)
            return syntax_refuse(p, "over %d repetitions follow one another", MAX_REPETITIONS);
        *out = repeated(p, *out, counts);
    }
}

static weir_status parse_sequence(parser *p, grok_node **out)
{
    grok_node *sequence = node_new(p, GROK_SEQUENCE, NULL), *item = NULL;
    for (pass_ignored(p);
         p->rest.size && (p->is_quoting || !char_is_one_of(syntax_peek(p), "|)"));) {
        if (p->whole->node_count > MAX_NODES) return syntax_refuse(p, "the pattern is too large");
        TRY(parse_item(p, &item));
        ARENA_PUSH(p->whole->arena, sequence->children, sequence->count, item);
    }
    *out = sequence->count == 1 ? sequence->children[0] : sequence;
    return WEIR_OK;
}

static weir_status parse_choice(parser *p, grok_node **out)
{
    if (++p->whole->depth > GROK_MAX_DEPTH)
        return syntax_refuse(p, "it nests over %d deep", GROK_MAX_DEPTH);
    TRY(parse_sequence(p, out));
    if (syntax_sees(p, "|")) *out = node_new(p, GROK_CHOICE, *out);
    for (grok_node *next; syntax_take(p, "|");) {
        TRY(parse_sequence(p, &next));
        ARENA_PUSH(p->whole->arena, (*out)->children, (*out)->count, next);
    }
    p->whole->depth--;
    return WEIR_OK;
}

weir_status grok_parse(arena *a, const grok_library *library, str source, place at, grok_tree *out,
                       weir_error *err)
{
    *out = (grok_tree){0};
    expansion whole = {a, library, out, .err = err};
    grok_definition entry = {STR(""), source, at};
    return parse_definition(&(parser){&whole, .definition = &entry}, &entry, FLAG_DOT_ALL,
                            &out->root);
}
