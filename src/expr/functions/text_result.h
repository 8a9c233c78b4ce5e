/* What the functions on text and time share in making their results. */
#pragma once

#include "expr/function.h"

/* For functions whose result can be many times the size of their arguments. */
#define MAX_TEXT_BYTES ((size_t)16 * MIB)

static inline value text_value(str text)
{
    return (value){.as_text = text};
}

static inline value int_value(int64_t number)
{
    return (value){.as_int = number};
}

static inline value bool_value(bool holds)
{
    return (value){.as_bool = holds};
}

/* The text from `start`, which is the arena's latest allocation, to `end`. */
static inline value text_value_up_to(call *c, const char *start, char *end)
{
    arena_trim(c->arena, end);
    return text_value((str){start, (size_t)(end - start)});
}

/* A copy of what is in a buffer. */
static inline value text_value_of(call *c, const buffer *text)
{
    return text_value(arena_str(c->arena, buffer_str(text)));
}

static inline char *text_append(char *out, str text)
{
    return text.size ? mempcpy(out, text.data, text.size) : out;
}

static inline value fail_too_long(call *c)
{
    return call_fail(c, "the result of %s would be longer than 16 MiB", c->expr->function->name);
}

/* Gives argument `index`, if it was left out and is the next, a literal as its default. */
static inline void call_site_default(call_site *site, int index, type_kind kind, value given)
{
    if (site->arg_count != index) return;
    arena *a = site->env->arena;
    const expr **args = ARENA_ARRAY(a, const expr *, index + 1);
    memcpy(args, site->args, sizeof *args * (size_t)index);
    args[site->arg_count++] = expr_literal(a, type_simple(kind), given);
    site->args = args;
}
