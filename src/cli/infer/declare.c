#include "cli/infer/declare.h"

#include <ctype.h>

#include "base/name_index.h"

static void append_quoted(buffer *out, str text, char mark)
{
    buffer_append_char(out, mark);
    for (size_t i = 0; i < text.size; i++) {
        bool is_variable =
            mark == '\'' && str_starts_with(str_slice(text, i, text.size), STR("${"));
        if (text.data[i] == mark || is_variable) buffer_append_char(out, text.data[i]);
        buffer_append_char(out, text.data[i]);
    }
    buffer_append_char(out, mark);
}

const char *declare_name(arena *a, const char *path)
{
    const char *file = basename(path);
    char *name = arena_cstring(a, (str){file, strcspn(file, ".")});
    for (char *c = name; *c; c++)
        if (!isalnum((unsigned char)*c)) *c = '_';
    return arena_printf(a, "`%s`", isalpha((unsigned char)*name) ? name : "t");
}

static bool can_be_named(str name)
{
    return name.size && !memchr(name.data, '\0', name.size);
}

static bool is_row(const guess *g)
{
    for (int i = 0; i < g->member_count; i++)
        if (!can_be_named(g->members[i]->name)) return false;
    return g->member_count && !g->has_many_keys;
}

static void append_type(buffer *out, const survey *s, const guess *g)
{
    if (g->classes == 1u << CLASS_ARRAY) {
        buffer_append_str(out, STR("ARRAY<"));
        append_type(out, s, g->element);
        buffer_append_char(out, '>');
    } else if (g->classes != 1u << CLASS_OBJECT) {
        buffer_append_str(out, str_of(type_name(s->arena, guess_type(s->arena, g, s->spelling))));
    } else if (!is_row(g)) {
        buffer_append_str(out, STR("MAP<STRING, STRING>"));
    } else {
        for (int i = 0; i < g->member_count; i++) {
            buffer_append_str(out, i ? STR(", ") : STR("ROW<"));
            append_quoted(out, g->members[i]->name, '`');
            buffer_append_char(out, ' ');
            append_type(out, s, g->members[i]);
        }
        buffer_append_char(out, '>');
    }
}

/* NULL for a column that can be declared. */
static const char *why_left_out(const name_index *names, const guess *g)
{
    if (!g->name.size) return "it has no name";
    if (!can_be_named(g->name)) return "its name has a NUL";
    int count = 0;
    for (int i = NO_NAME; count < 2 && name_index_next(names, g->name, &i);)
        count += str_equal(names->names[i], g->name);
    return count > 1 ? "another has the same name" : NULL;
}

static bool append_columns(buffer *out, const survey *s)
{
    arena *a = s->arena;
    int count = s->record.member_count, last = -1;
    name_index names = {0};
    for (int i = 0; i < count; i++) name_index_add(a, &names, s->record.members[i]->name);
    for (int i = 0; i < count; i++)
        if (!why_left_out(&names, s->record.members[i])) last = i;
    for (int i = 0; i < count; i++) {
        const guess *g = s->record.members[i];
        const char *why = why_left_out(&names, g);
        if (why && g->value_count)
            buffer_printf(out, "  -- field %d is left out: %s\n", i + 1, why);
        if (why) continue;
        buffer_append_str(out, STR("  "));
        append_quoted(out, g->name, '`');
        buffer_append_char(out, ' ');
        append_type(out, s, g);
        const char *remark = guess_remark(a, g, s->spelling);
        buffer_printf(out, "%s%s%s\n", i < last ? "," : "", remark ? " -- " : "",
                      remark ? remark : "");
    }
    return last >= 0;
}

const char *declare_table(const survey *s, const char *name, option_list options)
{
    buffer *out = buffer_new_in(s->arena);
    buffer_printf(out, "CREATE TABLE %s (\n", name);
    if (!append_columns(out, s)) return NULL;
    for (int i = 0; i < options.count; i++) {
        buffer_printf(out, "%s\n  '%s' = ", i ? "," : ") WITH (", options.items[i].key);
        append_quoted(out, str_of(options.items[i].value), '\'');
    }
    buffer_append_str(out, STR("\n);\n"));
    return arena_cstring(s->arena, buffer_str(out));
}
