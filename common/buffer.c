#include "common/buffer.h"

#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { FIRST_CAPACITY = 256 };

struct buffer buffer_create(size_t ceiling) {
    // The cap keeps the doubling in reserve() from wrapping.
    return (struct buffer){.ceiling = ceiling < SIZE_MAX / 4 ? ceiling : SIZE_MAX / 4};
}

void buffer_free(struct buffer *buffer) {
    free(buffer->data);
    *buffer = buffer_create(buffer->ceiling);
}

void buffer_clear(struct buffer *buffer) {
    buffer_truncate(buffer, 0);
    buffer->failure = BUFFER_OK;
}

static bool reserve(struct buffer *buffer, size_t size) {
    if (buffer->failure != BUFFER_OK)
        return false;
    if (size > buffer->ceiling - buffer->length) {
        buffer->failure = BUFFER_TOO_LARGE;
        return false;
    }
    size_t needed = buffer->length + size + 1;
    if (buffer->data && needed <= buffer->capacity)
        return true;
    size_t capacity = buffer->capacity ? 2 * buffer->capacity : FIRST_CAPACITY;
    if (capacity < needed)
        capacity = needed;
    if (capacity > buffer->ceiling + 1)
        capacity = buffer->ceiling + 1;
    char *data = realloc(buffer->data, capacity);
    if (!data) {
        buffer->failure = BUFFER_NO_MEMORY;
        return false;
    }
    buffer->data = data;
    buffer->capacity = capacity;
    return true;
}

void *buffer_extend(struct buffer *buffer, size_t size) {
    if (!reserve(buffer, size))
        return NULL;
    char *place = buffer->data + buffer->length;
    buffer->length += size;
    buffer->data[buffer->length] = '\0';
    return place;
}

void buffer_append(struct buffer *buffer, const void *bytes, size_t size) {
    void *place = buffer_extend(buffer, size);
    if (place && size > 0)
        memcpy(place, bytes, size);
}

void buffer_append_text(struct buffer *buffer, const char *text) {
    buffer_append(buffer, text, strlen(text));
}

void buffer_printf(struct buffer *buffer, const char *format, ...) {
    char small[256];
    va_list arguments;
    va_start(arguments, format);
    int size = vsnprintf(small, sizeof small, format, arguments);
    va_end(arguments);
    // vsnprintf fails only on text of over INT_MAX bytes.
    char *place = buffer_extend(buffer, size < 0 ? SIZE_MAX : (size_t)size);
    if (!place)
        return;
    if ((size_t)size < sizeof small) {
        memcpy(place, small, (size_t)size);
        return;
    }
    va_start(arguments, format);
    (void)vsnprintf(place, (size_t)size + 1, format, arguments);
    va_end(arguments);
}

void buffer_consume(struct buffer *buffer, size_t size) {
    size_t rest = size < buffer->length ? buffer->length - size : 0;
    if (rest > 0)
        memmove(buffer->data, buffer->data + size, rest);
    buffer_truncate(buffer, rest);
}

void buffer_truncate(struct buffer *buffer, size_t length) {
    if (length < buffer->length) {
        buffer->length = length;
        buffer->data[length] = '\0';
    }
}

bool buffer_check(const struct buffer *buffer, struct error *error) {
    if (buffer->failure == BUFFER_TOO_LARGE)
        return error_set(error, "too_large", "the data is over its limit of %zu bytes",
                         buffer->ceiling);
    return buffer->failure == BUFFER_OK || error_no_memory(error);
}
