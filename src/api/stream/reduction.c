/* Finds and checks the field that a stream is reduced by. */
#include "api/stream/reduction.h"

reduction reduction_by_function(const weir_stream *input, weir_reduce_fn *reduce)
{
    REQUIRE(input->job, reduce);
    return (reduction){REDUCE_BY_FUNCTION, reduce, input->layout->size,
                       .properties = "reduces: by a function\n"};
}

reduction reduction_by_field(const weir_stream *input, reduction_kind kind, const char *field)
{
    static const char *const NAMES[] = {[REDUCE_SUM] = "sum", "min", "max", "min by", "max by"};
    weir_job *job = input->job;
    REQUIRE(job, field);
    member found = strcmp(field, "*") == 0 ? (member){.layout = input->layout}
                                           : stream_follow_path(input, str_of(field)).member;
    found.name = arena_cstring(&job->arena, str_of(field));
    const type *t = found.layout->type;
    if (kind == REDUCE_SUM ? !type_is_numeric(t) : t->storage == STORAGE_NESTED)
        job_refuse(job, "the field '%s' is %s, not a %s", field, type_name(&job->arena, t),
                   kind == REDUCE_SUM ? "number" : "scalar");
    return (reduction){kind, NULL, input->layout->size, found,
                       arena_printf(&job->arena, "reduces: %s %s\n", NAMES[kind], field)};
}

/* ---- For lowering to SQL's aggregates ---- */

int key_place_of(const stream_key *key, int column)
{
    for (int i = 0; key->fields && i < key->layout->member_count; i++)
        if (key->fields[i].column == column) return i;
    return NO_COLUMN;
}

int reduction_column_beside_key(const weir_stream *input, const reduction *r)
{
    int found = NO_COLUMN;
    for (int i = 0; i < input->layout->member_count; i++) {
        const member *m = &input->layout->members[i];
        bool is_field = m->layout == r->field.layout && m->offset == r->field.offset;
        if (is_field == (key_place_of(&input->key, i) != NO_COLUMN)) return NO_COLUMN;
        if (is_field) found = i;
    }
    return found;
}

aggregate_call reduction_in_sql(const lowering *l, const weir_stream *input, const reduction *r)
{
    static const char *const NAMES[] = {[REDUCE_SUM] = "SUM", "MIN", "MAX", "MIN", "MAX"};
    const expr *argument =
        r ? stream_column(input, reduction_column_beside_key(input, r)).value : NULL;
    aggregate_call made;
    weir_error err;
    if (aggregate_call_init(&l->env, r ? NAMES[r->kind] : "COUNT", &argument, r != NULL, false,
                            &made, &err) != WEIR_OK)
        memory_unwind(&err);
    if (r) made.type = argument->type; /* SQL would widen a DECIMAL */
    made.is_of_field = true;
    return made;
}
