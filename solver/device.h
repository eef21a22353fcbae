// The devices of this host, and the choice of an engine on one of them.
#ifndef FDTD_SOLVER_DEVICE_H
#define FDTD_SOLVER_DEVICE_H

#include "kernels/engine.h"

#include <jansson.h>

struct device {
    const char *id; // "cpu", "cuda0", ...
    bool is_cuda;
    struct engine_options options; // what the settings force; the rest is chosen for each job
};

// The protocol's "devices" message; NULL if memory is short.
json_t *devices_to_json(void);

// `id` is kept.
bool device_open(struct device *device, const char *id, const struct engine_options *forced,
                 struct error *error);

// The fastest engine that can run the problem and fits. Errors are those of engine_create.
struct engine *device_create_engine(const struct device *device, const struct problem *problem,
                                    enum engine_kind *kind, struct error *error);

#endif
