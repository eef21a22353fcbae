// Keeps the time step of the plain grid, however small a piece of a cell the metal leaves.
#ifndef FDTD_MODEL_METAL_STABILITY_H
#define FDTD_MODEL_METAL_STABILITY_H

#include "model/metal/cut_map.h"

// Lowers the acting shares of edges and raises those of faces, as little as it can, until the
// update is stable. False if memory is short.
bool make_stable(struct cut_map *map, const struct plan *plan);

#endif
