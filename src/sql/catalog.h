/* What a script has created so far: catalogs, their databases, and the tables, views and functions
 * in those. */
#pragma once

#include "sql/statement.h"

/* The space of catalogs and of system functions. A database's has only its catalog. */
extern const ast_space TOP_SPACE;

typedef struct catalog_entry {
    object_kind kind;
    ast_view view; /* the name, and for a view the rest */
    const char *query_text;
    const ast_table *table; /* with its LIKE merged in; NULL unless it is a table */
    const struct user_function *function;
    const char *default_database; /* of a catalog */
    bool is_temporary;            /* hides a permanent one of the same name */
    bool is_broken;               /* its fault has been reported, so its uses fail silently */
} catalog_entry;

/* A log of changes, in which the latest record of a name is the one that holds. So a copy of the
 * struct is the catalog as it was then, which may be read but not changed. */
typedef struct catalog {
    arena *arena;
    struct catalog_record *records;
    int record_count;
    hash_index by_name;
    int count; /* of the objects that the script has created, and not dropped */
    const ast_space *current;
} catalog;

void catalog_init(catalog *c, arena *a);

/* Undoes all that was done since the copy was made. */
void catalog_revert(catalog *c, const catalog *copy);

/* "table" and so on, and the same as a keyword. */
const char *object_noun(object_kind kind);
const char *object_keyword(object_kind kind);

/* With its catalog and database, if those are not the first ones. */
const char *catalog_show_name(arena *a, ast_name name);

/* Gives each entry of the kind in turn, the newest first, and then NULL. `*passed` starts as 0.
 * Tables and views count as one kind. */
const catalog_entry *catalog_next(const catalog *c, object_kind kind, int *passed);

bool catalog_entry_is_in(const catalog_entry *entry, const ast_space *space);

/* A table or a view; or NULL. */
const catalog_entry *catalog_find(const catalog *c, ast_name name);

/* NULL if there is none, or if the name means a built-in function. */
const catalog_entry *catalog_find_function(const catalog *c, ast_name name);

/* Says that there is no such table, and which has the nearest name. `also_near` may be NULL. */
void catalog_refuse_unknown(const catalog *c, ast_name name, const char *also_near,
                            diagnostics *found);

/* Finds a temporary one first. A view passes for a table. Says so if there is none. */
const catalog_entry *catalog_require(const catalog *c, object_kind kind, ast_name name,
                                     diagnostics *found);

/* What a DROP or an ALTER names; or NULL, which is an error unless it says IF EXISTS. */
const catalog_entry *catalog_target(const catalog *c, const ast_statement *s, diagnostics *found);

/* Whether a CREATE can add its object, or replace the one that has its name. */
bool catalog_admits(const catalog *c, const ast_statement *s, diagnostics *found);

/* Adds a copy, in place of any that has its name. */
catalog_entry *catalog_put(catalog *c, catalog_entry entry);
void catalog_remove(catalog *c, const catalog_entry *entry);

/* These carry out statements. */
void catalog_create_space(catalog *c, const ast_statement *s, diagnostics *found);
void catalog_drop(catalog *c, const ast_statement *s, diagnostics *found);
void catalog_rename(catalog *c, const catalog_entry *entry, ast_name name, diagnostics *found);
void catalog_use(catalog *c, const ast_statement *s, diagnostics *found);

/* ---- table_like.c ---- */

/* The table with its LIKE merged in; NULL if it is like something that is no sound table. */
const ast_table *table_resolve_like(const catalog *c, const ast_table *own, diagnostics *found);

/* ---- table_alter.c ---- */

/* The table as ALTER TABLE leaves it. */
const ast_table *table_alter(arena *a, const ast_table *before, const ast_statement *s,
                             diagnostics *found);
