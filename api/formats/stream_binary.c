// The binary stream, version 1: a preamble, then frames. All is little-endian, and every part is a
// multiple of 8 bytes long. docs/formats.md has a reader.
#include "api/formats/stream_format.h"
#include "api/formats/text.h"

#include <string.h>

enum { BINARY_VERSION = 1, KIND_JSON = 1, KIND_DATA = 2, KIND_PIECE = 3, ALIGNMENT = 8 };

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
    char cursor[STREAM_CURSOR_BYTES]; // padded with NULs
};

// The same for a piece of a snapshot. Then come the values, [component][point], and padding.
struct piece_head {
    uint32_t monitor, run;
    int64_t step, first_point;
    uint32_t points;
    uint16_t components, value_bytes;
    char cursor[STREAM_CURSOR_BYTES];
};

_Static_assert(sizeof(struct data_head) == 96 && sizeof(struct piece_head) == 104,
               "these layouts are published");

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

static void write_piece(const struct stream_view *view, const struct stream_piece *piece,
                        struct buffer *out) {
    (void)view;
    struct piece_head body = {
        .monitor = (uint32_t)piece->header_index,
        .run = (uint32_t)piece->run,
        .step = piece->step,
        .first_point = piece->first_point,
        .points = (uint32_t)piece->points,
        .components = (uint16_t)piece->snapshot->component_count,
        .value_bytes = (uint16_t)piece->snapshot->value_bytes,
    };
    memcpy(body.cursor, piece->cursor, strlen(piece->cursor) + 1);
    const size_t bytes = (size_t)body.points * body.components * body.value_bytes;
    const size_t padding = (ALIGNMENT - bytes % ALIGNMENT) % ALIGNMENT;
    const struct frame_head head = {KIND_PIECE, (uint32_t)(sizeof body + bytes + padding)};
    buffer_append(out, &head, sizeof head);
    buffer_append(out, &body, sizeof body);
    buffer_append(out, piece->values, bytes);
    buffer_append(out, (const char[ALIGNMENT]){0}, padding);
}

const struct stream_format stream_binary = {
    .name = "binary",
    .content_type = "application/octet-stream",
    .header = write_header,
    .point = write_json,
    .data = write_data,
    .piece = write_piece,
    .progress = write_json,
    .end = write_json,
};
