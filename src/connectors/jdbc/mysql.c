/* MySQL and MariaDB, through MariaDB Connector/C. Statements are prepared, so values travel in
 * binary, and rows are read as they arrive. Only appending in bulk is MariaDB's alone. */
#include "connectors/jdbc/connection.h"

#ifndef MYSQL_LIBRARY

const db_driver MYSQL_DRIVER = {0};

#else

#include <errmsg.h>
#include <mysql.h>
#include <mysqld_error.h>

#include "base/library.h"
#include "data/text_write.h"

#define BINARY_CHARSET 63
#define MOST_FRACTION_DIGITS 6u
/* What the protocol adds to each parameter, at most. */
#define PARAMETER_OVERHEAD_BYTES 12

/* MySQL's own, which MariaDB's header lacks. */
enum {
    MYSQL_CHECK_VIOLATED = 3819,
    MYSQL_CANNOT_CONVERT_STRING = 3854,
    MYSQL_IMPOSSIBLE_CONVERSION = 3988,
    MYSQL_IDLE_TOO_LONG = 4031,
};

/* clang-format off */
#define FUNCTIONS(F)                                                                            \
    F(mysql_, init) F(mysql_, close) F(mysql_, optionsv) F(mysql_, real_connect)                \
    F(mysql_, error) F(mysql_, sqlstate) F(mysql_, get_socket) F(mysql_, get_ssl_cipher)        \
    F(mysql_, real_query) F(mysql_, affected_rows) F(mysql_, stmt_init) F(mysql_, stmt_close)   \
    F(mysql_, stmt_prepare) F(mysql_, stmt_param_count) F(mysql_, stmt_bind_param)              \
    F(mysql_, stmt_execute) F(mysql_, stmt_affected_rows) F(mysql_, stmt_field_count)           \
    F(mysql_, stmt_bind_result) F(mysql_, stmt_fetch) F(mysql_, stmt_fetch_column)              \
    F(mysql_, stmt_errno) F(mysql_, stmt_error) F(mysql_, stmt_sqlstate)                        \
    F(mysql_, stmt_attr_set) F(mariadb_, stmt_fetch_fields) F(mariadb_, get_infov)              \
    F(mysql, _errno)
/* clang-format on */

/* Where a column of the result arrives. */
typedef struct slot {
    union {
        int64_t as_int;
        double as_double;
        float as_float;
        MYSQL_TIME as_time;
    };
    buffer *text;
    unsigned long size;
    my_bool is_null;
} slot;

typedef struct mysql {
    FUNCTIONS(LIBRARY_POINTER)
    MYSQL *server;
    size_t most_packet_bytes;
    bool has_bulk;
    buffer *parameters; /* of MYSQL_BIND */
    buffer *scratch;
    struct statement *running;
} mysql;

typedef struct statement {
    const mysql *my;
    const char *sql;
    MYSQL_STMT *prepared; /* NULL for one that is sent as text */
    unsigned width;
    const MYSQL_FIELD *fields;
    MYSQL_BIND *results;
    slot *slots;
    db_value *row;
} statement;

static const url_parameter URL_PARAMETERS[] = {
    {"user", SETTING_USER},
    {"password", SETTING_PASSWORD},
    {"localSocket", SETTING_SOCKET},
    {"connectTimeout", SETTING_CONNECT_TIMEOUT},
    {"useSSL", SETTING_TLS},
    {"requireSSL", SETTING_TLS_REQUIRED},
    {"verifyServerCertificate", SETTING_TLS_VERIFIED},
    {"sslMode", SETTING_TLS_MODE},
    {"sslrootcert serverSslCert", SETTING_TLS_AUTHORITY},
    {"sslcert", SETTING_TLS_CERTIFICATE},
    {"sslkey", SETTING_TLS_KEY},
    {"sslpassword keyPassword", SETTING_TLS_PASSWORD},
    {"trustCertificateKeyStore* clientCertificateKeyStore* trustStore* keyStore*",
     SETTING_KEY_STORE},
    {"use* rewriteBatchedStatements character* connectionCollation serverTimezone timezone "
     "connectionTimeZone allow* autoReconnect* failOverReadOnly maxReconnects cache* prepStmt* "
     "tinyInt1isBit yearIsDateType zeroDateTimeBehavior socketTimeout tcp* defaultFetchSize "
     "nullCatalogMeansCurrent enabledTLSProtocols tlsVersions permitMysqlScheme",
     SETTING_IGNORED},
    {0},
};

static const type_rule TYPES[] = {
    {"varchar*", CLASS_TEXT, SIZE_FIRST, ANY_SIZE},
    {"char*", CLASS_TEXT, SIZE_FIXED, ANY_SIZE},
    {"tinytext", CLASS_TEXT, SIZE_FIXED, UINT8_MAX},
    {"text", CLASS_TEXT, SIZE_FIXED, UINT16_MAX},
    {"enum*", CLASS_OTHER, SIZE_FIXED, 0},
    {"set*", CLASS_OTHER, SIZE_FIXED, 0},
    {"*point", CLASS_OTHER, SIZE_FIXED, 0},
    {"*text", CLASS_TEXT, SIZE_FIXED, ANY_SIZE},
    {"*binary*", CLASS_BYTES, SIZE_FIXED, 0},
    {"*blob", CLASS_BYTES, SIZE_FIXED, 0},
    {"*int*", CLASS_EXACT, SIZE_FIXED, 0},
    {"decimal*", CLASS_EXACT, SIZE_SECOND, 0},
    {"double(*", CLASS_EXACT, SIZE_SECOND, 0},
    {"float(*", CLASS_EXACT, SIZE_SECOND, 0},
    {"float*", CLASS_SINGLE, SIZE_FIXED, 0},
    {"double*", CLASS_DOUBLE, SIZE_FIXED, 0},
    {"datetime*", CLASS_TIMESTAMP, SIZE_FIRST, 0},
    {"date", CLASS_DATE, SIZE_FIXED, 0},
    {"timestamp*", CLASS_INSTANT, SIZE_FIRST, 0},
    {"time*", CLASS_TIME, SIZE_FIRST, 0},
    {0},
};

/* ---- Failures ---- */

static weir_status fail_with(db_connection *c, unsigned number, const char *state,
                             const char *message, weir_error *err)
{
    switch (number) {
    case CR_SERVER_GONE_ERROR:
    case CR_SERVER_LOST:
    case CR_SERVER_LOST_EXTENDED:
    case CR_SSL_CONNECTION_ERROR:
    case ER_CONNECTION_KILLED:
    case ER_QUERY_INTERRUPTED:
    case ER_LOCK_WAIT_TIMEOUT:
    case ER_LOCK_DEADLOCK:
    case ER_OPTION_PREVENTS_STATEMENT: /* it has become a replica */
    case MYSQL_IDLE_TOO_LONG: c->may_retry = true; return fail(err, WEIR_IO, "%s", message);
    case ER_SUBQUERY_NO_1_ROW: /* see upsert_clause */
        return fail(err, WEIR_BAD_DATA, "%s",
                    c->is_for_writing ? "a row with another primary key has the same value in a "
                                        "unique index"
                                      : message);
    case WARN_DATA_TRUNCATED:
    case ER_TRUNCATED_WRONG_VALUE_FOR_FIELD:
    case ER_NO_PARTITION_FOR_GIVEN_VALUE:
    case MYSQL_CHECK_VIOLATED: return fail(err, WEIR_BAD_DATA, "%s", message);
    case ER_CANT_AGGREGATE_2COLLATIONS:
    case ER_CANT_AGGREGATE_3COLLATIONS:
    case ER_CANT_AGGREGATE_NCOLLATIONS:
    case MYSQL_CANNOT_CONVERT_STRING:
    case MYSQL_IMPOSSIBLE_CONVERSION:
        c->lacks_character = true;
        return fail(err, WEIR_BAD_DATA, "%s", message);
    default: break;
    }
    str class = {state, 2};
    c->may_retry =
        str_equal(class, STR("08")) || number == CR_ERR_NET_READ || number == CR_ERR_NET_WRITE;
    /* A bad value, a constraint, and a trigger's SIGNAL. */
    if (str_equal(class, STR("22")) || str_equal(class, STR("23")) || str_equal(class, STR("45")))
        return fail(err, WEIR_BAD_DATA, "%s", message);
    if (str_equal(class, STR("42")) || number == ER_NO_DB_ERROR)
        return refuse(err, NO_PLACE, "%s", message);
    return fail(err, WEIR_IO, "%s", message);
}

static weir_status fail_connection(db_connection *c, weir_error *err)
{
    const mysql *my = c->own;
    return fail_with(c, my->_errno(my->server), my->sqlstate(my->server), my->error(my->server),
                     err);
}

static weir_status fail_statement(db_connection *c, const statement *s, weir_error *err)
{
    const mysql *my = c->own;
    /* A failure between two rows is recorded in the connection alone. */
    if (!my->stmt_errno(s->prepared)) return fail_connection(c, err);
    return fail_with(c, my->stmt_errno(s->prepared), my->stmt_sqlstate(s->prepared),
                     my->stmt_error(s->prepared), err);
}

/* ---- Statements ---- */

static void release_statement(void *object)
{
    const statement *s = object;
    s->my->stmt_close(s->prepared);
}

static weir_status prepare(db_connection *c, const char *sql, void **out, weir_error *err)
{
    const mysql *my = c->own;
    statement *s = *out = arena_copy(&c->memory, &(statement){my, .sql = sql}, sizeof *s);
    /* MySQL cannot prepare those that steer a transaction. */
    if (!strchr(sql, '?') && !str_starts_with(str_of(sql), STR("SELECT"))) return WEIR_OK;
    s->prepared = my->stmt_init(my->server);
    if (!s->prepared) memory_exhausted();
    arena_defer(&c->memory, release_statement, s);
    return my->stmt_prepare(s->prepared, sql, strlen(sql)) ? fail_statement(c, s, err) : WEIR_OK;
}

static void bind_text(MYSQL_BIND *bind, const slot *own)
{
    bind->buffer = own->text->data;
    bind->buffer_length = own->text->capacity;
}

static void bind_results(arena *a, statement *s)
{
    s->fields = s->my->stmt_fetch_fields(s->prepared);
    if (!s->results) {
        s->results = ARENA_NEW(a, MYSQL_BIND, s->width);
        s->slots = ARENA_NEW(a, slot, s->width);
        s->row = ARENA_NEW(a, db_value, s->width);
        for (unsigned i = 0; i < s->width; i++) s->slots[i].text = buffer_new_in(a);
    }
    for (unsigned i = 0; i < s->width; i++) {
        slot *own = &s->slots[i];
        MYSQL_BIND *bind = &s->results[i];
        *bind =
            (MYSQL_BIND){.length = &own->size, .is_null = &own->is_null, .buffer = &own->as_int};
        buffer_reserve(own->text, TEXT_MAX_SCALAR_BYTES);
        switch (s->fields[i].type) {
        case MYSQL_TYPE_TINY:
        case MYSQL_TYPE_SHORT:
        case MYSQL_TYPE_INT24:
        case MYSQL_TYPE_LONG:
        case MYSQL_TYPE_LONGLONG:
            bind->buffer_type = MYSQL_TYPE_LONGLONG;
            bind->is_unsigned = (s->fields[i].flags & UNSIGNED_FLAG) != 0;
            break;
        case MYSQL_TYPE_DATE:
        case MYSQL_TYPE_DATETIME:
        case MYSQL_TYPE_TIMESTAMP:
        case MYSQL_TYPE_FLOAT:
        case MYSQL_TYPE_DOUBLE: bind->buffer_type = s->fields[i].type; break;
        default: bind->buffer_type = MYSQL_TYPE_STRING; bind_text(bind, own);
        }
    }
    s->my->stmt_bind_result(s->prepared, s->results);
}

static enum enum_field_types type_of(db_kind kind)
{
    static const enum enum_field_types TYPE_OF_KIND[] = {
        MYSQL_TYPE_NULL,       MYSQL_TYPE_LONGLONG, MYSQL_TYPE_LONGLONG, MYSQL_TYPE_DOUBLE,
        MYSQL_TYPE_NEWDECIMAL, MYSQL_TYPE_STRING,   MYSQL_TYPE_BLOB};
    return TYPE_OF_KIND[kind];
}

static void *bytes_of(const db_value *v)
{
    return v->kind >= DB_DECIMAL && v->as_text.size ? (void *)v->as_text.data : (void *)&v->as_int;
}

static void bind_values(const db_value *values, size_t count, MYSQL_BIND *binds)
{
    for (const db_value *v = values; v < values + count; v++)
        *binds++ = (MYSQL_BIND){.buffer_type = type_of(v->kind),
                                .buffer = bytes_of(v),
                                .buffer_length = db_value_bytes(*v)};
}

/* Each parameter is an array with an item for each row: a number, or where a text is. A column's
 * values are all of one kind, or NULL. */
static void bind_arrays(buffer *scratch, db_rows rows, MYSQL_BIND *binds)
{
    static_assert(sizeof(void *) == sizeof(int64_t), "numbers and pointers share their slots");
    size_t count = (size_t)rows.width * rows.count;
    scratch->size = 0;
    void **items = (void *)buffer_reserve(scratch, count * (sizeof *items + sizeof(long) + 1));
    unsigned long *sizes = (void *)(items + count);
    char *marks = (char *)(sizes + count);
    for (int i = 0; i < rows.width; i++) {
        binds[i] = (MYSQL_BIND){.length = sizes,
                                .buffer = items,
                                .u.indicator = marks,
                                .buffer_type = MYSQL_TYPE_STRING};
        for (const db_value *v = rows.values + i; v < rows.values + count;
             v += rows.width, items++) {
            *marks++ = v->kind == DB_NULL ? STMT_INDICATOR_NULL : STMT_INDICATOR_NONE;
            *sizes++ = db_value_bytes(*v);
            if (v->kind == DB_NULL) continue;
            binds[i].buffer_type = type_of(v->kind);
            if (v->kind >= DB_DECIMAL)
                *items = bytes_of(v);
            else
                memcpy(items, &v->as_int, sizeof *items);
        }
    }
}

/* A statement for one row that is given several is run for each. */
static weir_status bind_parameters(const mysql *my, const statement *s, db_rows parameters,
                                   weir_error *err)
{
    size_t count = (size_t)parameters.width * parameters.count,
           wanted = my->stmt_param_count(s->prepared), bytes = PARAMETER_OVERHEAD_BYTES;
    bool is_bulk = parameters.count > 1 && wanted == (size_t)parameters.width;
    if (count != wanted && !is_bulk)
        return refuse(err, NO_PLACE, "the query has a '?' that stands for no value");
    if (!count) return WEIR_OK;
    for (size_t i = 0; i < count; i++)
        bytes += db_value_bytes(parameters.values[i]) + PARAMETER_OVERHEAD_BYTES;
    /* The server would hang up. */
    if (my->most_packet_bytes && bytes > my->most_packet_bytes)
        return fail(err, WEIR_BAD_DATA, "the row is over the server's max_allowed_packet");
    MYSQL_BIND *binds = (void *)buffer_reserve(my->parameters, sizeof *binds * wanted);
    if (is_bulk)
        bind_arrays(my->scratch, parameters, binds);
    else
        bind_values(parameters.values, count, binds);
    my->stmt_attr_set(s->prepared, STMT_ATTR_ARRAY_SIZE,
                      &(unsigned){is_bulk ? (unsigned)parameters.count : 0});
    my->stmt_bind_param(s->prepared, binds);
    return WEIR_OK;
}

static weir_status execute(db_connection *c, void *prepared, db_rows parameters, weir_error *err)
{
    mysql *my = c->own;
    statement *s = my->running = prepared;
    if (!s->prepared) {
        if (my->real_query(my->server, s->sql, strlen(s->sql))) return fail_connection(c, err);
        c->changed_rows = (int64_t)my->affected_rows(my->server);
        return WEIR_OK;
    }
    TRY(bind_parameters(my, s, parameters, err));
    if (my->stmt_execute(s->prepared)) return fail_statement(c, s, err);
    c->changed_rows = (int64_t)my->stmt_affected_rows(s->prepared);
    s->width = my->stmt_field_count(s->prepared);
    if (s->width) bind_results(&c->memory, s);
    return WEIR_OK;
}

static weir_status append(db_connection *c, const char *target, db_rows rows, weir_error *err)
{
    buffer *sql = ((const mysql *)c->own)->scratch;
    sql->size = 0;
    buffer_printf(sql, "INSERT INTO %s VALUES (?", target);
    for (int i = 1; i < rows.width; i++) buffer_append_str(sql, STR(", ?"));
    buffer_append(sql, ")", sizeof ")");
    return db_run(c, sql->data, rows, err);
}

/* As the server spells it, 0000-00-00 too. The library would, but slowly, with sprintf. */
static str spell_time(char *text, const MYSQL_FIELD *field, const MYSQL_TIME *t)
{
    char *end = text_write_civil_date(text, (civil_date){(int)t->year, (int)t->month, (int)t->day});
    if (field->type != MYSQL_TYPE_DATE) {
        int64_t seconds = (t->hour * 60 + t->minute) * 60 + t->second,
                micros = (int64_t)t->second_part;
        moment of_day = {seconds * MS_PER_SECOND + micros / 1000, (int32_t)(micros % 1000 * 1000)};
        *end++ = ' ';
        end = text_write_time(end, of_day, (int)MIN(field->decimals, MOST_FRACTION_DIGITS));
    }
    return (str){text, (size_t)(end - text)};
}

static db_value value_of(const MYSQL_FIELD *field, const MYSQL_BIND *bind, const slot *own)
{
    char *text = own->text->data;
    db_value number = {DB_DECIMAL, .as_text = {text, 0}};
    uint64_t bits = (uint64_t)own->as_int;
    if (own->is_null) return (db_value){.kind = DB_NULL};
    if (field->type == MYSQL_TYPE_DOUBLE) return (db_value){DB_FLOAT, .as_float = own->as_double};
    if (field->type == MYSQL_TYPE_FLOAT) {
        number.as_text.size = (size_t)(text_write_float(text, own->as_float) - text);
        return number;
    }
    if (field->type == MYSQL_TYPE_DATE || field->type == MYSQL_TYPE_DATETIME ||
        field->type == MYSQL_TYPE_TIMESTAMP)
        return (db_value){DB_TEXT, .as_text = spell_time(text, field, &own->as_time)};
    if (field->type == MYSQL_TYPE_BIT) {
        for (size_t i = bits = 0; i < own->size; i++) bits = bits << 8 | (unsigned char)text[i];
    } else if (bind->buffer_type == MYSQL_TYPE_STRING) {
        bool is_binary = field->charsetnr == BINARY_CHARSET && field->type >= MYSQL_TYPE_TINY_BLOB;
        db_kind kind = field->type == MYSQL_TYPE_NEWDECIMAL ? DB_DECIMAL
                       : is_binary                          ? DB_BYTES
                                                            : DB_TEXT;
        return (db_value){kind, .as_text = {text, own->size}};
    } else if (!bind->is_unsigned) {
        return db_int(own->as_int);
    }
    if (bits <= INT64_MAX) return db_int((int64_t)bits);
    number.as_text.size = (size_t)(text_write_decimal(text, bits, 0) - text);
    return number;
}

static weir_status next_row(db_connection *c, const db_value **row, weir_error *err)
{
    const mysql *my = c->own;
    const statement *s = my->running;
    *row = NULL;
    int outcome = s->width ? my->stmt_fetch(s->prepared) : MYSQL_NO_DATA;
    if (outcome == MYSQL_NO_DATA) return WEIR_OK;
    if (outcome && outcome != MYSQL_DATA_TRUNCATED) return fail_statement(c, s, err);
    for (unsigned i = 0; i < s->width; i++) {
        slot *own = &s->slots[i];
        MYSQL_BIND *bind = &s->results[i];
        if (bind->buffer_type == MYSQL_TYPE_STRING && !own->is_null &&
            own->size > bind->buffer_length) {
            buffer_reserve(own->text, own->size);
            bind_text(bind, own);
            if (my->stmt_fetch_column(s->prepared, bind, i, 0)) return fail_statement(c, s, err);
            my->stmt_bind_result(s->prepared, s->results);
        }
        s->row[i] = value_of(&s->fields[i], bind, own);
    }
    *row = s->row;
    return WEIR_OK;
}

/* ---- Tables ---- */

/* Reading needs to know only which columns are instants. */
static weir_status describe_query(db_connection *c, arena *a, db_table *table, weir_error *err)
{
    const mysql *my = c->own;
    void *prepared;
    TRY(prepare(c, arena_printf(&c->memory, "SELECT * FROM %s AS t", table->sql), &prepared, err));
    MYSQL_STMT *s = ((const statement *)prepared)->prepared;
    const MYSQL_FIELD *fields = my->stmt_fetch_fields(s);
    for (const MYSQL_FIELD *f = fields; f < fields + my->stmt_field_count(s); f++)
        db_table_add_column(a, table, str_of(f->name),
                            f->type == MYSQL_TYPE_TIMESTAMP ? STR("timestamp(6)") : STR(""), TYPES);
    return WEIR_OK;
}

#define OF_TABLE " WHERE TABLE_SCHEMA = COALESCE(?, DATABASE()) AND TABLE_NAME = ?"

/* The catalogue answers a user who may only insert, as a SELECT would not. */
static weir_status describe(db_connection *c, arena *a, db_table *table, weir_error *err)
{
    if (!table->name) return describe_query(c, a, table, err);
    db_rows name = PARAMETERS(db_text(table->schema), db_text(table->name));
    db_texts found;
    TRY(db_ask(c, a,
               "SELECT COLUMN_NAME, COLUMN_TYPE FROM information_schema.COLUMNS" OF_TABLE
               " ORDER BY ORDINAL_POSITION",
               name, 2, &found, err));
    if (!found.count)
        return refuse(err, NO_PLACE, "the table %s does not exist, or this user may not see it",
                      table->shown);
    for (int i = 0; i < found.count; i += 2)
        db_table_add_column(a, table, str_of(found.items[i]), str_of(found.items[i + 1]), TYPES);
    TRY(db_ask(c, a,
               "SELECT ENGINE FROM information_schema.TABLES" OF_TABLE " AND ENGINE IN (SELECT "
               "ENGINE FROM information_schema.ENGINES WHERE TRANSACTIONS = 'NO')",
               name, 1, &found, err));
    table->takes_bulk = ((const mysql *)c->own)->has_bulk;
    if (found.count) table->engine_without_transactions = found.items[0];
    return db_read_keys(c, a,
                        "SELECT INDEX_NAME, IF(SUB_PART IS NULL, COLUMN_NAME, NULL), "
                        "INDEX_NAME = 'PRIMARY' FROM information_schema.STATISTICS" OF_TABLE
                        " AND NON_UNIQUE = 0 ORDER BY INDEX_NAME, SEQ_IN_INDEX",
                        name, table, err);
}

/* ---- Connecting ---- */

static void release(void *object)
{
    mysql *my = object;
    if (my->server) my->close(my->server);
}

static void set_options(const mysql *my, const db_address *address)
{
    const char *const *given = address->settings;
    int64_t timeout_ms = db_value_int(db_text(given[SETTING_CONNECT_TIMEOUT]));
    unsigned timeout_s = timeout_ms > 0 ? (unsigned)(MIN(timeout_ms, INT32_MAX) + 999) / 1000 : 10;
    my->optionsv(my->server, MYSQL_OPT_CONNECT_TIMEOUT, &timeout_s);
    my->optionsv(my->server, MYSQL_SET_CHARSET_NAME, "utf8mb4");
    my->optionsv(my->server, MYSQL_OPT_LOCAL_INFILE, &(unsigned){0});
    my->optionsv(my->server, MYSQL_OPT_PROTOCOL,
                 &(unsigned){given[SETTING_SOCKET] ? MYSQL_PROTOCOL_SOCKET : MYSQL_PROTOCOL_TCP});
    if (address->tls == TLS_DISABLED) return;
    /* Despite its name, this one goes on without TLS if the server has none. */
    my->optionsv(my->server, MYSQL_OPT_SSL_ENFORCE, &(my_bool){true});
    my->optionsv(my->server, MYSQL_OPT_SSL_VERIFY_SERVER_CERT,
                 &(my_bool){address->tls >= TLS_VERIFY_AUTHORITY});
    my->optionsv(my->server, MYSQL_OPT_SSL_CA, given[SETTING_TLS_AUTHORITY]);
    my->optionsv(my->server, MYSQL_OPT_SSL_CERT, given[SETTING_TLS_CERTIFICATE]);
    my->optionsv(my->server, MYSQL_OPT_SSL_KEY, given[SETTING_TLS_KEY]);
    if (given[SETTING_TLS_PASSWORD])
        my->optionsv(my->server, MARIADB_OPT_TLS_PASSPHRASE, given[SETTING_TLS_PASSWORD]);
}

static weir_status log_in(db_connection *c, db_host host, weir_error *err)
{
    mysql *my = c->own;
    const db_address *address = c->address;
    release(my);
    my->server = my->init(NULL);
    if (!my->server) memory_exhausted();
    set_options(my, address);
    if (!my->real_connect(my->server, host.name, address->settings[SETTING_USER],
                          address->settings[SETTING_PASSWORD],
                          *address->database ? address->database : NULL, (unsigned)host.port,
                          address->settings[SETTING_SOCKET], CLIENT_FOUND_ROWS))
        return fail(err, WEIR_IO, "%s", my->error(my->server));
    if (address->tls >= TLS_REQUIRED && !my->get_ssl_cipher(my->server))
        return fail(err, WEIR_IO, "TLS is required, but the server does not offer it");
    return WEIR_OK;
}

static weir_status open_connection(db_connection *c, weir_error *err)
{
    arena *a = &c->memory;
    mysql *my = c->own = ARENA_NEW(a, mysql, 1);
    TRY(library_load(MYSQL_LIBRARY, FUNCTIONS(LIBRARY_NAME), my, "libmariadb is needed", err));
    my->parameters = buffer_new_in(a);
    my->scratch = buffer_new_in(a);
    arena_defer(a, release, my);
    weir_status status = WEIR_IO;
    for (int i = 0; status != WEIR_OK && i < c->address->host_count; i++)
        status = log_in(c, c->address->hosts[i], err);
    TRY(status);
    c->socket = my->get_socket(my->server);
    unsigned long abilities = 0;
    my->get_infov(my->server, MARIADB_CONNECTION_EXTENDED_SERVER_CAPABILITIES, &abilities);
    my->has_bulk = abilities & MARIADB_CLIENT_STMT_BULK_OPERATIONS >> 32;

    db_texts packet;
    TRY(db_ask(c, a, "SELECT @@max_allowed_packet", NO_PARAMETERS, 1, &packet, err));
    my->most_packet_bytes = (size_t)db_value_int(db_text(packet.count ? packet.items[0] : NULL));
    /* A writer's values must go in as they are or not at all, whatever mode the server is in, and
     * an orphaned transaction must let go of its locks. A reader may leave the server waiting. */
    static const char WRITER[] = "SET NAMES utf8mb4, autocommit = 1, wait_timeout = 60, sql_mode = "
                                 "'STRICT_ALL_TABLES,NO_AUTO_VALUE_ON_ZERO,NO_ENGINE_SUBSTITUTION'",
                      READER[] = "SET NAMES utf8mb4, autocommit = 1, net_write_timeout = 86400, "
                                 "sql_select_limit = 18446744073709551615";
    return db_run(c, c->is_for_writing ? WRITER : READER, NO_PARAMETERS, err);
}

const db_driver MYSQL_DRIVER = {
    open_connection,
    prepare,
    execute,
    next_row,
    describe,
    append,
    .parameters = URL_PARAMETERS,
    .tls_of_flag = TLS_REQUIRED,
    .quote = '`',
    .upserts_on_any_key = true,
    .has_nul_in_text = true,
    .most_parameters = 4096,
    .begin = {"START TRANSACTION"},
    .use_utc = "SET time_zone = '+00:00'",
    .table_options = " ENGINE = InnoDB",
    .rows_before = "",
    .rows_after = "",
};

#endif
