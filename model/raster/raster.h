// From objects to a class for each cell, and the coefficients of each class.
#ifndef FDTD_MODEL_RASTER_RASTER_H
#define FDTD_MODEL_RASTER_RASTER_H

#include "model/plan.h"

// Fills in the problem's class_of and classes, which are the same for any number of threads.
// Class 0 is the background. Warns of objects that cover no edge.
bool rasterise(const struct plan *plan, struct problem *problem, struct warnings *warnings,
               struct error *error);

#endif
