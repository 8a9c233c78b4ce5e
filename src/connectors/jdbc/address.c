/*   jdbc:SCHEME://[user:password@]host[:port][,host...][/database][?name=value&...]
 *   jdbc:sqlite:path[?name=value&...] */
#include "connectors/jdbc/address.h"

#include "base/secret.h"
#include "base/variables.h"
#include "connectors/jdbc/driver.h"
#include "data/text_parse.h"
#include "expr/functions/encoding.h"

#define PROPERTY_PREFIX "connection-properties."

extern const db_driver MYSQL_DRIVER, POSTGRES_DRIVER, SQLITE_DRIVER;

static const struct {
    const char *prefix;
    const db_driver *driver;
} SCHEMES[] = {
    {"jdbc:postgresql:", &POSTGRES_DRIVER},
    {"jdbc:mysql:", &MYSQL_DRIVER},
    {"jdbc:mariadb:", &MYSQL_DRIVER},
    {"jdbc:sqlite:", &SQLITE_DRIVER},
};

/* By tls_mode: PostgreSQL's, MySQL's and MariaDB's names. */
static const char *const TLS_NAMES[] = {"",
                                        "disable disabled false",
                                        "allow",
                                        "prefer preferred",
                                        "require required trust",
                                        "verify-ca verify_ca",
                                        "verify-full verify_full verify_identity true"};

typedef struct parsing {
    arena *arena;
    db_address *out;
    diagnostics *found;
    place at;
    const option *url;
} parsing;

static bool is_listed(str name, const char *names)
{
    for (size_t size; (size = strcspn(names, " ")); names += size + (names[size] == ' ')) {
        bool is_prefix = names[size - 1] == '*';
        str listed = {names, size - is_prefix};
        if (str_equal_nocase(listed, is_prefix ? (str){name.data, MIN(name.size, size - 1)} : name))
            return true;
    }
    return false;
}

/* Takes what comes before the first `mark`, or all, from `rest`. */
static str take_until(str *rest, char mark)
{
    const char *found = rest->size ? memchr(rest->data, mark, rest->size) : NULL;
    str taken = {rest->data, found ? (size_t)(found - rest->data) : rest->size};
    *rest = str_slice(*rest, taken.size + (found != NULL), rest->size);
    return taken;
}

/* As Java's drivers do. A '%' that starts no escape stands for itself. */
static const char *decode(arena *a, str text)
{
    char *start = arena_bytes(a, text.size + 1), *out = start;
    for (size_t i = 0; i < text.size; i++) {
        int byte = text.data[i] == '%' && i + 2 < text.size
                       ? hex_read(text.data[i + 1], text.data[i + 2])
                       : -1;
        *out++ = (char)(byte > 0 ? byte : text.data[i] == '+' ? ' ' : text.data[i]);
        i += byte > 0 ? 2 : 0;
    }
    *out = '\0';
    return start;
}

/* `written` is the text that gives it, with its variables; or NULL if that has none. */
static void set_parameter(const parsing *p, str name, const char *text, const char *written)
{
    const url_parameter *known = p->out->driver->parameters;
    while (known->names && !is_listed(name, known->names)) known++;
    /* An unknown name may be the end of a password that has a '&'. */
    if (!known->names && written && !memmem(written, strlen(written), name.data, name.size))
        name = STR(SECRET_MASK);
    if (!known->names && *text)
        diagnostics_warn(p->found, p->at, "the connection parameter '%.*s' is unknown, and ignored",
                         STR_ARG(name));
    else if (!known->names)
        diagnostics_warn(p->found, p->at,
                         "a connection parameter has no value; in a value, write '&' as %%26");
    else if (known->setting == SETTING_KEY_STORE)
        diagnostics_refuse(p->found, p->at,
                           "'%.*s' is for Java's key stores; name PEM files with sslrootcert, "
                           "sslcert and sslkey",
                           STR_ARG(name));
    else if (known->setting < SETTING_COUNT)
        p->out->settings[known->setting] = text;
}

static bool add_host(const parsing *p, str text)
{
    bool is_bracketed = str_starts_with(text, STR("["));
    str name = take_until(&text, is_bracketed ? ']' : ':');
    if (is_bracketed) {
        name = str_slice(name, 1, name.size);
        if (take_until(&text, ':').size) return false;
    }
    int64_t port = 0;
    if (text.size && (!text_parse_int(text, &port) || port < 1 || port > UINT16_MAX)) return false;
    db_host host = {name.size ? arena_cstring(p->arena, name) : "localhost", (int)port};
    ARENA_PUSH(p->arena, p->out->hosts, p->out->host_count, host);
    return !strpbrk(host.name, "()=;& ");
}

/* `rest` follows the scheme. Sets *shown to it, less any user and password. */
static bool parse_server(const parsing *p, str rest, str *shown)
{
    if (!str_starts_with(rest, STR("//"))) {
        p->out->database = decode(p->arena, rest);
        return add_host(p, STR("")) && !strpbrk(p->out->database, ":;");
    }
    rest = str_slice(rest, 2, rest.size);
    const char *at_sign = memrchr(rest.data, '@', rest.size);
    if (at_sign) {
        str login = {rest.data, (size_t)(at_sign - rest.data)};
        rest = str_slice(rest, login.size + 1, rest.size);
        p->out->settings[SETTING_USER] = decode(p->arena, take_until(&login, ':'));
        if (login.size) p->out->settings[SETTING_PASSWORD] = decode(p->arena, login);
    }
    *shown = str_of(arena_printf(p->arena, "//%.*s", STR_ARG(rest)));
    str hosts = take_until(&rest, '/');
    p->out->database = decode(p->arena, rest);
    do {
        if (!add_host(p, take_until(&hosts, ','))) return false;
    } while (hosts.size);
    return !memchr(rest.data, '=', rest.size);
}

static void choose_tls(const parsing *p)
{
    db_address *out = p->out;
    const char *mode = out->settings[SETTING_TLS_MODE];
    for (size_t i = 0; mode && i < COUNT_OF(TLS_NAMES); i++)
        if (is_listed(str_of(mode), TLS_NAMES[i])) out->tls = (tls_mode)i;
    if (mode && !out->tls)
        diagnostics_refuse(p->found, p->at,
                           "sslmode is one of disable, prefer, require, verify-ca and verify-full");
    if (mode) return;
    if (out->settings[SETTING_TLS])
        out->tls = db_address_flag(out, SETTING_TLS) ? out->driver->tls_of_flag : TLS_DISABLED;
    if (out->tls == TLS_DISABLED) return;
    if (db_address_flag(out, SETTING_TLS_REQUIRED)) out->tls = MAX(out->tls, TLS_REQUIRED);
    if (db_address_flag(out, SETTING_TLS_VERIFIED)) out->tls = MAX(out->tls, TLS_VERIFY_AUTHORITY);
}

static void parse_url(const parsing *p, const char *prefix, str rest)
{
    str location = take_until(&rest, '?'), shown = location;
    if (p->out->driver->is_embedded) {
        p->out->database = arena_cstring(p->arena, location);
    } else if (!parse_server(p, location, &shown)) {
        diagnostics_refuse(p->found, p->at,
                           "this URL is not like %s//host:port/database?name=value", prefix);
        return;
    }
    p->out->shown = arena_printf(p->arena, "%s%.*s", prefix + strlen("jdbc:"), STR_ARG(shown));
    const char *written = variables_as_written(p->arena, p->url);
    if (written) p->out->shown = written;
    while (rest.size) {
        str text = take_until(&rest, '&'), name = take_until(&text, '=');
        if (name.size) set_parameter(p, name, decode(p->arena, text), p->url->written);
    }
}

bool db_address_parse(arena *a, option_list options, db_address *out, diagnostics *found)
{
    const option *url = option_find(options, "url");
    parsing p = {a, out, found, url->value_at, url};
    int errors_before = found->error_count;
    *out = (db_address){.url = url->value};
    const char *prefix = "";
    for (size_t i = 0; !out->driver && i < COUNT_OF(SCHEMES); i++) {
        prefix = SCHEMES[i].prefix;
        if (strncasecmp(url->value, prefix, strlen(prefix)) == 0) out->driver = SCHEMES[i].driver;
    }
    if (!out->driver || !out->driver->connect) {
        diagnostics_refuse(found, p.at,
                           out->driver ? "this weir was built without that database's driver"
                                       : "the URL must start with jdbc:postgresql:, jdbc:mysql:, "
                                         "jdbc:mariadb: or jdbc:sqlite:");
        return false;
    }
    parse_url(&p, prefix, str_of(url->value + strlen(prefix)));
    for (const option *o = options.items; o < options.items + options.count; o++) {
        p.at = o->key_at;
        if (strcmp(o->key, "username") == 0) out->settings[SETTING_USER] = o->value;
        if (strcmp(o->key, "password") == 0) out->settings[SETTING_PASSWORD] = o->value;
        if (str_starts_with(str_of(o->key), STR(PROPERTY_PREFIX)))
            set_parameter(&p, str_of(o->key + strlen(PROPERTY_PREFIX)), o->value, NULL);
    }
    p.at = url->value_at;
    choose_tls(&p);
    return found->error_count == errors_before;
}

static void hide_part(const db_address *address, const char *part, weir_error *err)
{
    if (part) variables_hide_part(err->message, sizeof err->message, address->url, str_of(part));
}

void db_address_hide(const db_address *address, weir_error *err)
{
    hide_part(address, address->settings[SETTING_PASSWORD], err);
    hide_part(address, address->settings[SETTING_USER], err);
    for (int i = 0; i < address->host_count; i++) hide_part(address, address->hosts[i].name, err);
    hide_part(address, address->database, err);
}

bool db_address_flag(const db_address *address, db_setting which)
{
    const char *text = address->settings[which];
    return text && (!*text || is_listed(str_of(text), "true yes on 1"));
}
