// HDF5 trusts the heap that holds a file's strings, and one flipped bit there can crash it. A file
// of version 0.1.0 has no checksums to rule that out, so a child process reads it first.
#ifndef FDTD_STORAGE_RESULTS_TRIAL_READ_H
#define FDTD_STORAGE_RESULTS_TRIAL_READ_H

#include "storage/results/checked_file.h"

// For a program that must outlive any file. A worker does without, as it is costly to fork.
void trial_reads_enable(void);

// Calls `read` in a child, unless this file has lately passed. Fails with "damaged_results" if that
// crashes or hangs. Needs hdf5_lock.
bool trial_read(const struct checked_file *file, void (*read)(void *context), void *context,
                struct error *error);

#endif
