/* Derives what follows from a layout's kind and parts. */
#include "record/layout.h"

static void gather_strings(arena *a, layout *row)
{
    size_t *offsets = NULL;
    int count = 0;
    for (const member *m = row->members; m < row->members + row->member_count; m++) {
        if (m->layout->points_elsewhere && !m->layout->string_count) return;
        for (int i = 0; i < m->layout->string_count; i++)
            ARENA_PUSH(a, offsets, count, m->offset + m->layout->string_offsets[i]);
    }
    row->string_offsets = offsets;
    row->string_count = count;
}

static void derive_row(arena *a, layout *l)
{
    field *fields = ARENA_ARRAY(a, field, l->member_count);
    for (int i = 0; i < l->member_count; i++) {
        const layout *part = l->members[i].layout;
        fields[i] = (field){l->members[i].name, part->type};
        l->points_elsewhere |= part->points_elsewhere;
        l->alignment = MAX(l->alignment, part->alignment);
    }
    l->row = l->type = type_row(a, fields, l->member_count);
    gather_strings(a, l);
}

const layout *layout_finish(arena *a, layout draft)
{
    layout *l = arena_copy(a, &draft, sizeof draft);
    const layout *element = l->element;
    l->alignment = 1;
    switch (l->kind) {
    case WEIR_KIND_ROW: derive_row(a, l); return l;
    case WEIR_KIND_SCALAR:
        l->points_elsewhere = l->type->storage == STORAGE_TEXT;
        l->string_offsets = ARENA_NEW(a, size_t, 1);
        l->string_count = type_is_text(l->type);
        l->alignment = l->size;
        break;
    case WEIR_KIND_C_STRING:
    case WEIR_KIND_CHARS:
        l->type = type_simple(TYPE_STRING);
        l->points_elsewhere = l->kind == WEIR_KIND_C_STRING;
        break;
    case WEIR_KIND_ARRAY:
    case WEIR_KIND_NULLABLE:
        l->type = l->kind == WEIR_KIND_ARRAY ? type_array(a, element->type) : element->type;
        l->points_elsewhere = element->points_elsewhere;
        l->alignment = element->alignment;
        break;
    case WEIR_KIND_LIST:
    case WEIR_KIND_MAP:
        l->type = l->kind == WEIR_KIND_LIST
                      ? type_array(a, element->type)
                      : type_map(a, element->row->fields[0].type, element->row->fields[1].type);
        l->points_elsewhere = true;
        break;
    }
    if (l->points_elsewhere && l->kind != WEIR_KIND_ARRAY && l->kind != WEIR_KIND_NULLABLE)
        l->alignment = _Alignof(void *);
    l->members = arena_copy(a, &(member){"value", 0, l}, sizeof(member));
    l->member_count = 1;
    l->row = type_row(a, &(field){"value", l->type}, 1);
    return l;
}

const layout *layout_of_members(arena *a, const char *name, const member *members, int count)
{
    member *placed = ARENA_ARRAY(a, member, count);
    weir_field *fields = ARENA_NEW(a, weir_field, count);
    size_t size = 0, alignment = 1;
    for (int i = 0; i < count; i++) {
        const layout *part = members[i].layout;
        size = round_up(size, part->alignment);
        placed[i] = (member){members[i].name, size, part};
        fields[i] =
            (weir_field){members[i].name, part->described, size, part->size, part->described->form};
        size += part->size;
        alignment = MAX(alignment, part->alignment);
    }
    weir_type described = {WEIR_KIND_ROW, name,          round_up(size, alignment), NULL,
                           fields,        (size_t)count, WEIR_FORM_STRUCT};
    return layout_finish(a,
                         (layout){arena_copy(a, &described, sizeof described), WEIR_KIND_ROW,
                                  described.size_bytes, .members = placed, .member_count = count});
}

int layout_find_member(const layout *l, const char *name)
{
    for (int i = 0; i < l->member_count; i++)
        if (strcmp(l->members[i].name, name) == 0) return i;
    return -1;
}

bool layout_equal(const layout *x, const layout *y)
{
    if (x->kind != y->kind || x->size != y->size || !type_equal(x->type, y->type)) return false;
    if (x->kind != WEIR_KIND_ROW) return !x->element || layout_equal(x->element, y->element);
    for (int i = 0; i < x->member_count; i++)
        if (x->members[i].offset != y->members[i].offset ||
            !layout_equal(x->members[i].layout, y->members[i].layout))
            return false;
    return true;
}

const char *layout_signature(arena *a, const layout *l)
{
    static const char *const KINDS[] = {
        [WEIR_KIND_C_STRING] = "C_STRING", [WEIR_KIND_CHARS] = "CHARS", [WEIR_KIND_ROW] = "ROW",
        [WEIR_KIND_ARRAY] = "ARRAY",       [WEIR_KIND_LIST] = "LIST",   [WEIR_KIND_MAP] = "MAP",
        [WEIR_KIND_NULLABLE] = "NULLABLE"};
    const char *text = arena_printf(
        a, "%s/%zu", l->kind == WEIR_KIND_SCALAR ? type_name(a, l->type) : KINDS[l->kind], l->size);
    if (l->element) return arena_printf(a, "%s<%s>", text, layout_signature(a, l->element));
    if (l->kind != WEIR_KIND_ROW) return text;
    for (const member *m = l->members; m < l->members + l->member_count; m++)
        text = arena_printf(a, "%s%s%s@%zu %s", text, m == l->members ? "<" : ", ", m->name,
                            m->offset, layout_signature(a, m->layout));
    return arena_printf(a, "%s>", text);
}
