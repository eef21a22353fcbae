// A plan made ready to run: the engine's problem, the signals that drive it, and the way from its
// output back to SI. Link with setup_dep, which uses OpenMP.
#ifndef FDTD_MODEL_SETUP_H
#define FDTD_MODEL_SETUP_H

#include "kernels/problem.h"
#include "model/plan.h"

// A probe's components are consecutive channels. Probes and channels are in document order.
struct probe_channels {
    const char *name;
    double position[3]; // in metres
    int32_t first_channel;
    int32_t component_count;
    enum component components[COMPONENTS]; // in the order that the job lists them
};

struct setup {
    const struct plan *plan;
    struct problem problem;
    struct probe_channels *probes;
    int64_t probe_count;
    // A channel of this component times its scale is in V/m or A/m. Multiply in double: the
    // product can lie outside the range of a float.
    double field_scale[COMPONENTS];
    double energy_scale;      // engine_output.energy times this is in joules
    struct signal *signals;   // what setup_signals evaluates
    struct warnings warnings; // only those that are not in the plan's
};

// The plan must outlive the setup. The only error is "out_of_memory".
struct setup *setup_create(const struct plan *plan, struct error *error);
void setup_destroy(struct setup *setup);

// Frees the problem's arrays, once an engine has its own copy. Its counts, and all else, stay.
void setup_release_problem(struct setup *setup);

// Writes signals[step][problem.signal_count] for engine_submit. Each call starts at the step where
// the last one ended, and the first at 0.
void setup_signals(struct setup *setup, int64_t first_step, int64_t steps, double *signals);

#endif
