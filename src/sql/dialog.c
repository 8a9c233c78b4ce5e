#include "sql/dialog.h"

#include "sql/parser.h"
#include "sql/session.h"

struct dialog {
    session session;
};

dialog *dialog_new(arena *a, option_list overrides, diagnostics *found)
{
    dialog *d = ARENA_NEW(a, dialog, 1);
    session_init(&d->session, a, overrides, NULL, found);
    return d;
}

static bool has_semicolon(const token *t)
{
    while (t->kind != TOKEN_END) t++;
    return t->text.size;
}

dialog_turn dialog_take(dialog *d, lexer *text, bool is_all, sql_script *out, diagnostics *found)
{
    session *s = &d->session;
    arena_deinit(s->scratch);
    lexer after = *text;
    const token *tokens = lexer_next_statement(&after, s->scratch);
    if (!has_semicolon(tokens) && (!is_all || tokens->kind == TOKEN_END)) return DIALOG_WAITS;
    *text = after;

    const catalog before = s->catalog;
    s->found = found;
    s->job_count = 0;
    const ast_statement *statement = parse_statement(s->arena, tokens, &s->catalog, found);
    session_take_statement(s, statement);
    if (found->error_count) catalog_revert(&s->catalog, &before);
    *out = found->error_count ? (sql_script){0} : session_schedule(s);
    return statement->kind == STATEMENT_QUIT ? DIALOG_QUITS : DIALOG_TOOK;
}

bool dialog_has_begun(dialog *d, lexer text)
{
    arena_deinit(d->session.scratch);
    return lexer_next_statement(&text, d->session.scratch)->kind != TOKEN_END;
}

bool dialog_ends_whole(dialog *d, lexer text)
{
    while (dialog_has_begun(d, text))
        if (!has_semicolon(lexer_next_statement(&text, d->session.scratch))) return false;
    return true;
}

bool dialog_is_in_statement_set(const dialog *d)
{
    return d->session.set.opening;
}

void dialog_drop_statement_set(dialog *d)
{
    d->session.set = (statement_set){0};
}
