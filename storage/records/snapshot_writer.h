// The one writer of a job's snapshot logs (snapshot_log.h has the layout). One thread at a time may
// use it, and the job's record_writer, which holds the folder's lock, must be open meanwhile.
//
// Error codes, and what may follow each, are those of the record writer.
#ifndef FDTD_STORAGE_RECORDS_SNAPSHOT_WRITER_H
#define FDTD_STORAGE_RECORDS_SNAPSHOT_WRITER_H

#include "common/archive.h"
#include "storage/records/description.h"

// One component of one piece of a frame.
struct snapshot_fragment {
    int64_t snapshot; // an index into the description's snapshots
    int64_t step;
    const void *values;
    int64_t bytes;
    uint64_t checksum;
};

// Apart from the writer, so that one thread can do this while another writes.
uint64_t snapshot_checksum(const void *values, int64_t bytes);

struct snapshot_writer;

// Creates the logs, or recovers them. Keeps no pointer to its arguments.
struct snapshot_writer *snapshot_writer_open(const char *folder,
                                             const struct record_description *description,
                                             struct error *error);

// Writes the values from where they lie. Each snapshot's fragments come in the order of its log,
// from the first on. Those that it already holds are dropped, so after a crash the caller simply
// runs the job again.
bool snapshot_writer_append(struct snapshot_writer *writer,
                            const struct snapshot_fragment *fragments, int64_t count,
                            struct error *error);

// All frames of this run before the returned step have been appended.
int64_t snapshot_writer_steps(const struct snapshot_writer *writer, int64_t run);

// Marks the logs of a run that has reached its end as complete. It does not sync them: the result
// file will take their place, and until it has, a power cut only makes the job run again.
bool snapshot_writer_seal(struct snapshot_writer *writer, int64_t run, struct error *error);

// Makes all that was appended survive a power cut. For a checkpoint, or a job that stops early.
bool snapshot_writer_sync(struct snapshot_writer *writer, struct error *error);

// Saves how far each log has got. After restoring, fragments come from there on, and the logs of
// earlier runs are to be sealed again.
void snapshot_writer_archive(struct snapshot_writer *writer, struct archive *archive);

// Accepts NULL.
void snapshot_writer_close(struct snapshot_writer *writer);

// Once the result file is published. The space of logs that are open is freed by closing them.
bool snapshot_logs_remove(const char *folder, int64_t count, struct error *error);

#endif
