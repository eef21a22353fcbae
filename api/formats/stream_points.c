#include "api/formats/stream_points.h"

#include "common/checked.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

bool stream_points_open(struct stream_points *points, const struct stream_request *request,
                        int64_t cursor_point, struct error *error) {
    int64_t chosen;
    if (!sweep_choose_point(request->plan, request->point, &chosen, error))
        return false;
    points->count = planned_points(request->plan);
    points->current = chosen == NO_POINT ? cursor_point : chosen;
    points->last = chosen == NO_POINT ? size_max(points->count - 1, 0) : chosen;
    if (request->cursor && (cursor_point != points->current || cursor_point > points->last))
        return error_set(error, "bad_cursor",
                         "the cursor is of point %" PRId64 ", which is not in this stream: repeat "
                         "the query that gave it",
                         cursor_point);
    points->job_folder = strdup(request->folder);
    if (!points->job_folder)
        return error_no_memory(error);
    return points->count == 0 || point_index_read(points->job_folder, &points->index, error);
}

void stream_points_close(struct stream_points *points) {
    free(points->job_folder);
    json_decref(points->index);
}

bool stream_points_folder(const struct stream_points *points, char folder[PATH_MAX],
                          struct error *error) {
    if (points->count > 0)
        return point_folder(folder, points->job_folder, points->current, error);
    return memccpy(folder, points->job_folder, '\0', PATH_MAX) ||
           error_set(error, "io_error", "the job's path is too long");
}

enum record_log_state stream_points_state(const struct stream_points *points,
                                          enum record_log_state job_state) {
    return points->count > 0 ? sweep_point_state(points->job_folder, points->current, job_state)
                             : job_state;
}

json_t *stream_points_values(struct stream_points *points, struct error *error) {
    if (!points->index && !point_index_read(points->job_folder, &points->index, error))
        return NULL;
    if (json_integer_value(json_object_get(points->index, "points")) != points->count) {
        error_format(error, "damaged_log", "",
                     "%s/%s is missing, or not this job's: restore it, or submit the job again",
                     points->job_folder, POINT_INDEX_NAME);
        return NULL;
    }
    json_t *values = json_object(), *list;
    const char *pointer;
    json_object_foreach (json_object_get(points->index, "values"), pointer, list) {
        if (json_object_set(values, pointer, json_array_get(list, (size_t)points->current)) != 0) {
            json_decref(values);
            (void)error_no_memory(error);
            return NULL;
        }
    }
    return values;
}

int64_t stream_points_first_run(const struct stream_points *points) {
    return size_mul(points->current, json_integer_value(json_object_get(points->index, "runs")));
}

bool stream_points_are_gone(const struct stream_points *points) {
    return points->index && point_index_is_gone(points->job_folder);
}
