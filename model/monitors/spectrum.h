// The complex amplitudes of the fields at a point, or on a line, a plane or a volume.
#ifndef FDTD_MODEL_MONITORS_SPECTRUM_H
#define FDTD_MODEL_MONITORS_SPECTRUM_H

#include "model/monitors/fourier.h"

// The details of a spectrum_monitor. It has one lattice for each component, in this order.
struct spectrum {
    struct box box;
    int32_t component_count;
    enum component components[COMPONENTS];
};

// Along each axis its points are the grid's lines in the box; or the box's middle, if it has no
// thickness or holds no line.
int64_t spectrum_count(const struct spectrum *spectrum, const struct grid *grid, int axis);
double spectrum_position(const struct spectrum *spectrum, const struct grid *grid, int axis,
                         int64_t i);

#endif
