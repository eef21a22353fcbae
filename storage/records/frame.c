#include "storage/records/frame.h"

#include <zlib.h>

uint32_t frame_checksum(const struct frame *frame) {
    return (uint32_t)crc32(0, (const Bytef *)frame, offsetof(struct frame, checksum));
}

uint32_t frame_payload_checksum(const struct frame *frame, const void *payload) {
    return (uint32_t)crc32(0, payload, frame->payload_bytes);
}

void frame_complete(struct frame *frame, const void *payload) {
    frame->magic = FRAME_MAGIC;
    frame->version = FRAME_VERSION;
    frame->payload_checksum = frame_payload_checksum(frame, payload);
    frame->checksum = frame_checksum(frame);
}
