/* Parses option values, with Flink's spellings of sizes and durations. */
#include "base/option.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>

#include "base/name_index.h"

typedef struct unit {
    const char *names;
    int64_t factor;
} unit;

static const unit NO_UNITS[] = {{"", 1}, {0}};

static const unit SIZE_UNITS[] = {
    {"|b|bytes", 1},
    {"k|kb|kib|kibibytes", KIB},
    {"m|mb|mib|mebibytes", MIB},
    {"g|gb|gib|gibibytes", GIB},
    {"t|tb|tib|tebibytes", 1024 * GIB},
    {0},
};

static const unit DURATION_UNITS[] = {
    {"|ms|milli|millis|millisecond|milliseconds", 1},
    {"s|sec|secs|second|seconds", 1000},
    {"m|min|minute|minutes", 60000},
    {"h|hour|hours", 3600000},
    {"d|day|days", 86400000},
    {0},
};

/* Which of the '|'-separated names `text` is, or -1. */
static int choice_index(const char *names, str text)
{
    for (int index = 0;; index++) {
        size_t size = strcspn(names, "|");
        if (str_equal_nocase((str){names, size}, text)) return index;
        if (!names[size]) return -1;
        names += size + 1;
    }
}

static bool parse_quantity(const char *text, const unit *units, int64_t *out)
{
    text += strspn(text, " ");
    if (!isdigit((unsigned char)*text)) return false;
    char *rest;
    errno = 0;
    long long number = strtoll(text, &rest, 10);
    if (errno) return false;
    for (; units->names; units++) {
        if (choice_index(units->names, str_trim(str_of(rest))) >= 0)
            return !__builtin_mul_overflow(number, units->factor, out);
    }
    return false;
}

bool option_parse_duration(const char *text, int64_t *out_ms)
{
    return parse_quantity(text, DURATION_UNITS, out_ms);
}

const option *option_find(option_list options, const char *key)
{
    for (int i = options.count - 1; i >= 0; i--)
        if (strcmp(options.items[i].key, key) == 0) return &options.items[i];
    return NULL;
}

option_list options_merge(arena *a, option_list base, option_list changes)
{
    name_index changed = {0};
    for (int i = 0; i < changes.count; i++)
        name_index_add(a, &changed, str_of(changes.items[i].key));
    option_list merged = {0};
    for (int i = 0; i < base.count; i++)
        if (name_index_find(&changed, str_of(base.items[i].key)) == NO_NAME)
            ARENA_PUSH(a, merged.items, merged.count, base.items[i]);
    for (int i = 0; i < changes.count; i++)
        ARENA_PUSH(a, merged.items, merged.count, changes.items[i]);
    return merged;
}

const option_spec *option_spec_find(const option_spec *specs, const char *key)
{
    for (; specs->key; specs++) {
        size_t stem = strcspn(specs->key, "*");
        if (strncmp(specs->key, key, specs->key[stem] ? stem : stem + 1) == 0) return specs;
    }
    return NULL;
}

/* Returns NULL, or what the value should have been. */
static const char *parse_value(const option_spec *spec, const char *text, void *field)
{
    switch (spec->kind) {
    case OPTION_TEXT: *(const char **)field = text; return NULL;
    case OPTION_BOOL: {
        int index = choice_index("false|true", str_trim(str_of(text)));
        if (index < 0) return "true or false";
        *(bool *)field = index;
        return NULL;
    }
    case OPTION_INT: return parse_quantity(text, NO_UNITS, field) ? NULL : "a whole number";
    case OPTION_SIZE:
        return parse_quantity(text, SIZE_UNITS, field) ? NULL : "a size such as 64 mb";
    case OPTION_DURATION:
        return option_parse_duration(text, field) ? NULL : "a duration such as 500 ms, 5 s or 1 h";
    case OPTION_CHOICE: {
        int index = choice_index(spec->choices, str_trim(str_of(text)));
        if (index < 0) return spec->choices;
        *(int *)field = index;
        return NULL;
    }
    case OPTION_IGNORED: break;
    }
    return NULL;
}

void option_set_defaults(const option_spec *specs, void *target)
{
    for (; specs->key; specs++)
        if (specs->initial) parse_value(specs, specs->initial, (char *)target + specs->offset);
}

weir_status option_apply(const option_spec *spec, const option *given, void *target,
                         weir_error *err)
{
    const char *expected = parse_value(spec, given->value, (char *)target + spec->offset);
    if (!expected) return WEIR_OK;
    return refuse(err, given->value_at, "'%s' takes %s, not '%s'", given->key, expected,
                  given->value);
}

void option_apply_all(const option_spec *specs, option_list options, void *target,
                      diagnostics *found)
{
    option_set_defaults(specs, target);
    for (int i = 0; i < options.count; i++) {
        const option_spec *spec = option_spec_find(specs, options.items[i].key);
        weir_error err;
        if (spec && option_apply(spec, &options.items[i], target, &err) != WEIR_OK)
            diagnostics_add(found, &err);
    }
}

const char *option_local_path(const option *given, diagnostics *found)
{
    const char *text = given->value;
    size_t scheme = strspn(text, "abcdefghijklmnopqrstuvwxyz0123456789+");
    if (strncmp(text, "file://", strlen("file://")) == 0) {
        text += strlen("file://");
    } else if (strncmp(text, "file:/", strlen("file:/")) == 0) {
        text += strlen("file:");
    } else if (strncmp(text + scheme, "://", 3) == 0) {
        diagnostics_refuse(found, given->value_at, "'%s' must be local; %.*s:// is not supported",
                           given->key, (int)scheme, text);
    }
    if (!*text) diagnostics_refuse(found, given->value_at, "'%s' cannot be empty", given->key);
    return text;
}
