/* Arrow's batches to and from streams. */
#include "api/stream/edges.h"
#include "api/stream/tables.h"
#include "connectors/arrow/export.h"
#include "connectors/arrow/source.h"
#include "operators/stream/call.h"
#include "weir/custom.h"

/* ---- In ---- */

typedef struct taken_over {
    struct ArrowArrayStream batches;
    struct ArrowSchema schema;
} taken_over;

static void release_taken(void *object)
{
    taken_over *own = object;
    if (own->schema.release) own->schema.release(&own->schema);
    own->batches.release(&own->batches);
}

static int find_child(weir_job *job, const struct ArrowSchema *schema, const layout *gives,
                      int index)
{
    if (gives->kind != WEIR_KIND_ROW && schema->n_children == 1) return 0;
    const char *name = gives->members[index].name;
    for (int i = 0; i < schema->n_children; i++)
        if (schema->children[i]->name && strcmp(schema->children[i]->name, name) == 0) return i;
    job_refuse(job, "the batches have no column '%s'", name);
}

static relation *bind_batches(binder *b, const void *context)
{
    const table_source *planned = context;
    const type *row = planned->table->row;
    relation *r = relation_new(b, NODE_SCAN, NULL, row->fields, row->field_count, NO_PLACE);
    r->node->scan =
        (scan_node){planned->table, planned, .columns = node_references(b->arena, r->node, 0)};
    return r;
}

static weir_stream *read_batches(weir_job *job, const weir_type *gives,
                                 struct ArrowArrayStream *batches)
{
    BUILDING_FOR("weir_from_arrow", job, NULL);
    if (!batches || !batches->release) job_refuse(job, "`batches` is NULL, or has been released");
    arena *a = &job->arena;
    taken_over *own = arena_copy(a, &(taken_over){.batches = *batches}, sizeof *own);
    batches->release = NULL;
    arena_defer(a, release_taken, own);
    const struct ArrowSchema *schema = &own->schema;
    int code = own->batches.get_schema(&own->batches, &own->schema);
    if (code) job_refuse(job, "%s", arrow_stream_error(&own->batches, code));
    if (strcmp(schema->format, "+s") != 0) job_refuse(job, "a batch must be a struct array");

    const layout *l = layout_of(job, gives);
    arrow_column *columns = ARENA_NEW(a, arrow_column, l->member_count);
    field *fields = ARENA_ARRAY(a, field, l->member_count);
    for (int i = 0; i < l->member_count; i++) {
        const struct ArrowSchema *child =
            schema->children[columns[i].child = find_child(job, schema, l, i)];
        if (!arrow_reading_of(a, child, &columns[i].reading))
            job_refuse(job, "SQL has no type for the column '%s', whose format is '%s'",
                       l->members[i].name, child->format);
        fields[i] = (field){l->members[i].name, columns[i].reading.type};
    }
    const table_def *table = source_table(job, "Arrow", type_row(a, fields, l->member_count));
    ast_query query = {QUERY_FOREIGN, .foreign = {bind_batches, arrow_source_plan(a, table, columns,
                                                                                  &own->batches)}};
    ast_statement statement = {STATEMENT_QUERY, .query = arena_copy(a, &query, sizeof query)};
    return query_stream(job, l,
                        (given_statement){arena_copy(a, &statement, sizeof statement),
                                          .zone = job->session.zone, .is_own = true},
                        NULL);
}

weir_stream *weir_from_arrow(weir_job *job, const weir_type *gives,
                             struct ArrowArrayStream *batches)
{
    weir_stream *s = read_batches(job, gives, batches);
    if (batches && batches->release) batches->release(batches);
    return s;
}

/* ---- Out ---- */

typedef struct exporter {
    const layout *layout;
    weir_arrow_fn *take;
    void *context;
} exporter;

/* The sink's own bytes are the batch that is being made or lent. */
static void release_batch(weir_call *call)
{
    struct ArrowArray *made = weir_local(call);
    if (made->release) made->release(made);
}

static void export_batch(weir_call *call, const void *records, size_t count)
{
    stream_call *c = (stream_call *)call;
    exporter *own = c->context;
    const layout *l = own->layout;
    column *columns = ARENA_ARRAY(call->arena, column, l->member_count);
    records_to_columns(l, records, (uint32_t)count, call->arena, columns, &(const char **){NULL});
    arrow_export(call->arena, l->row, columns, (uint32_t)count, weir_local(call));
    c->context = own->context;
    own->take(call, weir_local(call));
    c->context = own;
    release_batch(call);
}

void weir_to_arrow(weir_stream *stream, weir_arrow_fn *take, void *context)
{
    weir_job *job = job_of(stream);
    BUILDING(job);
    REQUIRE(job, take);
    exporter own = {stream->layout, take, context};
    weir_to_sink(stream, &(weir_sink){.write_batch = export_batch,
                                      .local_bytes = sizeof(struct ArrowArray),
                                      .close = release_batch,
                                      .context = arena_copy(&job->arena, &own, sizeof own)});
}

static bool describe(const weir_stream *stream, struct ArrowSchema *out)
{
    BUILDING_FOR("weir_stream_arrow_schema", job_of(stream), false);
    REQUIRE(stream->job, out);
    arrow_export_schema(stream->layout->row, out);
    return true;
}

void weir_stream_arrow_schema(const weir_stream *stream, struct ArrowSchema *out)
{
    if (out) *out = (struct ArrowSchema){0};
    if (!describe(stream, out) && out && out->release) out->release(out);
}
