#include "storage/points/join.h"

#include "common/checked.h"
#include "common/files.h"
#include "storage/points/points.h"
#include "storage/points/stack.h"

#include <stdlib.h>
#include <unistd.h>

static bool add_size(int64_t point, const char *folder, void *context, struct error *error) {
    (void)point, (void)error;
    int64_t *bytes = context;
    *bytes = size_add(*bytes, file_size(folder, RESULT_FILE_NAME));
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

static bool choose_finished_points(const struct sweep_export *sweep, bool *chosen,
                                   struct error *error) {
    bool any = false;
    for (int64_t point = 0; point < stack_point_count(sweep->values); point++) {
        chosen[point] = point_is_finished(sweep->job_folder, point);
        any |= chosen[point];
    }
    return any || none_is_finished(error);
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
        chosen && choose_finished_points(&sweep, chosen, error) && sweep_export(&sweep, error);
    free(chosen);
    json_decref(index);
    // The draft may have kept the job's deletion from removing its folder.
    if (!ok && point_index_is_gone(sweep.job_folder))
        (void)rmdir(sweep.job_folder);
    return ok;
}
