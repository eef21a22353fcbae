#include "common/upload_check.h"

#include "common/files.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

enum { READ_BYTES = 32 << 10, READS_PER_STEP = 256 };

static bool damaged(const struct upload_id *id, const char *how, struct error *error) {
    return error_set(error, "damaged_upload",
                     "the stored upload %s is %s: send the file again, with POST /v1/files or by "
                     "giving its path to fdtdctl",
                     id->text, how);
}

int upload_file_open(const char *folder, const struct upload_id *id, struct error *error) {
    char path[PATH_MAX];
    if (!file_path(path, folder, upload_id_digits(id), error))
        return -1;
    const int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0 && errno == ENOENT)
        (void)damaged(id, "missing", error);
    else if (fd < 0)
        file_error_format(error, "open", path);
    return fd;
}

struct upload_check upload_check_begin(int fd, const struct upload_id *id) {
    struct upload_check check = {.fd = fd, .id = *id};
    sha256_init(&check.hash);
    return check;
}

bool upload_check_step(struct upload_check *check, struct error *error) {
    uint8_t bytes[READ_BYTES];
    for (int n = 0; n < READS_PER_STEP && !check->done; n++) {
        const int64_t count =
            file_read_at(check->fd, bytes, sizeof bytes, check->bytes, check->id.text, error);
        if (count < 0)
            return false;
        sha256_update(&check->hash, (size_t)count, bytes);
        check->bytes += count;
        check->done = count < READ_BYTES;
    }
    return !check->done || strcmp(upload_id_of(&check->hash).text, check->id.text) == 0 ||
           damaged(&check->id, "damaged", error);
}

bool upload_check_open_file(int fd, const struct upload_id *id, struct error *error) {
    struct upload_check check = upload_check_begin(fd, id);
    while (!check.done)
        if (!upload_check_step(&check, error))
            return false;
    return true;
}

bool upload_check_file(const char *folder, const struct upload_id *id, struct error *error) {
    const int fd = upload_file_open(folder, id, error);
    if (fd < 0)
        return false;
    const bool sound = upload_check_open_file(fd, id, error);
    close(fd);
    return sound;
}
