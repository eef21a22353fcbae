// Which edges of the grid are pec.
#ifndef FDTD_MODEL_RASTER_METAL_H
#define FDTD_MODEL_RASTER_METAL_H

#include "model/raster/scene.h"

// For the edge of a cell along an axis. `room` takes as many layers as the stack has.
bool edge_is_metal(const struct scene *scene, const struct stack *stack, const int64_t cell[3],
                   int axis, struct trace *trace, int32_t *room);

#endif
