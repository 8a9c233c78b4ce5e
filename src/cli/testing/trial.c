#include "cli/testing/trial.h"

#include <sys/mman.h>
#include <unistd.h>

#include "base/file.h"
#include "base/folder.h"
#include "cli/clean_job.h"
#include "connectors/bytes/text_stream.h"
#include "connectors/stand_in.h"
#include "optimizer/optimizer.h"
#include "runtime/job.h"
#include "sql/sql.h"

typedef struct trial {
    arena *arena;
    document job;
    stand_ins files;
    folder_listing inputs;
    trial_outputs outputs;
    diagnostics found;
} trial;

/* ---- Files in memory ---- */

static void make_file(arena *a, int *fd)
{
    file_close_with(a, fd);
    *fd = memfd_create("test", MFD_CLOEXEC);
    weir_error err;
    if (*fd >= 0) return;
    error_set_errno(&err, "cannot make a file in memory");
    memory_unwind(&err);
}

static const char *path_of(arena *a, int fd)
{
    return arena_printf(a, "/proc/self/fd/%d", fd);
}

/* ---- Stand-ins ---- */

/* No table's name leads out of the folder. */
static const char *file_name_of(arena *a, const char *table)
{
    const char *name = "";
    for (const char *c = table; *c; c++)
        name = arena_printf(a, char_is_one_of(*c, c == table ? "/%." : "/%") ? "%s%%%02X" : "%s%c",
                            name, *c);
    return name;
}

static trial_output *output_named(const trial *t, const char *name)
{
    for (int i = 0; i < t->outputs.count; i++)
        if (strcmp(t->outputs.items[i]->name, name) == 0) return t->outputs.items[i];
    return NULL;
}

static trial_output *add_output(trial *t, const char *name, const table_def *table)
{
    trial_output *output = ARENA_NEW(t->arena, trial_output, 1);
    *output = (trial_output){name, table, .rows_fd = -1};
    make_file(t->arena, &output->written_fd);
    ARENA_PUSH(t->arena, t->outputs.items, t->outputs.count, output);
    return output;
}

static int find_output(void *context, const table_def *table, bool is_keyed)
{
    trial *t = context;
    const char *name = file_name_of(t->arena, table->name);
    trial_output *output = output_named(t, name);
    bool is_cleaned = is_clean_job(t->job.path); /* so it has no columns, and no changes */
    if (!output) output = add_output(t, name, is_cleaned ? NULL : table);
    output->is_changelog = !is_cleaned;
    output->is_keyed = is_keyed;
    return output->written_fd;
}

/* The name alone, or with one extension and perhaps that of an archive. */
static bool is_file_of(const char *file, const char *name)
{
    if (!str_starts_with(str_of(file), str_of(name))) return false;
    const char *ending = file + strlen(name), *second = *ending ? strchr(ending + 1, '.') : NULL;
    return !*ending || (*ending == '.' && file[strlen(file) - 1] != '~' &&
                        (!second || second == file + path_unpacked_size(file)));
}

static stand_in_file find_input(void *context, const table_def *table)
{
    trial *t = context;
    const char *name = file_name_of(t->arena, table->name), *file = NULL;
    for (int i = 0; i < t->inputs.count; i++) {
        if (!is_file_of(t->inputs.names[i], name)) continue;
        if (file)
            diagnostics_refuse(&t->found, table->at, "%s has both %s and %s; keep one",
                               t->files.input_folder, file, t->inputs.names[i]);
        file = t->inputs.names[i];
    }
    if (file)
        return (stand_in_file){arena_printf(t->arena, "%s/%s", t->files.input_folder, file), false};
    trial_output *output = output_named(t, name);
    if (!output) return (stand_in_file){0};
    if (output->rows_fd < 0) make_file(t->arena, &output->rows_fd);
    return (stand_in_file){path_of(t->arena, output->rows_fd), true};
}

/* ---- Running ---- */

static weir_status read_output(arena *a, trial_output *output, weir_error *err)
{
    buffer *text = buffer_new_in(a);
    size_t size = (size_t)lseek(output->written_fd, 0, SEEK_END);
    TRY(file_read_exactly(output->written_fd, buffer_extend(text, size), size, 0, output->name,
                          err));
    TRY(rows_parse(a, buffer_str(text), output->table, &output->rows, err));
    if (output->is_changelog)
        output->rows = rows_fold(a, output->rows, output->is_keyed ? output->table : NULL);
    if (output->rows_fd < 0) return WEIR_OK;
    if (ftruncate(output->rows_fd, 0) != 0) return fail_errno(err, "cannot write %s", output->name);
    return file_write_at(output->rows_fd, rows_text(a, output->rows), 0, output->name, err);
}

static bool has_order(const plan_node *node)
{
    while (node->kind == NODE_SINK || node->kind == NODE_PROJECT) node = node->inputs[0];
    return node->kind == NODE_RANK && node->rank.is_limit && node->rank.order_count &&
           !node->updating;
}

static int add_select(trial *t, const plan_node *root, int number)
{
    trial_output *output =
        add_output(t, arena_printf(t->arena, "select-%d", number), root->sink.table);
    output->is_changelog = root->sink.sink->kind == SINK_RETRACT;
    output->is_ordered = has_order(root);
    return output->written_fd;
}

static weir_status run_plan(trial *t, plan *p, job_env env, weir_error *err)
{
    plan_optimize(t->arena, p);
    settings *chosen = &p->settings;
    chosen->checkpoints = (checkpoint_settings){.backend = BACKEND_MEMORY};
    chosen->group.name = chosen->rejects_path = NULL;
    chosen->threads = MAX(chosen->threads, 1); /* so that sums round alike on every machine */
    job_report report;
    TRY(job_run(p, &env, &report, err));
    for (int i = 0; i < t->outputs.count; i++)
        if (t->outputs.items[i]->rows_fd >= 0) TRY(read_output(t->arena, t->outputs.items[i], err));
    return WEIR_OK;
}

/* Each statement that reads a bad record sets it aside. Its place is left out, so that an edit of
 * the input changes no more than it must. */
static void tidy_rejects(arena *a, test_rows *rows)
{
    for (int i = 0; i < rows->count; i++) {
        test_row *row = &rows->items[i];
        bool has_place = row_find(row, STR("\"source\""));
        row->identity = has_place ? row->text : str_of(arena_printf(a, "%d", i));
    }
    rows_sort(*rows);
    int count = 0;
    for (int i = 0; i < rows->count; i++) {
        test_row row = rows->items[i];
        if (count && str_equal(rows->items[count - 1].identity, row.identity)) continue;
        row.cell_count = (int)(row_find(&row, STR("\"error\"")) - row.cells) + 1;
        row_rewrite(a, &row);
        rows->items[count++] = row;
    }
    rows->count = count;
}

static weir_status run_script(trial *t, sql_script script, weir_error *err)
{
    arena *a = t->arena;
    trial_output *rejects = add_output(t, SET_ASIDE_OUTPUT, NULL);
    job_requests none = {.fd = -1};
    job_env env = {-1, path_of(a, rejects->written_fd), NOTICES, .requests = &none};
    int select_count = 0;
    for (plan *p = script.plans; p < script.plans + script.plan_count; p++) {
        if (p->explain_only || p->is_listing) continue;
        /* Only a bare SELECT's table has no connector. */
        if (!p->sinks[0]->sink.table->options.count)
            env.stdout_fd = add_select(t, p->sinks[0], ++select_count);
        TRY(run_plan(t, p, env, err));
    }
    for (int i = 0; i < t->outputs.count; i++) TRY(read_output(a, t->outputs.items[i], err));
    tidy_rejects(a, &rejects->rows);
    return WEIR_OK;
}

exit_status trial_run(const arguments *args, const char *job_path, const char *input_folder,
                      trial_outputs *out)
{
    arena *a = args->arena;
    trial *t = ARENA_NEW(a, trial, 1);
    *t = (trial){a, .files = {find_input, find_output, t, input_folder}, .found.arena = a};
    weir_error err;
    if (!document_load(a, job_path, SQL_MAX_SCRIPT_BYTES, &t->job)) return EXIT_REFUSED;
    if (folder_list(a, input_folder, "", &t->inputs, &err) != WEIR_OK)
        return report_failure(NULL, &err);
    sql_script script = is_clean_job(job_path)
                            ? (sql_script){clean_job_plan(args, &t->job, &t->files, &t->found), 1}
                            : sql_plan_test(a, t->job.text, args->overrides, &t->files, &t->found);
    if (!report_diagnostics(&t->job, &t->found)) return EXIT_REFUSED;
    if (run_script(t, script, &err) != WEIR_OK) return report_failure(&t->job, &err);
    *out = t->outputs;
    if (out->count > 1) return EXIT_FINISHED;
    say("error: %s has no INSERT or SELECT, so there is nothing to test", job_path);
    return EXIT_REFUSED;
}
