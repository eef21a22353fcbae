#include "storage/results/draft_file.h"

#include "common/checked.h"
#include "storage/results/checked_file.h"
#include "storage/results/checksums.h"
#include "storage/results/result.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

// Enough for a file of 32 TiB.
#define MOST_TABLE_BYTES ((size_t)16 << 30U)

bool draft_file_create(struct draft_file *file, const char *folder, struct error *error) {
    file->fd = -1;
    file->sums = buffer_create(MOST_TABLE_BYTES);
    if (!file_path(file->path, folder, RESULT_DRAFT_NAME, error) ||
        !file_remove(folder, RESULT_DRAFT_NAME, error))
        return false;
    file->fd = open(file->path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    return file->fd >= 0 || file_error(error, "create", file->path);
}

// The table, with an entry for each block before that byte. NULL on failure.
static uint64_t *table_up_to(struct draft_file *file, int64_t end, struct error *error) {
    const size_t bytes = (size_t)size_ceil_div(end, CHECKED_BLOCK_BYTES) * sizeof(uint64_t);
    const size_t more = bytes > file->sums.length ? bytes - file->sums.length : 0;
    void *added = buffer_extend(&file->sums, more);
    if (!buffer_check(&file->sums, error))
        return NULL;
    memset(added, 0, more);
    return (uint64_t *)file->sums.data;
}

bool draft_file_write(struct draft_file *file, int64_t offset, const void *bytes, int64_t size,
                      struct error *error) {
    if (size == 0)
        return true;
    const int64_t end = size_add(offset, size);
    uint64_t *sums = table_up_to(file, end, error);
    if (!sums || !file_write_at(file->fd, bytes, (size_t)size, offset, file->path, error))
        return false;
    for (int64_t at = offset - offset % CHECKED_BLOCK_BYTES; at < end; at += CHECKED_BLOCK_BYTES)
        sums[at / CHECKED_BLOCK_BYTES] =
            at >= offset && at + CHECKED_BLOCK_BYTES <= end
                ? XXH3_64bits((const char *)bytes + (at - offset), CHECKED_BLOCK_BYTES)
                : 0;
    return true;
}

bool draft_file_read(const struct draft_file *file, int64_t offset, int64_t size, void *bytes,
                     struct error *error) {
    const int64_t count = file_read_at(file->fd, bytes, (size_t)size, offset, file->path, error);
    if (count >= 0)
        memset((char *)bytes + count, 0, (size_t)(size - count));
    return count >= 0;
}

// Blocks that were written in parts are read back.
static bool complete_table(struct draft_file *file, int64_t data_bytes, struct error *error) {
    uint64_t *sums = table_up_to(file, data_bytes, error);
    if (!sums)
        return false;
    char block[CHECKED_BLOCK_BYTES];
    for (int64_t at = 0; at < data_bytes; at += CHECKED_BLOCK_BYTES, sums++) {
        const int64_t size = size_min(data_bytes - at, CHECKED_BLOCK_BYTES);
        if (*sums && size == CHECKED_BLOCK_BYTES)
            continue;
        if (!draft_file_read(file, at, size, block, error))
            return false;
        *sums = XXH3_64bits(block, (size_t)size);
    }
    buffer_truncate(&file->sums, (size_t)((char *)sums - file->sums.data));
    return true;
}

bool draft_file_publish(struct draft_file *file, const char *folder, int64_t data_bytes,
                        struct error *error) {
    if (ftruncate(file->fd, data_bytes) != 0)
        return file_error(error, "write", file->path);
    if (!complete_table(file, data_bytes, error))
        return false;
    struct buffer *sums = &file->sums;
    struct checksum_footer footer = {.data_bytes = data_bytes,
                                     .place = folder_place(folder),
                                     .table_checksum = XXH3_64bits(sums->data, sums->length),
                                     .magic = CHECKSUM_MAGIC,
                                     .version = CHECKSUM_VERSION};
    footer.checksum = footer_checksum(&footer);
    buffer_append(sums, &footer, sizeof footer);
    return buffer_check(sums, error) &&
           file_write_at(file->fd, sums->data, sums->length, data_bytes, file->path, error) &&
           file_publish(folder, RESULT_DRAFT_NAME, RESULT_FILE_NAME, error);
}

void draft_file_remove(struct draft_file *file) {
    if (file->fd >= 0) {
        close(file->fd);
        unlink(file->path);
    }
    buffer_free(&file->sums);
}
