/* A query's rows as a stream. */
#include "api/stream/tables.h"
#include "connectors/connector.h"
#include "expr/event_time.h"
#include "operators/stream/edges/changes.h"
#include "sql/bind_changes.h"

typedef struct query {
    given_statement given;
    weir_table table;
    int change_field; /* or NO_COLUMN */
    /* These two are settled when it is checked. */
    int *feeds; /* for each field but that, the query's column */
    int time_column;
} query;

static int column_named(const relation *rows, const char *name)
{
    for (int i = 0; i < rows->count; i++)
        if (strcmp(rows->columns[i].name, name) == 0) return i;
    return NO_COLUMN;
}

static void match_fields(const weir_stream *s, const relation *rows, query *q)
{
    const type *row = s->layout->row;
    const char *missing = NULL;
    q->feeds = ARENA_ARRAY(&s->job->arena, int, row->field_count);
    for (int i = 0; i < row->field_count; i++) {
        q->feeds[i] = column_named(rows, row->fields[i].name);
        if (q->feeds[i] == NO_COLUMN && i != q->change_field && !missing)
            missing = row->fields[i].name;
    }
    if (!missing) return;
    int wanted = row->field_count - (q->change_field != NO_COLUMN);
    if (rows->count != wanted)
        job_refuse(s->job, "the query has no column '%s', and has %d columns for %d fields",
                   missing, rows->count, wanted);
    for (int i = 0, next = 0; i < row->field_count; i++) {
        if (i == q->change_field) continue;
        if (q->feeds[i] != NO_COLUMN && q->feeds[i] != next)
            job_refuse(s->job,
                       "the query has no column '%s', and has '%s' in another place; name "
                       "its columns as the fields",
                       missing, row->fields[i].name);
        q->feeds[i] = next++;
    }
}

static int find_time(weir_job *job, const relation *rows, const char *name)
{
    int found = name ? column_named(rows, name) : NO_COLUMN;
    if (name && (found == NO_COLUMN || rows->columns[found].time != TIME_EVENT))
        job_refuse(job, "the query has no event-time attribute '%s'", name);
    for (int i = 0; !name && i < rows->count; i++) {
        if (rows->columns[i].time != TIME_EVENT) continue;
        if (found != NO_COLUMN)
            job_refuse(job, "'%s' and '%s' are both event time; name one as `event_time`",
                       rows->columns[found].name, rows->columns[i].name);
        found = i;
    }
    return found;
}

/* The fields, with 0 for the change, and then the timestamp. */
static relation *bind_fields(binder *b, const weir_stream *s, const relation *rows)
{
    const query *q = s->spec;
    const type *row = stream_row(b->arena, s->layout, s->has_time);
    output_column *outputs = ARENA_NEW(b->arena, output_column, row->field_count);
    for (int i = 0; i < row->field_count; i++) {
        const field *f = &row->fields[i];
        const expr **e = &outputs[i].value;
        weir_error err;
        outputs[i].name = f->name;
        if (i == s->layout->member_count)
            *e = expr_event_time(b->arena, relation_reference(b, rows, q->time_column), 1);
        else if (i == q->change_field)
            *e = expr_literal(b->arena, f->type, (value){.as_wide = 0});
        else if (expr_cast(&b->env, relation_reference(b, rows, q->feeds[i]), f->type, CAST_ASSIGN,
                           e, &err) != WEIR_OK)
            return binder_refuse(b, rows->columns[q->feeds[i]].at, "for the field '%s': %s",
                                 f->name, err.message);
    }
    return relation_project(b, rows, outputs, row->field_count);
}

static relation *bind_upserts(binder *b, const weir_stream *s, relation *rows)
{
    ast_names key = names_split(b->arena, ((const query *)s->spec)->table.primary_key);
    int *columns = ARENA_ARRAY(b->arena, int, key.count);
    for (int i = 0; i < key.count; i++)
        columns[i] = stream_find_field(s, str_of(key.items[i].text));
    table_def table = {.primary_key = columns, .primary_key_count = key.count};
    return bind_changes_for(b, rows, &(table_sink){&table, .kind = SINK_UPSERT}, b->statement_at);
}

static plan_node *bind_change_field(binder *b, const weir_stream *s, const relation *rows)
{
    int change = ((const query *)s->spec)->change_field;
    relation *r = relation_extend(b, NODE_CALLBACK, rows, &(field){NULL, type_simple(TYPE_INT)}, 1,
                                  b->statement_at);
    r->node = plain_callback_node(
        b->arena, rows->node, r->node->row,
        (callback_node){"as changes", .number = s->number, .make = kinds_to_column_new});
    r->node->updating = false;
    output_column *outputs = relation_outputs(b, r, rows->count, 0);
    outputs[change].value = bind_cast(b, relation_reference(b, r, rows->count),
                                      relation_type(rows, change), b->statement_at);
    return relation_project(b, r, outputs, rows->count)->node;
}

static void *bind_records(binder *b, const void *context)
{
    weir_stream *s = (weir_stream *)context;
    query *q = s->spec;
    relation *rows = bind_query(b, q->given.statement->query);
    if (!rows || b->found->error_count) return NULL;
    if (!b->host) {
        match_fields(s, rows, q);
        q->time_column = find_time(s->job, rows, q->table.event_time);
        s->has_time = q->time_column != NO_COLUMN;
    }
    rows = bind_fields(b, s, rows);
    if (!rows || !rows->node->updating) return rows ? rows->node : NULL;
    if (q->change_field == NO_COLUMN)
        return binder_refuse(b, b->statement_at,
                             "this updates rows that it has already given, so its records need a "
                             "field for their weir_change; name one as the change field");
    return bind_change_field(b, s, q->table.primary_key ? bind_upserts(b, s, rows) : rows);
}

static plan_node *lower_query(lowering *l, const weir_stream *s)
{
    return statement_lower(l, &((const query *)s->spec)->given, bind_records, s);
}

weir_stream *query_stream(weir_job *job, const layout *gives, given_statement given,
                          const weir_table *table)
{
    weir_stream *s = stream_new(job, gives, lower_query, NULL, 0);
    query q = {given, table_checked(s, table), .change_field = NO_COLUMN};
    if (q.table.change_field) q.change_field = stream_find_field(s, str_of(q.table.change_field));
    s->spec = arena_copy(&job->arena, &q, sizeof q);
    statement_check(s, &given, bind_records, s);
    return s;
}

weir_stream *weir_from_query(weir_job *job, const weir_type *gives, const char *query,
                             const weir_table *table)
{
    BUILDING(job, NULL);
    REQUIRE(job, gives);
    REQUIRE(job, query);
    catalog names = job->session.catalog;
    given_statement given = statement_parse(job, query, &names);
    const ast_statement *s = given.statement;
    if (s->kind != STATEMENT_QUERY || s->sink.name.text || s->explains)
        job_refuse(job, "it takes a query; weir_job_add_sql takes other statements");
    if (table && table->processing_time) job_refuse(job, "`processing_time` is for a view");
    return query_stream(job, layout_of(job, gives), given, table);
}
