// The binary stream, version 1: a preamble, then frames. All is little-endian, and every part is a
// multiple of 8 bytes long. docs/formats.md has a reader.
#include "api/formats/stream_format.h"
#include "api/formats/text.h"

#include <string.h>

enum { BINARY_VERSION = 1, KIND_JSON = 1, KIND_DATA = 2, ALIGNMENT = 8 };

struct preamble {
    char magic[4];
    uint32_t version;
};

struct frame_head {
    uint32_t kind;
    uint32_t size; // of the body that follows
};

// Begins the body of a data frame. Then come the samples, float64 [component][step].
struct data_head {
    uint32_t monitor, run;
    int64_t first_step;
    uint32_t steps, components;
    char cursor[RECORD_CURSOR_BYTES]; // padded with NULs
};

_Static_assert(sizeof(struct data_head) == 64, "this layout is published");

static void write_json(const struct stream_view *view, const json_t *record, struct buffer *out) {
    (void)view;
    struct frame_head head = {.kind = KIND_JSON};
    size_t start = out->length;
    buffer_append(out, &head, sizeof head);
    text_json(out, record);
    buffer_append(out, "        ", (ALIGNMENT - (out->length - start) % ALIGNMENT) % ALIGNMENT);
    if (out->failure != BUFFER_OK)
        return;
    head.size = (uint32_t)(out->length - start - sizeof head);
    memcpy(out->data + start, &head, sizeof head);
}

static void write_header(const struct stream_view *view, const json_t *record, struct buffer *out) {
    const struct preamble preamble = {{'F', 'D', 'T', 'S'}, BINARY_VERSION};
    buffer_append(out, &preamble, sizeof preamble);
    write_json(view, record, out);
}

static void write_data(const struct stream_view *view, const struct stream_data *data,
                       struct buffer *out) {
    (void)view;
    struct data_head body = {
        .monitor = (uint32_t)data->header_index,
        .run = (uint32_t)data->run,
        .first_step = data->first_step,
        .steps = (uint32_t)data->steps,
        .components = (uint32_t)data->monitor->component_count,
    };
    memcpy(body.cursor, data->cursor, strlen(data->cursor) + 1);
    size_t row_bytes = body.steps * sizeof(double);
    struct frame_head head = {KIND_DATA, (uint32_t)(sizeof body + body.components * row_bytes)};
    buffer_append(out, &head, sizeof head);
    buffer_append(out, &body, sizeof body);
    for (uint32_t c = 0; c < body.components; c++)
        buffer_append(out, data->samples[c], row_bytes);
}

const struct stream_format stream_binary = {
    .name = "binary",
    .content_type = "application/octet-stream",
    .header = write_header,
    .data = write_data,
    .progress = write_json,
    .end = write_json,
};
