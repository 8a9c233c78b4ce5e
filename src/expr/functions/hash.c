/* Message digests, in lower-case hexadecimal, and Java's hash codes. */
#include <md5.h>
#include <sha1.h>
#include <sha2.h>

#include "data/java_map.h"
#include "expr/functions/encoding.h"
#include "expr/functions/text_result.h"

static value digest_value(call *c, const uint8_t *digest, size_t size)
{
    char *start = arena_bytes(c->arena, 2 * size);
    return text_value_up_to(c, start,
                            hex_write(start, (str){(const char *)digest, size}, HEX_LOWER));
}

#define DEFINE_DIGEST(name, ALGORITHM, context_type, init, kept_bytes)                        \
    static value name(call *c, const value *args)                                             \
    {                                                                                         \
        str bytes = args[0].as_text;                                                          \
        context_type context;                                                                 \
        uint8_t digest[ALGORITHM##_DIGEST_LENGTH];                                            \
        init(&context);                                                                       \
        if (bytes.size) ALGORITHM##Update(&context, (const uint8_t *)bytes.data, bytes.size); \
        ALGORITHM##Final(digest, &context);                                                   \
        return digest_value(c, digest, kept_bytes);                                           \
    }

/* libmd 1.0 has no SHA-224, which is SHA-256 from another start and cut short (FIPS 180-4). */
static void init_sha224(SHA2_CTX *context)
{
    static const uint32_t START[] = {0xc1059ed8, 0x367cd507, 0x3070dd17, 0xf70e5939,
                                     0xffc00b31, 0x68581511, 0x64f98fa7, 0xbefa4fa4};
    SHA256Init(context);
    memcpy(context->state.st32, START, sizeof START);
}

DEFINE_DIGEST(md5, MD5, MD5_CTX, MD5Init, 16)
DEFINE_DIGEST(sha1, SHA1, SHA1_CTX, SHA1Init, 20)
DEFINE_DIGEST(sha224, SHA256, SHA2_CTX, init_sha224, 28)
DEFINE_DIGEST(sha256, SHA256, SHA2_CTX, SHA256Init, 32)
DEFINE_DIGEST(sha384, SHA384, SHA2_CTX, SHA384Init, 48)
DEFINE_DIGEST(sha512, SHA512, SHA2_CTX, SHA512Init, 64)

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
