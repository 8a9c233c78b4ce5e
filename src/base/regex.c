/* Compiling and searching. PCRE2 limits the work at each starting point, not that of a search, so
 * a search that may be long goes through the starting points in slices and watches the time. */
#include "base/regex.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>
#include <time.h>

#include "base/java_regex/translate.h"
#include "base/utf8.h"

#define STEPS_PER_SLICE 50000000 /* a few tenths of a second */
#define LONGEST_SLICE_BYTES 4096
/* A scan that never backtracks is no step to PCRE2, and each starting point may scan all the text.
 */
#define SCANNED_BYTES_PER_SLICE (256 * MIB)
#define TIME_LIMIT_NANOS INT64_C(700000000)
#define MATCHES_PER_TIMING 64
#define MAX_STACK_BYTES (16 * MIB)

struct regex {
    pcre2_code *code;
    int group_count;
    uint32_t least_size; /* of the text from a match's start on */
    bool is_machine_code;
    bool is_anchored; /* to where the search starts, so it cannot be cut into slices */
};

struct regex_matcher {
    pcre2_match_context *context;
    pcre2_jit_stack *stack;
    pcre2_match_data *data;
    const PCRE2_SIZE *offsets; /* the start and end of each group */
    int group_capacity;

    const regex *regex;
    str text;
    uint64_t match_count; /* in this text */
    int64_t deadline_nanos;
};

static void free_code(void *code)
{
    pcre2_code_free(code);
}

/* Before an atomic group that may be empty, PCRE2 10.42 makes a repetition possessive that must not
 * be, so that \w*(?:-x)?+[a-z] misses "ab". */
static uint32_t workaround_for(str pattern)
{
    static const char *const SIGNS[] = {"(?>", ")?+", "}+"};
    for (size_t i = 0; i < COUNT_OF(SIGNS); i++)
        if (memmem(pattern.data, pattern.size, SIGNS[i], strlen(SIGNS[i])))
            return PCRE2_NO_AUTO_POSSESS;
    return 0;
}

weir_status regex_compile(arena *a, str pattern, regex_dialect dialect, const regex **out,
                          weir_error *err)
{
    if (dialect == REGEX_JAVA) TRY(java_regex_translate(a, pattern, &pattern, err));
    if (!pattern.size) pattern = STR("");
    int problem;
    pcre2_code *code = pcre2_compile((PCRE2_SPTR)pattern.data, pattern.size,
                                     PCRE2_UTF | PCRE2_NEVER_BACKSLASH_C | PCRE2_USE_OFFSET_LIMIT |
                                         workaround_for(pattern),
                                     &problem, &(PCRE2_SIZE){0}, NULL);
    if (!code) {
        if (problem == PCRE2_ERROR_HEAP_FAILED) memory_exhausted();
        PCRE2_UCHAR message[256];
        pcre2_get_error_message(problem, message, sizeof message);
        return refuse(err, NO_PLACE, "%s", (const char *)message);
    }
    arena_defer(a, free_code, code);

    uint32_t group_count, options;
    pcre2_pattern_info(code, PCRE2_INFO_CAPTURECOUNT, &group_count);
    pcre2_pattern_info(code, PCRE2_INFO_ALLOPTIONS, &options);
    regex *re = ARENA_NEW(a, regex, 1);
    re->code = code;
    pcre2_pattern_info(code, PCRE2_INFO_MINLENGTH, &re->least_size);
    re->group_count = (int)group_count;
    re->is_machine_code = pcre2_jit_compile(code, PCRE2_JIT_COMPLETE) == 0;
    re->is_anchored = (options & PCRE2_ANCHORED) || memmem(pattern.data, pattern.size, "\\G", 2);
    *out = re;
    return WEIR_OK;
}

bool regex_may_match_empty(const regex *re)
{
    uint32_t may;
    pcre2_pattern_info(re->code, PCRE2_INFO_MATCHEMPTY, &may);
    return may;
}

int regex_group_count(const regex *re)
{
    return re->group_count;
}

/* -1 if there is none of that name. */
static int group_number(const regex *re, const char *name)
{
    int number = pcre2_substring_number_from_name(re->code, (PCRE2_SPTR)name);
    return number < 0 ? -1 : number;
}

static void free_matcher(void *matcher)
{
    regex_matcher *m = matcher;
    pcre2_match_data_free(m->data);
    pcre2_match_context_free(m->context);
    pcre2_jit_stack_free(m->stack);
}

regex_matcher *regex_matcher_new(arena *a)
{
    regex_matcher *m = ARENA_NEW(a, regex_matcher, 1);
    arena_defer(a, free_matcher, m);
    m->context = pcre2_match_context_create(NULL);
    if (!m->context) memory_exhausted();
    m->stack = pcre2_jit_stack_create(32 * KIB, MAX_STACK_BYTES, NULL);
    pcre2_jit_stack_assign(m->context, NULL, m->stack);
    pcre2_set_heap_limit(m->context, MAX_STACK_BYTES / KIB);
    return m;
}

/* Counts this thread's own time, so that a busy machine fails no search. */
static bool is_out_of_time(regex_matcher *m)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    int64_t nanos = now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
    if (!m->deadline_nanos) m->deadline_nanos = nanos + TIME_LIMIT_NANOS;
    return nanos > m->deadline_nanos;
}

/* Tries the starting points from `from` to `last`. */
static int search_slice(regex_matcher *m, size_t from, size_t last)
{
    const regex *re = m->regex;
    uint32_t starts = re->is_anchored ? 1 : (uint32_t)(last - from) + 1;
    pcre2_set_match_limit(m->context, STEPS_PER_SLICE / starts);
    pcre2_set_offset_limit(m->context, last < m->text.size ? last : PCRE2_UNSET);
    return (re->is_machine_code ? pcre2_jit_match
                                : pcre2_match)(re->code, (PCRE2_SPTR)m->text.data, m->text.size,
                                               from, PCRE2_NO_UTF_CHECK, m->data, m->context);
}

static regex_outcome search(regex_matcher *m, size_t from)
{
    str text = m->text;
    if (text.size - from < m->regex->least_size) return REGEX_NOT_FOUND;
    size_t slice = LONGEST_SLICE_BYTES;
    if (text.size > SCANNED_BYTES_PER_SLICE / LONGEST_SLICE_BYTES)
        slice = MAX(SCANNED_BYTES_PER_SLICE / text.size, 64);
    for (;;) {
        size_t last = m->regex->is_anchored ? text.size : MIN(from + slice, text.size);
        int result = search_slice(m, from, last);
        if (result >= 0) return REGEX_FOUND;
        if (result == PCRE2_ERROR_NOMATCH) {
            if (last == text.size) return REGEX_NOT_FOUND;
            for (from = last + 1; from < text.size && utf8_is_continuation(text.data[from]);)
                from++;
        } else if (result == PCRE2_ERROR_MATCHLIMIT && last > from && !m->regex->is_anchored) {
            slice = (last - from) / 16; /* fewer starting points, with more steps for each */
        } else {
            return REGEX_GAVE_UP;
        }
        if (is_out_of_time(m)) return REGEX_GAVE_UP;
    }
}

regex_outcome regex_find(regex_matcher *m, const regex *re, str text)
{
    if (UNLIKELY(re->group_count >= m->group_capacity)) {
        pcre2_match_data *data = pcre2_match_data_create((uint32_t)re->group_count + 1, NULL);
        if (!data) memory_exhausted();
        pcre2_match_data_free(m->data);
        m->data = data;
        m->offsets = pcre2_get_ovector_pointer(data);
        m->group_capacity = re->group_count + 1;
    }
    m->regex = re;
    m->text = text.size ? text : STR("");
    m->match_count = 0;
    m->deadline_nanos = 0;
    return search(m, 0);
}

regex_outcome regex_find_next(regex_matcher *m)
{
    size_t from = m->offsets[1];
    if (from == m->offsets[0]) {
        if (from == m->text.size) return REGEX_NOT_FOUND;
        from += utf8_char_size(m->text.data[from]);
    }
    if (++m->match_count % MATCHES_PER_TIMING == 0 && is_out_of_time(m)) return REGEX_GAVE_UP;
    return search(m, from);
}

str regex_match(const regex_matcher *m)
{
    return str_slice(m->text, m->offsets[0], m->offsets[1]);
}

bool regex_group(const regex_matcher *m, int number, str *out)
{
    assert(number >= 0 && number <= m->regex->group_count);
    const PCRE2_SIZE *offsets = &m->offsets[2 * number];
    if (offsets[0] == PCRE2_UNSET) return false;
    *out = str_slice(m->text, offsets[0], offsets[1]);
    return true;
}

/* Literal text, then a group unless that is -1. */
typedef struct replacement_piece {
    str text;
    int group;
} replacement_piece;

struct regex_replacement {
    replacement_piece *pieces;
    int count;
};

/* Reads what follows a '$'; -1 if it is no group. */
static int read_group_reference(arena *a, const regex *re, str source, size_t *at)
{
    if (*at < source.size && source.data[*at] == '{') {
        const char *name = source.data + *at + 1;
        const char *end = memchr(name, '}', source.size - *at - 1);
        if (!end) return -1;
        *at = (size_t)(end + 1 - source.data);
        return group_number(re, arena_cstring(a, (str){name, (size_t)(end - name)}));
    }
    int number = -1;
    for (; *at < source.size && source.data[*at] >= '0' && source.data[*at] <= '9'; ++*at) {
        int longer = MAX(number, 0) * 10 + (source.data[*at] - '0');
        if (longer > re->group_count) break;
        number = longer;
    }
    return number;
}

weir_status regex_replacement_compile(arena *a, const regex *re, str source,
                                      const regex_replacement **out, weir_error *err)
{
    regex_replacement *made = ARENA_NEW(a, regex_replacement, 1);
    char *text = arena_bytes(a, source.size);
    size_t size = 0;
    for (size_t at = 0; at < source.size;) {
        char next = source.data[at++];
        if (next == '$') {
            int group = read_group_reference(a, re, source, &at);
            if (group < 0)
                return refuse(err, NO_PLACE, "a $ names no group of the regex; write \\$ for a $");
            ARENA_PUSH(a, made->pieces, made->count, (replacement_piece){{text, size}, group});
            text += size;
            size = 0;
        } else if (next == '\\' && at == source.size) {
            return refuse(err, NO_PLACE, "it ends with a lone \\; write \\\\ for a \\");
        } else {
            text[size++] = (char)(next == '\\' ? source.data[at++] : next);
        }
    }
    if (size) ARENA_PUSH(a, made->pieces, made->count, (replacement_piece){{text, size}, -1});
    *out = made;
    return WEIR_OK;
}

const regex_replacement *regex_replacement_literal(arena *a, str text)
{
    regex_replacement *made = ARENA_NEW(a, regex_replacement, 1);
    ARENA_PUSH(a, made->pieces, made->count, (replacement_piece){text, -1});
    return made;
}

bool regex_replace_all(regex_matcher *m, const regex *re, str text,
                       const regex_replacement *replacement, size_t limit_bytes, buffer *out)
{
    size_t copied = 0;
    regex_outcome outcome = regex_find(m, re, text);
    for (; outcome == REGEX_FOUND && out->size <= limit_bytes; outcome = regex_find_next(m)) {
        buffer_append_str(out, str_slice(m->text, copied, m->offsets[0]));
        copied = m->offsets[1];
        for (int i = 0; i < replacement->count && out->size <= limit_bytes; i++) {
            const replacement_piece *piece = &replacement->pieces[i];
            str group;
            buffer_append_str(out, piece->text);
            if (piece->group >= 0 && regex_group(m, piece->group, &group))
                buffer_append_str(out, group);
        }
    }
    buffer_append_str(out, str_slice(m->text, copied, text.size));
    return outcome == REGEX_NOT_FOUND && out->size <= limit_bytes;
}
