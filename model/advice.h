// The warnings that need no rasterising.
#ifndef FDTD_MODEL_ADVICE_H
#define FDTD_MODEL_ADVICE_H

#include "model/plan.h"

void advise(struct plan *plan);

#endif
