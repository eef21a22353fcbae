// A field at any point of the domain, as a weighted sum of the samples around it.
#ifndef FDTD_MODEL_ASSEMBLE_INTERPOLATION_H
#define FDTD_MODEL_ASSEMBLE_INTERPOLATION_H

#include "kernels/problem.h"
#include "model/grid.h"

enum { POINT_SAMPLES = 8 };

struct point_sample {
    int64_t cell; // as the problem numbers them
    double weight;
    double volume; // that the sample stands for, in cubic metres
};

// Trilinear. A sample behind a wall is replaced by its mirror image. Those that have no weight, or
// that a wall holds at zero, are left out. Returns how many remain.
int interpolate(const struct grid *grid, enum component component, const double point[3],
                struct point_sample samples[POINT_SAMPLES]);

#endif
