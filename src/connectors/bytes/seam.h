/* Decodes the blocks of one input side by side, though they are cut at arbitrary bytes.
 *
 *         block before          |              this block
 *   ... record | unfinished     |  head   | record | record | unfinished
 *              `---- tail ------'         ^ the guess       `- the next tail
 *              `--------- seam -----------'------ body -----'
 *
 * block_decode decodes the body on the guess. seam_settle decodes the seam, and if that does not
 * end exactly at the guess, drops the body and decodes the tail and the whole block as one. */
#pragma once

#include "connectors/kinds.h"

/* What an input carries from each block to the next. */
typedef struct seam {
    buffer tail;
    int64_t next_line;  /* the line that the next block starts on */
    size_t retry_bytes; /* a long tail is decoded again only when it has doubled to this */
    bool has_new_lines; /* the tail has gained a newline since it was last decoded */
    bool is_dropping;   /* the tail is over the limit, and the rest of its line is dropped */
} seam;

/* A block, and what its reader decodes it with. */
typedef struct block {
    const format *format;
    void *decoder;
    decode_request request;
    int64_t quiet_ms; /* the format's */

    buffer bytes;
    bool starts_line; /* it is known to follow a newline, or to be the first */
    bool is_last;
    bool is_urgent; /* nothing more has arrived, so no record in it may wait for the next */
    bool is_pause;  /* it is empty, and ends the record that the input went quiet on */

    arena decoded_memory;
    buffer joined;                     /* the seam's text */
    buffer seam_batches, body_batches; /* decoded */
    size_t body_start, body_end;
    size_t newline_count;
} block;

void block_init(block *b, memory *budget, const format *f, void *decoder, decode_request request);
void block_deinit(block *b);

/* Empties the block, and takes back all that was decoded from it. */
void block_reset(block *b);

void block_decode(block *b);

/* For an input whose rest is lost: the start of a line is no record. */
void seam_drop_unfinished_line(seam *s);

/* Takes an input's blocks in order. */
void seam_settle(seam *s, block *b, source_chunk *out);
