/* A script as it is taken, statement by statement: its settings, its catalog and its plans. */
#pragma once

#include "sql/binder.h"
#include "sql/sql.h"

struct weir_function;

/* INSERTs that run as one job. */
typedef struct statement_set {
    const ast_statement *opening; /* NULL outside a set */
    const ast_statement **inserts;
    int count;
} statement_set;

typedef struct session {
    arena *arena;
    arena *scratch; /* emptied after each statement */
    diagnostics *found;
    catalog catalog;
    option_list chosen; /* the SETs that are in force */
    option_list overrides;
    settings settings;
    const char *zone_name;
    const zone *zone;
    statement_set set;
    name_index function_names; /* of all that were ever created */
    struct planned_job *jobs;
    int job_count;
    /* In a program: is given the statements of each job, which are then not bound here. */
    void (*take_job)(struct session *s, const ast_statement *const *statements, int count,
                     bool explains);
    const struct stand_ins *stand_ins; /* or NULL */
} session;

static inline binder session_binder(session *s, arena *a, diagnostics *found, place at)
{
    return (binder){a,
                    {a, s->zone},
                    found,
                    &s->catalog,
                    &s->settings,
                    .statement_at = at,
                    .stand_ins = s->stand_ins};
}

/* session.c. `stand_ins` may be NULL. */
void session_init(session *s, arena *a, option_list overrides, const struct stand_ins *stand_ins,
                  diagnostics *found);
/* These carry out each statement. */
void session_take_script(session *s, str text);
void session_take_statement(session *s, const ast_statement *statement);

/* session_settings.c */
void session_start_settings(session *s, option_list overrides);
void session_set(session *s, const option *given);
/* A NULL key stands for every setting. */
void session_reset(session *s, const char *key);

/* session_define.c */
void session_create(session *s, const ast_statement *statement);
void session_alter(session *s, const ast_statement *statement);

/* session_function.c. NULL if it was refused. */
const struct user_function *session_load_function(session *s, const ast_statement *statement);
/* The same for a definition that is at hand. */
const struct user_function *session_read_function(session *s, ast_name name, ast_name symbol,
                                                  const struct weir_function *definition);

/* session_show.c */
void session_show(session *s, const ast_statement *statement);

/* session_jobs.c */

/* Binds queries or INSERTs as one job. */
void session_plan(session *s, const ast_statement *const *statements, int count, bool explains);
/* Adds a job that prints these rows. */
void session_plan_listing(session *s, binder *b, const relation *rows);
/* The jobs in the order in which they are to run, joined where they can be. */
sql_script session_schedule(session *s);
