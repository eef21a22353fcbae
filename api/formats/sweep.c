#include "api/formats/sweep.h"

#include "api/formats/query.h"

#include <inttypes.h>

int64_t planned_points(const json_t *plan) {
    return json_integer_value(json_object_get(plan, "points"));
}

bool sweep_choose_point(const json_t *plan, const char *text, int64_t *point, struct error *error) {
    const int64_t points = planned_points(plan);
    *point = NO_POINT;
    if (text && points == 0)
        return error_set(error, "bad_query",
                         "point selects a point of a sweep, and this job has none: leave it out");
    if (query_index("point", text, point, error) && *point < points)
        return true;
    return error_set(error, "bad_query",
                     "point must be a whole number from 0 to %" PRId64
                     ", as this sweep has %" PRId64 " points",
                     points - 1, points);
}

enum record_log_state sweep_point_state(const char *job_folder, int64_t point,
                                        enum record_log_state job_state) {
    return point_is_finished(job_folder, point) ? RECORD_LOG_SEALED : job_state;
}
