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

static void add_entries(key_table *table, const key_entry *entries, const str *names,
                        uint32_t count)
{
    buffer_append(&table->entry_memory, entries, count * sizeof *entries);
    table->entries = BUFFER_ITEMS(&table->entry_memory, key_entry);
    buffer_append(&table->name_memory, names, count * sizeof *names);
    table->names = BUFFER_ITEMS(&table->name_memory, str);
    table->count += count;
}

void key_write_label(str name, buffer *out)
{
    buffer_append_char(out, ',');
    text_write_json_string(out, name);
    buffer_append_char(out, ':');
}

weir_key key_of(key_table *table, str name)
{
    weir_key *found = find(table, name);
    if (*found) return *found;

    buffer *label = &table->label;
    label->size = 0;
    key_write_label(name, label);
    key_entry entry = {.label_size = (uint32_t)label->size};
    memcpy(entry.label, label->data, MIN(label->size, KEY_LABEL_BYTES));
    add_entries(table, &entry, &(str){arena_cstring(&table->texts, name), name.size}, 1);
    table->added_bytes += sizeof entry + name.size;

    weir_key key = *found = table->count - 1;
    if (2 * (size_t)table->count > BUFFER_COUNT(&table->index, weir_key)) rebuild_index(table);
    return key;
}

void key_table_forget(key_table *table)
{
    arena_reset(&table->texts);
    table->entry_memory.size = table->name_memory.size = table->added_bytes = table->count = 0;
    if (table->original)
        add_entries(table, table->original->entries, table->original->names,
                    table->original->count);
    else
        add_entries(table, &(key_entry){.label_size = UINT32_MAX}, &STR(""), 1);
    rebuild_index(table);
}

static void release(void *object)
{
    key_table *table = object;
    buffer_deinit(&table->entry_memory);
    buffer_deinit(&table->name_memory);
    buffer_deinit(&table->index);
    buffer_deinit(&table->label);
    arena_deinit(&table->texts);
}

void key_table_init(key_table *table, arena *owner, const key_table *original)
{
    buffer empty = {.budget = owner->budget};
    *table = (key_table){NULL, NULL,    0, empty, empty, empty, empty, {.budget = owner->budget},
                         0,    original};
    arena_defer(owner, release, table);
    key_table_forget(table);
}
