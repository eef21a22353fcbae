#include "daemon/admission.h"

#include "common/checked.h"
#include "common/limit_table.h"
#include "daemon/estimate.h"
#include "model/shapes/object.h"
#include "tuning/decision_json.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

struct size_text {
    char text[32];
};

static struct size_text in_words(int64_t bytes) {
    static const char *const units[] = {"bytes", "kB", "MB", "GB", "TB", "PB", "EB"};
    double value = (double)bytes;
    size_t unit = 0;
    for (; value >= 1000; unit++)
        value /= 1000;
    struct size_text words;
    (void)snprintf(words.text, sizeof words.text, "%s%.4g %s", bytes == INT64_MAX ? "over " : "",
                   value, units[unit]);
    return words;
}

static int64_t usable_bytes(const struct device *device) {
    return device->is_cuda ? device->card.memory_bytes : device->memory_bytes;
}

// How a job would run on one device. Its worker will decide the same.
struct fit {
    const struct device *device;
    struct decision decision;
    int64_t memory_bytes;
    bool has_tile; // or else the error says why the settings' tile will not do
    struct error error;
};

static void find_fit(const struct resources *resources, const struct plan *plan,
                     const struct device *device, struct fit *fit) {
    struct tuner_request request = {
        .shape = plan->shape,
        .steps = plan->steps,
        .card = device->is_cuda ? &device->card : NULL,
        .forced = devices_forced(device, resources->settings),
    };
    const int threads = devices_threads(device, resources->settings);
    const struct device *host = &resources->devices.host;
    request.forced.cpu_threads = (int)size_min(threads > 0 ? threads : host->threads, host->cores);
    fit->device = device;
    fit->has_tile = decision_make(&fit->decision, &request, &fit->error);
    // On the CPU, the engine and the problem that it was made from share one memory.
    fit->memory_bytes = size_add(decision_memory_bytes(&fit->decision),
                                 device->is_cuda ? 0 : problem_memory_estimate(&plan->shape));
}

static bool check_memory(const struct plan *plan, int64_t needed, const struct device *device,
                         const char *code, struct error *error) {
    if (needed <= usable_bytes(device))
        return true;
    return error_at(error, code, "/grid",
                    "a grid of %" PRId64 " x %" PRId64 " x %" PRId64 " cells needs %s of memory, "
                    "and %s has %s; use larger cells or a smaller domain",
                    plan->cells[0], plan->cells[1], plan->cells[2], in_words(needed).text,
                    device->is_cuda ? device->id : "the host", in_words(usable_bytes(device)).text);
}

// A code of NULL says that no other device will do either.
static bool check_fit(const struct plan *plan, const struct fit *fit, const char *code,
                      struct error *error) {
    return check_memory(plan, fit->memory_bytes, fit->device, code ? code : "too_large", error) &&
           (fit->has_tile || error_set(error, code ? code : fit->error.code, "on %s, %s",
                                       fit->device->id, fit->error.message));
}

// On the first device that the job fits, or else on the largest.
static void find_best_fit(const struct resources *resources, const struct plan *plan,
                          struct fit *fit) {
    const struct devices *devices = &resources->devices;
    const struct device *largest = devices->items;
    for (const struct device *device = devices->items; device < devices->items + devices->count;
         device++) {
        find_fit(resources, plan, device, fit);
        if (fit->has_tile && fit->memory_bytes <= usable_bytes(device))
            return;
        if (usable_bytes(device) > usable_bytes(largest))
            largest = device;
    }
    if (fit->device != largest)
        find_fit(resources, plan, largest, fit);
}

static bool check_disk_size(const struct resources *resources, const struct plan *plan,
                            struct error *error) {
    struct disk_space space;
    if (!state_folder_space(&resources->folder, &space, error))
        return false;
    if (plan->disk_bytes <= space.total)
        return true;
    return error_at(error, "too_large", "/run",
                    "the output of %" PRId64 " steps needs %s, and the daemon's whole disk holds "
                    "%s; shorten the run, record fewer monitors or components, or give snapshots "
                    "a larger \"every\" or \"stride\"",
                    plan->steps, in_words(plan->disk_bytes).text, in_words(space.total).text);
}

static json_t *estimates_to_json(const struct plan *plan, const struct fit *fit) {
    const struct estimate seconds = estimate_job(plan, &fit->decision);
    return json_pack("{s:I, s:f, s:{s:f, s:f, s:f}}", "memory_bytes", (json_int_t)fit->memory_bytes,
                     "estimated_seconds", seconds.setup + seconds.stepping + seconds.output,
                     "estimate", "setup_seconds", seconds.setup, "stepping_seconds",
                     seconds.stepping, "output_seconds", seconds.output);
}

static bool describe(const struct plan *plan, const struct fit *fit, struct job_record *record,
                     struct error *error) {
    json_t *summary = plan_to_json(plan);
    const bool merged = json_object_update_new(summary, estimates_to_json(plan, fit)) == 0;
    job_record_set(record, JOB_PLAN, summary);
    job_record_set(record, JOB_TUNING, decision_to_json(&fit->decision));
    job_record_set(record, JOB_NAME, json_string(plan->job.name));
    job_record_set(record, JOB_WARNINGS, warnings_to_json(&plan->warnings));
    json_t *const *parts = record->parts;
    return (merged && parts[JOB_TUNING] && parts[JOB_NAME] && parts[JOB_WARNINGS]) ||
           error_no_memory(error);
}

// A NULL device stands for the best.
static bool check_plan(const struct resources *resources, const struct device *device,
                       const struct plan *plan, struct job_record *record, struct error *error) {
    struct fit fit = {0};
    find_best_fit(resources, plan, &fit);
    if (!check_fit(plan, &fit, NULL, error) ||
        !check_memory(plan, problem_memory_estimate(&plan->shape), &resources->devices.host,
                      "too_large", error) ||
        !check_disk_size(resources, plan, error))
        return false;
    if (device && device != fit.device)
        find_fit(resources, plan, device, &fit);
    return check_fit(plan, &fit, "device_memory", error) && describe(plan, &fit, record, error);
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

bool admission_admit(const struct resources *resources, struct job_input *input,
                     struct job_record *record, struct error *error) {
    struct plan *plan = plan_create(input->bytes, input->length, resources->folder.uploads, error);
    if (!plan)
        return false;
    input->log_description = plan_describe_log(plan);
    input->uploads = json_array();
    const bool ok = ((input->log_description && input->uploads) || error_no_memory(error)) &&
                    list_uploads(&plan->job, input->uploads, error) &&
                    check_plan(resources, NULL, plan, record, error);
    plan_destroy(plan);
    return ok;
}

bool admission_plan(const struct resources *resources, const struct device *device,
                    const struct job_input *input, struct job_record *record, struct error *error) {
    struct plan *plan = plan_create(input->bytes, input->length, resources->folder.uploads, error);
    if (!plan)
        return false;
    const bool ok = check_plan(resources, device, plan, record, error);
    plan_destroy(plan);
    return ok;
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
