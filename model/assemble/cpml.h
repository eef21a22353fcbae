// The complex-frequency-shifted PML, in its convolutional form.
#ifndef FDTD_MODEL_ASSEMBLE_CPML_H
#define FDTD_MODEL_ASSEMBLE_CPML_H

#include "model/plan.h"

// Sets the recursion in the layers of one face: side 0 is the low one.
void grade_cpml(const struct plan *plan, struct problem *problem, int axis, int side);

#endif
