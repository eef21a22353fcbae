#include "daemon/fit.h"

#include "common/checked.h"

#include <inttypes.h>
#include <stdio.h>

struct size_text in_words(int64_t bytes) {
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

bool fit_plan(const struct resources *resources, const struct device *device,
              const struct plan *plan, struct fit *fit, struct error *error) {
    find_best_fit(resources, plan, fit);
    if (!check_fit(plan, fit, NULL, error) ||
        !check_memory(plan, problem_memory_estimate(&plan->shape), &resources->devices.host,
                      "too_large", error))
        return false;
    if (device && device != fit->device)
        find_fit(resources, plan, device, fit);
    return check_fit(plan, fit, "device_memory", error);
}
