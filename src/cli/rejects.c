/* weir rejects: prints the records in rejects files as they came in, to be fed back. */
#include <inttypes.h>
#include <search.h>
#include <unistd.h>
#include <xxhash.h>

#include "base/base64.h"
#include "base/terminal.h"
#include "cli/figures.h"
#include "cli/messages.h"
#include "cli/text_file.h"
#include "data/json_tree.h"

#define WRITE_BYTES (64 * KIB)

typedef enum omission {
    OMITTED_REPEAT,
    OMITTED_CUT,
    OMITTED_MADE,
    OMITTED_UNFIT,
    OMISSION_COUNT,
} omission;

static const char *const WHY_OMITTED[] = {
    "that had been set aside before",
    "of which only the start was kept",
    "that an operator made, and no input holds",
    "that a line of key, tab and value cannot hold",
};

typedef struct replay {
    const arguments *args;
    const char *path;
    arena scratch;
    buffer *nodes, *out;
    void *seen; /* a tree of hashes */
    str header, first_source;
    int64_t count, unprinted_key_count, omitted_counts[OMISSION_COUNT];
} replay;

/* Its data is NULL if the line lacks it. */
static str member(replay *r, const char *key)
{
    const json_node *line = BUFFER_ITEMS(r->nodes, json_node);
    for (const json_node *node = line + 1; node < json_after(line); node = json_after(node))
        if (!json_opens(*node->start) && str_equal(json_node_key(&r->scratch, node), str_of(key)))
            return json_node_text(&r->scratch, node);
    return (str){0};
}

static bool mentions(str text, const char *wanted)
{
    return !wanted || (text.size && memmem(text.data, text.size, wanted, strlen(wanted)));
}

static str bytes_of(replay *r, const char *name)
{
    str encoded = member(r, arena_printf(&r->scratch, "%s_base64", name));
    if (!encoded.data) return member(r, name);
    char *bytes = arena_bytes(&r->scratch, encoded.size), *end = base64_decode(bytes, encoded);
    return end ? (str){bytes, (size_t)(end - bytes)} : (str){0};
}

/* A job that is run twice sets the same records aside twice, and they must go back in once. */
static bool is_repeat(replay *r, str origin, str input)
{
    XXH64_hash_t seed = 0;
    str parts[] = {origin, member(r, "line"), member(r, "partition"), member(r, "offset")};
    for (size_t i = 0; i < COUNT_OF(parts); i++) seed = XXH64(parts[i].data, parts[i].size, seed);
    XXH128_hash_t hash = XXH3_128bits_withSeed(input.data, input.size, seed);
    if (tfind(&hash, &r->seen, XXH128_cmp)) return true;
    if (!tsearch(arena_copy(r->args->arena, &hash, sizeof hash), &r->seen, XXH128_cmp))
        memory_exhausted();
    return false;
}

static bool holds(str text, char byte)
{
    return text.size && memchr(text.data, byte, text.size);
}

/* A producer's tool ends a message at a line's end, and its key at the first tab. */
static bool fits_keyed_line(str key, str input)
{
    return !holds(key.data ? key : input, '\t') && !holds(key, '\n') && !holds(key, '\r') &&
           !holds(input, '\n') && !holds(input, '\r');
}

/* In a message, JSON may span lines. */
static str json_on_one_line(arena *a, str json)
{
    char *copy = (char *)arena_str(a, json).data;
    for (size_t i = 0; i < json.size; i++)
        if (char_is_one_of(copy[i], "\n\r")) copy[i] = ' ';
    return (str){copy, json.size};
}

static omission omission_of(replay *r, str origin, str key, str input)
{
    if (!origin.data) return OMITTED_MADE;
    if (str_starts_with(member(r, "error"), STR("the record is longer than"))) return OMITTED_CUT;
    if (is_repeat(r, origin, input)) return OMITTED_REPEAT;
    return r->args->with_keys && !fits_keyed_line(key, input) ? OMITTED_UNFIT : OMISSION_COUNT;
}

/* Under another header, the fields would go into the wrong columns. */
static weir_status begin_record(replay *r, str origin, weir_error *err)
{
    str header = member(r, "header");
    if (!r->count++) {
        r->header = arena_str(r->args->arena, header);
        r->first_source = arena_str(r->args->arena, origin);
        buffer_append_str(r->out, header);
    }
    if (str_equal(str_trim(header), str_trim(r->header))) return WEIR_OK;
    return fail(err, WEIR_BAD_DATA,
                "%.*s and %.*s do not have the same header; take one at a time, with --source",
                STR_ARG(r->first_source), STR_ARG(origin));
}

static weir_status flush(replay *r, weir_error *err)
{
    str text = buffer_str(r->out);
    r->out->size = 0;
    return terminal_write(STDOUT_FILENO, text, "standard output", err);
}

static weir_status take_line(void *context, str line, int64_t number, weir_error *err)
{
    replay *r = context;
    arena_reset(&r->scratch);
    bool is_object = *line.data == '{' &&
                     json_parse_line(json_line_copy(&r->scratch, line), r->nodes, &(json_fault){0});
    str input = is_object ? bytes_of(r, "input") : (str){0};
    if (!input.data)
        return fail(err, WEIR_BAD_DATA, "%s:%" PRId64 ": this is no line of a rejects file",
                    r->path, number);
    str topic = member(r, "topic"), origin = topic.data ? topic : member(r, "source");
    if (!mentions(origin, r->args->source_part) ||
        !mentions(member(r, "error"), r->args->error_part))
        return WEIR_OK;
    if (topic.data && input.size && json_opens(*input.data))
        input = json_on_one_line(&r->scratch, input);
    str key = bytes_of(r, "key");
    omission why = omission_of(r, origin, key, input);
    if (why != OMISSION_COUNT) {
        r->omitted_counts[why]++;
        return WEIR_OK;
    }
    TRY(begin_record(r, origin, err));
    if (key.data && r->args->with_keys) {
        buffer_append_str(r->out, key);
        buffer_append_char(r->out, '\t');
    }
    r->unprinted_key_count += key.data && !r->args->with_keys;
    buffer_append_str(r->out, input);
    buffer_append_char(r->out, '\n');
    return r->out->size >= WRITE_BYTES ? flush(r, err) : WEIR_OK;
}

static weir_status replay_all(void *context, weir_error *err)
{
    replay *r = context;
    for (int i = 0; i < r->args->operand_count; i++) {
        arena own = {.budget = r->args->arena->budget};
        text_file *f;
        r->path = r->args->operands[i];
        weir_status status = text_file_open(&own, r->path, NULL, &f, err);
        if (status == WEIR_OK) status = text_file_read_lines(f, take_line, r, err);
        arena_deinit(&own);
        TRY(status);
    }
    return flush(r, err);
}

static void leave_in_arena(void *hash)
{
    (void)hash;
}

exit_status command_rejects(const arguments *args)
{
    arena *a = args->arena;
    replay r = {args, .scratch.budget = a->budget, .nodes = buffer_new_in(a),
                .out = buffer_new_in(a)};
    weir_error err;
    weir_status status = memory_guard(replay_all, &r, &err);
    tdestroy(r.seen, leave_in_arena);
    arena_deinit(&r.scratch);
    if (status != WEIR_OK)
        return status == WEIR_CLOSED ? EXIT_FINISHED : report_failure(NULL, &err);
    for (int why = 0; why < OMISSION_COUNT; why++)
        if (r.omitted_counts[why])
            say("left out %" PRId64 " record%s %s", r.omitted_counts[why],
                plural(r.omitted_counts[why]), WHY_OMITTED[why]);
    if (r.unprinted_key_count)
        say("left out the keys of %" PRId64 " message%s; --keys prints them", r.unprinted_key_count,
            plural(r.unprinted_key_count));
    return EXIT_FINISHED;
}
