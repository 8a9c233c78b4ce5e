/* Looks at the start of a JSON input for what its user would want to be told. */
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

/* How the first line spells a key that is like `name` but for letter case, if none is `name`. */
static str find_other_case(str line, str name)
{
    str other = {0};
    for (size_t at = 1; at + name.size + 2 <= line.size; at++) {
        if (line.data[at - 1] != '"' || memcmp(line.data + at + name.size, "\":", 2) != 0) continue;
        str key = str_slice(line, at, at + name.size);
        if (str_equal(key, name)) return (str){0};
        if (str_equal_nocase(key, name)) other = key;
    }
    return other;
}

/* Such a key leaves its column NULL, which is seldom what the user meant. */
static const char *check_letter_case(arena *a, const type *row, str start)
{
    str line = str_slice(start, 0, lines_first_size(start));
    for (const field *f = row->fields; f < row->fields + row->field_count; f++) {
        str key = find_other_case(line, str_of(f->name));
        if (key.data)
            return arena_printf(
                a, "the key '%.*s' does not fill column '%s': letter case counts in JSON",
                STR_ARG(key), f->name);
    }
    return NULL;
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
