// Warnings about objects: what vanishes, what moves, and what meets a face of the domain badly.
#ifndef FDTD_MODEL_SHAPES_ADVICE_H
#define FDTD_MODEL_SHAPES_ADVICE_H

#include "model/plan.h"
#include "model/shapes/object.h"

// False if memory is short.
bool advise_on_objects(struct plan *plan);

// The same, for what can be told only from an object's file.
bool advise_on_loaded(const struct plan *plan, const struct object *object,
                      struct warnings *warnings);

#endif
