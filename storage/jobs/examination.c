#include "storage/jobs/examination.h"

#include "common/checked.h"
#include "common/files.h"
#include "storage/jobs/change.h"
#include "storage/jobs/row_checksums.h"
#include "storage/jobs/schema.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define JOURNAL_NAME DATABASE_NAME "-journal"

enum { BUSY_MILLISECONDS = 10000, PAGE_BYTES = 4096, ID_DIGITS = 15 };

#define harm(error, ...) error_set(error, "store_failed", __VA_ARGS__)

// What a folder holds

struct contents {
    int64_t database_bytes, log_bytes; // 0 if there is no such file
    bool has_journal, has_jobs, has_uploads;
    char stranger[NAME_MAX + 1];   // any name that a first start would not have left
    char stored[2 * NAME_MAX + 2]; // any name in jobs/ or files/
};

int64_t id_of_name(const char *name) {
    const size_t digits = strspn(name, "0123456789");
    return name[0] != '0' && !name[digits] && digits <= ID_DIGITS ? strtoll(name, NULL, 10) : 0;
}

static bool survey_part(const char *folder, const char *part, struct contents *contents,
                        int64_t *last_id, struct error *error) {
    char path[PATH_MAX];
    if (!file_path(path, folder, part, error))
        return false;
    DIR *listing = opendir(path);
    if (!listing)
        return errno == ENOENT || errno == ENOTDIR || file_error(error, "read", path);
    for (const struct dirent *item; (item = readdir(listing));) {
        if (strcmp(item->d_name, ".") == 0 || strcmp(item->d_name, "..") == 0 ||
            strcmp(item->d_name, "lost+found") == 0)
            continue;
        (void)snprintf(contents->stored, sizeof contents->stored, "%s/%s", part, item->d_name);
        if (last_id)
            *last_id = size_max(*last_id, id_of_name(item->d_name));
    }
    closedir(listing);
    return true;
}

// False for what is another's. A mount has lost+found, and the service's home its hidden files.
static bool note_item(const char *name, const struct stat *status, struct contents *contents,
                      struct examination *found) {
    if (name[0] == '.' || strcmp(name, "lost+found") == 0 || S_ISSOCK(status->st_mode))
        return true;
    if (S_ISDIR(status->st_mode)) {
        const bool jobs = strcmp(name, JOBS_FOLDER_NAME) == 0;
        const bool uploads = strcmp(name, UPLOADS_FOLDER_NAME) == 0;
        contents->has_jobs |= jobs;
        contents->has_uploads |= uploads;
        return jobs || uploads;
    }
    if (strcmp(name, DATABASE_NAME) == 0)
        contents->database_bytes = status->st_size;
    else if (strcmp(name, DATABASE_LOG_NAME) == 0)
        contents->log_bytes = status->st_size;
    else if (strcmp(name, JOURNAL_NAME) == 0)
        contents->has_journal = true;
    else if (strcmp(name, LOCK_NAME) == 0)
        found->has_lock = true;
    else
        return strcmp(name, DATABASE_NAME "-shm") == 0 || strcmp(name, WITNESS_NAME) == 0 ||
               strcmp(name, WITNESS_DRAFT_NAME) == 0;
    return strcmp(name, LOCK_NAME) != 0 || status->st_size == 0;
}

static bool survey(const char *folder, struct contents *contents, struct examination *found,
                   struct error *error) {
    DIR *listing = opendir(folder);
    if (!listing)
        return file_error(error, "read", folder);
    for (const struct dirent *item; (item = readdir(listing));) {
        struct stat status = {0};
        (void)fstatat(dirfd(listing), item->d_name, &status, 0);
        if (!note_item(item->d_name, &status, contents, found))
            (void)snprintf(contents->stranger, sizeof contents->stranger, "%s", item->d_name);
    }
    closedir(listing);
    return survey_part(folder, UPLOADS_FOLDER_NAME, contents, NULL, error) &&
           survey_part(folder, JOBS_FOLDER_NAME, contents, &found->last_folder, error);
}

// Others have folders such as jobs/2024 too.
static bool holds_job(const char *folder, int64_t id) {
    static const char *const names[] = {"input.json", "probes.log", "sweep.json"};
    char path[PATH_MAX];
    for (size_t n = 0; n < COUNT_OF(names); n++)
        if (snprintf(path, sizeof path, "%s/" JOBS_FOLDER_NAME "/%" PRId64 "/%s", folder, id,
                     names[n]) < PATH_MAX &&
            access(path, F_OK) == 0)
            return true;
    return false;
}

// Reading the store

// "file:PATH?OPTIONS", which the caller frees with sqlite3_free.
static char *uri_of(const char *path, const char *options) {
    sqlite3_str *uri = sqlite3_str_new(NULL);
    sqlite3_str_appendall(uri, "file:");
    for (const char *c = path; *c; c++)
        sqlite3_str_appendf(uri, "%%%02x", (unsigned char)*c);
    sqlite3_str_appendf(uri, "?%s", options);
    return sqlite3_str_finish(uri);
}

// An ordinary reader creates the log and its index, or rewrites the index. One that takes no locks
// and has the database to itself keeps the index in memory. Without a log, no daemon has it open.
sqlite3 *examination_connect(const char *folder, bool in_use, struct error *error) {
    char path[PATH_MAX], log[PATH_MAX];
    if (!file_path(path, folder, DATABASE_NAME, error) ||
        !file_path(log, folder, DATABASE_LOG_NAME, error))
        return NULL;
    struct stat status;
    const bool has_log = stat(log, &status) == 0 && (in_use || status.st_size > 0);
    char *uri = uri_of(path, !has_log ? "immutable=1" : in_use ? "" : "vfs=unix-none");
    if (!uri) {
        (void)error_no_memory(error);
        return NULL;
    }
    sqlite3 *db = database_connect(uri, SQLITE_OPEN_READONLY | SQLITE_OPEN_URI, error);
    sqlite3_free(uri);
    if (!db) {
        error_format(error, "io_error", "", "cannot open %s; be fdtdd's user, or root", path);
        return NULL;
    }
    sqlite3_busy_timeout(db, BUSY_MILLISECONDS);
    sqlite3_db_config(db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
    if (in_use || database_run(db, "PRAGMA locking_mode = EXCLUSIVE", error))
        return db;
    sqlite3_close(db);
    return NULL;
}

static bool count(struct store *store, const char *sql, int64_t *number, struct error *error) {
    struct statement query = statement_begin(store, sql, error);
    return statement_read_number(&query, number);
}

// It may have more, such as an admin's index.
static bool check_schema(struct store *store, int version, struct error *error) {
    struct store model = {.db = schema_open_model(version, error)};
    if (!model.db)
        return false;
    struct statement parts = statement_begin(
        &model, "SELECT name, replace(sql, ' ', '') FROM sqlite_schema WHERE sql NOT NULL", error);
    while (statement_next_row(&parts)) {
        struct statement query = statement_begin(
            store, "SELECT 1 FROM sqlite_schema WHERE replace(sql, ' ', '') = ?1", error);
        statement_bind_text(&query, 1, statement_text(&parts, 1));
        int64_t same;
        parts.ok = statement_read_number(&query, &same) &&
                   (same || harm(error, "the definition of \"%s\" is not this program's",
                                 statement_text(&parts, 0)));
    }
    const bool ok = statement_end(&parts);
    sqlite3_close(model.db);
    return ok;
}

// Fails with the text of the query's first row, if it has one.
static bool expect_no_row(struct store *store, const char *sql, struct error *error) {
    struct statement query = statement_begin(store, sql, error);
    if (statement_next_row(&query))
        query.ok = harm(error, "%.200s", statement_text(&query, 0));
    return statement_end(&query);
}

static bool check_pages(struct store *store, struct error *error) {
    struct statement query = statement_begin(store, "PRAGMA integrity_check(1)", error);
    if (statement_next_row(&query) && strcmp(statement_text(&query, 0), "ok") != 0) {
        // A heading may come before the finding.
        const char *finding = statement_text(&query, 0), *line = strrchr(finding, '\n');
        query.ok = harm(error, "%.200s", line ? line + 1 : finding);
    }
    return statement_end(&query);
}

// Inputs are checked as they are read.
static bool check_rows(struct store *store, int version, struct error *error) {
    return check_pages(store, error) &&
           (version < SCHEMA_WITNESSED ||
            expect_no_row(store,
                          "SELECT 'the record of job ' || id || ' has changed' FROM jobs "
                          "WHERE NOT " JOB_IS_SOUND " UNION ALL "
                          "SELECT 'the record of token ' || id || ' has changed' FROM tokens "
                          "WHERE NOT " TOKEN_IS_SOUND,
                          error));
}

// Sets *is_ours once that is plain.
static bool read_store(struct store *store, struct examination *found, bool *is_ours,
                       struct error *error) {
    int64_t parts, own_tables;
    if (!database_run(store->db, "BEGIN", error) ||
        !count(store, "SELECT count(*) FROM sqlite_schema", &parts, error) ||
        !count(store,
               "SELECT count(*) FROM sqlite_schema WHERE name IN ('jobs_by_key', 'uploaders')",
               &own_tables, error))
        return false;
    *is_ours |= own_tables == 2;
    if (!schema_read_version(store->db, &found->version, error))
        return false;
    if (found->version == 0)
        return parts == 0 || harm(error, "it has no version");
    return check_schema(store, found->version, error) && check_rows(store, found->version, error) &&
           (found->version >= SCHEMA_WITNESSED
                ? history_read(store, &found->history, error)
                : history_last_id(store, "jobs", &found->history.last_job, error));
}

// Judging

static bool refuse_foreign(const char *folder, const char *name, struct error *error) {
    return error_set(error, "bad_setting",
                     "%s is not a state folder of fdtdd, as it holds \"%s\"; nothing in it was "
                     "changed. Name its state folder, or for a first start a new or empty one",
                     folder, name);
}

// The error says what is wrong so far.
static bool refuse_harmed(const char *folder, struct examination *found, struct error *error) {
    found->harmed = true;
    return harm(error,
                "%s. Nothing was changed. If you have the latest files, restore jobs.db and "
                "jobs.db-wal. To go on with what is left, which deletes no result or upload, and "
                "brings back no id or token, run: fdtdd-backup --repair %s",
                error->message, folder);
}

static bool is_damage(sqlite3 *db, const struct witness *witness, const struct error *error) {
    if (strcmp(error->code, "newer_format") == 0)
        return witness->writes > 0 && witness->store_version <= SCHEMA_VERSION;
    const int code = sqlite3_errcode(db);
    return strcmp(error->code, "store_failed") == 0 && code != SQLITE_CANTOPEN &&
           code != SQLITE_NOMEM && code != SQLITE_BUSY && code != SQLITE_PERM;
}

static bool examine_store(const char *folder, bool in_use, bool is_ours, struct examination *found,
                          struct error *error) {
    struct store store = {.db = examination_connect(folder, in_use, error)};
    if (!store.db)
        return false;
    const bool ok = read_store(&store, found, &is_ours, error);
    const bool damaged = !ok && is_damage(store.db, &found->witness, error);
    sqlite3_close(store.db);
    if (ok)
        return true;
    if (!is_ours && (damaged || strcmp(error->code, "newer_format") == 0))
        return refuse_foreign(folder, DATABASE_NAME, error);
    error_format(error, error->code, "", "%s/" DATABASE_NAME "%s: %s", folder,
                 damaged ? " is damaged" : "", error->message);
    return damaged && refuse_harmed(folder, found, error);
}

static bool check_not_behind(const struct examination *found, struct error *error) {
    const struct history *now = &found->history, *then = &found->witness.history;
    if (then->changes > 0 && now->identity && now->identity != then->identity)
        return harm(error, "the job store is not the one that " WITNESS_NAME " knows");
    if (now->changes < then->changes || now->last_job < then->last_job ||
        (then->changes > 0 && now->last_token < then->last_token))
        return harm(error,
                    "the job store has gone back: it ends with change %" PRId64 " and job %" PRId64
                    ", but had reached change %" PRId64 " and job %" PRId64 ". jobs.db-wal is "
                    "damaged or lost, or jobs.db is an older one",
                    now->changes, now->last_job, then->changes, then->last_job);
    // A new job would be given that id, and with it another job's data.
    if (found->last_folder > now->last_job)
        return harm(error,
                    "jobs/%" PRId64 " is newer than the job store, which ends with job %" PRId64,
                    found->last_folder, now->last_job);
    return true;
}

// The store is read last, as a running daemon keeps it ahead of the witness and the folders.
bool examine_folder(const char *folder, bool in_use, struct examination *found,
                    struct error *error) {
    *found = (struct examination){0};
    struct contents contents = {0};
    if (!witness_read(folder, &found->witness, &found->witness_finding, error) ||
        !survey(folder, &contents, found, error))
        return false;
    const bool is_ours =
        found->witness.writes > 0 || (contents.has_jobs && contents.has_uploads &&
                                      (found->has_lock || holds_job(folder, found->last_folder)));
    // A first start that was cut off may leave a torn first page, which its journal undoes.
    if (contents.database_bytes > (contents.has_journal ? PAGE_BYTES : 0) &&
        !examine_store(folder, in_use, is_ours, found, error))
        return false;
    if (found->version > 0)
        return check_not_behind(found, error) || refuse_harmed(folder, found, error);

    const char *name = contents.stored[0] ? contents.stored : contents.stranger;
    if (!is_ours)
        return !name[0] || refuse_foreign(folder, name, error);
    if (!contents.stored[0] && found->witness.history.changes == 0 && contents.log_bytes == 0)
        return !name[0] || found->witness.writes > 0 || refuse_foreign(folder, name, error);
    error_format(error, "store_failed", "", "the job store of %s is lost or empty", folder);
    return refuse_harmed(folder, found, error);
}

bool examination_has_store(const struct examination *found, const char *folder,
                           struct error *error) {
    return found->version > 0 ||
           error_set(error, "bad_setting", "%s has no job store; name fdtdd's state folder",
                     folder);
}
