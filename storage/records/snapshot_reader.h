// Reads a snapshot's log at any place, with no lock. Only whole frames count.
//
// Error codes are those of the record reader.
#ifndef FDTD_STORAGE_RECORDS_SNAPSHOT_READER_H
#define FDTD_STORAGE_RECORDS_SNAPSHOT_READER_H

#include "storage/records/reader.h"

#include <limits.h>

struct snapshot_reader {
    const struct record_snapshot *snapshot;
    char path[PATH_MAX];
    int fd;
    // What the log held when it was opened.
    int64_t frames;
    bool sealed;
};

// RECORD_NONE if there is no log: not yet, or no longer. Close the reader whatever the outcome.
enum record_status snapshot_reader_open(struct snapshot_reader *reader, const char *folder,
                                        const struct record_description *description,
                                        int64_t snapshot, struct error *error);
void snapshot_reader_close(struct snapshot_reader *reader);

// One component of a piece of one of those frames. RECORD_NONE if a writer has yet to mend it.
enum record_status snapshot_reader_read(const struct snapshot_reader *reader,
                                        enum record_log_state state, struct snapshot_place place,
                                        int component, void *values, struct error *error);

#endif
