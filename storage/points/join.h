// Gives a sweep that has failed or was cancelled a result file of its finished points.
#ifndef FDTD_STORAGE_POINTS_JOIN_H
#define FDTD_STORAGE_POINTS_JOIN_H

#include "storage/points/export.h"

// About as much as the file will take. 0 if it is there already, or the job is no sweep.
int64_t sweep_join_bytes(const char *job_folder);

// The sweep's `values` and `chosen` are found here. Fails with "no_result_file" if no point is
// finished, or as sweep_export.
bool sweep_join(struct sweep_export sweep, struct error *error);

#endif
