// Whether a plan fits a device's memory and tiles.
#ifndef FDTD_DAEMON_FIT_H
#define FDTD_DAEMON_FIT_H

#include "daemon/admission.h"
#include "model/plan.h"
#include "tuning/decision.h"

// How a job would run on one device. Its worker will decide the same.
struct fit {
    const struct device *device;
    struct decision decision;
    int64_t memory_bytes;
    bool has_tile; // or else the error says why the settings' tile will not do
    struct error error;
};

// A NULL device stands for the best. Errors are as for admission_plan.
bool fit_plan(const struct resources *resources, const struct device *device,
              const struct plan *plan, struct fit *fit, struct error *error);

// A number of bytes for a message.
struct size_text {
    char text[32];
};
struct size_text in_words(int64_t bytes);

#endif
