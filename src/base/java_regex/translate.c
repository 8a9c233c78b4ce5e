/* Java's regex syntax in PCRE2's terms. The two differ in what ends a line, in what ignoring case
 * covers, in word boundaries, in the names of properties, and in classes that nest or intersect. So
 * the flags are tracked here and never reach PCRE2, but for Unicode's case folding. */
#include "base/java_regex/translate.h"

#include "base/java_regex/sets.h"

#define MAX_PATTERN_BYTES (256 * KIB)
#define LINE_ENDS "\\n\\r\\x{85}\\x{2028}\\x{2029}"
#define NOT_INSIDE_CRLF "(?<!\\r(?=\\n))"
#define WORD "[\\p{L}\\p{Nd}_]"

/* Bit i is the flag FLAG_LETTERS[i]. */
static const char FLAG_LETTERS[] = "idmsuxU";

static const char *end_of_last_line(const translator *t)
{
    return t->flags & UNIX_LINES ? "(?=\\n?\\z)"
                                 : "(?=(?:\\r\\n|[" LINE_ENDS "])?\\z)" NOT_INSIDE_CRLF;
}

/* Takes an operator or an anchor and returns its translation, or NULL if none is next. */
static const char *take_operator(translator *t)
{
    static const char *const UNCHANGED[] = {"|", "*", "+", "?", "\\A", "\\z", "\\G", "\\R", "\\X"};
    for (size_t i = 0; i < COUNT_OF(UNCHANGED); i++)
        if (take(t, UNCHANGED[i])) return UNCHANGED[i];
    bool unix_lines = t->flags & UNIX_LINES, multiline = t->flags & MULTILINE;
    if (take(t, ".")) return t->flags & DOT_ALL ? "." : unix_lines ? "[^\\n]" : "[^" LINE_ENDS "]";
    if (take(t, "^"))
        return !multiline   ? "\\A"
               : unix_lines ? "(?<![^\\n])(?!\\z)"
                            : "(?<![^" LINE_ENDS "])(?!\\z)" NOT_INSIDE_CRLF;
    if (take(t, "$"))
        return !multiline   ? end_of_last_line(t)
               : unix_lines ? "(?![^\\n])"
                            : "(?![^" LINE_ENDS "])" NOT_INSIDE_CRLF;
    if (take(t, "\\Z")) return end_of_last_line(t);
    if (take(t, "\\b")) return "(?(?<=" WORD ")(?!" WORD ")|(?=" WORD "))";
    if (take(t, "\\B")) return "(?(?<=" WORD ")(?=" WORD ")|(?!" WORD "))";
    return NULL;
}

static weir_status take_repetition(translator *t, output *out)
{
    size_t from = t->at++;
    bool counted = take_number(t, 10, 1, 9) >= 0;
    if (take(t, ",")) take_number(t, 10, 0, 9);
    if (!counted || !take(t, "}"))
        return refuse(t->err, NO_PLACE, "a { starts no count; write \\{ for the character");
    put_str(t, out, str_slice(t->source, from, t->at));
    return WEIR_OK;
}

static bool next_is_back_reference(const translator *t)
{
    return next_is(t, "\\k<") || (peek(t) == '\\' && t->at + 1 < t->source.size &&
                                  char_is_one_of(t->source.data[t->at + 1], "123456789"));
}

static weir_status take_back_reference(translator *t, output *out)
{
    str group;
    if (take(t, "\\k<")) {
        TRY(take_until(t, '>', &group));
    } else {
        size_t from = ++t->at;
        int number = take_number(t, 10, 1, 1);
        while (isdigit(peek(t)) && number * 10 + peek(t) - '0' <= t->group_count)
            number = number * 10 + take_number(t, 10, 1, 1);
        group = str_slice(t->source, from, t->at);
    }
    put(t, out, t->flags & NO_CASE ? "(?i:\\g{" : "(?:\\g{");
    put_str(t, out, group);
    put(t, out, "})");
    return WEIR_OK;
}

static weir_status take_sequence(translator *t, output *out);

/* Reads the letters of (?i-s) or (?i-s:, and writes the same up to the ')' or ':'. */
static void take_flags(translator *t, output *out)
{
    for (bool on = true; peek(t) > 0; t->at++) {
        const char *letter = strchr(FLAG_LETTERS, peek(t));
        if (!letter && peek(t) != '-') break;
        unsigned flag = letter ? 1U << (letter - FLAG_LETTERS) : 0;
        if (flag == UNICODE_CLASSES) flag |= UNICODE_CASE;
        on = on && letter;
        t->flags = on ? t->flags | flag : t->flags & ~flag;
    }
    put(t, out, (t->flags & NO_CASE) && (t->flags & UNICODE_CASE) ? "(?i" : "(?-i");
}

/* Reads what follows a '('. */
static weir_status take_group(translator *t, output *out)
{
    unsigned outer_flags = t->flags;
    size_t from = t->at - 1;
    if (take(t, "?=") || take(t, "?!") || take(t, "?>") || take(t, "?<=") || take(t, "?<!")) {
        put_str(t, out, str_slice(t->source, from, t->at));
    } else if (take(t, "?<")) {
        TRY(take_until(t, '>', &(str){0}));
        put_str(t, out, str_slice(t->source, from, t->at));
        t->group_count++;
    } else if (take(t, "?")) {
        take_flags(t, out);
        if (take(t, ")")) {
            put(t, out, ")");
            return WEIR_OK;
        }
        if (!take(t, ":")) return refuse(t->err, NO_PLACE, "a (? starts no group that Java has");
        put(t, out, ":");
    } else {
        put(t, out, "(\\Q\\E"); /* so that what follows cannot make it one of PCRE2's own forms */
        t->group_count++;
    }
    TRY(enter(t));
    TRY(take_sequence(t, out));
    if (!take(t, ")")) return refuse(t->err, NO_PLACE, "a ( is not closed");
    put(t, out, ")");
    t->depth--;
    t->flags = outer_flags;
    return WEIR_OK;
}

static weir_status take_item(translator *t, output *out)
{
    if (!t->quoting) {
        if (take(t, "(")) return take_group(t, out);
        if (peek(t) == '{') return take_repetition(t, out);
        if (next_is_back_reference(t)) return take_back_reference(t, out);
        const char *translation = take_operator(t);
        if (translation) {
            put(t, out, translation);
            return WEIR_OK;
        }
    }
    return java_regex_take_set(t, out);
}

static weir_status take_sequence(translator *t, output *out)
{
    for (skip_ignored(t); !at_end(t) && (t->quoting || peek(t) != ')'); skip_ignored(t))
        TRY(take_item(t, out));
    return WEIR_OK;
}

weir_status java_regex_translate(arena *a, str pattern, str *out, weir_error *err)
{
    if (pattern.size > MAX_PATTERN_BYTES) return refuse(err, NO_PLACE, "it is longer than 256 KiB");
    translator t = {.arena = a, .source = pattern, .err = err};
    output translated = {0};
    put(&t, &translated, "(?s)");
    TRY(take_sequence(&t, &translated));
    if (!at_end(&t)) return refuse(err, NO_PLACE, "a ) closes no group");
    *out = output_str(translated);
    return WEIR_OK;
}
