// The record log's layout, version 1. Private to this folder and its tests.
//
// A log is a run of records, each a frame and then its payload, little-endian and a multiple of
// 8 bytes long. The first is the description, the last of a complete log is the seal, and between
// them `sequence` counts up without gaps. Checksums are zlib's CRC-32. The frame has one of its
// own, so that a reader can skip a payload unchecked.
//
// Records are only appended, so a crash can leave nothing worse than a bad tail. The next writer
// cuts it, and the seal with it, and then writes the same bytes again as the job is replayed.
//
// Every later version starts with the same magic and version field. Another type of payload is
// another kind of frame.
#ifndef FDTD_STORAGE_RECORDS_FRAME_H
#define FDTD_STORAGE_RECORDS_FRAME_H

#include <stddef.h>
#include <stdint.h>

#define RECORD_LOG_NAME "probes.log"
#define FRAME_MAGIC 0x52544446U // "FDTR"

enum { FRAME_VERSION = 1, FRAME_MAX_PAYLOAD_BYTES = 64 << 20 };

enum frame_kind {
    FRAME_DESCRIPTION = 1, // JSON, padded with spaces
    FRAME_SAMPLES = 2,     // float64 [component][step], in SI
    FRAME_SEAL = 3,        // no payload
};

struct frame {
    uint32_t magic;
    uint16_t version;
    uint16_t kind;
    int64_t sequence;
    uint32_t run;
    uint32_t monitor; // an index into the description's monitors
    int64_t first_step;
    uint32_t steps;
    uint32_t payload_bytes;
    uint32_t payload_checksum;
    uint32_t checksum; // of the bytes above
};

_Static_assert(sizeof(struct frame) == 48, "a frame has no padding");
_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "stored numbers are the host's");

uint32_t frame_checksum(const struct frame *frame);
uint32_t frame_payload_checksum(const struct frame *frame, const void *payload);

// Fills in the magic, the version and both checksums.
void frame_complete(struct frame *frame, const void *payload);

#endif
