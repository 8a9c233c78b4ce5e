/* Takes a script statement by statement. */
#include "sql/session.h"

#include "sql/parser.h"

void session_init(session *s, arena *a, option_list overrides, const struct stand_ins *stand_ins,
                  diagnostics *found)
{
    *s = (session){a, arena_adopt(a, ARENA_NEW(a, arena, 1)), found, .stand_ins = stand_ins};
    catalog_init(&s->catalog, a);
    session_start_settings(s, overrides);
}

static void run_statement(session *s, const ast_statement *statement)
{
    if (statement->is_broken && statement->kind != STATEMENT_CREATE) return;
    switch (statement->kind) {
    case STATEMENT_SET: session_set(s, &statement->setting); break;
    case STATEMENT_RESET: session_reset(s, statement->setting.key); break;
    case STATEMENT_CREATE: session_create(s, statement); break;
    case STATEMENT_DROP: catalog_drop(&s->catalog, statement, s->found); break;
    case STATEMENT_ALTER: session_alter(s, statement); break;
    case STATEMENT_USE: catalog_use(&s->catalog, statement, s->found); break;
    case STATEMENT_SHOW: session_show(s, statement); break;
    case STATEMENT_QUERY: session_plan(s, &statement, 1, statement->explains); break;
    case STATEMENT_END:
        diagnostics_refuse(s->found, statement->at, "this END follows no STATEMENT SET");
        break;
    case STATEMENT_EMPTY:
    case STATEMENT_QUIT: break;
    }
}

static void close_set(session *s, bool has_end)
{
    statement_set set = s->set;
    s->set = (statement_set){0};
    if (!has_end) diagnostics_refuse(s->found, set.opening->at, "this STATEMENT SET has no END");
    if (set.count) session_plan(s, set.inserts, set.count, set.opening->explains);
}

static void add_to_set(session *s, const ast_statement *statement)
{
    if (statement->kind == STATEMENT_END) {
        close_set(s, true);
    } else if (statement->is_broken || statement->kind == STATEMENT_EMPTY) {
        return;
    } else if (statement->sink.name.text && (!statement->explains || statement->opens_set)) {
        ARENA_PUSH(s->arena, s->set.inserts, s->set.count, statement);
    } else {
        diagnostics_refuse(s->found, statement->at, "a STATEMENT SET holds only INSERTs");
        run_statement(s, statement);
    }
}

void session_take_statement(session *s, const ast_statement *statement)
{
    if (statement->opens_set) {
        if (s->set.opening) close_set(s, false);
        s->set.opening = statement;
    }
    (s->set.opening ? add_to_set : run_statement)(s, statement);
}

void session_take_script(session *s, str text)
{
    if (text.size > SQL_MAX_SCRIPT_BYTES) {
        diagnostics_refuse(s->found, NO_PLACE, "the script is larger than %d MiB",
                           (int)(SQL_MAX_SCRIPT_BYTES / MIB));
        return;
    }
    lexer l = lexer_start(text);
    while (l.rest.size && s->found->count < SQL_MAX_PROBLEMS) {
        const ast_statement *statement =
            parse_statement(s->arena, lexer_next_statement(&l, s->scratch), &s->catalog, s->found);
        session_take_statement(s, statement);
        arena_deinit(s->scratch);
        if (statement->kind == STATEMENT_QUIT) break;
    }
    if (s->set.opening) close_set(s, false);
}
