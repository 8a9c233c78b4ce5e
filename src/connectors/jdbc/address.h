/* Where a database is, and how to log in: a table's URL and options, taken apart. */
#pragma once

#include "base/option.h"

/* What a URL's parameters can set. Drivers map JDBC's names to these. */
typedef enum db_setting {
    SETTING_USER,
    SETTING_PASSWORD,
    SETTING_SCHEMA,
    SETTING_SOCKET,
    SETTING_CONNECT_TIMEOUT,
    SETTING_TLS,          /* a flag, which the mode overrides */
    SETTING_TLS_REQUIRED, /* another */
    SETTING_TLS_VERIFIED, /* another */
    SETTING_TLS_MODE,
    SETTING_TLS_AUTHORITY,
    SETTING_TLS_CERTIFICATE,
    SETTING_TLS_KEY,
    SETTING_TLS_PASSWORD,
    SETTING_APPLICATION,
    SETTING_SERVER_OPTIONS,
    SETTING_SERVER_ROLE,
    SETTING_CHANNEL_BINDING,
    SETTING_FOREIGN_KEYS,
    SETTING_COUNT,
    SETTING_IGNORED,   /* it tunes Java's driver */
    SETTING_KEY_STORE, /* one of Java's, which no C library reads */
} db_setting;

/* A table of these ends with NULL names. */
typedef struct url_parameter {
    const char *names; /* separated by spaces; a final '*' stands for any ending */
    db_setting setting;
} url_parameter;

typedef enum tls_mode {
    TLS_UNSAID,
    TLS_DISABLED,
    TLS_ALLOWED,
    TLS_PREFERRED,
    TLS_REQUIRED,
    TLS_VERIFY_AUTHORITY,
    TLS_VERIFY_HOST,
} tls_mode;

typedef struct db_host {
    const char *name;
    int port; /* 0 for the usual one */
} db_host;

typedef struct db_address {
    const struct db_driver *driver;
    db_host *hosts; /* tried in turn */
    int host_count;
    const char *database;                /* or a file's path; may be empty */
    const char *settings[SETTING_COUNT]; /* each may be NULL */
    tls_mode tls;
    const char *shown; /* for plans and messages: it holds no secret */
    const char *url;   /* whole, so not for those */
} db_address;

/* From 'url', which must be there, 'username', 'password' and 'connection-properties.*'. False
 * after recording a refusal. No message repeats any of the URL but a parameter's name. */
bool db_address_parse(arena *a, option_list options, db_address *out, diagnostics *found);

/* In a message of the database's, hides the parts of the URL that variables have given. */
void db_address_hide(const db_address *address, weir_error *err);

bool db_address_flag(const db_address *address, db_setting which);
