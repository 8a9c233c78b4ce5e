/* SQL statements in a job. One is checked where it is given, and bound again when the job is run,
 * as only then is its mode known. */
#include "api/stream/tables.h"
#include "sql/parser.h"

ast_names names_split(arena *a, const char *list)
{
    ast_names names = {0};
    while (list && (*list || !names.count))
        ARENA_PUSH(a, names.items, names.count,
                   (ast_name){.text = arena_cstring(a, take_listed(&list))});
    return names;
}

plan_node *plain_callback_node(arena *a, plan_node *input, const type *row, callback_node own)
{
    plan_node *node = plan_node_new(a, NODE_CALLBACK, input, row, NO_PLACE);
    node->callback = arena_copy(a, &own, sizeof own);
    return node;
}

given_statement statement_parse(weir_job *job, const char *text, const catalog *names)
{
    arena *a = &job->arena;
    size_t size = strlen(text);
    if (size > SQL_MAX_SCRIPT_BYTES)
        job_refuse(job, "the query is larger than %d MiB", (int)(SQL_MAX_SCRIPT_BYTES / MIB));
    lexer l = lexer_start((str){text, size});
    const ast_statement *first =
        parse_statement(a, lexer_next_statement(&l, a), names, &job->found);
    job_check_found(job);
    if (lexer_next_statement(&l, a)->kind != TOKEN_END) job_refuse(job, "it takes one statement");
    return (given_statement){first, *names, .zone = job->session.zone};
}

/* ---- Binding ---- */

static binder binder_for(weir_job *job, const given_statement *given, diagnostics *found,
                         bool streaming)
{
    binder b = session_binder(&job->session, &job->arena, found, given->statement->at);
    b.catalog = &given->names;
    b.env.local_zone = given->zone;
    b.streaming = streaming;
    return b;
}

static void report(weir_job *job, const given_statement *given, const diagnostics *problems,
                   bool has_warned)
{
    for (int i = 0; i < problems->count; i++) {
        weir_error problem = problems->items[i];
        if (given->is_own) problem.line = problem.column = 0;
        if (problem.code != WEIR_OK || !has_warned) diagnostics_add(&job->found, &problem);
    }
    job_check_found(job);
}

void *statement_lower(lowering *l, const given_statement *given, bind_fn *bind, const void *context)
{
    diagnostics problems = {.arena = l->arena};
    binder b = binder_for(l->job, given, &problems, l->plan->streaming);
    b.host = l;
    void *bound = bind(&b, context);
    report(l->job, given, &problems, true);
    return bound;
}

void *statement_check(weir_stream *s, const given_statement *given, bind_fn *bind,
                      const void *context)
{
    weir_job *job = s->job;
    int mode = job->session.settings.runtime_mode;
    job->checked = s;
    diagnostics problems = {.arena = &job->arena};
    binder b = binder_for(job, given, &problems, mode == MODE_STREAMING);
    void *bound = bind(&b, context);
    const char *unbounded_table = b.unbounded_table;
    if (unbounded_table && mode == MODE_AUTOMATIC) {
        problems = (diagnostics){.arena = &job->arena};
        b = binder_for(job, given, &problems, true);
        b.unbounded_table = unbounded_table;
        bound = bind(&b, context);
    }
    report(job, given, &problems, false);
    job->checked = NULL;
    s->is_bounded = !unbounded_table;
    return bound;
}

/* ---- Statements that are sinks ---- */

static void *bind_root(binder *b, const void *statement)
{
    return bind_sink(b, statement);
}

static plan_node *lower_root(lowering *l, const weir_stream *s)
{
    const given_statement *given = s->spec;
    return statement_lower(l, given, bind_root, given->statement);
}

void job_add_statement(weir_job *job, given_statement given)
{
    weir_stream *root = stream_new(job, NULL, lower_root, NULL, 0);
    root->spec = arena_copy(&job->arena, &given, sizeof given);
    statement_check(root, &given, bind_root, given.statement);
    job_add_sink(root);
}

static void take_job(session *s, const ast_statement *const *statements, int count, bool explains)
{
    weir_job *job = (weir_job *)((char *)s - offsetof(weir_job, session));
    job_check_found(job);
    if (explains) job_refuse(job, "it takes no EXPLAIN; call weir_job_explain");
    catalog names = s->catalog;
    for (int i = 0; i < count; i++) {
        ast_statement *kept = arena_copy(s->arena, statements[i], sizeof *kept);
        kept->columns.items = arena_copy(s->arena, kept->columns.items,
                                         sizeof(ast_name) * (size_t)kept->columns.count);
        job_add_statement(job, (given_statement){kept, names, .zone = s->zone});
    }
}

void weir_job_add_sql(weir_job *job, const char *statements)
{
    BUILDING(job);
    REQUIRE(job, statements);
    job->session.take_job = take_job;
    session_take_script(&job->session, str_of(statements));
    job_check_found(job);
    if (job->session.job_count) job_refuse(job, "it takes no SHOW or DESCRIBE");
}

/* ---- The program's own objects ---- */

static catalog_entry *create(weir_job *job, object_kind kind, const char *name,
                             const ast_space *space)
{
    REQUIRE(job, name);
    ast_statement creation = {STATEMENT_CREATE, .object = kind, .is_temporary = true,
                              .name = {arena_cstring(&job->arena, str_of(name)), .space = space}};
    if (catalog_find(&job->session.catalog, creation.name) && kind == OBJECT_VIEW)
        job_refuse(job, "there is already a table or a view '%s'", name);
    catalog_admits(&job->session.catalog, &creation, &job->found);
    job_check_found(job);
    return catalog_put(&job->session.catalog,
                       (catalog_entry){kind, .view.name = creation.name, .is_temporary = true});
}

void weir_job_add_function(weir_job *job, const char *name, const weir_function *function)
{
    BUILDING(job);
    REQUIRE(job, function);
    weir_function *kept = arena_copy(&job->arena, function, sizeof *function);
    kept->version = WEIR_FUNCTION_VERSION;
    catalog_entry *entry = create(job, OBJECT_FUNCTION, name, &TOP_SPACE);
    entry->function =
        session_read_function(&job->session, entry->view.name, entry->view.name, kept);
    job_check_found(job);
}

void weir_to_view(weir_stream *stream, const char *name, const weir_table *table)
{
    weir_job *job = job_of(stream);
    BUILDING(job);
    const ast_query *query = view_query(stream, table);
    catalog_entry *entry = create(job, OBJECT_VIEW, name, job->session.catalog.current);
    entry->view.query = query;
    entry->query_text = "a stream";
}
