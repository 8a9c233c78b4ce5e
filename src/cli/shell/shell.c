/* weir sql: runs each statement as soon as it is whole. */
#include <stdio.h>
#include <unistd.h>

#include "checkpoint/start.h"
#include "cli/execute.h"
#include "cli/shell/editor.h"
#include "cli/state.h"
#include "optimizer/optimizer.h"
#include "sql/dialog.h"

/* What errors call the text that is typed. It also names the rejects file. */
#define TYPED_NAME "sql"
#define PIPE_READ_BYTES (64 * KIB)

static const char HELP[] =
    "A statement is Flink SQL, and ends with a semicolon.\n"
    "\n"
    "  CREATE TABLE t (...) WITH (...);  'weir infer FILE' writes one for a file\n"
    "  SELECT ...;  INSERT INTO ...;     Run until the input ends, or Ctrl-C\n"
    "  SHOW TABLES;  SHOW VIEWS;  SHOW FUNCTIONS;  SHOW CREATE TABLE t;\n"
    "  DESCRIBE t;  EXPLAIN SELECT ...;\n"
    "  SET 'key' = 'value';  SET;        'weir options' lists the keys\n"
    "  quit                              Or Ctrl-D\n"
    "\n"
    "The arrows and Ctrl-R go through the history. Ctrl-C drops what is typed.\n";

typedef struct shell {
    arena *arena;
    dialog *dialog;
    /* All the text stays, since a query may show a fault in a table that was declared long ago. */
    document *document;
    size_t taken; /* of its bytes */
    place at;     /* there, with the lines of the earlier documents */
    bool is_interactive, outlives_errors;
    bool is_over;
    exit_status worst;
} shell;

/* ---- Running ---- */

static void note(shell *s, exit_status status)
{
    bool is_error = status == EXIT_FAILED || status == EXIT_REFUSED;
    if (s->worst == EXIT_FINISHED || (is_error && s->worst == EXIT_SET_ASIDE)) s->worst = status;
    s->is_over |= is_error && !s->outlives_errors;
}

/* A statement has no name to resume under, so it takes checkpoints only in a folder that is set. */
static exit_status run_plan(shell *s, plan *p)
{
    plan_optimize(s->arena, p);
    if (p->settings.group.name && !p->is_listing) {
        say("error: a group runs a script, with 'weir run'");
        return EXIT_REFUSED;
    }
    p->settings.group.name = NULL;
    if (p->explain_only) return print_plan(s->arena, p);
    const char *folder = NULL;
    if (p->settings.checkpoints.folder)
        folder = state_folders_of(s->arena, s->document, p, 1)[0];
    else if (checkpoint_need_of(p) > NEED_IF_OTHERS_DO)
        say("this takes no checkpoints, so it cannot resume; 'execution.checkpointing.dir' turns "
            "them on");
    return (s->is_interactive ? execute_in_shell : execute)(s->arena, s->document, p, folder,
                                                            &s->is_over);
}

static lexer rest_of(const shell *s)
{
    str text = s->document->text;
    lexer l = lexer_start(str_slice(text, s->taken, text.size));
    l.at = s->at;
    return l;
}

static void move_to(shell *s, lexer l)
{
    s->taken = s->document->text.size - l.rest.size;
    s->at = l.at;
}

/* Runs the statements that are whole; if `is_all`, the last needs no semicolon. */
static void run_statements(shell *s, bool is_all)
{
    while (!s->is_over) {
        lexer l = rest_of(s);
        diagnostics found = {.arena = s->arena};
        sql_script script;
        dialog_turn turn = dialog_take(s->dialog, &l, is_all, &script, &found);
        if (turn == DIALOG_WAITS) break;
        move_to(s, l);
        if (!report_diagnostics(s->document, &found)) note(s, EXIT_REFUSED);
        for (int i = 0; i < script.plan_count; i++) note(s, run_plan(s, &script.plans[i]));
        s->is_over |= turn == DIALOG_QUITS;
    }
    if (!is_all || s->is_over || !dialog_is_in_statement_set(s->dialog)) return;
    say("error: the STATEMENT SET has no END");
    note(s, EXIT_REFUSED);
}

/* ---- Input ---- */

static void skip_rest(shell *s)
{
    for (str text = s->document->text; s->taken < text.size; s->taken++)
        if (text.data[s->taken] == '\n') s->at = (place){s->at.line + 1, 1};
}

static void begin_document(shell *s, document d)
{
    if (s->document) skip_rest(s);
    d.earlier = s->document;
    d.lines_before = s->at.line;
    s->document = arena_copy(s->arena, &d, sizeof d);
    s->taken = 0;
    s->at = (place){d.lines_before + 1, 1};
}

static void run_document(shell *s, document d)
{
    begin_document(s, d);
    run_statements(s, true);
}

static void add_text(shell *s, buffer *all, str text)
{
    buffer_append_str(all, text);
    s->document->text = buffer_str(all);
    if (all->size - s->taken > SQL_MAX_SCRIPT_BYTES) {
        say("error: the statement is larger than %d MiB", (int)(SQL_MAX_SCRIPT_BYTES / MIB));
        note(s, EXIT_REFUSED);
        s->is_over = true;
    }
    if (memchr(text.data, ';', text.size)) run_statements(s, false);
}

static void run_piped(shell *s, buffer *all)
{
    char *bytes = arena_bytes(s->arena, PIPE_READ_BYTES);
    ssize_t size = 0;
    while (!s->is_over && (size = read(STDIN_FILENO, bytes, PIPE_READ_BYTES)) > 0)
        add_text(s, all, (str){bytes, (size_t)size});
    if (size < 0) {
        say("error: cannot read standard input: %m");
        note(s, EXIT_FAILED);
    } else {
        run_statements(s, true);
    }
}

static bool is_word(str line, const char *word)
{
    line = str_trim(line);
    line.size -= line.size && line.data[line.size - 1] == ';';
    return str_equal_nocase(line, str_of(word));
}

/* A statement goes into the history before it runs, as it may never end. */
static void take_line(shell *s, editor *e, buffer *all, size_t entry_start, str line)
{
    buffer_append_str(all, line);
    s->document->text = buffer_str(all);
    if (dialog_ends_whole(s->dialog, rest_of(s)))
        editor_remember(e, str_slice(buffer_str(all), entry_start, all->size));
    run_statements(s, false);
}

static void converse(shell *s, editor *e, buffer *all)
{
    fputs("weir " WEIR_VERSION ". End a statement with a semicolon; try 'help'.\n", stderr);
    for (size_t entry_start = 0; !s->is_over;) {
        bool is_fresh = !dialog_has_begun(s->dialog, rest_of(s));
        if (is_fresh) entry_start = all->size;
        const char *prompt = !is_fresh                               ? "   -> "
                             : dialog_is_in_statement_set(s->dialog) ? " set> "
                                                                     : "weir> ";
        str line;
        editor_event event = editor_read(e, prompt, &line);
        if (event != EDITOR_LINE) {
            fputc('\n', stderr);
            if (is_fresh) dialog_drop_statement_set(s->dialog);
            editor_remember(e, str_slice(buffer_str(all), entry_start, all->size));
            skip_rest(s);
            s->is_over = event == EDITOR_ENDED;
        } else if (is_fresh && is_word(line, "help")) {
            fputs(HELP, stderr);
        } else if (is_fresh && (is_word(line, "quit") || is_word(line, "exit"))) {
            s->is_over = true;
        } else {
            take_line(s, e, all, entry_start, line);
        }
    }
}

exit_status command_sql(const arguments *args)
{
    arena *a = args->arena;
    diagnostics found = {.arena = a};
    shell s = {a, .dialog = dialog_new(a, args->overrides, &found)};
    document first;
    if (!report_diagnostics(NULL, &found)) return EXIT_REFUSED;
    if (args->init_path) {
        if (!document_load(a, args->init_path, SQL_MAX_SCRIPT_BYTES, &first)) return EXIT_REFUSED;
        run_document(&s, first);
    }
    if (s.is_over) return s.worst;
    if (args->statements) {
        run_document(&s, (document){TYPED_NAME, .text = str_of(args->statements)});
        return s.worst;
    }
    buffer *all = buffer_new_in(a);
    buffer_reserve(all, 1);
    begin_document(&s, (document){TYPED_NAME, .text = buffer_str(all)});
    s.outlives_errors = true;
    s.is_interactive = isatty(STDIN_FILENO);
    if (!s.is_interactive) {
        run_piped(&s, all);
        return s.worst;
    }
    editor *e;
    weir_error err;
    if (editor_open(a, &e, &err) != WEIR_OK) return report_failure(NULL, &err);
    converse(&s, e, all);
    return EXIT_FINISHED;
}
