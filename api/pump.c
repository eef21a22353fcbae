// respond_pumped of request.h. A helper thread makes the next piece only once the last is sent, so
// a slow reader costs one piece of memory, and nobody else any time.
#include "api/request.h"
#include "common/clock.h"
#include "common/log.h"

#include <stdlib.h>
#include <string.h>

enum { PIECE_BYTES = 128 << 10, SEND_BYTES = 32 << 10, READS_PER_PIECE = 16 };

// A producer that waits is asked again after this long, also without news.
#define HEARTBEAT_SECONDS 1.0

static bool make_piece(struct request *request) {
    struct pump *pump = &request->pump;
    pump->length = pump->sent = 0;
    pump->status = PRODUCER_MORE;
    for (int i = 0;
         i < READS_PER_PIECE && pump->status == PRODUCER_MORE && pump->length < PIECE_BYTES; i++) {
        size_t length = 0;
        pump->status = producer_read(pump->producer, pump->piece + pump->length,
                                     PIECE_BYTES - pump->length, &length, &request->error);
        pump->length += length;
    }
    return true;
}

static void order_piece(struct request *request) {
    struct pump *pump = &request->pump;
    request->has_news = false;
    if (!pump->before_piece || pump->before_piece(request)) {
        request_defer(request, pump->lane, make_piece, request_resume);
        return;
    }
    pump->status = PRODUCER_FAILED;
    request_resume(request);
}

static ssize_t read_body(void *context, uint64_t position, char *bytes, size_t capacity) {
    (void)position;
    struct request *request = context;
    struct pump *pump = &request->pump;
    if (request->abandoned)
        return MHD_CONTENT_READER_END_WITH_ERROR;
    if (pump->sent < pump->length) {
        const size_t left = pump->length - pump->sent;
        const size_t count = left < capacity ? left : capacity;
        memcpy(bytes, pump->piece + pump->sent, count);
        pump->sent += count;
        return (ssize_t)count;
    }
    if (pump->status == PRODUCER_FINISHED)
        return MHD_CONTENT_READER_END_OF_STREAM;
    if (pump->status == PRODUCER_FAILED) {
        log_warning("%s broke off: %s", request->path, request->error.message);
        return MHD_CONTENT_READER_END_WITH_ERROR;
    }
    request_suspend(request);
    if (pump->status == PRODUCER_WAITING && !request->has_news)
        request_park(request, order_piece, clock_seconds() + HEARTBEAT_SECONDS);
    else
        order_piece(request);
    return 0;
}

void respond_pumped(struct request *request) {
    struct pump *pump = &request->pump;
    pump->status = PRODUCER_MORE;
    pump->piece = malloc(PIECE_BYTES);
    respond(request, MHD_HTTP_OK,
            pump->piece ? MHD_create_response_from_callback(MHD_SIZE_UNKNOWN, SEND_BYTES, read_body,
                                                            request, NULL)
                        : NULL,
            producer_content_type(pump->producer));
}
