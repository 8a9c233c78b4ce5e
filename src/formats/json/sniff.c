/* Looks at the start of a JSON input for what its user would want to be told. */
#include "base/name_index.h"
#include "data/json_tree.h"
#include "formats/json/json.h"
#include "formats/lines.h"

/* Whether the text opens as a document that was laid out over several lines does. */
static bool opens_block(str text)
{
    text = str_trim(text);
    if (text.size == 0 || !json_opens(text.data[0])) return false;
    const char *newline = memchr(text.data, '\n', text.size);
    if (newline) text = str_trim((str){text.data, (size_t)(newline - text.data)});
    char last = text.data[text.size - 1];
    return json_opens(last) || (text.data[0] == '[' && last == ',');
}

/* Takes the next text in quotes that a colon follows. */
static bool take_key(str *line, str *key)
{
    const char *end = line->size ? memmem(line->data, line->size, "\":", 2) : NULL;
    if (!end) return false;
    const char *quote = memrchr(line->data, '"', (size_t)(end - line->data));
    *key = quote ? (str){quote + 1, (size_t)(end - quote - 1)} : STR("");
    *line = str_slice(*line, (size_t)(end + 2 - line->data), line->size);
    return true;
}

/* The first column that the line names only in another letter case, or NO_NAME. */
static int find_other_case(arena *a, const type *row, str line, str *spelling)
{
    name_index columns = {0};
    for (int i = 0; i < row->field_count; i++)
        name_index_add(a, &columns, str_of(row->fields[i].name));
    str *keys = ARENA_NEW(a, str, row->field_count);
    for (str key; take_key(&line, &key);)
        for (int i = NO_NAME; name_index_next(&columns, key, &i);)
            if (!str_equal(keys[i], str_of(row->fields[i].name))) keys[i] = key;
    for (int i = 0; i < row->field_count; i++) {
        *spelling = keys[i];
        if (keys[i].size && !str_equal(keys[i], str_of(row->fields[i].name))) return i;
    }
    return NO_NAME;
}

/* Such a key leaves its column NULL, which is seldom what the user meant. */
static const char *check_letter_case(arena *a, const type *row, str start)
{
    arena_mark mark = arena_save(a);
    str key;
    int unfilled = find_other_case(a, row, str_slice(start, 0, lines_first_size(start)), &key);
    arena_rewind(a, mark);
    if (unfilled == NO_NAME) return NULL;
    return arena_printf(a, "the key '%.*s' does not fill column '%s': letter case counts in JSON",
                        STR_ARG(key), row->fields[unfilled].name);
}

weir_status json_sniff(arena *a, const decode_request *request, str start, sniffed *out,
                       weir_error *err)
{
    *out = (sniffed){.notice = check_letter_case(a, request->row, start)};
    if (!opens_block(start)) return WEIR_OK;

    /* One line that was cut short is only a bad record. It is a document if the rest agrees. */
    const char *copy = json_line_copy(a, start);
    json_fault fault;
    const char *end = json_skip_value(json_skip_space(copy), 0, &fault);
    str rest = str_slice(start, (size_t)((end ? end : fault.at) - copy), start.size);
    if (str_trim(rest).size && !(end && opens_block(rest))) return WEIR_OK;
    return fail(err, WEIR_BAD_DATA,
                "the JSON is pretty-printed over several lines, but the json format reads one "
                "object on each line; convert it with jq -c '%s'",
                *json_skip_space(copy) == '[' ? ".[]" : ".");
}
