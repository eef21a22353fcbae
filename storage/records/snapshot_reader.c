#include "storage/records/snapshot_reader.h"

#include "storage/records/snapshot_log.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

static bool measure(struct snapshot_reader *reader, struct error *error) {
    struct stat status;
    if (fstat(reader->fd, &status) != 0)
        return file_error(error, "read", reader->path);
    const int64_t fragments = fragments_per_frame(reader->snapshot);
    const int64_t frame_bytes = fragment_offset(reader->snapshot, fragments);
    reader->frames = status.st_size / frame_bytes;
    if (status.st_size % frame_bytes != sizeof(struct fragment_head))
        return true;
    const enum fragment_finding seal = fragment_read_seal(
        reader->fd, reader->path, reader->snapshot, reader->frames * fragments, error);
    reader->sealed = seal == FRAGMENT_WHOLE;
    return seal != FRAGMENT_UNREADABLE;
}

enum record_status snapshot_reader_open(struct snapshot_reader *reader, const char *folder,
                                        const struct record_description *description,
                                        int64_t snapshot, struct error *error) {
    reader->snapshot = &description->snapshots[snapshot];
    reader->fd = -1;
    reader->frames = 0;
    reader->sealed = false;
    if (!snapshot_log_path(reader->path, folder, snapshot, error))
        return RECORD_FAILED;
    reader->fd = open(reader->path, O_RDONLY | O_CLOEXEC);
    if (reader->fd >= 0)
        return measure(reader, error) ? RECORD_FOUND : RECORD_FAILED;
    if (errno == ENOENT)
        return RECORD_NONE;
    file_error_format(error, "open", reader->path);
    return RECORD_FAILED;
}

void snapshot_reader_close(struct snapshot_reader *reader) {
    if (reader->fd >= 0)
        close(reader->fd);
    reader->fd = -1;
}

enum record_status snapshot_reader_read(const struct snapshot_reader *reader,
                                        enum record_log_state state, struct snapshot_place place,
                                        int component, void *values, struct error *error) {
    const struct record_snapshot *snapshot = reader->snapshot;
    const int64_t number = place.frame * fragments_per_frame(snapshot) +
                           component * snapshot_pieces(snapshot) + place.piece;
    const enum fragment_finding finding =
        fragment_read(reader->fd, reader->path, snapshot, number, values, error);
    if (finding == FRAGMENT_WHOLE)
        return RECORD_FOUND;
    if (finding == FRAGMENT_UNREADABLE)
        return RECORD_FAILED;
    if (state == RECORD_LOG_GROWING)
        return RECORD_NONE;
    error_format(error, "damaged_log", "",
                 "%s is damaged at byte %" PRId64 ": restore it, or submit the job again",
                 reader->path, fragment_offset(snapshot, number));
    return RECORD_FAILED;
}
