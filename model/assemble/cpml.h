// The complex-frequency-shifted PML, in its convolutional form.
#ifndef FDTD_MODEL_ASSEMBLE_CPML_H
#define FDTD_MODEL_ASSEMBLE_CPML_H

#include "model/plan.h"

// Sets the recursion in the layers of one face: side 0 is the low one.
void grade_cpml(const struct plan *plan, struct problem *problem, int axis, int side);

// Whether a face has layers that serve a medium: the first class of `filling`. Those that are tuned
// to a denser one damp its waves too little.
bool cpml_absorbs(const struct plan *plan, const struct problem *problem, int axis, int side,
                  const struct problem *filling);

#endif
