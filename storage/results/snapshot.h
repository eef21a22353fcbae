// A snapshot of the logs, seen as a result. Private to this folder.
#ifndef FDTD_STORAGE_RESULTS_SNAPSHOT_H
#define FDTD_STORAGE_RESULTS_SNAPSHOT_H

#include "storage/results/source.h"

// Its dimensions are t, z, y and x. Borrows the snapshot's name and coordinates. The caller
// releases result->attributes.
bool snapshot_describe(const struct record_snapshot *snapshot, int64_t frames,
                       struct result *result, struct error *error);

// Holds the frames that the snapshot has now. Keeps no pointer to its arguments.
struct result_source *snapshot_source_open(const char *folder, enum record_log_state state,
                                           const struct record_description *description,
                                           int64_t snapshot, struct error *error);

// Where the arrays of a snapshot begin in the result file, and how many frames they have.
bool result_file_locate(const char *folder, const struct record_snapshot *snapshot,
                        int64_t offsets[RECORD_COMPONENTS], int64_t *frames, struct error *error);

// Whether to look for the frames in the result file, given what came of opening their log. That
// file has them all, and a log may not: the logs go before the job counts as succeeded, and begin
// anew if a crash in between makes it run again. A finished run with neither has lost the file.
bool snapshot_is_exported(const char *folder, enum record_log_state state, enum record_status log);

#endif
