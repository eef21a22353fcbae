#include "daemon/admission.h"

#include "common/checked.h"
#include "common/limit_table.h"
#include "model/plan.h"
#include "model/shapes/object.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

// What the driver and a CUDA context take of a card before any job does.
enum { CARD_OVERHEAD_BYTES = 640 << 20 };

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
    return size_max(device->memory_bytes - (device->is_cuda ? CARD_OVERHEAD_BYTES : 0), 0);
}

// The worker makes the same choice: the sweep if it fits, or else two-pass, which needs less.
static enum engine_kind choose_engine(const struct plan *plan, const struct device *device,
                                      enum engine_kind setting) {
    if (!device->is_cuda)
        return ENGINE_CPU;
    if (plan->shape.precision == PRECISION_DOUBLE || setting == ENGINE_CUDA_TWO_PASS)
        return ENGINE_CUDA_TWO_PASS;
    if (setting == ENGINE_CUDA_SWEEP ||
        engine_memory_estimate(ENGINE_CUDA_SWEEP, &plan->shape) <= usable_bytes(device))
        return ENGINE_CUDA_SWEEP;
    return ENGINE_CUDA_TWO_PASS;
}

static int64_t memory_bytes(const struct resources *resources, const struct plan *plan,
                            const struct device *device) {
    const enum engine_kind engine = choose_engine(plan, device, resources->settings->forced.kind);
    // On the CPU, the engine and the problem that it was made from share one memory.
    return size_add(engine_memory_estimate(engine, &plan->shape),
                    device->is_cuda ? 0 : problem_memory_estimate(&plan->shape));
}

static double estimate_seconds(const struct resources *resources, const struct plan *plan,
                               const struct device *device) {
    const bool single = plan->shape.precision != PRECISION_DOUBLE;
    double cells_per_second = single ? 70e9 : 14e9;
    if (!device->is_cuda) {
        const int threads = devices_threads(device, resources->settings);
        const int64_t cores = threads > 0 ? size_min(threads, device->cores) : device->cores;
        const double memory_bound = 2e9;
        cells_per_second = fmin(0.25e9 * (double)cores, memory_bound) / (single ? 1 : 2);
    }
    const double cells = (double)plan->cells[0] * (double)plan->cells[1] * (double)plan->cells[2];
    const double least_step_seconds = 5e-6; // a kernel's launch, or the threads' barriers
    return (double)plan->steps * fmax(cells / cells_per_second, least_step_seconds);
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

// The first device that the job fits, or else the largest.
static const struct device *best_device(const struct resources *resources,
                                        const struct plan *plan) {
    const struct devices *devices = &resources->devices;
    const struct device *largest = devices->items;
    for (const struct device *device = devices->items; device < devices->items + devices->count;
         device++) {
        if (memory_bytes(resources, plan, device) <= usable_bytes(device))
            return device;
        if (usable_bytes(device) > usable_bytes(largest))
            largest = device;
    }
    return largest;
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
                    "%s; shorten the run, or record fewer monitors or components",
                    plan->steps, in_words(plan->disk_bytes).text, in_words(space.total).text);
}

static bool describe(const struct resources *resources, const struct plan *plan,
                     const struct device *device, struct job_record *record, struct error *error) {
    json_t *summary = plan_to_json(plan);
    const double runs = fmax(json_number_value(json_object_get(summary, "runs")), 1);
    json_t *estimates =
        json_pack("{s:I, s:f}", "memory_bytes", (json_int_t)memory_bytes(resources, plan, device),
                  "estimated_seconds", runs * estimate_seconds(resources, plan, device));
    const bool merged = json_object_update_new(summary, estimates) == 0;
    job_record_set(record, JOB_PLAN, summary);
    job_record_set(record, JOB_NAME, json_string(plan->job.name));
    job_record_set(record, JOB_WARNINGS, warnings_to_json(&plan->warnings));
    return (merged && record->parts[JOB_NAME] && record->parts[JOB_WARNINGS]) ||
           error_no_memory(error);
}

// A NULL device stands for the best.
static bool check_plan(const struct resources *resources, const struct device *device,
                       const struct plan *plan, struct job_record *record, struct error *error) {
    const struct device *best = best_device(resources, plan);
    if (!device)
        device = best;
    return check_memory(plan, memory_bytes(resources, plan, best), best, "too_large", error) &&
           check_memory(plan, problem_memory_estimate(&plan->shape), &resources->devices.host,
                        "too_large", error) &&
           check_disk_size(resources, plan, error) &&
           check_memory(plan, memory_bytes(resources, plan, device), device, "device_memory",
                        error) &&
           describe(resources, plan, device, record, error);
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
