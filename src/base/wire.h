/* Numbers and texts as they are stored in a checkpoint: a number is 8 bytes, little-endian, and a
 * text is its size followed by its bytes. */
#pragma once

#include "base/buffer.h"

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "numbers are stored as they lie");

static inline void wire_put_int(buffer *out, int64_t number)
{
    buffer_append(out, &number, sizeof number);
}

static inline void wire_put_text(buffer *out, str text)
{
    wire_put_int(out, (int64_t)text.size);
    buffer_append_str(out, text);
}

/* Start one as `(wire){.rest = bytes}`. Past the end it gives zeros and empty texts. */
typedef struct wire {
    str rest;
    bool is_broken;
} wire;

static inline str wire_take(wire *in, size_t size)
{
    in->is_broken |= size > in->rest.size;
    if (in->is_broken || !size) return STR("");
    str taken = str_slice(in->rest, 0, size);
    in->rest = str_slice(in->rest, size, in->rest.size);
    return taken;
}

static inline int64_t wire_int(wire *in)
{
    int64_t number = 0;
    str bytes = wire_take(in, sizeof number);
    memcpy(&number, bytes.data, bytes.size);
    return number;
}

/* A view of the bytes that are being read. */
static inline str wire_text(wire *in)
{
    return wire_take(in, (size_t)wire_int(in));
}

/* A number of items that follow. It is never more than could be there, so it is safe to allocate.
 */
static inline int wire_count(wire *in)
{
    uint64_t count = (uint64_t)wire_int(in);
    in->is_broken |= count > in->rest.size / sizeof count || count > INT32_MAX;
    return in->is_broken ? 0 : (int)count;
}

/* Writes to `out` if there is one, and otherwise reads. One function that passes each field through
 * these calls is then both the writer and the reader of a format. */
typedef struct wire_pass {
    buffer *out;
    wire in;
} wire_pass;

static inline void wire_pass_int(wire_pass *p, int64_t *number)
{
    if (p->out)
        wire_put_int(p->out, *number);
    else
        *number = wire_int(&p->in);
}

static inline void wire_pass_flag(wire_pass *p, bool *flag)
{
    int64_t number = *flag;
    wire_pass_int(p, &number);
    *flag = number;
}

static inline void wire_pass_count(wire_pass *p, int *count)
{
    if (p->out)
        wire_put_int(p->out, *count);
    else
        *count = wire_count(&p->in);
}

static inline void wire_pass_text(wire_pass *p, str *text)
{
    if (p->out)
        wire_put_text(p->out, *text);
    else
        *text = wire_text(&p->in);
}

/* What is read is copied to the arena. */
static inline void wire_pass_name(wire_pass *p, arena *a, const char **name)
{
    if (p->out)
        wire_put_text(p->out, str_of(*name));
    else
        *name = arena_cstring(a, wire_text(&p->in));
}
