// SQLite has no checksums, and its own check passes a flipped bit in a value that no index holds.
// So the rows of jobs, inputs and tokens carry one of their own. Private to this folder.
//
// A NULL stands for none: the row is of version 0.1.0, or was changed by hand through SQL.
#ifndef FDTD_STORAGE_JOBS_ROW_CHECKSUMS_H
#define FDTD_STORAGE_JOBS_ROW_CHECKSUMS_H

#include <sqlite3.h>

// In the order of enum column in store.c.
#define JOB_COLUMNS                                                                                \
    "id, owner, state, submitted, started, ended, attempts, backend, priority, disk_bytes, "       \
    "crashes, saved_steps, kept_bytes, name, plan, warnings, progress, stats, stop_reason, "       \
    "error, tuning, pause_wanted"

#define JOB_CHECKSUM "checksum(" JOB_COLUMNS ", idempotency_key)"
#define INPUT_CHECKSUM "checksum(job, log_description, bytes)"
#define TOKEN_CHECKSUM "checksum(id, hash, owner, name, scope, created, suspended)"

#define JOB_IS_SOUND "coalesce(jobs.checksum = " JOB_CHECKSUM ", 1)"
#define INPUT_IS_SOUND "coalesce(inputs.checksum = " INPUT_CHECKSUM ", 1)"
#define TOKEN_IS_SOUND "coalesce(tokens.checksum = " TOKEN_CHECKSUM ", 1)"

// Gives the connection the function checksum(VALUE, ...). Returns SQLite's code.
int row_checksums_define(sqlite3 *db);

#endif
