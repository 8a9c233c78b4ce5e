/* The table of field names. */
#include "clean/keys.h"

#include <xxhash.h>

#include "data/text_write.h"

#define SMALLEST_INDEX 64

/* The place in the index that holds the name, or where it would go. */
static weir_key *find(const key_table *table, str name)
{
    weir_key *index = BUFFER_ITEMS(&table->index, weir_key);
    size_t mask = BUFFER_COUNT(&table->index, weir_key) - 1;
    for (size_t at = XXH3_64bits(name.data, name.size) & mask;; at = (at + 1) & mask)
        if (!index[at] || str_equal(key_name(table, index[at]), name)) return &index[at];
}

static void rebuild_index(key_table *table)
{
    size_t places = SMALLEST_INDEX;
    while (places < 3 * (size_t)table->count) places *= 2;
    table->index.size = 0;
    memset(buffer_extend(&table->index, places * sizeof(weir_key)), 0, places * sizeof(weir_key));
    for (weir_key key = 1; key < table->count; key++) *find(table, key_name(table, key)) = key;
}

static void add_entries(key_table *table, const key_entry *entries, uint32_t count)
{
    buffer_append(&table->entry_memory, entries, count * sizeof *entries);
    table->entries = BUFFER_ITEMS(&table->entry_memory, key_entry);
    table->count += count;
}

weir_key key_of(key_table *table, str name)
{
    weir_key *found = find(table, name);
    if (*found) return *found;

    buffer *label = &table->label;
    label->size = 0;
    buffer_append_char(label, ',');
    text_write_json_string(label, name);
    buffer_append_char(label, ':');
    char *kept = arena_alloc_zeroed(&table->texts, label->size + KEY_LABEL_PADDING_BYTES);
    key_entry entry = {.name = {arena_cstring(&table->texts, name), name.size},
                       .label = memcpy(kept, label->data, label->size),
                       .label_size = (uint32_t)label->size};
    add_entries(table, &entry, 1);

    weir_key key = *found = table->count - 1;
    if (2 * (size_t)table->count > BUFFER_COUNT(&table->index, weir_key)) rebuild_index(table);
    return key;
}

void key_table_forget(key_table *table)
{
    static const char NO_LABEL[KEY_LABEL_PADDING_BYTES];
    arena_reset(&table->texts);
    table->entry_memory.size = table->count = 0;
    if (table->original)
        add_entries(table, table->original->entries, table->original->count);
    else
        add_entries(table, &(key_entry){.name = STR(""), .label = NO_LABEL}, 1);
    rebuild_index(table);
}

static void release(void *object)
{
    key_table *table = object;
    buffer_deinit(&table->entry_memory);
    buffer_deinit(&table->index);
    buffer_deinit(&table->label);
    arena_deinit(&table->texts);
}

void key_table_init(key_table *table, arena *owner, const key_table *original)
{
    buffer empty = {.budget = owner->budget};
    *table = (key_table){NULL, 0, empty, empty, empty, {.budget = owner->budget}, original};
    arena_defer(owner, release, table);
    key_table_forget(table);
}
