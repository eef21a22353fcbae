// Opening the job store's database, and reporting its errors.
#ifndef FDTD_STORAGE_JOBS_SCHEMA_H
#define FDTD_STORAGE_JOBS_SCHEMA_H

#include "common/error.h"

#include <sqlite3.h>

// A connection to a database of the current version.
sqlite3 *schema_open(const char *path, struct error *error);

// Describes the connection's latest failure.
void database_error(sqlite3 *db, struct error *error);

bool database_run(sqlite3 *db, const char *sql, struct error *error);

// Ends a transaction: commits it if `ok`, and rolls it back otherwise. True once it is committed.
bool database_finish(sqlite3 *db, bool ok, struct error *error);

#endif
