#include "storage/jobs/witness.h"

#include "common/clock.h"
#include "common/files.h"
#include "common/log.h"
#include "storage/jobs/schema.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { WITNESS_VERSION = 1, SLOTS = 2, SLOT_BYTES = 4096 };

// The longest that a write may take to begin, on a busy host.
enum { WRITE_MILLISECONDS = 3000 };

_Static_assert(sizeof(struct witness) == SLOT_BYTES, "a slot is one page, with no padding");

static const struct witness blank = {
    .magic = {'F', 'D', 'T', 'W'}, .version = WITNESS_VERSION, .store_version = SCHEMA_VERSION};

struct witness_file {
    int fd;
    char path[PATH_MAX];
    struct witness latest;
};

static uint64_t checksum_of(const struct witness *witness) {
    return XXH3_64bits(witness, offsetof(struct witness, checksum));
}

static int64_t in_milliseconds(struct statx_timestamp time) {
    return time.tv_sec * 1000 + time.tv_nsec / 1000000;
}

// A freed inode's number is soon used again, so the time of birth counts too where there is one.
static bool identify(int fd, const char *path, struct witness *witness, struct statx *status,
                     struct error *error) {
    if (statx(fd, "", AT_EMPTY_PATH, STATX_BASIC_STATS | STATX_BTIME, status) != 0)
        return file_error(error, "examine", path);
    const uint32_t standing[] = {status->stx_uid, status->stx_gid, status->stx_mode,
                                 status->stx_nlink};
    witness->standing = XXH3_64bits(standing, sizeof standing);
    witness->inode = (int64_t)status->stx_ino;
    witness->born =
        status->stx_mask & STATX_BTIME
            ? (int64_t)((uint64_t)status->stx_btime.tv_sec << 30 | status->stx_btime.tv_nsec)
            : 0;
    return true;
}

// A copy over the file itself keeps its inode. But a write leaves both its times equal, and "cp -a"
// then sets one back, while a plain "cp" leaves them later than the slot. A new owner or mode, or a
// new link, explains the first too.
static bool was_overwritten(const struct witness *slot, const struct witness *now,
                            const struct statx *status) {
    const bool times_differ = status->stx_ctime.tv_sec != status->stx_mtime.tv_sec ||
                              status->stx_ctime.tv_nsec != status->stx_mtime.tv_nsec;
    return slot->stopped &&
           ((times_differ && slot->standing == now->standing) ||
            in_milliseconds(status->stx_mtime) > slot->written + WRITE_MILLISECONDS);
}

static bool read_newest(int fd, const char *path, struct witness *witness,
                        enum witness_finding *finding, struct error *error) {
    struct witness slots[SLOTS] = {0}, now;
    struct statx status;
    if (file_read_at(fd, slots, sizeof slots, 0, path, error) < 0 ||
        !identify(fd, path, &now, &status, error))
        return false;
    *finding = WITNESS_DAMAGED;
    for (const struct witness *slot = slots; slot < slots + SLOTS; slot++) {
        if (memcmp(slot->magic, blank.magic, sizeof blank.magic) != 0 ||
            slot->version != WITNESS_VERSION || slot->checksum != checksum_of(slot) ||
            slot->writes < witness->writes)
            continue;
        *witness = *slot;
        witness->folder[sizeof witness->folder - 1] = '\0';
        const bool is_same_file = slot->inode == now.inode && slot->born == now.born;
        *finding = is_same_file && !was_overwritten(slot, &now, &status) ? WITNESS_ORIGINAL
                                                                         : WITNESS_COPIED;
    }
    return true;
}

bool witness_read(const char *folder, struct witness *witness, enum witness_finding *finding,
                  struct error *error) {
    *witness = (struct witness){0};
    *finding = WITNESS_ABSENT;
    char path[PATH_MAX];
    if (!file_path(path, folder, WITNESS_NAME, error))
        return false;
    const int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return errno == ENOENT || file_error(error, "read", path);
    const bool ok = read_newest(fd, path, witness, finding, error);
    close(fd);
    return ok;
}

// After a failure the same slot is tried again, so that the other stays sound.
static bool write_slot(struct witness_file *file, struct error *error) {
    struct witness next = file->latest;
    struct statx status;
    if (!identify(file->fd, file->path, &next, &status, error))
        return false;
    next.writes++;
    next.written = clock_date();
    next.checksum = checksum_of(&next);
    if (!file_write_at(file->fd, &next, sizeof next, (int64_t)(next.writes % SLOTS) * SLOT_BYTES,
                       file->path, error))
        return false;
    if (fdatasync(file->fd) != 0)
        return file_error(error, "sync", file->path);
    file->latest.writes++;
    return true;
}

bool witness_write(struct witness_file *file, const struct history *history, struct error *error) {
    file->latest.history = *history;
    return write_slot(file, error);
}

static struct witness_file *discard(struct witness_file *file) {
    if (file->fd >= 0)
        close(file->fd);
    free(file);
    return NULL;
}

// Fills both slots.
static struct witness_file *open_as(const char *folder, const char *name, uint64_t writes,
                                    const struct history *history, struct error *error) {
    struct witness_file *file = malloc(sizeof *file);
    if (!file) {
        (void)error_no_memory(error);
        return NULL;
    }
    *file = (struct witness_file){.fd = -1, .latest = blank};
    file->latest.writes = writes;
    (void)snprintf(file->latest.folder, sizeof file->latest.folder, "%s", folder);
    if (!file_path(file->path, folder, name, error))
        return discard(file);
    file->fd = open(file->path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    const bool ok = (file->fd >= 0 || file_error(error, "open", file->path)) &&
                    witness_write(file, history, error) && write_slot(file, error);
    return ok ? file : discard(file);
}

struct witness_file *witness_create(const char *folder, const struct history *history,
                                    struct error *error) {
    struct witness_file *file = open_as(folder, WITNESS_DRAFT_NAME, 0, history, error);
    if (file && !(file_publish(folder, WITNESS_DRAFT_NAME, WITNESS_NAME, error) &&
                  file_path(file->path, folder, WITNESS_NAME, error)))
        return discard(file);
    return file;
}

struct witness_file *witness_open(const char *folder, const struct history *history,
                                  struct error *error) {
    struct witness before;
    enum witness_finding finding;
    if (!witness_read(folder, &before, &finding, error))
        return NULL;
    return before.writes ? open_as(folder, WITNESS_NAME, before.writes, history, error)
                         : witness_create(folder, history, error);
}

void witness_close(struct witness_file *file) {
    if (!file)
        return;
    struct error error;
    file->latest.stopped = 1;
    if (!write_slot(file, &error))
        log_warning("%s", error.message);
    (void)discard(file);
}
