#include "connectors/jdbc/ledger.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#define USUAL_NAME "weir_commits"
#define COLUMNS                                                                                  \
    "(sink_id VARCHAR(16) PRIMARY KEY, target TEXT, run_id BIGINT NOT NULL, last_commit BIGINT " \
    "NOT NULL)"

/* It looks first, since even IF NOT EXISTS takes the privilege to create. */
static weir_status find_or_create(db_connection *c, arena *a, db_table *table, weir_error *err)
{
    const db_driver *driver = c->address->driver;
    weir_status status = driver->describe(c, a, table, err);
    if (status != WEIR_INVALID) return status;
    const char *sql =
        arena_printf(a, "CREATE TABLE %s " COLUMNS "%s", table->sql, driver->table_options);
    weir_error cause;
    if (db_run(c, sql, NO_PARAMETERS, &cause) == WEIR_OK) return WEIR_OK;
    /* Another job may have made it meanwhile. */
    if (!c->may_retry && driver->describe(c, a, table, err) == WEIR_OK) return WEIR_OK;
    if (c->may_retry) return fail(err, WEIR_IO, "%s", cause.message);
    return refuse(
        err, NO_PLACE,
        "to write each row exactly once, weir needs a table that it cannot create (%.150s); "
        "have someone run %s, and grant this user SELECT, INSERT and UPDATE on it, or name "
        "another with 'sink.commit-table'",
        cause.message, sql);
}

static weir_status read_row(const ledger *l, db_connection *c, int64_t *last_commit,
                            weir_error *err)
{
    const db_value *row;
    TRY(db_query(c, l->read_sql, PARAMETERS(db_text(l->sink_id)), err));
    TRY(db_next_row(c, &row, err));
    if (!row) return fail(err, WEIR_IO, "this job's row in %s has been removed", l->shown);
    bool is_own = db_value_int(row[0]) == l->run_id;
    *last_commit = db_value_int(row[1]);
    TRY(db_finish(c, err));
    if (is_own) return WEIR_OK;
    return fail(err, WEIR_IO, "another run of this job has taken over writing to %s", l->target);
}

weir_status ledger_open(ledger *l, db_connection *c, arena *a, const char *name,
                        const db_table *target, uint64_t sink_id, int64_t *last_commit,
                        weir_error *err)
{
    const db_driver *driver = c->address->driver;
    db_table table = name ? db_table_parsed(a, driver, name, driver->folds_names)
                          : db_table_named(a, driver, target->schema, USUAL_NAME);
    TRY(find_or_create(c, a, &table, err));
    TRY(db_table_check_transactions(&table, err));
    const char *mark[5];
    for (int i = 1; i < 5; i++) mark[i] = db_placeholder(a, driver, i);
    *l = (ledger){
        table.sql,
        table.shown,
        target->shown,
        .advance_sql = arena_printf(a,
                                    "UPDATE %s SET last_commit = %s "
                                    "WHERE sink_id = %s AND run_id = %s AND last_commit = %s",
                                    table.sql, mark[1], mark[2], mark[3], mark[4]),
        .read_sql = arena_printf(a, "SELECT run_id, last_commit FROM %s WHERE sink_id = %s",
                                 table.sql, mark[1]),
        .remove_sql = arena_printf(a, "DELETE FROM %s WHERE sink_id = %s", table.sql, mark[1])};
    snprintf(l->sink_id, sizeof l->sink_id, "%016" PRIx64, sink_id);
    arc4random_buf(&l->run_id, sizeof l->run_id);

    /* This waits for any transaction that an earlier run has left in doubt. */
    TRY(db_run(c,
               arena_printf(a, "UPDATE %s SET run_id = %s WHERE sink_id = %s", table.sql, mark[1],
                            mark[2]),
               PARAMETERS(db_int(l->run_id), db_text(l->sink_id)), err));
    if (!c->changed_rows) {
        TRY(db_run(c,
                   arena_printf(a,
                                "INSERT INTO %s (sink_id, target, run_id, last_commit) "
                                "VALUES (%s, %s, %s, 0)",
                                table.sql, mark[1], mark[2], mark[3]),
                   PARAMETERS(db_text(l->sink_id), db_text(l->target), db_int(l->run_id)), err));
    }
    return read_row(l, c, last_commit, err);
}

weir_status ledger_fail_behind(const ledger *l, int64_t last_commit, int64_t expected,
                               weir_error *err)
{
    return fail(
        err, WEIR_IO,
        "%s has this job's commits up to %" PRId64 " of %" PRId64
        ", and the rows of the others are no longer staged. Has the database gone back to a "
        "backup? --fresh starts again; to go on without those rows, run UPDATE %s SET "
        "last_commit = %" PRId64 " WHERE sink_id = '%s'",
        l->target, last_commit, expected, l->table_sql, expected, l->sink_id);
}

weir_status ledger_begin(const ledger *l, db_connection *c, int64_t number, bool *is_made,
                         weir_error *err)
{
    TRY(db_begin(c, err));
    TRY(db_run(
        c, l->advance_sql,
        PARAMETERS(db_int(number), db_text(l->sink_id), db_int(l->run_id), db_int(number - 1)),
        err));
    *is_made = !c->changed_rows;
    if (!*is_made) return WEIR_OK;
    int64_t last_commit;
    TRY(db_run(c, "ROLLBACK", NO_PARAMETERS, err));
    TRY(read_row(l, c, &last_commit, err));
    return last_commit >= number ? WEIR_OK : ledger_fail_behind(l, last_commit, number - 1, err);
}

weir_status ledger_remove(const ledger *l, db_connection *c, weir_error *err)
{
    return db_run(c, l->remove_sql, PARAMETERS(db_text(l->sink_id)), err);
}
