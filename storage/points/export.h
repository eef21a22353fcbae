// Publishes a sweep's own result file from those of its points, in bounded memory.
#ifndef FDTD_STORAGE_POINTS_EXPORT_H
#define FDTD_STORAGE_POINTS_EXPORT_H

#include "common/error.h"

#include <jansson.h>
#include <stdatomic.h>

struct sweep_export {
    const char *job_folder;
    const char *input;
    size_t input_size;
    json_t *values;     // as in the index
    const bool *chosen; // for each point, whether the file is to hold it; NULL for all
    // As for result_writer_publish. They gain "finished_points", with the numbers of those that it
    // holds, and along these "sweep", and "per_point" with each one's dt, stop_reason and decay.
    // "dt" is left out unless they share it.
    const json_t *attributes;
    const atomic_bool *cancel;
};

// The chosen points must be finished. Each monitor is stored as stack.h says, or for each point if
// its shapes differ. So the file is about as large as the points' together.
//
// Fails with "cancelled" once *cancel is set, or as the result writer and a result source do.
bool sweep_export(const struct sweep_export *sweep, struct error *error);

#endif
