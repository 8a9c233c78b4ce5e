/* Measuring, cutting and searching text. Positions count characters from 1, and a result that is a
 * piece of its argument is a view of it. */
#include "base/chunk.h"
#include "base/utf8.h"
#include "expr/functions/text_result.h"
#include "expr/rows.h"

static str head(str text, int64_t count)
{
    return (str){text.data, count > 0 ? utf8_head_size(text, (size_t)count) : 0};
}

static str after(str text, int64_t count)
{
    return str_slice(text, head(text, count).size, text.size);
}

static str tail(str text, int64_t count)
{
    size_t size = count > 0 ? utf8_tail_size(text, (size_t)count) : 0;
    return str_slice(text, text.size - size, text.size);
}

static void char_length(call *c, const column *args, selection rows, column *out)
{
    (void)c;
    const str *texts = args[0].texts;
    int64_t *lengths = out->ints;
    FOR_EACH_ROW (row, rows) lengths[row] = (int64_t)utf8_length(texts[row]);
}

/* A negative position counts from the end, and gives nothing if that is before the start. */
static str from_position(str text, int64_t position)
{
    if (position >= 0) return position > 1 ? after(text, position - 1) : text;
    if (position < -(int64_t)text.size) return (str){0};
    str rest = tail(text, -position);
    return rest.size == text.size && (int64_t)utf8_length(text) < -position ? (str){0} : rest;
}

static void substring(call *c, const column *args, selection rows, column *out)
{
    const int64_t *lengths = c->expr->arg_count > 2 ? args[2].ints : NULL;
    FOR_EACH_ROW (row, rows) {
        str rest = from_position(args[0].texts[row], args[1].ints[row]);
        out->texts[row] = lengths ? head(rest, lengths[row]) : rest;
        out->nulls[row] = lengths && lengths[row] < 0;
    }
}

static void left(call *c, const column *args, selection rows, column *out)
{
    (void)c;
    FOR_EACH_ROW (row, rows) out->texts[row] = head(args[0].texts[row], args[1].ints[row]);
}

static void right(call *c, const column *args, selection rows, column *out)
{
    (void)c;
    FOR_EACH_ROW (row, rows) out->texts[row] = tail(args[0].texts[row], args[1].ints[row]);
}

static value overlay(call *c, const value *args)
{
    str text = args[0].as_text, inserted = args[1].as_text;
    int64_t position = args[2].as_int;
    if (position < 1 || position > (int64_t)utf8_length(text)) return args[0];
    int64_t replaced = c->expr->arg_count > 3 ? args[3].as_int : (int64_t)utf8_length(inserted);
    str rest = replaced < 0 ? (str){0} : after(after(text, position - 1), replaced);
    char *start = arena_bytes(c->arena, text.size + inserted.size);
    char *end = text_append(text_append(start, head(text, position - 1)), inserted);
    return text_value_up_to(c, start, text_append(end, rest));
}

/* ---- Trimming ---- */

static bool is_among(str character, str characters)
{
    if (characters.size == 1) return character.data[0] == characters.data[0];
    return chunk_find(characters, character, 0) != SIZE_MAX;
}

static str trim_start(str text, str characters)
{
    while (text.size && is_among(utf8_char_at(text, 0), characters))
        text = str_slice(text, utf8_char_size(text.data[0]), text.size);
    return text;
}

static str trim_end(str text, str characters)
{
    while (text.size) {
        size_t last = text.size - 1;
        while (last && utf8_is_continuation(text.data[last])) last--;
        if (!is_among(str_slice(text, last, text.size), characters)) break;
        text.size = last;
    }
    return text;
}

static void ltrim(call *c, const column *args, selection rows, column *out)
{
    (void)c;
    FOR_EACH_ROW (row, rows) out->texts[row] = trim_start(args[0].texts[row], args[1].texts[row]);
}

static void rtrim(call *c, const column *args, selection rows, column *out)
{
    (void)c;
    FOR_EACH_ROW (row, rows) out->texts[row] = trim_end(args[0].texts[row], args[1].texts[row]);
}

static void btrim(call *c, const column *args, selection rows, column *out)
{
    ltrim(c, args, rows, out);
    rtrim(c, (const column[]){*out, args[1]}, rows, out);
}

static weir_status default_to_spaces(call_site *site, weir_error *err)
{
    (void)err;
    call_site_default(site, 1, TYPE_STRING, text_value(STR(" ")));
    return WEIR_OK;
}

static weir_status resolve_trim(call_site *site, weir_error *err)
{
    value side = {0};
    call_site_literal(site, 0, &side);
    const char *name = str_equal(side.as_text, STR("BOTH"))       ? "BTRIM"
                       : str_equal(side.as_text, STR("LEADING"))  ? "LTRIM"
                       : str_equal(side.as_text, STR("TRAILING")) ? "RTRIM"
                                                                  : NULL;
    if (!name) return call_site_refuse(site, "([BOTH | LEADING | TRAILING] text FROM text)", err);
    return expr_call(site->env, name, (const expr *[]){site->args[2], site->args[1]}, 2,
                     &site->replacement, err);
}

/* ---- Searching ---- */

static int64_t position_of_byte(str text, size_t at)
{
    return at == SIZE_MAX ? 0 : (int64_t)utf8_length((str){text.data, at}) + 1;
}

/* Occurrences may overlap. */
static int64_t find_forward(str text, str needle, int64_t from, int64_t occurrence)
{
    if (!needle.size) return 1;
    size_t at = chunk_find(text, needle, from > 1 ? head(text, from - 1).size : 0);
    while (--occurrence && at != SIZE_MAX) at = chunk_find(text, needle, at + 1);
    return position_of_byte(text, at);
}

static int64_t find_backward(str text, str needle, int64_t skipped, int64_t occurrence)
{
    if (!needle.size) return position_of_byte(text, text.size);
    text.size -= tail(text, skipped).size;
    int64_t count = 0;
    for (size_t at = 0; (at = chunk_find(text, needle, at)) != SIZE_MAX; at++) count++;
    return occurrence > count ? 0 : find_forward(text, needle, 1, count - occurrence + 1);
}

static void position(call *c, const column *args, selection rows, column *out)
{
    const int64_t *from = c->expr->arg_count > 2 ? args[2].ints : NULL;
    FOR_EACH_ROW (row, rows)
        out->ints[row] =
            find_forward(args[1].texts[row], args[0].texts[row], from ? from[row] : 1, 1);
}

static value instr(call *c, const value *args)
{
    int64_t from = c->expr->arg_count > 2 ? args[2].as_int : 1;
    int64_t occurrence = c->expr->arg_count > 3 ? args[3].as_int : 1;
    if (occurrence < 1) return call_fail(c, "INSTR counts occurrences from 1");
    if (from < 0)
        return int_value(find_backward(args[0].as_text, args[1].as_text, -(from + 1), occurrence));
    return int_value(from ? find_forward(args[0].as_text, args[1].as_text, from, occurrence) : 0);
}

static uint32_t starts_with(call *c, const column *args, selection rows, uint32_t *kept)
{
    (void)c;
    RETURN_KEPT(rows, kept, row, str_starts_with(args[0].texts[row], args[1].texts[row]));
}

static uint32_t ends_with(call *c, const column *args, selection rows, uint32_t *kept)
{
    (void)c;
    uint32_t count = 0;
    FOR_EACH_ROW (row, rows) {
        str text = args[0].texts[row], suffix = args[1].texts[row];
        kept[count] = row;
        count += text.size >= suffix.size &&
                 str_equal(str_slice(text, text.size - suffix.size, text.size), suffix);
    }
    return count;
}

static value ascii(call *c, const value *args)
{
    (void)c;
    return int_value(args[0].as_text.size ? utf8_read(args[0].as_text, &(size_t){0}) : 0);
}

static value elt(call *c, const value *args)
{
    int64_t index = args[0].as_int;
    return args[0].is_null || index < 1 || index >= c->expr->arg_count ? NULL_VALUE : args[index];
}

const function STRING_FUNCTIONS[] = {
    {"CHAR_LENGTH", "s", TYPE_INT, PER_BATCH(char_length)},
    {"CHARACTER_LENGTH", "s", TYPE_INT, PER_BATCH(char_length)},
    {"SUBSTRING", "si|i", TYPE_STRING, WITH_KERNEL(.per_batch = substring, .makes_nulls = true)},
    {"SUBSTR", "si|i", TYPE_STRING, WITH_KERNEL(.per_batch = substring, .makes_nulls = true)},
    {"LEFT", "si", TYPE_STRING, PER_BATCH(left)},
    {"RIGHT", "si", TYPE_STRING, PER_BATCH(right)},
    {"OVERLAY", "ssi|i", TYPE_STRING, PER_ROW(overlay)},
    {"TRIM", "sss", .resolve = resolve_trim},
    {"TRIM", "s", TYPE_STRING, PER_BATCH(btrim), default_to_spaces},
    {"BTRIM", "s|s", TYPE_STRING, PER_BATCH(btrim), default_to_spaces},
    {"LTRIM", "s|s", TYPE_STRING, PER_BATCH(ltrim), default_to_spaces},
    {"RTRIM", "s|s", TYPE_STRING, PER_BATCH(rtrim), default_to_spaces},
    {"POSITION", "ss|i", TYPE_INT, PER_BATCH(position)},
    {"LOCATE", "ss|i", TYPE_INT, PER_BATCH(position)},
    {"INSTR", "ss|ii", TYPE_INT, PER_ROW(instr)},
    {"STARTSWITH", "yy", TYPE_BOOLEAN, WITH_KERNEL(.keep = starts_with)},
    {"ENDSWITH", "yy", TYPE_BOOLEAN, WITH_KERNEL(.keep = ends_with)},
    {"ASCII", "s", TYPE_INT, PER_ROW(ascii)},
    {"ELT", "is*", TYPE_STRING, SEEING_NULLS(elt)},
    {"ELT", "iy*", TYPE_BYTES, SEEING_NULLS(elt)},
    {0},
};
