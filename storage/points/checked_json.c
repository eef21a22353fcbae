#include "storage/points/checked_json.h"

#include "common/files.h"
#include "storage/results/checked_file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#define UNCHECKED_HEAD "{\"format_version\""

enum { HEAD_BYTES = sizeof "{\"checksum\":\"0123456789abcdef\"," - 1, MOST_BYTES = 256 << 20 };

static void write_head(char head[HEAD_BYTES + 1], const char *folder, const char *rest,
                       size_t size) {
    (void)snprintf(head, HEAD_BYTES + 1, "{\"checksum\":\"%016" PRIx64 "\",",
                   XXH3_64bits_withSeed(rest, size, folder_place(folder)));
}

static bool write_members(const char *folder, const char *path, const char *members,
                          struct error *error) {
    char head[HEAD_BYTES + 1];
    write_head(head, folder, members, strlen(members));
    const int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    if (fd < 0)
        return file_error(error, "create", path);
    const bool written = file_write_at(fd, head, HEAD_BYTES, 0, path, error) &&
                         file_write_at(fd, members, strlen(members), HEAD_BYTES, path, error);
    return close(fd) == 0 ? written : file_error(error, "write", path);
}

bool checked_json_write(const char *folder, const char *name, const json_t *object,
                        struct error *error) {
    char path[PATH_MAX];
    if (!file_path(path, folder, name, error))
        return false;
    char *text = json_dumps(object, JSON_COMPACT);
    const bool ok = text ? write_members(folder, path, text + 1, error) : error_no_memory(error);
    free(text);
    return ok;
}

static bool is_sound(const char *folder, const char *text, size_t size) {
    if (size < HEAD_BYTES)
        return false;
    char head[HEAD_BYTES + 1];
    write_head(head, folder, text + HEAD_BYTES, size - HEAD_BYTES);
    return memcmp(text, head, HEAD_BYTES) == 0 ||
           memcmp(text, UNCHECKED_HEAD, strlen(UNCHECKED_HEAD)) == 0;
}

static bool read_object(int fd, const char *folder, const char *path, json_t **object,
                        struct error *error) {
    struct stat status;
    if (fstat(fd, &status) != 0)
        return file_error(error, "read", path);
    if (status.st_size > MOST_BYTES)
        return stored_file_is(path, "damaged", error);
    char *text = malloc((size_t)status.st_size + 1);
    if (!text)
        return error_no_memory(error);
    const int64_t size = file_read_at(fd, text, (size_t)status.st_size, 0, path, error);
    if (size >= 0 && is_sound(folder, text, (size_t)size))
        *object = json_loadb(text, (size_t)size, 0, NULL);
    free(text);
    return *object || (size >= 0 && stored_file_is(path, "damaged", error));
}

bool checked_json_read(const char *folder, const char *name, json_t **object, struct error *error) {
    char path[PATH_MAX];
    *object = NULL;
    if (!file_path(path, folder, name, error))
        return false;
    const int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return errno == ENOENT || file_error(error, "open", path);
    const bool ok = read_object(fd, folder, path, object, error);
    close(fd);
    return ok;
}
