/* Builds sets, and writes them for PCRE2, whose classes neither nest nor intersect. */
#include "clean/grok/char_set.h"

#include "base/regex.h"

#define ALL_ASCII (~(uint128)0)
#define LETTERS_FROM(first) ((((uint128)1 << 26) - 1) << (first))

typedef enum wide_kind { WIDE_ALL, WIDE_LISTED, WIDE_EITHER, WIDE_BOTH, WIDE_NOT } wide_kind;

typedef struct wide_set {
    wide_kind kind;
    bool is_list;        /* it can stand between brackets, and has no ASCII that its set lacks */
    const char *members; /* of WIDE_LISTED */
    const struct wide_set *left, *right;
} wide_set;

static const wide_set ALL = {WIDE_ALL};

static const struct named_class {
    const char *name;
    const char *ascii; /* the first and last of each range */
    const char *wide;
} CLASSES[] = {
    {"alnum", "09azAZ", "\\p{Alphabetic}\\p{Nd}"},
    {"alpha", "azAZ", "\\p{Alphabetic}"},
    {"blank", "  \t\t", "\\p{Zs}"},
    {"cntrl", "\0\x1f\x7f\x7f", "\\p{Cc}"},
    {"digit", "09", "\\p{Nd}"},
    {"graph", "!~", "\\p{L}\\p{M}\\p{N}\\p{P}\\p{S}\\p{Cf}\\p{Co}"},
    {"lower", "az", "\\p{Lowercase}"},
    {"print", " ~", "\\p{L}\\p{M}\\p{N}\\p{P}\\p{S}\\p{Cf}\\p{Co}\\p{Zs}"},
    {"punct", "!/:@[`{~", "\\p{P}"},
    {"space", "  \t\r", "\\p{White_Space}"},
    {"upper", "AZ", "\\p{Uppercase}"},
    {"xdigit", "09afAF", NULL},
    {"word", "09azAZ__", "\\p{Alphabetic}\\p{M}\\p{Nd}\\p{Pc}"},
    {"ascii", "\0\x7f", NULL},
};

membership char_set_has(const char_set *set, unsigned char byte)
{
    if (byte < 0x80) return set->ascii >> byte & 1 ? MEMBER_YES : MEMBER_NO;
    return !set->wide ? MEMBER_NO : set->wide == &ALL ? MEMBER_YES : MEMBER_MAYBE;
}

static const wide_set *keep(arena *a, wide_set made)
{
    return arena_copy(a, &made, sizeof made);
}

static const wide_set *listed(arena *a, const char *members)
{
    return members ? keep(a, (wide_set){WIDE_LISTED, true, .members = members}) : NULL;
}

static uint128 ascii_range(int32_t low, int32_t high)
{
    return low > 0x7f ? 0 : (ALL_ASCII << low) & (ALL_ASCII >> (0x7f - MIN(high, 0x7f)));
}

char_set char_set_range(arena *a, int32_t low, int32_t high)
{
    const char *members =
        high > 0x7f ? arena_printf(a, "\\x{%x}-\\x{%x}", (unsigned)MAX(low, 0x80), (unsigned)high)
                    : NULL;
    return (char_set){ascii_range(low, high), .wide = listed(a, members)};
}

char_set char_set_union(arena *a, char_set x, char_set y)
{
    x.ascii |= y.ascii;
    if (!x.wide || y.wide == &ALL)
        x.wide = y.wide;
    else if (y.wide && x.wide != &ALL)
        x.wide = keep(
            a, (wide_set){WIDE_EITHER, x.wide->is_list && y.wide->is_list, NULL, x.wide, y.wide});
    return x;
}

char_set char_set_intersection(arena *a, char_set x, char_set y)
{
    x.ascii &= y.ascii;
    if (x.wide != y.wide)
        x.wide = x.wide && y.wide ? keep(a, (wide_set){WIDE_BOTH, .left = x.wide, y.wide}) : NULL;
    return x;
}

char_set char_set_complement(arena *a, char_set set)
{
    set.ascii = ~set.ascii;
    set.wide = !set.wide          ? &ALL
               : set.wide == &ALL ? NULL
                                  : keep(a, (wide_set){WIDE_NOT, .left = set.wide});
    return set;
}

char_set char_set_any_case(char_set set)
{
    set.ascii |= (set.ascii & LETTERS_FROM('A')) << 0x20 | (set.ascii & LETTERS_FROM('a')) >> 0x20;
    set.ignores_case = true;
    return set;
}

static const struct named_class *find_class(str name)
{
    for (const struct named_class *c = CLASSES; c < CLASSES + COUNT_OF(CLASSES); c++)
        if (str_equal_nocase(name, str_of(c->name))) return c;
    return NULL;
}

static uint128 ascii_of(const struct named_class *c)
{
    uint128 members = 0;
    for (const char *range = c->ascii; range == c->ascii || *range; range += 2)
        members |= ascii_range(range[0], range[1]);
    return members;
}

bool char_set_of_escape(arena *a, char letter, char_set *out)
{
    static const char LETTERS[] = "dDwWsShH", *const NAMES[] = {"digit", "word", "space", "xdigit"};
    const char *found = letter ? strchr(LETTERS, letter) : NULL;
    if (!found) return false;
    *out = (char_set){.ascii = ascii_of(find_class(str_of(NAMES[(found - LETTERS) / 2])))};
    if (letter < 'a') *out = char_set_complement(a, *out);
    return true;
}

bool char_set_named(arena *a, str name, char_set *out)
{
    const struct named_class *c = find_class(name);
    if (c) {
        *out = (char_set){ascii_of(c), .wide = listed(a, c->wide)};
        return true;
    }
    /* A script's bare name would take in the punctuation that it shares with others. */
    const char *members = arena_printf(a, "\\p{sc:%.*s}", STR_ARG(name));
    const regex *re;
    weir_error ignored;
    if (regex_compile(a, str_of(members), REGEX_PCRE, &re, &ignored) != WEIR_OK) {
        members = arena_printf(a, "\\p{%.*s}", STR_ARG(name));
        if (regex_compile(a, str_of(members), REGEX_PCRE, &re, &ignored) != WEIR_OK) return false;
    }
    *out = (char_set){.wide = listed(a, members)};
    regex_matcher *m = regex_matcher_new(a);
    for (int byte = 0; byte < 0x80; byte++)
        if (regex_find(m, re, (str){&(char){(char)byte}, 1}) == REGEX_FOUND)
            out->ascii |= (uint128)1 << byte;
    return true;
}

/* ---- Writing ---- */

static void write_byte(buffer *out, int byte)
{
    static const char HEX[] = "0123456789abcdef";
    char escape[] = {'\\', 'x', HEX[byte >> 4], HEX[byte & 15]};
    buffer_append(out, escape, sizeof escape);
}

static void write_ascii(buffer *out, uint128 members)
{
    for (int low = 0; low < 0x80; low++) {
        if (!(members >> low & 1)) continue;
        write_byte(out, low);
        if (low == 0x7f || !(members >> (low + 1) & 1)) continue;
        while (low < 0x7f && members >> (low + 1) & 1) low++;
        buffer_append_char(out, '-');
        write_byte(out, low);
    }
}

static void write_list(buffer *out, const wide_set *wide)
{
    for (; wide->kind == WIDE_EITHER; wide = wide->left) write_list(out, wide->right);
    buffer_append_str(out, str_of(wide->members));
}

/* A test of the next character that takes nothing. */
static void write_test(buffer *out, const wide_set *wide)
{
    buffer_append_str(out, wide->kind == WIDE_NOT ? STR("(?!") : STR("(?="));
    if (wide->is_list) {
        buffer_append_char(out, '[');
        write_list(out, wide);
        buffer_append_char(out, ']');
    } else if (wide->left) {
        write_test(out, wide->left);
        if (wide->kind == WIDE_EITHER) buffer_append_char(out, '|');
        if (wide->right) write_test(out, wide->right);
    }
    buffer_append_char(out, ')');
}

static void write_with_formula(const char_set *set, buffer *out)
{
    buffer_append_str(out, set->ignores_case ? STR("(?i:[") : STR("(?:["));
    write_ascii(out, set->ascii);
    if (set->wide->is_list) {
        write_list(out, set->wide);
        buffer_append_str(out, STR("])"));
        return;
    }
    buffer_append_str(out, set->ascii ? STR("]|") : STR("^\\s\\S]|"));
    write_test(out, set->wide);
    buffer_append_str(out, STR("(?-i)[^\\x00-\\x7f])"));
}

void char_set_write(const char_set *set, buffer *out)
{
    if (char_set_has(set, 0x80) == MEMBER_MAYBE) {
        write_with_formula(set, out);
        return;
    }
    uint128 listed_ascii = set->wide ? ~set->ascii : set->ascii;
    if (!listed_ascii) {
        buffer_append_str(out, set->wide ? STR(".") : STR("[^\\s\\S]"));
    } else if (listed_ascii == ascii_range('0', '9')) { /* which compiles to far fewer bytes */
        buffer_append_str(out, set->wide ? STR("\\D") : STR("\\d"));
    } else {
        buffer_append_str(out, set->wide ? STR("[^") : STR("["));
        write_ascii(out, listed_ascii);
        buffer_append_char(out, ']');
    }
}
