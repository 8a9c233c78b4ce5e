/* PCRE2's classes neither nest nor intersect, so those become alternatives and lookaheads. */
#include "base/java_regex/sets.h"

#include "base/utf8.h"

#define ANY_CHARACTER "(?s:.)"

/* A set of characters: those that `members` lists as between brackets, and those that one of the
 * `others` matches, each of which follows a '|'. */
typedef struct char_set {
    output members, others;
} char_set;

/* ---- Single characters ---- */

static int32_t take_utf16_escape(translator *t)
{
    int32_t unit = take_number(t, 16, 4, 4);
    size_t after = t->at;
    if (unit >> 10 == 0xD800 >> 10 && take(t, "\\u")) {
        int32_t low = take_number(t, 16, 4, 4);
        if (low >> 10 == 0xDC00 >> 10) return 0x10000 + ((unit & 0x3FF) << 10) + (low & 0x3FF);
    }
    t->at = after;
    return unit;
}

static weir_status take_character(translator *t, int32_t *out)
{
    bool escaped = !t->quoting && take(t, "\\");
    if (at_end(t)) return refuse(t->err, NO_PLACE, "it ends too early");
    int32_t letter = *out = utf8_read(t->source, &t->at);
    if (!escaped || letter >= 0x80 || !isalnum(letter)) return WEIR_OK;
    switch (letter) {
    case 'a': *out = '\a'; break;
    case 'e': *out = 0x1B; break;
    case 'f': *out = '\f'; break;
    case 'n': *out = '\n'; break;
    case 'r': *out = '\r'; break;
    case 't': *out = '\t'; break;
    case 'c': *out = at_end(t) ? -1 : utf8_read(t->source, &t->at) ^ 0x40; break;
    case '0': *out = take_number(t, 8, 1, peek(t) <= '3' ? 3 : 2); break;
    case 'u': *out = take_utf16_escape(t); break;
    case 'x':
        if (!take(t, "{")) {
            *out = take_number(t, 16, 2, 2);
        } else {
            *out = take_number(t, 16, 1, 7);
            if (!take(t, "}")) *out = -1;
        }
        break;
    default: *out = -1;
    }
    return *out < 0 ? refuse(t->err, NO_PLACE, "\\%c is not a valid escape here", letter) : WEIR_OK;
}

static void put_character(translator *t, output *out, int32_t code_point)
{
    char text[16];
    snprintf(text, sizeof text, code_point < 0x80 && isalnum(code_point) ? "%c" : "\\x{%x}",
             (unsigned)code_point);
    put(t, out, text);
}

static void put_clipped_range(translator *t, output *out, int32_t low, int32_t high, int32_t least,
                              int32_t most)
{
    if (MAX(low, least) > MIN(high, most)) return;
    put_character(t, out, MAX(low, least));
    if (low == high) return;
    put(t, out, "-");
    put_character(t, out, MIN(high, most));
}

static void add_range(translator *t, char_set *set, int32_t low, int32_t high)
{
    /* Surrogates, which UTF-8 never holds, are an error to PCRE2. */
    put_clipped_range(t, &set->members, low, high, 0, 0xD7FF);
    put_clipped_range(t, &set->members, low, high, 0xE000, INT32_MAX);
    if (!(t->flags & NO_CASE)) return;
    put_clipped_range(t, &set->members, low + 0x20, high + 0x20, 'a', 'z');
    put_clipped_range(t, &set->members, low - 0x20, high - 0x20, 'A', 'Z');
}

/* ---- Sets ---- */

/* Writes one item that matches a character of the set, or one outside it. */
static void put_set(translator *t, output *out, const char_set *set, bool negated)
{
    bool plain = set->members.size && !set->others.size;
    if (!plain) put(t, out, negated ? "(?:(?!" : "(?:");
    if (set->members.size) {
        put(t, out, plain && negated ? "[^" : "[");
        put_str(t, out, output_str(set->members));
        put(t, out, "]");
    } else {
        put(t, out, "(?!)");
    }
    put_str(t, out, output_str(set->others));
    if (!plain) put(t, out, negated ? ")" ANY_CHARACTER ")" : ")");
}

static void add_set(translator *t, char_set *set, const char_set *added, bool negated)
{
    if (negated) {
        put(t, &set->others, "|");
        put_set(t, &set->others, added, true);
    } else {
        put_str(t, &set->members, output_str(added->members));
        put_str(t, &set->others, output_str(added->others));
    }
}

#define UNICODE_WORD "\\p{Alphabetic}\\p{M}\\p{Nd}\\p{Pc}\\p{Join_Control}"

static const struct named_set {
    const char *name, *members;
    const char *unicode_members; /* under (?U), or after "Is" */
} NAMED_SETS[] = {
    {"Lower", "a-z", "\\p{Lowercase}"},
    {"Upper", "A-Z", "\\p{Uppercase}"},
    {"Alpha", "a-zA-Z", "\\p{Alphabetic}"},
    {"Digit", "0-9", "\\p{Nd}"},
    {"Alnum", "a-zA-Z0-9", "\\p{Alphabetic}\\p{Nd}"},
    {"Punct", "[:punct:]", "\\p{P}"},
    {"Graph", "[:graph:]", "\\p{L}\\p{M}\\p{N}\\p{P}\\p{S}\\p{Cf}\\p{Co}"},
    {"Print", "[:print:]", "\\p{L}\\p{M}\\p{N}\\p{P}\\p{S}\\p{Cf}\\p{Co}\\p{Zs}"},
    {"Blank", " \\t", "\\t\\p{Zs}"},
    {"Cntrl", "[:cntrl:]", "\\p{Cc}"},
    {"XDigit", "0-9a-fA-F", "\\p{Nd}\\p{Hex_Digit}"},
    {"Space", "\\s", "\\p{White_Space}"},
    {"Word", "\\w", UNICODE_WORD},
    {"ASCII", "\\x00-\\x7f", NULL},
    {"LC", "\\p{L&}", NULL},
    {"LD", "\\p{L}\\p{Nd}", NULL},
    {"Letter", "\\p{L}", NULL},
    {"LetterOrDigit", "\\p{L}\\p{Nd}", NULL},
    {"Alphabetic", "\\p{Alphabetic}", NULL},
    {"Ideographic", "\\p{Ideographic}", NULL},
    {"Lowercase", "\\p{Lowercase}", NULL},
    {"Uppercase", "\\p{Uppercase}", NULL},
    {"Titlecase", "\\p{Lt}", NULL},
    {"Punctuation", "\\p{P}", NULL},
    {"Control", "\\p{Cc}", NULL},
    {"White_Space", "\\p{White_Space}", NULL},
    {"WhiteSpace", "\\p{White_Space}", NULL},
    {"InBasicLatin", "\\x00-\\x7f", NULL},
    {"InCombiningDiacriticalMarks", "\\x{300}-\\x{36f}", NULL},
    {"InGreek", "\\x{370}-\\x{3ff}", NULL},
    {"InCyrillic", "\\x{400}-\\x{4ff}", NULL},
    {"InHiragana", "\\x{3040}-\\x{309f}", NULL},
    {"InKatakana", "\\x{30a0}-\\x{30ff}", NULL},
    {"InCJKUnifiedIdeographs", "\\x{4e00}-\\x{9fff}", NULL},
    {"InCJK_Unified_Ideographs", "\\x{4e00}-\\x{9fff}", NULL},
};

static bool drop_prefix(str *text, const char *prefix)
{
    bool found = str_starts_with(*text, str_of(prefix));
    if (found) *text = str_slice(*text, strlen(prefix), text->size);
    return found;
}

/* What to put between brackets for \p{name}; NULL if it is unknown. */
static const char *property_members(translator *t, str name)
{
    bool may_be_script =
        drop_prefix(&name, "Is") || drop_prefix(&name, "script=") || drop_prefix(&name, "sc=");
    bool unicode = may_be_script || drop_prefix(&name, "java") || drop_prefix(&name, "gc=") ||
                   drop_prefix(&name, "general_category=") || (t->flags & UNICODE_CLASSES);
    if (!unicode && (t->flags & NO_CASE) &&
        (str_equal(name, STR("Lower")) || str_equal(name, STR("Upper"))))
        name = STR("Alpha");
    for (const struct named_set *set = NAMED_SETS; set < NAMED_SETS + COUNT_OF(NAMED_SETS); set++)
        if (str_equal_nocase(name, str_of(set->name)))
            return unicode && set->unicode_members ? set->unicode_members : set->members;
    if (name.size > 2 && !may_be_script) return NULL;
    return arena_printf(t->arena, "\\p{%s%.*s}", name.size > 2 ? "sc:" : "", STR_ARG(name));
}

static bool next_is_set_escape(const translator *t)
{
    return !t->quoting && peek(t) == '\\' && t->at + 1 < t->source.size &&
           char_is_one_of(t->source.data[t->at + 1], "dDwWsShHvVpP");
}

static weir_status take_set_escape(translator *t, char_set *set)
{
    str escape = str_slice(t->source, t->at, t->at + 2), name;
    t->at += escape.size;
    int letter = tolower(escape.data[1]);
    if (letter == 'p' && take(t, "{")) {
        TRY(take_until(t, '}', &name));
    } else if (letter == 'p' && isalpha(peek(t))) {
        name = (str){t->source.data + t->at++, 1};
    } else if ((t->flags & UNICODE_CLASSES) && strchr("dws", letter)) {
        name = str_of(letter == 'd' ? "Digit" : letter == 'w' ? "Word" : "Space");
    } else {
        put_str(t, &set->members, escape);
        return WEIR_OK;
    }
    const char *members = property_members(t, name);
    if (!members) return refuse(t->err, NO_PLACE, "\\p{%.*s} is not known", STR_ARG(name));
    char_set property = {0};
    put(t, &property.members, "\\Q\\E"); /* or PCRE2 would refuse a lone [:punct:] */
    put(t, &property.members, members);
    add_set(t, set, &property, isupper(escape.data[1]));
    return WEIR_OK;
}

static weir_status take_range(translator *t, char_set *set)
{
    int32_t low, high;
    TRY(take_character(t, &low));
    high = low;
    skip_ignored(t);
    if (!t->quoting && !next_is(t, "-]") && !next_is(t, "-[") && take(t, "-")) {
        skip_ignored(t);
        TRY(take_character(t, &high));
        if (high < low) return refuse(t->err, NO_PLACE, "a range of characters runs backwards");
    }
    add_range(t, set, low, high);
    return WEIR_OK;
}

/* Reads what follows a '['. */
static weir_status take_class(translator *t, char_set *set, bool *negated)
{
    TRY(enter(t));
    *negated = take(t, "^");
    output required = {0}; /* a lookahead for each operand before a && */
    for (bool first = true;; first = false) {
        skip_ignored(t);
        if (at_end(t)) return refuse(t->err, NO_PLACE, "a [ is not closed");
        if (!t->quoting && !first && take(t, "]")) break;
        if (!t->quoting && take(t, "[")) {
            char_set inner = {0};
            bool inner_negated;
            TRY(take_class(t, &inner, &inner_negated));
            add_set(t, set, &inner, inner_negated);
        } else if (!t->quoting && take(t, "&&")) {
            if (first || peek(t) == ']') continue;
            put(t, &required, "(?=");
            put_set(t, &required, set, false);
            put(t, &required, ")");
            *set = (char_set){0};
        } else {
            TRY(next_is_set_escape(t) ? take_set_escape(t, set) : take_range(t, set));
        }
    }
    if (required.size) {
        put_set(t, &required, set, false);
        *set = (char_set){0};
        put(t, &set->others, "|");
        put_str(t, &set->others, output_str(required));
    }
    t->depth--;
    return WEIR_OK;
}

weir_status java_regex_take_set(translator *t, output *out)
{
    char_set set = {0};
    bool negated = false;
    if (!t->quoting && take(t, "[")) {
        TRY(take_class(t, &set, &negated));
    } else if (next_is_set_escape(t)) {
        TRY(take_set_escape(t, &set));
    } else {
        int32_t character;
        TRY(take_character(t, &character));
        add_range(t, &set, character, character); /* PCRE2 sees through a class of one */
    }
    put_set(t, out, &set, negated);
    return WEIR_OK;
}
