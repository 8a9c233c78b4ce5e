/* CREATE FUNCTION: finds a definition in its library, and reads its types. */
#include "base/plugin.h"
#include "expr/user/user_function.h"
#include "sql/parser.h"
#include "sql/session.h"

/* Plans are compared and checkpoints are matched by their text, in which two functions must not
 * look alike. */
static const char *unique_name(session *s, ast_name name)
{
    int namesakes = expr_function_exists(name.text) || aggregate_exists(name.text);
    for (int i = NO_NAME; name_index_next(&s->function_names, str_of(name.text), &i);) namesakes++;
    name_index_add(s->arena, &s->function_names, str_of(name.text));
    return namesakes ? arena_printf(s->arena, "%s#%d", name.text, namesakes + 1) : name.text;
}

/* A ROW of the types. */
static weir_status read_types(arena *a, const char *member, const char *text, const type **out,
                              weir_error *err)
{
    diagnostics problems = {.arena = a};
    *out = parse_type_list(a, text ? text : "", &problems);
    if (!problems.error_count) return WEIR_OK;
    return refuse(err, NO_PLACE, "in what it `%s`: %.400s", member, problems.items[0].message);
}

static weir_status read_signature(arena *a, user_function *f, weir_error *err)
{
    const type *takes, *gives;
    TRY(read_types(a, "takes", f->definition->takes, &takes, err));
    TRY(read_types(a, "gives", f->definition->gives, &gives, err));
    if (takes->field_count > USER_MAX_ARGUMENTS)
        return refuse(err, NO_PLACE, "it takes more than %d arguments", USER_MAX_ARGUMENTS);
    if (gives->field_count != 1 || gives->fields[0].type->kind == TYPE_NULL)
        return refuse(err, NO_PLACE, "it must give one type; put several in a ROW");
    f->takes = takes->fields;
    f->take_count = takes->field_count;
    f->gives = gives->fields[0].type;
    if (f->kind != USER_TABLE) return WEIR_OK;
    if (f->gives->kind != TYPE_ROW) f->gives = type_row(a, &(field){"EXPR$0", f->gives}, 1);
    return f->gives->field_count ? WEIR_OK : refuse(err, NO_PLACE, "it gives no column");
}

static weir_status read_definition(arena *a, const char *name, const weir_function *definition,
                                   int depth, const user_function **out, weir_error *err)
{
    user_function *f = ARENA_NEW(a, user_function, 1);
    *out = f;
    f->definition = definition;
    TRY(user_function_kind(definition, &f->kind, err));
    TRY(read_signature(a, f, err));
    f->base = (function){name, .kernel = user_function_kernel(a, f),
                         .is_volatile = definition->is_volatile};
    if (!definition->overload) return WEIR_OK;
    if (depth == USER_MAX_OVERLOADS)
        return refuse(err, NO_PLACE, "it has more than %d overloads", USER_MAX_OVERLOADS);
    TRY(read_definition(a, name, definition->overload, depth + 1, &f->overload, err));
    if (f->overload->kind == f->kind) return WEIR_OK;
    return refuse(err, NO_PLACE, "its overload is another kind of function");
}

const user_function *session_read_function(session *s, ast_name name, ast_name symbol,
                                           const weir_function *definition)
{
    const user_function *f;
    weir_error err;
    if (read_definition(s->arena, unique_name(s, name), definition, 0, &f, &err) == WEIR_OK)
        return f;
    diagnostics_refuse(s->found, symbol.at, "'%s' cannot be used: %s", symbol.text, err.message);
    return NULL;
}

const user_function *session_load_function(session *s, const ast_statement *statement)
{
    ast_name symbol = statement->symbol, file = statement->library;
    int errors_before = s->found->error_count;
    const char *path =
        option_local_path(&(option){"USING", file.text, .value_at = file.at}, s->found);
    if (s->found->error_count > errors_before) return NULL;

    void *library;
    weir_error err;
    if (plugin_load(s->arena, path, &library, &err) != WEIR_OK) {
        diagnostics_refuse(s->found, file.at, "cannot load the library: %s", err.message);
        return NULL;
    }
    const weir_function *definition = plugin_find(library, symbol.text);
    if (definition) return session_read_function(s, statement->name, symbol, definition);
    diagnostics_refuse(s->found, symbol.at, "%s does not define '%s' with WEIR_FUNCTION", path,
                       symbol.text);
    return NULL;
}
