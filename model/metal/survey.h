// Finds the cells that bodies and sheets of metal fill or cut.
#ifndef FDTD_MODEL_METAL_SURVEY_H
#define FDTD_MODEL_METAL_SURVEY_H

#include "model/metal/cut_map.h"

// For each of the job's objects, `joined` gets 1 more than the number of another that it has come
// to touch, or stays 0. False if memory is short.
bool survey_metal(struct cut_map *map, double *joined);

#endif
