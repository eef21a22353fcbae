// A decision in plain words.
#ifndef FDTD_TUNING_EXPLANATION_H
#define FDTD_TUNING_EXPLANATION_H

#include "tuning/decision.h"

#include <jansson.h>

// An object of topics, in the order to read them, each with a sentence or two. Those that do not
// apply are left out. NULL if memory is short.
json_t *explain(const struct decision *decision);

#endif
