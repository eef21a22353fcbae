// A cursor names one record of one job's log. Clients see it as an opaque string.
#ifndef FDTD_STORAGE_RECORDS_CURSOR_H
#define FDTD_STORAGE_RECORDS_CURSOR_H

#include "common/error.h"

#include <stdint.h>

struct record_cursor {
    int64_t offset;    // of the record in the log
    uint32_t checksum; // of the record's frame
};

enum { RECORD_CURSOR_BYTES = 40 }; // with the NUL

// The text has check digits that depend on the job, so a mistyped cursor or another job's is
// refused, as "bad_cursor", without a look at the log.
void record_cursor_format(struct record_cursor cursor, int64_t job, char text[RECORD_CURSOR_BYTES]);
bool record_cursor_parse(const char *text, int64_t job, struct record_cursor *cursor,
                         struct error *error);

#endif
