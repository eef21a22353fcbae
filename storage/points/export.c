#include "storage/points/export.h"

#include "storage/points/points.h"
#include "storage/points/stack.h"
#include "storage/points/survey.h"
#include "storage/results/writer.h"

#include <string.h>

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
        if (!point_folder(folder, copy->sweep.job_folder, point, error) ||
            !result_writer_choose_point(copy->writer, point, error) ||
            !copy_source(copy, result_file_open(folder, monitor, error), error))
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
    json_t *monitors = point_folder(folder, copy->sweep.job_folder, 0, error)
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

static json_t *describe(const struct copy *copy, const json_t *given, struct error *error) {
    json_t *attributes = json_pack("{s:O, s:{}}", RESULT_SWEEP_ATTRIBUTE, copy->sweep.values,
                                   RESULT_PER_POINT_ATTRIBUTE);
    json_t *lists = json_object_get(attributes, RESULT_PER_POINT_ATTRIBUTE);
    bool ok =
        json_object_update_missing(attributes, (json_t *)given) == 0 || error_no_memory(error);
    for (int64_t point = 0; ok && point < copy->points; point++)
        ok = add_outcome(copy, point, lists, error);
    if (!survey_all_equal(json_object_get(lists, "dt")))
        (void)json_object_del(attributes, "dt");
    if (ok)
        return attributes;
    json_decref(attributes);
    return NULL;
}

bool sweep_export(const char *job_folder, const char *input, size_t input_size,
                  const json_t *attributes, const atomic_bool *cancel, struct error *error) {
    json_t *index;
    if (!point_index_read(job_folder, &index, error))
        return false;
    if (!index)
        return error_set(error, "damaged_results", "%s has no %s: submit the job again", job_folder,
                         POINT_INDEX_NAME);
    struct copy copy = {
        .sweep = {job_folder, json_object_get(index, "values"), NULL, cancel},
        .points = json_integer_value(json_object_get(index, "points")),
    };
    json_t *described = describe(&copy, attributes, error);
    copy.writer = described ? result_writer_open(job_folder, input, input_size, error) : NULL;
    const bool ok = copy.writer && copy_monitors(&copy, error) &&
                    result_writer_publish(copy.writer, described, error);
    result_writer_close(copy.writer);
    json_decref(described);
    json_decref(index);
    return ok;
}
