/* A job as the program describes it: a graph of streams. It is lowered to a plan only when it is
 * run, as the mode depends on all of its sources. Everything lives in the job's arena.
 *
 * A public call begins with BUILDING, and from there on reads straight: a refusal, or the end of
 * memory, sticks to the job and returns from that call. */
#pragma once

#include "plan/callback.h"
#include "runtime/job.h"
#include "sql/session.h"

typedef struct lowering {
    weir_job *job;
    arena *arena;
    plan *plan; /* its mode and settings are set */
    expr_env env;
    struct agenda *agenda;
    struct task *task;      /* whose plan it is; NULL for the job's own */
    struct weir_loop *loop; /* in whose rounds that runs, or NULL */
} lowering;

/* Gives the stream's columns, and its timestamp if it has one; for a sink, a NODE_SINK. It is
 * called once for each way to a sink, and must make new nodes each time: the optimizer shares them.
 */
typedef plan_node *lower_fn(lowering *l, const weir_stream *s);

typedef struct stream_key {
    const layout *layout; /* with a member for each column of the key; NULL if there is no key */
    const struct field_path *fields; /* one for each of those; or NULL if they are computed */
    weir_map_fn *compute;
    void *context;
    int number; /* of the stream that first had it */
} stream_key;

typedef struct stream_variable {
    const weir_tag *tag;
    const weir_stream *set;
} stream_variable;

#define MAX_STREAM_HEIGHT 500

struct weir_stream {
    weir_job *job;
    const char *made_by;
    int number;
    const layout *layout;
    bool has_time, is_bounded;
    stream_key key;
    weir_stream **inputs;
    int input_count;
    int height;       /* how many operators lead up to it */
    const char *name; /* from weir_with_name, or NULL */
    lower_fn *lower;
    void *spec;              /* what `lower` needs to know */
    callback_node *callback; /* of the operator that made it, if that calls the program */
    bool is_built_in;        /* `lower` may leave that out, so nothing can be added to it */
    const weir_tag **late_tags;
    int late_tag_count;
    stream_variable *variables;
    int variable_count;

    int reader_count;
    bool is_view;             /* it is its input with another key */
    struct weir_loop *loop;   /* that it is a part of, or NULL */
    struct weir_loop *closes; /* that it is the result of, or NULL */
};

struct weir_job {
    memory budget;
    arena arena;
    weir_error error;    /* the first */
    const char *calling; /* the public call that is under way */
    const char *name;
    diagnostics found;
    session session; /* its settings, and what SQL has created in it */
    job_env env;
    job_requests requests;
    weir_report report;
    weir_stream **sinks;
    int sink_count, stream_count;
    const char **edge_names; /* of the sources and sinks that are no connector's */
    struct weir_inbox **inboxes;
    int edge_count, inbox_count;
    weir_stream *checked; /* whose SQL is being checked: each view that it reads is an input */
    int lowered_count;
    struct accumulators *accumulators;
    bool has_run;
};

/* ---- graph.c ---- */

typedef struct building {
    guard guard;
    weir_job *job;
    const char *outer_call;
} building;

bool building_begin(building *b, weir_job *job, const char *call);
void building_end(building *b);

/* Returns what follows `job` from the calling function if that has, or comes to have, an error. */
#define BUILDING(job, ...) BUILDING_FOR(__func__, job, __VA_ARGS__)
#define BUILDING_FOR(call, job, ...)                                \
    __attribute__((cleanup(building_end))) building building_;      \
    if (!building_begin(&building_, job, call)) return __VA_ARGS__; \
    if (setjmp(building_.guard.resume)) return __VA_ARGS__

/* NULL for NULL. */
static inline weir_job *job_of(const weir_stream *s)
{
    return s ? s->job : NULL;
}

/* For two inputs, of which one may be NULL by mistake. */
static inline weir_job *job_of_either(const weir_stream *first, const weir_stream *second)
{
    return job_of(first ? first : second);
}

/* The message is put after the name of the public call. */
PRINTF_LIKE(2, 3) _Noreturn void job_refuse(weir_job *job, const char *format, ...);

/* Refuses with the first error in `found`, if there is one, and passes its warnings on. */
void job_check_found(weir_job *job);

/* Refuses if the argument is NULL. */
#define REQUIRE(job, argument) \
    if (!(argument)) job_refuse(job, "`%s` is NULL", #argument)

/* A stream that has these inputs, of which there may be none. It is not keyed; it has timestamps,
 * and is bounded, if all of them do and are. */
weir_stream *stream_new(weir_job *job, const layout *gives, lower_fn *lower,
                        weir_stream *const *inputs, int input_count);

/* The same for one that a NODE_CALLBACK makes. `draft` has `make` and what else is the kind's own.
 * If it has a `key`, the inputs' keys are given to the operator, and must all fit that. */
weir_stream *stream_new_callback(weir_job *job, const layout *gives, callback_node draft,
                                 weir_stream *const *inputs, int input_count);

void stream_add_input(weir_stream *s, weir_stream *input);

/* For a reader that does not have it among its inputs. */
void stream_add_reader(weir_stream *s);

/* Makes a stream whose `lower` gives a NODE_SINK part of the job. */
void job_add_sink(weir_stream *sink);

/* These refuse unless the stream is so. `what` needs it, as in "a timer". */
void stream_require_key(const weir_stream *s, const char *what);
void stream_require_key_like(const weir_stream *s, const layout *other);
void stream_require_time(const weir_stream *s, const char *what);

/* ---- keys.c ---- */

/* The stream itself if it is keyed, and else one whose records all have one key. */
weir_stream *keyed_or_whole(weir_stream *input);

/* ---- side_outputs.c ---- */

/* Says that the operator sends late records of `input` to the tag, which may be NULL. Refuses one
 * of another type. */
void stream_add_late_tag(weir_stream *s, const weir_tag *tag, const weir_stream *input);

/* ---- fields.c ---- */

/* Takes the first item, trimmed, off a list that has commas between them. */
str take_listed(const char **list);

/* The number of the stream's column of that name. Refuses if there is none. */
int stream_find_field(const weir_stream *s, str name);

typedef struct field_path {
    member member;     /* its offset is from the start of the record */
    int column;        /* or NO_COLUMN, if it is within one */
    const expr *value; /* over the stream's columns */
} field_path;

field_path stream_column(const weir_stream *s, int index);

/* By a name, or a path such as "price.amount". Refuses if there is no such field. */
field_path stream_follow_path(const weir_stream *s, str path);

/* The keys of an `order`, as in "revenue DESC, day", which may be NULL. */
sort_keys stream_parse_order(const weir_stream *s, const char *order);

/* ---- describe.c ---- */

/* Checks the description, and refuses it if it is wrong. */
const layout *layout_of(weir_job *job, const weir_type *described);

/* The same, with NULL for the type of `input`. */
const layout *layout_or_same(const weir_type *described, const weir_stream *input);

/* ---- lower.c ---- */

plan_node *lower_stream(lowering *l, const weir_stream *s);

/* The same, and sets *keys to an expression over the node for each column of the stream's key. The
 * node may have more columns for that. */
plan_node *lower_keyed_stream(lowering *l, const weir_stream *s, const expr ***keys);

/* The second half of that, for a node that has the stream's columns. */
plan_node *lower_key(lowering *l, const weir_stream *s, plan_node *node, const expr ***keys);

/* One output of the operator that makes the stream, whether or not a dataset keeps that. */
plan_node *lower_afresh(lowering *l, const weir_stream *s, int output);

/* The `lower` of stream_new_callback. */
plan_node *lower_callback(lowering *l, const weir_stream *s);

/* The node with all of its outputs, which lower_callback picks the main one of. */
plan_node *lower_callback_node(lowering *l, const weir_stream *s);

/* One of those outputs. */
plan_node *lower_output(lowering *l, plan_node *whole, int output);

/* Lowers and optimizes the job. */
plan *job_plan(weir_job *job);

/* ---- nodes.c ---- */

/* The columns of a stream of such records. */
const type *stream_row(arena *a, const layout *record, bool has_time);

/* A row of the fields of one and then those of the other; or with one more, a BIGINT. */
const type *row_joined(arena *a, const type *first, const type *second);
const type *row_with_bigint(arena *a, const type *row, const char *name);

/* A NODE_PROJECT that gives the columns of `s`. With no `values`, they are the input's first. */
plan_node *lower_projection(lowering *l, const weir_stream *s, plan_node *input,
                            const expr **values);

/* A NODE_PROJECT that gives the input's columns and then one more. */
plan_node *lower_with_column(lowering *l, plan_node *input, const char *name, const expr *added);

/* A call of one of SQL's functions. */
const expr *lower_call(const lowering *l, const char *name, const expr *first, const expr *second);

/* A NODE_RANK that keeps the first `count` rows, and adds their numbers. It has no partition yet.
 */
plan_node *lower_first_rows(lowering *l, plan_node *input, sort_keys order, int64_t count);

/* A scan of all the columns of a source. */
plan_node *lower_scan(lowering *l, const table_source *planned);

/* A root that takes no rows. */
plan_node *lower_dead_end(lowering *l, plan_node *input);

/* ---- placement.c ---- */

void job_place_watermarks(weir_job *job, const plan *p);
