/* A part is saved, merged and handed to the program as one run of bytes. */
#include "operators/stream/accumulators.h"

#include <stdlib.h>

#include "base/wire.h"
#include "operators/stream/edges/instance.h"

typedef struct accumulator_part {
    void *bytes; /* an int128, a double or the program's; NULL for a histogram */
    heap counts; /* a histogram's: its root is a table of int64_t */
} accumulator_part;

static size_t size_of(const weir_accumulator *described)
{
    return described->kind == WEIR_COUNTER ? sizeof(int128)
           : described->kind == WEIR_TOTAL ? sizeof(double)
                                           : described->size_bytes;
}

accumulator_parts *accumulators_add_owners(accumulators *all, arena *a, int count)
{
    accumulator_parts *added = ARENA_NEW(a, accumulator_parts, count);
    for (accumulator_parts *own = added; own < added + count; own++) {
        own->all = all;
        arena_adopt(a, &own->arena);
        ARENA_PUSH(a, all->owned, all->owner_count, own);
    }
    return added;
}

accumulators *accumulators_new(arena *a)
{
    accumulators *all = ARENA_NEW(a, accumulators, 1);
    all->by_worker = accumulators_add_owners(all, a, MAX_WORKERS);
    arena_adopt(a, &all->restored.arena);
    return all;
}

int accumulators_find(const accumulators *all, const weir_accumulator *wanted,
                      weir_accumulator_kind kind)
{
    if (!all || !wanted || wanted->kind != kind) return -1;
    for (int i = 0; i < all->count; i++)
        if (all->listed[i] == wanted) return i;
    return -1;
}

/* ---- Parts ---- */

static accumulator_part *parts_new(const accumulators *all, arena *a)
{
    accumulator_part *parts = ARENA_NEW(a, accumulator_part, all->count);
    for (int i = 0; i < all->count; i++) {
        const weir_accumulator *described = all->listed[i];
        if (described->kind == WEIR_HISTOGRAM) {
            heap_init_in(&parts[i].counts, a);
            continue;
        }
        parts[i].bytes = arena_alloc_zeroed(a, size_of(described));
        if (described->kind == WEIR_CUSTOM_ACCUMULATOR && described->initial)
            memcpy(parts[i].bytes, described->initial, described->size_bytes);
    }
    return parts;
}

static void clear(accumulator_parts *own)
{
    memory *budget = own->arena.budget;
    arena_deinit(&own->arena);
    *own = (accumulator_parts){own->all, .arena.budget = budget};
}

void accumulators_clear_owned(accumulators *all)
{
    for (int i = 0; i < all->owner_count; i++) clear(all->owned[i]);
}

static void add_to_bucket(accumulator_part *part, weir_bucket added)
{
    heap *h = &part->counts;
    ref entry;
    table_upsert(h, heap_root(h, sizeof(table)), sizeof(int64_t), &(key){(uint64_t)added.value, 0},
                 1, &entry);
    *HEAP_WRITE(h, int64_t, entry) += added.count;
}

static int compare_buckets(const void *left, const void *right)
{
    int64_t a = ((const weir_bucket *)left)->value, b = ((const weir_bucket *)right)->value;
    return (a > b) - (a < b);
}

static str bytes_of(const weir_accumulator *described, accumulator_part *part, arena *a)
{
    if (part->bytes) return (str){part->bytes, size_of(described)};
    heap *h = &part->counts;
    ref counts = heap_root(h, sizeof(table)), entry;
    weir_bucket *buckets = ARENA_ARRAY(a, weir_bucket, table_count(h, counts));
    size_t count = 0;
    for (table_cursor at = table_begin(h, counts); table_next(h, &at, &entry, 1);) {
        key number;
        table_keys(h, &entry, 1, a, &number);
        buckets[count++] = (weir_bucket){(int64_t)number.low, *HEAP_READ(h, int64_t, entry)};
    }
    qsort(buckets, count, sizeof *buckets, compare_buckets);
    return (str){(const char *)buckets, count * sizeof *buckets};
}

/* `other` is aligned. */
static void merge(const weir_accumulator *described, accumulator_part *into, str other)
{
    const void *added = other.data;
    switch (described->kind) {
    case WEIR_COUNTER: *(int128 *)into->bytes += *(const int128 *)added; break;
    case WEIR_TOTAL: *(double *)into->bytes += *(const double *)added; break;
    case WEIR_CUSTOM_ACCUMULATOR: described->merge(into->bytes, added); break;
    case WEIR_HISTOGRAM:
        for (size_t i = 0; i < other.size / sizeof(weir_bucket); i++)
            add_to_bucket(into, ((const weir_bucket *)added)[i]);
    }
}

static str *merge_all(const accumulators *all, arena *a)
{
    accumulator_part *sums = parts_new(all, a);
    str *merged = ARENA_ARRAY(a, str, all->count);
    for (int i = 0; i < all->count; i++) {
        const weir_accumulator *described = all->listed[i];
        for (int k = -1; k < all->owner_count; k++) {
            accumulator_part *parts = (k < 0 ? &all->restored : all->owned[k])->parts;
            if (parts) merge(described, &sums[i], bytes_of(described, &parts[i], a));
        }
        merged[i] = bytes_of(described, &sums[i], a);
    }
    return merged;
}

weir_status accumulators_finish(accumulators *all, arena *a, weir_error *err)
{
    str *merged = merge_all(all, a);
    for (int i = 0; i < all->count; i++) {
        if (all->listed[i]->kind != WEIR_COUNTER) continue;
        int128 sum = *(const int128 *)(const void *)merged[i].data;
        if (sum != (int64_t)sum)
            return fail(err, WEIR_BAD_DATA, "the counter '%s' overflows 64 bits",
                        all->listed[i]->name);
    }
    all->results = merged;
    return WEIR_OK;
}

/* ---- In callbacks ---- */

static accumulator_parts *parts_of_caller(stream_call *c, const char *function)
{
    const instance *in = instance_behind(c);
    if (LIKELY(!in)) return &c->node->accumulators->by_worker[c->worker_index % MAX_WORKERS];
    /* Its other callbacks may run while a checkpoint reads the parts. */
    if (in->activity != INSTANCE_RESTS) return in->accumulated;
    call_refuse(c, "%s: a source may add only in `poll`, and a sink in `write`", function);
    return NULL;
}

static accumulator_part *part_for(weir_call *call, const char *function,
                                  const weir_accumulator *wanted, weir_accumulator_kind kind)
{
    stream_call *c = stream_call_of(call, function);
    accumulator_parts *own = c ? parts_of_caller(c, function) : NULL;
    if (!own) return NULL;
    const accumulators *all = own->all;
    int index = accumulators_find(all, wanted, kind);
    if (UNLIKELY(index < 0)) {
        call_refuse(c, "%s: '%s' is of another kind, or was not given to weir_job_add_accumulator",
                    function, wanted ? wanted->name : "NULL");
        return NULL;
    }

    if (UNLIKELY(!own->parts)) own->parts = parts_new(all, &own->arena);
    return &own->parts[index];
}

void weir_counter_add(weir_call *call, const weir_accumulator *counter, int64_t amount)
{
    accumulator_part *part = part_for(call, __func__, counter, WEIR_COUNTER);
    if (part) *(int128 *)part->bytes += amount;
}

void weir_total_add(weir_call *call, const weir_accumulator *total, double amount)
{
    accumulator_part *part = part_for(call, __func__, total, WEIR_TOTAL);
    if (part) *(double *)part->bytes += amount;
}

void weir_histogram_add(weir_call *call, const weir_accumulator *histogram, int64_t value)
{
    accumulator_part *part = part_for(call, __func__, histogram, WEIR_HISTOGRAM);
    if (part) add_to_bucket(part, (weir_bucket){value, 1});
}

void *weir_accumulator_edit(weir_call *call, const weir_accumulator *custom)
{
    accumulator_part *part = part_for(call, __func__, custom, WEIR_CUSTOM_ACCUMULATOR);
    return part ? part->bytes : arena_alloc_zeroed(call->arena, custom ? custom->size_bytes : 0);
}

/* ---- In checkpoints ---- */

typedef struct keeper_plan {
    table_source base;
    accumulators *all;
} keeper_plan;

typedef struct keeper {
    source base;
    accumulators *all;
    arena *scratch;
} keeper;

static void save(const source *base, buffer *out)
{
    const keeper *s = (const keeper *)base;
    const str *merged = merge_all(s->all, s->scratch);
    wire_put_int(out, s->all->count);
    for (int i = 0; i < s->all->count; i++) {
        wire_put_text(out, str_of(s->all->listed[i]->name));
        wire_put_int(out, s->all->listed[i]->kind);
        wire_put_text(out, merged[i]);
    }
    arena_deinit(s->scratch);
}

static weir_status restore(accumulators *all, wire in, weir_error *err)
{
    arena *a = &all->restored.arena;
    all->restored.parts = parts_new(all, a);
    for (int left = wire_count(&in); left--;) {
        str name = wire_text(&in);
        int64_t kind = wire_int(&in);
        str bytes = wire_text(&in);
        for (int i = 0; i < all->count; i++) {
            const weir_accumulator *described = all->listed[i];
            if (!str_equal(name, str_of(described->name))) continue;
            if (kind != described->kind ||
                (kind != WEIR_HISTOGRAM && bytes.size != size_of(described)))
                return fail(
                    err, WEIR_INVALID,
                    "the accumulator '%s' was saved with another kind or size; give it a new "
                    "name to start it afresh",
                    described->name);
            merge(described, &all->restored.parts[i],
                  (str){arena_copy(a, bytes.data, bytes.size), bytes.size});
        }
    }
    return WEIR_OK;
}

static weir_status open_keeper(const table_source *planned, const source_env *env, source **out,
                               weir_error *err)
{
    static const source_methods METHODS = {.save = save};
    if (env->job.slot_count)
        return refuse(err, NO_PLACE, "a job that runs in a group cannot have accumulators");
    accumulators *all = ((const keeper_plan *)planned)->all;
    keeper *s = ARENA_NEW(env->arena, keeper, 1);
    *s = (keeper){{&METHODS, .is_as_saved = true},
                  all,
                  arena_adopt(env->arena, ARENA_NEW(env->arena, arena, 1))};
    *out = &s->base;
    /* Operators that have opened before this may have added already. */
    if (all->has_begun) accumulators_clear_owned(all);
    all->has_begun = true;
    clear(&all->restored);
    all->has_restored = env->saved.size;
    return restore(all, (wire){.rest = env->saved}, err);
}

const table_source *accumulators_source(arena *a, accumulators *all, const table_def *table)
{
    keeper_plan planned = {{table, .bounded = true, .description = "accumulators",
                            .open = open_keeper, .replayable = true},
                           all};
    return arena_copy(a, &planned, sizeof planned);
}
