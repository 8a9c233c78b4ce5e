#include "sql/catalog.h"

#include "base/suggest.h"
#include "sql/limits.h"

const ast_space TOP_SPACE = {"", "", false};
static const ast_space FIRST_SPACE = {"default_catalog", "default_database", false};

typedef struct catalog_record {
    const catalog_entry *entry;
    bool removes; /* or else it adds the entry */
} catalog_record;

const char *object_noun(object_kind kind)
{
    static const char *const NOUNS[] = {"table", "view", "function", "database", "catalog"};
    return NOUNS[kind];
}

const char *object_keyword(object_kind kind)
{
    static const char *const KEYWORDS[] = {"TABLE", "VIEW", "FUNCTION", "DATABASE", "CATALOG"};
    return KEYWORDS[kind];
}

/* ---- Finding ---- */

static bool same_space(const ast_space *x, const ast_space *y)
{
    return strcmp(x->catalog, y->catalog) == 0 && strcmp(x->database, y->database) == 0;
}

const char *catalog_show_name(arena *a, ast_name name)
{
    const ast_space *space = name.space;
    if (!*space->catalog || same_space(space, &FIRST_SPACE)) return name.text;
    bool is_first_catalog = strcmp(space->catalog, FIRST_SPACE.catalog) == 0;
    const char *inner =
        *space->database ? arena_printf(a, "%s.%s", space->database, name.text) : name.text;
    return is_first_catalog ? inner : arena_printf(a, "%s.%s", space->catalog, inner);
}

/* Tables and views share their names. */
static object_kind family_of(object_kind kind)
{
    return kind == OBJECT_VIEW ? OBJECT_TABLE : kind;
}

bool catalog_entry_is_in(const catalog_entry *entry, const ast_space *space)
{
    return same_space(entry->view.name.space, space);
}

static uint64_t hash_of(object_kind kind, ast_name name, bool is_temporary)
{
    uint64_t hash = hash_mix(family_of(kind), is_temporary);
    const char *parts[] = {name.space->catalog, name.space->database, name.text};
    for (size_t i = 0; i < COUNT_OF(parts); i++) hash = hash_mix(hash, hash_name(str_of(parts[i])));
    return hash;
}

static const catalog_entry *find_exactly(const catalog *c, object_kind kind, ast_name name,
                                         bool is_temporary)
{
    int (*compare)(const char *, const char *) = kind == OBJECT_FUNCTION ? strcasecmp : strcmp;
    FOR_EACH_HASHED (i, &c->by_name, hash_of(kind, name, is_temporary)) {
        const catalog_entry *entry = c->records[i].entry;
        if (family_of(entry->kind) == family_of(kind) && entry->is_temporary == is_temporary &&
            compare(entry->view.name.text, name.text) == 0 &&
            catalog_entry_is_in(entry, name.space))
            return c->records[i].removes ? NULL : entry;
    }
    return NULL;
}

const catalog_entry *catalog_next(const catalog *c, object_kind kind, int *passed)
{
    while (*passed < c->record_count) {
        const catalog_entry *entry = c->records[c->record_count - ++*passed].entry;
        if (family_of(entry->kind) == family_of(kind) &&
            find_exactly(c, kind, entry->view.name, entry->is_temporary) == entry)
            return entry;
    }
    return NULL;
}

static const catalog_entry *find_preferring(const catalog *c, object_kind kind, ast_name name,
                                            bool is_temporary)
{
    const catalog_entry *entry = find_exactly(c, kind, name, is_temporary);
    return entry ? entry : find_exactly(c, kind, name, !is_temporary);
}

const catalog_entry *catalog_find(const catalog *c, ast_name name)
{
    return find_preferring(c, OBJECT_TABLE, name, true);
}

/* In Flink's order: system functions, then built-in ones, then those of the database. */
const catalog_entry *catalog_find_function(const catalog *c, ast_name name)
{
    const catalog_entry *in_database = find_preferring(c, OBJECT_FUNCTION, name, true);
    if (name.space->is_written) return in_database;
    name.space = &TOP_SPACE;
    const catalog_entry *of_system = find_exactly(c, OBJECT_FUNCTION, name, true);
    if (of_system || !in_database) return of_system;
    return expr_function_exists(name.text) || aggregate_exists(name.text) ? NULL : in_database;
}

static void refuse_unknown(const catalog *c, object_kind kind, ast_name name, const char *also_near,
                           diagnostics *found)
{
    suggestion nearest = {.wanted = name.text};
    if (also_near) suggestion_offer(&nearest, also_near);
    const catalog_entry *entry, *namesake = NULL;
    for (int passed = 0; (entry = catalog_next(c, kind, &passed));) {
        if (catalog_entry_is_in(entry, name.space))
            suggestion_offer(&nearest, entry->view.name.text);
        else if (strcmp(entry->view.name.text, name.text) == 0)
            namesake = entry;
    }
    weir_error err;
    error_set(&err, WEIR_INVALID, name.at, "unknown %s '%s'", object_noun(family_of(kind)),
              catalog_show_name(c->arena, name));
    const ast_space *other = namesake ? namesake->view.name.space : &TOP_SPACE;
    if (*other->catalog)
        error_append(&err, "; there is one in %s%s%s", other->catalog, *other->database ? "." : "",
                     other->database);
    else
        suggestion_append(&nearest, &err);
    diagnostics_add(found, &err);
}

void catalog_refuse_unknown(const catalog *c, ast_name name, const char *also_near,
                            diagnostics *found)
{
    refuse_unknown(c, OBJECT_TABLE, name, also_near, found);
}

const catalog_entry *catalog_require(const catalog *c, object_kind kind, ast_name name,
                                     diagnostics *found)
{
    const catalog_entry *entry = find_preferring(c, kind, name, true);
    if (!entry) refuse_unknown(c, kind, name, NULL, found);
    return entry;
}

const catalog_entry *catalog_target(const catalog *c, const ast_statement *s, diagnostics *found)
{
    bool drops = s->kind == STATEMENT_DROP;
    const catalog_entry *entry = find_preferring(c, s->object, s->name, s->is_temporary || !drops);
    if (entry && entry->kind == s->object) return entry;
    if (s->is_conditional) return NULL;
    if (entry)
        diagnostics_refuse(found, s->name.at, "'%s' is a %s; use %s %s", s->name.text,
                           object_noun(entry->kind), drops ? "DROP" : "ALTER",
                           object_keyword(entry->kind));
    else
        refuse_unknown(c, s->object, s->name, NULL, found);
    return NULL;
}

/* ---- Adding and removing ---- */

static void log_change(catalog *c, const catalog_entry *entry, bool removes)
{
    ARENA_PUSH(c->arena, c->records, c->record_count, (catalog_record){entry, removes});
    hash_index_add(c->arena, &c->by_name,
                   hash_of(entry->kind, entry->view.name, entry->is_temporary));
}

catalog_entry *catalog_put(catalog *c, catalog_entry entry)
{
    c->count += !find_exactly(c, entry.kind, entry.view.name, entry.is_temporary);
    catalog_entry *added = arena_copy(c->arena, &entry, sizeof entry);
    log_change(c, added, false);
    return added;
}

void catalog_remove(catalog *c, const catalog_entry *entry)
{
    c->count--;
    log_change(c, entry, true);
}

void catalog_revert(catalog *c, const catalog *copy)
{
    hash_index_truncate(&c->by_name, copy->record_count);
    c->record_count = copy->record_count;
    c->count = copy->count;
    c->current = copy->current;
}

static const ast_space *new_space(const catalog *c, const char *catalog_name, const char *database)
{
    return arena_copy(c->arena, &(ast_space){catalog_name, database, false}, sizeof(ast_space));
}

static void add_catalog(catalog *c, ast_name name, const char *default_database)
{
    catalog_put(c, (catalog_entry){OBJECT_CATALOG, .view.name = name,
                                   .default_database = default_database});
    ast_name inside = {default_database, name.at, new_space(c, name.text, "")};
    catalog_put(c, (catalog_entry){OBJECT_DATABASE, .view.name = inside});
}

void catalog_init(catalog *c, arena *a)
{
    *c = (catalog){a, .current = &FIRST_SPACE};
    add_catalog(c, (ast_name){FIRST_SPACE.catalog, NO_PLACE, &TOP_SPACE}, FIRST_SPACE.database);
    c->count = 0;
}

/* Whether the catalog and the database that would hold it exist. */
static bool require_space(const catalog *c, ast_name name, diagnostics *found)
{
    const ast_space *space = name.space, outer = {space->catalog, "", false};
    if (!*space->catalog) return true;
    return catalog_require(c, OBJECT_CATALOG, (ast_name){space->catalog, name.at, &TOP_SPACE},
                           found) &&
           (!*space->database ||
            catalog_require(c, OBJECT_DATABASE, (ast_name){space->database, name.at, &outer},
                            found));
}

static void refuse_taken(const catalog_entry *earlier, ast_name name, diagnostics *found)
{
    int line = earlier->view.name.at.line;
    if (line)
        diagnostics_refuse(found, name.at, "'%s' was already created, on line %d", name.text, line);
    else
        diagnostics_refuse(found, name.at, "'%s' exists from the start", name.text);
}

bool catalog_admits(const catalog *c, const ast_statement *s, diagnostics *found)
{
    /* Creating it all the same spares its uses an error each. */
    if (!s->is_temporary) require_space(c, s->name, found);
    const catalog_entry *earlier = s->must_exist
                                       ? catalog_require(c, s->object, s->name, found)
                                       : find_exactly(c, s->object, s->name, s->is_temporary);
    if (earlier && s->replaces && earlier->kind == s->object) return true;
    if (earlier && !s->is_conditional) refuse_taken(earlier, s->name, found);
    if (earlier) return false;
    if (c->count >= SQL_MAX_NAMES)
        diagnostics_refuse(found, s->name.at, "there are more than %d tables, views and the like",
                           SQL_MAX_NAMES);
    return c->count < SQL_MAX_NAMES;
}

/* ---- Statements ---- */

static void check_catalog_type(const ast_statement *s, diagnostics *found)
{
    const option *given = option_find(s->table.options, "type");
    if (!given)
        diagnostics_refuse(found, s->name.at, "a catalog needs 'type' = 'generic_in_memory'");
    else if (strcmp(given->value, "generic_in_memory") != 0)
        diagnostics_refuse(found, given->value_at,
                           "a '%s' catalog is not supported; use 'generic_in_memory', and declare "
                           "its tables with CREATE TABLE",
                           given->value);
}

void catalog_create_space(catalog *c, const ast_statement *s, diagnostics *found)
{
    if (!catalog_admits(c, s, found)) return;
    if (s->object == OBJECT_DATABASE) {
        catalog_put(c, (catalog_entry){OBJECT_DATABASE, .view.name = s->name});
        return;
    }
    if (!s->is_broken) check_catalog_type(s, found);
    const option *first = option_find(s->table.options, "default-database");
    add_catalog(c, s->name, first ? first->value : "default");
}

static bool space_lies_in(const ast_space *space, const catalog_entry *holder)
{
    ast_name name = holder->view.name;
    if (holder->kind == OBJECT_CATALOG) return strcmp(space->catalog, name.text) == 0;
    return same_space(space, &(ast_space){name.space->catalog, name.text, false});
}

/* Temporary objects belong to no database, so they stay. */
static void drop_contents(catalog *c, const catalog_entry *holder, const ast_statement *s,
                          diagnostics *found)
{
    if (space_lies_in(c->current, holder))
        diagnostics_refuse(found, s->name.at, "'%s' is in use; USE another %s first", s->name.text,
                           object_noun(holder->kind));
    bool may_hold = s->cascades || holder->kind == OBJECT_CATALOG;
    const catalog before = *c;
    const catalog_entry *entry;
    for (object_kind kind = 0; kind < holder->kind; kind++) {
        for (int passed = 0; (entry = catalog_next(&before, kind, &passed));) {
            if (entry->kind != kind || entry->is_temporary ||
                !space_lies_in(entry->view.name.space, holder))
                continue;
            if (!may_hold)
                diagnostics_refuse(found, s->name.at, "'%s' is not empty; add CASCADE",
                                   s->name.text);
            catalog_remove(c, entry);
        }
    }
}

void catalog_drop(catalog *c, const ast_statement *s, diagnostics *found)
{
    const catalog_entry *entry = catalog_target(c, s, found);
    if (!entry) return;
    if (entry->kind >= OBJECT_DATABASE) drop_contents(c, entry, s, found);
    catalog_remove(c, entry);
}

void catalog_rename(catalog *c, const catalog_entry *entry, ast_name name, diagnostics *found)
{
    name.space = entry->view.name.space;
    const catalog_entry *earlier = find_exactly(c, entry->kind, name, entry->is_temporary);
    if (earlier) {
        refuse_taken(earlier, name, found);
        return;
    }
    catalog_entry renamed = *entry;
    renamed.view.name = name;
    catalog_remove(c, entry);
    catalog_put(c, renamed);
}

void catalog_use(catalog *c, const ast_statement *s, diagnostics *found)
{
    const catalog_entry *entry = catalog_require(c, s->object, s->name, found);
    if (!entry) return;
    c->current = s->object == OBJECT_CATALOG ? new_space(c, s->name.text, entry->default_database)
                                             : new_space(c, s->name.space->catalog, s->name.text);
}
