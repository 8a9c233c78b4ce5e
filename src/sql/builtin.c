/* The names of the built-in functions, and what to say of one that is not among them. */
#include <ctype.h>

#include "sql/binder.h"

/* What Flink or another dialect calls a function that is not here, and what to write instead. */
static const char *const MISSING_FUNCTIONS[][2] = {
    {"ANY_VALUE", "FIRST_VALUE"},
    {"COLLECT_LIST", "ARRAY_AGG"},
    {"COLLECT_SET", "ARRAY_AGG(DISTINCT x)"},
    {"COUNT_IF", "COUNT(*) FILTER (WHERE condition)"},
    {"DATE_TRUNC", "FLOOR(time TO unit)"},
    {"DATEDIFF", "TIMESTAMPDIFF(unit, from, to)"},
    {"GET_JSON_OBJECT", "JSON_VALUE"},
    {"GROUP_CONCAT", "LISTAGG"},
    {"LENGTH", "CHAR_LENGTH"},
    {"MEDIAN", "PERCENTILE(x, 0.5)"},
    {"ML_EVALUATE", "CREATE FUNCTION ... LANGUAGE C"},
    {"ML_PREDICT", "CREATE FUNCTION ... LANGUAGE C"},
    {"MULTISET", "COLLECT, or an ARRAY"},
    {"NEXT", "a pattern variable for the next row"},
    {"NVL", "COALESCE"},
    {"OBJECT_OF", "ROW"},
    {"OBJECT_UPDATE", "ROW"},
    {"PARSE_JSON", "JSON_VALUE or JSON_QUERY on the text"},
    {"PRINT", "a table with the 'print' connector"},
    {"SINGLE_VALUE", "FIRST_VALUE"},
    {"SOURCE_WATERMARK", "the time column less an INTERVAL"},
    {"STRING_AGG", "LISTAGG"},
    {"TO_CHAR", "DATE_FORMAT"},
    {"TRY_PARSE_JSON", "JSON_VALUE or JSON_QUERY on the text"},
    {"VECTOR_SEARCH", "CREATE FUNCTION ... LANGUAGE C"},
};

static const char OVER[] = "before OVER", GROUPED[] = "in a query with GROUP BY",
                  MATCHING[] = "in MATCH_RECOGNIZE", FROM[] = "in FROM",
                  UNQUOTED[] = "outside back-ticks, with its own arguments";

/* Those that no table of functions lists, and where each belongs. */
static const char *const SYNTAX_FUNCTIONS[][2] = {
    {"CAST", UNQUOTED},
    {"TRY_CAST", UNQUOTED},
    {"CEILING", UNQUOTED},
    {"CURRENT_DATABASE", UNQUOTED},
    {"EXISTS", UNQUOTED},
    {"ROW_NUMBER", OVER},
    {"RANK", OVER},
    {"DENSE_RANK", OVER},
    {"PERCENT_RANK", OVER},
    {"CUME_DIST", OVER},
    {"NTILE", OVER},
    {"LAG", OVER},
    {"LEAD", OVER},
    {"NTH_VALUE", OVER},
    {"GROUPING", GROUPED},
    {"GROUPING_ID", GROUPED},
    {"GROUP_ID", GROUPED},
    {"TUMBLE_START", GROUPED},
    {"TUMBLE_END", GROUPED},
    {"TUMBLE_ROWTIME", GROUPED},
    {"TUMBLE_PROCTIME", GROUPED},
    {"HOP_START", GROUPED},
    {"HOP_END", GROUPED},
    {"HOP_ROWTIME", GROUPED},
    {"HOP_PROCTIME", GROUPED},
    {"SESSION_START", GROUPED},
    {"SESSION_END", GROUPED},
    {"SESSION_ROWTIME", GROUPED},
    {"SESSION_PROCTIME", GROUPED},
    {"UNNEST", FROM},
    {"TUMBLE", FROM},
    {"HOP", FROM},
    {"CUMULATE", FROM},
    {"SESSION", FROM},
    {"DESCRIPTOR", FROM},
    {"FIRST", MATCHING},
    {"LAST", MATCHING},
    {"PREV", MATCHING},
    {"CLASSIFIER", MATCHING},
    {"MATCH_ROWTIME", MATCHING},
    {"MATCH_PROCTIME", MATCHING},
};

static void add_name(arena *a, ast_names *names, const char *name)
{
    if (isalpha(*name) && !strchr(name, ' '))
        ARENA_PUSH(a, names->items, names->count, (ast_name){.text = name});
}

ast_names builtin_names(arena *a)
{
    ast_names names = {0};
    const char *name;
    for (int i = 0; (name = aggregate_name(i)); i++) add_name(a, &names, name);
    for (int i = 0; (name = expr_function_name(i)); i++) add_name(a, &names, name);
    for (size_t i = 0; i < COUNT_OF(SYNTAX_FUNCTIONS); i++)
        add_name(a, &names, SYNTAX_FUNCTIONS[i][0]);
    return names;
}

void *refuse_unknown_function(binder *b, const ast_expr *e)
{
    for (size_t i = 0; i < COUNT_OF(MISSING_FUNCTIONS); i++)
        if (ast_calls(e, MISSING_FUNCTIONS[i][0]))
            return binder_refuse(b, e->at, "%s is not supported; use %s", MISSING_FUNCTIONS[i][0],
                                 MISSING_FUNCTIONS[i][1]);
    for (size_t i = 0; i < COUNT_OF(SYNTAX_FUNCTIONS); i++)
        if (ast_calls(e, SYNTAX_FUNCTIONS[i][0]))
            return binder_refuse(b, e->at, "%s belongs %s", SYNTAX_FUNCTIONS[i][0],
                                 SYNTAX_FUNCTIONS[i][1]);
    suggestion nearest = {.wanted = e->name};
    const catalog_entry *user;
    for (int passed = 0; (user = catalog_next(b->catalog, OBJECT_FUNCTION, &passed));)
        if (catalog_find_function(b->catalog,
                                  (ast_name){user->view.name.text, e->at, b->catalog->current}))
            suggestion_offer(&nearest, user->view.name.text);
    ast_names known = builtin_names(b->arena);
    for (int i = 0; i < known.count; i++) suggestion_offer(&nearest, known.items[i].text);
    return binder_refuse_name(b, e->at, &nearest, "unknown function '%s'", e->name);
}
