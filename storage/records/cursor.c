#include "storage/records/cursor.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

// rOFFSET-CHECKSUM-CHECK, or rOFFSET-CHECKSUM.SNAPSHOT.FRAME.PIECE-CHECK, and before either pPOINT
// unless that is 0. The longest just fits. The leading letter keeps spreadsheets and pandas from
// taking a cursor for a number.
void stream_cursor_format(const struct stream_cursor *cursor, int64_t job,
                          char text[STREAM_CURSOR_BYTES]) {
    const struct snapshot_place *place = &cursor->piece;
    int length = cursor->point > 0 ? sprintf(text, "p%" PRIx16, (uint16_t)cursor->point) : 0;
    length += sprintf(text + length, "r%" PRIx64 "-%08" PRIx32, (uint64_t)cursor->record.offset,
                      cursor->record.checksum);
    if (cursor->has_piece)
        length +=
            sprintf(text + length, ".%" PRIx16 ".%" PRIx32 ".%" PRIx64, (uint16_t)place->snapshot,
                    (uint32_t)place->frame, (uint64_t)place->piece);
    const uLong check =
        crc32(crc32(0, (const Bytef *)&job, sizeof job), (const Bytef *)text, (uInt)length);
    (void)sprintf(text + length, "-%08" PRIx32, (uint32_t)check);
}

// The number after a mark, or 0 if there is no such mark.
static uint64_t read_field(const char **text, char mark) {
    if (**text != mark)
        return 0;
    char *rest;
    const uint64_t number = strtoull(*text + 1, &rest, 16);
    *text = rest;
    return number;
}

bool stream_cursor_parse(const char *text, int64_t job, struct stream_cursor *cursor,
                         struct error *error) {
    // What is cut from a number here makes the texts differ.
    const uint64_t most = INT64_MAX / 2;
    const char *rest = text;
    cursor->point = (uint16_t)read_field(&rest, 'p');
    cursor->record.offset = (int64_t)(read_field(&rest, 'r') & most);
    cursor->record.checksum = (uint32_t)read_field(&rest, '-');
    cursor->has_piece = *rest == '.';
    cursor->piece.snapshot = (uint16_t)read_field(&rest, '.');
    cursor->piece.frame = (uint32_t)read_field(&rest, '.');
    cursor->piece.piece = (int64_t)(read_field(&rest, '.') & most);
    char expected[STREAM_CURSOR_BYTES];
    stream_cursor_format(cursor, job, expected);
    if (strcmp(text, expected) == 0)
        return true;
    return error_set(error, "bad_cursor",
                     "this is not a cursor of job %" PRId64
                     ": copy one from a data record of its stream, or use from=STEP",
                     job);
}
