// Reads a folder's result file, and gives no byte before it has checked the block that holds it.
// A file of version 0.1.0 has no checksums, so only its length is checked. checksums.h has the
// layout. One thread at a time may use it.
//
// Error codes: "damaged_results", also for a missing file, "newer_format", "io_error" and
// "out_of_memory".
#ifndef FDTD_STORAGE_RESULTS_CHECKED_FILE_H
#define FDTD_STORAGE_RESULTS_CHECKED_FILE_H

#include "common/error.h"

#include <sys/stat.h>

#include <stdint.h>

struct checked_file;

struct checked_file *checked_file_open(const char *folder, struct error *error);
void checked_file_close(struct checked_file *file); // accepts NULL

const char *checked_file_path(const struct checked_file *file);
const struct stat *checked_file_status(const struct checked_file *file);
bool checked_file_has_checksums(const struct checked_file *file);

// Reads all of these bytes, or fails. They may include the checksums.
bool checked_file_read(struct checked_file *file, int64_t offset, int64_t size, void *bytes,
                       struct error *error);

// Fails if reading them would.
bool checked_file_check(struct checked_file *file, int64_t offset, int64_t size,
                        struct error *error);

// The same, but it looks only at the blocks in which this process has lately found damage.
bool checked_file_recheck(struct checked_file *file, int64_t offset, int64_t size,
                          struct error *error);

// Stands for the job's id and the point's number in a folder's path. Checksums include it, so that
// a sound file in the wrong folder is noticed.
uint64_t folder_place(const char *folder);

// Sets "damaged_results", as in "PATH is cut short", with the cure. Always false.
bool stored_file_is(const char *path, const char *how, struct error *error);

#endif
