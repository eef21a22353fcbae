// A result file while it is written, in any order, and the checksums that it will end with. Private
// to this folder.
#ifndef FDTD_STORAGE_RESULTS_DRAFT_FILE_H
#define FDTD_STORAGE_RESULTS_DRAFT_FILE_H

#include "common/buffer.h"
#include "common/files.h"

struct draft_file {
    char path[PATH_MAX];
    int fd;
    struct buffer sums; // of the blocks that one write has filled; 0 for the others
};

// It replaces an earlier draft. Remove it whatever the outcome.
bool draft_file_create(struct draft_file *file, const char *folder, struct error *error);

bool draft_file_write(struct draft_file *file, int64_t offset, const void *bytes, int64_t size,
                      struct error *error);

// What was never written reads as zeros.
bool draft_file_read(const struct draft_file *file, int64_t offset, int64_t size, void *bytes,
                     struct error *error);

// Adds the checksums after that many bytes. Then it syncs the file, and gives it its name.
bool draft_file_publish(struct draft_file *file, const char *folder, int64_t data_bytes,
                        struct error *error);

// Closes it, and deletes it unless it was published.
void draft_file_remove(struct draft_file *file);

#endif
