// The field far away, from the tangential fields on a box around all that radiates.
#ifndef FDTD_MODEL_MONITORS_FAR_FIELD_H
#define FDTD_MODEL_MONITORS_FAR_FIELD_H

#include "model/monitors/fourier.h"

struct setup;

// The details of a far_field_monitor.
struct far_field {
    struct box box;
    struct series theta, phi; // in degrees
};

// Refuses a box that leaves a source out or plainly cuts a material, and warns of objects outside.
bool check_enclosure(const struct monitor *monitor, struct plan *plan, struct error *error);

// Finds the medium at the samples of the sums just added, and warns unless it is one and lossless.
bool survey_enclosure(const struct monitor *monitor, struct assembly *assembly,
                      struct monitor_sums *sums);

#endif
