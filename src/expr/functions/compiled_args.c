/* The cache is a table of small sets, each of which drops what it has gone longest without. */
#include "expr/functions/compiled_args.h"

#include <xxhash.h>

#define SET_COUNT 256
#define SET_SIZE 4
#define SHOWN_MAX_BYTES 200

typedef struct cached {
    arena arena;
    const compiler *how; /* NULL while the rest is unfinished */
    str source;
    const void *compiled;
    const char *problem;
    uint64_t last_use;
} cached;

typedef struct cache {
    cached sets[SET_COUNT][SET_SIZE];
    uint64_t use_count;
} cache;

static void free_cache(void *object)
{
    cache *all = object;
    for (int set = 0; set < SET_COUNT; set++)
        for (int i = 0; i < SET_SIZE; i++) arena_deinit(&all->sets[set][i].arena);
}

static void *new_cache(arena *a)
{
    cache *all = ARENA_NEW(a, cache, 1);
    arena_defer(a, free_cache, all);
    return all;
}

static weir_status compile(arena *a, const compiler *how, str source, const void **out,
                           weir_error *err)
{
    weir_error cause;
    if (how->compile(a, source, out, &cause) == WEIR_OK) return WEIR_OK;
    *out = NULL;
    return refuse(err, NO_PLACE, "'%.*s' is not a valid %s: %s",
                  (int)MIN(source.size, SHOWN_MAX_BYTES), source.size ? source.data : "", how->what,
                  cause.message);
}

static cached *find_or_compile(call *c, const compiler *how, str source)
{
    cache *all = evaluator_resource(c->ev, new_cache);
    cached *set = all->sets[XXH3_64bits(source.data, source.size) % SET_COUNT], *entry = set;
    for (cached *other = set; other < set + SET_SIZE; other++) {
        if (other->how == how && str_equal(other->source, source)) {
            other->last_use = ++all->use_count;
            return other;
        }
        if (other->last_use < entry->last_use) entry = other;
    }
    arena_deinit(&entry->arena);
    *entry = (cached){.arena.budget = c->arena->budget, .last_use = ++all->use_count};
    entry->source = arena_str(&entry->arena, source);
    weir_error err;
    if (compile(&entry->arena, how, entry->source, &entry->compiled, &err) != WEIR_OK)
        entry->problem = arena_cstring(&entry->arena, str_of(err.message));
    entry->how = how;
    return entry;
}

const void *call_compile(call *c, const compiler *how, str source, bool must_compile)
{
    const cached *entry = find_or_compile(c, how, source);
    if (!entry->compiled && must_compile) call_fail_row(c, c->row, "%s", entry->problem);
    return entry->compiled;
}

compiled_args *call_site_compiled_args(call_site *site)
{
    if (!site->prepared)
        site->prepared =
            arena_copy(site->env->arena, &(compiled_args){.local_zone = site->env->local_zone},
                       sizeof(compiled_args));
    return (compiled_args *)site->prepared;
}

weir_status call_site_compile(call_site *site, int index, const compiler *how, weir_error *err)
{
    compiled_args *prepared = call_site_compiled_args(site);
    value source;
    if (!call_site_literal(site, index, &source)) return WEIR_OK;
    return compile(site->env->arena, how, source.as_text, &prepared->literals[index], err);
}
