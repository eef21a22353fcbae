// Opening the job store's database, and reporting its errors.
#ifndef FDTD_STORAGE_JOBS_SCHEMA_H
#define FDTD_STORAGE_JOBS_SCHEMA_H

#include "common/error.h"

#include <sqlite3.h>

#define DATABASE_NAME "jobs.db"
#define DATABASE_LOG_NAME DATABASE_NAME "-wal"

// The second is the first version with a history and checksums.
enum { SCHEMA_VERSION = 5, SCHEMA_WITNESSED = 5 };

// A connection to a database of the current version.
sqlite3 *schema_open(const char *path, struct error *error);

// An empty database of that version, in memory.
sqlite3 *schema_open_model(int version, struct error *error);

// Fails with "newer_format" on a later version's.
bool schema_read_version(sqlite3 *db, int *version, struct error *error);

// A connection that has read nothing yet. The flags are those of sqlite3_open_v2.
sqlite3 *database_connect(const char *name, int flags, struct error *error);

// Describes the connection's latest failure.
void database_error(sqlite3 *db, struct error *error);

bool database_run(sqlite3 *db, const char *sql, struct error *error);

// Ends a transaction: commits it if `ok`, and rolls it back otherwise. True once it is committed.
bool database_finish(sqlite3 *db, bool ok, struct error *error);

#endif
