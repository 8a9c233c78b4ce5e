/* URLs: the encoding of HTML forms, and their parts as java.net.URL finds them. */
#include <ctype.h>

#include "base/chunk.h"
#include "base/utf8.h"
#include "data/text_parse.h"
#include "expr/functions/encoding.h"
#include "expr/functions/text_result.h"

static value url_encode(call *c, const value *args)
{
    str text = args[0].as_text;
    char *start = arena_bytes(c->arena, 3 * text.size), *out = start;
    for (size_t at = 0; at < text.size; at++) {
        unsigned char byte = (unsigned char)text.data[at];
        bool is_safe = (byte < 0x80 && isalnum(byte)) || byte == '.' || byte == '-' ||
                       byte == '*' || byte == '_';
        *out++ = (char)(is_safe ? byte : byte == ' ' ? '+' : '%');
        if (out[-1] == '%') out = hex_write(out, str_slice(text, at, at + 1), HEX_UPPER);
    }
    return text_value_up_to(c, start, out);
}

static value url_decode(call *c, const value *args)
{
    str text = args[0].as_text;
    char *start = arena_bytes(c->arena, text.size), *out = start;
    for (size_t at = 0; at < text.size; at++) {
        int byte = text.data[at] == '+' ? ' ' : (unsigned char)text.data[at];
        if (byte == '%') {
            at += 2;
            if (at >= text.size || (byte = hex_read(text.data[at - 1], text.data[at])) < 0)
                return NULL_VALUE;
        }
        *out++ = (char)byte;
    }
    return text_value(utf8_repair(c->arena, text_value_up_to(c, start, out).as_text));
}

/* ---- PARSE_URL ---- */

/*   PROTOCOL://USERINFO@HOST:port/PATH?QUERY#REF
 *              --- AUTHORITY -----[- FILE -]          A part that is absent has no `data`. */
enum { HOST, PATH, QUERY, REF, PROTOCOL, FILE_PART, AUTHORITY, USERINFO, PART_COUNT };

static const char *const PART_NAMES[PART_COUNT] = {
    "HOST", "PATH", "QUERY", "REF", "PROTOCOL", "FILE", "AUTHORITY", "USERINFO",
};

/* Ends `*text` before the first `mark`, and returns what followed that, if there is one. */
static str cut_at(str *text, char mark)
{
    size_t at = chunk_find(*text, (str){&mark, 1}, 0);
    if (at == SIZE_MAX) return (str){0};
    str rest = str_slice(*text, at + 1, text->size);
    text->size = at;
    return rest;
}

/* In lower case, if it is one that Java knows. */
static str known_protocol(str name)
{
    static const char *const KNOWN[] = {"https", "http", "ftp", "file", "mailto"};
    for (size_t i = 0; i < COUNT_OF(KNOWN); i++)
        if (str_equal_nocase(name, str_of(KNOWN[i]))) return str_of(KNOWN[i]);
    return (str){0};
}

static bool split_authority(str *parts)
{
    str user = parts[AUTHORITY], host = cut_at(&user, '@');
    if (host.data && memchr(host.data, '@', host.size)) return true; /* ambiguous: no host */
    if (host.data)
        parts[USERINFO] = user;
    else
        host = user;

    str port = host;
    if (str_starts_with(host, STR("["))) {
        if (!(port = cut_at(&host, ']')).data || (port.size && port.data[0] != ':')) return false;
        host.size++;
        port = cut_at(&port, ':');
    } else {
        port = cut_at(&host, ':');
    }
    parts[HOST] = host;
    int64_t number;
    return !port.size || (text_parse_int(port, &number) && number >= -1 && number <= INT32_MAX);
}

static bool split_url(str url, str *parts)
{
    str scheme = str_trim(url), rest = cut_at(&scheme, ':');
    parts[PROTOCOL] = known_protocol(scheme);
    if (!rest.data || !parts[PROTOCOL].data) return false;
    parts[REF] = cut_at(&rest, '#');
    const char *end = rest.data + rest.size;
    parts[QUERY] = cut_at(&rest, '?');
    parts[HOST] = STR("");
    if (str_starts_with(rest, STR("//")) && !str_starts_with(rest, STR("////"))) {
        parts[AUTHORITY] = str_slice(rest, 2, rest.size);
        cut_at(&parts[AUTHORITY], '/');
        rest = str_slice(rest, 2 + parts[AUTHORITY].size, rest.size);
        if (!split_authority(parts)) return false;
    }
    parts[PATH] = rest;
    parts[FILE_PART] = (str){rest.data, (size_t)(end - rest.data)};
    return true;
}

/* As it is written, with its escapes. */
static str find_parameter(str query, str key)
{
    while (query.data) {
        str pair = query;
        query = cut_at(&pair, '&');
        if (pair.size > key.size && pair.data[key.size] == '=' && str_starts_with(pair, key))
            return str_slice(pair, key.size + 1, pair.size);
    }
    return query;
}

/* PART_COUNT if there is none of that name. */
static int find_part(str name)
{
    int part = 0;
    while (part < PART_COUNT && !str_equal(name, str_of(PART_NAMES[part]))) part++;
    return part;
}

static value parse_url(call *c, const value *args)
{
    const int *literal = c->expr->prepared;
    int part = literal ? *literal : find_part(args[1].as_text);
    bool has_key = c->expr->arg_count > 2;
    str parts[PART_COUNT] = {0};
    if (part == PART_COUNT || (has_key && part != QUERY) || !split_url(args[0].as_text, parts))
        return NULL_VALUE;
    str found = has_key ? find_parameter(parts[QUERY], args[2].as_text) : parts[part];
    return found.data ? text_value(found) : NULL_VALUE;
}

static weir_status resolve_part(call_site *site, weir_error *err)
{
    value name;
    if (!call_site_literal(site, 1, &name)) return WEIR_OK;
    int part = find_part(name.as_text);
    site->prepared = arena_copy(site->env->arena, &part, sizeof part);
    if (part < PART_COUNT) return WEIR_OK;
    error_set(err, WEIR_INVALID, NO_PLACE, "PARSE_URL has no part '%.*s'; it has",
              STR_ARG(name.as_text));
    for (int i = 0; i < PART_COUNT; i++) error_append(err, "%s %s", i ? "," : "", PART_NAMES[i]);
    return WEIR_INVALID;
}

const function URL_FUNCTIONS[] = {
    {"URL_ENCODE", "s", TYPE_STRING, PER_ROW(url_encode)},
    {"URL_DECODE", "s", TYPE_STRING, PER_ROW(url_decode)},
    {"PARSE_URL", "ss|s", TYPE_STRING, PER_ROW(parse_url), resolve_part},
    {0},
};
