#include "daemon/admission.h"

#include "common/checked.h"
#include "common/limit_table.h"
#include "daemon/estimate.h"
#include "daemon/fit.h"
#include "model/shapes/object.h"
#include "model/sweep.h"
#include "tuning/decision_json.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <time.h>

static bool check_disk_size(const struct resources *resources, const struct sweep_summary *summary,
                            struct error *error) {
    struct disk_space space;
    if (!state_folder_space(&resources->folder, &space, error))
        return false;
    if (summary->disk_bytes <= space.total)
        return true;
    return error_at(error, "too_large", "/run",
                    "the output of %" PRId64 " steps needs %s, and the daemon's whole disk holds "
                    "%s; shorten the run, record fewer monitors or components, or give snapshots "
                    "a larger \"every\" or \"stride\"",
                    summary->most_steps * summary->runs, in_words(summary->disk_bytes).text,
                    in_words(space.total).text);
}

static bool is_listed(const json_t *ids, const char *id) {
    for (size_t i = 0; i < json_array_size(ids); i++)
        if (strcmp(json_string_value(json_array_get(ids, i)), id) == 0)
            return true;
    return false;
}

static bool list_uploads(const struct job *job, json_t *ids, struct error *error) {
    for (int64_t i = 0; i < job->object_count; i++) {
        const char *id = job->objects[i].file;
        if (!id || is_listed(ids, id))
            continue;
        if (json_array_size(ids) == LIMIT_JOB_FILES)
            return error_at(error, "too_large", "/objects",
                            "a job may use %d files; join the meshes that share a material",
                            LIMIT_JOB_FILES);
        if (json_array_append_new(ids, json_string(id)) != 0)
            return error_no_memory(error);
    }
    return true;
}

// What a job's points add up to. A job without a sweep is its own only point.
struct review {
    const struct resources *resources;
    const struct device *device; // or NULL
    int parts;                   // see fit_plan
    json_t *uploads;             // or NULL
    struct sweep *sweep;
    struct plan *first;
    struct fit first_fit;
    struct sweep_summary summary;
    struct estimate seconds;
    int64_t memory_bytes;
    int most_parts;
    bool is_uneven;                // in the points' parts, or in their backends
    const struct device *roomiest; // that of the point with the most memory
    int64_t most_bytes;            // of all its parts
    struct warnings warnings;
};

static void note_parts(struct review *review, const struct fit *fit) {
    review->most_parts = (int)size_max(review->most_parts, fit->parts);
    review->is_uneven |= fit->parts != review->first_fit.parts ||
                         fit->device->is_cuda != review->first_fit.device->is_cuda;
    const int64_t bytes = size_mul(fit->memory_bytes, fit->parts);
    if (bytes >= review->most_bytes) {
        review->most_bytes = bytes;
        review->roomiest = fit->device;
    }
}

static bool add_point(struct review *review, int64_t point, const struct plan *plan,
                      struct error *error) {
    struct fit later;
    struct fit *fit = point == 0 ? &review->first_fit : &later;
    if (!sweep_check_alike(review->first, plan, error) ||
        (review->uploads && !list_uploads(&plan->job, review->uploads, error)) ||
        !fit_plan(review->resources, review->device, review->parts, plan, fit, error))
        return false;
    note_parts(review, fit);
    const struct estimate seconds = sweep_points(review->sweep) > 0 && fit->parts == 1
                                        ? estimate_point(plan, &fit->decision)
                                        : estimate_job(plan, &fit->decision);
    review->seconds.setup += seconds.setup;
    review->seconds.stepping += seconds.stepping;
    review->seconds.output += seconds.output;
    review->memory_bytes = size_max(review->memory_bytes, fit->memory_bytes);
    sweep_summary_add(&review->summary, review->sweep, plan);
    sweep_add_warnings(review->sweep, point, &plan->warnings, &review->warnings);
    return true;
}

static bool review_point(struct review *review, int64_t point, struct error *error) {
    struct plan *plan = sweep_plan(review->sweep, point, review->resources->folder.uploads, error);
    if (point == 0)
        review->first = plan;
    const bool ok = plan && add_point(review, point, plan, error);
    if (point > 0)
        plan_destroy(plan);
    if (!ok)
        sweep_name_point(review->sweep, point, error);
    return ok;
}

// Of this thread, so that a busy host refuses nothing.
static double processor_seconds(void) {
    struct timespec now = {0};
    (void)clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

// A submission that would take too long is refused as soon as its first points show that.
static bool review_points(struct review *review, struct error *error) {
    enum { TRIAL_SECONDS = 1 };
    if (!review_point(review, 0, error)) // which is slower, as it reads the uploads
        return false;
    const int64_t points = sweep_points(review->sweep);
    const double start = processor_seconds();
    for (int64_t point = 1; point < points; point++) {
        if (!review_point(review, point, error))
            return false;
        const double spent = processor_seconds() - start, each = spent / (double)point;
        if (!review->device && spent > TRIAL_SECONDS &&
            each * (double)points > LIMIT_SWEEP_CHECK_SECONDS)
            return error_at(error, "too_large", "/sweep",
                            "checking a point takes %.2g s, and all may take %d s: split the sweep "
                            "into jobs of %.0f points or fewer",
                            each, LIMIT_SWEEP_CHECK_SECONDS,
                            fmax(floor(LIMIT_SWEEP_CHECK_SECONDS / each / 2), 1));
    }
    return true;
}

static json_t *estimates_to_json(const struct review *review) {
    const struct estimate seconds = review->seconds;
    return json_pack("{s:i, s:I, s:f, s:{s:f, s:f, s:f}}", "devices", review->most_parts,
                     "memory_bytes", (json_int_t)review->memory_bytes, "estimated_seconds",
                     seconds.setup + seconds.stepping + seconds.output, "estimate", "setup_seconds",
                     seconds.setup, "stepping_seconds", seconds.stepping, "output_seconds",
                     seconds.output);
}

static bool describe(const struct review *review, struct job_record *record, struct error *error) {
    json_t *summary = sweep_summary_to_json(&review->summary, review->sweep, review->first);
    const bool merged = json_object_update_new(summary, estimates_to_json(review)) == 0;
    job_record_set(record, JOB_PLAN, summary);
    job_record_set(record, JOB_TUNING, decision_to_json(&review->first_fit.decision));
    job_record_set(record, JOB_NAME, json_string(review->first->job.name));
    job_record_set(record, JOB_WARNINGS, warnings_to_json(&review->warnings));
    json_t *const *parts = record->parts;
    return (merged && parts[JOB_TUNING] && parts[JOB_NAME] && parts[JOB_WARNINGS]) ||
           error_no_memory(error);
}

// All points of a sweep run on as many devices as any needs, and on the largest point's backend.
static bool even_out_parts(struct review *review, struct error *error) {
    if (review->most_parts == 1 || !review->is_uneven)
        return true;
    plan_destroy(review->first);
    *review = (struct review){.resources = review->resources,
                              .device = review->roomiest,
                              .parts = review->most_parts,
                              .sweep = review->sweep};
    if (review_points(review, error))
        return true;
    const struct error cause = *error;
    return error_at(error, cause.code, cause.path,
                    "all points of a sweep take as many devices as any, here %d: %s", review->parts,
                    cause.message);
}

static bool review_job(struct review *review, const struct job_input *input,
                       struct job_record *record, struct error *error) {
    review->sweep = sweep_create(input->bytes, input->length, error);
    return review->sweep && review_points(review, error) && even_out_parts(review, error) &&
           check_disk_size(review->resources, &review->summary, error) &&
           describe(review, record, error);
}

static void review_release(struct review *review) {
    plan_destroy(review->first);
    sweep_destroy(review->sweep);
}

bool admission_admit(const struct resources *resources, struct job_input *input,
                     struct job_record *record, struct error *error) {
    input->uploads = json_array();
    struct review review = {.resources = resources, .uploads = input->uploads};
    const bool ok =
        (input->uploads || error_no_memory(error)) && review_job(&review, input, record, error) &&
        ((input->log_description = plan_describe_log(review.first)) || error_no_memory(error));
    review_release(&review);
    return ok;
}

bool admission_plan(const struct resources *resources, const struct device *device,
                    const struct job_input *input, struct job_record *record, struct error *error) {
    struct review review = {
        .resources = resources, .device = device, .parts = admission_devices(record)};
    const bool ok = review_job(&review, input, record, error);
    review_release(&review);
    return ok;
}

int admission_devices(const struct job_record *record) {
    const json_t *devices = json_object_get(record->parts[JOB_PLAN], "devices");
    return (int)size_min(size_max(json_integer_value(devices), 1), MOST_PARTS);
}

int64_t admission_disk_bytes(const struct job_record *record) {
    return json_integer_value(json_object_get(record->parts[JOB_PLAN], "disk_bytes"));
}

bool admission_check_disk(const struct resources *resources, const char *what, int64_t needed,
                          int64_t promised, struct error *error) {
    struct disk_space space;
    if (!state_folder_space(&resources->folder, &space, error))
        return false;
    const int64_t spare = size_max(space.available - promised, 0);
    if (needed < spare)
        return true;
    return error_set(error, "disk_full",
                     "%s needs %s, and the daemon's disk has %s to spare%s; delete old jobs or "
                     "uploads, or make it smaller",
                     what, in_words(needed).text, in_words(spare).text,
                     promised > 0 ? " beside the running jobs' output" : "");
}

bool admission_check_quota(const char *what, int64_t needed, int64_t held, int64_t quota,
                           struct error *error) {
    return size_add(held, needed) <= quota ||
           error_set(error, "disk_quota",
                     "%s needs %s, and your jobs and uploads take %s of your quota of %s; delete "
                     "some, or make it smaller",
                     what, in_words(needed).text, in_words(held).text, in_words(quota).text);
}
