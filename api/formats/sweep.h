// What streams and results need to know of a job's sweep, and the query that selects a point.
#ifndef FDTD_API_FORMATS_SWEEP_H
#define FDTD_API_FORMATS_SWEEP_H

#include "storage/points/points.h"
#include "storage/records/reader.h"

enum { NO_POINT = -1 };

// 0 for a job without a sweep. The plan may be NULL.
int64_t planned_points(const json_t *plan);

// Gives NO_POINT if `text` is NULL.
bool sweep_choose_point(const json_t *plan, const char *text, int64_t *point, struct error *error);

// A finished point is sealed, whatever becomes of its job. Ask before reading its logs.
enum record_log_state sweep_point_state(const char *job_folder, int64_t point,
                                        enum record_log_state job_state);

#endif
