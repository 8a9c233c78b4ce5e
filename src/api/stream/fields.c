/* Reads the text by which a program names fields: lists, paths and orders. */
#include "api/stream/graph.h"

#include <strings.h>

#include "base/suggest.h"

str take_listed(const char **list)
{
    const char *start = *list, *end = strchrnul(start, ',');
    *list = end + (*end != '\0');
    return str_trim((str){start, (size_t)(end - start)});
}

static int find_member(weir_job *job, const layout *l, str name)
{
    suggestion nearest = {.wanted = arena_cstring(&job->arena, name)};
    int found = layout_find_member(l, nearest.wanted);
    if (found != NO_COLUMN) return found;
    for (int i = 0; i < l->member_count; i++) suggestion_offer(&nearest, l->members[i].name);
    weir_error why;
    error_set(&why, WEIR_INVALID, NO_PLACE, "%s has no field '%s'", l->described->name,
              nearest.wanted);
    suggestion_append(&nearest, &why);
    job_refuse(job, "%s", why.message);
}

int stream_find_field(const weir_stream *s, str name)
{
    return find_member(s->job, s->layout, name);
}

static str take_name(str *path)
{
    const char *dot = memchr(path->data, '.', path->size);
    str name = {path->data, dot ? (size_t)(dot - path->data) : path->size};
    *path = dot ? str_slice(*path, name.size + 1, path->size) : (str){0};
    return name;
}

field_path stream_column(const weir_stream *s, int index)
{
    member m = s->layout->members[index];
    return (field_path){m, index, expr_column(&s->job->arena, index, m.layout->type)};
}

field_path stream_follow_path(const weir_stream *s, str path)
{
    arena *a = &s->job->arena;
    field_path found = stream_column(s, stream_find_field(s, take_name(&path)));
    while (path.data) {
        const member outer = found.member;
        str name = take_name(&path);
        if (outer.layout->kind != WEIR_KIND_ROW)
            job_refuse(s->job, "'%s', which is %s, has no field '%.*s'", outer.name,
                       type_name(a, outer.layout->type), STR_ARG(name));
        int index = find_member(s->job, outer.layout, name);
        found = (field_path){outer.layout->members[index], NO_COLUMN,
                             expr_field(a, found.value, index)};
        found.member.offset += outer.offset;
    }
    return found;
}

static sort_key parse_sort_key(const weir_stream *s, str text)
{
    const char *space = memchr(text.data, ' ', text.size);
    str name = space ? (str){text.data, (size_t)(space - text.data)} : text;
    const char *way =
        arena_cstring(&s->job->arena, str_trim(str_slice(text, name.size, text.size)));
    sort_key by = {stream_find_field(s, name), .descending = strcasecmp(way, "DESC") == 0};
    if (*way && !by.descending && strcasecmp(way, "ASC") != 0)
        job_refuse(s->job, "only ASC or DESC may follow a field, not '%s'", way);
    const member *m = &s->layout->members[by.column];
    if (!type_has_order(m->layout->type))
        job_refuse(s->job, "'%s' has no order to sort by", m->name);
    by.nulls_first = !by.descending;
    return by;
}

sort_keys stream_parse_order(const weir_stream *s, const char *order)
{
    sort_keys keys = {0};
    while (order && *order)
        ARENA_PUSH(&s->job->arena, keys.items, keys.count, parse_sort_key(s, take_listed(&order)));
    return keys;
}
