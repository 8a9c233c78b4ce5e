/* The tables and views that a script has created so far. */
#pragma once

#include "sql/ast.h"

typedef struct catalog_entry {
    ast_view view;          /* the name, and for a view the rest */
    const ast_table *table; /* with its LIKE merged in; NULL for a view */
    bool is_temporary;      /* hides a permanent one of the same name */
    bool is_broken;         /* its fault has been reported, so its uses fail silently */
    struct catalog_entry *next;
} catalog_entry;

/* Start one as `(catalog){.arena = arena}`. */
typedef struct catalog {
    arena *arena;
    catalog_entry *first;
    int count;
} catalog;

const catalog_entry *catalog_find(const catalog *c, const char *name);

/* Says that there is no such table, and which has the nearest name. `also_near` may be NULL. */
void catalog_refuse_unknown(const catalog *c, ast_name name, const char *also_near,
                            diagnostics *found);

/* Carries out a CREATE, even one with a syntax error. NULL if it adds nothing. */
catalog_entry *catalog_create(catalog *c, const ast_statement *s, diagnostics *found);

void catalog_drop(catalog *c, const ast_statement *s, diagnostics *found);

/* The options of `base` that `changes` lacks, then those of `changes`. */
option_list options_merge(arena *a, option_list base, option_list changes);

/* The index of the column, or -1. */
int table_find_column(const ast_table *table, const char *name);
