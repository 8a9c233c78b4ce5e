/* Message digests, in lower-case hexadecimal, and Java's hash codes. */
#include <nettle/md5.h>
#include <nettle/nettle-meta.h>
#include <nettle/sha1.h>
#include <nettle/sha2.h>

#include "data/java_map.h"
#include "expr/functions/encoding.h"
#include "expr/functions/text_result.h"

static value digest(call *c, const struct nettle_hash *hash, str bytes)
{
    union {
        struct md5_ctx md5;
        struct sha1_ctx sha1;
        struct sha256_ctx sha256;
        struct sha512_ctx sha512;
    } context;
    char digested[SHA512_DIGEST_SIZE];
    hash->init(&context);
    if (bytes.size) hash->update(&context, bytes.size, (const uint8_t *)bytes.data);
    hash->digest(&context, hash->digest_size, (uint8_t *)digested);
    char *start = arena_bytes(c->arena, (size_t)2 * hash->digest_size);
    return text_value_up_to(c, start,
                            hex_write(start, (str){digested, hash->digest_size}, HEX_LOWER));
}

#define DEFINE_DIGEST(name)                                \
    static value name(call *c, const value *args)          \
    {                                                      \
        return digest(c, &nettle_##name, args[0].as_text); \
    }

DEFINE_DIGEST(md5)
DEFINE_DIGEST(sha1)
DEFINE_DIGEST(sha224)
DEFINE_DIGEST(sha256)
DEFINE_DIGEST(sha384)
DEFINE_DIGEST(sha512)

#define SHA2_LENGTHS "SHA2 takes a length of 224, 256, 384 or 512"

static value sha2(call *c, const value *args)
{
    switch (args[1].as_int) {
    case 224: return sha224(c, args);
    case 256: return sha256(c, args);
    case 384: return sha384(c, args);
    case 512: return sha512(c, args);
    default: return call_fail(c, SHA2_LENGTHS);
    }
}

static weir_status resolve_sha2(call_site *site, weir_error *err)
{
    value length;
    if (!call_site_literal(site, 1, &length)) return WEIR_OK;
    int64_t bits = length.as_int;
    bool is_known = bits == 224 || bits == 256 || bits == 384 || bits == 512;
    return is_known ? WEIR_OK : refuse(err, NO_PLACE, SHA2_LENGTHS);
}

/* Flink drops the sign of the hash code of text, and of nothing else. */
static value hash_code(call *c, const value *args)
{
    const type *t = c->expr->args[0]->type;
    int32_t code = (int32_t)java_hash_code(t, args[0]);
    return int_value(type_is_text(t) && code < 0 && code != INT32_MIN ? -code : code);
}

const function HASH_FUNCTIONS[] = {
    {"MD5", "y", TYPE_STRING, PER_ROW(md5)},
    {"SHA1", "y", TYPE_STRING, PER_ROW(sha1)},
    {"SHA224", "y", TYPE_STRING, PER_ROW(sha224)},
    {"SHA256", "y", TYPE_STRING, PER_ROW(sha256)},
    {"SHA384", "y", TYPE_STRING, PER_ROW(sha384)},
    {"SHA512", "y", TYPE_STRING, PER_ROW(sha512)},
    {"SHA2", "yi", TYPE_STRING, PER_ROW(sha2), resolve_sha2},
    {"HASH_CODE", "s", TYPE_INT, PER_ROW(hash_code)},
    {"HASH_CODE", "i", TYPE_INT, PER_ROW(hash_code)},
    {0},
};
