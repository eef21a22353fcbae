// Reads all that a job has stored, and holds it against its checksums. A result file of version
// 0.1.0 has none, so only its length and its head are checked.
#ifndef FDTD_STORAGE_POINTS_CHECK_H
#define FDTD_STORAGE_POINTS_CHECK_H

#include "storage/records/reader.h"

struct job_check {
    const char *folder;          // its last name is the job's id; it need not exist
    enum record_log_state state; // RECORD_LOG_SEALED if, and only if, the job has succeeded
    int64_t points;              // of its plan; 0 without a sweep
    // Called for each file that is missing, damaged or unreadable. The message names its path.
    void (*report)(const struct error *fault, void *context);
    void *context;
};

// False if it has reported anything. The logs, the checkpoints and the index of a job that has not
// ended are left out, as its next worker mends them.
bool job_check_files(const struct job_check *check);

// A log that was stopped has no marked end, and nothing in a sweep's folder says how far it came.
// So a job that fails or is cancelled has the length of its logs and its points' results noted.
int64_t job_kept_bytes(const char *folder);

// Fails with "damaged_log" if the folder now has less.
bool job_check_kept(const char *folder, int64_t kept_bytes, struct error *error);

// The result file and the log in the folder of a job that has succeeded, or of a finished point.
bool finished_folder_check(const char *folder, struct error *error);

// Makes a point unfinished, given the fault that the check has found. Its next run mends it.
bool finished_folder_reopen(const char *folder, const struct error *fault, struct error *error);

#endif
