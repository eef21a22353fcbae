// Holds a stored upload against its id. Error codes: "damaged_upload", "io_error".
#ifndef FDTD_COMMON_UPLOAD_CHECK_H
#define FDTD_COMMON_UPLOAD_CHECK_H

#include "common/error.h"
#include "common/upload_id.h"

#include <stdint.h>

// Opens the file that has the id's digits for its name. Gives -1 on failure, also if it is missing.
int upload_file_open(const char *folder, const struct upload_id *id, struct error *error);

// A check in steps, for a thread that has other work too.
struct upload_check {
    int fd;
    struct upload_id id;
    struct sha256_ctx hash;
    int64_t bytes; // read so far
    bool done;
};

struct upload_check upload_check_begin(int fd, const struct upload_id *id);
bool upload_check_step(struct upload_check *check, struct error *error);

// All steps at once.
bool upload_check_open_file(int fd, const struct upload_id *id, struct error *error);
bool upload_check_file(const char *folder, const struct upload_id *id, struct error *error);

#endif
