// What lies behind a producer. Private to this folder.
#ifndef FDTD_API_FORMATS_BODY_H
#define FDTD_API_FORMATS_BODY_H

#include "api/formats/producer.h"
#include "common/buffer.h"

// A call of `fill` stops adding once the piece is this long.
enum { BODY_PIECE_BYTES = 64 << 10 };

// The first member of each kind of producer.
struct producer {
    const char *content_type;
    // Appends the next piece to `out`, which is empty. Whatever it returns, the piece is sent.
    enum producer_status (*fill)(struct producer *producer, struct buffer *out,
                                 struct error *error);
    void (*destroy)(struct producer *producer);
    void (*rewind)(struct producer *producer); // or NULL
    int64_t body_bytes;                        // or 0

    struct buffer piece;
    size_t sent;
    enum producer_status status;
    struct error error;
};

// Completes a producer whose members from `piece` on are zero.
void producer_start(struct producer *producer);

#endif
