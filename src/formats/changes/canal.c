/* The canal-json format: {"data": [rows], "old": [rows], "type": "UPDATE"}. A row of "old" has only
 * the columns that changed. */
#include "data/json_tree.h"
#include "formats/changes/envelope.h"

typedef struct canal_config {
    envelope_config base;
    const regex *database, *table; /* each may be NULL */
} canal_config;

static const option_spec OPTIONS[] = {
    {.key = "canal-json.database.include",
     .kind = OPTION_IGNORED,
     .description = "Reads only the changes whose whole database name matches this regex."},
    {.key = "canal-json.table.include",
     .kind = OPTION_IGNORED,
     .description = "The same for the table's name."},
    ENVELOPE_OPTIONS("canal-json"),
    {0},
};

/* The fields of an envelope. Those from DATABASE on are its METADATA, in that order. */
enum { DATA, OLD, TYPE, IS_DDL, DATABASE, TABLE, SQL_TYPES, KEY_NAMES, INGESTED, HAPPENED };

static const metadata_spec METADATA[] = {
    {"database", .type = "STRING"},
    {"table", .type = "STRING"},
    {"sql-type", .type = "MAP<STRING, INT>"},
    {"pk-names", .type = "ARRAY<STRING>"},
    {"ingestion-timestamp", .type = "TIMESTAMP_LTZ(3)"},
    {"event-timestamp", .type = "TIMESTAMP_LTZ(3)"},
    {0},
};

static const type *wrap(arena *a, const envelope_config *config, const type *stored,
                        bool has_metadata)
{
    (void)config;
    const type *rows = type_array(a, stored), *text = type_simple(TYPE_STRING);
    const field fields[] = {
        [DATA] = {"data", rows},
        [OLD] = {"old", rows},
        [TYPE] = {"type", text},
        [IS_DDL] = {"isDdl", type_simple(TYPE_BOOLEAN)},
        [DATABASE] = {"database", text},
        [TABLE] = {"table", text},
        [SQL_TYPES] = {"sqlType", type_map(a, text, type_simple(TYPE_INT))},
        [KEY_NAMES] = {"pkNames", type_array(a, text)},
        [INGESTED] = {"ts", type_simple(TYPE_BIGINT)},
        [HAPPENED] = {"es", type_simple(TYPE_BIGINT)},
    };
    return type_row(a, fields, (has_metadata ? HAPPENED : TABLE) + 1);
}

static value metadata(const unwrapping *u, const metadata_spec *wanted)
{
    int index = DATABASE + (int)(wanted - METADATA);
    return index < INGESTED ? envelope_field(u, index) : envelope_instant(envelope_field(u, index));
}

/* ---- Updates ---- */

/* The reader gives NULL both for a column that was null and for one that has not changed, so where
 * there may be one of the former, the text must tell. Gives the first row of "old", or NULL. */
static const json_node *parse_old_rows(const unwrapping *u)
{
    const char *old = memmem(u->text.data, u->text.size, "\"old\"", strlen("\"old\""));
    str rest = str_slice(u->text, old ? (size_t)(old - u->text.data) : 0, u->text.size);
    if (!memmem(rest.data, rest.size, "null", strlen("null"))) return NULL;
    json_fault ignored;
    json_parse_value(strchr(json_line_copy(u->arena, u->text), '{'), 0, u->spare, &ignored);
    return json_node_member(u->arena, BUFFER_ITEMS(u->spare, json_node), "old") + 1;
}

static void give_updates(unwrapping *u, nested new_rows, nested old_rows)
{
    const json_node *written = parse_old_rows(u);
    for (uint32_t i = 0; i < new_rows.count; i++) {
        nested after = nested_get(new_rows, 0, i).as_nested;
        nested before = nested_get(old_rows, 0, i).as_nested;
        for (int f = 0; f < u->stored->field_count; f++)
            if (column_is_null(&before.parts[f], before.offset) &&
                !(written && json_node_member(u->arena, written, u->stored->fields[f].name)))
                column_set(&before.parts[f], before.offset, nested_get(after, f, 0));
        envelope_give(u, ROW_UPDATE_BEFORE, before);
        envelope_give(u, ROW_UPDATE_AFTER, after);
        if (written) written = json_after(written);
    }
}

/* ---- Envelopes ---- */

static bool is_left_out(const unwrapping *u, const regex *included, int field_index)
{
    value name = envelope_field(u, field_index);
    return included &&
           regex_find(u->matcher, included, name.is_null ? STR("") : name.as_text) != REGEX_FOUND;
}

static bool has_rows(value rows, uint32_t count)
{
    if (rows.is_null || rows.as_nested.count < count) return false;
    for (uint32_t i = 0; i < count; i++)
        if (nested_get(rows.as_nested, 0, i).is_null) return false;
    return true;
}

static const char *unwrap(unwrapping *u)
{
    const canal_config *config = (const canal_config *)u->config;
    value what = envelope_field(u, TYPE), data = envelope_field(u, DATA);
    if (what.is_null) return "the change has no \"type\"";
    if (is_left_out(u, config->database, DATABASE) || is_left_out(u, config->table, TABLE))
        return NULL;
    bool updates = str_equal(what.as_text, STR("UPDATE"));
    bool deletes = str_equal(what.as_text, STR("DELETE"));
    if (!updates && !deletes && !str_equal(what.as_text, STR("INSERT"))) {
        if (str_equal(what.as_text, STR("TRUNCATE")))
            return "the table was truncated, and the change does not say what it held";
        if (envelope_field(u, IS_DDL).as_bool || str_equal(what.as_text, STR("CREATE")) ||
            str_equal(what.as_text, STR("QUERY")))
            return NULL;
        return arena_printf(u->arena, "unknown \"type\" \"%.*s\"", (int)MIN(what.as_text.size, 20),
                            what.as_text.data);
    }
    nested rows = data.as_nested;
    if (!has_rows(data, rows.count)) return "the change has no rows in \"data\"";
    if (updates && !has_rows(envelope_field(u, OLD), rows.count))
        return "the update needs a row in \"old\" for each in \"data\"";
    if (updates) give_updates(u, rows, envelope_field(u, OLD).as_nested);
    for (uint32_t i = 0; !updates && i < rows.count; i++)
        envelope_give(u, deletes ? ROW_DELETE : ROW_INSERT, nested_get(rows, 0, i).as_nested);
    return NULL;
}

static const regex *plan_filter(arena *a, const table_def *table, const char *key,
                                diagnostics *found)
{
    const option *given = option_find(table->options, key);
    if (!given) return NULL;
    const regex *whole = NULL;
    weir_error err;
    str pattern = str_of(arena_printf(a, "\\A(?:%s)\\z", given->value));
    if (regex_compile(a, pattern, REGEX_JAVA, &whole, &err) != WEIR_OK)
        diagnostics_refuse(found, given->value_at, "in '%s': %s", key, err.message);
    return whole;
}

static const void *configure(arena *a, const table_def *table, diagnostics *found)
{
    static const envelope_kind KIND = {wrap, unwrap, metadata};
    canal_config *config = ARENA_NEW(a, canal_config, 1);
    envelope_configure(a, table, &KIND, OPTIONS, &config->base, found);
    config->database = plan_filter(a, table, "canal-json.database.include", found);
    config->table = plan_filter(a, table, "canal-json.table.include", found);
    return config;
}

static void encode(const void *config, const batch *rows, buffer *out, size_t *ends)
{
    const envelope_text texts[] = {{STR("{\"data\":["), STR("],\"type\":\"INSERT\"}\n")},
                                   {STR("{\"data\":["), STR("],\"type\":\"DELETE\"}\n")}};
    envelope_encode(config, texts, rows, out, ends);
}

const format CANAL_FORMAT = {
    .name = "canal-json",
    .options = OPTIONS,
    .is_changelog = true,
    .metadata = METADATA,
    .configure = configure,
    .sniff = json_sniff,
    .decoder_new = envelope_decoder_new,
    .decode = envelope_decode,
    .encode = encode,
};
