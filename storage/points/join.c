#include "storage/points/join.h"

#include "common/checked.h"
#include "common/error_json.h"
#include "common/limit_table.h"
#include "common/log.h"
#include "storage/points/points.h"
#include "storage/points/stack.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool add_size(int64_t point, const char *folder, void *context, struct error *error) {
    (void)point;
    int64_t *bytes = context;
    char path[PATH_MAX];
    struct stat status;
    if (file_path(path, folder, RESULT_FILE_NAME, error) && stat(path, &status) == 0)
        *bytes = size_add(*bytes, status.st_size);
    return true;
}

int64_t sweep_join_bytes(const char *job_folder) {
    int64_t bytes = 0;
    struct error ignored; // Joining them will tell.
    if (!result_file_exists(job_folder))
        (void)point_visit_all(job_folder, add_size, &bytes, &ignored);
    return bytes;
}

static bool none_is_finished(struct error *error) {
    return error_set(error, "no_result_file",
                     "this sweep ended before any point had finished, so it has no result file; "
                     "a point's samples so far are under its results route, with ?point=N");
}

static bool warn_of_damage(json_t *warnings, int64_t point, const struct error *fault,
                           struct error *error) {
    struct error warning;
    error_format(&warning, fault->code, "", "point %" PRId64 " is left out: %s", point,
                 fault->message);
    log_warning("%s", warning.message);
    return json_array_size(warnings) >= 2 * (size_t)LIMIT_WARNINGS ||
           json_array_append_new(warnings, error_to_json(&warning)) == 0 || error_no_memory(error);
}

static bool choose_sound_points(const struct sweep_export *sweep, bool *chosen,
                                struct error *error) {
    struct error fault;
    (void)none_is_finished(&fault);
    bool any = false;
    for (int64_t point = 0; point < stack_point_count(sweep->values); point++) {
        char folder[PATH_MAX];
        if (atomic_load(sweep->cancel))
            return error_set(error, "cancelled", "the job was cancelled");
        if (!point_folder(folder, sweep->job_folder, point, error))
            return false;
        const bool finished = result_file_exists(folder);
        chosen[point] = finished && result_file_check(folder, &fault);
        any |= chosen[point];
        if (!finished || chosen[point])
            continue;
        *error = fault;
        if (strcmp(fault.code, "damaged_results") != 0 ||
            !warn_of_damage(json_object_get(sweep->attributes, "warnings"), point, &fault, error))
            return false;
    }
    *error = fault;
    return any;
}

bool sweep_join(struct sweep_export sweep, struct error *error) {
    json_t *index;
    if (!point_index_read(sweep.job_folder, &index, error))
        return false;
    if (!index)
        return none_is_finished(error);
    sweep.values = json_object_get(index, "values");
    bool *chosen = stack_choose_all(sweep.values, error);
    sweep.chosen = chosen;
    const bool ok =
        chosen && choose_sound_points(&sweep, chosen, error) && sweep_export(&sweep, error);
    free(chosen);
    json_decref(index);
    // The draft may have kept the job's deletion from removing its folder.
    if (!ok && point_index_is_gone(sweep.job_folder))
        (void)rmdir(sweep.job_folder);
    return ok;
}
