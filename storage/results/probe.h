// A probe of the record log, seen as a result. Private to this folder.
#ifndef FDTD_STORAGE_RESULTS_PROBE_H
#define FDTD_STORAGE_RESULTS_PROBE_H

#include "storage/records/reader.h"
#include "storage/results/result.h"

// Borrows the monitor's name. The caller releases result->attributes.
bool probe_describe(const struct record_monitor *monitor, int64_t steps, struct result *result,
                    struct error *error);

void probe_times(double dt, int64_t first, int64_t count, double *times);

// Reads on to the log's end, adding each monitor's samples to steps[monitor], and rewinds.
bool probe_count_steps(struct record_reader *reader, enum record_log_state state,
                       const bool *checked, int64_t *steps, struct error *error);

#endif
