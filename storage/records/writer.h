// The one writer of a job's record log (frame.h has the layout). One thread at a time may use it.
//
// Error codes: "locked" (another writer lives), "newer_format", "log_mismatch" (the log is of
// another description), "disk_full", "io_error", "out_of_memory". After "disk_full" the same call
// may be repeated, and after any other error the writer may only be closed. A sync that is repeated
// fails with "lost_writes" if the first one cost records: open the log anew, and compute them
// again. The process must ignore SIGXFSZ for a file-size limit to be an error.
#ifndef FDTD_STORAGE_RECORDS_WRITER_H
#define FDTD_STORAGE_RECORDS_WRITER_H

#include "common/archive.h"
#include "storage/records/description.h"

struct record_writer;

// Locks the folder, which must exist, until the writer is closed or its process dies. Creates the
// log, also for no monitors, or recovers it: all from the first torn or damaged record on is cut.
// Keeps no pointer to its arguments.
struct record_writer *record_writer_open(const char *folder,
                                         const struct record_description *description,
                                         struct error *error);

// Appends `steps` samples of every monitor; readers see them on return. `samples` is
// [step][channel] in SI, where the channels are all monitors' components in the description's
// order. Runs rise, and each counts its steps from 0 without gaps. The samples of a monitor that
// records another run are dropped. So are those that the log already holds, so after a crash the
// caller simply runs the job again.
bool record_writer_append(struct record_writer *writer, int64_t run, int64_t first_step,
                          int64_t steps, const double *samples, struct error *error);

// Makes all that was appended survive a power cut. For a checkpoint, or a run that stops early.
bool record_writer_sync(struct record_writer *writer, struct error *error);

// Saves how far the log has got, which must be synced. Restoring checks that it is still that long.
void record_writer_archive(struct record_writer *writer, struct archive *archive);

// Marks the log as complete, and syncs it. The log of a job that succeeds must be sealed.
bool record_writer_seal(struct record_writer *writer, struct error *error);

// Releases the lock, so call it after the results are published. Accepts NULL.
void record_writer_close(struct record_writer *writer);

// False too if the log cannot be read.
bool record_log_is_sealed(const char *folder);

// The first step in deleting a job's folder, so that a reader who misses a file can tell why.
bool record_log_remove(const char *folder, struct error *error);

#endif
