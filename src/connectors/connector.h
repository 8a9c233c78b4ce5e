/* Connectors bring rows in and take them out. At plan time a table's options become a read-only
 * table_source or table_sink; at run time those open a source or a sink.
 * A connector is one file or folder, and one line in connector.c. */
#pragma once

#include "base/clock.h"
#include "base/notifier.h"
#include "connectors/backlog.h"
#include "connectors/job_context.h"
#include "connectors/lookup.h"
#include "formats/format.h"

/* How far a stream between two slots of a group has got. */
typedef struct time_mark {
    int64_t watermark, clock; /* of event time, and of processing time */
    bool is_idle, has_ended;
} time_mark;

/* ---- Reading ----
 *
 * A source has partitions (files, say), each an ordered run of records that is read in chunks.
 * Every worker has its own reader, which takes a chunk through three calls:
 *
 *   claim    one at a time     picks the partition's next chunk
 *   load     all at once       reads and decodes it, guessing where its first record starts
 *   settle   in claim order    joins it to the chunk before, and redoes it if the guess was wrong
 *
 * Every chunk that is claimed is loaded and settled before the step ends, unless the job fails. */

typedef struct source_env {
    arena *arena;       /* lives as long as the source; only `open`, `claim` and `refresh` use it */
    const bool *wanted; /* by physical column */
    size_t max_record_bytes;
    const wall_clock *clock;
    notifier notifier;
    /* What `save` gave, or empty. The source makes those partitions again, under their numbers, and
     * goes on from where they were; any that are new come after them. */
    str saved;
    job_context job;
} source_env;

/* What is known of a partition that has nothing to take. */
typedef enum outlook {
    OUTLOOK_QUIET,
    OUTLOOK_UNSURE,  /* more may be on its way, so it is not idle */
    OUTLOOK_BACKLOG, /* much is, so those that are ahead of it in event time wait for it */
    OUTLOOK_IDLE,    /* it says so itself, whatever its timeout */
} outlook;

typedef struct claim {
    bool taken;   /* false if nothing has arrived */
    bool is_last; /* taken, and the partition ends with it; it may hold no record */
    size_t bytes; /* its size, or for rows that have no text an estimate of at least 1 */
    outlook outlook;
} claim;

/* Batches that were decoded from one stretch of text. */
typedef struct chunk_piece {
    const decoded *batches;
    int batch_count;
    const char *text;   /* where the stretch begins; the batches' `records` point into it */
    int64_t first_line; /* the line there, from 1; with no text, the first record's number */
} chunk_piece;

/* Valid until the reader's next claim. */
typedef struct source_chunk {
    chunk_piece pieces[2]; /* in order: the records across the seam, and the rest */
    int piece_count;
} source_chunk;

/* For rows that have no text, and so are known by their numbers. */
static inline source_chunk source_chunk_of(const decoded *batches, int count, int64_t rows_before)
{
    return (source_chunk){{{batches, count, NULL, rows_before + 1}}, count > 0};
}

typedef struct watermark_span {
    int64_t before, after;
} watermark_span;

/* When a source that had nothing is worth asking again. */
typedef struct wake_up {
    int fd;        /* when this is readable; or -1 */
    int64_t at_ms; /* or at this time; or INT64_MAX */
} wake_up;

/* Each kind of source begins its own struct with this. */
typedef struct source {
    const struct source_methods *methods;
    int partition_count; /* may be 0: an empty folder */
    bool is_as_saved; /* set by `open`: its input is all that it was when it was saved, and no more
                       */
} source;

typedef struct source_methods {
    /* A path or an address, for messages; for one that has offsets, TOPIC/NUMBER. */
    const char *(*partition_name)(const source *s, int partition);
    /* `a` belongs to the reader's thread and releases the reader. */
    void *(*reader_new)(source *s, arena *a);
    /* Never waits. Takes about `max_bytes`, at least 1; with 1 it completes one record at most. */
    weir_status (*claim)(source *s, void *reader, int partition, size_t max_bytes, claim *out,
                         weir_error *err);
    weir_status (*load)(source *s, void *reader, weir_error *err);
    weir_status (*settle)(source *s, void *reader, source_chunk *out, weir_error *err);
    /* May be NULL if a claim is always taken. */
    wake_up (*wake_up)(const source *s, int partition);

    /* These two are called between steps, and may be NULL. */

    /* Appends where each partition has got to. Only for a source that is `replayable`. */
    void (*save)(const source *s, buffer *out);
    /* An unbounded source that has this looks out for more input, and so never ends. Appends, as
     * ints, the numbers of the partitions that begin: new ones below the raised `partition_count`,
     * or those of partitions that have ended and whose names are needed no more. Says when it must
     * be called again; it may be called sooner, and before every step. */
    weir_status (*refresh)(source *s, int64_t now_ms, buffer *begun, int64_t *again_ms,
                           weir_error *err);

    /* Each of these may be NULL. The first two are as a sink's: between steps, when a checkpoint
     * is taken, and then in the background, once it is committed. */
    weir_status (*prepare)(source *s, bool is_final, weir_error *err);
    void (*commit)(source *s);
    /* Between phases: a message is set aside, for some cause other than being late. */
    weir_status (*set_aside)(source *s, int partition, const message_origin *message,
                             const char *why, weir_error *err);
    /* For a shuffle, between steps: what its senders have said, taken together. */
    time_mark (*mark)(const source *s);
    /* For one that gives watermarks between its rows too: those around a chunk that is settled. */
    watermark_span (*watermarks_around)(const void *reader);
    /* Between phases, for a partition that has not ended. Never asks a server. */
    backlog (*backlog)(const source *s, int partition);
    /* After `settle`: the header that the partition began with, or NULL. It lives with the source.
     */
    const char *(*partition_header)(const source *s, int partition);
} source_methods;

typedef struct table_source {
    const table_def *table;
    bool bounded;
    bool single_use;         /* a pipe, say, which two scans cannot share */
    const char *description; /* for EXPLAIN, as in "filesystem behavior.csv, csv" */
    /* What it acquires is released with the arena of `env`, which it copies. */
    weir_status (*open)(const struct table_source *planned, const source_env *env, source **out,
                        weir_error *err);
    bool replayable; /* it can go on from a checkpoint */
    const char
        *shape; /* what must be the same for its saved state to fit; NULL for the description */
    int64_t idle_timeout_ms; /* in place of the job's; or 0 */
    bool has_stream_time;    /* a row is late by its own partition, whatever the others hold back */
    bool is_changelog;       /* its rows have kinds */
    bool is_upsert; /* and they are +U and -D by the primary key, of which a -D needs no more */
    /* NULL if rows cannot be fetched by key: a lookup join then reads the table whole. Any thread
     * may call it. What it acquires is released with the arena of `env`, which it copies. */
    weir_status (*open_lookup)(const struct table_source *planned, const lookup_env *env,
                               lookup **out, weir_error *err);
    /* A rough guess, by which a bounded join picks the side to hold; below 0 if there is none. May
     * be NULL. */
    int64_t (*estimate_rows)(const struct table_source *planned, arena *a);
    /* May be NULL. Asks its server, and records what would stop a job; changes nothing. */
    void (*try_connecting)(const struct table_source *planned, diagnostics *found);
    const struct group_host *host; /* NULL unless a group's slots can share its partitions out */
    /* Stored columns on which no two partitions of different numbers agree. */
    const int *keyed_by;
    int keyed_by_count;
} table_source;

/* ---- Writing ----
 *
 * Workers encode rows side by side. The runtime puts the bytes in order and writes them.
 *
 * A durable sink shows them in two phases, around the commit point of each checkpoint:
 *
 *   prepare   between steps       decides what this checkpoint publishes, and says so in its state
 *   sync      in the background   makes all that was written before `prepare` durable
 *   commit    in the background   publishes; if it is cut short, `open` does it again
 *
 * The three come in this order, and never overlap; `write` may overlap the last two. A job with no
 * checkpoints makes the same calls: every second if it is unbounded, and at its end. */

/* A sink's own files in a state folder start with this, then its id in 16 hexadecimal digits. They
 * are removed once the job has that sink no more. */
#define SINK_FILE_PREFIX "sink-"

/* Takes the rows that a sink's target has refused, which are then set aside with the checkpoint
 * that is being prepared. Only `prepare` and a connector's `retire_sink` may call it. */
typedef struct sink_refusals {
    weir_status (*set_aside)(void *context, str input, str why, weir_error *err);
    void *context;
} sink_refusals;

/* For a state folder that is only the local copy of a remote one; otherwise all zero. */
typedef struct sink_keeper {
    /* Has a file of the sink's outlive this machine, up to `end`. Its bytes before `start` were
     * kept before. That holds from the next commit point on, or at once. Not for `write` to call.
     */
    weir_status (*keep)(void *context, const char *path, int64_t start, int64_t end, bool at_once,
                        weir_error *err);
    void *context;
} sink_keeper;

typedef struct sink_env {
    arena *arena; /* releases the sink */
    int stdout_fd;
    const wall_clock *clock;
    bool is_bounded; /* nothing may appear before the end */
    /* If not, releasing the sink discards what was not committed. If so, that is left to the next
     * `open`, which discards all of this job's that `saved` does not know of. A checkpoint is taken
     * before the first `write`. */
    bool is_checkpointed;
    uint64_t job_id; /* random, and the same for a job that resumes */
    str saved;       /* the state from `prepare`, or empty */
    notifier notifier;
    job_context job;
    const char *staging_folder; /* the state folder, or else one for temporary files */
    bool is_rewound;            /* by --from, so that output since `saved` is to be written again */
    bool is_changelog;          /* its rows may be updates, of which none may be set aside */
    sink_refusals refusals;
    int64_t most_refused_in_a_row; /* the job is to stop at that one; 0 for no limit */
    const table_def **tables;      /* all of the job's, whose secrets a retired sink may need */
    int table_count;
    sink_keeper keeper;
    const char *origin_folder; /* the copy of the remote folder that --from names, or NULL */
} sink_env;

typedef enum sink_occasion {
    SINK_ROUTINE,
    SINK_SAVEPOINT, /* nothing may be left half-written, here and below */
    SINK_STOP,      /* the job may resume */
    SINK_END,       /* the output is complete */
} sink_occasion;

typedef struct sink_moment {
    sink_occasion occasion;
    int64_t now_ms;
    int64_t watermark; /* of its input; INT64_MIN if there is none */
    time_mark mark;    /* all of that, for a shuffle */
} sink_moment;

/* Each kind of sink begins its own struct with this. */
typedef struct sink {
    const struct sink_methods *methods;
} sink;

typedef struct sink_methods {
    /* Any thread. Appends each selected row, and sets ends[i] to out->size after the i-th. NULL
     * for a sink that discards its rows. */
    void (*encode)(const sink *s, const batch *rows, buffer *out, size_t *ends);
    /* One thread at a time. `bytes` are whole encoded rows; readers of a pipe get them at once. */
    weir_status (*write)(sink *s, str bytes, weir_error *err);

    /* Each may be NULL. `prepare` appends the same state as last time only if it has no news. */
    weir_status (*prepare)(sink *s, sink_moment moment, buffer *state, weir_error *err);
    weir_status (*sync)(sink *s, weir_error *err);
    weir_status (*commit)(sink *s, weir_error *err);

    /* Any thread; may be NULL. Why the row cannot be written and must be set aside, or NULL. */
    const char *(*check_row)(const sink *s, const batch *rows, uint32_t row);
    /* May be NULL. Whether the last `commit` has left rows for `prepare` to set aside. */
    bool (*has_refused)(const sink *s);
} sink_methods;

/* Which changes a sink is given. */
typedef enum sink_kind {
    SINK_APPEND,  /* +I alone */
    SINK_RETRACT, /* all four kinds; the table is the sum of its signed rows */
    /* By the table's primary key: +I and +U put the row in place of any that has its key, and -D
     * removes that one. There is no -U. `write` gets the changes of one key in order. With no
     * primary key, it is given +I alone. */
    SINK_UPSERT,
} sink_kind;

/* What a retract sink's primary key does, where it may not be the key of its input. */
typedef enum key_use {
    KEY_IS_KEPT,       /* the changes are such that a key never has two rows */
    KEY_GIVES_UPSERTS, /* as print does in Flink */
    KEY_IS_IGNORED,
} key_use;

typedef struct table_sink {
    const table_def *table;
    sink_kind kind;
    const char *description;
    weir_status (*open)(const struct table_sink *planned, const sink_env *env, sink **out,
                        weir_error *err);
    bool is_durable;        /* its output outlives the job, and appears exactly once */
    key_use key_use;        /* of a retract sink */
    bool needs_checkpoints; /* even in a bounded job */
    /* May be NULL. In a job that takes checkpoints, the first sink that has this is asked. */
    weir_status (*open_commit_point)(const struct table_sink *planned, const commit_env *env,
                                     commit_point **out, weir_error *err);
    /* May be NULL. As for a source. */
    void (*try_connecting)(const struct table_sink *planned, bool is_checkpointed,
                           diagnostics *found);
    int64_t commit_interval_ms; /* for an unbounded job that sets no interval; 0 for the usual */
    /* If not NULL: why a row that is encoded to more than so many bytes is set aside. */
    const char *too_large;
    size_t max_row_bytes;
    const struct group_host *host; /* NULL unless it is in a cluster that can host a group */
    bool opens_once;               /* at a time, so the slots of a group cannot each have it */
    bool retires_by_opening;       /* it is no connector, so only a job that has it can retire it */
} table_sink;

/* For the state of a sink that no job will open again. Publishes what an unbounded job had written
 * by then, and discards all else that the job has left. */
weir_status connector_retire_sink(const char *name, const sink_env *env, weir_error *err);

/* ---- Planning ----
 *
 * These read no input. They record every unknown, missing or bad option, and then return NULL. */

const table_source *connector_plan_source(arena *a, const table_def *table, diagnostics *found);

/* Whether the connector that these options name takes a 'format'. */
bool connector_has_format(option_list options);

/* `overwrite` is for INSERT OVERWRITE. */
const table_sink *connector_plan_sink(arena *a, const table_def *table, bool overwrite,
                                      diagnostics *found);

/* The sink of a bare SELECT: a table on a terminal, and JSON lines otherwise. */
const table_sink *connector_plan_result(arena *a, const table_def *table, bool updating);
