#include "storage/results/checked_file.h"

#include "common/checked.h"
#include "common/files.h"
#include "storage/results/checksums.h"
#include "storage/results/result.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { BLOCKS_AT_ONCE = 16, REMEMBERED_FAULTS = 64 };

struct checked_file {
    char path[PATH_MAX];
    int fd;
    struct stat status;
    struct checksum_footer footer; // all zeros if there are no checksums
    bool table_is_checked;
    int64_t held_block; // the one in `block`, or -1
    char block[CHECKED_BLOCK_BYTES];
};

// The start of HDF5's superblock of version 2, which all released versions wrote.
struct superblock {
    char signature[8];
    uint8_t version, address_bytes, length_bytes, flags;
    int64_t base, extension, end;
} __attribute__((packed));

// The blocks that were last found damaged.
static struct fault {
    dev_t device;
    ino_t inode;
    int64_t offset;
} faults[REMEMBERED_FAULTS];
static size_t oldest_fault;
static pthread_mutex_t fault_lock = PTHREAD_MUTEX_INITIALIZER;

bool stored_file_is(const char *path, const char *how, struct error *error) {
    return error_set(error, "damaged_results",
                     "%s is %s: restore it from a backup, or submit the job again", path, how);
}

static const char *name_before(const char *path, const char *end) {
    const char *slash = memrchr(path, '/', (size_t)(end - path));
    return slash ? slash + 1 : path;
}

uint64_t folder_place(const char *folder) {
    static const char points[] = "/points/";
    const ptrdiff_t length = sizeof points - 1;
    const char *name = name_before(folder, folder + strlen(folder));
    if (name - folder >= length && memcmp(name - length, points, (size_t)length) == 0)
        name = name_before(folder, name - length);
    return XXH3_64bits(name, strlen(name));
}

static bool read_plainly(const struct checked_file *file, int64_t offset, int64_t size, void *bytes,
                         struct error *error) {
    const int64_t count = file_read_at(file->fd, bytes, (size_t)size, offset, file->path, error);
    return count == size || (count >= 0 && stored_file_is(file->path, "cut short", error));
}

static int64_t table_bytes(int64_t data_bytes) {
    return size_ceil_div(data_bytes, CHECKED_BLOCK_BYTES) * (int64_t)sizeof(uint64_t);
}

static bool take_footer(struct checked_file *file, const struct checksum_footer *footer,
                        const char *folder, struct error *error) {
    if (footer->version > CHECKSUM_VERSION)
        return error_set(error, "newer_format",
                         "%s has checksums of version %u, and this program knows only %d: "
                         "upgrade it",
                         file->path, footer->version, CHECKSUM_VERSION);
    const int64_t rest = file->status.st_size - (int64_t)sizeof *footer;
    if (footer->data_bytes <= 0 || footer->data_bytes > rest ||
        table_bytes(footer->data_bytes) != rest - footer->data_bytes)
        return stored_file_is(file->path, "not as long as it was", error);
    file->footer = *footer;
    return footer->place == folder_place(folder) ||
           stored_file_is(file->path, "that of another job or point", error);
}

static bool check_length_alone(const struct checked_file *file, struct error *error) {
    struct superblock head;
    if (!read_plainly(file, 0, sizeof head, &head, error))
        return false;
    if (memcmp(head.signature, "\211HDF\r\n\032\n", sizeof head.signature) != 0 ||
        head.version != 2)
        return stored_file_is(file->path, "damaged at its start", error);
    return head.end == file->status.st_size ||
           stored_file_is(file->path,
                          head.end > file->status.st_size ? "cut short" : "damaged at its end",
                          error);
}

static bool start(struct checked_file *file, const char *folder, struct error *error) {
    if (!file_path(file->path, folder, RESULT_FILE_NAME, error))
        return false;
    file->fd = open(file->path, O_RDONLY | O_CLOEXEC);
    if (file->fd < 0 && errno == ENOENT)
        return stored_file_is(file->path, "missing", error);
    if (file->fd < 0 || fstat(file->fd, &file->status) != 0)
        return file_error(error, "open", file->path);
    struct checksum_footer footer;
    const int64_t offset = size_max(file->status.st_size - (int64_t)sizeof footer, 0);
    if (!read_plainly(file, offset, sizeof footer, &footer, error))
        return false;
    return footer.magic == CHECKSUM_MAGIC && footer.checksum == footer_checksum(&footer)
               ? take_footer(file, &footer, folder, error)
               : check_length_alone(file, error);
}

struct checked_file *checked_file_open(const char *folder, struct error *error) {
    struct checked_file *file = calloc(1, sizeof *file);
    if (!file) {
        (void)error_no_memory(error);
        return NULL;
    }
    file->fd = -1;
    file->held_block = -1;
    if (start(file, folder, error))
        return file;
    checked_file_close(file);
    return NULL;
}

void checked_file_close(struct checked_file *file) {
    if (file && file->fd >= 0)
        close(file->fd);
    free(file);
}

const char *checked_file_path(const struct checked_file *file) {
    return file->path;
}

const struct stat *checked_file_status(const struct checked_file *file) {
    return &file->status;
}

bool checked_file_has_checksums(const struct checked_file *file) {
    return file->footer.data_bytes > 0;
}

static bool damaged_at(const struct checked_file *file, int64_t offset, struct error *error) {
    pthread_mutex_lock(&fault_lock);
    faults[oldest_fault++ % REMEMBERED_FAULTS] =
        (struct fault){file->status.st_dev, file->status.st_ino, offset};
    pthread_mutex_unlock(&fault_lock);
    char how[64];
    (void)snprintf(how, sizeof how, "damaged at or after byte %" PRId64, offset);
    return stored_file_is(file->path, how, error);
}

// Whole blocks, and no more than BLOCKS_AT_ONCE.
static bool read_blocks(const struct checked_file *file, int64_t offset, int64_t size, char *bytes,
                        struct error *error) {
    uint64_t sums[BLOCKS_AT_ONCE];
    if (!read_plainly(file, offset, size, bytes, error) ||
        !read_plainly(file, file->footer.data_bytes + table_bytes(offset), table_bytes(size), sums,
                      error))
        return false;
    for (int64_t at = 0; at < size; at += CHECKED_BLOCK_BYTES)
        if (XXH3_64bits(bytes + at, (size_t)size_min(size - at, CHECKED_BLOCK_BYTES)) !=
            sums[at / CHECKED_BLOCK_BYTES])
            return damaged_at(file, offset + at, error);
    return true;
}

static bool hold_block(struct checked_file *file, int64_t block, struct error *error) {
    if (block == file->held_block)
        return true;
    const int64_t offset = block * CHECKED_BLOCK_BYTES;
    const int64_t size = size_min(file->footer.data_bytes - offset, CHECKED_BLOCK_BYTES);
    file->held_block = read_blocks(file, offset, size, file->block, error) ? block : -1;
    return file->held_block >= 0;
}

// Only parts of blocks are copied; whole ones are checked where they land.
static bool read_data(struct checked_file *file, int64_t offset, int64_t end, char *bytes,
                      struct error *error) {
    for (int64_t size; offset < end; offset += size, bytes += size) {
        const int64_t skipped = offset % CHECKED_BLOCK_BYTES;
        const int64_t blocks = skipped ? 0 : (end - offset) / CHECKED_BLOCK_BYTES;
        if (blocks > 0) {
            size = size_min(blocks, BLOCKS_AT_ONCE) * CHECKED_BLOCK_BYTES;
            if (!read_blocks(file, offset, size, bytes, error))
                return false;
        } else {
            size = size_min(end - offset, CHECKED_BLOCK_BYTES - skipped);
            if (!hold_block(file, offset / CHECKED_BLOCK_BYTES, error))
                return false;
            memcpy(bytes, file->block + skipped, (size_t)size);
        }
    }
    return true;
}

static bool check_table(struct checked_file *file, struct error *error) {
    if (file->table_is_checked)
        return true;
    const int64_t table = file->footer.data_bytes, end = table + table_bytes(table);
    XXH3_state_t hash;
    XXH3_INITSTATE(&hash);
    (void)XXH3_64bits_reset(&hash);
    file->held_block = -1;
    for (int64_t at = table; at < end; at += CHECKED_BLOCK_BYTES) {
        const int64_t size = size_min(end - at, CHECKED_BLOCK_BYTES);
        if (!read_plainly(file, at, size, file->block, error))
            return false;
        (void)XXH3_64bits_update(&hash, file->block, (size_t)size);
    }
    file->table_is_checked = XXH3_64bits_digest(&hash) == file->footer.table_checksum;
    return file->table_is_checked || damaged_at(file, table, error);
}

bool checked_file_read(struct checked_file *file, int64_t offset, int64_t size, void *bytes,
                       struct error *error) {
    const int64_t end = size_add(size_max(offset, 0), size);
    if (offset < 0 || end > file->status.st_size)
        return stored_file_is(file->path, "damaged", error);
    if (!checked_file_has_checksums(file))
        return read_plainly(file, offset, size, bytes, error);
    const int64_t middle = size_max(size_min(end, file->footer.data_bytes), offset);
    return read_data(file, offset, middle, bytes, error) &&
           (middle == end ||
            (check_table(file, error) &&
             read_plainly(file, middle, end - middle, (char *)bytes + (middle - offset), error)));
}

bool checked_file_check(struct checked_file *file, int64_t offset, int64_t size,
                        struct error *error) {
    if (!checked_file_has_checksums(file) || size == 0)
        return true;
    const int64_t end = size_add(offset, size), data_end = file->footer.data_bytes;
    for (int64_t at = offset; at < size_min(end, data_end);
         at += CHECKED_BLOCK_BYTES - at % CHECKED_BLOCK_BYTES)
        if (!hold_block(file, at / CHECKED_BLOCK_BYTES, error))
            return false;
    return end <= data_end || check_table(file, error);
}

bool checked_file_recheck(struct checked_file *file, int64_t offset, int64_t size,
                          struct error *error) {
    struct fault known[REMEMBERED_FAULTS];
    pthread_mutex_lock(&fault_lock);
    memcpy(known, faults, sizeof known);
    pthread_mutex_unlock(&fault_lock);
    for (const struct fault *fault = known; fault < known + REMEMBERED_FAULTS; fault++)
        if (fault->device == file->status.st_dev && fault->inode == file->status.st_ino &&
            fault->offset >= offset && fault->offset - offset < size &&
            !checked_file_check(file, fault->offset, 1, error))
            return false;
    return true;
}
