/* Flink's schema for a table. The bytes of a message follow from it, so it must be just the same.
 */
#include <ctype.h>

#include "formats/avro/schema.h"

typedef struct deriving {
    buffer *out;
    arena *arena;
    bool has_legacy_times;
    weir_error *err;
} deriving;

static weir_status write_type(const deriving *d, const type *t, const char *name, bool is_nullable);

static bool is_avro_name(const char *name)
{
    for (const char *c = name; *c; c++)
        if (!isalpha((unsigned char)*c) && *c != '_' && (c == name || !isdigit((unsigned char)*c)))
            return false;
    return *name;
}

/* `required` is by field, or NULL. */
static weir_status write_record(const deriving *d, const type *row, const char *name,
                                const bool *required)
{
    buffer_printf(d->out, "{\"type\":\"record\",\"name\":\"%s\",%s\"fields\":[", name,
                  strcmp(name, "record") == 0 ? "\"namespace\":\"org.apache.flink.avro.generated\","
                                              : "");
    for (int i = 0; i < row->field_count; i++) {
        const field *f = &row->fields[i];
        bool is_nullable = !required || !required[i];
        if (!is_avro_name(f->name))
            return refuse(d->err, NO_PLACE,
                          "'%s' cannot be a name in Avro, which takes letters, digits and '_'",
                          f->name);
        buffer_printf(d->out, "%s{\"name\":\"%s\",\"type\":", i ? "," : "", f->name);
        TRY(write_type(d, f->type, arena_printf(d->arena, "%s_%s", name, f->name), is_nullable));
        buffer_printf(d->out, "%s}", is_nullable ? ",\"default\":null" : "");
    }
    buffer_append_str(d->out, STR("]}"));
    return WEIR_OK;
}

static void write_timestamp(const deriving *d, const type *t)
{
    bool is_local = t->kind == TYPE_TIMESTAMP && !d->has_legacy_times;
    const char *unit = t->precision <= 3 ? "millis" : t->precision <= 6 ? "micros" : "nanos";
    buffer_printf(d->out, "{\"type\":\"long\",\"logicalType\":\"%stimestamp-%s\"}",
                  is_local ? "local-" : "", unit);
}

static weir_status write_collection(const deriving *d, const type *t, const char *name)
{
    bool is_array = t->kind == TYPE_ARRAY;
    if (!is_array && !type_is_text(t->fields[0].type))
        return refuse(d->err, NO_PLACE, "the keys of an Avro map are text, so it cannot hold %s",
                      type_name(d->arena, t));
    buffer_append_str(d->out, is_array ? STR("{\"type\":\"array\",\"items\":")
                                       : STR("{\"type\":\"map\",\"values\":"));
    TRY(write_type(d, t->fields[!is_array].type, name, true));
    buffer_append_char(d->out, '}');
    return WEIR_OK;
}

static weir_status write_value_type(const deriving *d, const type *t, const char *name)
{
    static const char *const PLAIN[] = {[TYPE_BOOLEAN] = "\"boolean\"",
                                        [TYPE_TINYINT] = "\"int\"",
                                        [TYPE_SMALLINT] = "\"int\"",
                                        [TYPE_INT] = "\"int\"",
                                        [TYPE_BIGINT] = "\"long\"",
                                        [TYPE_FLOAT] = "\"float\"",
                                        [TYPE_DOUBLE] = "\"double\"",
                                        [TYPE_CHAR] = "\"string\"",
                                        [TYPE_STRING] = "\"string\"",
                                        [TYPE_BYTES] = "\"bytes\"",
                                        [TYPE_DATE] = "{\"type\":\"int\",\"logicalType\":\"date\"}",
                                        [TYPE_TIME] =
                                            "{\"type\":\"int\",\"logicalType\":\"time-millis\"}"};
    if (t->kind == TYPE_ROW) return write_record(d, t, name, NULL);
    if (t->storage == STORAGE_NESTED) return write_collection(d, t, name);
    if (type_is_timestamp(t))
        write_timestamp(d, t);
    else if (t->kind == TYPE_DECIMAL)
        buffer_printf(
            d->out,
            "{\"type\":\"bytes\",\"logicalType\":\"decimal\",\"precision\":%d,\"scale\":%d}",
            t->precision, t->scale);
    else if (t->kind < COUNT_OF(PLAIN) && PLAIN[t->kind])
        buffer_append_str(d->out, str_of(PLAIN[t->kind]));
    else
        return refuse(d->err, NO_PLACE, "Avro cannot hold %s", type_name(d->arena, t));
    return WEIR_OK;
}

static weir_status write_type(const deriving *d, const type *t, const char *name, bool is_nullable)
{
    if (is_nullable) buffer_append_str(d->out, STR("[\"null\","));
    TRY(write_value_type(d, t, name));
    if (is_nullable) buffer_append_char(d->out, ']');
    return WEIR_OK;
}

weir_status avro_schema_write(buffer *out, arena *a, const table_def *table, bool has_legacy_times,
                              weir_error *err)
{
    return write_record(&(deriving){out, a, has_legacy_times, err}, table->row, "record",
                        table->is_required);
}
