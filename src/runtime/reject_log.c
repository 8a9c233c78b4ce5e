/* Sorts the workers' rejects, writes them, and applies the rules that stop a job. */
#include "runtime/reject_log.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/base64.h"
#include "base/file.h"
#include "base/utf8.h"
#include "base/variables.h"
#include "checkpoint/rejects.h"
#include "data/text_write.h"
#include "formats/lines.h"
#include "monitor/board.h"
#include "runtime/scan.h"

struct reject_log {
    const settings *settings;
    job_report *report;
    int fd;
    int64_t room_bytes; /* in the rejects file; 0 until that is known */
    buffer sorted;      /* of const reject * */
    buffer lines;
    const exchange **awaited;
    int awaited_count;
    const char *staging_folder; /* or NULL */
    int64_t staging_number, staged_bytes;
    commit_point *taker; /* or NULL */
    board *board;        /* or NULL */
};

static void close_file(void *object)
{
    reject_log *log = object;
    if (log->fd >= 0) close(log->fd);
    log->fd = -1;
}

reject_log *reject_log_new(arena *a, const settings *chosen, job_report *report)
{
    reject_log *log = ARENA_NEW(a, reject_log, 1);
    *log = (reject_log){chosen, report, .fd = -1};
    buffer_init_in(&log->sorted, a);
    buffer_init_in(&log->lines, a);
    arena_defer(a, close_file, log);
    return log;
}

/* Those of one record lie in one worker's list, in the order in which they happened. */
static int compare_rejects(const void *left, const void *right)
{
    const reject *a = *(const reject *const *)left, *b = *(const reject *const *)right;
    if (!a->origin.partition != !b->origin.partition) return a->origin.partition ? -1 : 1;
    int order = position_compare(a->origin.position, b->origin.position);
    return order ? order : ((uintptr_t)a > (uintptr_t)b) - ((uintptr_t)a < (uintptr_t)b);
}

/* Bytes that are not UTF-8 are given in Base64 too. */
static void append_bytes(buffer *out, arena *scratch, const char *name, str bytes)
{
    if (!bytes.data) bytes = STR("");
    buffer_printf(out, "\"%s\":", name);
    text_write_json_string(out, bytes);
    if (utf8_repair(scratch, bytes).data != bytes.data) {
        buffer_printf(out, ",\"%s_base64\":\"", name);
        buffer_commit(out,
                      base64_encode(buffer_reserve(out, base64_encoded_size(bytes.size)), bytes));
        buffer_append_char(out, '"');
    }
}

static void append_line(buffer *out, arena *scratch, const reject *r)
{
    const reject_origin *origin = &r->origin;
    buffer_append_char(out, '{');
    append_bytes(out, scratch, "input", origin->input);
    if (origin->key.data) {
        buffer_append_char(out, ',');
        append_bytes(out, scratch, "key", origin->key);
    }
    buffer_append_str(out, STR(",\"error\":"));
    text_write_json_string(out, str_of(variables_hidden(scratch, r->message)));
    if (origin->is_message) {
        const char *name = origin->partition->name, *slash = strrchr(name, '/');
        buffer_append_str(out, STR(",\"topic\":"));
        const char *topic = arena_cstring(scratch, (str){name, (size_t)(slash - name)});
        text_write_json_string(out, str_of(variables_hidden(scratch, topic)));
        buffer_printf(out, ",\"partition\":%s,\"offset\":%" PRId64, slash + 1, origin->line);
    } else if (origin->partition) {
        buffer_append_str(out, STR(",\"source\":"));
        text_write_json_string(out, str_of(variables_hidden(scratch, origin->partition->name)));
        buffer_printf(out, ",\"line\":%" PRId64, origin->line);
        if (origin->partition->header) {
            buffer_append_str(out, STR(",\"header\":"));
            text_write_json_string(out, str_of(origin->partition->header));
        }
    }
    buffer_append_str(out, STR("}\n"));
}

static void describe(const reject *r, weir_error *out)
{
    if (r->origin.partition)
        error_append(out, "%s%s%" PRId64 ": ", r->origin.partition->name,
                     r->origin.is_message ? ", offset " : ":", r->origin.line);
    error_append(out, "%s", r->message);
}

/* Keeps count of the failures in a row, and says why the job must stop if it must. */
static weir_status judge(const reject_log *log, const reject *r, weir_error *err)
{
    input_partition *from = r->origin.partition;
    if (log->settings->strict) {
        error_set(err, WEIR_BAD_DATA, NO_PLACE, "stopped at the first bad record: ");
    } else if (from && from->is_changelog && r->cause != REJECT_LATE) {
        error_set(err, WEIR_BAD_DATA, NO_PLACE,
                  "stopped, since setting a change aside would leave a stale row: ");
    } else if (from && r->cause != REJECT_LATE) {
        bool follows_on = from->last_failed_record == r->origin.record - 1;
        from->failed_in_a_row = follows_on ? from->failed_in_a_row + 1 : 1;
        from->last_failed_record = r->origin.record;
        if (from->failed_in_a_row != log->settings->max_consecutive_rejects) return WEIR_OK;
        error_set(err, WEIR_BAD_DATA, NO_PLACE,
                  "%" PRId64 " records in a row have failed, so the input is not what the job "
                  "expects ('weir.rejects.max-in-a-row' sets this limit); the last was ",
                  from->failed_in_a_row);
    } else {
        return WEIR_OK;
    }
    describe(r, err);
    return WEIR_BAD_DATA;
}

static weir_status add(reject_log *log, arena *scratch, const reject *r, weir_error *err)
{
    job_report *report = log->report;
    report->reject_counts[r->cause]++;
    board_note_reject(log->board, r);
    if (r->cause == REJECT_IGNORED) return WEIR_OK;
    if (!*report->first_reject) {
        weir_error first = {0};
        describe(r, &first);
        snprintf(report->first_reject, sizeof report->first_reject, "%s", first.message);
    }
    arena_mark mark = arena_save(scratch);
    append_line(&log->lines, scratch, r);
    arena_rewind(scratch, mark);
    TRY(judge(log, r, err));
    if (!r->origin.is_message || r->cause == REJECT_LATE) return WEIR_OK;
    const partition *from = (const partition *)r->origin.partition;
    source *s = from->scan->source;
    message_origin message = {r->origin.line, r->origin.key, r->origin.input};
    return s->methods->set_aside ? s->methods->set_aside(s, from->index, &message, r->message, err)
                                 : WEIR_OK;
}

static weir_status append_to(reject_log *log, const char *path, str lines, weir_error *err)
{
    /* It holds raw input, which may be more private than the results. */
    if (log->fd < 0) log->fd = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    if (log->fd >= 0 && file_write(log->fd, lines, path, err) == WEIR_OK) return WEIR_OK;
    return fail_errno(err, "a record must be set aside, but %s cannot be written", path);
}

static weir_status append_rotating(reject_log *log, arena *scratch, str lines, weir_error *err)
{
    const char *path = log->report->rejects_path;
    while (lines.size) {
        size_t size = lines_first_size(lines);
        if ((int64_t)size > log->room_bytes) {
            TRY(reject_log_sync(log, err));
            close_file(log);
            TRY(rotation_make_room(scratch, path, log->settings->rejects_rotation, (int64_t)size,
                                   &log->room_bytes, err));
        }
        size_t room = (size_t)MAX(log->room_bytes, 0);
        size = MAX(size, lines_whole_size(str_slice(lines, 0, MIN(lines.size, room))));
        TRY(append_to(log, path, str_slice(lines, 0, size), err));
        log->room_bytes -= (int64_t)size;
        lines = str_slice(lines, size, lines.size);
    }
    return WEIR_OK;
}

static weir_status write_lines(reject_log *log, arena *scratch, weir_error *err)
{
    str lines = buffer_str(&log->lines);
    log->lines.size = 0;
    if (!lines.size) return WEIR_OK;
    if (log->taker) return log->taker->set_aside(log->taker, lines, err);
    if (!log->staging_folder) return append_rotating(log, scratch, lines, err);
    log->staged_bytes += (int64_t)lines.size;
    return append_to(log, staged_rejects_path(scratch, log->staging_folder, log->staging_number),
                     lines, err);
}

weir_status reject_log_add_refused(reject_log *log, arena *scratch, str input, str why,
                                   weir_error *err)
{
    arena_mark mark = arena_save(scratch);
    TRY(add(log, scratch, &(reject){{.input = input}, REJECT_FAILED, arena_cstring(scratch, why)},
            err));
    TRY(write_lines(log, scratch, err));
    arena_rewind(scratch, mark);
    return WEIR_OK;
}

static bool repeats(const reject *r, const reject *before)
{
    return r->origin.partition && r->origin.partition == before->origin.partition &&
           r->origin.record == before->origin.record && before->cause != REJECT_IGNORED;
}

void reject_log_wait_for(reject_log *log, arena *a, const exchange *x)
{
    ARENA_PUSH(a, log->awaited, log->awaited_count, x);
}

weir_status reject_log_collect(reject_log *log, crew *c, weir_error *err)
{
    for (int i = 0; i < log->awaited_count; i++)
        if (exchange_held_bytes(log->awaited[i])) return WEIR_OK;
    log->sorted.size = 0;
    for (const worker *w = c->workers; w < c->workers + c->worker_count; w++)
        for (size_t i = 0; i < BUFFER_COUNT(&w->rejects.items, reject); i++)
            *BUFFER_PUSH(&log->sorted, const reject *) =
                BUFFER_ITEMS(&w->rejects.items, reject) + i;
    const reject **all = BUFFER_ITEMS(&log->sorted, const reject *);
    size_t count = BUFFER_COUNT(&log->sorted, const reject *);
    if (!count) return WEIR_OK;
    qsort(all, count, sizeof *all, compare_rejects);

    weir_status status = WEIR_OK;
    for (size_t i = 0; i < count && status == WEIR_OK; i++)
        if (!i || !repeats(all[i], all[i - 1]))
            status = add(log, &c->workers->scratch, all[i], err);
    for (worker *w = c->workers; w < c->workers + c->worker_count; w++)
        reject_list_clear(&w->rejects);
    arena_mark mark = arena_save(&c->workers->scratch);
    TRY(write_lines(log, &c->workers->scratch, err));
    arena_rewind(&c->workers->scratch, mark);
    return status;
}

void reject_log_stage(reject_log *log, const char *folder, int64_t number)
{
    close_file(log);
    log->staging_folder = folder;
    log->staging_number = number;
    log->staged_bytes = 0;
}

void reject_log_send_to(reject_log *log, commit_point *point)
{
    log->taker = point;
}

void reject_log_show_on(reject_log *log, board *b)
{
    log->board = b;
}

int64_t reject_log_staged_bytes(const reject_log *log)
{
    return log->staged_bytes;
}

weir_status reject_log_sync(reject_log *log, weir_error *err)
{
    /* A pipe or a terminal has nothing to sync. */
    if (log->fd < 0 || fsync(log->fd) == 0 || errno == EINVAL) return WEIR_OK;
    return fail_errno(err, "cannot write %s", log->report->rejects_path);
}
