#include "base/name_index.h"

void name_index_add(arena *a, name_index *index, str name)
{
    ARENA_PUSH(a, index->names, index->count, name);
    hash_index_add(a, &index->hashes, hash_name(name));
}

bool name_index_next(const name_index *index, str name, int *number)
{
    int at = *number == NO_NAME ? hash_index_latest(&index->hashes, hash_name(name))
                                : hash_index_earlier(&index->hashes, *number);
    while (at != NO_NAME && !str_equal_nocase(index->names[at], name))
        at = hash_index_earlier(&index->hashes, at);
    *number = at;
    return at != NO_NAME;
}

int name_index_find(const name_index *index, str name)
{
    int first = NO_NAME;
    FOR_EACH_HASHED (i, &index->hashes, hash_name(name))
        if (str_equal(index->names[i], name)) first = i;
    return first;
}
