#include "api/formats/stream_points.h"

#include "api/formats/text.h"
#include "common/checked.h"
#include "common/limit_table.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static void keep_values(struct stream_points *points, json_t *lists, int64_t point) {
    json_t *values = point_values(lists, point);
    text_json(&points->values, values);
    buffer_append(&points->values, "", 1);
    json_decref(values);
}

// Keeps no values unless the index is there, and is this job's.
static bool read_index(struct stream_points *points, struct error *error) {
    json_t *index;
    if (!point_index_read(points->job_folder, &index, error))
        return false;
    points->has_index |= index != NULL;
    points->runs = json_integer_value(json_object_get(index, "runs"));
    points->values_point = points->current;
    buffer_free(&points->values);
    const bool is_ours = json_integer_value(json_object_get(index, "points")) == points->count;
    for (int64_t point = points->current;
         is_ours && point <= points->last && points->values.length < STREAM_VALUES_BYTES; point++)
        keep_values(points, json_object_get(index, "values"), point);
    json_decref(index);
    return buffer_check(&points->values, error);
}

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
    points->values = buffer_create(LIMIT_SWEEP_BYTES);
    return points->count == 0 || read_index(points, error);
}

void stream_points_close(struct stream_points *points) {
    free(points->job_folder);
    buffer_free(&points->values);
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
    struct buffer *kept = &points->values;
    for (; points->values_point < points->current && kept->length > 0; points->values_point++)
        buffer_consume(kept, strlen(kept->data) + 1);
    if (kept->length == 0 && !read_index(points, error))
        return NULL;
    if (kept->length == 0) {
        error_format(error, "damaged_log", "",
                     "%s/%s is missing, or not this job's: restore it, or submit the job again",
                     points->job_folder, POINT_INDEX_NAME);
        return NULL;
    }
    json_t *values = json_loads(kept->data, 0, NULL);
    if (!values)
        (void)error_no_memory(error);
    return values;
}

int64_t stream_points_first_run(const struct stream_points *points) {
    return size_mul(points->current, points->runs);
}

bool stream_points_are_gone(const struct stream_points *points) {
    return points->has_index && point_index_is_gone(points->job_folder);
}
