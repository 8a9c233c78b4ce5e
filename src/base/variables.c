#include "base/variables.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <xxhash.h>

#include "base/buffer.h"
#include "base/secret.h"

#define LETTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz_"
/* A shorter value may be in a message by chance: 2 is hidden only between quotes, and "test" only
 * as a whole word. */
#define WORD_BYTES 4
#define DISTINCT_BYTES 8
#define PART_SEPARATORS " ,;:/@?&=[]"

typedef struct disguise {
    str value, shown;
    const struct disguise *next;
} disguise;

static _Atomic(const disguise *) taken;

/* ---- Expanding ---- */

typedef struct reference {
    const char *start, *end;
    const char *name;
    const char *fallback; /* or NULL */
} reference;

static bool find_reference(arena *a, const char *from, reference *out)
{
    for (const char *at = from; (at = strstr(at, "${")); at += 2) {
        const char *name = at + 2, *after = name + strspn(name, LETTERS "0123456789");
        const char *brace = strchr(after, '}');
        bool has_fallback = strncmp(after, ":-", 2) == 0;
        if (!strspn(name, LETTERS) || !brace || (brace != after && !has_fallback)) continue;
        *out =
            (reference){at, brace + 1, arena_cstring(a, (str){name, (size_t)(after - name)}), NULL};
        if (has_fallback) out->fallback = arena_cstring(a, (str){after + 2, brace - after - 2});
        return true;
    }
    return false;
}

static bool is_escaped(const char *text, const reference *r)
{
    return r->start > text && r->start[-1] == '$';
}

/* Returns a copy of the value that is never freed. */
static const char *remember(const char *value, const char *shown)
{
    static memory budget;
    for (const disguise *d = taken; d; d = d->next)
        if (str_equal(d->value, str_of(value)) && str_equal(d->shown, str_of(shown)))
            return d->value.data;
    disguise *d = memory_alloc_zeroed(&budget, sizeof *d + strlen(value) + strlen(shown) + 2);
    char *copy = (char *)(d + 1), *shown_copy = stpcpy(copy, value) + 1;
    stpcpy(shown_copy, shown);
    *d = (disguise){str_of(copy), str_of(shown_copy), taken};
    while (!atomic_compare_exchange_weak(&taken, &d->next, d)) continue;
    return copy;
}

/* An address is also shown without its password. */
static const char *take(arena *a, const char *value, const char *written)
{
    const char *shown = secret_strip(a, written);
    remember(secret_strip(a, value), shown);
    return remember(value, shown);
}

bool variables_expand(option *given, diagnostics *found)
{
    arena *a = found->arena;
    const char *rest = given->value, *done = "";
    bool has_taken = false;
    for (reference r; !given->written && find_reference(a, rest, &r); rest = r.end) {
        if (is_escaped(rest, &r)) {
            done = arena_printf(a, "%s%.*s%.*s", done, (int)(r.start - rest - 1), rest,
                                (int)(r.end - r.start), r.start);
            continue;
        }
        const char *value = getenv(r.name);
        if (!value && !r.fallback) {
            diagnostics_refuse(found, given->value_at,
                               "'%s' needs the environment variable %s, which is not set",
                               given->key, r.name);
            return false;
        }
        has_taken = true;
        value = r.fallback && (!value || !*value)
                    ? r.fallback
                    : take(a, value, arena_printf(a, "${%s}", r.name));
        done = arena_printf(a, "%s%.*s%s", done, (int)(r.start - rest), rest, value);
    }
    if (rest == given->value) return true;
    done = arena_printf(a, "%s%s", done, rest);
    given->written = given->value;
    given->value = has_taken ? take(a, done, given->written) : remember(done, done);
    return true;
}

bool variables_expand_all(option_list options, diagnostics *found)
{
    bool are_set = true;
    for (int i = 0; i < options.count; i++) are_set &= variables_expand(&options.items[i], found);
    return are_set;
}

/* ---- Hiding ---- */

static bool are_one_word(char left, char right)
{
    return isalnum((unsigned char)left) && isalnum((unsigned char)right);
}

/* How many bytes at `at` are the value, or 0. A text that `is_cut` may end within it. */
static size_t match(const disguise *d, char before, const char *at, bool is_cut)
{
    size_t size = is_cut ? strnlen(at, d->value.size) : d->value.size;
    if (!size || strncmp(at, d->value.data, size) != 0) return 0;
    if (size >= DISTINCT_BYTES) return size;
    bool stands_out = size < WORD_BYTES
                          ? char_is_one_of(before, "'\"`") && at[size] == before
                          : !are_one_word(before, *at) && !are_one_word(at[size - 1], at[size]);
    return stands_out ? size : 0;
}

static void hide(const disguise *list, char *text, size_t capacity)
{
    char *last = text + capacity - 1;
    bool is_cut = strlen(text) == capacity - 1;
    for (char *at = text; *at;) {
        size_t size = 0;
        str shown = {0};
        for (const disguise *d = list; d; d = d->next) {
            /* What has been hidden already stands for itself. */
            bool is_hidden = strncmp(at, d->shown.data, d->shown.size) == 0;
            size_t found = match(d, at > text ? at[-1] : '\0', at, is_cut);
            if (is_hidden) found = MAX(found, d->shown.size);
            if (found > size) size = found, shown = d->shown;
        }
        if (!size) {
            at++;
            continue;
        }
        shown.size = MIN(shown.size, (size_t)(last - at));
        size_t kept = MIN(strlen(at + size), (size_t)(last - at) - shown.size);
        is_cut |= at[size + kept] != '\0';
        memmove(at + shown.size, at + size, kept);
        at = mempcpy(at, shown.data, shown.size);
        at[kept] = '\0';
    }
}

void variables_hide(char *text, size_t capacity)
{
    if (taken) hide(taken, text, capacity);
}

void variables_hide_part(char *text, size_t capacity, const char *whole, str part)
{
    char written[KIB];
    snprintf(written, sizeof written, "%s", whole);
    variables_hide(written, sizeof written);
    bool has_variable = !str_starts_with(str_of(whole), str_of(written));
    if (has_variable && part.size && !memmem(written, strlen(written), part.data, part.size))
        hide(&(disguise){part, STR(SECRET_MASK), NULL}, text, capacity);
}

void variables_hide_parts(char *text, size_t capacity, const char *whole)
{
    for (const char *at = whole; *(at += strspn(at, PART_SEPARATORS));) {
        str part = {at, strcspn(at, PART_SEPARATORS)};
        at += part.size;
        bool is_label = *at == '=' || strncmp(at, "://", 3) == 0;
        if (!is_label) variables_hide_part(text, capacity, whole, part);
    }
}

const char *variables_shown(const char *value)
{
    for (const disguise *d = taken; d; d = d->next)
        if (d->value.data == value) return d->shown.data;
    return value;
}

static const char *hidden_copy(arena *a, const disguise *list, const char *text)
{
    if (!list) return text;
    size_t capacity = 2 * strlen(text) + KIB;
    char *copy = arena_bytes(a, capacity);
    stpcpy(copy, text);
    hide(list, copy, capacity);
    arena_trim(a, copy + strlen(copy) + 1);
    return copy;
}

const char *variables_hidden(arena *a, const char *text)
{
    return hidden_copy(a, taken, text);
}

static const disguise *add(arena *a, const disguise *list, const char *value, const char *shown)
{
    return arena_copy(a, &(disguise){str_of(secret_strip(a, value)), str_of(shown), list},
                      sizeof(disguise));
}

const char *variables_hidden_of(arena *a, option_list options, const char *text)
{
    const disguise *list = NULL;
    for (const option *o = options.items; o < options.items + options.count; o++) {
        if (!o->written || secret_is_key(str_of(o->key))) continue;
        const char *rest = secret_strip(a, o->written);
        list = add(a, list, o->value, rest);
        for (reference r; find_reference(a, rest, &r); rest = r.end) {
            const char *value = getenv(r.name);
            if (value) list = add(a, list, value, arena_printf(a, "${%s}", r.name));
        }
    }
    return hidden_copy(a, list, text);
}

const char *variables_as_written(arena *a, const option *given)
{
    const char *written = given->written ? secret_strip(a, given->written) : NULL;
    return written && strcmp(written, secret_strip(a, given->value)) != 0 ? written : NULL;
}

const char *variables_fingerprint(arena *a, const char *text)
{
    return arena_printf(a, "%08x", XXH32(text, strlen(text), 0));
}
