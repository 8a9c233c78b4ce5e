/* Each part's format is configured as if for a table of its own, with the options that are its. */
#include "connectors/kafka/layout.h"

#include "base/suggest.h"
#include "formats/messages.h"

typedef struct part_request {
    const connector_request *request;
    const char *side;   /* "key" or "value" */
    const char *prefix; /* of its format's options */
    const char *format_key;
    const char *name_prefix; /* which its columns' names lose */
    int *columns;
    int count;
} part_request;

static bool has_prefix(const char *text, const char *prefix)
{
    return str_starts_with(str_of(text), str_of(prefix));
}

bool kafka_is_format_option(const char *key)
{
    static const char *const OWN[] = {"format", "fields", "fields-prefix", "fields-include"};
    const char *rest =
        has_prefix(key, "key.") || has_prefix(key, "value.") ? strchr(key, '.') + 1 : key;
    for (size_t i = 0; i < COUNT_OF(OWN); i++)
        if (strcmp(rest, OWN[i]) == 0) return false;
    for (int i = 0; format_at(i); i++)
        if (has_prefix(rest, format_at(i)->name) && rest[strlen(format_at(i)->name)] == '.')
            return true;
    return false;
}

/* ---- Formats ---- */

/* Takes the prefix off those that are the format's. */
static option_list options_of(const part_request *part, const format *f, bool *is_taken)
{
    const connector_request *request = part->request;
    option_list all = request->table->options, own = {0};
    for (int i = 0; i < all.count; i++) {
        option o = all.items[i];
        if (!has_prefix(o.key, part->prefix)) continue;
        o.key += strlen(part->prefix);
        if (!option_spec_find(f->options, o.key)) continue;
        is_taken[i] = true;
        ARENA_PUSH(request->arena, own.items, own.count, o);
    }
    return own;
}

static message_part configure_part(const part_request *part, const char *topic, bool *is_taken)
{
    const connector_request *request = part->request;
    arena *a = request->arena;
    const format *f = connector_choose_format(request, part->format_key);
    if (!f) return (message_part){0};
    const table_def *whole = request->table;
    field *fields = ARENA_ARRAY(a, field, part->count);
    bool *is_required = ARENA_ARRAY(a, bool, part->count);
    for (int i = 0; i < part->count; i++) {
        is_required[i] = whole->is_required && whole->is_required[part->columns[i]];
        fields[i] = request->table->row->fields[part->columns[i]];
        if (has_prefix(fields[i].name, part->name_prefix))
            fields[i].name += strlen(part->name_prefix);
    }
    table_def held = {whole->name,
                      whole->at,
                      type_row(a, fields, part->count),
                      options_of(part, f, is_taken),
                      whole->local_zone,

                      .is_required = is_required,
                      .subject = topic ? arena_printf(a, "%s-%s", topic, part->side) : NULL};
    if (*part->side == 'v') {
        held.cleaner = whole->cleaner;
        held.metadata = whole->metadata;
        held.metadata_count = whole->metadata_count - whole->connector_metadata_count;
    }
    const table_def *table = arena_copy(a, &held, sizeof held);
    const void *config = f->messages && f->messages->configure
                             ? f->messages->configure(a, table, request->found)
                             : f->configure(a, table, request->found);
    return (message_part){{f, config, table->row}, part->columns};
}

static void refuse_strays(const message_layout *layout, const part_request parts[2],
                          const bool *is_taken)
{
    const connector_request *request = parts->request;
    const format *formats[] = {layout->key.format.format, layout->value.format.format};
    option_list all = request->table->options;
    for (int i = 0; i < all.count; i++) {
        if (is_taken[i] || !kafka_is_format_option(all.items[i].key)) continue;
        suggestion nearest = {.wanted = all.items[i].key};
        for (int side = 0; side < 2; side++)
            for (const option_spec *spec = formats[side] ? formats[side]->options : NULL;
                 spec && spec->key; spec++)
                suggestion_offer(
                    &nearest, arena_printf(request->arena, "%s%s", parts[side].prefix, spec->key));
        weir_error err;
        error_set(&err, WEIR_INVALID, all.items[i].key_at,
                  "unknown option '%s' for this table's formats", all.items[i].key);
        suggestion_append(&nearest, &err);
        diagnostics_add(request->found, &err);
    }
}

static void check_use(const connector_request *request, const message_part *part, const char *key,
                      bool may_change, bool is_sink)
{
    const format *f = part->format.format;
    if (!f) return;
    place at = connector_option(request, key)->value_at;
    const char *why = f->why_unwritable ? f->why_unwritable(part->format.config) : NULL;
    if (f->is_changelog && !may_change)
        diagnostics_refuse(request->found, at,
                           "'%s' needs a format of plain rows here, but %s holds changes", key,
                           f->name);
    else if (is_sink && !(f->messages ? f->messages->encode != NULL : f->encode != NULL))
        diagnostics_refuse(request->found, at, "the %s format can only be read", f->name);
    else if (is_sink && why)
        diagnostics_refuse(request->found, at, "%s", why);
}

/* ---- Columns ---- */

static bool has_column(const part_request *part, int column_index)
{
    for (int i = 0; i < part->count; i++)
        if (part->columns[i] == column_index) return true;
    return false;
}

int *kafka_columns_named(const connector_request *request, const option *listed, int *count)
{
    const field *fields = request->table->row->fields;
    int payload_count = request->table->row->field_count - request->table->metadata_count;
    int *columns = NULL;
    for (const char *at = listed->value; *at;) {
        size_t size = strcspn(at, ";");
        str name = str_trim((str){at, size});
        at += size + (at[size] == ';');
        int found = 0;
        while (found < payload_count && !str_equal(str_of(fields[found].name), name)) found++;
        if (found < payload_count)
            ARENA_PUSH(request->arena, columns, *count, found);
        else
            diagnostics_refuse(
                request->found, listed->value_at,
                "'%s' names '%.*s', which is no stored column; separate names with ';'",
                listed->key, STR_ARG(name));
    }
    return columns;
}

static void choose_key_columns(part_request *key, bool is_upsert)
{
    const connector_request *request = key->request;
    const table_def *table = request->table;
    const option *listed = connector_option(request, "key.fields"),
                 *chosen = connector_option(request, "key.format");
    for (int i = 0; is_upsert && i < table->primary_key_count; i++)
        ARENA_PUSH(request->arena, key->columns, key->count, table->primary_key[i]);
    if (listed && !is_upsert) key->columns = kafka_columns_named(request, listed, &key->count);
    if (is_upsert && !key->count)
        diagnostics_refuse(
            request->found, table->at,
            "'%s' needs a PRIMARY KEY, which is what upsert-kafka puts in each message's key",
            table->name);
    else if (!is_upsert && (chosen ? !listed || !*listed->value : listed != NULL))
        diagnostics_refuse(request->found, (chosen ? chosen : listed)->key_at,
                           "'key.format' and 'key.fields' go together");
    for (int i = 0; i < key->count; i++) {
        const char *name = table->row->fields[key->columns[i]].name;
        if (!has_prefix(name, key->name_prefix))
            diagnostics_refuse(request->found, table->at,
                               "the key's column '%s' does not begin with the 'key.fields-prefix'",
                               name);
    }
}

static void choose_value_columns(part_request *value_part, const part_request *key, int end)
{
    const connector_request *request = key->request;
    const option *include = connector_option(request, "value.fields-include");
    bool has_all = !include || strcasecmp(include->value, "ALL") == 0;
    if (!has_all && strcasecmp(include->value, "EXCEPT_KEY") != 0)
        diagnostics_refuse(request->found, include->value_at,
                           "'value.fields-include' takes ALL or EXCEPT_KEY");
    if (has_all && *key->name_prefix)
        diagnostics_refuse(request->found, connector_option(request, "key.fields-prefix")->key_at,
                           "'key.fields-prefix' needs 'value.fields-include' = 'EXCEPT_KEY'");
    for (int i = 0; i < end; i++)
        if (has_all || !has_column(key, i))
            ARENA_PUSH(request->arena, value_part->columns, value_part->count, i);
}

message_layout kafka_layout_of(const connector_request *request, bool is_upsert, bool is_sink,
                               const char *topic)
{
    const table_def *table = request->table;
    message_layout layout = {table, .is_upsert = is_upsert};
    int facts_at = table->row->field_count - table->connector_metadata_count;
    for (int fact = 0; fact < FACT_COUNT; fact++) {
        layout.facts[fact] = -1;
        for (int i = facts_at; i < table->row->field_count; i++)
            if (table_metadata_of(table, i) == &KAFKA_METADATA[fact]) layout.facts[fact] = i;
    }

    const option *plain = connector_option(request, "format"),
                 *name_prefix = connector_option(request, "key.fields-prefix");
    bool is_plain = plain || (!is_upsert && !connector_option(request, "value.format"));
    if (plain && connector_option(request, "value.format"))
        diagnostics_refuse(request->found, plain->key_at,
                           "give 'format' or 'value.format', not both");
    part_request parts[] = {{request, "key", "key.", "key.format",
                             .name_prefix = name_prefix ? name_prefix->value : ""},
                            {request, "value", is_plain ? "" : "value.",
                             is_plain ? "format" : "value.format", .name_prefix = ""}};
    choose_key_columns(&parts[0], is_upsert);
    choose_value_columns(&parts[1], &parts[0], facts_at);

    bool *is_taken = ARENA_NEW(request->arena, bool, table->options.count);
    int errors_before = request->found->error_count;
    if (parts[0].count && (is_upsert || connector_option(request, "key.format")))
        layout.key = configure_part(&parts[0], topic, is_taken);
    layout.value = configure_part(&parts[1], topic, is_taken);
    if (request->found->error_count == errors_before) refuse_strays(&layout, parts, is_taken);
    check_use(request, &layout.key, parts[0].format_key, false, is_sink);
    check_use(request, &layout.value, parts[1].format_key, !is_upsert, is_sink);
    return layout;
}
