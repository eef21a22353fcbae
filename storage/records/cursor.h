// A cursor says how far a stream has got in one job's logs. Clients see it as an opaque string.
#ifndef FDTD_STORAGE_RECORDS_CURSOR_H
#define FDTD_STORAGE_RECORDS_CURSOR_H

#include "common/error.h"

#include <stdint.h>

// A record of the probes' log.
struct record_cursor {
    int64_t offset;    // of the record in the log; 0 for none
    uint32_t checksum; // of the record's frame
};

// A piece of a snapshot's frame.
struct snapshot_place {
    int64_t snapshot, frame, piece;
};

// The last record and the last piece that were given.
struct stream_cursor {
    struct record_cursor record;
    bool has_piece;
    struct snapshot_place piece;
    int64_t point; // of a sweep, whose logs those are in; else 0
};

enum { STREAM_CURSOR_BYTES = 72 }; // with the NUL

// The text has check digits that depend on the job, so a mistyped cursor or another job's is
// refused, as "bad_cursor", without a look at the logs.
void stream_cursor_format(const struct stream_cursor *cursor, int64_t job,
                          char text[STREAM_CURSOR_BYTES]);
bool stream_cursor_parse(const char *text, int64_t job, struct stream_cursor *cursor,
                         struct error *error);

#endif
