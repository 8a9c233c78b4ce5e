/* Follows growing logs through their rotations. All opening and closing is done between steps.
 *
 * A look lists the files and pairs them with each log's generations. If files have come, gone or
 * moved, it lists them again, and what it found counts only if both listings agree. */
#include <stdlib.h>
#include <sys/resource.h>

#include "connectors/filesystem/logs/log.h"

/* After a look that met a rotation half-way. */
#define RETRY_MS 5
/* A source's share of the process's descriptors. */
#define DESCRIPTOR_SHARE 4
#define MOST_OPEN 4096

typedef struct log_source {
    byte_source base;
    const files_plan *planned;
    source_methods methods;
    log_env env;
    followed_log **logs; /* by partition */
    int log_count;
    arena scratch; /* of one look */
    int64_t next_look_ms;
    bool has_looked;
} log_source;

static followed_log *add_log(log_source *s)
{
    arena *a = s->base.env.arena;
    followed_log *log = ARENA_NEW(a, followed_log, 1);
    log_init(log, byte_source_add(&s->base, STR(""), -1), a->budget);
    ARENA_PUSH(a, s->logs, s->log_count, log);
    return log;
}

/* ---- Looking ---- */

typedef struct look {
    const char **known; /* the logs' paths, in order */
    int known_count;
    log_listing listing, second_listing;
    pairing *pairings; /* by partition; with no sightings if its files are as they were */
    bool has_moves;
} look;

static weir_status list_logs(log_source *s, look *l, log_listing *out, weir_error *err)
{
    l->known = ARENA_ARRAY(&s->scratch, const char *, s->log_count);
    l->known_count = 0;
    for (int i = 0; i < s->log_count; i++)
        if (s->logs[i]->path.size) l->known[l->known_count++] = s->logs[i]->path.data;
    qsort(l->known, (size_t)l->known_count, sizeof *l->known, compare_paths);
    return log_listing_take(&s->scratch, s->planned, l->known, l->known_count, out, err);
}

static void begin_new_logs(log_source *s, const look *l, buffer *begun)
{
    int index = 0;
    for (const log_files *f = l->listing.logs; f < l->listing.logs + l->listing.count; f++) {
        if (bsearch(&f->log, l->known, (size_t)l->known_count, sizeof *l->known, compare_paths))
            continue;
        while (index < s->log_count && s->logs[index]->path.size) index++;
        log_begin(index < s->log_count ? s->logs[index] : add_log(s), str_of(f->log));
        *BUFFER_PUSH(begun, int) = index;
    }
}

static bool has_only_grown(const followed_log *log, log_files files, const pairing *paired)
{
    int count;
    const generation *known = log_generations(log, &count);
    for (int file = 0; file < files.count; file++) {
        int index = paired->sightings[file].generation;
        if (index == GENERATION_NEW) return false;
        if (index == GENERATION_NONE || !paired->sightings[file].head) continue;
        /* A short head may be a header, which the next generation has too. */
        if (known[index].inode != files.items[file].inode || known[index].print.size < HEAD_BYTES)
            return false;
    }
    return log->is_listed && log->names_hash == files.names_hash;
}

static weir_status pair_logs(log_source *s, look *l, weir_error *err)
{
    l->pairings = ARENA_NEW(&s->scratch, pairing, s->log_count);
    for (int i = 0; i < s->log_count; i++) {
        const followed_log *log = s->logs[i];
        if (!log->path.size) continue;
        log_files files = log_listing_find(&l->listing, log->path.data);
        if (log->is_listed && files.stamps_hash == log->stamps_hash) continue;
        int count;
        const generation *known = log_generations(log, &count);
        TRY(generations_pair(&s->scratch, known, count, files, s->planned->base.encoding,
                             &l->pairings[i], err));
        l->has_moves |= !has_only_grown(log, files, &l->pairings[i]);
    }
    return WEIR_OK;
}

static weir_status take_look(log_source *s, buffer *begun, weir_error *err)
{
    look l = {0};
    TRY(list_logs(s, &l, &l.listing, err));
    if (!s->has_looked && l.listing.was_missing && !l.listing.count)
        notify(&s->base.env.notifier, "waiting for %s, which does not exist",
               s->planned->path.text);
    s->has_looked = true;
    begin_new_logs(s, &l, begun);
    TRY(pair_logs(s, &l, err));
    l.second_listing = l.listing;
    if (l.has_moves) TRY(list_logs(s, &l, &l.second_listing, err));
    for (int i = 0; i < s->log_count; i++) {
        followed_log *log = s->logs[i];
        if (!l.pairings[i].sightings) continue;
        log_files files = log_listing_find(&l.listing, log->path.data);
        if (l.pairings[i].is_torn ||
            files.names_hash != log_listing_find(&l.second_listing, log->path.data).names_hash)
            log->is_listed = false;
        else
            log_adopt(&s->env, log, files, &l.pairings[i]);
    }
    return WEIR_OK;
}

static bool is_impatient(const followed_log *log)
{
    return log->is_spoilt || (log->is_dry && log->has_backlog);
}

static weir_status refresh(source *base, int64_t now_ms, buffer *begun, int64_t *again_ms,
                           weir_error *err)
{
    log_source *s = (log_source *)base;
    s->env.now_ms = now_ms;
    bool is_due = now_ms >= s->next_look_ms;
    int64_t wait_ms = s->planned->look_interval_ms, began_nanos = monotonic_nanos();
    if (is_due) TRY(take_look(s, begun, err));
    arena_deinit(&s->scratch);
    for (int i = 0; i < s->log_count; i++) {
        followed_log *log = s->logs[i];
        if (!log->path.size || !(is_due || is_impatient(log))) continue;
        TRY(log_tend(&s->env, log, err));
        if (!log->is_listed) wait_ms = MIN(wait_ms, RETRY_MS);
    }
    int64_t next_ms = filesystem_next_look_ms(now_ms, wait_ms, began_nanos);
    *again_ms = s->next_look_ms = is_due ? next_ms : MIN(next_ms, s->next_look_ms);
    return WEIR_OK;
}

/* ---- The source ---- */

static weir_status claim_block(source *base, void *reader, int partition, size_t max_bytes,
                               claim *out, weir_error *err)
{
    log_source *s = (log_source *)base;
    return log_claim(&s->env, s->logs[partition], reader, partition, max_bytes, out, err);
}

static wake_up when_to_wake(const source *base, int partition)
{
    const followed_log *log = ((const log_source *)base)->logs[partition];
    if (is_impatient(log)) return (wake_up){-1, 0};
    return (wake_up){-1, BYTE_SOURCE_METHODS.wake_up(base, partition).at_ms};
}

static void save(const source *base, buffer *out)
{
    const log_source *s = (const log_source *)base;
    wire_put_int(out, SAVED_LOGS);
    wire_put_int(out, s->log_count);
    for (int i = 0; i < s->log_count; i++) {
        wire_put_text(out, buffer_str(&s->logs[i]->path));
        log_pass(&(wire_pass){.out = out}, s->logs[i]);
    }
}

static weir_status restore(log_source *s, str saved, weir_error *err)
{
    wire_pass p = {.in.rest = saved};
    int64_t kind = wire_int(&p.in);
    if (kind == SAVED_FILES) return filesystem_refuse_state(s->planned, true, err);
    for (int count = wire_count(&p.in); count > 0; count--) {
        followed_log *log = add_log(s);
        log_begin(log, wire_text(&p.in));
        log_pass(&p, log);
    }
    bool is_sound = kind == SAVED_LOGS && !p.in.is_broken && !p.in.rest.size;
    return is_sound ? WEIR_OK : filesystem_refuse_state(s->planned, false, err);
}

static void source_free(void *object)
{
    log_source *s = object;
    for (int i = 0; i < s->log_count; i++) log_deinit(s->logs[i]);
    arena_deinit(&s->scratch);
}

weir_status log_source_open(const table_source *base, const source_env *env, source **out,
                            weir_error *err)
{
    log_source *s = ARENA_NEW(env->arena, log_source, 1);
    s->planned = (const files_plan *)base;
    s->methods = BYTE_SOURCE_METHODS;
    s->methods.claim = claim_block;
    s->methods.wake_up = when_to_wake;
    s->methods.save = save;
    s->methods.refresh = refresh;
    s->scratch.budget = env->arena->budget;
    struct rlimit descriptors = {RLIM_INFINITY, RLIM_INFINITY};
    getrlimit(RLIMIT_NOFILE, &descriptors);
    s->env = (log_env){&s->base,
                       .most_open = (int)MIN(descriptors.rlim_cur / DESCRIPTOR_SHARE, MOST_OPEN)};
    arena_defer(env->arena, source_free, s);
    byte_source_init(&s->base, &s->methods, &s->planned->base, env);
    *out = &s->base.base;
    return env->saved.size ? restore(s, env->saved, err) : WEIR_OK;
}
