#include "storage/records/cursor.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

// The leading letter keeps spreadsheets and pandas from taking a cursor for a number.
void record_cursor_format(struct record_cursor cursor, int64_t job,
                          char text[RECORD_CURSOR_BYTES]) {
    const int64_t checked[] = {job, cursor.offset, cursor.checksum};
    uint32_t check = (uint32_t)crc32(0, (const Bytef *)checked, sizeof checked);
    (void)snprintf(text, RECORD_CURSOR_BYTES, "r%" PRIx64 "-%08" PRIx32 "-%08" PRIx32,
                   (uint64_t)cursor.offset, cursor.checksum, check);
}

bool record_cursor_parse(const char *text, int64_t job, struct record_cursor *cursor,
                         struct error *error) {
    if (text[0] == 'r') {
        char *rest;
        cursor->offset = strtoll(text + 1, &rest, 16);
        cursor->checksum = *rest == '-' ? (uint32_t)strtoul(rest + 1, NULL, 16) : 0;
        char expected[RECORD_CURSOR_BYTES];
        record_cursor_format(*cursor, job, expected);
        if (cursor->offset > 0 && cursor->offset < INT64_MAX / 2 && strcmp(text, expected) == 0)
            return true;
    }
    return error_set(error, "bad_cursor",
                     "this is not a cursor of job %" PRId64
                     ": copy one from a data record of its stream, or use from=STEP",
                     job);
}
