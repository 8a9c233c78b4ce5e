/* The value's format says which rows there are. The key and the facts are worked out for each
 * message, and repeated for each of its rows. In an upsert table each message is one row. */
#include "connectors/kafka/unpacker.h"

#include "base/name_index.h"
#include "base/utf8.h"
#include "formats/messages.h"

typedef struct part_reader {
    const message_part *part;
    decode_request request;
    void *decoder;
    bool is_wanted;
} part_reader;

struct unpacker {
    const message_layout *layout;
    const bool *wanted;
    part_reader key, value;
    arena memory;
    buffer *decoded; /* of message_rows */

    /* This call's. */
    rd_kafka_message_t *const *messages;
    uint32_t count;
    message_origin *origins;
    column *by_message;       /* the table's columns that are not in the value */
    decode_failure *failures; /* by message; with no text where there is none */
    bool *has_no_key;
};

static part_reader reader_of(arena *a, const message_part *part, const bool *wanted,
                             size_t max_record_bytes)
{
    const table_format *f = &part->format;
    if (!f->format) return (part_reader){.part = part};
    bool *own = ARENA_ARRAY(a, bool, f->row->field_count), is_wanted = false;
    for (int i = 0; i < f->row->field_count; i++) is_wanted |= own[i] = wanted[part->columns[i]];
    return (part_reader){part,
                         {f->config, NULL, f->row, own, max_record_bytes},
                         f->format->decoder_new(a, f->config),
                         is_wanted};
}

unpacker *unpacker_new(arena *a, const message_layout *layout, const bool *wanted,
                       size_t max_record_bytes)
{
    unpacker *u = ARENA_NEW(a, unpacker, 1);
    *u = (unpacker){layout, wanted, .decoded = buffer_new_in(a)};
    arena_adopt(a, &u->memory);
    u->value = reader_of(a, &layout->value, wanted, max_record_bytes);
    /* Where both have a column, the value's counts; but a deletion has only the key. */
    int width = layout->table->row->field_count;
    bool *from_key = arena_copy(a, wanted, (size_t)width);
    for (int i = 0; !layout->is_upsert && i < layout->value.format.row->field_count; i++)
        from_key[layout->value.columns[i]] = false;
    u->key = reader_of(a, &layout->key, from_key, max_record_bytes);
    return u;
}

static column all_null(arena *a, const type *t, uint32_t count)
{
    return column_repeat(a, t, NULL_VALUE, count);
}

/* ---- Facts ---- */

/* In a map, the last header of a name wins. Returns how many are left. */
static uint32_t drop_overridden(arena *a, column *pairs, uint32_t count)
{
    name_index names = {0};
    for (uint32_t i = 0; i < count; i++) name_index_add(a, &names, pairs[0].texts[i]);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count; i++) {
        str name = names.names[i];
        int last = NO_NAME;
        while (name_index_next(&names, name, &last) && !str_equal(names.names[last], name))
            continue;
        if (last != (int)i) continue;
        column_set(&pairs[0], kept, column_get(&pairs[0], i));
        column_set(&pairs[1], kept++, column_get(&pairs[1], i));
    }
    return kept;
}

static value headers_of(arena *a, const rd_kafka_message_t *m, const type *t)
{
    rd_kafka_headers_t *headers;
    uint32_t count = rd.message_headers(m, &headers) ? 0 : (uint32_t)rd.header_cnt(headers);
    bool is_map = t->kind == TYPE_MAP;
    column *pairs = column_new_parts(a, is_map ? t : t->fields[0].type, count);
    for (uint32_t i = 0; i < count; i++) {
        const char *name;
        const void *data;
        size_t size;
        rd.header_get_all(headers, i, &name, &data, &size);
        column_set(&pairs[0], i, (value){.as_text = utf8_repair(a, str_of(name))});
        column_set(&pairs[1], i, data ? (value){.as_text = {data, size}} : NULL_VALUE);
    }
    if (is_map) return (value){.as_nested = {pairs, 0, drop_overridden(a, pairs, count)}};
    column *rows = column_new_parts(a, t, count);
    for (uint32_t i = 0; i < count; i++) rows->nesteds[i] = (nested){pairs, i, 1};
    return (value){.as_nested = {rows, 0, count}};
}

static value fact_of(arena *a, message_fact fact, const rd_kafka_message_t *m, const type *t)
{
    static const char *const CLOCKS[] = {[RD_KAFKA_TIMESTAMP_NOT_AVAILABLE] = "NoTimestampType",
                                         [RD_KAFKA_TIMESTAMP_CREATE_TIME] = "CreateTime",
                                         [RD_KAFKA_TIMESTAMP_LOG_APPEND_TIME] = "LogAppendTime"};
    rd_kafka_timestamp_type_t clock;
    int64_t ms = rd.message_timestamp(m, &clock);
    switch (fact) {
    case FACT_TOPIC: return (value){.as_text = str_of(rd.topic_name(m->rkt))};
    case FACT_TIMESTAMP: return ms < 0 || ms > LATEST_MS ? NULL_VALUE : (value){.as_int = ms};
    case FACT_HEADERS:
    case FACT_HEADER_LIST: return headers_of(a, m, t);
    case FACT_PARTITION: return (value){.as_int = m->partition};
    case FACT_OFFSET: return (value){.as_int = m->offset};
    case FACT_TIMESTAMP_TYPE: return (value){.as_text = str_of(CLOCKS[clock])};
    default: return NULL_VALUE; /* librdkafka 2.0 does not give the leader's epoch */
    }
}

static void read_facts(unpacker *u)
{
    for (int fact = 0; fact < FACT_COUNT; fact++) {
        int at = u->layout->facts[fact];
        if (at < 0 || !u->wanted[at]) continue;
        column *c = &u->by_message[at];
        *c = column_new_nullable(&u->memory, c->type, u->count);
        for (uint32_t i = 0; i < u->count; i++)
            column_set(c, i, fact_of(&u->memory, fact, u->messages[i], c->type));
        column_shed_nulls(c, u->count);
    }
}

/* ---- Keys and values ---- */

static weir_status decode_part(unpacker *u, const part_reader *from, weir_error *err)
{
    str *texts = ARENA_ARRAY(&u->memory, str, u->count);
    for (uint32_t i = 0; i < u->count; i++)
        texts[i] = from == &u->key ? u->origins[i].key : u->origins[i].value;
    u->decoded->size = 0;
    return messages_decode(from->part->format.format, from->decoder, &from->request, texts,
                           u->count, &u->memory, u->decoded, err);
}

static uint32_t message_of(const message_rows *made, uint32_t row)
{
    return made->messages ? made->messages[row] : row;
}

/* Puts what was just decoded in `by_message`, and clears `has_none` for each that gave a row. */
static void scatter(unpacker *u, const part_reader *from, bool *has_none)
{
    const int *targets = from->part->columns;
    const message_rows *first = BUFFER_ITEMS(u->decoded, message_rows);
    for (int i = 0; i < from->request.row->field_count; i++) {
        column *to = &u->by_message[targets[i]];
        if (from->request.wanted[i] && !to->values) *to = all_null(&u->memory, to->type, u->count);
    }
    for (const message_rows *made = first; made < first + BUFFER_COUNT(u->decoded, message_rows);
         made++) {
        const batch *rows = &made->rows.batch;
        for (uint32_t i = 0; i < made->rows.failure_count; i++) {
            decode_failure failed = made->rows.failures[i];
            if (from == &u->key)
                failed.message = arena_printf(&u->memory, "its key: %s", failed.message);
            decode_failure *known = &u->failures[message_of(made, failed.row)];
            if (!known->message || known->ignored) *known = failed;
        }
        FOR_EACH_ROW (row, rows->selected) {
            uint32_t message = message_of(made, row);
            if (from == &u->value && !u->origins[message].value.data) continue;
            has_none[message] = false;
            for (int i = 0; i < rows->column_count; i++)
                if (from->request.wanted[i])
                    column_set(&u->by_message[targets[i]], message,
                               column_get(&rows->columns[i], row));
        }
    }
}

static void add_failure(unpacker *u, decoded *to, uint32_t row, decode_failure failed)
{
    failed.row = row;
    ARENA_PUSH(&u->memory, to->failures, to->failure_count, failed);
}

/* Takes the rows of messages whose keys are malformed out of the batch. */
static void fail_by_keys(unpacker *u, const message_rows *made, decoded *out)
{
    const decoded *given = &made->rows;
    out->failures = NULL;
    out->failure_count = 0;
    for (uint32_t row = 0, next = 0; row < given->batch.size; row++) {
        decode_failure of_key = u->failures[message_of(made, row)];
        bool has_failed = next < given->failure_count && given->failures[next].row == row;
        if (of_key.message && (!has_failed || !of_key.ignored))
            add_failure(u, out, row, of_key);
        else if (has_failed)
            add_failure(u, out, row, given->failures[next]);
        next += has_failed;
    }
    uint32_t *kept = ARENA_ARRAY(&u->memory, uint32_t, given->batch.selected.count), count = 0;
    FOR_EACH_ROW (row, given->batch.selected) {
        decode_failure of_key = u->failures[message_of(made, row)];
        if (!of_key.message || of_key.ignored) kept[count++] = row;
    }
    out->batch.selected = (selection){kept, count};
}

static decoded widen(unpacker *u, const message_rows *made)
{
    arena *a = &u->memory;
    decoded out = made->rows;
    uint32_t size = out.batch.size;
    int width = out.batch.column_count = u->layout->table->row->field_count;
    column *columns = out.batch.columns =
        arena_copy(a, u->by_message, sizeof(column) * (size_t)width);
    for (int i = 0; made->messages && i < width; i++)
        if (columns[i].values) columns[i] = column_gather(a, &columns[i], made->messages, size);
    for (int i = 0; i < made->rows.batch.column_count; i++)
        columns[u->layout->value.columns[i]] = made->rows.batch.columns[i];
    message_origin *origins = made->messages ? ARENA_ARRAY(a, message_origin, size) : u->origins;
    for (uint32_t row = 0; made->messages && row < size; row++)
        origins[row] = u->origins[made->messages[row]];
    out.messages = origins;
    if (u->key.is_wanted) fail_by_keys(u, made, &out);
    return out;
}

static decoded *as_upserts(unpacker *u)
{
    arena *a = &u->memory;
    bool *has_no_value = memset(ARENA_ARRAY(a, bool, u->count), true, u->count);
    scatter(u, &u->value, has_no_value);
    uint8_t *kinds = ARENA_ARRAY(a, uint8_t, u->count);
    uint32_t *kept = ARENA_ARRAY(a, uint32_t, u->count), count = 0;
    decoded *out = ARENA_NEW(a, decoded, 1);
    for (uint32_t i = 0; i < u->count; i++) {
        bool deletes = !u->origins[i].value.data;
        decode_failure failed = u->failures[i];
        bool is_whole =
            !u->has_no_key[i] && u->origins[i].key.data && (deletes || !has_no_value[i]);
        if (!failed.message && !is_whole)
            failed.message = u->origins[i].key.size ? "its value is blank" : "it has no key";
        if (failed.message) add_failure(u, out, i, failed);
        if (is_whole && (!failed.message || failed.ignored)) kept[count++] = i;
        kinds[i] = deletes ? ROW_DELETE : ROW_UPDATE_AFTER;
    }
    out->batch = (batch){
        u->by_message, u->layout->table->row->field_count, u->count, {kept, count}, .kinds = kinds};
    out->messages = u->origins;
    return out;
}

static void begin(unpacker *u, rd_kafka_message_t *const *messages, uint32_t count)
{
    arena *a = &u->memory;
    arena_reset(a);
    u->messages = messages;
    u->count = count;
    u->origins = ARENA_ARRAY(a, message_origin, count);
    for (uint32_t i = 0; i < count; i++) {
        const rd_kafka_message_t *m = messages[i];
        u->origins[i] = (message_origin){m->offset, {m->key, m->key_len}, {m->payload, m->len}};
    }
    const type *row = u->layout->table->row;
    u->by_message = ARENA_ARRAY(a, column, row->field_count);
    for (int i = 0; i < row->field_count; i++)
        u->by_message[i] = (column){.type = row->fields[i].type};
}

weir_status unpacker_run(unpacker *u, rd_kafka_message_t *const *messages, uint32_t count,
                         chunk_piece *out, weir_error *err)
{
    *out = (chunk_piece){0};
    if (!count) return WEIR_OK;
    arena *a = &u->memory;
    begin(u, messages, count);
    read_facts(u);
    if (u->key.is_wanted || u->layout->is_upsert) {
        u->failures = ARENA_NEW(a, decode_failure, count);
        u->has_no_key = memset(ARENA_ARRAY(a, bool, count), true, count);
        TRY(decode_part(u, &u->key, err));
        scatter(u, &u->key, u->has_no_key);
    }
    TRY(decode_part(u, &u->value, err));
    if (u->layout->is_upsert) {
        *out = (chunk_piece){as_upserts(u), .batch_count = 1};
        return WEIR_OK;
    }
    int batch_count = (int)BUFFER_COUNT(u->decoded, message_rows);
    decoded *batches = ARENA_ARRAY(a, decoded, batch_count);
    for (int i = 0; i < batch_count; i++)
        batches[i] = widen(u, BUFFER_ITEMS(u->decoded, message_rows) + i);
    *out = (chunk_piece){batches, .batch_count = batch_count};
    return WEIR_OK;
}
