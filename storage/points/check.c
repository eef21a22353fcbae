#include "storage/points/check.h"

#include "common/checked.h"
#include "storage/points/points.h"
#include "storage/records/frame.h"
#include "storage/records/writer.h"
#include "storage/results/snapshot_tail.h"
#include "storage/results/source.h"

#include <dirent.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static bool check_samples(struct record_reader *reader, enum record_log_state state,
                          const struct record_description *description, struct error *error) {
    bool *wanted = malloc((size_t)description->monitor_count + 1);
    if (!wanted)
        return error_no_memory(error);
    memset(wanted, true, (size_t)description->monitor_count);
    struct record record;
    enum record_status status = RECORD_FOUND;
    while (status == RECORD_FOUND)
        status = record_reader_next(reader, state, wanted, &record, error);
    free(wanted);
    return status == RECORD_NONE;
}

static bool check_frames(const char *folder, const struct record_description *description,
                         struct error *error) {
    struct snapshot_tail *tail = snapshot_tail_open(folder, description, error);
    bool ok = tail != NULL;
    for (int64_t s = 0; ok && s < description->snapshot_count; s++)
        ok = snapshot_tail_add(tail, s, 0, NULL, error);
    struct snapshot_piece piece;
    enum record_status status = ok ? RECORD_FOUND : RECORD_FAILED;
    while (status == RECORD_FOUND)
        status = snapshot_tail_next(tail, RECORD_LOG_STOPPED, NULL, &piece, error);
    snapshot_tail_close(tail);
    return status == RECORD_NONE;
}

// The frames of a sealed job are in its result file.
static bool check_logs(const char *folder, enum record_log_state state, struct error *error) {
    struct record_reader *reader = record_reader_open(folder, error);
    if (!reader)
        return false;
    const struct record_description *description;
    const enum record_status status = record_reader_describe(reader, state, &description, error);
    const bool sound =
        status == RECORD_NONE ||
        (status == RECORD_FOUND && check_samples(reader, state, description, error) &&
         (state == RECORD_LOG_SEALED || check_frames(folder, description, error)));
    record_reader_close(reader);
    return sound;
}

bool finished_folder_check(const char *folder, struct error *error) {
    return result_file_check(folder, error) && check_logs(folder, RECORD_LOG_SEALED, error);
}

bool finished_folder_reopen(const char *folder, const struct error *fault, struct error *error) {
    struct error ignored;
    // A writer leaves a newer log alone. Beside a sound result file, that one is only damaged.
    if (strcmp(fault->code, "newer_format") == 0) {
        if (!result_file_check(folder, &ignored)) {
            *error = *fault;
            return false;
        }
        if (!record_log_remove(folder, error))
            return false;
    }
    return result_file_remove(folder, error);
}

static bool judge(const struct job_check *check, bool sound, const struct error *error) {
    if (!sound)
        check->report(error, check->context);
    return sound;
}

static bool check_folder(const struct job_check *check, const char *folder) {
    const enum record_log_state state =
        result_file_exists(folder) ? RECORD_LOG_SEALED : check->state;
    if (state == RECORD_LOG_GROWING)
        return true;
    struct error error;
    const bool sound =
        state != RECORD_LOG_SEALED || judge(check, result_file_check(folder, &error), &error);
    // A log that is not sealed may lie beside a result file, if the job was being run again.
    const enum record_log_state logs =
        check->state == RECORD_LOG_SEALED || record_log_is_sealed(folder) ? state : check->state;
    return (logs == RECORD_LOG_GROWING || judge(check, check_logs(folder, logs, &error), &error)) &&
           sound;
}

static bool check_index(const struct job_check *check, struct error *error) {
    json_t *index;
    char path[PATH_MAX];
    const bool read = point_index_read(check->folder, &index, error);
    const bool missing = read && !index && check->state == RECORD_LOG_SEALED;
    json_decref(index);
    return missing ? file_path(path, check->folder, POINT_INDEX_NAME, error) &&
                         stored_file_is(path, "missing", error)
                   : read;
}

static bool check_sweep(const struct job_check *check) {
    struct error error;
    bool sound =
        check->state == RECORD_LOG_GROWING || judge(check, check_index(check, &error), &error);
    if (check->state == RECORD_LOG_SEALED || result_file_exists(check->folder))
        sound &= judge(check, result_file_check(check->folder, &error), &error);
    for (int64_t point = 0; point < check->points; point++) {
        char folder[PATH_MAX];
        sound &= judge(check, point_folder(folder, check->folder, point, &error), &error) &&
                 check_folder(check, folder);
    }
    return sound;
}

bool job_check_files(const struct job_check *check) {
    return check->points > 0 ? check_sweep(check) : check_folder(check, check->folder);
}

// Beside a result file, a snapshot's log is only a leftover.
static bool add_kept(int64_t point, const char *folder, void *context, struct error *error) {
    (void)error;
    int64_t *bytes = context;
    const char *logs = result_file_exists(folder) ? RECORD_LOG_NAME : "*.log";
    DIR *listing = opendir(folder);
    if (!listing)
        return true;
    struct stat status;
    for (const struct dirent *item; (item = readdir(listing));)
        if ((fnmatch(logs, item->d_name, 0) == 0 ||
             (point >= 0 && strcmp(item->d_name, RESULT_FILE_NAME) == 0)) &&
            fstatat(dirfd(listing), item->d_name, &status, 0) == 0)
            *bytes = size_add(*bytes, status.st_size);
    closedir(listing);
    return true;
}

int64_t job_kept_bytes(const char *folder) {
    int64_t bytes = 0;
    struct error ignored;
    (void)add_kept(-1, folder, &bytes, &ignored);
    (void)point_visit_all(folder, add_kept, &bytes, &ignored);
    return bytes;
}

bool job_check_kept(const char *folder, int64_t kept_bytes, struct error *error) {
    const int64_t lost = kept_bytes > 0 ? kept_bytes - job_kept_bytes(folder) : 0;
    return lost <= 0 ||
           error_set(error, "damaged_log",
                     "files in %s are cut short or missing, by %" PRId64 " bytes in all: restore "
                     "them from a backup, or submit the job again. A sweep's finished points can "
                     "still be read, with ?point=N",
                     folder, lost);
}
