// Lays the scene's wires into the map, once it has the bodies and the sheets.
#ifndef FDTD_MODEL_METAL_WIRES_H
#define FDTD_MODEL_METAL_WIRES_H

#include "model/metal/cut_map.h"

// False if memory is short.
bool lay_wires(struct cut_map *map);

#endif
