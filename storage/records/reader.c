#include "storage/records/reader.h"

#include "common/buffer.h"
#include "common/checked.h"
#include "common/files.h"
#include "storage/records/frame.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { WINDOW_BYTES = 64 << 10 };

struct record_reader {
    char path[PATH_MAX];
    int fd;               // -1 until the log exists
    struct buffer window; // the log's bytes from window_offset on
    int64_t window_offset;
    const struct record_description *description;
    struct record_description *own_description; // NULL if that is borrowed
    struct record_place first, next;
};

// What lies at an offset of the log.
enum finding { WHOLE, CUT_SHORT, CORRUPT, UNREADABLE };

struct record_reader *record_reader_open(const char *folder, struct error *error) {
    struct record_reader *reader = calloc(1, sizeof *reader);
    if (!reader) {
        (void)error_no_memory(error);
        return NULL;
    }
    reader->fd = -1;
    reader->window = buffer_create(sizeof(struct frame) + FRAME_MAX_PAYLOAD_BYTES);
    if (file_path(reader->path, folder, RECORD_LOG_NAME, error))
        return reader;
    free(reader);
    return NULL;
}

void record_reader_close(struct record_reader *reader) {
    if (!reader)
        return;
    if (reader->fd >= 0)
        close(reader->fd);
    buffer_free(&reader->window);
    free(reader->own_description);
    free(reader);
}

bool record_reader_log_is_gone(const struct record_reader *reader) {
    return reader->fd >= 0 && access(reader->path, F_OK) != 0 && errno == ENOENT;
}

static enum finding refill(struct record_reader *reader, int64_t offset, int64_t size,
                           struct error *error) {
    if (reader->fd < 0)
        reader->fd = open(reader->path, O_RDONLY | O_CLOEXEC);
    if (reader->fd < 0) {
        if (errno == ENOENT)
            return CUT_SHORT;
        file_error_format(error, "open", reader->path);
        return UNREADABLE;
    }
    size_t span = (size_t)size_max(size, WINDOW_BYTES);
    buffer_clear(&reader->window);
    char *bytes = buffer_extend(&reader->window, span);
    if (!buffer_check(&reader->window, error))
        return UNREADABLE;
    int64_t count = file_read_at(reader->fd, bytes, span, offset, reader->path, error);
    buffer_truncate(&reader->window, (size_t)size_max(count, 0));
    reader->window_offset = offset;
    if (count < 0)
        return UNREADABLE;
    return count < size ? CUT_SHORT : WHOLE;
}

static enum finding view(struct record_reader *reader, int64_t offset, int64_t size,
                         const char **bytes, struct error *error) {
    bool held = offset >= reader->window_offset &&
                offset + size <= reader->window_offset + (int64_t)reader->window.length;
    enum finding finding = held ? WHOLE : refill(reader, offset, size, error);
    if (finding == WHOLE)
        *bytes = reader->window.data + (offset - reader->window_offset);
    return finding;
}

// Checks the frame, and that its payload is all there.
static enum finding load(struct record_reader *reader, int64_t offset, struct frame *frame,
                         const char **payload, struct error *error) {
    const char *bytes;
    enum finding finding = view(reader, offset, sizeof *frame, &bytes, error);
    if (finding != WHOLE)
        return finding;
    memcpy(frame, bytes, sizeof *frame);
    // A later version may check its frames another way, so the first one is taken at its word.
    bool checked = frame->checksum == frame_checksum(frame);
    if (frame->magic == FRAME_MAGIC && frame->version > FRAME_VERSION && (checked || offset == 0)) {
        error_format(error, "newer_format", "",
                     "%s has format version %d, and this program knows only %d: upgrade it",
                     reader->path, frame->version, FRAME_VERSION);
        return UNREADABLE;
    }
    if (!checked || frame->magic != FRAME_MAGIC || frame->payload_bytes % sizeof(double) != 0 ||
        frame->payload_bytes > FRAME_MAX_PAYLOAD_BYTES)
        return CORRUPT;
    finding = view(reader, offset, (int64_t)sizeof *frame + frame->payload_bytes, &bytes, error);
    *payload = bytes + sizeof *frame;
    return finding;
}

static struct record_place place_after(int64_t offset, const struct frame *frame) {
    return (struct record_place){offset + (int64_t)sizeof *frame + frame->payload_bytes,
                                 size_add(frame->sequence, 1)};
}

// What it means that there is no whole record at the reader's place.
static enum record_status judge(struct record_reader *reader, enum finding finding,
                                enum record_log_state state, struct error *error) {
    buffer_clear(&reader->window); // a writer may yet replace these bytes
    if (finding == UNREADABLE)
        return RECORD_FAILED;
    if (state == RECORD_LOG_GROWING || (state == RECORD_LOG_STOPPED && finding == CUT_SHORT))
        return RECORD_NONE;
    error_format(error, "damaged_log", "",
                 "%s is %s at byte %" PRId64 ": restore it, or submit the job again", reader->path,
                 finding == CUT_SHORT ? "cut short" : "damaged", reader->next.offset);
    return RECORD_FAILED;
}

static enum record_status load_description(struct record_reader *reader,
                                           enum record_log_state state, struct error *error) {
    struct frame frame;
    const char *payload;
    enum finding finding = load(reader, 0, &frame, &payload, error);
    if (finding == WHOLE && (frame.kind != FRAME_DESCRIPTION || frame.sequence != 0 ||
                             frame.payload_checksum != frame_payload_checksum(&frame, payload)))
        finding = CORRUPT;
    json_t *json = finding == WHOLE ? json_loadb(payload, frame.payload_bytes, 0, NULL) : NULL;
    buffer_free(&reader->window); // it may have grown to megabytes
    if (finding != WHOLE)
        return judge(reader, finding, state, error);
    reader->description = reader->own_description = record_description_from_json(json, error);
    json_decref(json);
    reader->first = reader->next = place_after(0, &frame);
    return reader->description ? RECORD_FOUND : RECORD_FAILED;
}

enum record_status record_reader_describe(struct record_reader *reader, enum record_log_state state,
                                          const struct record_description **description,
                                          struct error *error) {
    enum record_status status =
        reader->description ? RECORD_FOUND : load_description(reader, state, error);
    *description = reader->description;
    return status;
}

void record_reader_borrow_description(struct record_reader *reader,
                                      const struct record_description *equal) {
    free(reader->own_description);
    reader->own_description = NULL;
    reader->description = equal;
}

static bool holds_samples(const struct record_description *description, const struct frame *frame) {
    return frame->kind == FRAME_SAMPLES && frame->monitor < description->monitor_count &&
           frame->sequence > 0 && frame->first_step >= 0 && frame->first_step < INT64_MAX / 2 &&
           frame->steps > 0 && frame->steps <= RECORD_MAX_STEPS &&
           frame->payload_bytes ==
               sizeof(double) * frame->steps *
                   (size_t)description->monitors[frame->monitor].component_count;
}

enum record_status record_reader_next(struct record_reader *reader, enum record_log_state state,
                                      const bool *wanted, struct record *record,
                                      struct error *error) {
    struct frame frame;
    const char *payload;
    enum finding finding = load(reader, reader->next.offset, &frame, &payload, error);
    if (finding != WHOLE)
        return judge(reader, finding, state, error);
    if (frame.sequence != reader->next.sequence)
        return judge(reader, CORRUPT, state, error);
    if (frame.kind == FRAME_SEAL) {
        buffer_clear(&reader->window);
        return RECORD_NONE;
    }
    if (!holds_samples(reader->description, &frame) ||
        (wanted[frame.monitor] &&
         frame.payload_checksum != frame_payload_checksum(&frame, payload)))
        return judge(reader, CORRUPT, state, error);
    *record = (struct record){
        .cursor = {reader->next.offset, frame.checksum},
        .run = frame.run,
        .monitor = frame.monitor,
        .first_step = frame.first_step,
        .steps = frame.steps,
        .samples = wanted[frame.monitor] ? (const double *)payload : NULL,
    };
    reader->next = place_after(reader->next.offset, &frame);
    return RECORD_FOUND;
}

enum record_status record_reader_seek(struct record_reader *reader, enum record_log_state state,
                                      struct record_cursor cursor, struct error *error) {
    struct frame frame;
    const char *payload;
    enum finding finding = cursor.offset % (int64_t)sizeof(double) == 0
                               ? load(reader, cursor.offset, &frame, &payload, error)
                               : CORRUPT;
    if (finding == WHOLE && frame.checksum == cursor.checksum &&
        holds_samples(reader->description, &frame)) {
        reader->next = place_after(cursor.offset, &frame);
        return RECORD_FOUND;
    }
    if (finding == UNREADABLE || (finding != WHOLE && state == RECORD_LOG_GROWING))
        return judge(reader, finding, state, error);
    error_format(error, "bad_cursor", "",
                 "the cursor's record is not in this job's log: go on with from=STEP instead");
    return RECORD_FAILED;
}

void record_reader_rewind(struct record_reader *reader) {
    reader->next = reader->first;
}

struct record_place record_reader_place(const struct record_reader *reader) {
    return reader->next;
}
