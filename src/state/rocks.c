/* A page is a value, under its store, group and number. Checkpoints read pages through the backing
 * like anyone else, so the database needs no log and no sync, and every backend has one format. */
#include "state/rocks.h"

#ifndef ROCKSDB_LIBRARY

weir_status rocks_open(arena *a, const char *folder, rocks **out, weir_error *err)
{
    (void)a, (void)folder, (void)out;
    return refuse(err, NO_PLACE, "this weir was built without RocksDB");
}

backing *rocks_backing_new(arena *a, rocks *database)
{
    (void)a, (void)database;
    return NULL;
}

#else

#include <dlfcn.h>
#include <endian.h>
#include <rocksdb/c.h>

#include "state/heap.h"

#define PAGES_PER_WRITE 32

/* Pages are rewritten whole and often, so the fewest compactions win: sorted runs, with filters to
 * pass over them. The heaps are the cache, so RocksDB has none. */
#define OPTIONS                                                                                \
    "create_if_missing=true;write_buffer_size=%zu;max_write_buffer_number=2;"                  \
    "compaction_style=kCompactionStyleUniversal;level0_file_num_compaction_trigger=48;"        \
    "level0_slowdown_writes_trigger=160;level0_stop_writes_trigger=200;max_open_files=400;"    \
    "compaction_options_universal={size_ratio=20;min_merge_width=8;};"                         \
    "compression=kNoCompression;avoid_flush_during_shutdown=true;info_log_level=HEADER_LEVEL;" \
    "stats_dump_period_sec=0;stats_persist_period_sec=0;"                                      \
    "block_based_table_factory={no_block_cache=true;filter_policy=bloomfilter:12:false;"       \
    "checksum=kXXH3;index_block_restart_interval=16;}"

#define FUNCTIONS(F)                                                                      \
    F(options_create)                                                                     \
    F(options_destroy) F(get_options_from_string) F(open) F(close) F(destroy_db) F(free)  \
        F(readoptions_create) F(readoptions_destroy) F(get_pinned) F(pinnableslice_value) \
            F(pinnableslice_destroy) F(writeoptions_create) F(writeoptions_destroy)       \
                F(writeoptions_disable_WAL) F(writebatch_create) F(writebatch_destroy)    \
                    F(writebatch_put) F(write)

#define DECLARE(name) __typeof__(rocksdb_##name) *name; /* NOLINT(bugprone-macro-parentheses) */

struct rocks {
    FUNCTIONS(DECLARE)
    const char *folder;
    rocksdb_options_t *options;
    rocksdb_readoptions_t *reading;
    rocksdb_writeoptions_t *writing;
    rocksdb_t *db;
    memory *budget;
    size_t charged_bytes;
    uint32_t store_count;
};

typedef struct rocks_backing {
    backing base;
    const rocks *rocks;
    uint32_t store;
} rocks_backing;

/* Big-endian, so that neighbouring pages are neighbouring keys. */
typedef struct page_key {
    uint32_t heap, page;
} page_key;

static page_key key_of(const rocks_backing *b, page_run run, uint32_t index)
{
    return (page_key){htobe32(b->store << 16 | (uint32_t)run.group), htobe32(run.first + index)};
}

static weir_status check(const rocks *r, char *problem, weir_error *err)
{
    if (!problem) return WEIR_OK;
    error_set(err, WEIR_IO, NO_PLACE, "RocksDB, in %s: %s", r->folder, problem);
    r->free(problem);
    return WEIR_IO;
}

static weir_status read_run(backing *self, page_run run, char *into, weir_error *err)
{
    const rocks_backing *b = (const rocks_backing *)self;
    const rocks *r = b->rocks;
    for (uint32_t i = 0; i < run.count; i++) {
        page_key name = key_of(b, run, i);
        char *problem = NULL;
        rocksdb_pinnableslice_t *found =
            r->get_pinned(r->db, r->reading, (const char *)&name, sizeof name, &problem);
        TRY(check(r, problem, err));
        size_t size;
        const char *bytes = r->pinnableslice_value(found, &size);
        if (size == PAGE_BYTES) memcpy(into + i * PAGE_BYTES, bytes, size);
        r->pinnableslice_destroy(found);
        if (size != PAGE_BYTES)
            return fail(err, WEIR_IO, "RocksDB, in %s, has lost a page", r->folder);
    }
    return WEIR_OK;
}

static weir_status write_run(backing *self, page_run run, const char *bytes, weir_error *err)
{
    const rocks_backing *b = (const rocks_backing *)self;
    const rocks *r = b->rocks;
    for (uint32_t i = 0; i < run.count;) {
        rocksdb_writebatch_t *together = r->writebatch_create();
        for (uint32_t end = MIN(i + PAGES_PER_WRITE, run.count); i < end; i++) {
            page_key name = key_of(b, run, i);
            r->writebatch_put(together, (const char *)&name, sizeof name, bytes + i * PAGE_BYTES,
                              PAGE_BYTES);
        }
        char *problem = NULL;
        r->write(r->db, r->writing, together, &problem);
        r->writebatch_destroy(together);
        TRY(check(r, problem, err));
    }
    return WEIR_OK;
}

backing *rocks_backing_new(arena *a, rocks *database)
{
    rocks_backing *b = ARENA_NEW(a, rocks_backing, 1);
    *b = (rocks_backing){{read_run, write_run}, database, database->store_count++};
    return &b->base;
}

static weir_status destroy(const rocks *r, weir_error *err)
{
    char *problem = NULL;
    r->destroy_db(r->options, r->folder, &problem);
    return check(r, problem, err);
}

static void release(void *object)
{
    rocks *r = object;
    if (r->db) {
        r->close(r->db);
        destroy(r, &(weir_error){0});
    }
    r->options_destroy(r->options);
    r->readoptions_destroy(r->reading);
    r->writeoptions_destroy(r->writing);
    memory_refund(r->budget, r->charged_bytes);
}

/* It is never unloaded, since it keeps threads of its own. */
static weir_status load_library(rocks *r, weir_error *err)
{
    void *library = dlopen(ROCKSDB_LIBRARY, RTLD_LAZY | RTLD_LOCAL);
    bool is_whole = library;
#define LOAD(name) is_whole = is_whole && (*(void **)&r->name = dlsym(library, "rocksdb_" #name));
    FUNCTIONS(LOAD)
    return is_whole ? WEIR_OK
                    : refuse(err, NO_PLACE, "the rocksdb backend cannot start: %s", dlerror());
}

weir_status rocks_open(arena *a, const char *folder, rocks **out, weir_error *err)
{
    rocks *r = *out = ARENA_NEW(a, rocks, 1);
    r->folder = folder;
    r->budget = a->budget;
    TRY(load_library(r, err));
    r->options = r->options_create();
    r->reading = r->readoptions_create();
    r->writing = r->writeoptions_create();
    r->writeoptions_disable_WAL(r->writing, true);
    arena_defer(a, release, r);

    /* Two write buffers, and as much again for indexes, filters and compaction. */
    size_t buffer_bytes = MIN(a->budget->limit_bytes / 24, (size_t)128 << 20);
    memory_charge(a->budget, 4 * buffer_bytes);
    r->charged_bytes = 4 * buffer_bytes;
    char *problem = NULL;
    r->get_options_from_string(r->options, arena_printf(a, OPTIONS, buffer_bytes), r->options,
                               &problem);
    TRY(check(r, problem, err));
    TRY(destroy(r, err)); /* what a killed job has left */
    r->db = r->open(r->options, folder, &problem);
    return check(r, problem, err);
}

#endif
