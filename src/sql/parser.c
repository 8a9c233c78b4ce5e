/* What every part of the parser uses: matching tokens, reporting errors, and names. */
#include "sql/parser.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>

#include "base/suggest.h"
#include "base/utf8.h"
#include "data/text_parse.h"

/* Flink reserves hundreds of words. Only these two lists keep a word from being a name here. */
static const char *const RESERVED[] = {
    "AND", "AS", "ELSE",     "EXCEPT", "FROM", "GROUP BY", "HAVING", "INTERSECT", "JOIN",
    "ON",  "OR", "ORDER BY", "SELECT", "THEN", "UNION",    "WHEN",   "WHERE",     NULL,
};
static const char *const NEVER_BARE_ALIASES[] = {
    "CREATE",
    "CROSS",
    "DROP",
    "EXPLAIN",
    "FETCH",
    "FOR",
    "FULL",
    "GROUP",
    "INNER",
    "INSERT",
    "LEFT",
    "LIMIT",
    "MATCH_RECOGNIZE",
    "MINUS",
    "NATURAL",
    "OFFSET",
    "ORDER",
    "OUTER",
    "PARTITION",
    "PIVOT",
    "QUALIFY",
    "RIGHT",
    "SET",
    "TABLESAMPLE",
    "UNPIVOT",
    "USING",
    "WINDOW",
    "WITH",
    NULL,
};

/* ---- Matching ---- */

/* The token after the phrase, or NULL if it is not there. */
static const token *match(const token *t, const char *phrase)
{
    for (;; t++) {
        if (t->kind != TOKEN_WORD && t->kind != TOKEN_SYMBOL) return NULL;
        if (strncasecmp(t->text.data, phrase, t->text.size) != 0) return NULL;
        phrase += t->text.size;
        if (!*phrase) return t + 1;
        if (*phrase++ != ' ') return NULL;
    }
}

bool token_begins(const token *t, const char *phrase)
{
    return match(t, phrase) != NULL;
}

static bool token_begins_any(const token *t, const char *const *phrases)
{
    for (; *phrases; phrases++)
        if (match(t, *phrases)) return true;
    return false;
}

bool token_is_name(const token *t)
{
    return t->kind == TOKEN_WORD || t->kind == TOKEN_QUOTED_NAME;
}

bool token_is_string(const token *t)
{
    return t->kind >= TOKEN_STRING && t->kind <= TOKEN_ESCAPED_STRING;
}

bool token_is_reserved(const token *t)
{
    return token_begins_any(t, RESERVED);
}

const token *parser_take(parser *p)
{
    return p->next->kind == TOKEN_END ? p->next : p->next++;
}

bool parser_sees(parser *p, const char *phrase)
{
    if (p->tried_at != p->next) p->tried_count = 0;
    p->tried_at = p->next;
    if (p->tried_count < COUNT_OF(p->tried)) p->tried[p->tried_count++] = phrase;
    return token_begins(p->next, phrase);
}

bool parser_accept(parser *p, const char *phrase)
{
    if (!parser_sees(p, phrase)) return false;
    p->next = match(p->next, phrase);
    return true;
}

void parser_expect(parser *p, const char *phrase)
{
    if (parser_accept(p, phrase)) return;
    parser_fail_expecting(p, isalpha(*phrase) ? phrase : arena_printf(p->arena, "'%s'", phrase));
}

int parser_accept_any(parser *p, const char *const *phrases)
{
    for (int i = 0; phrases[i]; i++)
        if (parser_accept(p, phrases[i])) return i;
    return -1;
}

void parser_skip_to_close(parser *p)
{
    for (int open = 1; open; p->next++) {
        if (p->next->kind == TOKEN_END) parser_fail_expecting(p, "')'");
        open += token_begins(p->next, "(") - token_begins(p->next, ")");
    }
}

/* ---- Errors ---- */

void parser_report(parser *p, const weir_error *err)
{
    diagnostics_add(p->found, err);
    if (p->found->count >= SQL_MAX_PROBLEMS) longjmp(p->on_error, 1);
}

PRINTF_LIKE(3, 0) static void report(parser *p, place at, const char *format, va_list args)
{
    weir_error err = {.code = WEIR_INVALID, .line = at.line, .column = at.column};
    vsnprintf(err.message, sizeof err.message, format, args);
    diagnostics_add(p->found, &err);
}

void parser_refuse(parser *p, place at, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    report(p, at, format, args);
    va_end(args);
    if (p->found->count >= SQL_MAX_PROBLEMS) longjmp(p->on_error, 1);
}

void parser_fail(parser *p, place at, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    report(p, at, format, args);
    va_end(args);
    longjmp(p->on_error, 1);
}

/* The phrase whose first word is nearest to the token, or NULL. */
static const char *nearest_phrase(parser *p, const token *t, const char *const *phrases,
                                  size_t count)
{
    if (t->kind != TOKEN_WORD || t->text.size < 3) return NULL;
    suggestion nearest = {.wanted = arena_cstring(p->arena, t->text)};
    const char *best = NULL;
    for (size_t i = 0; i < count; i++) {
        const char *word = arena_cstring(p->arena, (str){phrases[i], strcspn(phrases[i], " ")});
        suggestion_offer(&nearest, word);
        if (nearest.best == word) best = phrases[i];
    }
    return best;
}

/* In `SELECT a FORM t`, FORM passes for an alias and the trouble shows one token late. */
static void blame_bare_alias(parser *p)
{
    static const char *const CLAUSES[] = {"FROM",  "WHERE", "GROUP", "HAVING", "ORDER",
                                          "LIMIT", "UNION", "CROSS", "LEFT",   "JOIN"};
    const token *alias = p->bare_alias;
    if (!alias || alias + 1 != p->next) return;
    const char *meant = nearest_phrase(p, alias, CLAUSES, COUNT_OF(CLAUSES));
    if (meant)
        parser_fail(p, alias->at, "unexpected '%.*s'; did you mean '%s'?", STR_ARG(alias->text),
                    meant);
}

void parser_fail_expecting(parser *p, const char *what)
{
    const token *t = p->next;
    if (t->kind == TOKEN_INVALID) parser_fail(p, t->at, "%s", t->problem);
    if (t->kind == TOKEN_END) parser_fail(p, t->at, "expected %s, but the statement ends", what);
    blame_bare_alias(p);
    if (token_begins(t, "::")) parser_fail(p, t->at, "'::' is not supported; use CAST(x AS type)");
    if (token_begins(t, "==")) parser_fail(p, t->at, "unexpected '=='; did you mean '='?");

    size_t shown = MIN(t->text.size, 40);
    while (shown < t->text.size && utf8_is_continuation(t->text.data[shown])) shown++;
    const char *quote = token_is_string(t) || t->kind == TOKEN_QUOTED_NAME ? "" : "'";
    const char *meant = p->tried_at == t ? nearest_phrase(p, t, p->tried, p->tried_count) : NULL;
    parser_fail(p, t->at, "expected %s, not %s%.*s%s%s", what, quote, (int)shown, t->text.data,
                quote, meant ? arena_printf(p->arena, "; did you mean '%s'?", meant) : "");
}

void parser_descend(parser *p)
{
    if (++p->depth > SQL_MAX_NESTING)
        parser_fail(p, p->next->at, "this is nested more than %d deep", SQL_MAX_NESTING);
}

void parser_check_room(parser *p, int count, const char *what)
{
    if (count >= SQL_MAX_NAMES)
        parser_fail(p, p->next->at, "there are more than %d %s", SQL_MAX_NAMES, what);
}

/* ---- Names and options ---- */

ast_name parse_name(parser *p, const char *what)
{
    if (!token_is_name(p->next)) parser_fail_expecting(p, what);
    const token *t = parser_take(p);
    return (ast_name){token_content(p->arena, t).data, .at = t->at};
}

ast_names parse_name_list(parser *p)
{
    ast_names names = {0};
    parser_expect(p, "(");
    do {
        parser_check_room(p, names.count, "columns");
        ast_name name = parse_name(p, "a column name");
        ARENA_PUSH(p->arena, names.items, names.count, name);
    } while (parser_accept(p, ","));
    parser_expect(p, ")");
    return names;
}

ast_table_use parse_table_use(parser *p)
{
    ast_table_use use = {.name = parse_table_name(p)};
    const token *resume = p->next;
    for (const token *t = resume[-1].hint; t && t->kind != TOKEN_END; t++) {
        if (!token_begins(t, "OPTIONS (")) continue;
        p->next = t + 1;
        parse_options(p, &use.options);
    }
    p->next = resume;
    return use;
}

ast_name parse_alias(parser *p)
{
    if (parser_accept(p, "AS")) {
        if (token_begins(p->next, "FROM")) parser_fail_expecting(p, "an alias");
        return parse_name(p, "an alias");
    }
    if (!token_is_name(p->next) || token_is_reserved(p->next) ||
        token_begins_any(p->next, NEVER_BARE_ALIASES))
        return (ast_name){0};
    p->bare_alias = p->next;
    return parse_name(p, "an alias");
}

static option parse_option(parser *p)
{
    option given = {.key_at = p->next->at};
    given.key = parse_string(p, "an option's name in single quotes").data;
    parser_expect(p, "=");
    given.value_at = p->next->at;
    given.value = parse_string(p, "a value in single quotes").data;
    return given;
}

void parse_options(parser *p, option_list *into)
{
    parser_expect(p, "(");
    while (!parser_accept(p, ")")) {
        parser_check_room(p, into->count, "options");
        option given = parse_option(p);
        ARENA_PUSH(p->arena, into->items, into->count, given);
        if (!parser_sees(p, ")") && !parser_accept(p, ",")) parser_fail_expecting(p, "',' or ')'");
    }
}

int64_t parse_count(parser *p)
{
    int64_t count;
    if (p->next->kind != TOKEN_NUMBER || !text_parse_int(p->next->text, &count))
        parser_fail_expecting(p, "a whole number");
    parser_take(p);
    return count;
}
