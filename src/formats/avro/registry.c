/* No message holds the address, which may hold a password. */
#include "formats/avro/registry.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "base/clock.h"
#include "data/text_parse.h"
#include "data/text_write.h"

#define PATIENCE_NANOS (MS_PER_MINUTE * NANOS_PER_MS)
#define RETRY_MICROSECONDS 200000
#define MOST_REFERENCE_DEPTH 32
#define MOST_REFERENCES 1000
#define SCHEMA_NOT_FOUND "40403"

static bool may_pass(int status)
{
    return status >= 500 || status == 429 || status == 408;
}

/* `body` is empty for a GET. */
static weir_status ask(registry *r, const char *path, str body, http_reply *reply, weir_error *err)
{
    if (!r->client) TRY(http_client_new(r->arena, &r->address->http, &r->client, err));
    int64_t give_up_nanos = monotonic_nanos() + PATIENCE_NANOS;
    for (const char *at = r->address->urls;; usleep(RETRY_MICROSECONDS)) {
        str base = str_trim((str){at, strcspn(at, ",")});
        base.size -= base.size && base.data[base.size - 1] == '/';
        http_request request = {arena_printf(r->arena, "%.*s%s", STR_ARG(base), path),
                                body.size ? "application/vnd.schemaregistry.v1+json" : NULL,
                                .body = body};
        weir_error cause;
        weir_status status = http_send(r->client, request, reply, &cause);
        if (status == WEIR_OK && !may_pass(reply->status)) return WEIR_OK;
        if (status == WEIR_OK) error_set(&cause, WEIR_IO, NO_PLACE, "status %d", reply->status);
        if (monotonic_nanos() > give_up_nanos)
            return fail(err, WEIR_IO, "the schema registry has not answered for a minute: %s",
                        cause.message);
        at = strchr(at, ',') ? strchr(at, ',') + 1 : r->address->urls;
    }
}

static weir_status read_reply(const registry *r, http_reply reply, const char *task,
                              const json_node **out, weir_error *err)
{
    if (reply.status != 200)
        return fail(err, WEIR_IO, "the schema registry refuses %s, with status %d: %.*s", task,
                    reply.status, (int)MIN(reply.body.size, 300), reply.body.data);
    if (avro_json_read(r->arena, reply.body, out, err) == WEIR_OK) return WEIR_OK;
    return fail(err, WEIR_IO, "the schema registry's answer is not JSON; is its address right?");
}

static const char *subject_path(arena *a, str subject, const char *rest)
{
    return arena_printf(a, "/subjects/%s/%s", http_escape(a, arena_cstring(a, subject), ""), rest);
}

typedef struct fetching {
    registry *registry;
    avro_names known;
    int reference_count;
} fetching;

/* Reads the schemas that it refers to first, for their names. */
static weir_status read_entry(fetching *f, const json_node *entry, int depth,
                              const avro_schema **out, weir_error *err)
{
    registry *r = f->registry;
    const json_node *list = json_node_member(r->arena, entry, "references");
    for (const json_node *item = list ? list + 1 : NULL; item && item < json_after(list);
         item = json_after(item)) {
        int64_t version = 0;
        if (depth == MOST_REFERENCE_DEPTH || f->reference_count++ == MOST_REFERENCES)
            return fail(err, WEIR_BAD_DATA, "it refers to too many others");
        text_parse_int(avro_json_text(r->arena, item, "version"), &version);
        http_reply reply;
        const json_node *referred;
        TRY(ask(r,
                subject_path(r->arena, avro_json_text(r->arena, item, "subject"),
                             arena_printf(r->arena, "versions/%" PRId64 "?deleted=true", version)),
                STR(""), &reply, err));
        TRY(read_reply(r, reply, "a schema that another refers to", &referred, err));
        TRY(read_entry(f, referred, depth + 1, out, err));
    }
    return avro_schema_read(r->arena, avro_json_text(r->arena, entry, "schema"), &f->known, out,
                            err);
}

weir_status registry_fetch(registry *r, uint32_t id, const avro_schema **out, weir_error *err)
{
    char path[32];
    snprintf(path, sizeof path, "/schemas/ids/%" PRIu32, id);
    http_reply reply;
    const json_node *entry;
    *out = NULL;
    if (id > INT32_MAX) return WEIR_OK; /* the registry would take it for a wrong address */
    TRY(ask(r, path, STR(""), &reply, err));
    /* Any other 404 means a wrong address, which must not pass for a bad message. */
    if (reply.status == 404 && reply.body.size &&
        memmem(reply.body.data, reply.body.size, SCHEMA_NOT_FOUND, strlen(SCHEMA_NOT_FOUND)))
        return WEIR_OK;
    TRY(read_reply(r, reply, "to give a schema", &entry, err));
    str language = avro_json_text(r->arena, entry, "schemaType");
    if (language.size && !str_equal(language, STR("AVRO"))) return WEIR_OK;
    weir_error cause;
    if (read_entry(&(fetching){.registry = r}, entry, 0, out, &cause) == WEIR_OK) return WEIR_OK;
    return fail(err, WEIR_IO, "cannot read the registry's schema %" PRIu32 ": %s", id,
                cause.message);
}

weir_status registry_add(registry *r, const char *subject, str schema, uint32_t *id,
                         weir_error *err)
{
    arena *a = r->arena;
    buffer *body = buffer_new_in(a);
    buffer_append_str(body, STR("{\"schema\":"));
    text_write_json_string(body, schema);
    buffer_append_char(body, '}');
    /* Looking it up first needs no permission to write. */
    const char *add = subject_path(a, str_of(subject), "versions");
    http_reply reply;
    TRY(ask(r, arena_cstring(a, (str){add, strlen(add) - strlen("/versions")}), buffer_str(body),
            &reply, err));
    if (reply.status != 200) TRY(ask(r, add, buffer_str(body), &reply, err));
    const json_node *answer;
    int64_t number;
    TRY(read_reply(r, reply, arena_printf(a, "the table's schema for subject '%s'", subject),
                   &answer, err));
    if (!text_parse_int(avro_json_text(r->arena, answer, "id"), &number))
        return fail(err, WEIR_IO, "the schema registry gave no id");
    *id = (uint32_t)number;
    return WEIR_OK;
}
