/* Chains of items, with a bucket for each item that there is room for. */
#include "base/hash_index.h"

typedef struct hash_link {
    uint32_t code;
    int earlier; /* in its bucket, or -1 */
} hash_link;

static uint32_t code_of(uint64_t hash)
{
    return (uint32_t)(hash_mix(0, hash ^ hash >> 32) >> 32);
}

static int *bucket_of(const hash_index *index, uint32_t code)
{
    return &index->buckets[code & (uint32_t)(index->room - 1)];
}

static void add_link(hash_index *index, uint32_t code)
{
    int *bucket = bucket_of(index, code);
    index->links[index->count] = (hash_link){code, *bucket};
    *bucket = index->count++;
}

static hash_index enlarged(arena *a, const hash_index *index)
{
    int room = MAX(2 * index->room, 8);
    hash_index larger = {ARENA_ARRAY(a, hash_link, room), ARENA_ARRAY(a, int, room), 0, room};
    for (int i = 0; i < room; i++) larger.buckets[i] = -1;
    for (int i = 0; i < index->count; i++) add_link(&larger, index->links[i].code);
    return larger;
}

void hash_index_add(arena *a, hash_index *index, uint64_t hash)
{
    if (index->count == index->room) *index = enlarged(a, index);
    add_link(index, code_of(hash));
}

void hash_index_truncate(hash_index *index, int count)
{
    while (index->count > count) {
        hash_link last = index->links[--index->count];
        *bucket_of(index, last.code) = last.earlier;
    }
}

static int first_from(const hash_index *index, int item, uint32_t code)
{
    while (item >= 0 && (item >= index->count || index->links[item].code != code))
        item = index->links[item].earlier;
    return item;
}

int hash_index_latest(const hash_index *index, uint64_t hash)
{
    uint32_t code = code_of(hash);
    return index->count ? first_from(index, *bucket_of(index, code), code) : -1;
}

int hash_index_earlier(const hash_index *index, int item)
{
    return first_from(index, index->links[item].earlier, index->links[item].code);
}

uint64_t hash_name(str name)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < name.size; i++)
        hash = hash_mix(hash, (uint8_t)(name.data[i] | ('a' - 'A')));
    return hash;
}
