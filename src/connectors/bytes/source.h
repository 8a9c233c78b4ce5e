/* The source of every connector whose input is a run of bytes in some format. */
#pragma once

#include "base/wire.h"
#include "connectors/bytes/file_mark.h"
#include "connectors/bytes/plan.h"
#include "connectors/bytes/seam.h"
#include "connectors/bytes/text_stream.h"

/* How far an input has been read. */
typedef struct byte_position {
    int64_t offset; /* in its text, once that is unpacked and transcoded; belongs to `claim` */
    seam seam;      /* belongs to `settle` */
} byte_position;

void byte_position_pass(wire_pass *p, byte_position *at);

typedef enum input_stage { STAGE_UNOPENED, STAGE_SNIFFING, STAGE_STREAM, STAGE_RANGES } input_stage;

/* One partition. */
typedef struct byte_input {
    buffer name; /* terminated */
    int fd;      /* or -1 for a file that each reader opens by name */
    bool owns_fd;
    bool may_be_gone; /* if it is when its turn comes, it is empty */
    file_mark mark;   /* of a file that is opened by name, which is checked if it has one already */
    byte_position at;

    /* These belong to `claim`. */
    int64_t turn; /* from 1, among inputs that are read one after another; else 0 */
    input_stage stage;
    int64_t opening; /* which of the source's this is */
    dev_t device;
    ino_t inode;
    text_stream stream;
    arena findings; /* what sniffing found, until the input ends */
    const void *dialect;
    const char *header;             /* or NULL */
    const value *keys;              /* of the partition columns */
    str metadata;                   /* from file_metadata_read */
    int64_t file_offset, file_size; /* in STAGE_RANGES */
    bool is_at_line_start, is_ended;
    int64_t pause_at_ms; /* when the last record ends if nothing more arrives; or 0 */
} byte_input;

/* A connector's own source may begin with this. */
typedef struct byte_source {
    source base;
    const byte_plan *planned;
    source_env env;
    decode_request request;
    byte_input **inputs;
    int64_t opening_count;
    int64_t last_turn, ended_turn;
    int notice_count;
    const char *last_header; /* which the files of a folder tend to share */
} byte_source;

/* For a connector that has nothing to add, and for others to copy. */
extern const source_methods BYTE_SOURCE_METHODS;

/* `s` is in the arena of `env`, and has no inputs yet. */
void byte_source_init(byte_source *s, const source_methods *methods, const byte_plan *planned,
                      const source_env *env);

/* `fd` is borrowed for the life of the source, or is -1. */
byte_input *byte_source_add(byte_source *s, str name, int fd);

void byte_input_rename(byte_input *in, str name);

/* Has a closed input go on from its position in a log's file, whose descriptor it takes over. With
 * -1 for that, the input ends at its position. */
void byte_input_follow(const byte_source *s, byte_input *in, int fd, int64_t size);

/* Between steps: drops all but its name, mark and position, from which the next claim goes on. */
void byte_input_close(byte_input *in);
