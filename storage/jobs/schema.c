#include "storage/jobs/schema.h"

#include "common/checked.h"
#include "storage/jobs/row_checksums.h"

#include <errno.h>
#include <stdio.h>

// Row n takes a database from version n to n + 1. Add rows; never edit one that was released.
static const char *const migrations[] = {
    // The columns from `name` on are JSON. Inputs lie apart, so that a listing never reads them.
    "CREATE TABLE jobs ("
    "  id INTEGER PRIMARY KEY AUTOINCREMENT, owner TEXT NOT NULL, idempotency_key TEXT,"
    "  state TEXT NOT NULL, submitted INTEGER NOT NULL, started INTEGER NOT NULL,"
    "  ended INTEGER NOT NULL, attempts INTEGER NOT NULL, backend TEXT NOT NULL,"
    "  name TEXT, plan TEXT, warnings TEXT, progress TEXT, stats TEXT, stop_reason TEXT, error TEXT"
    ") STRICT;"
    "CREATE TABLE inputs ("
    "  job INTEGER PRIMARY KEY REFERENCES jobs ON DELETE CASCADE,"
    "  log_description TEXT, bytes BLOB NOT NULL"
    ") STRICT;"
    "CREATE TABLE uploads (id TEXT PRIMARY KEY NOT NULL, bytes INTEGER NOT NULL) STRICT;"
    "CREATE TABLE uploaders ("
    "  upload TEXT NOT NULL REFERENCES uploads, owner TEXT NOT NULL, uploaded INTEGER NOT NULL,"
    "  PRIMARY KEY (upload, owner)"
    ") STRICT;"
    "CREATE TABLE uses ("
    "  job INTEGER NOT NULL REFERENCES jobs ON DELETE CASCADE,"
    "  upload TEXT NOT NULL REFERENCES uploads, PRIMARY KEY (job, upload)"
    ") STRICT;"
    "CREATE TABLE tokens ("
    "  id INTEGER PRIMARY KEY AUTOINCREMENT, hash TEXT NOT NULL UNIQUE, owner TEXT NOT NULL,"
    "  name TEXT NOT NULL, scope TEXT NOT NULL, created INTEGER NOT NULL"
    ") STRICT;"
    "CREATE INDEX uses_by_upload ON uses (upload, job);"
    "CREATE INDEX jobs_by_state ON jobs (state, id);"
    "CREATE INDEX jobs_by_owner ON jobs (owner, id);"
    "CREATE INDEX jobs_by_owner_and_state ON jobs (owner, state, id);"
    "CREATE UNIQUE INDEX jobs_by_key ON jobs (owner, idempotency_key)"
    "  WHERE idempotency_key IS NOT NULL;",

    "ALTER TABLE jobs ADD COLUMN tuning TEXT;",

    "ALTER TABLE jobs ADD COLUMN priority INTEGER NOT NULL DEFAULT 0;"
    "ALTER TABLE jobs ADD COLUMN disk_bytes INTEGER NOT NULL DEFAULT 0;"
    "CREATE INDEX disk_by_owner ON jobs (owner, disk_bytes);"
    "CREATE INDEX disk_by_end ON jobs (ended, disk_bytes) WHERE ended > 0;"
    "CREATE TABLE usage ("
    "  owner TEXT PRIMARY KEY NOT NULL, milliseconds INTEGER NOT NULL, date INTEGER NOT NULL"
    ") STRICT;"
    "CREATE TABLE drained (device TEXT PRIMARY KEY NOT NULL) STRICT;",

    "ALTER TABLE jobs ADD COLUMN crashes INTEGER NOT NULL DEFAULT 0;"
    "ALTER TABLE jobs ADD COLUMN saved_steps INTEGER NOT NULL DEFAULT 0;"
    "ALTER TABLE jobs ADD COLUMN pause_wanted INTEGER NOT NULL DEFAULT 0;",

    // See change.h, leftover_table.h and row_checksums.h. The history's date stands in for the
    // latest submission while the store has no job.
    "CREATE TABLE history ("
    "  identity INTEGER NOT NULL, changes INTEGER NOT NULL, date INTEGER NOT NULL"
    ") STRICT;"
    "INSERT INTO history"
    "  SELECT random(), 0, coalesce(max(submitted), 1000 * strftime('%s')) FROM jobs;"
    "CREATE TABLE leftovers (place TEXT PRIMARY KEY NOT NULL) STRICT, WITHOUT ROWID;"
    "CREATE TRIGGER job_deleted AFTER DELETE ON jobs BEGIN"
    "  REPLACE INTO leftovers VALUES ('jobs/' || old.id); END;"
    "CREATE TRIGGER upload_deleted AFTER DELETE ON uploads BEGIN"
    "  REPLACE INTO leftovers VALUES ('files/' || substr(old.id, 8)); END;"
    "CREATE TRIGGER upload_added AFTER INSERT ON uploaders BEGIN"
    "  DELETE FROM leftovers WHERE place = 'files/' || substr(new.upload, 8); END;"
    "ALTER TABLE jobs ADD COLUMN kept_bytes INTEGER NOT NULL DEFAULT 0;"
    "ALTER TABLE jobs ADD COLUMN checksum INTEGER;"
    "ALTER TABLE inputs ADD COLUMN checksum INTEGER;"
    "ALTER TABLE tokens ADD COLUMN suspended INTEGER NOT NULL DEFAULT 0;"
    "ALTER TABLE tokens ADD COLUMN checksum INTEGER;"
    "UPDATE tokens SET checksum = checksum(id, hash, owner, name, scope, created, suspended);"
    "CREATE TRIGGER job_copied AFTER INSERT ON jobs WHEN new.checksum IS NOT NULL BEGIN"
    "  UPDATE jobs SET checksum = NULL WHERE id = new.id; END;"
    "CREATE TRIGGER job_edited AFTER UPDATE ON jobs WHEN new.checksum = old.checksum BEGIN"
    "  UPDATE jobs SET checksum = NULL WHERE id = new.id; END;"
    "CREATE TRIGGER token_edited AFTER UPDATE ON tokens WHEN new.checksum = old.checksum BEGIN"
    "  UPDATE tokens SET checksum = NULL WHERE id = new.id; END;",
};

_Static_assert(COUNT_OF(migrations) == SCHEMA_VERSION, "each version has its migration");

// Some file systems report a lack of room only at the sync.
static bool log_had_no_room(sqlite3 *db) {
    sqlite3_file *log = NULL;
    int cause = 0;
    if (sqlite3_file_control(db, "main", SQLITE_FCNTL_JOURNAL_POINTER, &log) == SQLITE_OK && log &&
        log->pMethods)
        (void)log->pMethods->xFileControl(log, SQLITE_FCNTL_LAST_ERRNO, &cause);
    return cause == ENOSPC || cause == EDQUOT;
}

void database_error(sqlite3 *db, struct error *error) {
    const int code = sqlite3_extended_errcode(db);
    // A quota or a limit on file sizes shows as a failed write.
    if (code == SQLITE_FULL || code == SQLITE_IOERR_WRITE ||
        (code == SQLITE_IOERR_FSYNC && log_had_no_room(db)))
        error_format(error, "disk_full", "",
                     "the job store cannot be written (%s); free space on the daemon's disk",
                     sqlite3_errmsg(db));
    else
        error_format(error, "store_failed", "", "the job store failed: %s", sqlite3_errmsg(db));
}

bool database_run(sqlite3 *db, const char *sql, struct error *error) {
    if (sqlite3_exec(db, sql, NULL, NULL, NULL) == SQLITE_OK)
        return true;
    database_error(db, error);
    return false;
}

bool database_finish(sqlite3 *db, bool ok, struct error *error) {
    if (ok && database_run(db, "COMMIT", error))
        return true;
    // A full disk may have rolled it back already. The first error is the one to report.
    struct error ignored;
    if (!sqlite3_get_autocommit(db))
        (void)database_run(db, "ROLLBACK", &ignored);
    return false;
}

bool schema_read_version(sqlite3 *db, int *version, struct error *error) {
    sqlite3_stmt *statement;
    const bool ok =
        sqlite3_prepare_v2(db, "PRAGMA user_version", -1, &statement, NULL) == SQLITE_OK &&
        sqlite3_step(statement) == SQLITE_ROW;
    if (ok)
        *version = sqlite3_column_int(statement, 0);
    else
        database_error(db, error);
    sqlite3_finalize(statement);
    return ok && ((*version >= 0 && *version <= SCHEMA_VERSION) ||
                  error_set(error, "newer_format",
                            "the job store has version %d, and this fdtdd reads up to version %d; "
                            "run a newer fdtdd, or give this one another state folder",
                            *version, SCHEMA_VERSION));
}

static bool migrate(sqlite3 *db, int from, struct error *error) {
    char bump[48];
    (void)snprintf(bump, sizeof bump, "PRAGMA user_version = %d", from + 1);
    return database_run(db, "BEGIN IMMEDIATE", error) &&
           database_finish(
               db, database_run(db, migrations[from], error) && database_run(db, bump, error),
               error);
}

static bool bring_up_to_date(sqlite3 *db, struct error *error) {
    // Until the version is known, closing must not fold the log into the database.
    sqlite3_db_config(db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
    int version;
    if (!schema_read_version(db, &version, error))
        return false;
    sqlite3_db_config(db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 0, NULL);

    bool ok = database_run(
        db, "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON",
        error);
    for (; ok && version < SCHEMA_VERSION; version++)
        ok = migrate(db, version, error);
    return ok;
}

sqlite3 *database_connect(const char *name, int flags, struct error *error) {
    sqlite3 *db;
    if (sqlite3_open_v2(name, &db, flags, NULL) == SQLITE_OK &&
        row_checksums_define(db) == SQLITE_OK)
        return db;
    database_error(db, error);
    sqlite3_close(db);
    return NULL;
}

sqlite3 *schema_open(const char *path, struct error *error) {
    sqlite3 *db = database_connect(path, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, error);
    if (db && bring_up_to_date(db, error))
        return db;
    sqlite3_close(db);
    return NULL;
}

sqlite3 *schema_open_model(int version, struct error *error) {
    sqlite3 *db = database_connect(":memory:", SQLITE_OPEN_READWRITE, error);
    bool ok = db != NULL;
    for (int from = 0; ok && from < version; from++)
        ok = migrate(db, from, error);
    if (ok)
        return db;
    sqlite3_close(db);
    return NULL;
}
