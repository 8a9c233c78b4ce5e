/* LIKE and SIMILAR TO. A LIKE pattern is cut at each % into segments of a fixed length: the first
 * must start the text, the last must end it, and each between is taken where it first occurs. So
 * nothing backtracks, and prefixes, suffixes and infixes each cost one comparison or search. */
#include <ctype.h>

#include "base/chunk.h"
#include "base/utf8.h"
#include "expr/functions/regex_call.h"
#include "expr/functions/text_result.h"

#define ANY_CHARACTER '\xFF' /* stands for _ in a segment; UTF-8 never has it */

typedef struct segment {
    str text;
    size_t length; /* in characters */
    bool has_wildcard;
} segment;

typedef struct like_pattern {
    segment *segments;
    size_t count;
} like_pattern;

/* Makes what a pattern and its escape, which may be NULL, stand for. */
typedef weir_status pattern_maker(arena *a, str source, const str *escape, const void **out,
                                  weir_error *err);

/* The next character of a pattern, past its escape if it has one. Only the `special` ones and the
 * escape itself may. */
static weir_status take_character(str source, size_t *at, const str *escape, const char *special,
                                  str *character, bool *escaped, weir_error *err)
{
    if (escape && utf8_length(*escape) != 1)
        return refuse(err, NO_PLACE, "ESCAPE takes one character");
    *escaped = escape && str_equal(utf8_char_at(source, *at), *escape);
    if (*escaped) *at += escape->size;
    *character = *at < source.size ? utf8_char_at(source, *at) : (str){0};
    *at += character->size;
    if (character->size && (!*escaped || str_equal(*character, *escape) ||
                            char_is_one_of(character->data[0], special)))
        return WEIR_OK;
    return refuse(err, NO_PLACE, "in a pattern, the escape must come before itself or one of %s",
                  special);
}

static weir_status make_like(arena *a, str source, const str *escape, const void **out,
                             weir_error *err)
{
    like_pattern *pattern = ARENA_NEW(a, like_pattern, 1);
    char *next = arena_bytes(a, source.size);
    segment current = {.text.data = next};
    for (size_t at = 0; at < source.size;) {
        str character;
        bool escaped;
        TRY(take_character(source, &at, escape, "%_", &character, &escaped, err));
        if (!escaped && character.data[0] == '%') {
            ARENA_PUSH(a, pattern->segments, pattern->count, current);
            current = (segment){.text.data = next};
            continue;
        }
        bool is_wildcard = !escaped && character.data[0] == '_';
        next = text_append(next, is_wildcard ? (str){(char[]){ANY_CHARACTER}, 1} : character);
        current.text.size += character.size;
        current.length++;
        current.has_wildcard |= is_wildcard;
    }
    ARENA_PUSH(a, pattern->segments, pattern->count, current);
    *out = pattern;
    return WEIR_OK;
}

/* Where the segment ends if it starts at `at`, or SIZE_MAX. */
static inline size_t match_at(const segment *s, str text, size_t at)
{
    size_t size = s->text.size;
    if (size > text.size - at) return SIZE_MAX;
    if (!size) return at;
    if (!s->has_wildcard) {
        bool differs =
            size <= CHUNK_BYTES
                ? chunk_mask(chunk_load(text.data + at, size) != chunk_load(s->text.data, size),
                             size)
                : memcmp(text.data + at, s->text.data, size) != 0;
        return differs ? SIZE_MAX : at + size;
    }
    for (size_t i = 0; i < size; i++) {
        char wanted = s->text.data[i];
        if (at == text.size || (wanted != ANY_CHARACTER && wanted != text.data[at]))
            return SIZE_MAX;
        at += wanted == ANY_CHARACTER ? utf8_char_size(text.data[at]) : 1;
    }
    return at;
}

/* Where the segment ends when it first occurs from `at` on, or SIZE_MAX. */
static size_t match_from(const segment *s, str text, size_t at)
{
    if (!s->has_wildcard) {
        at = chunk_find(text, s->text, at);
        return at == SIZE_MAX ? at : at + s->text.size;
    }
    for (; at < text.size; at += utf8_char_size(text.data[at])) {
        size_t end = match_at(s, text, at);
        if (end != SIZE_MAX) return end;
    }
    return SIZE_MAX;
}

static inline bool is_like(const like_pattern *pattern, str text)
{
    const segment *s = pattern->segments, *last = s + pattern->count - 1;
    size_t at = match_at(s, text, 0);
    if (s == last) return at == text.size;
    while (at != SIZE_MAX && ++s < last) at = match_from(s, text, at);
    if (at == SIZE_MAX) return false;
    size_t size = last->has_wildcard ? utf8_tail_size(text, last->length) : last->text.size;
    return size <= text.size - at && match_at(last, text, text.size - size) == text.size;
}

/* ---- SIMILAR TO ---- */

/* Rewrites [:ALPHA:] and the like, if one is at `*at`. */
static const char *take_named_class(str source, size_t *at)
{
    static const char *const CLASSES[][2] = {
        {"[:ALPHA:]", "a-zA-Z"}, {"[:UPPER:]", "A-Z"},       {"[:LOWER:]", "a-z"},
        {"[:DIGIT:]", "0-9"},    {"[:ALNUM:]", "a-zA-Z0-9"}, {"[:WHITESPACE:]", "\\s"},
        {"[:SPACE:]", " "},
    };
    for (size_t i = 0; i < COUNT_OF(CLASSES); i++) {
        str name = str_of(CLASSES[i][0]);
        if (!str_equal_nocase(str_slice(source, *at, MIN(*at + name.size, source.size)), name))
            continue;
        *at += name.size;
        return CLASSES[i][1];
    }
    return NULL;
}

/* Makes the text of a regex. As in Flink, a dot is one more way to write _. */
static weir_status make_similar(arena *a, str source, const str *escape, const void **out,
                                weir_error *err)
{
    char *start = arena_bytes(a, 2 * source.size + sizeof "(?s)\\A(?:)\\z");
    char *next = stpcpy(start, "(?s)\\A(?:");
    bool in_class = false;
    for (size_t at = 0; at < source.size;) {
        const char *members = in_class ? take_named_class(source, &at) : NULL;
        if (members) {
            next = stpcpy(next, members);
            continue;
        }
        str character;
        bool escaped;
        TRY(take_character(source, &at, escape, "%_[]()|^-+*?{}", &character, &escaped, err));
        char first = character.data[0];
        bool is_operator = !escaped && char_is_one_of(first, in_class ? "^-]" : "%_.[()|+*?{},");
        if (is_operator && (first == '%' || first == '_')) {
            next = stpcpy(next, first == '%' ? ".*" : ".");
            continue;
        }
        if (is_operator && (first == '[' || first == ']')) in_class = first == '[';
        if (!is_operator && ispunct((unsigned char)first)) *next++ = '\\';
        next = text_append(next, character);
    }
    next = stpcpy(next, ")\\z");
    *out = arena_copy(a, &(str){start, (size_t)(next - start)}, sizeof(str));
    return WEIR_OK;
}

/* ---- Calls ---- */

/* For a pattern that is not a literal. NULL if it is not valid, which fails the row. */
static const void *make_for_row(call *c, pattern_maker *make, const column *args, uint32_t row)
{
    const void *made;
    weir_error err;
    const str *escape = c->expr->arg_count > 2 ? &args[2].texts[row] : NULL;
    if (make(c->arena, args[1].texts[row], escape, &made, &err) == WEIR_OK) return made;
    call_fail_row(c, row, "%s", err.message);
    return NULL;
}

static weir_status make_if_literal(call_site *site, pattern_maker *make, weir_error *err)
{
    value source, escape;
    bool has_escape = site->arg_count > 2;
    if (!call_site_literal(site, 1, &source) ||
        (has_escape && !call_site_literal(site, 2, &escape)))
        return WEIR_OK;
    return make(site->env->arena, source.as_text, has_escape ? &escape.as_text : NULL,
                &site->prepared, err);
}

static uint32_t like(call *c, const column *args, selection rows, uint32_t *kept)
{
    const like_pattern *literal = c->expr->prepared;
    const str *texts = args[0].texts;
    uint32_t count = 0;
    FOR_EACH_ROW (row, rows) {
        const like_pattern *pattern = literal ? literal : make_for_row(c, make_like, args, row);
        kept[count] = row;
        count += pattern && is_like(pattern, texts[row]);
    }
    return count;
}

/* As in Flink, the escape is a backslash by default, except in a literal that has no _. */
static weir_status resolve_like(call_site *site, weir_error *err)
{
    value source;
    if (!call_site_literal(site, 1, &source) || chunk_find(source.as_text, STR("_"), 0) != SIZE_MAX)
        call_site_default(site, 2, TYPE_STRING, text_value(STR("\\")));
    return make_if_literal(site, make_like, err);
}

static uint32_t similar(call *c, const column *args, selection rows, uint32_t *kept)
{
    regex_matcher *m = call_matcher(c);
    uint32_t count = 0;
    FOR_EACH_ROW (row, rows) {
        c->row = kept[count] = row;
        const regex *re = c->expr->prepared;
        const str *source = re ? NULL : make_for_row(c, make_similar, args, row);
        if (source) re = call_compile(c, &REGEX_COMPILER, *source, true);
        count += re && call_found(c, regex_find(m, re, args[0].texts[row]));
    }
    return count;
}

static weir_status resolve_similar(call_site *site, weir_error *err)
{
    TRY(make_if_literal(site, make_similar, err));
    const str *source = site->prepared;
    weir_error cause;
    if (source && REGEX_COMPILER.compile(site->env->arena, *source, &site->prepared, &cause))
        return refuse(err, NO_PLACE, "the pattern of SIMILAR TO is not valid: %s", cause.message);
    return WEIR_OK;
}

const function LIKE_FUNCTIONS[] = {
    {"LIKE", "ss|s", TYPE_BOOLEAN, WITH_KERNEL(.keep = like), resolve_like},
    {"SIMILAR TO", "ss|s", TYPE_BOOLEAN, WITH_KERNEL(.keep = similar), resolve_similar},
    {0},
};
