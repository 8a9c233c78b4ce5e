/* weir state: lists the retained checkpoints and the savepoints in a folder, and checks each. */
#include <inttypes.h>
#include <sys/stat.h>

#include "checkpoint/folder.h"
#include "cli/messages.h"
#include "data/text_write.h"

typedef struct listing {
    buffer *out;
    const char *path;
    arena scratch;
    exit_status status;
    int shown_count;
    int64_t retained_count;
} listing;

static void append_heading(buffer *out, checkpoint_chain chain)
{
    static const char *const OCCASIONS[] = {"", ", as a savepoint", ", on stopping",
                                            ", after draining", ", on finishing"};
    const checkpoint_file *newest = checkpoint_chain_newest(chain);
    const summary *s = &newest->summary;
    char time[TEXT_MAX_SCALAR_BYTES];
    *text_write_timestamp(time, (moment){MAX(MIN(s->taken_ms, LATEST_MS), 0), 0}, ' ', 0) = '\0';
    buffer_printf(out,
                  "%s\n  taken %s UTC%s, after %" PRId64 " records\n  %" PRId64 " bytes on disk",
                  newest->file.name, time, OCCASIONS[s->occasion], s->record_count, newest->size);
    if (chain.count > 1)
        buffer_printf(out, ", building on checkpoints from %" PRId64 " on", s->base_number);
    buffer_printf(out, "\n  %12s %14s\n", "keys", "bytes");
}

static weir_status describe(void *context, weir_error *err)
{
    listing *l = context;
    checkpoint_chain chain;
    TRY(checkpoint_chain_open(&l->scratch, l->path, &chain, err));
    if (!chain.count) return WEIR_OK; /* a running job has just removed it */
    for (int i = 0; i < chain.count; i++)
        TRY(checkpoint_file_verify(&l->scratch, chain.files[i], err));
    const summary *s = &checkpoint_chain_newest(chain)->summary;
    if (!l->retained_count) l->retained_count = s->retained_count;
    append_heading(l->out, chain);
    for (const job_part *part = s->parts; part < s->parts + s->part_count; part++) {
        part_size size = part_measure(part);
        const char *keys =
            part->is_source ? "-" : arena_printf(&l->scratch, "%" PRId64, size.key_count);
        buffer_printf(l->out, "  %12s %14" PRId64 "  %s\n", keys, size.bytes, part->title);
    }
    return WEIR_OK;
}

static void show(listing *l, const char *path)
{
    l->path = path;
    l->out->size = 0;
    weir_error err;
    exit_status status = memory_guard(describe, l, &err) == WEIR_OK
                             ? print_result(buffer_str(l->out))
                             : report_failure(NULL, &err);
    arena_deinit(&l->scratch);
    l->status = MAX(l->status, status);
    l->shown_count++;
}

static weir_status show_folder(listing *l, arena *a, const char *folder, weir_error *err)
{
    int64_t *numbers;
    int count;
    TRY(state_folder_numbers(a, folder, &numbers, &count, err));
    l->retained_count = 0;
    for (int i = 0; i < count && (!l->retained_count || i < l->retained_count); i++)
        show(l, state_folder_path(a, folder, "checkpoint", numbers[count - 1 - i]));
    folder_listing found;
    TRY(folder_list(a, folder, "savepoint-", &found, err));
    for (int i = 0; i < found.count; i++) show(l, arena_printf(a, "%s/%s", folder, found.names[i]));
    TRY(folder_list(a, folder, "statement-", &found, err));
    for (int i = 0; i < found.count; i++)
        TRY(show_folder(l, a, arena_printf(a, "%s/%s", folder, found.names[i]), err));
    return WEIR_OK;
}

exit_status command_state(const arguments *args)
{
    arena *a = args->arena;
    const char *path = args->operands[0];
    listing l = {buffer_new_in(a), .scratch.budget = a->budget};
    struct stat status;
    weir_error err;
    if (stat(path, &status) == 0 && S_ISREG(status.st_mode))
        show(&l, path);
    else if (show_folder(&l, a, path, &err) != WEIR_OK)
        return report_failure(NULL, &err);
    if (l.shown_count) return l.status;
    error_set(&err, WEIR_INVALID, NO_PLACE, "there is no checkpoint or savepoint at %s", path);
    return report_failure(NULL, &err);
}
