#include "api/formats/result_origin.h"

#include "api/formats/sweep.h"
#include "storage/points/stack.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

// A job without a sweep, or one point.
struct single {
    char folder[PATH_MAX];
    enum record_log_state state;
};

bool result_origin_is_stack(const struct results_job *job) {
    return planned_points(job->plan) > 0 && !job->point;
}

static bool find_single(const struct results_job *job, int64_t point, struct single *single,
                        struct error *error) {
    if (point == NO_POINT) {
        single->state = job->state;
        return memccpy(single->folder, job->folder, '\0', sizeof single->folder) ||
               error_set(error, "io_error", "the job's path is too long");
    }
    single->state = sweep_point_state(job->folder, point, job->state);
    return point_folder(single->folder, job->folder, point, error);
}

static json_t *list_single(const struct results_job *job, int64_t point, struct error *error) {
    struct single single;
    if (!find_single(job, point, &single, error))
        return NULL;
    const bool complete = single.state == RECORD_LOG_SEALED;
    json_t *monitors = complete
                           ? result_file_list(single.folder, error)
                           : result_log_list(single.folder, single.state, job->description, error);
    json_t *list = json_pack("{sb so}", "complete", complete, "monitors", monitors);
    if (monitors && !list)
        (void)error_no_memory(error);
    return list;
}

static json_t *list_finished(const struct results_job *job) {
    json_t *finished = json_array();
    for (int64_t point = 0; point < planned_points(job->plan); point++) {
        if ((job->state == RECORD_LOG_SEALED || point_is_finished(job->folder, point)) &&
            json_array_append_new(finished, json_integer(point)) != 0) {
            json_decref(finished);
            return NULL;
        }
    }
    return finished;
}

// The job's own file has the monitors whose shapes agree, in the same order.
static bool mark_stacked(const struct results_job *job, json_t *monitors, struct error *error) {
    json_t *stacked = result_file_list(job->folder, error);
    bool ok = stacked != NULL;
    for (size_t m = 0, next = 0; ok && m < json_array_size(monitors); m++) {
        json_t *monitor = json_array_get(monitors, m);
        const bool found = json_equal(monitor, json_array_get(stacked, next));
        next += found;
        ok = json_object_set_new(monitor, "stacked", json_boolean(found)) == 0 ||
             error_no_memory(error);
    }
    json_decref(stacked);
    return ok;
}

// All points have the same monitors, so any finished one knows them.
static json_t *list_stack(const struct results_job *job, struct error *error) {
    const bool complete = job->state == RECORD_LOG_SEALED;
    json_t *finished = list_finished(job);
    json_t *list = list_single(job, json_integer_value(json_array_get(finished, 0)), error);
    if (!list) {
        json_decref(finished);
        return NULL;
    }
    json_t *more = json_pack("{sb sI so}", "complete", complete, "points",
                             (json_int_t)planned_points(job->plan), "finished_points", finished);
    if ((json_object_update_new(list, more) == 0 || error_no_memory(error)) &&
        (!complete || mark_stacked(job, json_object_get(list, "monitors"), error)))
        return list;
    json_decref(list);
    return NULL;
}

json_t *result_origin_list(const struct results_job *job, struct error *error) {
    int64_t point;
    if (!sweep_choose_point(job->plan, job->point, &point, error))
        return NULL;
    return result_origin_is_stack(job) ? list_stack(job, error) : list_single(job, point, error);
}

// Until a sweep begins, only the plan tells what it sweeps.
static json_t *no_values(const json_t *plan) {
    const json_t *swept = json_object_get(plan, "swept");
    json_t *values = json_object();
    for (size_t i = 0; i < json_array_size(swept); i++) {
        if (json_object_set_new(values, json_string_value(json_array_get(swept, i)),
                                json_array()) != 0) {
            json_decref(values);
            return NULL;
        }
    }
    return values;
}

static struct result_source *stack_points(const struct results_job *job, const char *monitor,
                                          struct error *error) {
    json_t *index;
    if (!point_index_read(job->folder, &index, error))
        return NULL;
    struct stack_request request = {
        .job_folder = job->folder,
        .values = index ? json_incref(json_object_get(index, "values")) : no_values(job->plan),
        .planned = job->description,
    };
    // A sweep that has succeeded must have all its points.
    const bool is_whole = job->state == RECORD_LOG_SEALED;
    bool *all = is_whole ? stack_choose_all(request.values, error) : NULL;
    request.chosen = all;
    struct result_source *source = NULL;
    if (request.values && (all || !is_whole))
        source = point_stack_open(&request, monitor, error);
    else
        (void)error_no_memory(error);
    free(all);
    json_decref(request.values);
    json_decref(index);
    return source;
}

// Of a monitor that the job's own file has not stacked, the points tell why.
static struct result_source *open_stack(const struct results_job *job, const char *monitor,
                                        struct error *error) {
    if (job->state == RECORD_LOG_SEALED) {
        struct result_source *source = result_file_open(job->folder, monitor, error);
        if (source || strcmp(error->code, "unknown_monitor") != 0)
            return source;
    }
    return stack_points(job, monitor, error);
}

// A point that has not begun has the planned monitors, but those lie where point 0 puts them. So it
// shows neither coordinates nor attributes.
static struct result_source *open_later_point(const struct results_job *job,
                                              const struct single *single, const char *monitor,
                                              struct error *error) {
    struct result_source *source =
        result_log_open(single->folder, single->state, NULL, monitor, error);
    if (source || strcmp(error->code, "unknown_monitor") != 0)
        return source;
    source = result_log_open(single->folder, single->state, job->description, monitor, error);
    if (!source)
        return NULL;
    (void)json_object_clear(source->result.attributes);
    for (int d = 0; d < source->result.dimension_count; d++)
        source->result.dimensions[d].length = 0;
    return source;
}

static struct result_source *open_unfinished(const struct results_job *job, int64_t point,
                                             const struct single *single, const char *monitor,
                                             struct error *error) {
    struct result_source *source = point > 0 ? open_later_point(job, single, monitor, error)
                                             : result_log_open(single->folder, single->state,
                                                               job->description, monitor, error);
    if (!source && point != NO_POINT && strcmp(error->code, "unknown_monitor") == 0)
        error_format(error, "unknown_monitor", "",
                     "point %" PRId64 " has not finished, so only its probes and snapshots have "
                     "data, and none of them has this name; the job's results route lists the "
                     "names and the finished points",
                     point);
    return source;
}

static struct result_source *open_monitor(const struct results_job *job, const char *monitor,
                                          struct error *error) {
    if (result_origin_is_stack(job))
        return open_stack(job, monitor, error);
    int64_t point;
    struct single single;
    if (!sweep_choose_point(job->plan, job->point, &point, error) ||
        !find_single(job, point, &single, error))
        return NULL;
    if (single.state == RECORD_LOG_SEALED)
        return result_file_open(single.folder, monitor, error);
    return open_unfinished(job, point, &single, monitor, error);
}

// Once the results are complete, an unknown name can only be a wrong one.
static void name_monitors(const struct results_job *job, struct error *error) {
    struct error unused;
    json_t *list = result_origin_list(job, &unused);
    const json_t *monitors = json_object_get(list, "monitors");
    char names[200] = "";
    for (size_t m = 0, used = 0; m < json_array_size(monitors); m++) {
        const char *name = json_string_value(json_object_get(json_array_get(monitors, m), "name"));
        const bool fits = name && used + strlen(name) + sizeof ", \"\", ..." <= sizeof names;
        if (!fits) {
            (void)snprintf(names + used, sizeof names - used, "%s...", m ? ", " : "");
            break;
        }
        (void)snprintf(names + used, sizeof names - used, "%s\"%s\"", m ? ", " : "", name);
        used = strlen(names);
    }
    if (names[0] && json_is_true(json_object_get(list, "complete")))
        error_format(error, "unknown_monitor", "", "the job has no monitor of this name; it has %s",
                     names);
    json_decref(list);
}

struct result_source *result_origin_open(const struct results_job *job, const char *monitor,
                                         struct error *error) {
    struct result_source *source = open_monitor(job, monitor, error);
    if (!source && strcmp(error->code, "unknown_monitor") == 0)
        name_monitors(job, error);
    return source;
}
