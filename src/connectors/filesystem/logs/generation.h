/* A generation is what was written to a log between two rotations, under whatever name it now is.
 * Each has its own position, so their order decides only which is read first. */
#pragma once

#include <limits.h>

#include "connectors/filesystem/logs/head.h"
#include "connectors/filesystem/logs/listing.h"

typedef struct generation {
    head_print print;
    int64_t inode;
    file_stamp stamp;
    int64_t read_size;  /* its file's size when last it was read to the end */
    bool is_live;       /* it had the log's own name when it was last seen */
    bool is_unfinished; /* what was read of it ends inside a record */
    byte_position at;

    /* These are not stored. */
    char name[NAME_MAX + 1]; /* empty while it is in no file of the log */
    int turn;                /* its file's place among the log's */
    int64_t changed_ms;      /* when it last grew, or went missing */
    bool was_seen;           /* by the listing before */
    bool is_reported;        /* as lost */
} generation;

static inline bool generation_is_missing(const generation *g)
{
    return !g->name[0];
}

enum { GENERATION_NEW = -1, GENERATION_NONE = -2 };

/* What a file turned out to hold. */
typedef struct sighting {
    int generation; /* an index; or NEW; or NONE for an empty file, or a copy that is being made */
    const head *head; /* NULL if the file has not changed */
} sighting;

typedef struct pairing {
    sighting *sightings; /* one for each file */
    bool is_torn;        /* the files changed meanwhile, so nothing here counts */
    bool has_copy;       /* which may turn out to hold a generation that is missing */
} pairing;

/* Works out which generation each of a log's files holds. */
weir_status generations_pair(arena *a, const generation *known, int known_count, log_files files,
                             const char *encoding, pairing *out, weir_error *err);
