/* Cuts files, pipes and sockets into blocks.
 *
 * Every input starts as a text_stream, whose first lines are sniffed. A larger plain file then
 * leaves the stream: a claim only reserves a range, and `load` reads it outside the lock. A file's
 * descriptor belongs to the reader that is at work on it, so any number of files take one for each
 * reader. */
#include "connectors/bytes/source.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "connectors/bytes/file_metadata.h"
#include "connectors/bytes/sniff.h"
#include "formats/lines.h"

/* Together these keep a place in a tail and a block within 32 bits. */
#define MOST_BLOCK_BYTES ((size_t)256 << 20)
#define MOST_RECORD_BYTES ((size_t)1 << 30)

/* A larger pipe, where that is allowed, makes for fewer and larger steps. */
#define PIPE_BYTES (1 << 20)

/* The files of a folder tend to be alike. */
#define MOST_NOTICES 10

typedef struct reader {
    block block;
    byte_input *claimed;
    int64_t range_offset; /* where `load` reads the block from, or -1 if the claim has filled it */
    size_t range_bytes;
    int64_t opening; /* of the file that `fd` is open on, or 0 */
    int fd;
} reader;

/* ---- Descriptors ---- */

static void close_file(reader *r)
{
    if (r->opening) close(r->fd);
    r->opening = 0;
}

static int descriptor_of(const reader *r, const byte_input *p)
{
    return p->fd >= 0 ? p->fd : r->fd;
}

static weir_status begin_stream(reader *r, byte_input *p, const struct stat *status,
                                weir_error *err)
{
    const char *name = p->name.data;
    p->device = status->st_dev;
    p->inode = status->st_ino;
    if (S_ISREG(status->st_mode) && p->fd >= 0) {
        text_stream_set_file(&p->stream, lseek(p->fd, 0, SEEK_CUR), status->st_size);
        return WEIR_OK;
    }
    if (p->mark.hash) TRY(file_mark_check(p->mark, r->fd, status->st_size, name, err));
    if (S_ISREG(status->st_mode)) {
        text_stream_set_file(&p->stream, 0, status->st_size);
        return file_mark_take(r->fd, file_stamp_of(status), name, &p->mark, err);
    }
    if (p->fd < 0) { /* a pipe can be opened only once */
        p->fd = r->fd;
        p->owns_fd = true;
        r->opening = 0;
    }
    if (S_ISFIFO(status->st_mode)) fcntl(p->fd, F_SETPIPE_SZ, PIPE_BYTES);
    return WEIR_OK;
}

/* Sees that the reader has a descriptor for the input, and the input its stream. */
static weir_status open_input(byte_source *s, reader *r, byte_input *p, weir_error *err)
{
    const char *name = p->name.data;
    const bool is_first_use = p->stage == STAGE_UNOPENED;
    if (is_first_use) {
        p->stage = STAGE_SNIFFING;
        p->opening = ++s->opening_count;
        text_stream_init(&p->stream, s->env.arena->budget, name, s->planned->encoding);
    } else if (p->fd >= 0 || r->opening == p->opening || p->stream.is_ended) {
        return WEIR_OK;
    }
    if (p->fd < 0) {
        close_file(r);
        r->fd = input_open(name);
        if (r->fd < 0 && errno == ENOENT && is_first_use && p->may_be_gone) {
            notify(&s->env.notifier, "%s was removed before it had been read to its end", name);
            seam_drop_unfinished_line(&p->at.seam);
            p->stream.is_ended = true;
            return WEIR_OK;
        }
        if (r->fd < 0) return fail_errno(err, "cannot open %s", name);
        r->opening = p->opening;
    }
    struct stat status;
    if (fstat(descriptor_of(r, p), &status) != 0) return fail_errno(err, "cannot read %s", name);
    if (is_first_use) return begin_stream(r, p, &status, err);
    if (status.st_dev == p->device && status.st_ino == p->inode) return WEIR_OK;
    return fail(err, WEIR_IO, "%s was replaced while it was being read", name);
}

/* ---- Starting ---- */

static void pass_on_notice(byte_source *s, const byte_input *p, const char *notice)
{
    if (++s->notice_count <= MOST_NOTICES)
        notify(&s->env.notifier, "%s: %s", p->name.data, notice);
    else if (s->notice_count == MOST_NOTICES + 1)
        notify(&s->env.notifier, "there are such notices for more files, which are not shown");
}

static const char *keep_header(byte_source *s, str header)
{
    if (!s->last_header || !str_equal(str_of(s->last_header), header))
        s->last_header = arena_cstring(s->env.arena, header);
    return s->last_header;
}

/* An input that goes on from a position is sniffed again, for its dialect. */
static weir_status start_input(byte_source *s, byte_input *p, int fd, weir_error *err)
{
    sniffed found = {0};
    TRY(sniff_stream(&p->findings, &p->stream, fd, s->planned->format.format, &s->request, &found,
                     err));
    if (found.wants_more) return WEIR_OK;

    p->dialect = found.dialect;
    if (found.dialect && found.skip_bytes)
        p->header = keep_header(s, str_slice(text_stream_peek(&p->stream), 0, found.skip_bytes));
    if (s->planned->partitions)
        TRY(partitioning_read(s->planned->partitions, &p->findings, p->name.data, &p->keys, err));
    if (s->planned->base.table->connector_metadata_count)
        p->metadata = file_metadata_read(s->planned->base.table, &p->findings, p->name.data, fd);
    p->is_at_line_start = !p->at.offset;
    if (!p->at.offset) {
        if (found.notice) pass_on_notice(s, p, found.notice);
        str skipped = str_slice(text_stream_peek(&p->stream), 0, found.skip_bytes);
        p->at.offset = (int64_t)skipped.size;
        p->at.seam.next_line = 1 + (int64_t)lines_count(skipped);
    }
    text_stream_skip(&p->stream, p->at.offset);
    p->file_offset = text_stream_file_offset(&p->stream);
    p->file_size = p->stream.size;
    p->stage =
        p->file_offset < 0 || p->stream.is_ended || p->stream.is_log ? STAGE_STREAM : STAGE_RANGES;
    if (p->stage == STAGE_RANGES) text_stream_deinit(&p->stream);
    return WEIR_OK;
}

/* ---- Claiming ---- */

static weir_status claim_range(reader *r, byte_input *p, size_t max_bytes, claim *out,
                               weir_error *err)
{
    size_t left = (size_t)(p->file_size - p->file_offset), size = MIN(left, max_bytes);
    p->is_at_line_start = false;
    if (size == 1) { /* a line completes one record at most too, and in far fewer steps */
        char ahead[256];
        size = MIN(left, sizeof ahead);
        TRY(file_read_range(descriptor_of(r, p), ahead, size, p->file_offset, p->name.data, err));
        size = lines_first_size((str){ahead, size});
        p->is_at_line_start = ahead[size - 1] == '\n';
    }
    r->range_offset = p->file_offset;
    r->range_bytes = size;
    p->file_offset += (int64_t)size;
    *out = (claim){true, size == left, .bytes = size};
    return WEIR_OK;
}

/* An input that goes quiet gets one empty block, for a format that waits for that. */
static void claim_pause(const byte_source *s, block *b, byte_input *p, claim *out)
{
    int64_t now_ms = wall_clock_now_ms(s->env.clock);
    b->is_pause = !out->taken && p->pause_at_ms && now_ms >= p->pause_at_ms;
    if (out->taken) p->pause_at_ms = now_ms + b->quiet_ms;
    if (!b->is_pause) return;
    p->pause_at_ms = 0;
    *out = (claim){.taken = true, .bytes = 1};
}

static bool must_wait(const byte_source *s, int index)
{
    return s->inputs[index]->turn > s->ended_turn + 1;
}

/* Cuts after a newline where there is one, so that most blocks have no seam. */
static weir_status claim_stream(reader *r, byte_input *p, size_t max_bytes, claim *out,
                                weir_error *err)
{
    text_stream *stream = &p->stream;
    TRY(text_stream_fill(stream, descriptor_of(r, p), max_bytes, err));
    str text = text_stream_peek(stream);
    if (!text.size && !stream->is_ended) return WEIR_OK;
    size_t size = stream->is_ended && text.size <= max_bytes
                      ? text.size
                      : lines_whole_size(str_slice(text, 0, MIN(text.size, max_bytes)));
    if (!size) size = lines_first_size(text);

    buffer_append(&r->block.bytes, text.data, size);
    bool has_more_lines = size < lines_whole_size(text);
    r->block.is_urgent =
        !has_more_lines &&
        (stream->is_file ? stream->is_log && stream->offset == stream->size
                         : text.size < max_bytes || stream->packing != PACKING_NONE ||
                               !descriptor_is_ready(p->fd));
    p->is_at_line_start = size && text.data[size - 1] == '\n';
    text_stream_take(stream, size);
    *out = (claim){true, stream->is_ended && size == text.size, .bytes = size};
    if (out->is_last) text_stream_deinit(stream);
    return WEIR_OK;
}

static weir_status claim_block(source *base, void *object, int index, size_t max_bytes, claim *out,
                               weir_error *err)
{
    byte_source *s = (byte_source *)base;
    reader *r = object;
    byte_input *p = r->claimed = s->inputs[index];
    block *b = &r->block;
    *out = (claim){0};
    if (must_wait(s, index)) return WEIR_OK;
    block_reset(b);
    TRY(open_input(s, r, p, err));
    if (p->stage < STAGE_STREAM) {
        TRY(start_input(s, p, descriptor_of(r, p), err));
        if (p->stage < STAGE_STREAM) return WEIR_OK;
        if (b->quiet_ms && p->at.seam.tail.size)
            p->pause_at_ms = wall_clock_now_ms(s->env.clock) + b->quiet_ms;
    }

    r->range_offset = -1;
    b->request.dialect = p->dialect;
    b->starts_line = p->is_at_line_start;
    b->is_urgent = false;
    max_bytes = MIN(MAX(max_bytes, 1), MOST_BLOCK_BYTES);
    TRY(p->stage == STAGE_RANGES ? claim_range(r, p, max_bytes, out, err)
                                 : claim_stream(r, p, max_bytes, out, err));
    p->at.offset += (int64_t)out->bytes;
    b->is_last = p->is_ended = out->is_last;
    if (p->is_ended && p->turn) s->ended_turn = p->turn;
    if (b->quiet_ms) claim_pause(s, b, p, out);
    return WEIR_OK;
}

/* ---- The source ---- */

static weir_status load(source *s, void *object, weir_error *err)
{
    (void)s;
    reader *r = object;
    if (r->range_offset >= 0) {
        char *into = buffer_reserve(&r->block.bytes, r->range_bytes + DECODE_PADDING_BYTES);
        TRY(file_read_range(descriptor_of(r, r->claimed), into, r->range_bytes, r->range_offset,
                            r->claimed->name.data, err));
        r->block.bytes.size = r->range_bytes;
    }
    block_decode(&r->block);
    return WEIR_OK;
}

static void add_partition_columns(const byte_source *s, reader *r)
{
    const partitioning *partitions = s->planned->partitions;
    block *b = &r->block;
    int count = partitions->table->partition_count;
    /* The input's own copy goes when it ends, and other readers may still have its rows then. */
    value *keys = arena_copy(&b->decoded_memory, r->claimed->keys, sizeof(value) * (size_t)count);
    for (int key = 0; key < count; key++) {
        const type *t =
            partitions->table->row->fields[partitions->table->partition_columns[key]].type;
        if (type_is_text(t)) keys[key].as_text = arena_str(&b->decoded_memory, keys[key].as_text);
    }
    const buffer *lists[] = {&b->seam_batches, &b->body_batches};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        if (lists[i]->size)
            partitioning_widen(partitions, &b->decoded_memory, keys, s->env.wanted,
                               BUFFER_ITEMS(lists[i], decoded), BUFFER_COUNT(lists[i], decoded));
}

static void add_metadata_columns(const byte_source *s, reader *r)
{
    block *b = &r->block;
    const buffer *lists[] = {&b->seam_batches, &b->body_batches};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        if (lists[i]->size)
            file_metadata_append(s->planned->base.table, &b->decoded_memory, r->claimed->metadata,
                                 s->env.wanted, BUFFER_ITEMS(lists[i], decoded),
                                 BUFFER_COUNT(lists[i], decoded));
}

static weir_status settle(source *base, void *object, source_chunk *out, weir_error *err)
{
    (void)err;
    const byte_source *s = (const byte_source *)base;
    reader *r = object;
    seam_settle(&r->claimed->at.seam, &r->block, out);
    if (s->planned->partitions) add_partition_columns(s, r);
    if (s->planned->base.table->connector_metadata_count) add_metadata_columns(s, r);
    if (r->block.is_last) arena_deinit(&r->claimed->findings);
    return WEIR_OK;
}

static const char *partition_header(const source *s, int index)
{
    return ((const byte_source *)s)->inputs[index]->header;
}

static const char *partition_name(const source *s, int index)
{
    return ((const byte_source *)s)->inputs[index]->name.data;
}

static wake_up when_to_wake(const source *base, int index)
{
    const byte_source *s = (const byte_source *)base;
    const byte_input *p = s->inputs[index];
    return (wake_up){must_wait(s, index) ? -1 : p->fd, p->pause_at_ms ? p->pause_at_ms : INT64_MAX};
}

/* In bytes as they are stored, which may be packed. */
static backlog backlog_of(const source *s, int index)
{
    const byte_input *p = ((const byte_source *)s)->inputs[index];
    if (p->stage == STAGE_RANGES)
        return (backlog){BACKLOG_BYTES, .amount = p->file_size - p->file_offset};
    bool is_open = p->stage != STAGE_UNOPENED;
    if (is_open ? !p->stream.is_file : !p->mark.stamp.size) return (backlog){0};
    int64_t left = is_open ? p->stream.size - p->stream.offset : p->mark.stamp.size - p->at.offset;
    return (backlog){BACKLOG_BYTES, MAX(left, 0), must_wait((const byte_source *)s, index)};
}

static void reader_free(void *object)
{
    reader *r = object;
    close_file(r);
    block_deinit(&r->block);
}

static void *reader_new(source *base, arena *a)
{
    const byte_source *s = (const byte_source *)base;
    const table_format *f = &s->planned->format;
    reader *r = ARENA_NEW(a, reader, 1);
    block_init(&r->block, a->budget, f->format, f->format->decoder_new(a, f->config), s->request);
    arena_defer(a, reader_free, r);
    return r;
}

const source_methods BYTE_SOURCE_METHODS = {partition_name,
                                            reader_new,
                                            claim_block,
                                            load,
                                            settle,
                                            .wake_up = when_to_wake,
                                            .backlog = backlog_of,
                                            .partition_header = partition_header};

static void source_free(void *object)
{
    byte_source *s = object;
    for (int i = 0; i < s->base.partition_count; i++) {
        byte_input_close(s->inputs[i]);
        buffer_deinit(&s->inputs[i]->at.seam.tail);
        buffer_deinit(&s->inputs[i]->name);
    }
}

void byte_source_init(byte_source *s, const source_methods *methods, const byte_plan *planned,
                      const source_env *env)
{
    const partitioning *partitions = planned->partitions;
    bool *wanted = ARENA_ARRAY(env->arena, bool, planned->format.row->field_count);
    for (int i = 0, stored = 0; stored < planned->format.row->field_count; i++)
        if (!partitions || partitions->stored_at[i] >= 0) wanted[stored++] = env->wanted[i];
    decode_request request = {planned->format.config, NULL, planned->format.row, wanted,
                              MIN(env->max_record_bytes, MOST_RECORD_BYTES)};
    *s = (byte_source){{.methods = methods}, planned, *env, .request = request};
    arena_defer(env->arena, source_free, s);
}

/* ---- Inputs ---- */

byte_input *byte_source_add(byte_source *s, str name, int fd)
{
    arena *a = s->env.arena;
    byte_input *in = ARENA_NEW(a, byte_input, 1);
    in->fd = fd;
    in->name.budget = in->at.seam.tail.budget = in->findings.budget = a->budget;
    ARENA_PUSH(a, s->inputs, s->base.partition_count, in);
    byte_input_rename(in, name);
    return in;
}

void byte_input_rename(byte_input *in, str name)
{
    in->name.size = 0;
    buffer_append_str(&in->name, name);
    *buffer_reserve(&in->name, 1) = '\0';
    in->stream.name = in->name.data;
}

void byte_input_follow(const byte_source *s, byte_input *in, int fd, int64_t size)
{
    in->stage = STAGE_SNIFFING;
    in->fd = fd;
    in->owns_fd = fd >= 0;
    text_stream_init(&in->stream, s->env.arena->budget, in->name.data, s->planned->encoding);
    if (in->owns_fd) text_stream_set_log(&in->stream, fd, size);
    in->stream.is_ended = !in->owns_fd;
}

void byte_input_close(byte_input *in)
{
    if (in->owns_fd) close(in->fd);
    text_stream_deinit(&in->stream);
    arena_deinit(&in->findings);
    *in = (byte_input){in->name, -1, .mark = in->mark, .at = in->at, .findings = in->findings};
}

void byte_position_pass(wire_pass *p, byte_position *at)
{
    str tail = buffer_str(&at->seam.tail);
    wire_pass_int(p, &at->offset);
    wire_pass_int(p, &at->seam.next_line);
    wire_pass_flag(p, &at->seam.is_dropping);
    wire_pass_text(p, &tail);
    if (p->out) return;
    p->in.is_broken |= at->offset < (int64_t)tail.size || at->seam.next_line < 0;
    buffer_append_str(&at->seam.tail, tail);
    at->seam.has_new_lines = true;
}
