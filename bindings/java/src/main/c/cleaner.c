/* The Cleaner's methods. Records go through the cleaner format, as they do in `weir clean`. A
 * worker shares its input and output with Java as direct buffers, so a call that goes well calls
 * nothing of JNI's. */
#include <pthread.h>

#include "base/charset.h"
#include "calls.h"
#include "clean/cleaner.h"
#include "formats/lines.h"
#include "formats/messages.h"

#define MAX_RECORD_BYTES (16 * MIB)

/* A batch is decoded in pieces that stay in the cache. */
#define PIECE_BYTES (64 * KIB)

/* Running off the stack in C would kill the JVM. Every recursion has a limit, and the deepest takes
 * about 250 KiB, or 400 unoptimised. A Java thread has 1 MiB unless it asks for less. */
#ifdef __OPTIMIZE__
#define STACK_BYTES (384 * KIB)
#else
#define STACK_BYTES (640 * KIB)
#endif

/* As in weir.Native. */
enum { NEEDS_STACK = -1 };

extern const format CLEANER_FORMAT;

static bool has_stack(void)
{
    static _Thread_local char *end;
    if (UNLIKELY(!end)) {
        pthread_attr_t attributes;
        if (pthread_getattr_np(pthread_self(), &attributes) != 0) return false;
        pthread_attr_getstack(&attributes, (void **)&end, &(size_t){0});
        pthread_attr_destroy(&attributes);
    }
    return (char *)__builtin_frame_address(0) - end >= STACK_BYTES;
}

/* ---- Loading ---- */

typedef struct loaded {
    owned memory;
    table_def table;
    field column;
    decode_request request;
} loaded;

typedef struct loading {
    call call;
    jbyteArray config, folder;
    jobject host;
} loading;

static weir_status load(void *made, void *context, weir_error *err)
{
    (void)err;
    loaded *l = made;
    const loading *given = context;
    arena *a = &l->memory.arena;
    diagnostics found = {.arena = a};
    cleaner_config config = {config_parse(a, jni_text(given->call, given->config, a), &found),
                             jni_text(given->call, given->folder, a).data,
                             .java_host = (struct jvm_host *)given->host};
    l->table.cleaner = cleaner_load(a, config, &found);
    jni_report(given->call, &found);
    l->column = (field){.name = "record", .type = type_simple(TYPE_STRING)};
    l->table.row = type_row(a, &l->column, 1);
    l->request = (decode_request){CLEANER_FORMAT.configure(a, &l->table, &found),
                                  .row = l->table.row, .max_record_bytes = MAX_RECORD_BYTES};
    return WEIR_OK;
}

NATIVE(jlong, loadCleaner, jbyteArray config, jbyteArray folder, jobject host)
{
    if (!has_stack()) return NEEDS_STACK;
    return jni_make(THIS_CALL, sizeof(loaded), load, &(loading){THIS_CALL, config, folder, host});
}

/* ---- Workers ---- */

typedef struct worker {
    owned memory;
    const decode_request *request;
    void *decoder;
    arena scratch;
    buffer input, output, batches;
    size_t shown_capacity; /* of the output, when Java was last told where it is */
} worker;

static weir_status make_worker(void *made, void *context, weir_error *err)
{
    (void)err;
    worker *w = made;
    arena *a = &w->memory.arena;
    w->request = &((const loaded *)context)->request;
    w->decoder = CLEANER_FORMAT.decoder_new(a, w->request->config);
    arena_adopt(a, &w->scratch);
    buffer_init_in(&w->input, a);
    buffer_init_in(&w->output, a);
    buffer_init_in(&w->batches, a);
    return WEIR_OK;
}

NATIVE(jlong, newWorker, jlong cleaner)
{
    return jni_make(THIS_CALL, sizeof(worker), make_worker, object_of(cleaner));
}

NATIVE(jlong, heldBytes, jlong handle)
{
    return (jlong)((owned *)object_of(handle))->budget.used_bytes;
}

typedef struct cleaning {
    call call;
    worker *worker;
    jobject peer; /* its weir.Worker */
    size_t size;  /* of the input */
    bool is_batch;
    const char *counted; /* how far lines have been */
    size_t line_count;
    uint32_t record_count;
} cleaning;

static weir_status reserve(void *context, weir_error *err)
{
    (void)err;
    const cleaning *c = context;
    buffer_reserve(&c->worker->input, c->size + strlen("\n") + DECODE_PADDING_BYTES);
    return WEIR_OK;
}

NATIVE(jobject, reserveInput, jlong handle, jint size)
{
    cleaning c = {.worker = object_of(handle), .size = (size_t)size};
    if (!jni_run(THIS_CALL, reserve, &c)) return NULL;
    return (*env)->NewDirectByteBuffer(env, c.worker->input.data, size);
}

/* ---- Cleaning ---- */

static void report_failure(cleaning *c, str input, const char *why)
{
    JNIEnv *env = c->call.env;
    if (c->is_batch) {
        c->line_count += lines_count((str){c->counted, (size_t)(input.data - c->counted)});
        c->counted = input.data;
    }
    jbyteArray text = c->is_batch ? jni_bytes(c->call, input) : NULL;
    jbyteArray cause = jni_bytes(c->call, str_of(why));
    (*env)->CallVoidMethod(env, c->peer, callbacks.failed, (jint)c->line_count + 1, text, cause);
    (*env)->DeleteLocalRef(env, text);
    (*env)->DeleteLocalRef(env, cause);
    jni_check(c->call);
}

static void take_rows(cleaning *c, const decoded *d)
{
    const str *texts = d->batch.columns->texts;
    FOR_EACH_ROW (row, d->batch.selected) {
        char *line = buffer_extend(&c->worker->output, texts[row].size + 1);
        *(char *)mempcpy(line, texts[row].data, texts[row].size) = '\n';
    }
    c->record_count += d->batch.selected.count;
    for (uint32_t i = 0; i < d->failure_count; i++)
        report_failure(c, d->records[d->failures[i].row], d->failures[i].message);
}

static weir_status clean_record(cleaning *c, str text, weir_error *err)
{
    worker *w = c->worker;
    decoded d = {.batch.size = 1, .records = &text};
    arena_reset(&w->scratch);
    TRY(CLEANER_FORMAT.messages->decode(w->decoder, w->request, &text, 1, &w->scratch, &d, err));
    take_rows(c, &d);
    return WEIR_OK;
}

static weir_status clean_lines(cleaning *c, str rest, weir_error *err)
{
    worker *w = c->worker;
    c->counted = rest.data;
    for (size_t size = PIECE_BYTES; rest.size;) {
        arena_reset(&w->scratch);
        w->batches.size = 0;
        size_t used =
            CLEANER_FORMAT.decode(w->decoder, w->request, str_slice(rest, 0, MIN(size, rest.size)),
                                  size >= rest.size, &w->scratch, &w->batches);
        for (size_t i = 0; i < BUFFER_COUNT(&w->batches, decoded); i++)
            take_rows(c, BUFFER_ITEMS(&w->batches, decoded) + i);
        if (w->output.size > GIB)
            return fail(err, WEIR_INVALID, "the batch makes over 1 GiB of JSON; give fewer lines");
        rest = str_slice(rest, used, rest.size);
        size = used ? PIECE_BYTES : 2 * size;
    }
    return WEIR_OK;
}

static weir_status clean(void *context, weir_error *err)
{
    cleaning *c = context;
    worker *w = c->worker;
    str text = {w->input.data, c->size};
    w->input.data[text.size] = '\n';
    w->output.size = 0;
    TRY((c->is_batch ? clean_lines : clean_record)(c, without_utf8_mark(text), err));
    if (LIKELY(w->output.capacity == w->shown_capacity)) return WEIR_OK;

    if (w->output.size > INT32_MAX) return fail(err, WEIR_NOMEM, "the JSON is over 2 GiB");
    JNIEnv *env = c->call.env;
    jobject view =
        (*env)->NewDirectByteBuffer(env, w->output.data, (jlong)MIN(w->output.capacity, INT32_MAX));
    jni_check(c->call);
    (*env)->CallVoidMethod(env, c->peer, callbacks.moved, view);
    jni_check(c->call);
    w->shown_capacity = w->output.capacity;
    return WEIR_OK;
}

NATIVE(jlong, clean, jlong handle, jobject peer, jint size, jboolean is_batch)
{
    if (UNLIKELY(!has_stack())) return NEEDS_STACK;
    cleaning c = {THIS_CALL, object_of(handle), peer, (size_t)size, .is_batch = is_batch};
    jni_run(c.call, clean, &c);
    return (jlong)c.record_count << 32 | (uint32_t)c.worker->output.size;
}
