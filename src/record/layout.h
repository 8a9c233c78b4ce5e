/* How the records of one C type lie in memory, and how they become columns and bytes.
 *
 * A stream's columns are the fields of its records if those are rows, and else one column. A layout
 * is immutable, and lives in an arena. */
#pragma once

#include "data/batch.h"
#include "weir/types.h"

typedef struct member {
    const char *name;
    size_t offset;
    const struct layout *layout;
} member;

typedef struct layout {
    const weir_type *described;
    weir_type_kind kind;
    size_t size;
    const type *type;             /* of one value */
    const struct layout *element; /* of an array, a list, a map or a nullable */
    size_t alignment;
    bool points_elsewhere; /* to text or to a list, at any depth */
    /* If all that it points to is the weir_text of STRINGs, their offsets; else there are none. */
    const size_t *string_offsets;
    int string_count;

    /* A stream's columns: for a row, its fields, and for any other kind, itself as "value". */
    const type *row;
    const member *members;
    int member_count;
} layout;

/* Derives the rest of a draft that has its kind and size, and its scalar type, element or members.
 */
const layout *layout_finish(arena *a, layout draft);

/* The struct that a C compiler would make of these members, whose offsets are not read. */
const layout *layout_of_members(arena *a, const char *name, const member *members, int count);

/* Whether it is a scalar that a column holds as an int64_t, as it does times and dates too. */
static inline bool layout_is_integer(const layout *l)
{
    return l->kind == WEIR_KIND_SCALAR && l->type->storage == STORAGE_INT;
}

/* Its number; or -1, which is a plan's NO_COLUMN. */
int layout_find_member(const layout *l, const char *name);

/* Whether a record of one is a record of the other. Names do not count. */
bool layout_equal(const layout *x, const layout *y);

/* All that decides the bytes of a frozen record, for the shape of saved state. */
const char *layout_signature(arena *a, const layout *l);

/* ---- To and from columns. Records that do not fit get a message in `*failures`, by their place in
 * the array; that is NULL until one does. Text is not copied; whatever else is needed goes to the
 * arena ---- */

/* Fills a zeroed record for each of `rows`. */
void records_from_columns(const layout *l, const column *columns, selection rows, arena *a,
                          void *records, const char ***failures);

/* Sets `member_count` columns, of `count` rows. */
void records_to_columns(const layout *l, const void *records, uint32_t count, arena *a,
                        column *columns, const char ***failures);

/* The same for records whose text is known to be UTF-8. */
void checked_records_to_columns(const layout *l, const void *records, uint32_t count, arena *a,
                                column *columns, const char ***failures);

/* ---- Copies ---- */

static inline str record_string(const layout *l, const void *record, int index)
{
    return *(const str *)(const void *)((const char *)record + l->string_offsets[index]);
}

/* Of a value that is text of any kind. It has NULL data if it is NULL. */
static inline str record_text(const layout *l, const void *at)
{
    if (l->kind == WEIR_KIND_SCALAR) return *(const str *)at;
    if (l->kind == WEIR_KIND_CHARS) return (str){at, strnlen(at, l->size)};
    const char *terminated = *(const char *const *)at;
    return terminated ? str_of(terminated) : (str){0};
}

static inline bool is_cut_from(str part, str whole)
{
    size_t start = (uintptr_t)part.data - (uintptr_t)whole.data, end = start + part.size;
    if (start >= whole.size || end > whole.size || end < start) return false;
    /* An end that is the whole's is judged by its first byte, which needs no branch. */
    return (whole.data[start] & 0xC0) != 0x80 &&
           (whole.data[end < whole.size ? end : 0] & 0xC0) != 0x80;
}

/* Whether all that a record points to is whole characters of the other's strings. */
static inline bool record_only_borrows(const layout *l, const void *record, const layout *from,
                                       const void *lender)
{
    for (int i = 0; i < l->string_count; i++) {
        str part = record_string(l, record, i);
        int k = 0;
        while (k < from->string_count && !is_cut_from(part, record_string(from, lender, k))) k++;
        if (k == from->string_count) return false;
    }
    return l->string_count;
}

#define LEAST_SMALL_BYTES 8
#define MOST_SMALL_BYTES 32

/* As memcpy. Most records are a few words, which are not worth a call. They go a word at a time, as
 * they have often just been written: a wider load would have to wait for that. */
ALWAYS_INLINE void *copy_small(void *to, const void *from, size_t size)
{
    if (size < LEAST_SMALL_BYTES || size > MOST_SMALL_BYTES) return memcpy(to, from, size);
    if (size > 16) {
        memcpy((char *)to + 8, (const char *)from + 8, 8);
        memcpy((char *)to + size - 16, (const char *)from + size - 16, 8);
    }
    memcpy((char *)to + size - 8, (const char *)from + size - 8, 8);
    return memcpy(to, from, 8);
}

ALWAYS_INLINE void record_copy(const layout *l, void *to, const void *from)
{
    copy_small(to, from, l->size);
}

/* Copies all that the record points to into the arena, and points it there. */
void record_detach_parts(const layout *l, void *record, arena *a);

static inline void record_detach(const layout *l, void *record, arena *a)
{
    if (l->points_elsewhere) record_detach_parts(l, record, a);
}

/* A frozen record has no pointers, so it can be kept in a heap: it is the record, with offsets in
 * their place, and then what they pointed to. One that points nowhere is its own frozen form.
 * Padding is copied, so equal records may have different bytes. */
size_t records_frozen_size(const layout *l, const void *records, size_t count);
void records_freeze(const layout *l, const void *records, size_t count, void *frozen);

/* Makes frozen records, which are aligned to 16 and outside any heap, records again. */
void records_thaw_in_place(const layout *l, void *frozen, size_t count);

static inline size_t record_frozen_size(const layout *l, const void *record)
{
    return l->points_elsewhere ? records_frozen_size(l, record, 1) : l->size;
}

static inline void record_freeze(const layout *l, const void *record, void *frozen)
{
    records_freeze(l, record, 1, frozen);
}

static inline void record_thaw_in_place(const layout *l, void *frozen)
{
    if (l->points_elsewhere) records_thaw_in_place(l, frozen, 1);
}

/* The same for a copy in the arena. */
static inline void *record_thaw(const layout *l, str frozen, arena *a)
{
    void *record = memcpy(arena_alloc(a, frozen.size), frozen.data, frozen.size);
    record_thaw_in_place(l, record);
    return record;
}
