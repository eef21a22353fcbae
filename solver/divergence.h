// Tells the user when and where a run blew up.
#ifndef FDTD_SOLVER_DIVERGENCE_H
#define FDTD_SOLVER_DIVERGENCE_H

#include "kernels/engine.h"
#include "model/plan.h"
#include "solver/watch.h"

// Sets the error "diverged", or the engine's own if its fields cannot be read.
void divergence_describe(const struct plan *plan, struct engine *engine, const struct watch *watch,
                         struct error *error);

#endif
