// The store is asked for one row at a time, as a reader that stayed would make a daemon's log grow.
// A fault counts only if its row is still there afterwards.
#include "storage/jobs/audit.h"

#include "common/files.h"
#include "common/upload_check.h"
#include "storage/checkpoints/checkpoint.h"
#include "storage/jobs/examination.h"
#include "storage/jobs/row_checksums.h"
#include "storage/jobs/schema.h"
#include "storage/jobs/statement.h"
#include "storage/jobs/upload_table.h"
#include "storage/points/check.h"
#include "storage/points/points.h"

#include <inttypes.h>
#include <stdio.h>

struct auditor {
    struct audit *audit;
    const char *folder;
    struct store store;
    int version;
    int64_t job; // the one in hand
};

static void report(struct auditor *auditor, const struct error *fault) {
    auditor->audit->faults++;
    auditor->audit->report(fault->message);
}

static void report_for_job(const struct error *fault, void *context) {
    struct auditor *auditor = context;
    struct error line;
    bool found;
    if (store_has(&auditor->store, auditor->job, &found, &line) && !found)
        return;
    error_format(&line, fault->code, "", "job %" PRId64 ": %s", auditor->job, fault->message);
    report(auditor, &line);
}

static void audit_checkpoints(struct auditor *auditor, const char *folder, const char *input,
                              size_t size) {
    struct error fault;
    if (!checkpoint_check(folder, CHECKPOINT_LATEST_NAME, input, size, &fault))
        report_for_job(&fault, auditor);
    if (!checkpoint_check(folder, CHECKPOINT_EARLIER_NAME, input, size, &fault))
        report_for_job(&fault, auditor);
}

// A point's input is not stored.
static bool audit_point(int64_t point, const char *folder, void *auditor, struct error *error) {
    (void)point, (void)error;
    audit_checkpoints(auditor, folder, NULL, 0);
    return true;
}

static void audit_unfinished(struct auditor *auditor, const char *folder) {
    struct error fault;
    struct statement query =
        statement_begin(&auditor->store, "SELECT bytes FROM inputs WHERE job = ?1", &fault);
    statement_bind_number(&query, 1, auditor->job);
    sqlite3_value *input = statement_next_row(&query)
                               ? sqlite3_value_dup(sqlite3_column_value(query.handle, 0))
                               : NULL;
    if (!statement_end(&query) || !point_visit_all(folder, audit_point, auditor, &fault))
        report_for_job(&fault, auditor);
    if (input)
        audit_checkpoints(auditor, folder, sqlite3_value_blob(input),
                          (size_t)sqlite3_value_bytes(input));
    sqlite3_value_free(input);
}

#define NEXT_JOB(input_is_sound)                                                                   \
    "SELECT id, state, iif(json_valid(plan), json_extract(plan, '$.points'), 0), "                 \
    "job IS NOT NULL AND " input_is_sound                                                          \
    " FROM jobs LEFT JOIN inputs ON job = id WHERE id > ?1 ORDER BY id LIMIT 1"

// Leaves auditor->job at 0 after the last.
static bool audit_next_job(struct auditor *auditor, struct error *error) {
    struct statement query = statement_begin(
        &auditor->store,
        auditor->version >= SCHEMA_WITNESSED ? NEXT_JOB(INPUT_IS_SOUND) : NEXT_JOB("1"), error);
    statement_bind_number(&query, 1, auditor->job);
    auditor->job = 0;
    if (!statement_next_row(&query))
        return statement_end(&query);
    char name[32], path[PATH_MAX];
    struct job_check check = {path, RECORD_LOG_GROWING, sqlite3_column_int64(query.handle, 2),
                              report_for_job, auditor};
    enum job_state state;
    if (job_state_from_name(statement_text(&query, 1), &state) && state >= JOB_SUCCEEDED)
        check.state = state == JOB_SUCCEEDED ? RECORD_LOG_SEALED : RECORD_LOG_STOPPED;
    const bool has_input = sqlite3_column_int(query.handle, 3);
    auditor->job = sqlite3_column_int64(query.handle, 0);
    (void)snprintf(name, sizeof name, JOBS_FOLDER_NAME "/%" PRId64, auditor->job);
    if (!statement_end(&query) || !file_path(path, auditor->folder, name, error))
        return false;
    if (!has_input)
        report_for_job(&(struct error){.message = "its input in " DATABASE_NAME " is damaged"},
                       auditor);
    if (has_input && check.state == RECORD_LOG_GROWING)
        audit_unfinished(auditor, path);
    (void)job_check_files(&check); // Its faults are counted as they are reported.
    auditor->audit->jobs++;
    return true;
}

static bool audit_jobs(struct auditor *auditor, struct error *error) {
    bool ok;
    do
        ok = audit_next_job(auditor, error);
    while (ok && auditor->job > 0);
    return ok;
}

// Leaves the id empty after the last.
static bool find_next_upload(struct store *store, struct upload_id *id, struct error *error) {
    const struct upload_id before = *id;
    *id = (struct upload_id){0};
    struct statement query =
        statement_begin(store, "SELECT id FROM uploads WHERE id > ?1 ORDER BY id LIMIT 1", error);
    statement_bind_text(&query, 1, before.text);
    if (statement_next_row(&query) && !upload_id_parse(statement_text(&query, 0), id))
        query.ok = error_set(error, "store_failed", "the job store has a malformed upload");
    return statement_end(&query);
}

static bool audit_uploads(struct auditor *auditor, struct error *error) {
    char path[PATH_MAX];
    struct upload_id id = {0};
    bool ok = file_path(path, auditor->folder, UPLOADS_FOLDER_NAME, error);
    while (ok && (ok = find_next_upload(&auditor->store, &id, error)) && id.text[0]) {
        struct error fault;
        bool is_faulty = false;
        if (!upload_check_file(path, &id, &fault))
            ok = store_has_upload(&auditor->store, id.text, &is_faulty, error);
        if (ok && is_faulty)
            report(auditor, &fault);
        auditor->audit->uploads++;
    }
    return ok;
}

bool audit_folder(const char *folder, struct audit *audit, struct error *error) {
    struct examination found;
    if (!examine_folder(folder, true, &found, error) ||
        !examination_has_store(&found, folder, error))
        return false;
    struct auditor auditor = {.audit = audit, .folder = folder, .version = found.version};
    if (found.witness_finding == WITNESS_DAMAGED)
        report(&auditor,
               &(struct error){.message = WITNESS_NAME " is damaged, so the daemon will "
                                                       "take the folder for a restored backup"});
    auditor.store.db = examination_connect(folder, true, error);
    const bool ok =
        auditor.store.db && audit_uploads(&auditor, error) && audit_jobs(&auditor, error);
    sqlite3_close(auditor.store.db);
    return ok;
}
