#include "storage/points/export.h"

#include "storage/points/points.h"
#include "storage/points/stack.h"
#include "storage/points/survey.h"
#include "storage/results/writer.h"

#include <stdlib.h>
#include <string.h>

#define HELD_POINTS_ATTRIBUTE "finished_points"

struct copy {
    struct stack_request sweep;
    int64_t points;
    struct result_writer *writer;
};

// Takes over the source, which may be NULL after a failure.
static bool copy_source(const struct copy *copy, struct result_source *source,
                        struct error *error) {
    if (!source)
        return false;
    const bool ok = result_writer_copy(copy->writer, source, copy->sweep.cancel, error);
    source->close(source);
    return ok;
}

static bool copy_apart(const struct copy *copy, const char *monitor, struct error *error) {
    char folder[PATH_MAX];
    for (int64_t point = 0; point < copy->points; point++)
        if (copy->sweep.chosen[point] &&
            (!point_folder(folder, copy->sweep.job_folder, point, error) ||
             !result_writer_choose_point(copy->writer, point, error) ||
             !copy_source(copy, result_file_open(folder, monitor, error), error)))
            return false;
    return result_writer_choose_point(copy->writer, -1, error);
}

static bool copy_monitor(const struct copy *copy, const char *monitor, struct error *error) {
    struct result_source *stack = point_stack_open(&copy->sweep, monitor, error);
    if (!stack && strcmp(error->code, "shapes_differ") == 0)
        return copy_apart(copy, monitor, error);
    return copy_source(copy, stack, error);
}

static bool copy_monitors(const struct copy *copy, struct error *error) {
    char folder[PATH_MAX];
    int64_t first = 0;
    while (first + 1 < copy->points && !copy->sweep.chosen[first])
        first++;
    json_t *monitors = point_folder(folder, copy->sweep.job_folder, first, error)
                           ? result_file_list(folder, error)
                           : NULL;
    bool ok = monitors != NULL;
    for (size_t m = 0; ok && m < json_array_size(monitors); m++)
        ok = copy_monitor(
            copy, json_string_value(json_object_get(json_array_get(monitors, m), "name")), error);
    json_decref(monitors);
    return ok;
}

// Fails if the point is not finished.
static bool add_outcome(const struct copy *copy, int64_t point, json_t *lists,
                        struct error *error) {
    if (atomic_load(copy->sweep.cancel))
        return error_set(error, "cancelled", "the job was cancelled");
    char folder[PATH_MAX];
    json_t *all = point_folder(folder, copy->sweep.job_folder, point, error)
                      ? result_file_attributes(folder, error)
                      : NULL;
    if (!all)
        return false;
    json_t *outcome =
        json_pack("{s:O?, s:O?, s:O?}", "dt", json_object_get(all, "dt"), "stop_reason",
                  json_object_get(all, "stop_reason"), "decay", json_object_get(all, "decay"));
    const bool ok = outcome ? survey_add_attributes(lists, outcome, error) : error_no_memory(error);
    json_decref(outcome);
    json_decref(all);
    return ok;
}

static bool add_place(const struct copy *copy, int64_t point, json_t *attributes,
                      struct error *error) {
    json_t *swept = point_values(copy->sweep.values, point);
    bool ok = swept && json_array_append_new(json_object_get(attributes, HELD_POINTS_ATTRIBUTE),
                                             json_integer(point)) == 0;
    ok = ok ? survey_add_attributes(json_object_get(attributes, RESULT_SWEEP_ATTRIBUTE), swept,
                                    error)
            : error_no_memory(error);
    json_decref(swept);
    return ok;
}

static json_t *describe(const struct copy *copy, const json_t *given, struct error *error) {
    json_t *attributes = json_pack("{s:{}, s:{}, s:[]}", RESULT_SWEEP_ATTRIBUTE,
                                   RESULT_PER_POINT_ATTRIBUTE, HELD_POINTS_ATTRIBUTE);
    json_t *lists = json_object_get(attributes, RESULT_PER_POINT_ATTRIBUTE);
    bool ok =
        json_object_update_missing(attributes, (json_t *)given) == 0 || error_no_memory(error);
    for (int64_t point = 0; ok && point < copy->points; point++)
        ok = !copy->sweep.chosen[point] ||
             (add_outcome(copy, point, lists, error) && add_place(copy, point, attributes, error));
    const json_t *steps = json_object_get(lists, "dt");
    if (ok && survey_all_equal(steps))
        ok = json_object_set(attributes, "dt", json_array_get(steps, 0)) == 0 ||
             error_no_memory(error);
    else
        (void)json_object_del(attributes, "dt");
    if (ok)
        return attributes;
    json_decref(attributes);
    return NULL;
}

static bool write_file(struct copy *copy, const struct sweep_export *sweep, struct error *error) {
    json_t *described = describe(copy, sweep->attributes, error);
    copy->writer =
        described ? result_writer_open(sweep->job_folder, sweep->input, sweep->input_size, error)
                  : NULL;
    const bool ok = copy->writer && copy_monitors(copy, error) &&
                    result_writer_publish(copy->writer, described, error);
    result_writer_close(copy->writer);
    json_decref(described);
    return ok;
}

bool sweep_export(const struct sweep_export *sweep, struct error *error) {
    struct copy copy = {.sweep = {.job_folder = sweep->job_folder,
                                  .values = sweep->values,
                                  .chosen = sweep->chosen,
                                  .cancel = sweep->cancel},
                        .points = stack_point_count(sweep->values)};
    bool *all = sweep->chosen ? NULL : stack_choose_all(sweep->values, error);
    if (all)
        copy.sweep.chosen = all;
    const bool ok = copy.sweep.chosen && write_file(&copy, sweep, error);
    free(all);
    return ok;
}
