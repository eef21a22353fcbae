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

// Linear along one axis, for samples at its cells' centres or on its lines (see is_centred). A
// sample behind a wall is replaced by its mirror image, and one beyond a periodic face wraps, so
// both may be the same. The indices are the problem's, and are in range even where their weight is
// 0.
struct stencil interpolation_stencil(const struct grid_axis *axis, bool centred, double x);

// The same along all three axes. Samples that have no weight, or that a wall holds at zero, are
// left out. Returns how many remain.
int interpolate(const struct grid *grid, enum component component, const double point[3],
                struct point_sample samples[POINT_SAMPLES]);

#endif
