/* Types, in all of Flink's spellings. */
#include "sql/parser.h"

#include "base/suggest.h"

/* A spelling comes before any other that it begins with. */
static const struct spelling {
    const char *phrase;
    type_kind kind;
    int length; /* of text or bytes that may be given one, when it is left out */
} SPELLINGS[] = {
    {"BOOLEAN", .kind = TYPE_BOOLEAN},
    {"TINYINT", .kind = TYPE_TINYINT},
    {"SMALLINT", .kind = TYPE_SMALLINT},
    {"INT", .kind = TYPE_INT},
    {"INTEGER", .kind = TYPE_INT},
    {"BIGINT", .kind = TYPE_BIGINT},
    {"DECIMAL", .kind = TYPE_DECIMAL},
    {"DEC", .kind = TYPE_DECIMAL},
    {"NUMERIC", .kind = TYPE_DECIMAL},
    {"FLOAT", .kind = TYPE_FLOAT},
    {"REAL", .kind = TYPE_FLOAT},
    {"DOUBLE PRECISION", .kind = TYPE_DOUBLE},
    {"DOUBLE", .kind = TYPE_DOUBLE},
    {"STRING", .kind = TYPE_STRING},
    {"VARCHAR", TYPE_STRING, LENGTH_UNLIMITED},
    {"CHAR VARYING", TYPE_STRING, LENGTH_UNLIMITED},
    {"CHARACTER VARYING", TYPE_STRING, LENGTH_UNLIMITED},
    {"CHAR", TYPE_CHAR, 1},
    {"CHARACTER", TYPE_CHAR, 1},
    {"BYTES", .kind = TYPE_BYTES},
    {"VARBINARY", TYPE_BYTES, LENGTH_UNLIMITED},
    {"BINARY VARYING", TYPE_BYTES, LENGTH_UNLIMITED},
    {"BINARY", TYPE_BYTES, 1},
    {"DATE", .kind = TYPE_DATE},
    {"TIME", .kind = TYPE_TIME},
    {"TIMESTAMP", .kind = TYPE_TIMESTAMP},
    {"TIMESTAMP_LTZ", .kind = TYPE_TIMESTAMP_LTZ},
    {"INTERVAL", .kind = TYPE_INTERVAL_MS},
    {"ARRAY", .kind = TYPE_ARRAY},
    {"MAP", .kind = TYPE_MAP},
    {"MULTISET", .kind = TYPE_MULTISET},
    {"ROW", .kind = TYPE_ROW},
    {"NULL", .kind = TYPE_NULL},
};

/* A number that is out of range is refused, and the nearest that is in range stands in for it. */
static int parse_parameter(parser *p, const char *what, int least, int most)
{
    place at = p->next->at;
    int64_t given = parse_count(p);
    if (given < least || given > most)
        parser_refuse(p, at, "the %s must be from %d to %d", what, least, most);
    return (int)MAX(least, MIN(given, most));
}

static int parse_optional_parameter(parser *p, const char *what, int least, int most, int initial)
{
    if (!parser_accept(p, "(")) return initial;
    int given = parse_parameter(p, what, least, most);
    parser_expect(p, ")");
    return given;
}

static const type *parse_decimal(parser *p)
{
    if (!parser_accept(p, "(")) return type_simple(TYPE_DECIMAL);
    int precision = parse_parameter(p, "precision", 1, DECIMAL_MAX_PRECISION);
    int scale = parser_accept(p, ",") ? parse_parameter(p, "scale", 0, precision) : 0;
    parser_expect(p, ")");
    return type_decimal(p->arena, precision, scale);
}

static const type *parse_temporal(parser *p, type_kind kind)
{
    int precision = parse_optional_parameter(p, "precision", 0, 9, type_simple(kind)->precision);
    place at = p->next->at;
    if (kind != TYPE_TIME && parser_accept(p, "WITH LOCAL TIME ZONE")) {
        kind = TYPE_TIMESTAMP_LTZ;
    } else if (parser_accept(p, "WITH TIME ZONE")) {
        parser_refuse(p, at, "WITH TIME ZONE is not supported; use TIMESTAMP_LTZ");
        return NULL;
    } else {
        parser_accept(p, "WITHOUT TIME ZONE");
    }
    return type_temporal(kind, precision);
}

static const type *parse_collection(parser *p, type_kind kind)
{
    parser_expect(p, "<");
    const type *first = parse_type(p, NULL), *second = first;
    if (kind == TYPE_MAP) {
        parser_expect(p, ",");
        second = parse_type(p, NULL);
    }
    parser_expect(p, ">");
    if (!first || !second) return NULL;
    if (kind == TYPE_MAP) return type_map(p->arena, first, second);
    return kind == TYPE_ARRAY ? type_array(p->arena, first) : type_multiset(p->arena, first);
}

static const type *parse_row(parser *p)
{
    const char *closing = parser_accept(p, "(") ? ")" : ">";
    if (*closing == '>') parser_expect(p, "<");
    field *fields = NULL;
    int count = 0;
    name_index names = {0};
    bool is_whole = true;
    do {
        parser_check_room(p, count, "fields");
        ast_name name = parse_name(p, "a field name");
        if (name_index_find(&names, str_of(name.text)) != NO_NAME)
            parser_refuse(p, name.at, "there is already a field '%s'", name.text);
        name_index_add(p->arena, &names, str_of(name.text));
        const type *t = parse_type(p, NULL);
        if (parser_accept(p, "COMMENT") || token_is_string(p->next)) parse_string(p, "a comment");
        is_whole = is_whole && t;
        ARENA_PUSH(p->arena, fields, count, (field){name.text, t});
    } while (parser_accept(p, ","));
    parser_expect(p, closing);
    return is_whole ? type_row(p->arena, fields, count) : NULL;
}

static void refuse_unknown_type(parser *p)
{
    static const char *const FOREIGN[][2] = {
        {"TEXT", "STRING"},        {"LONG", "BIGINT"},    {"BOOL", "BOOLEAN"}, {"BLOB", "BYTES"},
        {"DATETIME", "TIMESTAMP"}, {"JSON", "STRING"},    {"STRUCT", "ROW"},   {"RAW", "BYTES"},
        {"VARIANT", "STRING"},     {"STRUCTURED", "ROW"},
    };
    ast_name name = parse_name(p, "a type");
    suggestion nearest = {.wanted = name.text};
    for (size_t i = 0; i < COUNT_OF(SPELLINGS); i++)
        suggestion_offer(&nearest, SPELLINGS[i].phrase);
    weir_error err;
    error_set(&err, WEIR_INVALID, name.at, "unknown type '%s'", name.text);
    suggestion_append(&nearest, &err);
    for (size_t i = 0; i < COUNT_OF(FOREIGN); i++)
        if (strcasecmp(name.text, FOREIGN[i][0]) == 0)
            error_set(&err, WEIR_INVALID, name.at, "the type %s is not supported; use %s",
                      FOREIGN[i][0], FOREIGN[i][1]);
    parser_report(p, &err);
    if (parser_accept(p, "(")) parser_skip_to_close(p);
    if (parser_sees(p, "<")) longjmp(p->on_error, 1);
}

static const type *parse_parameters(parser *p, const struct spelling *spelling)
{
    type_kind kind = spelling->kind;
    if (spelling->length) {
        int length = parse_optional_parameter(p, "length", 1, LENGTH_UNLIMITED, spelling->length);
        bool is_binary = kind == TYPE_BYTES && spelling->length != LENGTH_UNLIMITED;
        return is_binary ? type_binary(p->arena, length) : type_sized(p->arena, kind, length);
    }
    switch (kind) {
    case TYPE_DECIMAL: return parse_decimal(p);
    case TYPE_TIME:
    case TYPE_TIMESTAMP:
    case TYPE_TIMESTAMP_LTZ: return parse_temporal(p, kind);
    case TYPE_INTERVAL_MS: return parse_interval_type(p);
    case TYPE_ARRAY:
    case TYPE_MAP:
    case TYPE_MULTISET: return parse_collection(p, kind);
    case TYPE_ROW: return parse_row(p);
    default: return type_simple(kind);
    }
}

static const type *parse_base_type(parser *p)
{
    for (size_t i = 0; i < COUNT_OF(SPELLINGS); i++)
        if (parser_accept(p, SPELLINGS[i].phrase)) return parse_parameters(p, &SPELLINGS[i]);
    refuse_unknown_type(p);
    return NULL;
}

const type *parse_type(parser *p, bool *not_null)
{
    int depth = p->depth;
    parser_descend(p);
    const type *t = parse_base_type(p);
    for (;;) {
        bool is_required = parser_accept_any(p, PHRASES("NOT NULL", "NULL")) == 0;
        if (not_null) *not_null = is_required;
        int suffix = parser_accept_any(p, PHRASES("ARRAY", "MULTISET"));
        if (suffix < 0) break;
        parser_descend(p);
        if (t) t = suffix == 0 ? type_array(p->arena, t) : type_multiset(p->arena, t);
    }
    p->depth = depth;
    return t;
}
