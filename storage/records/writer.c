#include "storage/records/writer.h"

#include "common/buffer.h"
#include "common/checked.h"
#include "common/files.h"
#include "storage/records/frame.h"
#include "storage/records/reader.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// Small enough to be still in the cache when the kernel copies it.
enum { WRITE_BYTES = 256 << 10 };

// How far the log has got with one monitor.
struct track {
    int component_count;
    bool keeps_run; // it records no other
    int64_t run, next_step;
};

struct record_writer {
    char folder[PATH_MAX], path[PATH_MAX];
    int folder_fd, fd;
    struct track *tracks;
    int64_t monitor_count, channel_count;
    struct record_place next; // its offset is that of the staged bytes
    struct buffer staged;
    int64_t synced_bytes;
    bool sync_failed;
};

static bool flush(struct record_writer *writer, struct error *error) {
    if (!buffer_check(&writer->staged, error) ||
        !file_write_at(writer->fd, writer->staged.data, writer->staged.length, writer->next.offset,
                       writer->path, error))
        return false;
    writer->next.offset += (int64_t)writer->staged.length;
    buffer_clear(&writer->staged);
    return true;
}

// Returns the staged frame, for frame_complete once the payload behind it is filled in.
static struct frame *stage(struct record_writer *writer, struct frame frame, struct error *error) {
    struct frame *staged = buffer_extend(&writer->staged, sizeof frame + frame.payload_bytes);
    if (!buffer_check(&writer->staged, error))
        return NULL;
    *staged = frame;
    staged->sequence = writer->next.sequence++;
    return staged;
}

static bool write_description(struct record_writer *writer,
                              const struct record_description *description, struct error *error) {
    json_t *json = record_description_to_json(description);
    char *text = json_dumps(json, JSON_COMPACT);
    json_decref(json);
    if (!text)
        return error_no_memory(error);
    size_t length = strlen(text);
    uint32_t padded = (uint32_t)(8 * size_ceil_div((int64_t)length, 8));
    struct frame *frame =
        stage(writer, (struct frame){.kind = FRAME_DESCRIPTION, .payload_bytes = padded}, error);
    if (frame) {
        memset(mempcpy(frame + 1, text, length), ' ', padded - length);
        frame_complete(frame, frame + 1);
    }
    free(text);
    return frame && flush(writer, error);
}

static bool follow_records(struct record_writer *writer, struct record_reader *reader,
                           struct error *error) {
    bool *wanted = malloc((size_t)writer->monitor_count + 1);
    if (!wanted)
        return error_no_memory(error);
    memset(wanted, true, (size_t)writer->monitor_count);
    struct record record;
    enum record_status status;
    while ((status = record_reader_next(reader, RECORD_LOG_GROWING, wanted, &record, error)) ==
           RECORD_FOUND) {
        writer->tracks[record.monitor].run = record.run;
        writer->tracks[record.monitor].next_step = record.first_step + record.steps;
    }
    free(wanted);
    writer->next = record_reader_place(reader);
    return status == RECORD_NONE;
}

// Moves the writer to the end of the sound records that the log already has. Without a description,
// it takes the log's.
static bool recover(struct record_writer *writer, const char *folder,
                    const struct record_description *description, struct error *error) {
    struct record_reader *reader = record_reader_open(folder, error);
    if (!reader)
        return false;
    const struct record_description *stored;
    enum record_status status = record_reader_describe(reader, RECORD_LOG_GROWING, &stored, error);
    bool recovered = status == RECORD_NONE;
    if (status == RECORD_FOUND && (!description || record_description_equal(stored, description)))
        recovered = follow_records(writer, reader, error);
    else if (status == RECORD_FOUND)
        error_format(error, "log_mismatch", "",
                     "%s was begun with another time step or other monitors: submit the job again",
                     writer->path);
    record_reader_close(reader);
    return recovered;
}

static bool lock_folder(struct record_writer *writer, const char *folder, struct error *error) {
    writer->folder_fd = folder_lock(folder, error);
    return writer->folder_fd >= 0;
}

static bool start(struct record_writer *writer, const char *folder,
                  const struct record_description *description, struct error *error) {
    writer->monitor_count = description->monitor_count;
    writer->tracks = calloc((size_t)writer->monitor_count + 1, sizeof *writer->tracks);
    if (!writer->tracks)
        return error_no_memory(error);
    for (int64_t m = 0; m < writer->monitor_count; m++) {
        const struct record_monitor *monitor = &description->monitors[m];
        writer->tracks[m] = (struct track){.component_count = monitor->component_count,
                                           .keeps_run = monitor->has_run,
                                           .run = monitor->run};
        writer->channel_count += monitor->component_count;
    }
    (void)snprintf(writer->folder, sizeof writer->folder, "%s", folder);
    if (!file_path(writer->path, folder, RECORD_LOG_NAME, error) ||
        !lock_folder(writer, folder, error) || !recover(writer, folder, description, error))
        return false;
    writer->fd = open(writer->path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (writer->fd < 0)
        return file_error(error, "create", writer->path);
    if (ftruncate(writer->fd, writer->next.offset) != 0)
        return file_error(error, "cut", writer->path);
    return writer->next.offset > 0 || write_description(writer, description, error);
}

struct record_writer *record_writer_open(const char *folder,
                                         const struct record_description *description,
                                         struct error *error) {
    struct record_writer *writer = calloc(1, sizeof *writer);
    if (!writer) {
        (void)error_no_memory(error);
        return NULL;
    }
    writer->folder_fd = writer->fd = -1;
    writer->staged = buffer_create(FRAME_MAX_PAYLOAD_BYTES);
    if (start(writer, folder, description, error))
        return writer;
    record_writer_close(writer);
    return NULL;
}

// Stages a monitor's next `steps` samples, the first of which `samples` points at.
static bool stage_samples(struct record_writer *writer, int64_t monitor, int64_t steps,
                          const double *samples, struct error *error) {
    struct track *track = &writer->tracks[monitor];
    struct frame fields = {
        .kind = FRAME_SAMPLES,
        .run = (uint32_t)track->run,
        .monitor = (uint32_t)monitor,
        .first_step = track->next_step,
        .steps = (uint32_t)steps,
        .payload_bytes = (uint32_t)(sizeof(double) * (size_t)(steps * track->component_count)),
    };
    struct frame *frame = stage(writer, fields, error);
    if (!frame)
        return false;
    double *payload = (double *)(frame + 1);
    for (int64_t n = 0; n < steps; n++)
        for (int c = 0; c < track->component_count; c++)
            payload[c * steps + n] = samples[n * writer->channel_count + c];
    frame_complete(frame, payload);
    track->next_step += steps;
    return writer->staged.length < WRITE_BYTES || flush(writer, error);
}

bool record_writer_append(struct record_writer *writer, int64_t run, int64_t first_step,
                          int64_t steps, const double *samples, struct error *error) {
    if (writer->staged.length > 0 && !flush(writer, error)) // left by a try that found no room
        return false;
    int64_t channel = 0;
    for (int64_t m = 0; m < writer->monitor_count; m++) {
        struct track *track = &writer->tracks[m];
        if (run > track->run && !track->keeps_run) {
            track->run = run;
            track->next_step = 0;
        }
        if (run == track->run && first_step > track->next_step)
            return error_set(error, "log_mismatch",
                             "step %" PRId64 " would leave a gap after step %" PRId64 " in %s",
                             first_step, track->next_step - 1, writer->path);
        while (run == track->run && track->next_step < first_step + steps) {
            int64_t done = track->next_step - first_step;
            if (!stage_samples(writer, m, size_min(steps - done, RECORD_MAX_STEPS),
                               samples + done * writer->channel_count + channel, error))
                return false;
        }
        channel += track->component_count;
    }
    return flush(writer, error);
}

// The kernel may have dropped the pages that it could not write.
static bool check_whole(struct record_writer *writer, struct error *error) {
    const int64_t length = writer->next.offset;
    writer->next = (struct record_place){0};
    return recover(writer, writer->folder, NULL, error) &&
           (writer->next.offset == length ||
            error_set(error, "lost_writes", "a failed sync has cost %s records", writer->path));
}

bool record_writer_sync(struct record_writer *writer, struct error *error) {
    const bool is_retry = writer->sync_failed;
    if (is_retry &&
        !file_rewrite(writer->fd, writer->synced_bytes, writer->next.offset, writer->path, error))
        return false;
    writer->sync_failed = fdatasync(writer->fd) != 0 || fsync(writer->folder_fd) != 0;
    if (writer->sync_failed)
        return file_error(error, "sync", writer->path);
    writer->synced_bytes = writer->next.offset;
    return !is_retry || check_whole(writer, error);
}

void record_writer_archive(struct record_writer *writer, struct archive *archive) {
    ARCHIVE(archive, writer->synced_bytes);
    (void)archive_expect(archive,
                         writer->synced_bytes >= 0 && writer->synced_bytes <= writer->next.offset,
                         "the probes' log no longer holds all that came before it");
}

// The writer's place stays before the seal, so that a second try writes the same one.
bool record_writer_seal(struct record_writer *writer, struct error *error) {
    struct frame seal = {.kind = FRAME_SEAL, .sequence = writer->next.sequence};
    frame_complete(&seal, &seal + 1);
    return file_write_at(writer->fd, &seal, sizeof seal, writer->next.offset, writer->path,
                         error) &&
           record_writer_sync(writer, error);
}

void record_writer_close(struct record_writer *writer) {
    if (!writer)
        return;
    if (writer->fd >= 0)
        close(writer->fd);
    if (writer->folder_fd >= 0)
        close(writer->folder_fd);
    buffer_free(&writer->staged);
    free(writer->tracks);
    free(writer);
}

bool record_log_is_sealed(const char *folder) {
    char path[PATH_MAX];
    struct error ignored;
    const int fd =
        file_path(path, folder, RECORD_LOG_NAME, &ignored) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (fd < 0)
        return false;
    struct frame last;
    const int64_t offset = lseek(fd, -(off_t)sizeof last, SEEK_END);
    const bool read =
        offset > 0 && file_read_at(fd, &last, sizeof last, offset, path, &ignored) == sizeof last;
    close(fd);
    return read && last.kind == FRAME_SEAL && last.checksum == frame_checksum(&last);
}

bool record_log_remove(const char *folder, struct error *error) {
    return file_remove(folder, RECORD_LOG_NAME, error);
}
