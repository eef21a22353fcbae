// A growable run of bytes with a ceiling. A failure sticks and later appends do nothing, so a
// caller appends freely and checks once, with buffer_check.
#ifndef FDTD_COMMON_BUFFER_H
#define FDTD_COMMON_BUFFER_H

#include "common/error.h"

#include <stddef.h>

enum buffer_failure { BUFFER_OK, BUFFER_TOO_LARGE, BUFFER_NO_MEMORY };

struct buffer {
    char *data; // NULL until the first append; then a NUL always follows the last byte
    size_t length, capacity, ceiling;
    enum buffer_failure failure;
};

// Allocates nothing yet. The length never passes the ceiling.
struct buffer buffer_create(size_t ceiling);

// Both leave the buffer empty, usable, and without its failure. buffer_clear keeps the memory.
void buffer_free(struct buffer *buffer);
void buffer_clear(struct buffer *buffer);

void buffer_append(struct buffer *buffer, const void *bytes, size_t size);
void buffer_append_text(struct buffer *buffer, const char *text);
void buffer_printf(struct buffer *buffer, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

// Appends `size` bytes for the caller to fill in. NULL on failure.
void *buffer_extend(struct buffer *buffer, size_t size);

// Drops the first `size` bytes, or all if there are fewer.
void buffer_consume(struct buffer *buffer, size_t size);

// Drops all but the first `length` bytes.
void buffer_truncate(struct buffer *buffer, size_t length);

// False after a failure, with the code "too_large" or "out_of_memory".
bool buffer_check(const struct buffer *buffer, struct error *error);

#endif
