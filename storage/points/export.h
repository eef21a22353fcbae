// Publishes a sweep's own result file from those of its points, in bounded memory.
#ifndef FDTD_STORAGE_POINTS_EXPORT_H
#define FDTD_STORAGE_POINTS_EXPORT_H

#include "common/error.h"

#include <jansson.h>
#include <stdatomic.h>

// The folder must have its index, and every point must be finished. Each monitor is stored as
// stack.h says, or for each point if its shapes differ. So the file is about as large as the
// points' together.
//
// `attributes` are as for result_writer_publish. They gain "sweep", and "per_point" with each
// point's dt, stop_reason and decay; "dt" is left out unless all points share it. Fails with
// "cancelled" once *cancel is set, or as the result writer and a result source do.
bool sweep_export(const char *job_folder, const char *input, size_t input_size,
                  const json_t *attributes, const atomic_bool *cancel, struct error *error);

#endif
