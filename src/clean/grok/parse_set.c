/* Reads characters, escapes and classes. */
#include "base/utf8.h"
#include "clean/grok/syntax.h"

static int32_t take_plain(parser *p)
{
    size_t size = 0;
    int32_t code_point = p->rest.size ? utf8_read(p->rest, &size) : -1;
    syntax_advance(p, size);
    return code_point;
}

static int32_t take_hex(parser *p, int least, int most)
{
    if (!syntax_take(p, "{")) return syntax_take_number(p, 16, least, most);
    int32_t number = syntax_take_number(p, 16, 1, 6);
    return syntax_take(p, "}") ? number : -1;
}

/* What follows a backslash; -1 if it is malformed. Any other character stands for itself. */
static int32_t take_escaped(parser *p)
{
    static const char LETTERS[] = "abefnrtv", MEANINGS[] = "\a\b\x1b\f\n\r\t\v";
    if (syntax_peek(p) >= '0' && syntax_peek(p) <= '7') return syntax_take_number(p, 8, 1, 3);
    if (syntax_take(p, "x")) return take_hex(p, 1, 2);
    if (syntax_take(p, "u")) return take_hex(p, 4, 4);
    if (syntax_take(p, "c") || syntax_take(p, "C-"))
        return p->rest.size ? take_plain(p) & 0x1f : -1;
    int32_t letter = take_plain(p);
    const char *known = letter > 0 && letter < 0x80 ? strchr(LETTERS, letter) : NULL;
    return known ? MEANINGS[known - LETTERS] : letter;
}

static weir_status take_character(parser *p, int32_t *out)
{
    *out = !p->is_quoting && syntax_take(p, "\\") ? take_escaped(p) : take_plain(p);
    bool is_valid = *out >= 0 && *out <= 0x10FFFF && *out >> 11 != 0xD800 >> 11;
    return is_valid ? WEIR_OK : syntax_refuse(p, "a \\ starts no valid escape");
}

static bool sees_class_escape(const parser *p)
{
    return !p->is_quoting && p->rest.size > 1 && p->rest.data[0] == '\\' &&
           (char_is_one_of(p->rest.data[1], "dDwWsShH") || syntax_sees(p, "\\p{") ||
            syntax_sees(p, "\\P{"));
}

static weir_status named_set(parser *p, str name, bool is_negated, char_set *out)
{
    if (str_starts_with(name, STR("^")))
        return named_set(p, str_slice(name, 1, name.size), !is_negated, out);
    if (!char_set_named(p->whole->arena, name, out))
        return syntax_refuse(p, "no class of characters is named %.*s", STR_ARG(name));
    if (is_negated) *out = char_set_complement(p->whole->arena, *out);
    return WEIR_OK;
}

static weir_status take_class_escape(parser *p, char_set *out)
{
    char letter = syntax_advance(p, 2).data[1];
    if (char_set_of_escape(p->whole->arena, letter, out)) return WEIR_OK;
    str name;
    syntax_advance(p, 1);
    TRY(syntax_take_until(p, '}', &name));
    return named_set(p, name, letter == 'P', out);
}

/* As in [:alpha:]. */
static bool take_posix_name(parser *p, str *out)
{
    parser after = *p;
    if (!syntax_take(&after, "[:")) return false;
    const char *start = after.rest.data;
    syntax_take(&after, "^");
    syntax_advance(&after, grok_name_size(after.rest));
    *out = (str){start, (size_t)(after.rest.data - start)};
    if (!out->size || !syntax_take(&after, ":]")) return false;
    *p = after;
    return true;
}

static weir_status take_range(parser *p, char_set *out)
{
    int32_t low, high;
    TRY(take_character(p, &low));
    high = low;
    parser after = *p;
    if (!p->is_quoting && syntax_take(&after, "-") && after.rest.size &&
        !syntax_sees(&after, "]") && !syntax_sees(&after, "[") && !syntax_sees(&after, "&&") &&
        !sees_class_escape(&after)) {
        *p = after;
        TRY(take_character(p, &high));
        if (high < low) return syntax_refuse(p, "a range of characters runs backwards");
    }
    *out = char_set_range(p->whole->arena, low, high);
    return WEIR_OK;
}

static weir_status take_class(parser *p, int depth, char_set *out);

static weir_status take_member(parser *p, int depth, char_set *out)
{
    str name;
    if (sees_class_escape(p)) return take_class_escape(p, out);
    if (!p->is_quoting && take_posix_name(p, &name)) return named_set(p, name, false, out);
    return !p->is_quoting && syntax_take(p, "[") ? take_class(p, depth + 1, out)
                                                 : take_range(p, out);
}

/* Reads what follows a '['. */
static weir_status take_class(parser *p, int depth, char_set *out)
{
    arena *a = p->whole->arena;
    if (depth > GROK_MAX_DEPTH) return syntax_refuse(p, "it nests over %d deep", GROK_MAX_DEPTH);
    bool is_negated = syntax_take(p, "^");
    char_set required = char_set_complement(a, (char_set){0}), members = {0}, next;
    for (bool is_first = true;; is_first = false) {
        syntax_pass_quoting(p);
        if (!p->rest.size) return syntax_refuse(p, "a [ is not closed");
        if (!p->is_quoting && !is_first && syntax_take(p, "]")) break;
        if (!p->is_quoting && syntax_take(p, "&&")) {
            if (++depth > GROK_MAX_DEPTH)
                return syntax_refuse(p, "it nests over %d deep", GROK_MAX_DEPTH);
            required = char_set_intersection(a, required, members);
            members = (char_set){0};
        } else {
            TRY(take_member(p, depth, &next));
            members = char_set_union(a, members, next);
        }
    }
    bool is_limited = ~required.ascii || char_set_has(&required, 0x80) != MEMBER_YES;
    *out = is_limited ? char_set_intersection(a, required, members) : members;
    if (p->flags & FLAG_ANY_CASE) *out = char_set_any_case(*out);
    if (is_negated) *out = char_set_complement(a, *out);
    return WEIR_OK;
}

weir_status syntax_take_set(parser *p, char_set *out)
{
    arena *a = p->whole->arena;
    if (sees_class_escape(p)) return take_class_escape(p, out);
    if (!p->is_quoting && syntax_take(p, "[")) return take_class(p, 0, out);
    if (!p->is_quoting && syntax_take(p, ".")) {
        *out = char_set_complement(a, p->flags & FLAG_DOT_ALL ? (char_set){0}
                                                              : char_set_range(a, '\n', '\n'));
        return WEIR_OK;
    }
    int32_t character;
    TRY(take_character(p, &character));
    *out = char_set_range(a, character, character);
    if (p->flags & FLAG_ANY_CASE) *out = char_set_any_case(*out);
    return WEIR_OK;
}
